"""On each board, the decoded dump is what executed, and OpenCSD finds the same."""
import re

import pytest

from support.hardware_trace import STOPPING, TRACE_BOARDS, assert_same, function_span
from support.project import run

# An interrupt every few hundred instructions.
TICK = {"zynqmp": 200_000, "armv9-generic": 200_000, "stm32h743": 200_000,
        "zynq7000": 500_000, "beagleboard": 30_000, "rp2350": 30_000}
# Every buffer then holds 4 KiB.
SMALL_BUFFER = "buffer 4096"
FILTERING = [board for board in TRACE_BOARDS if board not in ("stm32h743", "rp2350")]
ALL_OPTIONS = {
    "zynqmp": ["cycle_accurate 1", "timestamps 1", "return_stack 1", "context_id_size 4"],
    "armv9-generic": ["cycle_accurate 1", "timestamps 1", "return_stack 1", "context_id_size 4"],
    "stm32h743": ["cycle_accurate 1", "timestamps 1"],
    "rp2350": ["cycle_accurate 1", "timestamps 1"],
    "zynq7000": ["cycle_accurate 1", "timestamps 1", "return_stack 1", "context_id_size 2"],
    "beagleboard": ["cycle_accurate 1", "context_id_size 1"],
}


@pytest.fixture
def trace(on_board):
    def trace_with_interrupts(board, rounds, *settings, flags=(), **options):
        script = ["trace_running 0", *settings, f"tick {TICK[board]}", f"trace {rounds}", "tick 0"]
        return on_board(board, script, *flags, **options)
    return trace_with_interrupts


def assert_newest_part(result):
    decoded, traced = result.decoded(), result.stretches[-1].traced
    assert "wrapped=1" in result.console
    assert_same(decoded, traced[-len(decoded):])
    # What precedes the first sync point is lost, and that is no more than a sync period or so.
    lost, total = re.search(r"(\d+) of (\d+) bytes could not be decoded",
                            run("fwtrace", "flow", "--ranges", "-e", result.elf,
                                result.log).stderr).groups()
    assert int(lost) < int(total) / 3


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_a_trace_that_fits(trace, board):
    result = trace(board, 24, listing="all")
    stretch = result.stretches[-1]
    decoded = result.decoded()
    assert "wrapped=0" in result.console
    assert_same(decoded, stretch.traced)
    # Only the few instructions that stop the trace may be missing.
    assert_same(decoded[:len(stretch) - STOPPING], [step.address for step in stretch[:-STOPPING]])
    assert len(set(stretch.exceptions)) == 2 and len(stretch.exceptions) > 8
    if board in ("zynq7000", "beagleboard"):
        assert {step.isa for step in stretch} == {"a32", "t32"}
    result.assert_opencsd_agrees()


@pytest.mark.parametrize("board", TRACE_BOARDS)
@pytest.mark.parametrize("options", ["plain", "all", "branch_broadcast 1", "unformatted 1"])
def test_a_buffer_that_wrapped(trace, board, options):
    names = {"plain": [], "all": ALL_OPTIONS[board]}.get(options, [options])
    result = trace(board, 200, SMALL_BUFFER, *(f"trace_option {name}" for name in names))
    assert_newest_part(result)
    result.assert_opencsd_agrees()


def test_the_return_stack_of_the_m7(trace):
    """Without OpenCSD: version 1.3.3 crashes on some of these traces."""
    assert_newest_part(trace("stm32h743", 200, "trace_option return_stack 1"))


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_stop_when_full_keeps_the_start(trace, board):
    result = trace(board, 200, SMALL_BUFFER, "trace_option stop_when_full 1")
    decoded, traced = result.decoded(), result.stretches[-1].traced
    assert int(re.search(r"size=(\d+) .*wrapped=0", result.console)[1]) >= 3840
    assert " filled=1" in result.console
    assert 5000 < len(decoded) < len(traced)
    assert_same(decoded, traced[:len(decoded)])
    # The app's own code comes after no more than a little of the driver's.
    assert decoded.index(function_span(result.elf, "work").start) < 500
    result.assert_opencsd_agrees()


@pytest.mark.parametrize("board", ["zynqmp", "zynq7000"])
def test_stop_when_full_with_a_filter_that_hides_the_driver(trace, image, board):
    result = trace(board, 1500, SMALL_BUFFER, "trace_option stop_when_full 1",
                   *ranges("include", [function_span(image(board), "crc")]))
    decoded = result.decoded()
    assert "filled=1" in result.console
    assert_same(decoded, result.stretches[-1].traced[:len(decoded)])


@pytest.mark.parametrize("board", ["zynqmp", "stm32h743", "rp2350"])
def test_the_timestamp_generator_is_started(trace, board):
    result = trace(board, 8, "trace_option timestamps 1", listing=None)
    listing = run("fwtrace", "flow", "-e", result.elf, result.log).stdout
    times = [int(time) for time in re.findall(r"^timestamp (\d+)", listing, re.MULTILINE)]
    assert len(times) > 3 and 0 < times[0] < times[-1] and times == sorted(times)


def ranges(kind, spans):
    return [f"trace_range {kind} {span.start:#x} {span.stop:#x}" for span in spans]


@pytest.mark.parametrize("board", FILTERING)
@pytest.mark.parametrize("kind", ["include", "exclude"])
def test_address_ranges(trace, image, board, kind):
    spans = [function_span(image(board), name) for name in ("crc", "collatz")]
    result = trace(board, 12, *ranges(kind, spans), listing="all")
    stretch = result.stretches[-1]
    decoded = result.decoded()
    assert_same(decoded, stretch.traced)
    # The board's own view of the filter is checked too, from nothing but the addresses.
    wanted = [step.address for step in stretch[:-STOPPING]
              if any(step.address in span for span in spans) == (kind == "include")]
    assert_same(decoded[:len(wanted)], wanted)
    assert len(decoded) - len(wanted) <= (0 if kind == "include" else STOPPING)
    result.assert_opencsd_agrees()


@pytest.mark.parametrize("board", FILTERING)
def test_a_range_that_splits_blocks_in_a_buffer_that_wrapped(trace, image, board):
    start = function_span(image(board), "crc").start
    result = trace(board, 400, SMALL_BUFFER, *ranges("include", [range(start + 8, start + 20)]))
    assert_newest_part(result)
    result.assert_opencsd_agrees()


def test_etm3_gives_each_condition_and_cycle(trace):
    result = trace("beagleboard", 4, "trace_mode 1 4")
    listing = run("fwtrace", "flow", "-e", result.elf, result.log).stdout
    found = re.findall(r"^insn at \w+: .*?cycle: (\d+) cond: (\w+)", listing, re.MULTILINE)
    stretch = result.stretches[-1]
    assert_same([(int(cycle) - int(found[0][0]), cond == "PASS") for cycle, cond in found],
                [(step.cycle - stretch[0].cycle, step.passed) for step in stretch])
    # Neither -C nor -c 4 is needed: the dump states them.
    listing = run("etm2human", "-e", result.elf, "-h", result.log).stdout
    assert_same(re.findall(r"cycle: (\d+) cond: (\w+)", listing), found)


@pytest.mark.parametrize("board, core", [("zynqmp", "cortex-a53"), ("zynq7000", "cortex-a9"),
                                         ("stm32h743", "cortex-m7"), ("beagleboard", "cortex-a8")])
def test_a_buffer_saved_raw_decodes_the_same(trace, tmp_path, board, core):
    raw = tmp_path / "buffer.bin"
    result = trace(board, 200, SMALL_BUFFER, flags=("--save-buffer", raw), listing=None)
    assert (run("fwtrace", "flow", "--ranges", "-e", result.elf, "--core", core, raw).stdout ==
            run("fwtrace", "flow", "--ranges", "-e", result.elf, result.log).stdout != "")
