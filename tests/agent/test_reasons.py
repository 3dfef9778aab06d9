import ast
import re
from pathlib import Path

import nightbench
from nightbench.agent.reasons import HOOK_FAILURES, TABLE, Reason
from nightbench.errors import TargetError

ROOT = Path(__file__).parents[2]
SOURCE = Path(nightbench.__file__).parent


def test_the_manual_shows_the_table():
    section = (ROOT / "docs/runs.md").read_text().partition("## Reason codes")[2].partition("\n## ")[0]
    shown = re.findall(r"^\| `(\w+)` \| (.+) \| (.+) \|$", section, re.MULTILINE)[1:]
    assert shown == [
        (code, row.category.value if row.category else "By status", row.meaning)
        for code, row in TABLE.items()
    ]


def test_the_pages_of_the_back_ends_name_only_known_codes():
    for page in ("slurm.md", "kubernetes.md"):
        table = re.search(
            r"^\|.*`reason_code`.*\n(\|.*\n)+", (ROOT / "docs" / page).read_text(), re.MULTILINE
        )
        header, _, *rows = (line.split("|") for line in table[0].splitlines())
        column = header.index(" `reason_code` ")
        assert {code for row in rows for code in re.findall(r"`(\w+)`", row[column])} <= set(TABLE)


def test_each_code_is_a_plain_string_that_is_spelt_like_its_name():
    codes = {name: code for name, code in vars(Reason).items() if name.isupper()}
    assert codes == {code.upper(): code for code in TABLE}
    assert {type(code) for code in codes.values()} == {str}


def test_code_that_cannot_import_the_table_uses_codes_from_it():
    bootstrap = ast.parse((SOURCE / "agent/bootstrap.py").read_text())
    given = [node.value for node in ast.walk(bootstrap) if getattr(node, "arg", None) == "code"]
    in_bootstrap = {node.value for each in given for node in ast.walk(each) if isinstance(node, ast.Constant)}
    sql = "".join(path.read_text() for path in (ROOT / "include/sql").rglob("*.sql"))
    in_sql = set(re.findall(r"reason_code = '(\w+)'", sql))
    assert in_bootstrap
    assert in_sql
    assert in_bootstrap | in_sql | {TargetError("").code} <= set(TABLE)


def test_each_hook_of_the_shell_runner_has_a_code_for_its_failure():
    script = (SOURCE / "backends/kubernetes/shell_runner.sh").read_text()
    hooks = set(re.findall(r"(?:^ +|if |\|\| )(?:hook|phase) ([a-z_]+)", script, re.MULTILINE))
    assert hooks - set(HOOK_FAILURES) == {"teardown"}


def test_no_error_is_given_a_bare_code():
    places = {"Unmeasured": slice(0, 1), "TargetError": slice(1, 2)}
    bare = [
        f"{path}:{call.lineno}"
        for path in SOURCE.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call) and (name := getattr(call.func, "id", None)) in places
        if any(isinstance(code, ast.Constant) for code in call.args[places[name]])
    ]
    assert bare == []
