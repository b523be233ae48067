#!/usr/bin/env python3
"""A read-only OCI registry whose repository names choose how a pull goes.

    busybox:ANY    pulls at once; each tag is a different image
    slow-N:ANY     the layer takes N seconds to arrive
    private:ANY    401        limited:ANY    429        anything else: 404

An executable at FOLDER/NAME is served as NAME:ANY, with the libraries it links to.
"""

import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

OCI = "application/vnd.oci.image"
REFUSALS = {
    "private": (401, "UNAUTHORIZED", "authentication required"),
    "limited": (429, "TOOMANYREQUESTS", "You have reached your pull rate limit"),
}
UNKNOWN = (404, "MANIFEST_UNKNOWN", "manifest unknown")
FOLDER = Path(sys.argv[2])
blobs: dict[str, bytes] = {}


def digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def store(data: bytes, media_type: str) -> dict[str, object]:
    blobs[digest(data)] = data
    return {"mediaType": media_type, "digest": digest(data), "size": len(data)}


def root_filesystem(reference: str, program: Path) -> bytes:
    busybox = Path(shutil.which("busybox") or sys.exit("busybox-static is not installed"))
    files = {"bin/busybox": busybox.read_bytes(), "reference": reference.encode()}
    if program.is_file():
        linked = subprocess.run(["ldd", program], check=False, capture_output=True, text=True).stdout
        files |= {path[1:]: Path(path).read_bytes() for path in re.findall(r"(/\S+) \(", linked)}
        files[f"bin/{program.name}"] = program.read_bytes()
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
        for applet in subprocess.check_output([busybox, "--list"], text=True).split():
            if f"bin/{applet}" not in files:
                link = tarfile.TarInfo(f"bin/{applet}")
                link.type, link.linkname = tarfile.SYMTYPE, "busybox"
                tar.addfile(link)
    return archive.getvalue()


def manifest(name: str, tag: str) -> bytes:
    program = FOLDER / name
    layer = root_filesystem(f"{name}:{tag}", program)
    pause = ["sh", "-c", "trap exit TERM; sleep 1000000 & wait"]
    run = {"Entrypoint": [f"/bin/{name}"]} if program.is_file() else {"Cmd": pause}
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/bin"], **run},
        "rootfs": {"type": "layers", "diff_ids": [digest(layer)]},
    }
    body = json.dumps(
        {
            "schemaVersion": 2,
            "mediaType": f"{OCI}.manifest.v1+json",
            "config": store(json.dumps(config).encode(), f"{OCI}.config.v1+json"),
            "layers": [store(gzip.compress(layer, 1, mtime=0), f"{OCI}.layer.v1.tar+gzip")],
        }
    ).encode()
    blobs[digest(body)] = body
    return body


class Registry(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        request = re.match(r"/v2/(.+)/(manifests|blobs)/([^?]+)", self.path)
        if not request:
            return self.reply(200, b"{}", "application/json")
        name, kind, reference = request.groups()
        slow = re.fullmatch(r"slow-([\d.]+)", name)
        if not (name == "busybox" or slow or (FOLDER / name).is_file()):
            status, code, message = REFUSALS.get(name, UNKNOWN)
            error = json.dumps({"errors": [{"code": code, "message": message}]})
            return self.reply(status, error.encode(), "application/json")
        body = blobs.get(reference) or manifest(name, reference)
        if slow and body.startswith(b"\x1f\x8b"):
            time.sleep(float(slow[1]))
        is_manifest = kind == "manifests"
        self.reply(200, body, f"{OCI}.manifest.v1+json" if is_manifest else "application/octet-stream")

    do_HEAD = do_GET

    def reply(self, status: int, body: bytes, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Docker-Content-Digest", digest(body))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Registry).serve_forever()
