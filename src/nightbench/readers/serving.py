"""The metrics of language-model serving, named alike whichever tool measured them."""

from nightbench.readers.reading import Metric

REQUEST_THROUGHPUT = Metric("request_throughput", "req/s", "higher")
OUTPUT_THROUGHPUT = Metric("output_throughput", "tokens/s", "higher", True)
TOTAL_THROUGHPUT = Metric("total_token_throughput", "tokens/s", "higher")
COMPLETED = Metric("completed")
DURATION = Metric("duration", "s", "lower")

_STATISTICS = {"average": "mean", "avg": "mean", "minimum": "min", "maximum": "max", "p50": "median"}


def latency(statistic: str, kind: str) -> Metric:
    """Such as `p99_ttft_ms`. The kinds are ttft, tpot, itl and e2el, a whole request."""
    name = f"{_STATISTICS.get(statistic, statistic)}_{kind}_ms"
    return Metric(name, "ms", "lower", name in ("mean_ttft_ms", "mean_tpot_ms"))
