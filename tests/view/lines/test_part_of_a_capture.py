"""--from, --to and --cpu in the views of instructions."""
import json
import re
from collections import Counter

import pytest

from support.hardware_trace import decode
from support.lines import SUBJECT, read_lcov, view
from support.project import run
from support.views import tree_rows

COMMANDS = [["annotate"], ["coverage"], ["callgrind"], ["autofdo", "--format", "text"]]


def costs_by_address(callgrind):
    own = re.sub(r"^calls=.*\n.*\n", "", callgrind, flags=re.MULTILINE)
    costs = Counter()
    for address, cost in re.findall(r"^0x(\w+) \d+ (\d+)$", own, re.MULTILINE):
        costs[int(address, 16)] += int(cost)
    return costs


@pytest.fixture(scope="module")
def call(profiled):
    """When subject() is first entered and left, in instructions."""
    row = next(row for row in tree_rows("--no-fold", "--function", "subject", "--depth", 1, "-e",
                                        profiled.elf, profiled.log) if row["kind"] == "call")
    return row["start"], row["start"] + row["total"]


def test_a_stretch_is_those_instructions_of_the_flow(profiled, call):
    start, end = call
    stretch = "--from", start, "--to", end
    executed = Counter(decode(profiled.elf, profiled.log)[start:end])

    assert costs_by_address(view("callgrind", profiled, "--instructions", *stretch).stdout
                            ) == executed
    rows = json.loads(view("annotate", profiled, "--json", "-d", *stretch).stdout)
    assert {int(code["address"], 16): code["count"] for row in rows
            for code in row.get("code", []) if code["count"]} == executed
    assert f"{end - start} instructions in 1 window" in view(
        "autofdo", profiled, "--format", "text", *stretch).stderr
    assert read_lcov(view("coverage", profiled, *stretch).stdout)[str(SUBJECT)].functions == {
        "subject": 1, "inlined": 200, "clang_subject": 0, "unrolled": 0}


def test_stretches_add_up_wherever_they_are_cut(profiled, call):
    def costs(*options):
        return costs_by_address(view("callgrind", profiled, "--instructions", *options).stdout)

    for cut in call[0] + 1, call[0] + 1001:
        assert costs("--to", cut) + costs("--from", cut) == costs()


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_selections_that_are_everything_or_nothing(profiled, command):
    def result(*options, **keywords):
        return view(command[0], profiled, *command[1:], *options, **keywords)

    assert result("--cpu", 0).stdout == result().stdout
    assert "no core 1" in result("--cpu", 1, status=1).stderr
    assert "before --from" in result("--from", 10**9, status=1).stderr
    assert "not seconds" in result("--to", "1ms", status=1).stderr


def test_cores_add_up(corpus):
    def total(*options):
        result = run("fwtrace", "callgrind", "--cost", "instructions", *options,
                     corpus / "snapshots/TC2", status=None)
        return sum(map(int, re.findall(r"^summary: (\d+)", result.stdout, re.MULTILINE)))

    cores = [total("--cpu", number) for number in range(5)]
    assert sum(cores) == total() > max(cores)
