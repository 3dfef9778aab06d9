"""What the cases of one runner share."""

from typing import Dict, NamedTuple

from .plan import Json
from .processes import Processes
from .shell import Environment, Shell
from .state import RoundFolder


class RunnerContext(NamedTuple):
    folder: RoundFolder
    runner: str
    scope: str
    shell: Shell
    env: Environment
    hardware: Json
    secrets: Dict[str, str]  # by source
    host: Processes  # where its shell runs commands

    def secret_values(self, sources: Dict[str, str]) -> Dict[str, str]:
        return {name: self.secrets[source] for name, source in sources.items()}

    def bundled(self, name: object) -> str:
        return self.folder.path("files", name) if name else ""
