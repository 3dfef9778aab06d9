"""The program behind `conda_prefix`. Its arguments are the folder to fill and the packages."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(prefix: Path, specs: list[str]) -> None:
    cache = prefix.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def main() -> None:
    status = 0
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class
        print(f"{type(error).__name__}: {error}", flush=True)
        status = 1
    # rattler's threads can crash an interpreter that shuts down under them.
    os._exit(status)


if __name__ == "__main__":
    main()
