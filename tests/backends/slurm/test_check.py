"""`nightbench check` on a real Slurm."""

import os

import pytest

from tests.rigs.checks import pasted

pytestmark = pytest.mark.slow


def test_slurm_says_what_it_would_to_each_request_and_gets_no_job(slurm, check, tmp_path, python36):
    cluster = {
        "backend": "slurm",
        "python": str(python36),
        "workdir": str(tmp_path / "work"),
        **slurm.over_ssh,
    }
    targets = {"good": cluster | {"expect": {"nodes": 3}}, "bad": cluster | {"expect": {"nodes": 4}}}
    good = {"fits": {"requires": {"gpus": 2}}, "nodes": {"slurm": {"each_node": True}}}
    bad = {"lost": {"slurm": {"partition": "nowhere"}}, "wide": {"slurm": {"nodes": 9}}, "big": {"gpus": 3}}
    bad |= {"on_nodes": {"command": "nvidia-absent"}}
    benchmarks = {
        name: {"command": "sleep 1", "targets": [target], **keys}
        for target, some in (("good", good), ("bad", bad))
        for name, keys in some.items()
    }
    before = slurm.run("squeue", "-h", "-t", "all", "-o", "%i").split()
    found = check(targets, benchmarks)
    assert set(slurm.run("squeue", "-h", "-t", "all", "-o", "%i").split()) <= set(before)
    assert found.results("good") == dict.fromkeys(
        ["login", "python", "workdir", "slurm", "hardware", "programs", "nodes"], True
    )
    differing = {"slurm": False, "hardware": False, "programs": None, "nodes": False}
    assert found.results("bad") == found.results("good") | differing
    said = found.row("slurm", "bad")["detail"]
    assert "lost: sbatch: error: invalid partition specified: nowhere" in said
    assert "wide: " in said
    assert "big: would be skipped, since it needs 3 GPUs" in found.row("hardware", "bad")["detail"]
    asking = pasted(found.row("programs", "bad"), "srun").replace("nvidia-absent", "sleep")
    assert slurm.run("env", "-C", "/", "bash", "-c", asking).startswith("sleep is /")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
def test_a_workdir_that_is_full_or_nearly_so_fails(slurm, check):
    small, full = (slurm.small_disk(f"check-{size}", size)[0] for size in ("20M", "4k"))
    host = {"backend": "ssh", "lock": False, **slurm.over_ssh}
    found = check({"small": host | {"workdir": str(small)}, "full": host | {"workdir": str(full)}})
    assert [found.row("workdir", name)["ok"] for name in ("small", "full")] == [False, False]
    assert "a run should have 100 MB" in found.row("workdir", "small")["detail"]
    assert "No space left" in found.row("workdir", "full")["detail"]
