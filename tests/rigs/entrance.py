"""A loopback port that starts a real `sshd -i` for each connection, as inetd does. It can go down, or hang."""

import contextlib
import os
import pwd
import socket
import subprocess
import threading

import psutil


class Entrance:
    """`connection` and `over_ssh` are the two ways for a target to name it."""

    def __init__(self, command, sshd, folder):
        self._command, self._sessions, self._ignored = command, [], []
        self._lock, self._ignores_next = threading.Lock(), False
        self.has_hung = False
        self._listener = _bound_socket()
        self._listen()
        port, user = self._listener.getsockname()[1], pwd.getpwuid(os.geteuid()).pw_name
        extra = {"key_file": str(sshd.key_file), "host_key": sshd.host_key}
        self.connection = dict(conn_type="ssh", host="127.0.0.1", port=port, login=user, extra=extra)  # noqa: C408
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {sshd.host_key}\n")
        (folder / "ssh_config").write_text(
            f'Host login\nHostName 127.0.0.1\nPort {port}\nUser {user}\nIdentityFile "{sshd.key_file}"\n'
            f"IdentitiesOnly yes\nUserKnownHostsFile {folder}/known_hosts\n"
        )
        self.over_ssh = {"hosts": ["login"], "ssh_config": str(folder / "ssh_config")}

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._shut()
        for each in (self._listener, *self._ignored):
            each.close()

    @contextlib.contextmanager
    def down(self):
        """Connections are refused, and every session is killed with the commands that it is running."""
        self._shut()
        try:
            yield
        finally:
            self._listen()

    def hang(self):
        """The open connections go silent for good. If there is none, the next one does."""
        with self._lock:
            for process in self._processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    if process.name().startswith("sshd"):
                        process.suspend()
                        self.has_hung = True
            self._ignores_next = not self.has_hung

    def _listen(self):
        self._listener.listen()
        self._serving = threading.Thread(target=self._serve, daemon=True)
        self._serving.start()

    def _shut(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._serving.join()
        for process in self._processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        # nsenter stops itself with its child, and the child that it cannot reap would keep the namespace alive.
        for session in self._sessions:
            with contextlib.suppress(psutil.NoSuchProcess):
                session.resume()

    def _processes(self):
        found = []
        for session in self._sessions:
            with contextlib.suppress(psutil.NoSuchProcess):
                found += session.children(recursive=True)
        return found

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                with self._lock:
                    self._admit(client)

    def _admit(self, client):
        if self._ignores_next:
            self._ignored.append(client)
            self._ignores_next, self.has_hung = False, True
            return
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with client:
            server = subprocess.Popen(self._command, stdin=client, stdout=client, stderr=subprocess.DEVNULL)
        self._sessions = [*filter(psutil.Process.is_running, self._sessions), psutil.Process(server.pid)]
        threading.Thread(target=server.wait, daemon=True).start()


def _bound_socket():
    """Only a port that was asked for by its number stays ours while nothing listens on it."""
    with socket.socket() as scout:
        scout.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        scout.bind(("127.0.0.1", 0))
        bound = socket.socket()
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(scout.getsockname())
    return bound
