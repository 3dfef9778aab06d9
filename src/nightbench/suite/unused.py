"""Keys that are valid, but that no target would act on."""

from collections.abc import Iterator, Sequence

from nightbench.suite.cases import Case
from nightbench.suite.document import Document
from nightbench.suite.model import Settings
from nightbench.suite.pod_keys import PodKeys
from nightbench.suite.slurm_keys import SlurmKeys

_OF_ONE_BACK_END = {*PodKeys.model_fields, *SlurmKeys.model_fields, "container"}


def unused_keys(cases: Sequence[Case], settings: Settings, document: Document) -> Iterator[str]:
    for name, target in settings.targets.items():
        for key, why in target.ignored().items():
            if key in target.model_fields_set:
                yield str(document.error(("targets", name), f'"{key}" has no effect here; {why}', key))
    targets: dict[str, dict[str, None]] = {}
    given: dict[str, set[str]] = {}
    for case in cases:
        # Also the targets on which this combination is left out.
        targets.setdefault(case.benchmark, {}).update(dict.fromkeys(case.spec.targets or settings.targets))
        given[case.benchmark] = case.spec.model_fields_set & _OF_ONE_BACK_END
    for benchmark, names in targets.items():
        shown = ", ".join(f"{name} ({settings.targets[name].backend})" for name in names)
        for key in sorted(given[benchmark].difference(*(settings.targets[name].own_keys for name in names))):
            message = (
                f'"{key}" has no effect on {shown}, so the benchmark runs without it; '
                "remove it, or give the benchmark a target that uses it"
                + ('. Outside Kubernetes the key is "container"' if key == "image" else "")
            )
            yield str(document.error(("benchmarks", benchmark), message, key))
