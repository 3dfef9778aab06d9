"""The environment of a job step that nightbench itself starts."""

from typing import Dict, Mapping

# These describe the benchmark's tasks, and srun would apply them to ours.
_TASK_SHAPE = (
    "SLURM_NTASKS",
    "SLURM_NPROCS",
    "SLURM_CPUS_PER_",
    "SRUN_CPUS_PER_",
    "SLURM_GPUS_PER_TASK",
    "SLURM_TRES_PER_TASK",
    "SLURM_GPU_BIND",
    "SLURM_TRES_BIND",
    "SLURM_MEM_PER_",
    "SLURM_DISTRIBUTION",
    "SLURM_LABELIO",
)


def own_step_environment(env: Mapping[str, str]) -> Dict[str, str]:
    kept = {name: value for name, value in env.items() if not name.startswith(_TASK_SHAPE)}
    # Without it this step would block the benchmark's own. As a variable, it is harmless to an old Slurm.
    return dict(kept, SLURM_OVERLAP="1")
