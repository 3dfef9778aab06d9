"""`nightbench up`"""

from nightbench.cli.stack import embedded_stack


def command() -> None:
    """Start whatever part of the embedded Postgres and Airflow is not running."""
    stack = embedded_stack()
    stack.up()
    user, password = stack.login
    print(f"Airflow:  {stack.url}\nUser:     {user}\nPassword: {password}")
