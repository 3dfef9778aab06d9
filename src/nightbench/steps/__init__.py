"""The steps of a run, shared by the DAG's tasks and `nightbench try`."""
