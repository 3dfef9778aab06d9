"""Counts the words of a text that say something."""

from collections import Counter
from pathlib import Path

STOP_WORDS = set(Path(__file__).with_name("stop_words.txt").read_text().split())


def split_words(text: str) -> list[str]:
    return text.lower().replace(".", " ").split()


def drop_stop_words(words: list[str]) -> list[str]:
    kept = []
    for word in words:
        if word in STOP_WORDS:
            continue
        kept.append(word)
    return kept


def count_words(text: str) -> Counter[str]:
    return Counter(drop_stop_words(split_words(text)))
