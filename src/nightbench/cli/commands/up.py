"""`nightbench up`"""

from pathlib import Path

from nightbench import locations


def command() -> None:
    """Start whatever part of the embedded Postgres and Airflow is not running."""
    from nightbench.stack import Stack

    stack = Stack(locations.home(), Path.cwd())
    stack.up()
    user, password = stack.login
    print(f"Airflow:  {stack.url}\nUser:     {user}\nPassword: {password}")
