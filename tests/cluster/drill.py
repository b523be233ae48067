"""Stages the scenes on a new cluster, and judges what a real Prometheus and Alertmanager make of them.

tests/drill runs this. An incident must fire an alert in time, with its words, and give one
notification under the example route. Routine must fire nothing.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from record import Object, follow, kubectl, now
from scenes import SCENES, Scene

ALERTS = Path(__file__).resolve().parents[2] / "alerts"

# These are in the cluster's own network, so nothing else has their ports.
EXPORTER = "127.0.0.1:8080"
PROMETHEUS = "127.0.0.1:9090"
ALERTMANAGER = "127.0.0.1:9093"

#: Seconds before second 0, for the scenes that break before the exporter starts.
LEAD = 100
#: How long routine must stay quiet.
QUIET_FOR = 720
#: From an alert to its notification: the route's group_wait, and a margin.
DELIVERY = 75
RESOLVES_WITHIN = 600


@dataclass
class Seen:
    """All that the drill saw, from the Unix time `zero` on."""

    zero: float
    watch_events: list[Object] = field(default_factory=list)
    #: Each alert at each second that it was seen firing.
    firing: list[tuple[float, Object]] = field(default_factory=list)
    #: The firing alerts of each notification.
    notifications: list[list[Object]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def second(self) -> float:
        return time.time() - self.zero

    def wait_until(self, second: float) -> None:
        time.sleep(max(0, second - self.second()))


def play(scene: Scene, seen: Seen) -> None:
    try:
        for second in scene.script(scene.name):
            seen.wait_until(second)
    except (subprocess.CalledProcessError, IndexError) as error:
        seen.errors.append(f"{scene.name} could not be staged: {error}")


def receive_notifications(seen: Seen) -> str:
    """Starts a webhook, and gives its address."""

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.notifications.append(body["alerts"])
            self.send_response(200)
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Webhook)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def server_commands(exporter: str, webhook: str, folder: Path) -> list[list[str]]:
    prometheus = {
        "global": {"scrape_interval": "15s", "evaluation_interval": "15s"},
        "rule_files": [str(ALERTS / "*.rules.yaml")],
        "scrape_configs": [
            {"job_name": "kube-lifecycle-exporter", "static_configs": [{"targets": [EXPORTER]}]}
        ],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [ALERTMANAGER]}]}]},
    }
    (folder / "prometheus.yaml").write_text(json.dumps(prometheus))

    example = (ALERTS / "examples/alertmanager.yaml").read_text()
    integration = json.dumps([{"url": webhook, "send_resolved": False}])
    routes = re.sub(r"  - name: (?!discard).*", rf"\g<0>\n    webhook_configs: {integration}", example)
    (folder / "alertmanager.yaml").write_text(routes)

    return [
        [exporter, f"--web.listen-address={EXPORTER}"],
        [
            "prometheus",
            f"--config.file={folder}/prometheus.yaml",
            f"--storage.tsdb.path={folder}/prometheus",
            f"--web.listen-address={PROMETHEUS}",
        ],
        [
            "prometheus-alertmanager",
            f"--config.file={folder}/alertmanager.yaml",
            f"--storage.path={folder}/alertmanager",
            f"--web.listen-address={ALERTMANAGER}",
            "--cluster.listen-address=",
        ],
    ]


def firing_alerts() -> list[Object]:
    try:
        with urllib.request.urlopen(f"http://{PROMETHEUS}/api/v1/alerts", timeout=10) as reply:
            alerts = json.load(reply)["data"]["alerts"]
    except OSError:
        # Prometheus is still starting. If it has ended, the caller notices.
        return []
    return [alert for alert in alerts if alert["state"] == "firing" and alert["labels"]["severity"] != "info"]


def last_second(scene: Scene) -> int:
    if scene.fixed_at is not None:
        return scene.fixed_at + RESOLVES_WITHIN + 10
    if scene.within is None or scene.node:
        # A lost node has late symptoms, which must notify nobody.
        return QUIET_FOR + DELIVERY
    return scene.fails_at + scene.within + DELIVERY


def stage(scenes: list[Scene], exporter: str) -> Seen:
    for scene in scenes:
        kubectl("create", "namespace", scene.name)
    seen = Seen(zero=round(time.time()) + LEAD)
    folder = Path(tempfile.mkdtemp(prefix="drill-"))
    print(f"The servers' logs and data are in {folder}.", flush=True)

    processes = [
        follow(
            ["kubectl", "get", "--raw", f"/api/v1/{resource}?watch=1&resourceVersion=0"],
            lambda line: seen.watch_events.append({"time": now(), **json.loads(line)}),
        )
        for resource in ("pods", "events")
    ]
    try:
        for scene in scenes:
            threading.Thread(target=play, args=(scene, seen), daemon=True).start()
        seen.wait_until(-5)
        with (folder / "log").open("w") as log:
            for command in server_commands(exporter, receive_notifications(seen), folder):
                processes.append(subprocess.Popen(command, stderr=log, text=True))
        end = max(last_second(scene) for scene in scenes)
        while seen.second() < end and not seen.errors:
            time.sleep(5)
            seen.firing += [(seen.second(), alert) for alert in firing_alerts()]
            seen.errors += [f"{each.args!r} ended" for each in processes if each.poll() is not None]
    finally:
        for process in processes:
            process.terminate()
    return seen


def is_about(scene: Scene, alert: Object) -> bool:
    labels = alert["labels"]
    if "namespace" in labels:
        return bool(labels["namespace"] == scene.name)
    return scene.node is not None and labels.get("node") == scene.node


def lacking_words(scene: Scene, alert: Object, pods: set[str]) -> list[str]:
    text = " ".join([*alert["labels"].values(), *alert["annotations"].values()])

    def is_there(word: str) -> bool:
        return any(pod in text for pod in pods) if word == "POD" else word in text

    return [word for word in scene.words if not is_there(word)]


def judge(scene: Scene, seen: Seen) -> tuple[str, list[str]]:
    """Gives what happened in a scene, and what is wrong with that."""
    firing = [(second, alert) for second, alert in seen.firing if is_about(scene, alert)]
    if not firing:
        return "quiet", [] if scene.within is None else ["no alert"]

    pods = {
        event["object"]["metadata"]["name"]
        for event in seen.watch_events
        if event["object"]["kind"] == "Pod" and event["object"]["metadata"]["namespace"] == scene.name
    }
    second, alert = min(firing, key=lambda pair: (len(lacking_words(scene, pair[1], pods)), pair[0]))
    after = second - scene.fails_at
    happened = f"{alert['labels']['alertname']} after {after:.0f} s: {alert['annotations']['description']}"
    if scene.within is None:
        return happened, ["routine must not alert"]

    faults = [f"lacks {word}" for word in lacking_words(scene, alert, pods)]
    if after > scene.within:
        faults.append(f"later than {scene.within} s")
    notified = [alerts for alerts in seen.notifications if any(is_about(scene, each) for each in alerts)]
    if len(notified) != 1:
        names = [[each["labels"]["alertname"] for each in alerts] for alerts in notified]
        faults.append(f"{len(notified)} notifications {names}")
    if scene.fixed_at is not None:
        lingered = firing[-1][0] - scene.fixed_at
        happened += f" It ended {lingered:.0f} s after the fix."
        if lingered > RESOLVES_WITHIN:
            faults.append("did not resolve")
    return happened, faults


def save(scenes: list[Scene], seen: Seen, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for event in seen.watch_events:
        event["object"].get("metadata", {}).pop("managedFields", None)
    lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in seen.watch_events)
    (folder / "watch.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))
    answers = {
        scene.name: {
            key: value for key, value in vars(scene).items() if key != "script" and value is not None
        }
        for scene in scenes
    }
    timeline = {"zero": seen.zero, "seconds": int(seen.second()), "scenes": answers}
    (folder / "scenes.json").write_text(json.dumps(timeline, indent=2) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/drill", description=__doc__)
    parser.add_argument("exporter", help=argparse.SUPPRESS)
    parser.add_argument("--only", metavar="SCENE,...", help="stage only these scenes")
    parser.add_argument("--record", metavar="FOLDER", type=Path, help="save the watch events and the answers")
    arguments = parser.parse_args()
    names = arguments.only.split(",") if arguments.only else list(SCENES)
    if unknown := [name for name in names if name not in SCENES]:
        parser.error(f"no scene is named {', '.join(unknown)}. The scenes are {', '.join(SCENES)}")
    scenes = [SCENES[name] for name in names]

    seen = stage(scenes, arguments.exporter)
    if seen.errors:
        sys.exit("\n".join(seen.errors))
    if arguments.record:
        save(scenes, seen, arguments.record)

    failed = 0
    for scene in scenes:
        happened, faults = judge(scene, seen)
        print(f"{'WRONG' if faults else 'ok':6}{scene.name:30}{happened}")
        if faults:
            failed += 1
            print(f"{'':36}{'; '.join(faults)}")
    print(f"{len(scenes) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
