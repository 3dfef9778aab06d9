import json

import pytest

from nightbench.importing.columns import Options
from nightbench.importing.files import read_history
from nightbench.importing.fitting import Fit
from nightbench.suite.loader import load_suite

MARCH_1_MS = 1_709_251_200_000
DAY_MS = 86_400_000


class History:
    def __init__(self, found):
        self.runs, self.notes = found.runs, " ".join(found.notes)
        self.cases = [each for run in self.runs for each in run.outcome.executions]
        self.values = [value for each in self.cases for value in each.values]

    def flat(self):
        return [(v.metric, v.labels, v.value, v.unit, v.better) for v in self.values]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    def read(*paths, suite=None, **options):
        fit = Fit(suite=load_suite(write("suite.yaml", suite))) if suite else Fit()
        return History(read_history(list(map(str, paths)), Options(**{"fit": fit, **options})))

    return read


@pytest.fixture
def data_js(write):
    """Each argument is one day's results, as (name, value, unit)."""

    def data_js(*days, tool="customSmallerIsBetter", entries=("Kernels",), name="data.js"):
        runs = [
            {
                "commit": {"id": f"c{day}", "timestamp": "2020-01-01T00:00:00Z"},
                "date": MARCH_1_MS + day * DAY_MS,
                "tool": tool,
                "benches": [dict(zip(("name", "value", "unit", "extra"), b, strict=False)) for b in benches],
            }
            for day, benches in enumerate(days)
        ]
        data = {
            "lastUpdate": 1,
            "repoUrl": "https://example.org/lab/solver",
            "entries": dict.fromkeys(entries, runs),
        }
        return write(name, f"window.BENCHMARK_DATA = {json.dumps(data, indent=2)}")

    return data_js
