import re

import pytest

from nightbench import SuiteError
from nightbench.agent.containers.spec import ContainerSpec
from nightbench.suite.loader import load_suite

PODS = "backend: kubernetes, namespace: n, image: i"
SERVICE = "command: s, ready: r"


def cases(tmp_path, keys, target="backend: local", command="command: x,"):
    (tmp_path / "job.sh").write_text("#!/bin/sh\ntrue\n")
    path = tmp_path / "s.yaml"
    path.write_text(
        "version: 2\nname: s\nvariables: {tag: '1'}\nsecrets: {TOKEN: {env: T}}\n"
        f"targets:\n  t: {{{target}}}\nbenchmarks:\n  b: {{{command} {keys}}}\n"
    )
    return load_suite(path).cases


def test_a_benchmark_adds_to_its_target_and_a_service_to_its_benchmark(tmp_path):
    target = "backend: local, container: {runtime: docker, mounts: /data, args: [--privileged]}"
    service = f"service: {{{SERVICE}, container: {{image: server, runtime: podman, mounts: ['/m:/n:ro']}}}}"
    [case] = cases(tmp_path, f"container: client, {service}", target)
    assert case.container == ContainerSpec("client", "docker", ("/data",), ("--privileged",))
    assert case.service_container == ContainerSpec("server", "podman", ("/data", "/m:/n:ro"), ())


@pytest.mark.parametrize(
    ("on_target", "keys", "images"),
    [
        ("a", f"service: {{{SERVICE}}}", ("a", "a")),
        ("a", f"container: false, service: {{{SERVICE}}}", (None, None)),
        ("a", f"service: {{{SERVICE}, container: false}}", ("a", None)),
        ("{runtime: podman}", f"service: {{{SERVICE}, container: b}}", (None, "b")),
        ("$image", "matrix: {image: [c]}", ("c", None)),
    ],
)
def test_which_image_the_commands_and_the_service_get(tmp_path, on_target, keys, images):
    [case] = cases(tmp_path, keys, f"backend: local, container: {on_target}")
    assert tuple(each and each.image for each in (case.container, case.service_container)) == images


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("container: true", "needs an image"),
        ("container: {runtime: docker}", "has no image"),
        ("container: 'docker run x'", "is not an image"),
        ("container: {imag: x}", 'did you mean "image"'),
        ("container: {image: x, runtime: doker}", 'did you mean "docker"'),
        ("container: {image: x, runtime: pyxis}", "pyxis is a part of Slurm"),
        ("container: {image: x.sif, runtime: docker}", "set runtime to apptainer"),
        ("container: {image: x, mounts: [data]}", "is not a mount"),
        ("container: {image: x, mounts: ['/a:/b:z']}", "is not a mount"),
        ("container: {image: x, mounts: ['${tag}']}", '"1" is not a mount'),
        ("container: {image: x, args: '--shm-size 8g'}", "is not one option"),
        ("container: {image: x, args: [--gpus, all]}", "remove --gpus"),
        ("container: {image: x, args: [-itd]}", "remove -itd"),
        ("container: {image: x, args: [--rm=false]}", "remove --rm=false"),
        ("container: {image: x, args: ['--env=A=${T}']}", 'the secret "T" on a command line'),
        ("container: {image: x, args: [--pull=always]}", "pull it in the suite's setup"),
        ("container: {image: x, args: ['--env=A=${TOKEN}']}", 'the secret "TOKEN" on a command line'),
        ("container: 'x:${tga}'", 'did you mean "tag"'),
        ("container: x, results: {file: /tmp/out.csv}", "cannot be read from outside"),
        ("container: {image: x, mounts: ['/a:/out']}, artifacts: /out/a", "cannot be read from outside"),
        (f"container: 'x:${{v}}', matrix: {{v: [1, 2]}}, service: {{{SERVICE}}}", 'depends on "v"'),
        (f"container: $v, matrix: {{v: [a, b]}}, service: {{{SERVICE}}}", "differ in its container"),
        ("image: x", 'the key is "container"'),
    ],
)
def test_what_cannot_work_is_refused_with_its_line(tmp_path, keys, said):
    with pytest.raises(SuiteError, match=rf"s.yaml:8: .*{re.escape(said)}"):
        cases(tmp_path, keys)


@pytest.mark.parametrize(
    ("target", "command", "keys", "said"),
    [
        ("backend: slurm, nodes: 2", "command: x,", "container: x", "this job has several nodes"),
        ("backend: slurm, container: x", "command: x,", "each_pair: true", "this job has several nodes"),
        ("backend: slurm", "command: 'cd a && A=1 srun x',", "container: x", "srun cannot be called"),
        ("backend: slurm, container: x", "", "slurm: {script: job.sh}", "starts its own steps"),
        (PODS, "command: x,", "container: x", 'takes its image from "image"'),
        (PODS + ", container: x", "command: x,", "", 'takes its image from "image"'),
        (PODS, "command: x,", f"service: {{{SERVICE}, container: x}}", "the pod's own container"),
        ("backend: local", "pytest: {path: ~/tests},", "container: x", "a home of its own"),
    ],
)
def test_what_a_back_end_cannot_do_is_refused(tmp_path, target, command, keys, said):
    with pytest.raises(SuiteError, match=re.escape(said)):
        cases(tmp_path, keys, target, command)


@pytest.mark.parametrize(
    ("target", "keys"),
    [
        ("backend: slurm, nodes: 2, container: x", "container: false"),
        ("backend: slurm, container: x", "each_node: true"),
        ("backend: local", "container: {image: '${SCRATCH}/x.sif', mounts: /out}, artifacts: /out/*.png"),
    ],
)
def test_what_is_like_that_and_works_is_taken(tmp_path, target, keys):
    assert len(cases(tmp_path, keys, target)) == 1
