import pytest

from nightbench.tabular.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("letter", "µ°ü€")
@pytest.mark.parametrize("rows", [0, 100_000])
def test_one_letter_beyond_ascii_is_read_wherever_it_is(encoding, letter, rows):
    text = "1\n" * rows + f"{letter}\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_text_in_latin_letters_needs_no_mark(encoding):
    assert decode("time (µs)\r\n1\r\n".encode(encoding)) == "time (µs)\n1\n"


@pytest.mark.parametrize("junk", [b"\xff", b"\x81", b"\0" * 500, bytes(range(256))])
def test_the_lines_around_binary_data_are_kept(junk):
    lines = decode(b"took 5 ms\n" + junk + b"\ntook 6 ms").split("\n")
    assert (lines[0], lines[-1]) == ("took 5 ms", "took 6 ms")


def test_an_empty_file_is_empty_text_with_no_warning(caplog):
    assert (decode(b""), caplog.text) == ("", "")
