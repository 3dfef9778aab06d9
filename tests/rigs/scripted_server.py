"""A server on loopback that answers as it is told, for what a real Airflow cannot be made to do on cue."""

import contextlib
import http.server
import json
import threading
from types import SimpleNamespace
from urllib.parse import unquote


class _Handler(http.server.BaseHTTPRequestHandler):
    def _answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        request = SimpleNamespace(
            method=self.command,
            path=unquote(path),
            query=unquote(query),
            headers=self.headers,
            body=json.loads(sent) if sent else None,
        )
        self.server.requests.append(request)
        status, body, *headers = self.server.answer(request)
        is_page = isinstance(body, str)
        self.send_response(status)
        for name, value in dict(
            [("Content-Type", "text/html" if is_page else "application/json"), *headers]
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if is_page else json.dumps(body)).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer

    def log_message(self, *_arguments):
        pass


@contextlib.contextmanager
def scripted_server(answer, tls=None):
    """`answer(request)` gives a status, a body (text is HTML) and headers. It has a `url`, and its `requests`."""
    with http.server.HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests = answer, []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
