"""Allure's command line, and the Node.js that runs it."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.tools.conda import conda_location, conda_prefix
from nightbench.tools.folder import install, is_installed, tools_folder
from nightbench.tools.versions import version_of

ALLURE_VERSION = "3.18.0"
_OLDEST_NODE = (20, 19)
_CONDA_NODE = "nodejs=22"


def allure_command(tools: Path | None = None) -> list[str] | None:
    """The command that runs Allure 3, if there is one. Installs nothing."""
    if chosen := os.environ.get("NIGHTBENCH_ALLURE"):
        return _chosen_command(chosen)
    prefix = _allure_location(tools)
    if is_installed(prefix) and (node := _node(tools)):
        return [str(node), _script(prefix)]
    on_path = shutil.which("allure")
    # Debian's `allure` is a game, and Allure 2 takes other settings.
    return [on_path] if on_path and version_of(on_path)[:1] == (3,) else None


def ensure_allure(tools: Path | None = None) -> list[str]:
    """The command that runs Allure 3, after installing what is missing."""
    if command := allure_command(tools):
        return command
    node = _node(tools)
    if node is None or not node.with_name("npm").exists():
        node = conda_prefix(_CONDA_NODE, tools=tools) / "bin" / "node"
    prefix = _allure_location(tools)
    is_ours = node.is_relative_to(conda_location(_CONDA_NODE, tools=tools))
    npm = [str(node), str(node.with_name("npm"))] if is_ours else [str(node.with_name("npm"))]
    options = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    install(
        prefix,
        f"Allure {ALLURE_VERSION} from npm",
        [*npm, "install", *options, f"allure@{ALLURE_VERSION}"],
        {**os.environ, "PATH": f"{node.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"},
    )
    return [str(node), _script(prefix)]


def is_own_allure(command: Sequence[str]) -> bool:
    """Whether it is Node.js and the version that nightbench installs, whose library is known."""
    return list(command[1:]) == [_script(_allure_location(None))]


def _chosen_command(chosen: str) -> list[str]:
    try:
        command = [chosen] if shutil.which(chosen) else shlex.split(chosen)
    except ValueError:
        command = []
    if not command or not shutil.which(command[0]):
        raise NightbenchError(
            f"NIGHTBENCH_ALLURE is {chosen!r}, which cannot be run. Name Allure 3's command, or unset it."
        )
    return command


def _allure_location(tools: Path | None) -> Path:
    return (tools or tools_folder()) / f"allure-{ALLURE_VERSION}"


def _script(prefix: Path) -> str:
    return str(prefix / "node_modules" / "allure" / "cli.js")


def _node(tools: Path | None) -> Path | None:
    ours = conda_location(_CONDA_NODE, tools=tools)
    if is_installed(ours):
        return ours / "bin" / "node"
    on_path = shutil.which("node")
    return Path(on_path) if on_path and version_of(on_path) >= _OLDEST_NODE else None
