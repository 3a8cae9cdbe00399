"""CONFIG_TRACE_SWO and CONFIG_TRACE_ITM, from the firmware through the pin to the views."""
import json
import re
from collections import Counter

import pytest

from support import sampling
from support.calls import graph_arcs, report_rows
from support.captures import flow
from support.firmware import run_app
from support.itm import run_swo_app, swo_app
from support.project import ROOT, run
from support.views import counter_values

ENDING = "firmware: exit status 0\n"


@pytest.fixture
def elf(tmp_path_factory):
    return swo_app(tmp_path_factory)


def timeline(elf, capture):
    return json.loads(run("fwtrace", "timeline", "-e", elf, capture).stdout)["traceEvents"]


def tick_periods(events):
    """In microseconds."""
    starts = sorted({event["ts"] for event in events
                     if event["name"] == "SysTick" and event["ph"] in "BX"})
    return [later - start for start, later in zip(starts, starts[1:])]


def test_samples_give_the_executed_shares(tmp_path):
    firmware = run_app(tmp_path, "stb-image", "stm32f407", OPT="-O2", CONFIG_TRACE_SWO="y",
                       CONFIG_TRACE_SWO_PERIOD=576,
                       RUN_FLAGS=f"--strict --executed {tmp_path}/executed.txt")
    assert "__cyg_profile" not in run("nm", firmware.elf).stdout
    sampled = sampling.sampled_counts(firmware.elf, tmp_path / "swo.bin")
    executed = sampling.executed_shares(firmware.elf, tmp_path / "executed.txt")
    assert 2000 <= sum(sampled.values()) < 2200
    assert sampling.largest_error(sampled, executed) < 3


@pytest.mark.parametrize("board", ["stm32f407", "stm32h743"])
def test_exceptions_watches_sleep_and_text(tmp_path_factory, tmp_path, board):
    elf, capture = swo_app(tmp_path_factory, board), tmp_path / "swo.bin"
    assert run_swo_app(elf, tmp_path, "wpt", board=board) == ENDING
    events = timeline(elf, capture)
    assert counter_values(events) == {
        "ticks": [1, 2, 3, 4, 5], "level": [1000, 2000, 3000, 4000, 5000],
        "total": [100000, 200000, 300000, 400000, 500000]}
    assert tick_periods(events) == pytest.approx([1000] * 4, abs=2)
    rows = report_rows("-e", elf, capture)
    assert max(rows, key=lambda name: rows[name]["self"]) == "(asleep)"
    listing = flow(capture).stdout
    assert "gap" not in listing
    assert b"".join(bytes.fromhex(word)[::-1] for word in re.findall(r"port 0: 0x(\w+)", listing)) \
        == b"hello, port 0\n"


def test_time_follows_a_change_of_clock(elf, tmp_path):
    run_swo_app(elf, tmp_path, "t2t")
    periods = tick_periods(timeline(elf, tmp_path / "swo.bin"))
    assert periods[:4] + periods[5:] == pytest.approx([1000] * 4 + [500] * 4, abs=2)


def test_the_announcement_picks_the_image(tmp_path_factory, elf, tmp_path):
    other, capture = swo_app(tmp_path_factory, "stm32h743"), tmp_path / "swo.bin"
    run_swo_app(elf, tmp_path, "wt")
    assert "is the wrong ELF" in run("fwtrace", "report", "-e", other, capture, status=1).stderr
    events = json.loads(run("fwtrace", "timeline", "-e", other, "-e", elf, capture).stdout)
    assert set(counter_values(events["traceEvents"])) == {"ticks", "level", "total"}


@pytest.mark.parametrize("letter, want", [
    # 72 MHz / 36. A dated sample takes 80 * 36 cycles; twice that is under 6 * 1024.
    ("f", {"40021018": 1, "40010004": 2 << 24, "e0042004": 0x21, "e0040010": 35,
           "e0001000": 0x40011601 | 5 << 1}),
    # The pin has 32 MHz / 16, and the core 64 MHz: 2 * 80 * 32 = 5 * 1024.
    ("n", {"4000055c": 1 << 16, "e0040010": 15, "e0001000": 0x40011601 | 4 << 1}),
])
def test_chips_that_have_no_model(elf, tmp_path, letter, want):
    seen = dict(re.findall(r"(\w+)=(\w+)", run_swo_app(elf, tmp_path, letter)))
    assert {address: int(seen[address], 16) for address in want} == want


def test_an_armv8m_comparator(elf, tmp_path):
    """The third watch: MATCH 13, ACTION 2 and DATAVSIZE 2, where Armv7-M has FUNCTION 13."""
    assert "e0001048=0000000d" in run_swo_app(elf, tmp_path, "wc")
    assert "e0001048=0000082d" in run_swo_app(elf, tmp_path, "wc", "--read=0xe0001fbc=0x47701a02")


@pytest.mark.parametrize("letters, flags, problem", [
    ("b", [], "must have 1, 2 or 4 bytes"),
    ("ww", [], "no free comparator"),
    ("x", [], "not within 3%"),
    ("h", [], "samples are off"),
    ("pt", ["--fault=locked:itm"], "swo: the ITM is absent, or stays locked"),
    ("pt", ["--fault=absent:dwt"], "swo: the DWT is absent"),
    ("pt", ["--fault=never-idle:itm"], "swo: the ITM stays busy"),
    ("ppppt", ["--fault=never-drains:itm"], "swo: the ITM takes no data"),
])
def test_the_firmware_goes_on_and_says_why(elf, tmp_path, letters, flags, problem):
    console = run_swo_app(elf, tmp_path, letters, *flags)
    assert problem in console and console.endswith(ENDING)


RING = {"CONFIG_TRACE": "y", "CONFIG_TRACE_RING": "y", "CONFIG_TRACE_ITM": "y"}


def test_qemu_has_no_itm(tmp_path):
    console = run_app(tmp_path, "hello", **RING).console
    assert console.startswith("swo: there is no ITM or DWT, as on QEMU") and "~" not in console


def test_the_ring_through_port_0_equals_text_records(tmp_path):
    ring = run_app(tmp_path / "ring", "demo", "stm32f407", **RING, RUN_FLAGS="--strict")
    text = run_app(tmp_path / "text", "demo", "stm32f407", CONFIG_TRACE="y")
    assert "~" not in ring.console
    assert run("fwtrace", "report", "-e", ring.elf, ring.directory / "swo.bin").stderr == ""
    arcs = graph_arcs("-e", ring.elf, ring.directory / "swo.bin")
    assert Counter(arcs) == Counter(graph_arcs("-e", text.elf, text.log)) and len(arcs) > 40


@pytest.mark.parametrize("cpu", ["cortex-m3", "cortex-m33", "cortex-m0"])
def test_it_links_with_nothing_else(tmp_path, cpu):
    (tmp_path / "main.cc").write_text(
        '#include "fwtrace_swo.h"\n'
        'extern "C" void _start() { fwtrace_swo_start(&fwtrace_swo_nrf52, 64000000); }')
    trace = ROOT / "firmware/trace"
    result = run("arm-none-eabi-gcc", f"-mcpu={cpu}", "-Os", "-Wall", "-Wextra", "-Wundef",
                 "-Werror", "-nostdlib", "-finstrument-functions", "-DFWTRACE_SWO=1", f"-I{trace}",
                 "-finstrument-functions-exclude-file-list=main", *trace.glob("fwtrace_swo*.c"),
                 trace / "fwtrace_itm.c", "main.cc", cwd=tmp_path, status=int(cpu == "cortex-m0"))
    assert ("need Armv7-M" in result.stderr) == (cpu == "cortex-m0")
