"""A plan and its files onto the target, and what the round wrote back."""

import gzip
import io
import os
import stat
import tarfile
import tempfile
import time
import uuid
from typing import BinaryIO

from . import keeping, secrets
from .plan import Json
from .state import RoundFolder, names_in, write_json
from .text import native, readable

_FETCHED = ("finished.json", "done", "runners", "logs", "cases")


def install(folder: RoundFolder, shipment: Json, bundle: bytes) -> None:
    """All or nothing, and the first of several callers wins."""
    os.makedirs(os.path.dirname(folder.root), exist_ok=True)
    draft = RoundFolder(tempfile.mkdtemp(prefix=".draft-", dir=os.path.dirname(folder.root)))
    try:
        with tarfile.open(fileobj=io.BytesIO(bundle), encoding="utf-8", ignore_zeros=True) as archive:
            archive.extraction_filter = lambda member, _path: member  # the bundle is nightbench's own
            for member in archive:
                member.name, member.uid, member.gid = native(member.name), os.getuid(), os.getgid()
                archive.extract(member, draft.root, numeric_owner=True)
        for name in ("cases", "done", "runners", "logs", "work"):
            os.mkdir(draft.path(name))
        if shipment["secrets"]:
            secrets.store(draft, "sent", shipment["secrets"])
        now, left_s = time.time(), shipment["time_left_s"]
        limits = {"token": uuid.uuid4().hex, "total": len(shipment["plan"]["steps"]), "installed_at": now}
        write_json(draft.path("limits.json"), dict(limits, deadline=None if left_s is None else now + left_s))
        write_json(draft.path("plan.json"), shipment["plan"])
        os.rename(draft.root, folder.root)
    except OSError:
        if not folder.is_installed():
            raise
    finally:
        keeping.remove(draft.root)


def pack(folder: RoundFolder, output: BinaryIO) -> None:
    """Writes nothing to the target's disk, which may be full."""
    # An outcome repeats what its step's started.json says.
    done = (name.partition(".")[0] for name in names_in(folder.path("done")))
    repeated, root = {folder.path("cases", number, "started.json") for number in done}, folder.path("")
    with gzip.GzipFile(fileobj=output, mode="wb", compresslevel=1) as zipped, tarfile.open(
        fileobj=zipped, mode="w|", format=tarfile.GNU_FORMAT, encoding="utf-8"
    ) as archive:
        for path in (path for part in _FETCHED for path in keeping.files_at(folder.path(part))):
            if path in repeated:
                continue
            try:
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            except OSError:
                continue
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                os.close(descriptor)
                continue
            member = tarfile.TarInfo(readable(path[len(root) :]))
            member.size = status.st_size
            with open(descriptor, "rb") as file:
                archive.addfile(member, file)
