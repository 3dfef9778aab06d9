"""What needs no container. Podman, which is not run, is a stand-in that answers as its manual says."""

import os

import pytest

from nightbench.agent.containers.digests import digest_of
from nightbench.agent.containers.runtimes import Image, Launch, explained, runtime_for
from nightbench.agent.containers.spec import ContainerSpec, Mount
from nightbench.agent.gpus.driver import gpu
from nightbench.agent.state import Unmeasured
from tests.rigs.nvml import stand_in_program

ANSWERS = {
    "docker": {"--version": "Docker version 28", "version*": "28.2", "info*": "[name=rootless]"},
    "podman": {
        "info*": "5.2 crun",
        "image*": '[{"Id": "ab", "RepoDigests": ["x/y@sha256:1", "r/a@sha256:2"]}]',
    },
    "apptainer": {"--version": "apptainer version 1.4.5"},
    "srun": {"--help": "--container-image"},
}
GPUS = [gpu("nvidia", "nvml", 0, "GPU-a"), dict(gpu("nvidia", "nvml", 1, "GPU-b"), selector="MIG-c")]


def found(tmp_path, programs, image="r/a:1", on_slurm=False, **answers):
    for name in programs:
        stand_in_program(tmp_path, name, (ANSWERS | answers)[name])
    (tmp_path / "cat").symlink_to("/bin/cat")
    return runtime_for(ContainerSpec(image), {"PATH": str(tmp_path)}, str(tmp_path), on_slurm)


def command(runtime, *args):
    return runtime.command(Launch("n", Image("i"), [Mount("/a,b", "/c", True)], GPUS, args, ["-c", ":"]))


@pytest.mark.parametrize(
    ("image", "on_slurm", "name"),
    [
        ("a", False, "docker"),
        ("a", True, "pyxis"),
        ("a.sif", True, "apptainer"),
        ("oras://a", False, "apptainer"),
    ],
)
def test_the_first_runtime_that_can_run_the_image_is_taken(tmp_path, image, on_slurm, name):
    assert found(tmp_path, ANSWERS, image, on_slurm).name == name


def test_with_none_the_ones_that_would_do_are_named(tmp_path):
    with pytest.raises(Unmeasured, match="has no docker or podman or apptainer"):
        found(tmp_path, ["srun"])


def test_podman_is_known_under_dockers_name_and_gets_gpus_by_cdi(tmp_path):
    podman = found(tmp_path, ["docker", "podman"], docker={"--version": "podman version 5.2"})
    assert podman.held("r/a:1") == Image("sha256:ab", "sha256:ab", "r/a@sha256:2")
    wanted = {"--user=0:0", "--group-add=keep-groups", '--mount=type=bind,"source=/a,b",destination=/c,ro'}
    assert wanted | {"--device=nvidia.com/gpu=GPU-a", "--device=nvidia.com/gpu=MIG-c"} <= set(command(podman))


def test_args_take_the_place_of_a_default_that_they_would_clash_with(tmp_path):
    docker = found(tmp_path, ["docker"])
    defaults = {"--network=host", "--ipc=host", "--user=0:0"}
    assert defaults <= set(command(docker))
    assert not defaults & set(command(docker, "--net", "none", "--shm-size=8g", "-u", "7"))


def test_apptainer_is_told_of_the_gpus(tmp_path):
    assert "--nv" in command(found(tmp_path, ["apptainer"]))


def test_of_what_pyxis_says_the_first_error_is_told():
    said = [
        "error: pyxis: --container-mounts: source path does not exist",
        "error: pyxis: couldn't",
        "srun: error",
    ]
    assert explained("it ended; it said: srun: error", said) == "it ended; it said: " + said[0]


def test_a_folders_digest_follows_its_content_and_is_read_only_after_a_change(tmp_path):
    reads = []

    def digest(name):
        return digest_of(str(tmp_path / name), str(tmp_path / "images"), lambda: reads.append(name))

    for name in ("one", "copy"):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/tool").write_text("1")
    assert digest("one") == digest("copy") == digest("one")
    assert reads == ["one", "copy"]
    (tmp_path / "copy/bin/tool").write_text("22")
    os.rename(tmp_path / "one/bin/tool", tmp_path / "one/bin/other")
    assert len({digest("one"), digest("copy")}) == 2
    assert reads == ["one", "copy"] * 2
