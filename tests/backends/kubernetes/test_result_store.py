import io
import json
import random

from nightbench.backends.kubernetes.result_store import packed
from nightbench.backends.unpacking import unpack


def test_what_is_too_large_gives_way_in_order_of_worth_and_is_never_read_in_part(tmp_path):
    noise, folder, into = random.Random(1).randbytes, tmp_path / "parcel", tmp_path / "back"
    files = {
        "done/0.json": json.dumps({"repeats": [{"name": "repeat-1"}]}).encode(),
        "cases/0/repeat-1.results.csv": noise(300_000),
        "cases/0/repeat-1.stdout.log": b"first" + noise(900_000) + b"last",
        "cases/0/artifacts/profile": noise(200_000),
        "cases/0/repeat-1.stderr.log": b"well compressed\n" * 100_000,
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    parcel = packed(folder, 500_000)
    unpack(io.BytesIO(parcel), into)
    assert len(parcel) <= 500_000
    for name in ("cases/0/repeat-1.results.csv", "cases/0/repeat-1.stderr.log"):
        assert (into / name).read_bytes() == files[name]
    log = (into / "cases/0/repeat-1.stdout.log").read_bytes()
    assert (log[:5], log[-4:], (into / "cases/0/artifacts").exists()) == (b"first", b"last", False)
    report = json.loads((into / "done/0.json").read_text())
    assert report["repeats"][0]["cut"] == ["repeat-1.stdout.log"]
    assert [note.partition(";")[0] for note in report["notes"]] == [
        "artifacts/profile (200,000 bytes) was not kept",
        "repeat-1.stdout.log (900,009 bytes) was cut to its two ends",
    ]
