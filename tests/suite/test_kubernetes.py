import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from nightbench import SuiteError
from nightbench.suite.loader import load_suite, restore_suite

EXAMPLE = Path(__file__).parents[2] / "include/suites/model-load.yaml"
TEMPLATE = """
kind: Pod
metadata: {annotations: {example.com/kept: "yes"}}
spec:
  containers:
    - {name: main, image: server, resources: &small {requests: {cpu: 1}}}
    - {name: helper, image: helper, resources: *small}
"""
LIMITS = "/spec/containers/0/resources/limits"


def suite_of(template=TEMPLATE, target=None, **keys):
    benchmark = {
        key: value
        for key, value in ({"command": "true", "pod": "pod.yaml"} | keys).items()
        if value is not None
    }
    targets = {"k": {"backend": "kubernetes", "namespace": "bench", **(target or {})}}
    text = yaml.safe_dump({"name": "s", "targets": targets, "benchmarks": {"b": benchmark}}, sort_keys=False)
    return restore_suite(text, "suite.yaml", {"pod.yaml": template}, {})


def pods_of(suite):
    values = suite.settings.variables
    return [case.target_spec.placement(case.spec, values | dict(case.params)).pod for case in suite.cases]


def test_values_go_inside_scalars_and_never_become_yaml():
    texts = ["a: b\nc: [d]", "12.10", "no", "${other}", "'}\"", "*alias"]
    pods = pods_of(
        suite_of(matrix={"x": texts}, set={"/metadata/annotations/example.com~1x": "<${x}> $${x} $HOME"})
    )
    assert [pod["metadata"]["annotations"] for pod in pods] == [
        {"example.com/kept": "yes", "example.com/x": f"<{text}> ${{x}} $HOME"} for text in texts
    ]


def test_a_field_gets_the_type_that_the_api_wants():
    fields = {
        "/spec/containers/0/readinessProbe/periodSeconds": "${n}",
        "/spec/containers/0/readinessProbe/tcpSocket/port": "http",
        "/spec/containers/0/args/-": "${n}",
        "/spec/volumes/0/csi/readOnly": "true",
        "/spec/volumes/0/csi/volumeAttributes/readOnly": "true",
        "/spec/volumes/1/secret/defaultMode": "0400",
        f"{LIMITS}/cpu": "${n}",
        "/spec/schedulingGates/0/name": "held",
    }
    (pod,) = pods_of(suite_of(matrix={"n": [2]}, set=fields))
    main, helper = pod["spec"]["containers"]
    assert main["readinessProbe"] == {"periodSeconds": 2, "tcpSocket": {"port": "http"}}
    assert (main["args"], main["resources"]["limits"]) == (["2"], {"cpu": "2"})
    assert pod["spec"]["volumes"] == [
        {"csi": {"readOnly": True, "volumeAttributes": {"readOnly": "true"}}},
        {"secret": {"defaultMode": 0o400}},
    ]
    assert pod["spec"]["schedulingGates"] == [{"name": "held"}]
    assert helper["resources"] == {"requests": {"cpu": 1}}


def test_a_request_over_its_limit_is_left_out_with_the_reason():
    suite = suite_of(matrix={"cpu": ["500m", "1000m", "2"]}, set={f"{LIMITS}/cpu": "${cpu}"})
    assert [case.id for case in suite.cases] == ["b[cpu=1000m]", "b[cpu=2]"]
    assert suite.left_out == (
        'b[cpu=500m] on k: the container "main" requests 1 of cpu, over its limit of 500m',
    )


def test_image_and_gpus_follow_the_matrix_and_the_benchmark_wins_over_the_target():
    target = {"image": "base", "gpus": 8, "gpu_resource": "amd.com/gpu"}
    own = pods_of(suite_of(target=target, pod=None, image="tool:${n}", gpus="$n", matrix={"n": [0, 2]}))
    (inherited,) = pods_of(suite_of(target=target, pod=None))
    containers = [pod["spec"]["containers"][0] for pod in (*own, inherited)]
    assert [(each["image"], each.get("resources", {}).get("limits")) for each in containers] == [
        ("tool:0", None),
        ("tool:2", {"amd.com/gpu": "2"}),
        ("base", {"amd.com/gpu": "8"}),
    ]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"pod": None}, '"image" is missing'),
        ({"command": None}, '"command" is missing'),
        ({"measure": "ready"}, 'runs the pod as its template says; remove "command"'),
        ({"measure": "ready", "command": None, "secrets": {"T": {"file": "/t"}}}, "cannot be a file"),
        ({"set": {"spec.containers": "x"}}, 'benchmarks.b: "spec.containers" is not a JSON pointer'),
        ({"set": {"/spec/containers/3/image": "x"}}, '"3" is no place in a list of 2'),
        ({"set": {"/spec/containers/0/resources": "x"}}, "not a single value"),
        ({"set": {"/spec/containers/0/image/tag": "x"}}, "under a single value"),
        ({"set": {"/spec/containers/2/image": "x"}}, "a container without a name"),
        ({"set": {"/metadata/annotations/example.com/x": "x"}}, "write ~1 for a /"),
        ({"set": {f"{LIMITS}/nvidia.com/gpu": "1"}}, "write ~1 for a /"),
        ({"set": {f"{LIMITS}/memory": "4GB"}}, '"4GB" is not a quantity of memory'),
        ({"set": {"/spec/activeDeadlineSeconds": "1m"}}, "the field is a whole number"),
        ({"set": {"/spec/hostname": "${sise}"}, "matrix": {"size": [1]}}, 'did you mean "size"?'),
        ({"template": "kind: Deployment"}, "pod.yaml is not a Pod"),
        ({"template": "spec: {containers: []}"}, "has no spec.containers"),
        ({"template": "spec:\n  containers: [\n"}, "pod.yaml:3: not valid YAML"),
        (
            {"template": "spec: {containers: [{name: a, resources: 2}]}"},
            '"resources" must be keys and values',
        ),
        ({"target": {"namespace": "../other"}}, "cannot name a namespace"),
        ({"target": {"workdir": "~/work"}}, "cannot be mounted in a pod"),
    ],
)
def test_an_unfit_benchmark_is_refused_with_the_cause(keys, said):
    with pytest.raises(SuiteError) as caught:
        suite_of(**keys)
    assert said in str(caught.value)


def test_the_example_sweeps_the_sidecar_and_the_volume_and_its_template_is_snapshotted():
    suite = load_suite(EXAMPLE)
    restored = restore_suite(suite.text, "suite.yaml", suite.inputs, {"bucket": "weights"})
    pods = dict(zip((case.id for case in restored.cases), pods_of(restored), strict=True))
    assert len(pods) == 6 + 5
    assert not [name for name in pods if "cpu_limit=2,cpu_request=4" in name]
    sidecar = pods["sidecar[cpu_limit=8,cpu_request=500m,memory=8Gi]"]["metadata"]["annotations"]
    assert (sidecar["gke-gcsfuse/cpu-limit"], sidecar["gke-gcsfuse/memory-request"]) == ("8", "8Gi")
    assert pods["volume[cache=50Gi,chunk_mb=10,parallel=true]"]["spec"]["volumes"][0]["csi"][
        "volumeAttributes"
    ] == {
        "bucketName": "weights",
        "fileCacheCapacity": "50Gi",
        "mountOptions": "implicit-dirs,file-cache:enable-parallel-downloads:true,file-cache:download-chunk-size-mb:10",
    }


def test_a_suite_is_read_without_the_client_and_running_it_names_the_extra():
    script = (
        "import sys; sys.modules['kubernetes_asyncio'] = sys.modules['kubernetes'] = None\n"
        "from nightbench.suite.loader import load_suite\n"
        "from nightbench.backends.protocol import open_backend\n"
        "target = load_suite(sys.argv[1]).settings.targets['cluster']\n"
        "print('read'); open_backend(target, '', None)"
    )
    ended = subprocess.run([sys.executable, "-c", script, EXAMPLE], capture_output=True, text=True)
    assert ended.stdout == "read\n"
    assert "pip install '/path/to/nightbench[kubernetes]'" in ended.stderr
