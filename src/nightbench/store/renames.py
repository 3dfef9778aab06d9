"""What a suite's `was` and `defaults` say about its stored series."""

from nightbench.run.series import Series
from nightbench.suite.cases import Suite
from nightbench.suite.identity import case_id


class Renames:
    def __init__(self, suite: Suite | None) -> None:
        targets = suite.settings.targets if suite else {}
        self._specs = {case.benchmark: case.spec for case in suite.cases} if suite else {}
        self._targets = {old: name for name, target in targets.items() for old in target.was}
        self._benchmarks = {old: name for name, spec in self._specs.items() for old in spec.was}

    def __call__(self, series: Series) -> Series:
        old = series.identity
        benchmark = self._benchmarks.get(old.benchmark, old.benchmark)
        new, params = old._replace(target=self._targets.get(old.target, old.target)), series.params
        if spec := self._specs.get(benchmark):
            metric = next((name for name, each in spec.metrics.items() if old.metric in each.was), old.metric)
            new, params = new._replace(benchmark=benchmark, metric=metric), {**spec.defaults, **params}
        if new.benchmark != old.benchmark or params != series.params:
            # What follows the planned case's id names one test of a pytest suite.
            planned = case_id(old.benchmark, series.params)
            test = old.case_id.removeprefix(planned) if old.case_id.startswith(planned) else ""
            new = new._replace(case_id=case_id(benchmark, params) + test)
        return series if new == old else series._replace(identity=new, params=params)
