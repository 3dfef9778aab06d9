"""Answers one request from nightbench. The reply is framed, since login scripts print banners."""

import importlib
import json
import os
import sys
import time
from typing import BinaryIO

from . import secrets
from .plan import Json
from .state import RoundFolder, os_error_code

REPLY_MARK = b"\n--nightbench-reply--"


def serve(request: Json, workdir: str, payload: bytes) -> None:
    """`request["verb"]` is `clock`, `probe`, `fetch`, or MODULE.FUNCTION of this package."""
    output, verb = sys.stdout.buffer, request["verb"]
    folder = RoundFolder(os.path.join(workdir, "runs", request.get("round", "")))
    try:
        if verb == "fetch":
            from .transfer import pack  # late, since it would slow each look at a running benchmark

            secrets.seal(folder)
            _reply(output, {})
            pack(folder, output)
        else:
            _reply(output, _answer(verb, folder, request, payload))
    except OSError as error:
        reason = "the agent cannot use {}: {}; free some space, or set another workdir".format(workdir, error)
        _reply(output, {"error": reason, "code": os_error_code(error)})
    output.flush()


def _answer(verb: str, folder: RoundFolder, request: Json, payload: bytes) -> Json:
    if verb == "clock":
        return {}
    if verb == "probe":
        from .hardware import probe

        return {"hardware": probe()}
    module, _, function = verb.rpartition(".")
    if "round" in request:
        if function == "cancel" and not folder.is_finished():
            folder.request_cancel()
        if not folder.is_installed():
            if "shipment" not in request:
                return {"missing": "plan"}
            from .transfer import install

            install(folder, request["shipment"], payload)
    return dict(getattr(importlib.import_module("." + module, __package__), function)(folder, request))


def _reply(output: BinaryIO, answer: Json) -> None:
    output.write(REPLY_MARK + json.dumps(dict(answer, now=time.time())).encode("ascii") + b"\n")
    output.flush()
