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
from collections.abc import Iterable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

OCI = "application/vnd.oci.image"
REFUSALS = {
    "private": (401, "UNAUTHORIZED", "authentication required"),
    "limited": (429, "TOOMANYREQUESTS", "You have reached your pull rate limit"),
}
UNKNOWN = (404, "MANIFEST_UNKNOWN", "manifest unknown")
FOLDER = Path(sys.argv[2])
blobs: dict[str, bytes] = {}


class Layer(NamedTuple):
    unpacked_digest: str
    descriptor: dict[str, object]


def digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def store(data: bytes, media_type: str) -> dict[str, object]:
    name = digest(data)
    blobs[name] = data
    return {"mediaType": media_type, "digest": name, "size": len(data)}


def archive(files: dict[str, bytes], busybox_links: Iterable[str] = ()) -> bytes:
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
        for name in busybox_links:
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
    return output.getvalue()


@cache
def busybox_layer(reference: str) -> Layer:
    """Holds the image's own name, so that no two images share it and each has something to pull."""
    busybox = Path(shutil.which("busybox") or sys.exit("busybox-static is not installed"))
    applets = subprocess.check_output([busybox, "--list"], text=True).split()
    files = {"bin/busybox": busybox.read_bytes(), "reference": reference.encode()}
    tar = archive(files, [applet for applet in applets if applet != "busybox"])
    return Layer(digest(tar), store(gzip.compress(tar, 1, mtime=0), f"{OCI}.layer.v1.tar+gzip"))


@cache
def program_layer(program: Path, _modified: int) -> Layer:
    """Made once for each build of the program, and not compressed.

    The kubelet pulls one image at a time, and once for each pod that was waiting for it. On a busy
    machine, packing a large program for each of those pulls would hold up every pod for minutes.
    """
    linked = subprocess.run(["ldd", program], check=False, capture_output=True, text=True).stdout
    files = {path[1:]: Path(path).read_bytes() for path in re.findall(r"(/\S+) \(", linked)}
    files[f"bin/{program.name}"] = program.read_bytes()
    tar = archive(files)
    return Layer(digest(tar), store(tar, f"{OCI}.layer.v1.tar"))


def manifest(name: str, tag: str) -> bytes:
    program = FOLDER / name
    layers = [busybox_layer(f"{name}:{tag}")]
    run = {"Cmd": ["sh", "-c", "trap exit TERM; sleep 1000000 & wait"]}
    if program.is_file():
        # As the lowest layer, it is unpacked once for all tags.
        layers.insert(0, program_layer(program, program.stat().st_mtime_ns))
        run = {"Entrypoint": [f"/bin/{name}"]}
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/bin"], **run},
        "rootfs": {"type": "layers", "diff_ids": [layer.unpacked_digest for layer in layers]},
    }
    body = json.dumps(
        {
            "schemaVersion": 2,
            "mediaType": f"{OCI}.manifest.v1+json",
            "config": store(json.dumps(config).encode(), f"{OCI}.config.v1+json"),
            "layers": [layer.descriptor for layer in layers],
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
