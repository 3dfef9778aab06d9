"""Programs from conda-forge, installed without conda, root or a compiler."""

import hashlib
import re
import sys
from pathlib import Path

from nightbench.tools.folder import install, tools_folder


def conda_location(*specs: str, tools: Path | None = None) -> Path:
    """Where `conda_prefix` puts these packages."""
    name = re.split(r"[^\w-]", specs[0])[0]
    digest = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:8]
    return (tools or tools_folder()) / f"{name}-{digest}"


def conda_prefix(*specs: str, tools: Path | None = None) -> Path:
    """A folder that holds these packages, such as "python=3.6", with their programs in its `bin`."""
    prefix = conda_location(*specs, tools=tools)
    # In a process of its own, rattler's threads and event loop never meet the caller's.
    installer = [sys.executable, "-P", "-m", "nightbench.tools.conda_installer"]
    install(prefix, f"{' '.join(specs)} from conda-forge", [*installer, str(prefix), *specs])
    return prefix
