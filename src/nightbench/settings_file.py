"""The project's nightbench.env: settings and connections that outlast a shell, and a reboot."""

import os
import re
from pathlib import Path

from nightbench.errors import NightbenchError

NAME = "nightbench.env"
OLD_SETTINGS = f"{NAME} has changed since Airflow started; run `nightbench up` to apply it"


def apply_settings(project: Path) -> None:
    """To this process. A variable that it already has wins."""
    for name, value in read_settings(project).items():
        os.environ.setdefault(name, value)


def read_settings(project: Path) -> dict[str, str]:
    """Values are text as typed: nothing in them is expanded or run. Errors quote no line, since it may be a secret."""
    file = project / NAME
    if not (file.exists() or file.is_symlink()):
        return {}
    from dotenv.parser import parse_stream

    try:
        with file.open(encoding="utf-8-sig") as text:
            entries = [each for each in parse_stream(text) if each.key or each.error]
    except UnicodeError:
        raise NightbenchError(f"{file} is not UTF-8; save it in that encoding") from None
    except OSError as error:
        raise NightbenchError(f"cannot read {file}: {error.strerror}") from None
    settings: dict[str, str] = {}
    for key, value, (text_of_entry, first_line), _ in entries:
        blank_lines = text_of_entry.removesuffix(text_of_entry.lstrip()).count("\n")
        where = f"{file}:{first_line + blank_lines}"
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", key or "", re.A) or value is None or "\0" in value:
            raise NightbenchError(f"{where}: write each setting as NAME=value or NAME='value'")
        if key in settings:
            raise NightbenchError(f"{where}: {key} is set twice; remove one")
        settings[str(key)] = value
    return settings
