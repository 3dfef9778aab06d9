"""A systemd user unit that runs a project's stack."""

import os
import sys
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.settings_file import read_settings

# A user's systemd has a bare PATH and none of their shell's variables. These hold no secret.
_CARRIED = ("PATH", "NIGHTBENCH_HOME", "NIGHTBENCH_RUNS", "NIGHTBENCH_TOOLS", "NIGHTBENCH_POSTGRES_BIN")
_UNIT = """\
# Save as ~/.config/systemd/user/nightbench.service, and run:
#   systemctl --user enable --now nightbench
#   loginctl enable-linger    # so that it starts at boot, and outlasts your login
[Unit]
Description=nightbench: Postgres and Airflow

[Service]
WorkingDirectory={project}/
{environment}ExecStart={python} -P -m nightbench up --foreground
Restart=on-failure
RestartSec=10
TimeoutStopSec=120
# Benchmarks on this machine are in the unit too. They go on when it stops, and it goes on when one runs out of memory.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
"""


def user_unit(project: Path) -> str:
    kept = read_settings(project)
    kept.pop("PATH", None)  # systemd's own would win over the file's.
    carried = [name for name in _CARRIED if os.environ.get(name) not in (None, kept.get(name))]
    return _UNIT.format(
        project=_plain(str(project)),
        environment="".join(f"Environment={_quoted(f'{name}={os.environ[name]}')}\n" for name in carried),
        python=_quoted(sys.executable),
    )


def left_behind(project: Path) -> list[str]:
    """The settings and connections of this shell that the unit will not have."""
    shells_own = dict(os.environ.items() - read_settings(project).items()).keys() - _CARRIED
    return sorted(name for name in shells_own if name.startswith(("AIRFLOW_", "NIGHTBENCH_")))


def _plain(text: str) -> str:
    if not text.isprintable():
        raise NightbenchError(f"a systemd unit cannot hold the control character in {text!r}; rename that")
    return text.replace("%", "%%")


def _quoted(text: str) -> str:
    return '"' + _plain(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
