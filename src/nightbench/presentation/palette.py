"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

from typing import Literal

Tone = Literal["bad", "good", "warn", "muted"]

BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
INK, GREY = "#222222", "#666666"
LINES = (BLUE, VERMILION, GREEN, "#cc79a7", ORANGE, "#56b4e9", "#000000", "#999999")
