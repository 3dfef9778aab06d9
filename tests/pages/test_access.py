import re
from urllib.parse import urljoin

import fsspec
import pytest

from nightbench.pages.files import RunFiles
from tests.pages.nights import MARKUP, Nights
from tests.pages.visitor import Visitor, first, link, links


def test_every_route_needs_the_login(visitor):
    paths = [re.sub(r"\{[^}]*\}", "1", route.path) for route in visitor.app.routes[1:]]
    assert len(paths) > 10
    for path in (*paths, "/static/pages.css", "/docs", "/openapi.json"):
        assert visitor.get(path, headers={"dags": "logged out"}).status_code == 401, path


def test_a_browser_is_sent_to_the_login_and_back(visitor):
    headers = {"dags": "logged out", "accept": "text/html"}
    response = visitor.get("/series?q=a", headers=headers, follow_redirects=False)
    assert response.headers["location"] == "/api/v2/auth/login?next=%2Fseries%3Fq%3Da"


def test_a_dag_that_may_not_be_seen_shows_nowhere(visitor):
    for path in ("/", "/series", "/runs", "/series?suite=gpus", "/runs?suite=gpus"):
        assert "gpus" not in visitor.read(path, dags="fleet")
    finding = first(visitor.database_url, "SELECT finding_id FROM nightbench.findings WHERE suite = 'gpus'")
    case, missing = visitor.case("gpus-0", "loud"), visitor.get("/runs/none").text
    paths = ("/runs/gpus-0", "/runs/gpus-0/files/cases.csv", case, f"{case}/files/page.html")
    for path in (*paths, visitor.series("train"), f"/series?finding={finding}"):
        assert visitor.get(path).status_code == 200
        refused = visitor.get(path, headers={"dags": "fleet"})
        assert (refused.status_code, refused.text) == (404, missing)
    overlay = visitor.series("train").rpartition("/")[2]
    (chart,) = visitor.charts(f"{visitor.series('copy', 'rack')}?overlay={overlay}", dags="fleet")
    assert len(chart["lines"]) == 1


@pytest.mark.slow
def test_a_suite_that_two_dags_run_shows_each_viewer_their_own_runs(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(2, [suite.measured("a", 100)], dag_id=None, trigger="import")
    suite.add(1, [suite.measured("a", 100)])
    suite.add(0, [suite.measured("a", 777), suite.measured("private", 1)], dag_id="other")
    (chart,) = newcomer.charts(newcomer.series("a"), dags="s")
    assert chart["lines"][0]["y"] == pytest.approx([100, 100], rel=0.02)
    for path in ("/", "/series", "/runs", "/runs/s-1", newcomer.series("a")):
        assert not re.search(r"private|s-0|77\d(\.\d)? TFLOP", newcomer.page(path, dags="s"))
    assert newcomer.get(newcomer.series("private"), headers={"dags": "s"}).status_code == 404


def test_files_need_the_permission_to_read_logs(visitor):
    case = visitor.case("gpus-0", "train")
    assert "step 100" not in visitor.read(case, logs="fleet")
    for path in (f"{case}/files/repeat-3.stdout.log", "/runs/gpus-0/allure", "/runs/gpus-0/files/cases.csv"):
        assert visitor.get(path, headers={"logs": "fleet"}).status_code == 403


def test_a_file_from_a_target_is_plain_text_whatever_its_name(visitor):
    case = visitor.case("gpus-0", "loud")
    response = visitor.get(f"{case}/files/page.html")
    assert response.text == MARKUP
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert response.headers["content-security-policy"].startswith("sandbox ")
    assert visitor.get(link(visitor.page(case), "a #?%.log")).text == "odd name"


def test_no_path_leaves_the_run_folder(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(0, [suite.measured("a", 1)], files={"a": {"kept.log": "kept"}})
    (newcomer.runs / "outside.log").write_text("not for the pages")
    folder = next(newcomer.runs.rglob("kept.log")).parent
    (folder / "link.log").symlink_to(newcomer.runs / "outside.log")
    (folder / "up").symlink_to(newcomer.runs)
    case, up = newcomer.case("s-0", "a"), "%2E%2E%2F" * len(folder.relative_to(newcomer.runs).parts)
    assert newcomer.get(f"{case}/files/kept.log").text == "kept"
    assert not re.search("not for the pages|outside", newcomer.page(case))
    for name in (
        "link.log",
        "up/outside.log",
        f"{up}outside.log",
        f"{newcomer.runs}/outside.log",
        "%00",
        "x" * 300,
    ):
        assert newcomer.get(f"{case}/files/{name}").status_code == 404, name
    for path in ("/runs/s-0/files/run.json", "/static/%2E%2E/app.py"):
        assert newcomer.get(path).status_code == 404
    assert RunFiles(str(newcomer.runs / "s-0"), "..").size("outside.log") is None


def test_files_are_read_from_an_object_store_too():
    fsspec.filesystem("memory").pipe({"/pages/run/case/deep/a.log": b"abcdef"})
    files = RunFiles("memory://pages", "run")
    assert files.listing("case") == {"deep/a.log": 6}
    assert files.tail("case/deep/a.log", 2) == "ef"
    assert files.size("case") is None


@pytest.mark.slow
def test_every_link_works_and_no_name_becomes_markup(visitor):
    """One page of each shape is followed."""
    due = ["/", visitor.case("gpus-0", "loud"), "/runs/gpus-0", "/series?q=odd", "/series?q=" + MARKUP]
    due += [each for each in links(visitor.page("/series?q=odd")) if re.match("/(series|cases)/", each)]
    shapes, escaped = set(), 0
    for path in due:
        response = visitor.get(path)
        assert response.status_code == 200, path
        if "text/html" in response.headers["content-type"]:
            assert "script-src 'self';" in response.headers["content-security-policy"]
            assert "<b " not in response.text, path
            escaped += "&lt;b id=loud" in response.text
            for each in (urljoin(path, each).partition("#")[0] for each in links(response.text)):
                shape = re.sub(r"=[^&]*|(?<=/)[^/?]*\d", "", each)
                due += [each] * (shape not in shapes and each.count("=") < 2)
                shapes.add(shape)
    assert escaped >= 6


@pytest.mark.parametrize(
    "path",
    ["/series/x", f"/cases/{2**63}", "/series?q=%00", "/runs/%00", "/runs?page=0", "/series/1?start=nan"],
)
def test_a_bad_address_is_explained(visitor, path):
    response = visitor.get(path)
    assert response.status_code == 400
    assert "This address is not right" in response.text


def test_with_the_database_away_a_page_says_so_without_naming_it(postgres, tmp_path):
    response = Visitor(postgres.url_of("absent_name"), tmp_path).get("/")
    assert response.status_code == 503
    assert "The results database does not answer" in response.text
    assert "absent_name" not in response.text
