"""`backend: local`: the machine that runs the task."""

import sys

from nightbench.backends.host import HostBackend
from nightbench.backends.protocol import Access
from nightbench.backends.remote import RemoteAgent
from nightbench.backends.transport import LocalTransport
from nightbench.suite.targets import LocalTarget


class LocalBackend(HostBackend):
    def __init__(self, target: LocalTarget, host: str, access: Access) -> None:
        super().__init__(RemoteAgent(LocalTransport(access.withheld), target, access.agent, sys.executable))


BACKEND = LocalBackend
