"""What supervisord runs for a part: it makes ready as `up` would, and then becomes that server."""

import os
import sys

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.settings_file import apply_settings
from nightbench.stack.stack import Stack
from nightbench.stack.supervisor import leave_supervisors_environment

if __name__ == "__main__":
    project = leave_supervisors_environment()
    os.chdir(project)
    home, part = locations.home(), sys.argv[1]
    Stack(home, project).take_output(part)
    try:
        apply_settings(project)  # They may say where the stack's programs are, so it is made anew.
        Stack(home, project).become(part)
    except NightbenchError as error:
        sys.exit(f"nightbench: {error}")
