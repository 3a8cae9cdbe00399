"""Each failure is injected, names its cause, and lets the firmware run to its end."""
import re

import pytest

from support.hardware_trace import TRACE_BOARDS, assert_same, function_span
from support.project import run

ETM = "ETMv4 at 0xfec40000: "
ETR = "ETR at 0xfe970000: "
FAULTS = [
    ("zynqmp", "absent", ETM + "no unit at that address"),
    ("zynqmp", "absent:funnel1", "funnel at 0xfe930000: no unit at that address"),
    ("zynqmp", "locked", ETM + "writes ignored: it stays locked"),
    ("zynqmp", "locked:etf0", "ETF at 0xfe940000: writes ignored: it stays locked"),
    ("zynqmp", "os-locked", ETM + "writes ignored: its OS lock"),
    ("zynqmp", "unclocked", ETM + "writes ignored: .*(unclocked|no clock)"),
    ("zynqmp", "unclocked:etr", ETR + "writes ignored: .*(unclocked|no clock)"),
    ("zynqmp", "powered-down", ETM + "writes ignored: it is powered down"),
    ("zynqmp", "claimed", ETM + "claimed by a debugger"),
    ("zynqmp", "claimed:etr", ETR + "claimed by a debugger"),
    ("zynqmp", "denied", ETM + "trace denied by AUTHSTATUS"),
    ("zynqmp", "denied:etr", ETR + "trace denied by AUTHSTATUS"),
    ("zynqmp", "never-idle", ETM + "timed out"),
    ("zynqmp", "flush-timeout", ETR + "the flush timed out"),
    ("zynqmp", "memory-error", ETR + "memory error"),
    ("zynqmp", "no-buffer", ETR + "no on-chip buffer on this chip"),
    ("zynqmp", "clock-stuck", "DBG_.PD_CTRL at 0x.*: the register does not read as it must"),
    ("armv9-generic", "absent", "ETE: no unit in this core"),
    ("armv9-generic", "no-buffer", "TRBE: no on-chip buffer on this chip"),
    ("armv9-generic", "owned", "TRBE: in use by other software"),
    ("armv9-generic", "trapped", "TRBE: in use by other software"),
    ("armv9-generic", "os-locked", "ETE: writes ignored: its OS lock"),
    ("armv9-generic", "claimed", "ETE: claimed by a debugger"),
    ("armv9-generic", "denied", "ETE: trace denied by AUTHSTATUS"),
    ("armv9-generic", "memory-error", "TRBE: memory error"),
    ("stm32h743", "denied", "ETMv4 at 0xe0041000: trace denied by AUTHSTATUS"),
    ("stm32h743", "locked:funnel", "funnel at 0x5c013000: writes ignored: it stays locked"),
    ("stm32h743", "clock-stuck", "(DEMCR|DBGMCU_CR) at 0x.*: the register does not read"),
    ("rp2350", "memory-error", "TPIU at 0x40148000: memory error"),
    ("rp2350", "overflow:tpiu", "TPIU at 0x40148000: its FIFO overflowed"),
    ("rp2350", "flush-timeout", "TPIU at 0x40148000: the flush timed out"),
    ("zynq7000", "absent", "ETM at 0xf889c000: no unit at that address"),
    ("zynq7000", "claimed", "ETM at 0xf889c000: claimed by a debugger"),
    ("zynq7000", "denied", "ETM at 0xf889c000: trace denied by AUTHSTATUS"),
    ("zynq7000", "no-buffer", "ETB at 0xf8801000: no on-chip buffer on this chip"),
    ("beagleboard", "locked", "ETM at 0x54010000: writes ignored: it stays locked"),
    ("beagleboard", "unclocked", "ETM at 0x54010000: writes ignored: .*(unclocked|no clock)"),
    ("beagleboard", "powered-down", "ETM at 0x54010000: writes ignored: it is powered down"),
    ("beagleboard", "never-idle", "ETM at 0x54010000: timed out"),
]
STROBE = "trace_config select autofdo 1"
REFUSALS = [
    ("stm32h743", ["trace_range include 8 16"], "too few address comparator pairs: 1 needed, 0"),
    ("stm32h743", [STROBE], "too few full counters: 2 needed, 0 found"),
    ("stm32h743", ["trace_option context_id_size 4"], "does not support context IDs"),
    ("zynq7000", [STROBE], "does not support that configuration"),
    ("zynq7000", ["trace_range include 8 16", "trace_range exclude 8 12"], "ranges together"),
    ("zynq7000", ["trace_option return_stack 1", "trace_option branch_broadcast 1"],
     "does not support a return stack with branch broadcast"),
    ("beagleboard", ["trace_option return_stack 1"], "does not support a return stack"),
    ("beagleboard", ["trace_option timestamps 1"], "does not support timestamps"),
    ("rp2350", ["buffer 12288"], "has to be a power of two from 1 to 32 KiB"),
    ("armv9-generic", ["buffer 5000"], "has to be whole pages of 4 KiB"),
]


def assert_says(result, message):
    assert re.search(f"^coresight: {message}", result.console, re.MULTILINE), result.console[:2000]
    assert result.console.endswith("firmware: exit status 0\n")


@pytest.mark.parametrize("board, fault, message", FAULTS, ids=[f"{b}-{f}" for b, f, _ in FAULTS])
def test_a_fault_is_named(on_board, board, fault, message):
    assert_says(on_board(board, ["work 4"], "--fault", fault, listing=None), message)


@pytest.mark.parametrize("board, settings, message", REFUSALS)
def test_what_a_unit_lacks_is_refused(on_board, board, settings, message):
    result = on_board(board, ["trace_running 0", *settings, "trace_running 1", "trace_running"],
                      listing=None)
    assert_says(result, ".*" + message)
    assert "trace_running\n0\n" in result.console


def test_strobing_goes_by_the_id_registers(on_board):
    result = on_board("zynqmp", ["trace_running 0", STROBE, "trace_running 1"],
                      "--fault", "no-counters", listing=None)
    assert_says(result, ETM + "the unit has too few full counters")


def test_a_trigger_that_does_not_arrive_is_named(on_board):
    result = on_board("zynq7000", ["trace_running 0", "trace_option stop_when_full 1", "trace 1"],
                      "--read", "0xf880100c=0", listing=None)
    assert_says(result, "ETB at 0xf8801000: cannot stop when full")


def test_a_trigger_that_does_not_reach_a_tmc_is_named(on_board):
    result = on_board("stm32h743", ["trace_running 0", "trace_option stop_when_full 1", "trace 1"],
                      "--fault", "silent:cti", listing=None)
    assert_says(result, "ETF at 0x5c014000: cannot stop when full")


def test_a_trigger_that_a_filter_left_unchecked_is_named_at_the_stop(on_board, image):
    crc = function_span(image("zynq7000"), "crc")
    result = on_board("zynq7000", ["trace_running 0", "trace_option stop_when_full 1",
                                   f"trace_range include {crc.start} {crc.stop}", "trace 1500"],
                      "--fault", "silent:cti", listing=None)
    assert_says(result, "ETB at 0xf8801000: cannot stop when full")
    assert "wrapped=1" in result.console and "filled=1" not in result.console


def test_a_probe_that_disconnects_is_named(on_board):
    result = on_board("stm32h743", ["work 4", "clear 0xe000edfc", "work 4"])
    assert_says(result, "DEMCR at 0xe000edfc: the trace ends early.*debug probe")
    assert_same(result.decoded(), result.stretches[0].traced)


@pytest.mark.parametrize("midr, refused", [(0x410fd460, True), (0x410fd461, True),
                                           (0x410fd462, False), (0x411fd460, False)])
def test_a_trbe_with_erratum_1902691_is_refused(on_board, midr, refused):
    result = on_board("armv9-generic", [], "--reg", f"MIDR={midr}", listing=None)
    assert ("erratum 1902691" in result.console) == refused == ("sink=TRBE" not in result.console)


@pytest.mark.parametrize("board, flags", [
    ("zynq7000", ["--fault", "flush-timeout:tpiu"]),
    ("zynqmp", ["--fault", "in-reset"]),
    ("stm32h743", ["--read", "0x5c001000=0x10016483"]),
    ("stm32h743", ["--read", "0x5c001000=0x10016480"]),
])
def test_what_does_not_prevent_a_trace(on_board, board, flags):
    result = on_board(board, ["work 4"], *flags)
    assert_same(result.decoded(), result.stretches[0].traced)


def test_a_debug_bus_that_reads_zero_is_named(on_board):
    result = on_board("stm32h743", [], "--read", "0x5c001000=0", listing=None)
    assert_says(result, "DBGMCU_IDCODE at 0x5c001000: the register does not read as it must")


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_a_claim_left_from_before_the_reset_is_taken_over(on_board, board):
    result = on_board(board, [], "--fault", "stale-claim")
    assert_same(result.decoded(), result.stretches[0].traced)


@pytest.mark.parametrize("board", ["zynqmp", "stm32h743", "beagleboard"])
def test_what_was_captured_survives_a_flush_that_times_out(on_board, board):
    result = on_board(board, ["work 20"], "--fault", "flush-timeout")
    decoded, traced = result.decoded(), result.stretches[0].traced
    assert_says(result, ".*the flush timed out")
    assert len(decoded) > len(traced) / 2
    assert_same(decoded, traced[:len(decoded)])
    assert "did not stop cleanly" in run("fwtrace", "packets", result.log).stderr
