"""Outside programs: found on the system where it has them, else installed into the tools folder."""

from nightbench.tools.allure import ALLURE_VERSION, allure_command, ensure_allure, is_own_allure
from nightbench.tools.conda import conda_prefix
from nightbench.tools.folder import tools_folder
from nightbench.tools.servers import postgres_bin, ssh_path, sshd_path

__all__ = [
    "ALLURE_VERSION",
    "allure_command",
    "conda_prefix",
    "ensure_allure",
    "is_own_allure",
    "postgres_bin",
    "ssh_path",
    "sshd_path",
    "tools_folder",
]
