"""Builds the agent: one file that any Python from 3.6 on can run."""

import importlib.util
import io
import zipfile
from functools import cache
from pathlib import Path

from nightbench import agent

_MAIN = "from nightbench_agent.main import main\n\nmain()\n"


@cache
def build_agent() -> bytes:
    """The same sources give the same bytes, so a target is sent each version once."""
    source = Path(agent.__file__).parent
    files = {
        f"nightbench_agent/{p.relative_to(source)}": p.read_bytes() for p in sorted(source.rglob("*.py"))
    }
    nvml = importlib.util.find_spec("pynvml")
    assert nvml is not None and nvml.origin is not None  # noqa: PT018
    files |= {"pynvml.py": Path(nvml.origin).read_bytes(), "__main__.py": _MAIN.encode()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
