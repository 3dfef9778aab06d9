"""A real Gitea on loopback, with repositories that have a pull request."""

import contextlib
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort
from tests.rigs.nights import GitRepository
from tests.rigs.programs import from_conda
from tests.rigs.waiting import wait_until

# As docs/pull-requests.md lists them.
SCOPES = "write:issue,write:repository,read:user"

_SETTINGS = """
[server]
HTTP_ADDR = {host}
HTTP_PORT = {port}
ROOT_URL = {url}/
USE_SUB_URL_PATH = true
LOCAL_ROOT_URL = {url}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    """`token` is of the user `bot`, and has just the scopes that nightbench needs. It is under a sub-path."""

    def __init__(self, url, owner_token):
        self.url, self._owner_token = url, owner_token
        self.token = self.user("bot")

    def call(self, method, path, token=None, **options):
        """As the repositories' owner, unless another's token is given."""
        options.setdefault("headers", {"Authorization": f"token {token or self._owner_token}"})
        response = httpx.request(method, f"{self.url}/api/v1/{path}", trust_env=False, timeout=60, **options)
        assert response.is_success, response.text
        return response.content and response.json()

    def user(self, name, scopes=SCOPES):
        """The token of a new user."""
        password = secrets.token_hex(12)
        fields = {"username": name, "email": f"{name}@example.org", "password": password}
        self.call("POST", "admin/users", json=fields | {"must_change_password": False})
        wanted = {"name": "token", "scopes": scopes.split(",")}
        return self.call("POST", f"users/{name}/tokens", json=wanted, headers={}, auth=(name, password))[
            "sha1"
        ]

    def pull_request(self, folder, base=None, head=None):
        """In a new public repository, with a clone in `folder`. `base` and `head` map file names to text."""
        name = self.call("POST", "user/repos", json={"name": f"code-{secrets.token_hex(4)}"})["full_name"]
        self.call("PUT", f"repos/{name}/collaborators/bot", json={"permission": "write"})
        remote = f"{self.url}/{name}.git".replace("://", f"://owner:{self._owner_token}@")
        return Pull(self, name, remote, GitRepository(folder), base or {}, head or {"change": "1"})


class Pull:
    """`url` is its page, `git_url` can be cloned by anyone, and `base` and `head` are commits."""

    def __init__(self, gitea, name, remote, clone, base, head):
        self._gitea, self._api, self._remote, self.clone = gitea, f"repos/{name}", remote, clone
        self.git_url = f"{gitea.url}/{name}.git"
        self.base = clone.commit("Begin", **base)
        clone.git("checkout", "--quiet", "-b", "change")
        self.head = clone.commit("Change", **head)
        clone.git("push", "--quiet", remote, "main", "change")
        wait_until(lambda: not gitea.call("GET", self._api)["empty"])
        wanted = {"title": "A change", "base": "main", "head": "change"}
        self.url = gitea.call("POST", f"{self._api}/pulls", json=wanted)["html_url"]

    def push(self, **files):
        """One more commit, which is then the `head`."""
        self.head = self.clone.commit("Change again", **files)
        self.clone.git("push", "--quiet", "--force", self._remote, "change")
        wait_until(lambda: self.head in self.clone.git("ls-remote", self.git_url, "refs/pull/1/head"))
        return self.head

    def say(self, body, token=None):
        self._gitea.call("POST", f"{self._api}/issues/1/comments", token, json={"body": body})

    def comments(self):
        """As the API gives them, with `id`, `body` and `user`."""
        return self._gitea.call("GET", f"{self._api}/issues/1/comments")

    def statuses(self, commit=None):
        """The latest of each context, with `status`, `description` and `target_url`."""
        combined = self._gitea.call("GET", f"{self._api}/commits/{commit or self.head}/status")
        return {each["context"]: each for each in combined["statuses"] or ()}


@contextlib.contextmanager
def running_gitea():
    prefix = from_conda("gitea")
    # Gitea refuses to run as root, and another account may reach neither pytest's folders nor the tools.
    with tempfile.TemporaryDirectory(prefix="nightbench-gitea-") as name:
        folder, options = Path(name), {"cwd": name}
        program = shutil.copy(prefix / "bin/gitea", folder)
        port = KeptPort(folder / "port").claim()
        url = f"http://{LOOPBACK}:{port}/forge"
        (folder / "app.ini").write_text(_SETTINGS.format(host=LOOPBACK, port=port, url=url))
        account = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        if os.geteuid() == 0:
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (folder, folder / "app.ini"):
                os.chown(path, account.pw_uid, account.pw_gid)
        environment = {"HOME": name, "USER": account.pw_name, "PATH": f"{os.defpath}:{prefix / 'bin'}"}
        command = [program, "--work-path", folder, "--config", folder / "app.ini"]

        def run(*arguments):
            done = subprocess.run(
                [*command, *arguments], env=environment, capture_output=True, text=True, **options
            )
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout.strip()

        run("migrate")
        owner = ["--username", "owner", "--email", "owner@example.org", "--random-password", "--admin"]
        run("admin", "user", "create", *owner, "--must-change-password=false")
        token = run(
            "admin", "user", "generate-access-token", "--username", "owner", "--scopes", "all", "--raw"
        )
        daemon = Daemon("gitea", folder)
        daemon.start([*command, "web"], environment, **options)
        try:
            daemon.wait_until(lambda: _is_up(url), 120)
            yield Gitea(url, token)
        finally:
            daemon.stop(grace_s=0)


def _is_up(url):
    try:
        return httpx.get(f"{url}/api/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="session")
def gitea():
    with running_gitea() as running:
        yield running
