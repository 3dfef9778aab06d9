"""Pyxis is not packaged. A stand-in takes its options off, and the real srun starts the step on the bare node."""

import hashlib

import pytest

from tests.rigs.runs import SCORE, Bench, Sleeper, values_of

SRUN = """#!/bin/bash
[[ $1 != --help ]] || exec echo --container-image
for each; do shift; [[ $each == --*container-* ]] && echo "$each" >> "$shared/asked" || set -- "$@" "$each"; done
exec /usr/bin/srun "$@"
"""
ENROOT = '#!/bin/bash\n[[ $1 == import ]] || exec echo 4.1.2\necho "$4" | tee -a "$shared/imported" > "$3"\n'


@pytest.mark.slow
def test_pyxis_runs_a_case_as_a_step_of_its_job(tmp_path, slurm):
    target = {
        "backend": "slurm",
        **slurm.over_ssh,
        "workdir": str(tmp_path / "work"),
        "cpus_per_task": 2,
        "max_jobs": 1,
    }
    bench, late = Bench(tmp_path, target | {"container": "registry.invalid/a/b:1"}), Sleeper()
    for name, text in (("srun", SRUN), ("enroot", ENROOT)):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    cases = bench.run(
        {
            "late": {"command": f'setsid {late} & echo $! > "$shared/pid"; {late}', "timeout": "1s"},
            "step": {
                "command": 'kill -0 "$helper"; [[ $SLURM_STEP_ID && ! $(cat "/proc/$(cat "$shared/pid")/cmdline") ]]\n'
                + SCORE.format("$SLURM_CPUS_PER_TASK"),
                "timeout": "1m",
                "container": {"mounts": ["/tmp:/data", f"{bench.shared}:/data:ro"]},
            },
            "spaced": {"command": "true", "container": {"mounts": "/tmp:/a b"}, "timeout": "1m"},
        },
        setup=f"export PATH={tmp_path}:$PATH; {Sleeper()} & export helper=$!",
    )
    assert [each.reason_code for each in cases.values()] == ["timeout", None, "container_failed"]
    assert "Pyxis cannot mount /a b" in cases["spaced"].reason
    assert (values_of(cases["step"], "score"), late.processes()) == ([2], [])
    assert bench.lines("imported") == ["docker://registry.invalid#a/b:1"]
    assert bench.lines("asked")[-1].startswith(f"--container-mounts={bench.shared}:/data:ro,")
    digest = "sha256:" + hashlib.sha256(b"docker://registry.invalid#a/b:1\n").hexdigest()
    assert (cases["step"].details["image_ids"], "job_id" in cases["step"].details) == (
        {"benchmark": digest},
        True,
    )
