"""Tries all that a run needs, without measuring."""
