"""One module a format, found by its name: `nccl_tests.py` is the format `nccl-tests`.

Each has `read(text, options) -> Reading`, as a reader from an entry point does.
"""
