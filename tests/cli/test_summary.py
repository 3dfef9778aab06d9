from nightbench.cli.summary import print_verdict
from nightbench.run.executions import Execution, Outcome, Value, labels_text
from nightbench.run.folder import RunFolder


def test_series_of_one_metric_are_told_apart_by_their_labels(tmp_path, capsys):
    values = tuple(
        Value(1, "busbw", labels_text(labels), value, "GB/s", judged=True)
        for labels, value in (({"size": "1Mi"}, 20), ({"size": "1Gi\x1b"}, 480), ({}, 250))
    )
    print_verdict(
        "s", RunFolder(tmp_path), Outcome((Execution("rig", "", "b", "b", "passed", values=values),))
    )
    assert capsys.readouterr().out.startswith(
        "passed  b: busbw (size=1Mi) 20 GB/s, busbw (size=1Gi ) 480 GB/s, busbw 250 GB/s\n"
    )
