"""Stand-ins for GitHub and GitLab, which cannot be run here: the endpoints that nightbench uses, on loopback.

They follow GitHub's OpenAPI description, and GitLab's API documentation and its rules for statuses.
"""

import contextlib
import http.server
import itertools
import json
import re
import threading
from urllib.parse import parse_qsl, urlsplit

TOKEN = "the-secret-token"
BASE, OLD, HEAD, OLD_MERGE, MERGE = (digit * 40 for digit in "abcde")
BOT, STRANGER = {"id": 1, "login": "github-actions[bot]"}, {"id": 2, "login": "stranger"}
_NOT_FOUND = (404, {"message": "Not Found"})


class Fake:
    """One pull request, with the commits OLD and HEAD.

    `before` and `after` get each request's method and path, and may give an answer in place of the real one.
    """

    def __init__(self):
        self.parents = {BASE: [], OLD: [BASE], HEAD: [OLD, BASE], OLD_MERGE: [BASE, OLD], MERGE: [BASE, HEAD]}
        self.comments, self.statuses, self.requests = [], [], []
        self.before = self.after = lambda method, path: None
        self._ids = itertools.count(1)

    def say(self, body, user=BOT):
        self.comments.append(
            {"id": next(self._ids), "body": body, "user": user, "author": user, "system": False}
        )
        return 201, self.comments[-1]

    def bodies(self):
        return [each["body"] for each in self.comments if each["user"] == BOT]

    def answer(self, method, path, fields):
        for pattern, handle in self.routes().items():
            if found := re.fullmatch(pattern, f"{method} {path}"):
                return handle(fields, *found.groups())
        return _NOT_FOUND

    def _page(self, items, query):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        more = {"Link": f'<{self.origin}/elsewhere>; rel="next"'} if items[size * page :] else {}
        return 200, items[size * (page - 1) : size * page], more

    def _edit(self, fields, number):
        (comment,) = (each for each in self.comments if each["id"] == int(number))
        comment["body"] = fields["body"]
        return 200, comment

    def _remove(self, _fields, number):
        self.comments = [each for each in self.comments if each["id"] != int(number)]
        return 204, ""


class FakeGitHub(Fake):
    """Enterprise Server, asked with the token of Actions."""

    page = "/team/code/pull/7"

    def routes(self):
        api = "/api/v3/repos/team/code"
        return {
            "GET /api/v3/user": lambda _: (403, {"message": "Resource not accessible by integration"}),
            "POST /api/graphql": lambda _: (200, {"data": {"viewer": {"login": BOT["login"]}}}),
            f"GET {api}/pulls/7": lambda _: (200, {"head": {"sha": HEAD}}),
            f"GET {api}/pulls/7/commits": lambda query: self._page([{"sha": OLD}, {"sha": HEAD}], query),
            rf"GET {api}/git/commits/(\w+)": self._commit,
            f"GET {api}/issues/7/comments": lambda query: self._page(self.comments, query),
            f"POST {api}/issues/7/comments": self._add,
            rf"PATCH {api}/issues/comments/(\d+)": self._edit,
            rf"DELETE {api}/issues/comments/(\d+)": self._remove,
            rf"POST {api}/statuses/(\w+)": self._status,
        }

    def _commit(self, _query, sha):
        return (
            (200, {"parents": [{"sha": e} for e in self.parents[sha]]}) if sha in self.parents else _NOT_FOUND
        )

    def _add(self, fields):
        return self.say(fields["body"]) if len(fields["body"]) <= 65_536 else (422, {"message": "too long"})

    def _status(self, fields, sha):
        text = fields["description"]
        is_known = fields["state"] in ("error", "failure", "pending", "success")
        if not is_known or len(text) > 140 or max(text) > "\uffff":
            return 422, {"message": "Validation Failed"}
        self.statuses.append({"sha": sha, **fields})
        return 201, fields


class FakeGitLab(Fake):
    """With nested groups, and a branch in a fork. `root` is its sub-path."""

    page = "/team/sub/code/-/merge_requests/7"
    root = ""
    pipelines = ()

    def routes(self):
        project = f"{self.root}/api/v4/projects/team%2Fsub%2Fcode"
        request = f"{project}/merge_requests/7"
        described = {"sha": HEAD, "project_id": 3, "source_project_id": 4, "source_branch": "change"}
        return {
            f"GET {self.root}/api/v4/user": lambda _: (200, BOT),
            f"GET {request}": lambda _: (200, described),
            f"GET {request}/commits": lambda query: self._page([{"id": HEAD}, {"id": OLD}], query),
            f"GET {request}/pipelines": lambda query: self._page(self.pipelines, query),
            rf"GET {project}/repository/commits/(\w+)": self._commit,
            f"GET {request}/notes": lambda q: self._page(
                self.comments[:: 1 if q.get("sort") == "asc" else -1], q
            ),
            f"POST {request}/notes": lambda fields: self.say(fields["body"]),
            rf"PUT {request}/notes/(\d+)": self._edit,
            rf"DELETE {request}/notes/(\d+)": self._remove,
            rf"POST {self.root}/api/v4/projects/(\d+)/statuses/(\w+)": self._status,
        }

    def _commit(self, _query, sha):
        return (200, {"id": sha, "parent_ids": self.parents[sha]}) if sha in self.parents else _NOT_FOUND

    def _status(self, fields, project, sha):
        if fields["state"] not in ("pending", "running", "success", "failed", "canceled", "skipped"):
            return 400, {"error": "state does not have a valid value"}
        if any(len(fields.get(key, "")) > 255 for key in ("ref", "target_url", "description")):
            return 400, {"message": {"description": ["is too long (maximum is 255 characters)"]}}
        earlier = [
            each["state"] for each in self.statuses if (each["sha"], each["name"]) == (sha, fields["name"])
        ]
        if earlier[-1:] == [fields["state"]] == ["pending"]:
            return 400, {"message": "Cannot transition status via :enqueue from :pending"}
        self.statuses.append({"sha": sha, "project": int(project), **fields})
        return 201, fields


@contextlib.contextmanager
def serving(fake):
    """Gives it an `origin`, and the `url` of its pull request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            method, (_, _, path, query, _) = self.command, urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fake.requests.append(f"{method} {path}")
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                answer = 401, {"message": f"Bad credentials: {self.headers['Authorization']}"}
            elif not (answer := fake.before(method, path)):
                answer = fake.answer(method, path, json.loads(sent) if sent else dict(parse_qsl(query)))
            status, body, *headers = fake.after(method, path) or answer
            self.send_response(status)
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def handle(self):
            with contextlib.suppress(ConnectionError):  # the client has given up
                super().handle()

        def log_message(self, *_arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        fake.origin = f"http://127.0.0.1:{server.server_port}"
        fake.url = fake.origin + fake.page
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield fake
        finally:
            server.shutdown()
