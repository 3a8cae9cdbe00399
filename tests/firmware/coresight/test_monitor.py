"""The monitor's commands against the virtual board's hardware."""
import re

import pytest

from support.hardware_trace import TRACE_BOARDS, assert_same, function_span


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_the_self_test_passes_and_leaves_its_loop(on_board, board):
    result = on_board(board, ["trace_range include 8 16", "trace_selftest", "trace_range"])
    decoded = result.decoded()
    assert "selftest: passed\ntrace_range\ninclude 0x00000008 0x00000010\n" in result.console
    assert_same(decoded, result.stretches[-1].traced)
    assert decoded.count(function_span(result.elf, "coresight_selftest_callee").start) == 32


@pytest.mark.parametrize("fault, step, message", [
    ("clock-stuck", "clocks", "debug clocks are off"),
    ("locked", "source", "stays locked"),
    ("denied", "permission", "AUTHSTATUS"),
    ("no-buffer", "sink", "no on-chip buffer"),
    ("claimed:funnel", "start", "funnel at 0xf8804000: claimed"),
    ("flush-timeout", "stop", "flush timed out"),
    ("silent", "capture", "the buffer is empty"),
])
def test_the_self_test_names_the_step_that_failed(on_board, fault, step, message):
    result = on_board("zynq7000", ["trace_selftest"], "--fault", fault, listing=None)
    assert re.search(f"selftest: {step}: FAILED\nselftest: failed\ncoresight: .*{message}",
                     result.console)


def test_info_has_the_eight_lines_of_the_omap3_driver(on_board):
    result = on_board("beagleboard", ["trace_running 0", "trace_mode 1 1", "trace 200",
                                      "trace_info", "trace_running 1", "trace_info"], listing=None)
    names = ["ETBR_WRITEADDR", "ETBR_READADDR", "ETBR_STATUS", "ETBR_FORMATTERCTRL", "ETMR_CTRL",
             "ETMR_STATUS"]
    stopped, running = re.findall(
        r"trace_info\nTrace buffer len: (\d+)\nComparator pairs: 4\n"
        + "".join(f"{name}:\t([0-9a-f]{{8}})\n" for name in names), result.console)
    assert stopped[0] == "1024" and int(stopped[3], 16) & 1
    assert 0 < int(running[0]) < 1024 and running[5] == "00001810"


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_looking_does_not_disturb_a_trace(on_board, board):
    result = on_board(board, ["trace_status", "trace_running 0", "trace_status"],
                      "--buffer-size", 32768)
    assert re.findall(r"state: (\w+)", result.console) == ["running", "stopped"]
    assert_same(result.decoded(), result.stretches[0].traced)


@pytest.mark.parametrize("board, units", [
    ("zynqmp", ["fec40000 ETMv4", "fe920000 funnel", "fe950000 ETF", "fe970000 ETR"]),
    ("zynq7000", ["f889c000 ETMv3 or PTM", "f8801000 ETB", "f8803000 trace port"]),
    ("rp2350", ["e0041000 ETMv4", "40147000 funnel", "40148000 trace port"]),
    ("stm32h743", ["e00ff000 ROM table", "e0041000 ETMv4", "e0043000 CTI", "5c014000 ETF"]),
])
def test_discovery_finds_the_units(on_board, board, units):
    result = on_board(board, ["trace_running 0", "trace_discover"], listing=None)
    found = re.findall(r"^0x(\w+) +(.*), part", result.console, re.MULTILINE)
    assert set(units) <= {" ".join(unit) for unit in found}
