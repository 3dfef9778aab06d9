"""Most slow tests wait on a server, so workers run them side by side. Those that share one stay together.

An idle Airflow or cluster takes a fifth of a core, so each stops with the last test of its lane.
"""

import contextlib

import pytest

_LANES = ("cluster", "slurm_cluster", "stack")
_running = {}


def for_the_lane(name, start):
    """The value of the context manager `start()`, which is entered on first use."""
    if name not in _running:
        exits = contextlib.ExitStack()
        _running[name] = (exits.enter_context(start()), exits)
    return _running[name][0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def lane(item):
        return next((name for name in _LANES if name in item.fixturenames), None)

    # A test that borrows the stack comes first in its lane, while the stack's own lane has it running.
    items.sort(key=lambda item: ((*_LANES, None).index(lane(item)), "stack" not in item.fixturenames))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(lane(item) or item.nodeid.partition("::")[0]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    try:
        return (yield)
    finally:
        _stop(set(_running) - set(nextitem.fixturenames if nextitem else ()))


def pytest_sessionfinish():
    _stop(set(_running))


def _stop(names):
    with contextlib.ExitStack() as all_of_them:
        for name in names:
            all_of_them.push(_running.pop(name)[1])
