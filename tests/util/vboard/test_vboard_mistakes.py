"""A missing step gives an empty buffer and a diagnosis; an injected fault shows in a register."""
import pytest

from util.vboard.scripts import (BOARDS, SINK, run_script, source_access, start_path, start_source,
                                 stop_sink, stop_source, sysreg)


def capture_script(board):
    """Starts trace correctly, runs some code, and stops trace."""
    return start_path(board) + start_source(board) + ["work 1"] + stop_source(board) + \
        stop_sink(board)


def captured_bytes(directory):
    return (directory / "buffer.bin").stat().st_size


@pytest.mark.parametrize("board", BOARDS)
def test_the_right_order_is_not_diagnosed(tmp_path, image, board):
    assert run_script(tmp_path, image, board, capture_script(board)).stderr == ""
    assert captured_bytes(tmp_path) > 100


@pytest.mark.parametrize("board, step, instead, diagnosis", [
    ("beagleboard", "w 48005148 2", None, "etb: used with its clock off (CM_CLKSTCTRL_EMU)"),
    ("beagleboard", "r 54010314", None, "ETMPDSR has not been read"),
    ("beagleboard", "w 54010000 840", "w 54010000 40", "ETMEN"),
    ("beagleboard", "w 54010024 1000000", None, "ETMTECR1 includes no range"),
    ("beagleboard", "w 5401b020 1", None, "etb: trace is lost: it arrives while capture is off"),
    ("zynq7000", "w f889cfb0 c5acce55", None, "source: a write to offset 0x000 is dropped: LAR"),
    ("zynq7000", "w f889c000 400", "w f889c000 401", "(power-down) is set"),
    ("zynq7000", "w f889c000 400", "w f889c000 0", "does not show the programming state"),
    ("zynq7000", "w f889c020 6f", None, "ETMTEEVR is 0"),
    ("zynq7000", "w f889c200 10", None, "the source's ID is 0x00"),
    ("zynq7000", "w f889c1e0 100", "w f889c1e0 20", "ETMSYNCFR is 32"),
    ("zynq7000", "r f889c314", "w f889c300 c5acce55", "sets the OS lock"),
    ("zynq7000", "w f8804000 1", "w f8804000 2", "funnel0: trace is lost: it arrives at port 0"),
    ("stm32h743", "w e000edfc 1000000", None, "DEMCR"),
    ("stm32h743", "w 5c001004 700000", None, "DBGMCU_CR"),
    ("stm32h743", "w 5c013fb0 c5acce55", None, "funnel0: a write to offset 0x000 is dropped"),
    ("stm32h743", "w e0041080 201", "w e0041080 f0201", "excludes Secure EL0"),
    ("zynqmp", "w fec40300 0", None, "before TRCOSLAR opens the OS lock"),
    ("zynqmp", "w fec40080 201", None, "TRCVICTLR's event is 'never'"),
    ("zynqmp", "w fec40080 201", "w fec40080 1", "TRCVICTLR bit 9 is clear"),
    ("zynqmp", "w fec40034 8", "w fec40034 4", "TRCSYNCPR is 4"),
    ("zynqmp", "w fe950020 1", None, "etf1: trace is lost"),
    ("zynqmp", "w fe960004 ff", "w fe960000 ff\nw fe960004 ff", "both outputs filter out ID 0x10"),
    ("zynqmp", "w fe970118 8000000", "w fe970118 70000000", "0x70000000 is not in RAM"),
    ("armv9-generic", f"msr {sysreg(2, 0, 1, 0, 4):x} 0", None, "OSLAR_EL1"),
    ("armv9-generic", f"msr {sysreg(3, 0, 1, 2, 1):x} 3", None, "TRFCR_EL1"),
    ("armv9-generic", source_access("armv9-generic", 0x028, 0x1000), None, "TRCRSR"),
    ("armv9-generic", start_path("armv9-generic")[1], None, "TRBPTR_EL1"),
])
def test_a_wrong_step_captures_nothing(tmp_path, image, board, step, instead, diagnosis):
    script = capture_script(board)
    assert step in script
    script = [instead or "" if line == step else line for line in script]
    result = run_script(tmp_path, image, board, script, status=3)
    assert diagnosis in result.stderr and result.totals["diagnoses"]
    assert captured_bytes(tmp_path) == 0


def test_a_running_tpiu_is_only_advised_against(tmp_path, image):
    script = [line for line in capture_script("zynq7000") if not line.startswith("w f8803")]
    assert "advice: tpiu:" in run_script(tmp_path, image, "zynq7000", script).stderr
    assert captured_bytes(tmp_path) > 100


@pytest.mark.parametrize("board, fault, read, healthy, faulty", [
    ("zynqmp", "absent", "r fec40ff0", 0x0D, 0),
    ("zynqmp", "no-buffer", "r fe970ff0", 0x0D, 0),
    ("zynqmp", "locked:funnel1", "r fe930fb4", 1, 3),
    ("zynqmp", "unclocked", "r fec40040", 0x10, 0),
    ("zynqmp", "powered-down", "r fec40314", 3, 2),
    ("zynqmp", "os-locked", "r fec40304", 8, 0xA),
    ("zynqmp", "claimed:etr", "r fe970fa4", 0, 1),
    ("zynqmp", "stale-claim", "r fec40fa4", 0, 2),
    ("zynqmp", "denied", "r fec40fb8", 0xCC, 0xAA),
    ("zynqmp", "never-drains", "r fec4000c", 3, 0),
    ("zynqmp", "memory-error", "r fe97000c", 0xC, 0x3C),
    ("zynqmp", "no-counters", "r fec401f4", 0x28C7081E, 0x08C7081E),
    ("zynq7000", "never-idle", "r f889c010", 2, 0),
    ("zynq7000", "powered-down", "r f889c000", 0x400, 0x401),
    ("stm32h743", "flush-timeout", f"r {SINK['stm32h743'] + 0x304:x}", 0x1001, 0x1041),
    ("stm32h743", "silent", f"r {SINK['stm32h743'] + 0x00C:x}", 0xC, 0x1C),
    ("beagleboard", "clock-stuck", "r 4800514c", 1, 0),
    ("armv9-generic", "owned", f"mrs {sysreg(3, 0, 9, 11, 7):x}", 0x26, 0x36),
    ("armv9-generic", "memory-error", f"mrs {sysreg(3, 0, 9, 11, 3):x}", 0, 0x90460000),
])
def test_injected_faults(tmp_path, image, board, fault, read, healthy, faulty):
    script = capture_script(board) + [read]
    assert run_script(tmp_path, image, board, script).values[-1] == healthy
    result = run_script(tmp_path, image, board, script, "--fault", fault, status=None)
    assert result.values[-1] == faulty
