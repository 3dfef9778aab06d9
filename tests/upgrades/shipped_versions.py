"""Adds to the list by which `init --update` knows a copy that was not edited.

Run it after changing a file that `init` copies: python -m tests.upgrades.shipped_versions
"""

import subprocess

from nightbench import locations
from nightbench.stack.project import COPIED, VERSIONS, shipped_names, version_of


def _git(*arguments):
    return subprocess.check_output(["git", "-C", locations.shipped(), *arguments])


def present():
    return {version_of(name, (locations.shipped() / name).read_bytes()) for name in shipped_names()}


def committed():
    """Every commit may have been installed."""
    log = _git(
        "log", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d", "-m", "--", *COPIED
    )
    blobs = {(line.partition("\t")[2], line.split()[3]) for line in log.decode().splitlines() if line}
    return {
        version_of(name, _git("cat-file", "blob", blob)) for name, blob in blobs if name in shipped_names()
    }


def listed():
    return set(VERSIONS.read_text().splitlines())


if __name__ == "__main__":
    lines = sorted(listed() | committed() | present(), key=lambda line: line.split()[::-1])
    VERSIONS.write_text("".join(f"{line}\n" for line in lines))
