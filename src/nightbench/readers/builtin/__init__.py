"""One module a format, found by its name: `nccl_tests.py` is the format `nccl-tests`.

A tool's module has `read(text, found)`, which adds the tool's numbers to a Collector. The formats that a user
steers (csv, json and regex) have `read(text, options) -> Reading`, as a reader from an entry point does.
"""
