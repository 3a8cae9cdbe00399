"""An ITM's samples, exceptions, values and text, in the views."""
import json
import re

import pytest

from support import itm
from support.calls import record, report_rows, symbols
from support.captures import ETM3_SYNC, etm3_isync, frames
from support.project import run
from support.views import folded_stacks, timeline_events, view

ITM = ("--protocol", "itm")
SOURCE = """\
volatile int speed, table[4];
static inline __attribute__((always_inline)) void bump(void) { speed++; }
void hot(void) { bump(); }
void cold(void) { table[1] = 2; }
"""


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    (folder / "program.c").write_text(SOURCE)
    run("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-O2", "-g", "-nostdlib", "-e", "hot",
        "-Wl,-Tbss=0x20000100", folder / "program.c", "-o", folder / "program.elf")
    return folder / "program.elf"


@pytest.fixture(scope="module")
def at(elf):
    return {name: address & ~1 for name, address in symbols(elf).items()}


@pytest.fixture
def capture(tmp_path, elf):
    def save(data, name="swo.bin", described=ITM):
        (tmp_path / name).write_bytes(data)
        return ("-e", elf, *described, tmp_path / name)
    return save


@pytest.fixture
def sampled(capture, at):
    """60 samples in bump(), inlined in hot(); 30 in cold(), in an interrupt; 10 asleep."""
    return capture((itm.sample(at["hot"] + 2) * 6 + itm.entered(itm.IRQ3) +
                    itm.sample(at["cold"] + 2) * 3 + itm.left(itm.IRQ3) + itm.resumed(0) +
                    itm.ASLEEP) * 10)


def test_report(sampled):
    rows = report_rows("--use", "samples", *sampled)
    assert {name: (row["self"], row["total"]) for name, row in rows.items()} == {
        "bump": (60, 60), "hot": (0, 60), "cold": (30, 30), "(asleep)": (10, 10)}
    assert all(row["unit"] == "samples" and "calls" not in row for row in rows.values())
    assert rows["(asleep)"]["margin"] == 7.44  # Wilson's interval for 10 of 100 ends at 17.44%
    result = view("report", *sampled)
    assert result.stdout.startswith("100 samples\n") and "calls" not in result.stdout
    assert "from 100 PC samples" in result.stderr and "within 9.8 points" in result.stderr
    assert report_rows("--no-inline", *sampled)["hot"]["self"] == 60
    assert list(report_rows("--task", "IRQ3", *sampled)) == ["cold"]


def test_report_by_task(sampled):
    rows = json.loads(view("report", "--by", "task", "--json", *sampled).stdout)
    assert {row["task"]: row["self"] for row in rows} == {"main": 70, "IRQ3": 30}
    assert not any("calls" in row for row in rows)


def test_flame_and_graph(sampled):
    assert folded_stacks(*sampled) == {
        ("hot", "bump"): 60, ("(asleep)",): 10, ("[interrupt IRQ3]", "cold"): 30}
    dot = view("graph", *sampled).stdout
    assert "100 samples" in dot and "×" not in dot


def test_lines(sampled):
    lines = json.loads(view("annotate", "--json", *sampled).stdout)
    assert {line["line"]: line["cost"] for line in lines if line.get("cost")} == {2: 60, 4: 30}
    assert not re.search("count|calls?\\b", json.dumps(lines) + view("annotate", *sampled).stdout)
    callgrind = view("callgrind", *sampled).stdout
    assert "events: Samples\nsummary: 100\n" in callgrind and "calls=" not in callgrind


@pytest.mark.parametrize("options, want", [((), {"hot": "60.00", "cold": "30.00"}),
                                           (("--function", "cold"), {"cold": "30.00"})])
def test_gprof_reads_the_histogram(sampled, elf, at, tmp_path, options, want):
    view("gmon", "-o", tmp_path / "gmon.out", *options, *sampled)
    flat = run("arm-none-eabi-gprof", "-bp", elf, tmp_path / "gmon.out").stdout
    rows = [line.split() for line in flat.splitlines() if re.match(r" *\d", line)]
    assert {row[-1]: row[2] for row in rows} == want and all(len(row) == 4 for row in rows)
    assert (at["cold"] + 2).to_bytes(4, "little") in (tmp_path / "gmon.out").read_bytes()


def test_diff(sampled, capture, at):
    new = capture(itm.sample(at["cold"]) * 45, "new.bin")[-1]
    rows = json.loads(view("diff", "--json", *sampled, new).stdout)
    cold = next(row for row in rows if row["function"] == "cold")
    assert (cold["old"], cold["new"]) == ({"self": 30, "total": 30}, {"self": 45, "total": 45})
    assert "calls" not in view("diff", *sampled, new).stdout


@pytest.mark.parametrize("command", ["coverage", "timeline", "timing", "tree"])
@pytest.mark.parametrize("options", [(), ("--use", "samples")])
def test_views_that_refuse_samples(sampled, command, options):
    result = view(command, *options, *sampled, status=1)
    assert "cannot be made from PC samples" in result.stderr and not result.stdout


def test_no_samples(capture):
    assert "no PC samples" in view("report", "--use", "samples", *capture(itm.NESTED),
                                   status=1).stderr
    assert "the ITM sent no" in view("report", *capture(itm.text("hello\n")), status=1).stderr


def slices(*arguments):
    return [(event["name"], event["ph"], event["ts"]) for event in timeline_events(*arguments)
            if event["cat"] == "call" and event["name"] != "(thread mode)"]


def test_exceptions_are_interrupt_tracks(capture, at):
    arguments = capture(itm.sample(at["hot"]) + itm.NESTED)
    assert slices("--timestamp-hz", "2000000", *arguments) == [
        ("SysTick", "B", 100), ("IRQ3", "B", 105), ("IRQ3", "E", 108.5), ("SysTick", "E", 118.5)]
    rows = report_rows("--use", "exceptions", *arguments)
    assert [(rows[name]["calls"], rows[name]["self"]) for name in ("SysTick", "IRQ3")] == \
        [(1, 30), (1, 7)]
    assert report_rows(*arguments)["hot"]["unit"] == "samples"


def test_timing(capture):
    result = json.loads(view("timing", "--json", *capture(itm.NESTED * 3)).stdout)
    systick = next(row for row in result["interrupts"] if row["name"] == "SysTick")
    assert [(systick[key]["count"], systick[key]["max"]) for key in ("period", "response")] == \
        [(2, 237), (3, 37)]


def test_watched_variables_are_counters(capture, elf):
    where = {name: int(address, 16) for address, _, name in
             map(str.split, run("arm-none-eabi-nm", elf).stdout.splitlines())}
    stream = (itm.written(0, 5) + itm.ticks(10) + itm.address(1, where["table"] + 4) +
              itm.written(1, 6) + itm.ticks(10) + itm.written(2, 7) + itm.ticks(10) +
              itm.address(3, 0x9000) + itm.ticks(1) + itm.written(3, 0xffffffff) + itm.ticks(9))
    events = json.loads(view("timeline", "--reg", f"DWT_COMP0={where['speed']:#x}",
                             *capture(stream)).stdout)["traceEvents"]
    assert [(e["ts"], e["name"], e["args"]["value"]) for e in events if e["ph"] == "C"] == [
        (10, "speed", 5), (20, "table+4", 6), (30, "comparator 2", 7),
        (40, "comparator 3 at 0x...9000", 0xffffffff)]


@pytest.mark.parametrize("announced, options, want", [
    ({}, [], (5000, "speed")),
    ({"extra": [7, 8]}, [], (5000, "speed")),
    ({}, ["--timestamp-hz", 1000, "--reg", "DWT_COMP1=0x30000000"], (10000, "0x30000000")),
    ({"damage": 1}, [], (10, "comparator 1")),
])
def test_an_announcement(capture, at, announced, options, want):
    stream = itm.announcement(2000, at["speed"], **announced) + itm.written(1, 5) + itm.ticks(10)
    events = json.loads(view("timeline", *options, *capture(stream)).stdout)["traceEvents"]
    assert [(e["ts"], e["name"]) for e in events if e["ph"] == "C"] == [want]


def test_an_overflow_gives_no_duration(capture):
    stream = itm.entered(itm.IRQ3) + itm.ticks(10) + itm.OVERFLOW + itm.ticks(5000) + \
        itm.left(itm.IRQ3) + itm.ticks(10) + itm.NESTED
    row = report_rows(*capture(stream))["IRQ3"]
    assert (row["calls"], row["self"], row["max"]) == (2, 7, 7)


@pytest.mark.parametrize("size", [1, 2, 4])
def test_records_through_port_0(capture, tmp_path, size):
    log = "booting\n" + (record(0x1000, 0x2000) + "\n") * 50
    (tmp_path / "serial.log").write_text(log)
    stream = itm.text(log[:41], size) + itm.text("~x", port=1) + itm.ASLEEP + \
        itm.text(log[41:], size)
    found = view("report", "--json", *capture(stream)[2:])
    assert found.stdout == view("report", "--json", tmp_path / "serial.log").stdout
    assert "--use samples" in found.stderr


def test_instruction_trace_comes_before_samples(capture, at):
    etm = ETM3_SYNC + etm3_isync(at["hot"] | 1) + b"\x88"
    arguments = capture(frames((1, itm.sample(at["cold"]) * 9), (2, etm)),
                        described=("--core", "cortex-m4"))
    assert report_rows(*arguments)["hot"]["unit"] == "instructions"
    assert report_rows("--use", "samples", *arguments)["cold"]["self"] == 9
