"""The packages of the system, and of a Python or conda environment."""

import os
import re
import shlex
import shutil
import string
from typing import Callable, Dict, Iterable, List, Mapping, NamedTuple, Optional, Tuple

from ..text import native, readable

# Each prints a package a line: whether it is installed, its name and its version.
LIST_SYSTEM = r"""
if command -v dpkg-query >/dev/null; then
  dpkg-query -W -f '${db:Status-Status}\t${binary:Package}\t${Version}\n' | sed "s/:$(dpkg --print-architecture)\t/\t/"
fi
if command -v rpm >/dev/null && { [[ ! -s /var/lib/dpkg/status ]] || ! command -v dpkg-query >/dev/null; }; then
  rpm -qa --nodigest --nosignature --qf 'installed\t%{NAME}\t%{VERSION}-%{RELEASE}\n'
fi
"""
# One of these changes whenever a package does. A query touches the folder of rpm's, so that is no sign.
SYSTEM_DATABASES = [
    "/var/lib/dpkg/status",
    *(
        os.path.join(folder, name)
        for folder in ("/var/lib/rpm", "/usr/lib/sysimage/rpm")
        for name in ("Packages", "Packages.db", "rpmdb.sqlite")
    ),
]
LIST_PYTHON_PATHS = r"""import sys
print("".join("\npath\t" + each for each in sys.path) + "\nprefix\t" + sys.prefix)
print("version\t" + sys.version.split()[0])
"""
# The agent cannot look into a container's folders, so its Python does.
_LIST_ENTRIES = r"""import os
for folder in sys.path + [os.path.join(sys.prefix, "conda-meta")]:
    if os.path.isdir(folder) and os.access(folder, os.R_OK):
        print("".join("\nentry\t%s\t%s" % (folder, name) for name in os.listdir(folder)))
"""
_BETWEEN_WORDS = re.compile(r"[\s=;&|()<>]+")
_PYTHON = re.compile(r"/python[\d.]*$")
_DISTRIBUTION = re.compile(r"([^-]+)(?:-([^-]+))?.*\.(?:dist-info|egg-info|egg)$")

Lister = Callable[[str], List[str]]


class Python(NamedTuple):
    folders: Tuple[str, ...] = ()
    """Its `sys.path`, without the current folder."""
    prefix: str = ""
    version: str = ""
    trouble: Optional[str] = None


def system_packages(listed: str) -> Dict[str, str]:
    """A package may be there in several versions, as kernels are."""
    versions: Dict[str, List[str]] = {}
    for fields in (line.split("\t") for line in listed.splitlines()):
        if len(fields) == 3 and fields[0] not in ("config-files", "not-installed"):
            versions.setdefault(fields[1], []).append(fields[2])
    return {name: ", ".join(sorted(set(found))) for name, found in versions.items()}


def _named_pythons(command: str, env: Mapping[str, str]) -> List[str]:
    words = filter(_PYTHON.search, _BETWEEN_WORDS.split(re.sub("[\"']", "", command)))
    return [string.Template(re.sub(r"^~/", "$HOME/", word)).safe_substitute(env) for word in words]


def listing_script(command: str, env: Mapping[str, str]) -> str:
    """For a container: asks the Python that `python_of` would choose."""
    pythons = " ".join(map(shlex.quote, [*_named_pythons(command, env), "python3", "python"]))
    script = 'for each in {}; do if command -v "$each" >/dev/null; then exec "$each" -c {}; fi; done'
    return script.format(pythons, shlex.quote(LIST_PYTHON_PATHS + _LIST_ENTRIES))


def from_listing(listed: str) -> Dict[str, Dict[str, str]]:
    entries: Dict[str, List[str]] = {}
    for fields in (line.split("\t") for line in listed.splitlines()):
        if len(fields) == 3 and fields[0] == "entry":
            entries.setdefault(native(fields[1]), []).append(fields[2])
    folders, prefix, version, _ = described_python(listed)

    def names(folder: str) -> List[str]:
        return entries.get(folder, [])

    return {
        "python": {**python_packages(folders, names), **({"python": version} if version else {})},
        "conda": conda_packages(os.path.join(prefix, "conda-meta"), names),
    }


def python_of(command: str, env: Mapping[str, str], cwd: str) -> Optional[str]:
    """The one that the command names by its path, or else the first on the PATH."""
    for word in _named_pythons(command, env):
        path = os.path.join(cwd, native(word))
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    for folder in native(env.get("PATH", os.defpath)).split(":"):
        found = shutil.which(os.path.join(cwd, folder, "python3")) or shutil.which(
            os.path.join(cwd, folder, "python")
        )
        if found:
            return found
    return None


def described_python(listed: str) -> Python:
    lines = [line.partition("\t") for line in listed.splitlines()]
    said = {kind: text for kind, _, text in lines}
    folders = tuple(native(path) for kind, _, path in lines if kind == "path" and path)
    return Python(folders, native(said.get("prefix", "")), said.get("version", ""))


def _names(folder: str) -> List[str]:
    try:
        return [readable(name) for name in os.listdir(folder)]
    except OSError:
        return []


def python_packages(folders: Iterable[str], names: Lister = _names) -> Dict[str, str]:
    """From the names of their metadata. As with an import, the first folder that has a package wins."""
    found: Dict[str, str] = {}
    for folder in folders:
        here: Dict[str, List[str]] = {}
        for match in filter(None, map(_DISTRIBUTION.match, names(folder))):
            name = re.sub(r"[-_.]+", "-", match.group(1)).lower()
            here.setdefault(name, []).append(match.group(2) or "unversioned")
        found = {**{name: ", ".join(sorted(set(versions))) for name, versions in here.items()}, **found}
    return found


def conda_packages(meta_folder: str, names: Lister = _names) -> Dict[str, str]:
    """With the build, which tells MKL from OpenBLAS and one CUDA from another."""
    named = (name[: -len(".json")].rsplit("-", 2) for name in names(meta_folder) if name.endswith(".json"))
    return {parts[0]: "{} ({})".format(*parts[1:]) for parts in named if len(parts) == 3}
