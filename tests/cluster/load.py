#!/usr/bin/env python3
"""Fills a `cluster up --no-node` cluster with production-sized pods, and crashes them.

    cluster run ./load.py fill PODS             10 pods a Deployment, 200 a namespace
    cluster run ./load.py crash PODS ROUNDS     each round restarts one container of each pod

Objects are written straight into etcd, which is faster than the API; watchers
still get them from the real API server. A round adds one exit (code 1) and one start a pod.
"""

import base64
import hashlib
import http.client
import json
import subprocess
import sys
import time
import uuid
from typing import Any


def kubectl(*words: str, body: Any) -> Any:
    return json.loads(
        subprocess.run(
            ["kubectl", *words, "-f", "-"],
            input=json.dumps(body),
            text=True,
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
    )


def template() -> dict[str, Any]:
    """A pod as the API server defaults it, managed fields included."""

    def container(name: str, variables: int) -> dict[str, Any]:
        return {
            "name": name,
            "image": f"registry.example.com/team/{name}:1.42.0",
            "env": [{"name": f"SETTING_{i}", "value": f"value-of-setting-{i}"} for i in range(variables)],
            "ports": [{"containerPort": 8000 + variables}],
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}},
            "readinessProbe": {"httpGet": {"path": "/ready", "port": 8000 + variables}},
            "volumeMounts": [{"name": "config", "mountPath": "/etc/config"}],
        }

    pod = kubectl(
        "create",
        "--dry-run=server",
        "--show-managed-fields",
        "-o",
        "json",
        body={
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": "template",
                "annotations": {"checksum/config": "0" * 64},
                "labels": {
                    "app.kubernetes.io/name": "app",
                    "team": "team",
                    "pod-template-hash": "7d644695c9",
                },
            },
            "spec": {
                "containers": [container("app", 20), container("proxy", 8)],
                "volumes": [{"name": "config", "configMap": {"name": "config"}}],
            },
        },
    )
    return dict(pod)


def pod_json(pod: dict[str, Any], index: int, restarts: int, now: str) -> tuple[str, str]:
    owner, namespace = f"app-{index // 10}-7d644695c9", f"team-{index // 200}"
    name = f"{owner}-{index % 10:05}"

    def status(container: str, run: int) -> dict[str, Any]:
        def run_id(number: int) -> str:
            return "containerd://" + hashlib.sha256(f"{index}/{container}/{number}".encode()).hexdigest()

        image = f"registry.example.com/team/{container}"
        exited = {
            "containerID": run_id(run - 1),
            "exitCode": 1,
            "reason": "Error",
            "startedAt": now,
            "finishedAt": now,
        }
        return {
            "name": container,
            "containerID": run_id(run),
            "restartCount": run,
            "image": f"{image}:1.42.0",
            "imageID": f"{image}@sha256:{'0' * 64}",
            "ready": True,
            "started": True,
            "state": {"running": {"startedAt": now}},
            "lastState": {"terminated": exited} if run else {},
        }

    created = "2025-01-01T00:00:00Z"
    pod["metadata"] |= {
        "name": name,
        "generateName": f"{owner}-",
        "namespace": namespace,
        "uid": str(uuid.uuid5(uuid.NAMESPACE_DNS, name)),
        "creationTimestamp": created,
        "ownerReferences": [
            {
                "apiVersion": "apps/v1",
                "kind": "ReplicaSet",
                "name": owner,
                "uid": str(uuid.uuid5(uuid.NAMESPACE_DNS, owner)),
                "controller": True,
            }
        ],
    }
    pod["spec"]["nodeName"] = f"node-{index // 30}"
    pod["status"] = {
        "phase": "Running",
        "startTime": created,
        "qosClass": "Burstable",
        "conditions": [
            {"type": kind, "status": "True", "lastTransitionTime": created}
            for kind in (
                "PodReadyToStartContainers",
                "Initialized",
                "Ready",
                "ContainersReady",
                "PodScheduled",
            )
        ],
        "containerStatuses": [
            status("app", restarts),
            status("proxy", 0) | {"state": {"running": {"startedAt": created}}},
        ],
    }
    return f"/registry/pods/{namespace}/{name}", json.dumps(pod, separators=(",", ":"))


def write(pods: int, rounds: range) -> None:
    pod, etcd = template(), http.client.HTTPConnection("127.0.0.1", 2379)
    for restarts in rounds:
        for index in range(pods):
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            key, value = (
                base64.b64encode(text.encode()).decode() for text in pod_json(pod, index, restarts, now)
            )
            etcd.request("POST", "/v3/kv/put", json.dumps({"key": key, "value": value}))
            reply = etcd.getresponse()
            body = reply.read()
            if reply.status != 200:
                sys.exit(f"etcd refused a write: {body!r}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fill", pods]:
            write(int(pods), range(1))
        case ["crash", pods, rounds]:
            write(int(pods), range(1, int(rounds) + 1))
        case _:
            sys.exit(__doc__)
