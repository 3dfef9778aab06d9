"""Who is at the terminal, for what is recorded without a server's login."""

import getpass


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
