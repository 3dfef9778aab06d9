import json

import pytest

from nightbench.stack.stack import PARTS, Stack, StackStatus


def test_only_the_check_fails_on_a_stack_that_is_down(run_command, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path))
    assert run_command("status")[0] == 0
    code, out, errors = run_command("status", "--check", "--json")
    assert (code, json.loads(out)["url"], "not running: postgres, sshd" in errors) == (1, None, True)


@pytest.mark.parametrize(("triggerer", "code"), [(7, 0), (None, 1)])
def test_the_check_needs_every_part(run_command, monkeypatch, triggerer, code):
    status = StackStatus("http://127.0.0.1", dict.fromkeys(PARTS, 7) | {"triggerer": triggerer})
    monkeypatch.setattr(Stack, "status", lambda _: status)
    ended, _, errors = run_command("status", "--check")
    assert (ended, "not running: triggerer;" in errors) == (code, bool(code))
