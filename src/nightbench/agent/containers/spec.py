"""A container as a plan has it, and how its image and mounts are written."""

import os
import re
from typing import Callable, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..reasons import Reason
from ..state import Unmeasured
from ..text import native

RUNTIMES = ("docker", "podman", "apptainer", "pyxis")
PLACEHOLDER = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")
"""`${name}` takes a value, and `$${name}` stays as `${name}`."""


class Mount(NamedTuple):
    source: str
    target: str
    read_only: bool = False


class ContainerSpec(NamedTuple):
    image: str
    runtime: Optional[str] = None
    mounts: Tuple[str, ...] = ()
    args: Tuple[str, ...] = ()

    def texts(self) -> List[str]:
        return [self.image, *self.mounts, *self.args]

    def names(self) -> List[str]:
        """Of the values that it takes."""
        return [name for text in self.texts() for kept, name in PLACEHOLDER.findall(text) if not kept]

    def filled(self, values: Mapping[str, str]) -> "ContainerSpec":
        for name in (name for name in self.names() if name not in values):
            reason = "container names ${{{}}}, which is not set on the target; export it in the suite's setup"
            raise Unmeasured(Reason.CONTAINER_FAILED, reason.format(name))
        return self.replaced(lambda name: values[name])

    def existing_mounts(self) -> List[Mount]:
        """Docker would make a missing one, for root."""
        try:
            mounts = [
                Mount(os.path.expanduser(each.source), os.path.expanduser(each.target), each.read_only)
                for each in map(mount_of, self.mounts)
            ]
        except ValueError as error:
            raise Unmeasured(Reason.CONTAINER_FAILED, str(error)) from None
        for path in (each.source for each in mounts if not os.path.exists(native(each.source))):
            reason = "the mount {} does not exist on the target; correct it, or make it in the suite's setup"
            raise Unmeasured(Reason.CONTAINER_FAILED, reason.format(path))
        return mounts

    def replaced(self, value: Callable[[str], str]) -> "ContainerSpec":
        def fill(text: str) -> str:
            return PLACEHOLDER.sub(lambda m: m.group(0)[1:] if m.group(1) else value(m.group(2)), text)

        return ContainerSpec(
            fill(self.image), self.runtime, tuple(map(fill, self.mounts)), tuple(map(fill, self.args))
        )


def is_path(image: str) -> bool:
    return "://" not in image and (image.startswith(("/", ".", "~")) or image.endswith((".sif", ".sqsh")))


def runtimes_for(image: str) -> Tuple[str, ...]:
    """Those that can run it."""
    if is_path(image):
        return ("apptainer", "pyxis") if image.endswith(".sqsh") else ("apptainer",)
    return ("apptainer",) if "://" in image and not image.startswith("docker://") else RUNTIMES


def in_order(mounts: Sequence[Mount]) -> List[Mount]:
    """Outer folders first, or they would hide the inner ones. Of two for one place, the later counts."""
    return sorted({each.target: each for each in mounts}.values(), key=lambda each: each.target.count("/"))


def mount_of(text: str) -> Mount:
    """Raises `ValueError`. A path may begin with a value, and is then checked once that is filled in."""
    parts = text.split(":")
    mode = parts.pop() if len(parts) > 1 and parts[-1] in ("ro", "rw") else "rw"
    if len(parts) > 2 or not all(re.match(r"/|~(/|$)|\$\{", part) for part in parts):
        raise ValueError(
            '"{}" is not a mount; write whole paths, as in /data, /data:/inside or ~/models:/models:ro'.format(
                text
            )
        )
    return Mount(os.path.normpath(parts[0]), os.path.normpath(parts[-1]), mode == "ro")
