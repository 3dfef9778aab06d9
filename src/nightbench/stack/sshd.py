"""A private OpenSSH server on a loopback port that admits one user, this one, with one generated key."""

import logging
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.stack.daemon import Daemon
from nightbench.stack.processes import own_children
from nightbench.stack.state import LOOPBACK, KeptPort, write_private
from nightbench.tools import ssh_path, sshd_path

log = logging.getLogger(__name__)


class Sshd:
    """`ssh -F config_file alias` reaches it."""

    host = LOOPBACK
    alias = "nightbench-demo"

    def __init__(self, folder: Path, *, tools: Path | None = None, home: Path | None = None) -> None:
        """`home` stands in for the user's, and so for their login scripts."""
        self._home = home
        self.folder = folder.absolute()
        self.key_file = self.folder / "client_key"
        self.known_hosts = self.folder / "known_hosts"
        self.config_file = self.folder / "ssh_config"
        self._host_key = self.folder / "host_key"
        self._tools = tools
        self.daemon = Daemon("sshd", self.folder)
        self._port = KeptPort(self.folder / "port")

    @property
    def pid(self) -> int | None:
        return self.daemon.pid

    @property
    def port(self) -> int:
        return self._port.number

    @property
    def user(self) -> str:
        try:
            return pwd.getpwuid(os.geteuid()).pw_name
        except KeyError:
            raise NightbenchError(f"SSH needs an account, and user id {os.geteuid()} has none") from None

    @property
    def host_key(self) -> str:
        """The server's public key, as "TYPE BASE64"."""
        self._ensure_key(self._host_key)
        return " ".join(self._host_key.with_suffix(".pub").read_text().split()[:2])

    def claim_port(self) -> int:
        """Before a start: the old port, or another if that is taken."""
        return self._port.claim()

    def start(self, in_place: bool = False) -> None:
        if self.pid:
            return
        self.claim_port()
        self._ensure_key(self.key_file)
        write_private(self.known_hosts, f"[{self.host}]:{self.port} {self.host_key}\n")
        write_private(self.config_file, self._client_config())
        write_private(self.folder / "sshd_config", self._server_config())
        command = [str(sshd_path(self._tools)), "-f", str(self.folder / "sshd_config")]
        _prepare_system(command)
        if _root_password_is_locked() and b"UsePAM" in _check(command).stderr:
            log.warning(
                "root's password is locked and %s lacks PAM, so it will refuse the demo's login. "
                "Install the system's OpenSSH server, or run nightbench as an ordinary user.",
                command[0],
            )
        # From 9.8 on, sshd shuts out an address after a few failed logins, and all our clients share one.
        unpunished = [*command, "-o", "PerSourcePenalties=no"]
        command = command if _complaint(unpunished) else unpunished
        self.daemon.start([*command, "-D", "-e"], {}, in_place, cwd="/")
        try:
            self.daemon.wait_until(self.is_ready, timeout_s=60)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Open connections are dropped too. What they started and detached goes on."""
        connections = own_children(self.pid, "sshd")
        self.daemon.ask_to_stop()
        self.daemon.stop(grace_s=5, also=connections)

    def _ensure_key(self, path: Path) -> None:
        if path.with_suffix(".pub").exists() and path.exists():
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        keygen = shutil.which("ssh-keygen") or ssh_path(self._tools).with_name("ssh-keygen")
        done = subprocess.run(
            [keygen, "-q", "-t", "ed25519", "-N", "", "-C", "nightbench", "-f", path],
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            raise NightbenchError(f"ssh-keygen failed: {done.stderr.decode(errors='replace').strip()}")

    def _server_config(self) -> str:
        # Our own Python comes last: it may be the only one here, but it has none of the user's packages.
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])
        return _lines(
            f"ListenAddress {self.host}:{self.port}",
            f"HostKey {_quoted(self._host_key)}",
            f"AuthorizedKeysFile {_literal(self.key_file.with_suffix('.pub'))}",
            f"AllowUsers {_quoted(self.user)}",
            "AuthenticationMethods publickey",
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
            "PermitRootLogin prohibit-password",
            *(["UsePAM yes"] if _root_password_is_locked() else []),
            # The folder is private, but one above it, such as /tmp, need not be.
            "StrictModes no",
            "PidFile none",
            "MaxStartups 512",
            "MaxSessions 128",
            "AllowAgentForwarding no",
            "Subsystem sftp internal-sftp",
            f"SetEnv {_quoted(f'PATH={path}')} {_quoted(f'HOME={self._home}') if self._home else ''}",
        )

    def _client_config(self) -> str:
        return _lines(
            f"Host {self.alias} {self.alias}-*",
            f"  HostName {self.host}",
            f"  Port {self.port}",
            f"  User {_quoted(self.user)}",
            f"  IdentityFile {_literal(self.key_file)}",
            "  IdentitiesOnly yes",
            f"  UserKnownHostsFile {_literal(self.known_hosts)}",
            "  StrictHostKeyChecking yes",
        )

    def is_ready(self) -> bool:
        try:
            with socket.create_connection((self.host, self.port), timeout=5) as connection:
                return connection.recv(4) == b"SSH-"
        except OSError:
            return False


def _prepare_system(command: list[str]) -> None:
    """Under root, sshd insists on the account and the empty folder that its system package would add."""
    if "Privilege separation user sshd does not exist" in _complaint(command):
        useradd = shutil.which("useradd", path="/usr/sbin:/sbin:/usr/bin")
        if useradd:
            log.info("Adding the system account sshd, which OpenSSH needs when root starts it")
            options = ["--system", "--no-create-home", "--home-dir=/run/sshd", "--shell=/usr/sbin/nologin"]
            subprocess.run([useradd, *options, "sshd"], capture_output=True)
    if missing := re.search(r"Missing privilege separation directory: (\S+)", _complaint(command)):
        Path(missing[1]).mkdir(mode=0o755, parents=True, exist_ok=True)
    if complaint := _complaint(command):
        raise NightbenchError(f"{command[0]} cannot start: {complaint}")


def _check(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([*command, "-t"], stdin=subprocess.DEVNULL, capture_output=True)


def _complaint(command: list[str]) -> str:
    done = _check(command)
    return (done.stderr.decode(errors="replace").strip() or "no reason given") if done.returncode else ""


def _root_password_is_locked() -> bool:
    """Without PAM, sshd takes a locked password for a locked account and refuses keys too."""
    try:
        return os.geteuid() == 0 and b"\nroot:!" in b"\n" + Path("/etc/shadow").read_bytes()
    except OSError:
        return False


def _lines(*lines: str) -> str:
    return "\n".join(lines) + "\n"


def _quoted(text: str | Path) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _literal(path: Path) -> str:
    """For the settings in which OpenSSH expands % tokens."""
    return _quoted(str(path).replace("%", "%%"))
