"""What a pod's status and events say: how far it has come, and why it never will go further."""

from collections.abc import Iterator, Sequence

from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.agent.state import Unmeasured
from nightbench.suite.pod_template import all_containers
from nightbench.suite.values import describe_seconds

_NO_IMAGE = ("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_UNFIT = ("CreateContainerConfigError", "CreateContainerError")
# The kubelet reports these once when it is merely slow to see a Secret or to reach the runtime.
_PASSING = ("failed to sync", "context deadline exceeded", "is reserved for")


def condition(pod: Json, kind: str) -> Json:
    return next((each for each in pod.get("status", {}).get("conditions", ()) if each["type"] == kind), {})


def statuses(pod: Json) -> Iterator[Json]:
    for key in ("initContainerStatuses", "containerStatuses"):
        yield from pod.get("status", {}).get(key, ())


def status_of(pod: Json, container: str) -> Json:
    return next((each for each in statuses(pod) if each["name"] == container), {})


def is_scheduled(pod: Json) -> bool:
    return bool(pod["spec"].get("nodeName"))


def is_running(pod: Json, container: str) -> bool:
    return "running" in status_of(pod, container).get("state", {})


def is_ready(pod: Json) -> bool:
    return condition(pod, "Ready").get("status") == "True"


def is_leaving(pod: Json) -> bool:
    ended = pod.get("status", {}).get("phase") in ("Failed", "Succeeded")
    return ended or bool(pod["metadata"].get("deletionTimestamp"))


def trouble(pod: Json, events: Sequence[Json] = ()) -> Unmeasured | None:
    """Why this pod is of no more use, in the cluster's words."""
    status, disruption = pod.get("status", {}), condition(pod, "DisruptionTarget")
    # The kubelet announces these in an event first, and in the status only once the containers have stopped.
    for said in (status, *events):
        if said.get("reason") == "DeadlineExceeded":
            seconds = pod["spec"].get("activeDeadlineSeconds")
            return Unmeasured(
                Reason.DEADLINE, f"{_words(said)} ({seconds}s); raise activeDeadlineSeconds or timeout"
            )
        if said.get("reason") in ("Evicted", "Preempted", "Preempting"):
            return _evicted(_words(said))
    if disruption.get("status") == "True":
        return _evicted(_words(disruption))
    if pod["metadata"].get("deletionTimestamp"):
        return vanished(())
    found = next(filter(None, (_container_trouble(pod, each) for each in statuses(pod))), None)
    if found is None and is_leaving(pod):
        ends = [f'"{each["name"]}" {_ending(each)}' for each in statuses(pod) if _last_end(each)]
        said = _words(status) or "; ".join(ends)
        return Unmeasured(Reason.POD_FAILED, f"the pod ended too early: {said}; see its logs and events")
    return found


def vanished(events: Sequence[Json]) -> Unmeasured:
    causes = [
        each for each in events if each.get("reason") in ("Evicted", "Preempted", "TaintManagerEviction")
    ]
    return _evicted(_words(causes[-1]) if causes else "it was deleted, by a person, a drain or a lost node")


def _evicted(said: str) -> Unmeasured:
    return Unmeasured(Reason.EVICTED, f"the pod was taken away: {said}; run the case again")


def _container_trouble(pod: Json, status: Json) -> Unmeasured | None:
    name, state = f'the container "{status["name"]}"', status.get("state", {})
    waiting = state.get("waiting", {})
    if _last_end(status).get("reason") == "OOMKilled":
        return out_of_memory(pod, status["name"])
    if waiting.get("reason") in _NO_IMAGE:
        remedy = "check the image's name and imagePullSecrets"
        return Unmeasured(Reason.IMAGE_MISSING, f"{name} has no image: {_words(waiting)}; {remedy}")
    if waiting.get("reason") in _UNFIT and not any(text in _words(waiting) for text in _PASSING):
        return Unmeasured(Reason.POD_FAILED, f"{name} cannot be made: {_words(waiting)}; correct the pod")
    finished_well = state.get("terminated", {}).get("exitCode") == 0 and status in pod["status"].get(
        "initContainerStatuses", ()
    )
    ends = status.get("restartCount", 0) + ("running" not in state and bool(_last_end(status)))
    if waiting.get("reason") == "CrashLoopBackOff" or (ends >= 2 and not finished_well):
        return Unmeasured(
            Reason.CRASH_LOOP, f"CrashLoopBackOff: {name} {_ending(status)}, and did so before; see its log"
        )
    return None


def out_of_memory(pod: Json, container: str) -> Unmeasured:
    spec = next(each for each in all_containers(pod) if each["name"] == container)
    limits = spec.get("resources", {}).get("limits", {})
    room = f"its limit of {limits['memory']}" if "memory" in limits else "the node's memory"
    return Unmeasured(
        Reason.OUT_OF_MEMORY, f'OOMKilled: the container "{container}" outgrew {room}; give it more memory'
    )


def command_trouble(pod: Json, container: str, events: Sequence[Json] = ()) -> Unmeasured | None:
    """Like `trouble`, for a pod whose `container` runs commands, which do not survive its first end."""
    found, status = trouble(pod, events), status_of(pod, container)
    if found is None and _last_end(status):
        reason = f'the container "{container}" {_ending(status)}; see its log and events'
        found = Unmeasured(Reason.POD_FAILED, reason)
    if found and found.code in (Reason.POD_FAILED, Reason.CRASH_LOOP) and _lacks_a_program(pod):
        return Unmeasured(Reason.POD_FAILED, f"{found.reason}. To run a command, the image needs sh")
    return found


def _lacks_a_program(pod: Json) -> bool:
    """A container runtime says so either as it makes the container or as it starts it."""
    states = (
        state
        for each in statuses(pod)
        for state in (each.get("state", {}).get("waiting", {}), _last_end(each))
    )
    return any("executable file not found" in state.get("message", "") for state in states)


def _last_end(status: Json) -> Json:
    return status.get("state", {}).get("terminated") or status.get("lastState", {}).get("terminated") or {}


def _ending(status: Json) -> str:
    end = _last_end(status)
    return f"ended with exit code {end.get('exitCode')} ({_words(end)})"


def _words(said: Json) -> str:
    return ": ".join(filter(None, (said.get("reason"), (said.get("message") or "").strip().rstrip("."))))


def waiting_for(pod: Json, events: Sequence[Json] = ()) -> str:
    if not is_scheduled(pod):
        return _words(condition(pod, "PodScheduled")) or "waiting for the scheduler"
    warnings = [
        e for e in events if e.get("type") == "Warning" and e.get("reason", "").startswith(("Failed", "Unh"))
    ]
    waits = [_words(each["state"]["waiting"]) for each in statuses(pod) if "waiting" in each.get("state", {})]
    return _words(warnings[-1]) if warnings else waits[0] if waits else "starting"


def never_scheduled(said: str, timeout_s: float) -> Unmeasured:
    reason = f"the pod found no place within {describe_seconds(timeout_s)}: {said}"
    return Unmeasured(Reason.QUEUE_TIMEOUT, f"{reason}; ask for less, or raise queue_timeout")


def image_pulls(events: Sequence[Json]) -> list[str]:
    """The kubelet's own words, which hold the time and the size."""
    said = (each.get("message", "") for each in events if each.get("reason") == "Pulled")
    return [text for text in said if "already present" not in text]


def describe_events(events: Sequence[Json]) -> str:
    return "".join(f"{moment(each)} {each.get('type')} {_words(each)}\n" for each in events)


def moment(event: Json) -> str:
    return str(event.get("lastTimestamp") or event.get("eventTime") or "")
