"""Runs the commands of a case, or a service, in a container."""
