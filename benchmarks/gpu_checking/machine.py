"""Says what this machine has and lacks. It is a part of its own, since a driver can hang."""

import importlib
import importlib.metadata
import platform
import re
import sys
from collections.abc import Iterator

from gpu_checking import packing

LACKING = 2
_USED = (
    "cli.commands.try_",
    "steps.aggregate",
    "run.tables",
    "report.build",
    "report.trend",
    "telemetry.reading",
)


def _numbers(version: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", version)]


def _lacking_packages() -> Iterator[str]:
    for name, oldest in packing.needed().items():
        try:
            found = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            yield f"the package {name}; pack with `--bring {name}`"
            continue
        if _numbers(found) < _numbers(oldest):
            print(f"Warning: {name} is {found}, below {oldest}. If a part fails, pack with `--bring {name}`.")


def _lacking_modules() -> Iterator[str]:
    try:
        for module in _USED:
            importlib.import_module(f"nightbench.{module}")
    except ImportError as error:
        yield f"a module that nightbench imports ({error}); pack its package with `--bring`"


def _lacking_gpu() -> Iterator[str]:
    try:
        torch = importlib.import_module("torch")
    except (ImportError, OSError) as error:
        yield f"PyTorch ({error}); start gpu_check with a Python that has it, not {sys.executable}"
        return
    print(f"PyTorch {torch.__version__}, Python {platform.python_version()}")
    if not torch.cuda.is_available():
        yield "a GPU that this PyTorch can use"


def _lacking_driver() -> Iterator[str]:
    pynvml = importlib.import_module("pynvml")
    try:
        pynvml.nvmlInit()
        cards = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
        models = list(map(pynvml.nvmlDeviceGetName, cards))
        counted = ", ".join(f"{models.count(model)} x {model}" for model in dict.fromkeys(models))
        print(f"{counted}, driver {pynvml.nvmlSystemGetDriverVersion()}")
    except pynvml.NVMLError as error:
        yield f"a working NVIDIA driver (NVML: {error})"


def main() -> int:
    lacking = [*_lacking_packages()] or [*_lacking_modules(), *_lacking_driver()]
    lacking += _lacking_gpu()
    for each in lacking:
        print(f"Missing: {each}.")
    return LACKING if lacking else 0


if __name__ == "__main__":
    sys.exit(main())
