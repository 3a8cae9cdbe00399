"""Where tree shows the console's text, and what it leaves out."""
import json
import re
from itertools import groupby

import pytest

from support.calls import record
from support.views import tree_rows, view

STAMP = "[2026-03-02 09:15:00.007] "
CALL = record(0x2000, 0x1004)


def without(prefix, rows):
    return [{**row, "text": row["text"].removeprefix(prefix.strip()).strip()}
            if row["kind"] == "text" else row for row in rows]


def texts_of(log):
    rows = json.loads(view("tree", "--json", "-", input=log).stdout)
    return [row["text"] for row in rows if row["kind"] == "text"]


@pytest.mark.parametrize("kind", ["text", "ring", "etm"])
@pytest.mark.parametrize("prefix, ending", [(STAMP, "\n"), ("09:15:00.007 -> ", "\x1b[0m\r\n")])
def test_stamps_stay_only_before_the_firmwares_text(of, kind, prefix, ending, tmp_path):
    *image, log = of(kind)
    stamped = tmp_path / "stamped.log"
    stamped.write_text("".join(prefix + line + ending for line in log.read_text().splitlines()))
    rows = tree_rows(*image, stamped)
    assert prefix + "views: starting" in [row.get("text") for row in rows]
    assert without(prefix, rows) == tree_rows(*image, log)


def test_a_line_that_records_cut_is_joined_again():
    lines = [CALL, "Copying... " + CALL, CALL, " 1" + CALL, " done\n", "\n", "[ OK ]\n"]
    assert texts_of("".join(lines)) == ["Copying...  1 done", "[ OK ]"]
    assert texts_of("".join(STAMP + line for line in lines).replace(")\n", ")\x1b[0m\r\n")) == [
        STAMP + "Copying...  1 done", STAMP + "[ OK ]"]


def test_text_that_only_looks_like_a_stamp_is_kept():
    assert texts_of(f"{CALL}[3/10] {CALL}up\n") == ["[3/10] up"]
    assert texts_of(f"{STAMP}{CALL}{STAMP}10.0.0.1{CALL}{STAMP}") == [STAMP + "10.0.0.1"]


@pytest.mark.parametrize("name", ["bare-cr-no-final-newline", "utf16-powershell", "timestamps",
                                  "level-prefix-ansi"])
def test_saved_logs(corpus, name):
    rows = tree_rows(corpus / f"console/{name}.log")
    for row in rows:
        if row["kind"] == "text":
            row["text"] = re.sub(r"^\[.*?\] +", "", row["text"])
    assert rows == tree_rows(corpus / "console/clean.log")


def test_text_stands_before_between_and_after_dumps(of, tmp_path):
    *image, log = of("etm")
    dump = "".join(line for line in log.read_text().splitlines(True) if line.startswith("~"))
    (tmp_path / "two.log").write_text(f"before\n{dump}between\n{dump}after")
    rows = tree_rows(*image, tmp_path / "two.log")
    assert [text for text, _ in groupby(row.get("text", "calls") for row in rows)] == [
        "before", "calls", "between", "calls", "after"]


def test_a_note_says_what_would_place_the_text(of):
    assert "CONFIG_TRACE_RING_CONSOLE_LINES=y" in view("tree", *of("etm")).stderr
    for arguments in of("ring"), of("text"), ["--no-text", *of("etm")]:
        assert not view("tree", *arguments).stderr
