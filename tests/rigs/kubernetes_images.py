"""Container images made from this machine's files, so that the test cluster needs no registry."""

import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

BUSYBOX = "lab.invalid/busybox:1"
PYTHON = "lab.invalid/python:3.6"
_UNUSED = {"test", "tests", "idlelib", "tkinter", "ensurepip", "lib2to3", "site-packages", "distutils"}


def write_images(folder, python_prefix):
    """BUSYBOX has a POSIX shell and no more, and is also each pod's sandbox. PYTHON adds bash and Python 3.6."""
    shell, python = _layer(_add_busybox), _layer(lambda archive: _add_python(archive, python_prefix))
    _write_image(folder / "busybox.tar", BUSYBOX, [shell])
    _write_image(folder / "python.tar", PYTHON, [shell, python])


def _output(*argv):
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def _entry(archive, name, content=b"", **fields):
    member = tarfile.TarInfo(name)
    member.size = len(content)
    for key, value in fields.items():
        setattr(member, key, value)
    archive.addfile(member, io.BytesIO(content))


def _layer(fill):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", dereference=True) as archive:
        fill(archive)
    return buffer.getvalue()


def _add_busybox(archive):
    archive.add(shutil.which("busybox"), "bin/busybox")
    _entry(archive, "tmp", type=tarfile.DIRTYPE, mode=0o1777)
    for applet in set(_output("busybox", "--list").split()) - {"busybox"}:
        _entry(archive, f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")


def _add_python(archive, prefix):
    bash, python, library = shutil.which("bash"), prefix / "bin/python3.6", prefix / "lib/python3.6"
    archive.add(bash, "bin/bash")
    archive.add(python, "opt/bin/python3")

    def wanted(member):
        return None if Path(member.name).name in _UNUSED or "/config-" in member.name else member

    archive.add(library, "opt/lib/python3.6", filter=wanted)
    linked = _output("ldd", bash, python, *library.glob("lib-dynload/*.so"))
    places = {
        f"opt/lib/{Path(path).name}" if path.startswith(str(prefix)) else path[1:]: path
        for path in re.findall(r"(?:=> |\t)(/.+) \(0x", linked)
    }
    for name, path in places.items():
        archive.add(path, name)


def _write_image(path, tag, layers):
    digests = [hashlib.sha256(layer).hexdigest() for layer in layers]
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": {"Env": ["PATH=/bin:/opt/bin"], "Cmd": ["sleep", "2000000000"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": digests}]
    with tarfile.open(path, "w") as archive:
        _entry(archive, "config.json", json.dumps(config).encode())
        _entry(archive, "manifest.json", json.dumps(manifest).encode())
        for digest, layer in zip(digests, layers, strict=True):
            _entry(archive, digest, layer)
