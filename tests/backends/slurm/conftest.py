from tests.rigs.slurm import slurm, slurm_cluster  # noqa: F401
