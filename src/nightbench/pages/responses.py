"""How each kind of content is sent. Pages run as the logged-in user, so nothing from a target may run there."""

import itertools
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import HTTPException
from fastapi.responses import Response, StreamingResponse

from nightbench.pages.files import ALLURE_FILE, RunFiles
from nightbench.pages.rendering import static_files

EVERY_RESPONSE = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_FILE_POLICY = "sandbox allow-downloads; default-src 'none'; frame-ancestors 'self'"
# With no allow-same-origin, its scripts get an origin of their own, and neither the session nor the network.
_ALLURE_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "form-action 'none'; frame-ancestors 'self'"
)
# Such an origin has no storage, without which Allure does not start.
_STORAGE = b"""<script>
for (const name of ["localStorage", "sessionStorage"]) {
  const items = new Map();
  Object.defineProperty(window, name, {value: {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, String(value)),
    removeItem: (key) => void items.delete(key),
  }});
}
</script>"""
_CHARSET = b'<meta charset="utf-8">'


def static_file(name: str) -> Response:
    if name not in static_files():
        raise HTTPException(404)
    # Pages name each with a hash of them all.
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(static_files()[name], media_type=kind, headers=headers)


def plain_file(files: RunFiles, name: str, *, download: bool = False) -> Response:
    """Shown as text, whatever its name says, unless it is not text."""
    first, chunks = _opened(files, name)
    download = download or b"\0" in first[:4096]
    disposition = "attachment" if download else "inline"
    headers = {
        "Content-Security-Policy": _FILE_POLICY,
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(PurePosixPath(name).name, safe='')}",
    }
    return StreamingResponse(itertools.chain([first], chunks), media_type="text/plain", headers=headers)


def allure_page(files: RunFiles) -> Response:
    first, chunks = _opened(files, ALLURE_FILE)
    content = itertools.chain([first.replace(_CHARSET, _CHARSET + _STORAGE, 1)], chunks)
    headers = {"Content-Security-Policy": _ALLURE_POLICY}
    return StreamingResponse(content, media_type="text/html", headers=headers)


def _opened(files: RunFiles, name: str) -> tuple[bytes, Iterator[bytes]]:
    if files.size(name) is None:
        raise HTTPException(
            404,
            "The run's folder has no such file. It is not made yet or was pruned, or the API server has "
            "another NIGHTBENCH_RUNS than the workers.",
        )
    chunks = files.chunks(name)
    return next(chunks, b""), chunks
