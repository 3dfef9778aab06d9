"""`backend: ssh`: one host, through an Airflow connection or the system's ssh."""

from nightbench.backends.host import HostBackend
from nightbench.backends.protocol import Access
from nightbench.backends.remote import RemoteAgent
from nightbench.backends.transport import transport_for
from nightbench.suite.targets import SshTarget


class SshBackend(HostBackend):
    def __init__(self, target: SshTarget, host: str, access: Access) -> None:
        super().__init__(RemoteAgent(transport_for(target, host, access), target, access.agent))


BACKEND = SshBackend
