"""One real sshd: `ssh -F sshd.config_file sshd.alias` reaches it, as does any name `ALIAS-...`."""

import pytest

from nightbench.stack import Sshd


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("sshd"), home=tmp_path_factory.mktemp("home"))
    server.start()
    yield server
    server.stop()
