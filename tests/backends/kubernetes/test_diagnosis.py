"""The pods here are written out, since the rig has one container runtime and each reports in its own way."""

import pytest

from nightbench.backends.kubernetes.diagnosis import command_trouble

NO_SH = 'exec: "sh": executable file not found in $PATH'
NOT_STARTED = {"terminated": {"exitCode": 128, "reason": "StartError", "message": NO_SH}}
HINT = ". To run a command, the image needs sh"


def pod_with(status):
    return {"metadata": {}, "spec": {}, "status": {"containerStatuses": [{"name": "main", **status}]}}


@pytest.mark.parametrize(
    "status",
    [
        {"state": {"waiting": {"reason": "CreateContainerError", "message": NO_SH}}},
        {"state": NOT_STARTED},
        {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": NOT_STARTED, "restartCount": 1},
    ],
)
def test_an_image_without_a_shell_is_told_that_it_needs_one(status):
    why = command_trouble(pod_with(status), "main")
    assert (why.code, NO_SH in why.reason, why.reason.endswith(HINT)) == ("pod_failed", True, True)


def test_a_container_that_ended_for_another_cause_is_not():
    why = command_trouble(pod_with({"state": {"terminated": {"exitCode": 1, "reason": "Error"}}}), "main")
    assert why.reason == 'the container "main" ended with exit code 1 (Error); see its log and events'
