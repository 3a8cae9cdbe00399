"""The fwtrace-vboard command: how runs end, the files it writes, and its usage errors."""
import os
import pty

import pytest

from support.project import run
from util.vboard.scripts import BOARDS, run_script


def test_every_board_computes_the_same_under_interrupts(tmp_path, image):
    answers = {run_script(tmp_path, image, board, [*tick, "work 40"]).values[0]
               for board in BOARDS for tick in ([], ["tick 101"])}
    assert len(answers) == 1


@pytest.mark.parametrize("board", BOARDS)
def test_a_warm_reset_keeps_ram(tmp_path, image, board):
    result = run_script(tmp_path, image, board, ["keep 600d", "reset", "kept"])
    assert result.values == [0x600D] and "# reset" in result.lines
    assert result.console.endswith("exit status 0\n")


def test_a_reset_loop_ends(tmp_path, image):
    result = run_script(tmp_path, image, "zynqmp", ["reset"] * 5, "--resets", 2)
    assert result.lines.count("# reset") == 2 and "--resets" in result.stderr


def test_the_totals_agree_with_the_list(tmp_path, image):
    result = run_script(tmp_path, image, "zynq7000", ["work 5", "rare 1"], "--branch-cycles", 2)
    listed, totals = result.instructions, result.totals
    jumps = sum(after.address != before.address + before.size
                for before, after in zip(listed, listed[1:]))
    assert result.lines[0] == "# fwtrace-vboard executed 1"
    assert totals["instructions"] == len(listed) and totals["exceptions"] == 1
    assert totals["cycles"] == len(listed) + 2 * totals["taken_branches"]
    # A few branches go to the next instruction, and the exception is a jump but no branch.
    assert 0 <= totals["taken_branches"] - (jumps - 1) < 10


def test_an_it_block_lists_what_it_skips(tmp_path, image):
    listed = run_script(tmp_path, image, "stm32h743", ["rare 1"]).instructions
    shapes = " ".join(f"{each.size}{'E' if each.passed else 'N'}" for each in listed)
    assert "2E 2N 4E 4N 2E 2E 4N 4N 2N 2N 2E 4E" in shapes


def test_an_exception_uses_the_process_stack(tmp_path, image):
    result = run_script(tmp_path, image, "stm32h743", ["task e000ed04 10000000", "kept"])
    assert result.values == [0xFFFFFFFD]


@pytest.mark.parametrize("script, flags, message", [
    (["hang"], [], "stuck in a branch to itself"),
    (["tick 400", "hang"], ["--limit", 40000], "stopped by --limit after 40000 instructions")])
def test_a_hang_ends_the_run(tmp_path, image, script, flags, message):
    assert message in run_script(tmp_path, image, "zynqmp", script, *flags, status=124).stderr


def test_console_input_and_forced_reads(image):
    command = ["fwtrace-vboard", "--board", "zynq7000", image("zynq7000") / "firmware.elf",
               "--read", "0xf8000164=0x77"]
    assert run(*command, input="r f8000164\nquit\n").stdout.startswith("= 77\n")
    assert run(*command, "--input", r"r\x20f8000164\nquit\n").stdout.startswith("= 77\n")


def test_ctrl_d_on_a_terminal_reaches_the_firmware(image):
    keyboard, terminal = pty.openpty()
    # If Ctrl-D arrives, the first line is "\x04quit", an unknown command, and the app runs on.
    os.write(keyboard, b"\x04quit\nkeep 5\nkept\nquit\n")
    try:
        console = run("fwtrace-vboard", "--board", "zynq7000", "--limit", 20_000_000,
                      image("zynq7000") / "firmware.elf", stdin=terminal).stdout
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert console == "= 5\nfirmware: exit status 0\n"


@pytest.mark.parametrize("flags, message", [
    (["--board", "juno"], "no model of board 'juno'"),
    (["--fault", "gremlins"], "unknown fault 'gremlins'; the faults are absent"),
    (["--fault", "locked:etb"], "this board has no 'etb'; its components are"),
    (["--reg", "ETMIDR=1"], "no ID register 'ETMIDR'"),
    (["--reg", "TRCIDR0"], "needs an equals sign"),
    (["--read", "3=1"], "not the address of a word"),
    (["--buffer-size", "1000"], "power of two"),
])
def test_usage_errors(image, flags, message):
    result = run("fwtrace-vboard", "--board", "zynqmp", *flags, image("zynqmp") / "firmware.elf",
                 status=2)
    assert message in result.stderr


def test_wrong_images_leave_old_results_alone(tmp_path, image):
    totals, cut = tmp_path / "totals.json", tmp_path / "cut.elf"
    totals.write_text("old")
    cut.write_bytes((image("zynqmp") / "firmware.elf").read_bytes()[:0x11000])
    for elf, message in [(image("zynq7000") / "firmware.elf", "runs little-endian AArch64 code"),
                         (image("armv9-generic") / "firmware.elf", "built for another board?"),
                         (image("zynqmp") / "firmware.bin", "not an ELF file"),
                         (cut, "the file ends inside"), (tmp_path / "none", "No such file")]:
        result = run("fwtrace-vboard", "--board", "zynqmp", "--totals", totals, elf, status=1)
        assert message in result.stderr and elf.name in result.stderr
    assert totals.read_text() == "old"
