"""The history of Slurm clusters: which jobs ran, where, and what state the nodes were in."""
