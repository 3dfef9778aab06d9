"""What supervisord runs for a part: it makes ready as `up` would, and then becomes that server."""

import os
import sys

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.stack.stack import Stack
from nightbench.stack.supervisor import leave_supervisors_environment

if __name__ == "__main__":
    project = leave_supervisors_environment()
    os.chdir(project)
    try:
        Stack(locations.home(), project).become(sys.argv[1])
    except NightbenchError as error:
        sys.exit(f"nightbench: {error}")
