"""Calls and coverage of optimised code."""
import csv
import json
import os

import pytest

from support.firmware import TEST_APPS, Firmware, run_app
from support.lines import Coverage, check_as_lcov_2, line_of, read_lcov, view
from support.project import made_once

MAIN = TEST_APPS / "inlining" / "main.c"
CALLS = {"search": 9, "turn_round": 9, "scale": 27}


def traced(tmp_path_factory, flags):
    name = "inlining" + flags.replace(" ", "")
    directory = made_once(tmp_path_factory, name, lambda path: run_app(
        path, "inlining", "zynqmp", OPT=flags, CONFIG_TRACE_ETM="y"))
    return Firmware(directory, 0, "", "")


@pytest.fixture
def optimised(tmp_path_factory):
    return traced(tmp_path_factory, "-O2")


def rows(firmware, *options):
    fast = view("report", firmware, "--json", *options).stdout
    slowly = {**os.environ, "FWTRACE_NO_FAST_PATH": "1"}
    assert fast == view("report", firmware, "--json", *options, env=slowly).stdout
    return {row["function"]: row for row in json.loads(fast)}


def test_calls_by_the_compilers_marks(optimised):
    for options in [], ["--function", "work"]:
        found = rows(optimised, *options)
        assert {name: found[name]["calls"] for name in CALLS} == CALLS


def test_calls_without_marks(tmp_path_factory):
    """An instruction that was hoisted out of the loop may add one."""
    found = rows(traced(tmp_path_factory, "-O2 -gno-inline-points"))
    assert found["search"]["calls"] in (9, 10) and found["turn_round"]["calls"] in (9, 10)


def test_inlined_rows_are_marked(optimised):
    found = rows(optimised)
    assert found["search"]["inlined"] is True and "inlined" not in found["work"]
    table = list(csv.DictReader(view("report", optimised, "--csv").stdout.splitlines()))
    assert list(table[0])[-3:] == ["file", "line", "inlined"]
    assert {"search": "1", "work": "0"}.items() <= {
        row["function"]: row["inlined"] for row in table}.items()
    for command in "report", "tree":
        text = view(command, optimised).stdout
        assert " search  [inlined]" in text and " work\n" in text
    assert "inlined]" not in view("report", optimised, "--no-inline").stdout
    assert "turn_round" not in view("graph", optimised, "--levels", "1").stdout


def test_a_statement_with_no_code_on_the_path_that_ran(optimised):
    lines = read_lcov(view("coverage", optimised).stdout)[str(MAIN)].lines
    assert [lines[number] for number in range(1001, 1005)] == [1, 1, 0, 1]


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
@pytest.mark.parametrize("options", [
    ["--keep-missing"], ["--no-inline"], ["--hide", "search"], ["--function", "unused"],
    ["--from", "900", "--to", "1000", "--cost", "instructions"]])
def test_lcov_2_accepts_the_tracefile(tmp_path_factory, flags, options):
    firmware = traced(tmp_path_factory, flags)
    assert str(MAIN) in read_lcov(view("coverage", firmware, *options).stdout)


def test_what_lcov_2_would_refuse_is_left_out_with_a_note(tmp_path_factory):
    firmware = traced(tmp_path_factory, "-O0")
    result = view("coverage", firmware, "--function", "jump_over")
    main = read_lcov(result.stdout)[str(MAIN)]
    assert main.lines[line_of("void jump_over", MAIN)] == main.lines[line_of("cbz", MAIN)] == 1
    assert not main.branches and "2 unreached branches" in result.stderr
    assert " 0/2 " in view("coverage", firmware, "--function", "jump_over", "--summary").stdout


def test_a_nested_function_that_never_ran(tmp_path_factory):
    result = view("coverage", traced(tmp_path_factory, "-O0"), "--source", "inlining")
    main = read_lcov(result.stdout)[str(MAIN)]
    assert "nested" not in main.functions and main.functions["unused"] == 0
    assert main.lines[line_of("jump_over();", MAIN)] and "1 unreached function " in result.stderr


@pytest.mark.parametrize("lines, calls, branches", [
    ({2: 1}, 1, {}), ({1: 0, 2: 0}, 1, {}), ({1: 0, 2: 1}, 0, {}),
    ({1: 1}, 1, {1: ["-", "-"]}), ({1: 1, 2: 0}, 1, {2: [1, 0]})])
def test_the_checker_refuses_each_kind_of_conflict(lines, calls, branches):
    with pytest.raises(AssertionError):
        check_as_lcov_2("a.c", Coverage(lines, {"f": calls}, {"f": 1}, branches))
