"""The keys that steer verdicts: the source under test, measuring again, bisecting, and whom to tell."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from nightbench.suite.section import Section, at_key
from nightbench.suite.values import Many, PositiveSeconds, Seconds, Shell, Text

BISECT_DAG_ID = "nightbench_bisect"
Topic = Literal["regressions", "digest"]


class Source(Section):
    """A git repository whose commits are measured."""

    git: Text
    """A URL, or a path relative to the suite file."""
    ref: Text = "HEAD"
    build: Shell | None = None
    """Runs in the tree, once for each commit on each target."""


class Confirm(Section):
    budget: Seconds = 1800
    """For measuring suspect cases again, and the last good commit, the same night. 0 turns it off."""


class Bisect(Section):
    automatic: bool = True
    """Start a bisection for each new regression that may be in the code."""
    budget: PositiveSeconds = 7200
    """For one bisection."""


def _switch(given: Any) -> Any:
    return {"automatic": given} if isinstance(given, str | bool) else given


BisectSetting = Annotated[Bisect, BeforeValidator(_switch, json_schema_input_type=bool | Bisect)]


class Channel(Section):
    """Where a regression and its recovery are announced, or the weekly digest is sent."""

    connection: Text | None = None
    """An Airflow connection that holds the URL of a Slack-compatible webhook."""
    variable: Text | None = None
    """An Airflow Variable that holds such a URL."""
    notifier: Text | None = None
    """The import path of an Airflow notifier class."""
    arguments: dict[str, Text | list[Text]] = Field(default_factory=dict)
    """The notifier's. Its templated ones can use {{ nightbench.title }} and {{ nightbench.text }}."""
    send: Many[Topic] = ("regressions",)
    """regressions, with their recoveries; digest, with the suite's first run of each week; or both."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {
            key: value for key in ("connection", "variable", "notifier") if (value := getattr(self, key))
        }
        if len(given) != 1:
            raise ValueError("a channel has exactly one of connection, variable and notifier")
        for key, value in given.items():
            if "://" in value:
                raise at_key(key, "a webhook's URL is a secret; keep it in Airflow, and give its name here")
        if self.notifier and not re.fullmatch(r"\w+(\.\w+)+", self.notifier):
            raise at_key("notifier", "not the path of a class; write one such as my_package.MyNotifier")
        if not self.send:
            raise at_key("send", "the channel would get nothing; write regressions, digest or both")
        if self.arguments and not self.notifier:
            raise at_key("arguments", "only a notifier takes arguments; remove them")
        return self
