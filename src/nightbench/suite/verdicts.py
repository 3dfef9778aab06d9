"""The keys that steer verdicts: the source under test."""

from nightbench.suite.section import Section
from nightbench.suite.values import Shell, Text


class Source(Section):
    """A git repository whose commits are measured."""

    git: Text
    """A URL, or a path relative to the suite file."""
    ref: Text = "HEAD"
    build: Shell | None = None
    """Runs in the tree, once for each commit on each target."""
