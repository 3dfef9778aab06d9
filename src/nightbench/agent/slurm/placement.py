"""What a Slurm target writes into a plan as each step's `placement`."""

from typing import Dict, NamedTuple, Optional

from ..plan import Step


class JobPlacement(NamedTuple):
    options: Dict[str, Optional[str]]  # of sbatch, by long name, without the time limit
    minutes: Optional[int]
    exact_time: bool  # `minutes` is not raised to fit the longest case
    gpus: Optional[int]  # None when `options` ask for them
    each_node: bool
    pack: bool
    max_jobs: int  # for the target
    at_once: Optional[int]  # the most jobs for this benchmark
    script: Optional[str]
    chdir: Optional[str]

    @staticmethod
    def of(step: Step) -> "JobPlacement":
        return JobPlacement(**step.placement)
