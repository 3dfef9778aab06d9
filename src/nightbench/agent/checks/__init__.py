"""What `nightbench check` asks of a target. Nothing of the suite is run, and nothing is measured."""
