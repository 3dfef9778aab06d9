"""Installing into a venv: with uv, which is several times quicker, or else with pip."""

import ast
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

UV = "uv==0.13.15"


def install(venv: Path, arguments: list[str]) -> None:
    arguments = ["install", "--quiet", "--no-deps", *arguments]
    python = str(venv / "bin" / "python")
    if uv := _uv(venv):
        if _succeeds([uv, "pip", *arguments, "--python", python, "--compile-bytecode"], _uv_settings(venv)):
            return
        print("uv failed; trying pip", file=sys.stderr)
    if not _succeeds([*pip_command(venv), *arguments]):
        raise RuntimeError("pip failed, as shown above. Check the network and pip's settings, and try again.")


def _succeeds(command: list[str], variables: dict[str, str] | None = None, cwd: Path | None = None) -> bool:
    # On PYTHONPATH, a package would count as installed.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_USER": "0", **(variables or {})}
    done = subprocess.run(
        command, env=environment, cwd=cwd, stdin=subprocess.DEVNULL, stdout=sys.stderr, close_fds=False
    )
    return done.returncode == 0


@functools.cache
def _uv(venv: Path) -> str | None:
    """NIGHTBENCH_INSTALLER=pip does without it."""
    if os.environ.get("NIGHTBENCH_INSTALLER") == "pip":
        return None
    fetch = [*pip_command(venv), "install", "--quiet", "--no-deps", "--only-binary=:all:", UV]
    return str(venv / "bin" / "uv") if _succeeds(fetch) else None


@functools.cache
def _uv_settings(venv: Path) -> dict[str, str]:
    """uv reads none of pip's settings, and a site's own index or certificate authority is named there."""
    listed = subprocess.run([*pip_command(venv), "config", "list"], capture_output=True, text=True).stdout
    pip = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    settings = {"UV_SYSTEM_CERTS": "1", "UV_LINK_MODE": "copy"}
    for option, variable in (("index-url", "UV_DEFAULT_INDEX"), ("cert", "SSL_CERT_FILE")):
        for section in ("global", "install", ":env:"):
            if value := pip.get(f"{section}.{option}"):
                settings[variable] = ast.literal_eval(value)
    return {name: value for name, value in settings.items() if name not in os.environ}


@functools.cache
def pip_command(venv: Path) -> list[str]:
    python = str(venv / "bin" / "python")
    pip = [python, "-I", "-m", "pip"]
    for attempt in ([*pip, "--version"], [python, "-I", "-m", "ensurepip"]):
        if subprocess.run(attempt, capture_output=True).returncode == 0:
            return pip
    with tempfile.TemporaryDirectory() as scratch:
        wheel = _debian_pip_wheel(Path(scratch))
        if wheel and _succeeds([python, f"{wheel}/pip", "install", "--quiet", "--no-index", str(wheel)]):
            return pip
    raise RuntimeError(
        f"{sys.executable} has no ensurepip. Install your system's python3-venv package, and try again."
    )


def _debian_pip_wheel(scratch: Path) -> Path | None:
    """Debian and Ubuntu leave ensurepip out of Python. Fetching their wheel of pip needs no root."""
    if present := next(Path("/usr/share/python-wheels").glob("pip-*.whl"), None):
        return present
    if not shutil.which("apt-get"):
        return None
    print("This Python has no ensurepip; fetching the system's python3-pip-whl", file=sys.stderr)
    (scratch / "lists" / "partial").mkdir(parents=True)
    (scratch / "apt.conf").write_text(
        f'Dir::State::Lists "{scratch}/lists"; Dir::Cache "{scratch}"; APT::Sandbox::User "root";\n'
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
    )
    apt = ["apt-get", "-qq", "-c", str(scratch / "apt.conf")]
    _succeeds([*apt, "update"])  # One source of several may be out of reach.
    _succeeds([*apt, "download", "python3-pip-whl"], cwd=scratch)
    for package in scratch.glob("*.deb"):
        _succeeds(["dpkg-deb", "--extract", str(package), str(scratch / "files")])
    return next(scratch.glob("files/**/pip-*.whl"), None)
