"""The environment variables by which a local agent tells the embedded stack's processes from others."""

# Each server has its own folder here, which is below the stack's.
SERVER_FOLDER = "NIGHTBENCH_DAEMON_FOLDER"
# The agent has the stack's folder here.
STACK_FOLDER = "NIGHTBENCH_STACK_FOLDER"
