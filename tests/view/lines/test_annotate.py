import json
import re
import shutil
from types import SimpleNamespace

import pytest

from support.lines import SUBJECT, SUBJECT_CALLS, annotated, line_of, view
from support.project import run

MAIN = SUBJECT.with_name("main.c")


def test_source_with_counts_costs_and_calls(profiled):
    text = view("annotate", profiled, "--function", "subject").stdout
    assert re.search(r"count +instructions +% +line", text)
    assert re.search(rf"^ +100 +100 +0\.\d\d +{line_of('quarter(')} {{26}}quarter\(\);\n"
                     r" +-> quarter: 100 calls, \d+ instructions", text, re.MULTILINE)
    assert "main.c" not in text


def test_disassembly(profiled):
    text = view("annotate", profiled, "--source", "subject.c", "-d").stdout
    assert re.search(r"^ +0 +\w+:  bl #0x\w+ <never>$", text, re.MULTILINE)
    assert re.search(r"^ +1200 .* b\.\w+ #0x\w+  \(taken 800\)$", text, re.MULTILINE)


def test_top_lines(profiled):
    text = view("annotate", profiled, "--top", 2).stdout.splitlines()
    assert len(text) == 5 and f"subject.c:{line_of('repeated(')}  for (volatile" in text[3]
    rows = json.loads(view("annotate", profiled, "--top", 2, "--json").stdout)
    assert len(rows) == 2 and rows[0]["cost"] >= rows[1]["cost"]


def test_context_and_whole_files(profiled):
    def numbers(*options):
        text = view("annotate", profiled, "--source", "main.c", *options).stdout
        return [int(line[32:38]) for line in text.splitlines()[4:] if line[32:38].strip().isdigit()]

    unreached = line_of("state = 4", MAIN)
    assert unreached not in numbers("--context", 0) and unreached - 5 in numbers("--context", 0)
    shown = numbers("--context", 1)
    assert 2 not in [after - before for before, after in zip(shown, shown[1:])]
    assert numbers("--all") == list(range(1, len(MAIN.read_text().splitlines()) + 1))


@pytest.mark.parametrize("encoding, end",
                         [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("ascii", "\r")])
def test_sources_that_moved_and_were_saved_otherwise(profiled, tmp_path, encoding, end):
    (tmp_path / "subject.c").write_bytes(SUBJECT.read_text().replace("\n", end).encode(encoding))
    moved = view("annotate", profiled, "--source", "subject.c", "--all",
                 "--remap", f"{SUBJECT.parent}/={tmp_path}").stdout
    plain = view("annotate", profiled, "--source", "subject.c", "--all").stdout
    assert moved == plain.replace(str(SUBJECT.parent), str(tmp_path))


def test_missing_source(profiled, tmp_path):
    result = view("annotate", profiled, "--function", "subject",
                  "--remap", f"{SUBJECT.parent}={tmp_path}")
    assert "source not found" in result.stderr
    assert f"{line_of('quarter(')}  (in subject)" in result.stdout


def test_captures_add_up(profiled):
    once, twice = annotated(profiled, SUBJECT), annotated(profiled, SUBJECT, profiled.log)
    assert {line: 2 * row.get("count", 0) for line, row in once.items()} == \
        {line: row.get("count", 0) for line, row in twice.items()}


def test_function_records(recorded):
    rows = annotated(recorded, SUBJECT)
    assert rows[line_of("int subject(")]["count"] == 2
    for name, calls in SUBJECT_CALLS.items():
        callees = rows.get(line_of(f"{name}();"), {}).get("callees")
        assert callees == ([{"function": name, "calls": calls}] if calls else None)
    result = view("annotate", recorded)
    assert "-> rest: 300 calls\n" in result.stdout and "CONFIG_TRACE_ETM=y" in result.stderr


@pytest.mark.parametrize("words",
                         [["annotate", "-d"], ["callgrind", "--instructions"], ["autofdo"]])
def test_what_records_cannot_give(recorded, tmp_path, words):
    output = tmp_path / "result"
    output.write_text("old")
    result = view(words[0], recorded, *words[1:], "-o", output, status=1)
    assert "CONFIG_TRACE_ETM=y" in result.stderr and output.read_text() == "old"


@pytest.mark.parametrize("command", ["annotate", "coverage", "autofdo"])
def test_an_image_without_lines(profiled, tmp_path, command):
    elf = shutil.copy(profiled.elf, tmp_path)
    run("aarch64-linux-gnu-strip", "-g", elf)
    bare = SimpleNamespace(elf=elf, log=profiled.log)
    assert "built with -g" in view(command, bare, status=1).stderr


@pytest.mark.parametrize("command", ["annotate", "coverage", "callgrind"])
def test_a_pattern_that_matches_nothing(profiled, command):
    assert "'nobody' matches nothing" in view(command, profiled, "--function", "nobody",
                                              status=1).stderr
