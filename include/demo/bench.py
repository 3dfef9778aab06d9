"""Prints the time that words.py takes for a page of text, as CSV."""

import timeit

from words import count_words

PAGE = "The night measured every kernel again. One host was slower than its peers. " * 50

# The best of many short tries hardly depends on what else the machine is doing.
best_s = min(timeit.repeat(lambda: count_words(PAGE), number=1, repeat=250))
print(f"time_per_page\n{best_s * 1e6:.1f}")
