"""Slurm: short calls on the login node, and the runner inside each job."""
