from datetime import date

from nightbench.tools.logs import remove_old_days, rotate


def test_a_server_goes_on_writing_to_its_rotated_log(tmp_path):
    log = tmp_path / "server.log"
    with log.open("ab", buffering=0) as server:
        for letter in (b"a", b"b"):
            server.write(letter * 10_000_001)
            rotate(log)
        server.write(b"next")
        rotate(log)
    assert {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()} == {
        "server.log": b"next",
        "server.log.1": b"bbbb",
    }


def test_only_folders_of_days_over_a_week_ago_are_removed(tmp_path):
    for name in ("2026-12-31", "2027-01-01", "2027-01-08", "1-notes"):
        (tmp_path / name / "dags").mkdir(parents=True)
    remove_old_days(tmp_path, date(2027, 1, 8))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1-notes", "2027-01-01", "2027-01-08"]
