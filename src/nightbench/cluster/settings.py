"""The file that lists the clusters to record."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from nightbench.errors import SuiteError
from nightbench.suite.document import Document
from nightbench.suite.section import Section, validated
from nightbench.suite.slurm import SlurmLogin
from nightbench.suite.values import Name, PositiveSeconds, Seconds


def _every(interval_s: float) -> float:
    if interval_s < 60:
        raise ValueError("is under a minute, which would burden Slurm's controller; write 1m or more")
    return interval_s


class Cluster(SlurmLogin):
    backend: Literal["slurm"] = "slurm"
    keep: PositiveSeconds = 90 * 86400
    """How long the samples of its nodes are kept. Jobs are kept for good."""


class Clusters(Section):
    every: Annotated[Seconds, AfterValidator(_every)] = 300
    clusters: dict[Name, Cluster] = Field(default_factory=dict)


def load_clusters(path: Path) -> Clusters:
    """None are listed if there is no such file. Raises `SuiteError`, naming the line, if it is wrong."""
    try:
        document = Document(path.read_text("utf-8-sig"), str(path))
    except FileNotFoundError:
        return Clusters()
    except (OSError, UnicodeDecodeError) as error:
        raise SuiteError(f"{path}: cannot be read as UTF-8 text: {error}") from None
    return validated(lambda: Clusters.model_validate(document.tree), document, ())
