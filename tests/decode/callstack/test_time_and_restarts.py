"""Times, tasks and cores from traces that are small enough to work out by hand."""
import json
import random

import pytest

from support.calls import info, report_rows
from support.captures import (A64_BASE, A64_PROGRAM, ETM3_SYNC, ETM4_E, ETM4_SYNC, ETM4_TRACE_ON,
                              a64_trace, assemble, etm4_address, frames)
from support.project import run

TIMED = "--core", "cortex-a53", "--reg", "TRCCONFIGR=0x801", "--timestamp-hz", "1e9"
LAP = ETM4_E + ETM4_E + etm4_address(A64_BASE + 8) + ETM4_E  # step() has 2 of its 4 instructions
THUMB = """
    .syntax unified; .thumb; .global _start
    .type _start, %function; _start: bl work; b .; .size _start, . - _start
    .type work, %function; work: push {r4-r7, lr}; pop {r4-r7, pc}; .size work, . - work
    .type handler, %function; handler: bx lr; .size handler, . - handler
"""


def timestamp(value):
    return b"\x02" + bytes(0x80 | value >> 7 * n & 0x7f for n in range(8)) + bytes([value >> 56])


def boot(*times):
    """One lap between each timestamp and the next."""
    start = ETM4_SYNC + ETM4_TRACE_ON + etm4_address(A64_BASE + 4, with_context=True)
    return start + LAP.join(map(timestamp, times))


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("a64"), A64_PROGRAM, A64_BASE)


@pytest.fixture
def capture(tmp_path, elf):
    def write(*streams):
        (tmp_path / "trace").write_bytes(frames(*streams))
        return "-e", elf, *TIMED, "--framing", "memory", tmp_path / "trace"
    return write


def test_every_boot_of_every_core_costs_what_it_took(capture):
    trace = capture((0x10, boot(5000, 5400) + boot(0, 40)), (0x11, boot(1000, 1800) + boot(8, 12)))
    assert info(*trace)["cost"] == 400 + 40 + 800 + 4
    assert report_rows(*trace)["step"]["total"] == 622


def test_a_range_can_take_minutes(capture):
    second = 10 ** 9
    trace = capture((0x10, boot(*range(0, 400, 4), 396 + 400 * second, 400 + 400 * second)))
    total = 400 + 400 * second
    for options in [], ["--from", "0"]:
        rows = report_rows(*options, *trace)
        assert (rows["step"]["total"], rows["step"]["max"]) == (total // 2, 200 * second)
    stacks = run("fwtrace", "flame", "--folded", *trace).stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in stacks) == total
    assert "400.0 s in all" in run("fwtrace", "annotate", *trace).stdout


def test_a_clock_that_never_moves_gets_a_note(capture):
    assert "clock never moved" in run("fwtrace", "report", *capture((0x10, boot(7, 7, 7)))).stderr
    assert "clock" not in run("fwtrace", "report", *capture((0x10, boot(7, 7, 8)))).stderr


@pytest.mark.parametrize("core, trace", [
    ("cortex-m33", ETM4_SYNC + bytes.fromhex(
        "04 83 00 10 00 00 00 f7  06 1f 96 04  96 05 f7 07  96 03 f7 96 02 f7")),
    ("cortex-m4", ETM3_SYNC + bytes.fromhex(
        "08 21 01 10 00 00 88  8b a0 80 80 50 1e 84 76  07 88 05 84")),
], ids=["etm4", "etm3"])
def test_a_restarted_push_is_no_task_switch(tmp_path, core, trace):
    (tmp_path / "trace").write_bytes(trace)
    capture = ("-e", assemble(tmp_path, THUMB, 0x1000, "arm-none-eabi"), "--core", core,
               "--framing", "none", tmp_path / "trace")
    rows = report_rows(*capture)
    assert (rows["work"]["calls"], rows["handler"]["calls"]) == (1, 1)
    assert rows["_start"]["total"] == 2 + rows["work"]["total"] == 5
    assert "task" not in run("fwtrace", "tree", *capture).stdout


@pytest.mark.parametrize("framing", ["auto", "memory"])
def test_junk_is_no_core(tmp_path, elf, framing):
    (tmp_path / "trace").write_bytes(frames((2, a64_trace() * 20)) +
                                     random.Random(1).randbytes(8000))
    result = run("fwtrace", "info", "--json", "-e", elf, "--core", "cortex-a53", "--framing",
                 framing, tmp_path / "trace")
    assert json.loads(result.stdout)["cores"] == 1
    assert 1 <= len(result.stderr.splitlines()) <= 4


def test_notes_are_capped_but_the_totals_of_losses_stay(capture):
    damaged = (a64_trace() + b"\x08") * 3
    notes = run("fwtrace", "flow", "--ranges",
                *[word for word in capture(*((n, damaged) for n in range(1, 21)))
                  if word not in TIMED[2:]]).stderr.splitlines()
    assert sum("gap at offset" in note for note in notes) == 10
    assert sum(note.endswith("3 bad packets") for note in notes) == 8
    assert "12 more sources" in notes[-2] and notes[-2].endswith("36 bad packets")
    assert notes[-1].endswith("left out 50 more notes like those above") and len(notes) == 20
