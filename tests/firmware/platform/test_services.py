"""The platform's services and the ways in which a run ends, on each board's emulator."""
import re

import pytest

from support.firmware import BOARDS, run_app
from support.project import ROOT, run

ARCHITECTURES = ["mps2-an385", "zynq7000", "zynq7000+thumb", "armv9-generic", "riscv-virt"]
TICK_EXCEPTIONS = {"mps2-an385": 15, "stm32h743": 15, "zynq7000": 16 + 29, "beagleboard": 16 + 38,
                   "zynqmp": 16 + 27, "armv9-generic": 16 + 27, "riscv-virt": 16 + 7, "rp2350": 15,
                   "stm32f407": 15}


@pytest.fixture
def play(make_for):
    """Types scenarios at tests/apps/platform."""
    def play(target, scenarios, **options):
        return make_for(target, "run", "platform", input=scenarios + "\n", **options)
    return play


def values(firmware):
    return dict(re.findall(r"(\w+)=(\S+)", firmware.console))


def address_of(firmware, symbol):
    table = run("llvm-nm", firmware.elf).stdout
    return int(re.search(rf"^(\w+) . {symbol}$", table, re.M)[1], 16) & ~1


@pytest.mark.parametrize("target", BOARDS + ["zynq7000+thumb"])
def test_services(play, target):
    seen = values(play(target, "libc tick registers irq svc"))
    board = target.partition("+")[0]
    layout = (ROOT / "boards" / board / "memlayout.ld").read_text()
    assert seen == {
        "small_block": "1", "huge_block_refused": "1", "formatted": "1099511627776,2.50",
        "dma_mib": "0" if board == "rp2350" else re.search(r"DMA.*LENGTH = (\d+)", layout)[1],
        "bad_rates_taken": "0", "ticks": "10", "while_masked": "0", "after_unmasking": "1",
        "after_stop": "0", "tick_exception": str(TICK_EXCEPTIONS[board]), "thread_exception": "0",
        "was_interrupted": "1", "same_result": "1",
        "bad_irq_taken": "0", "irqs": "1", "irq_exception": "21",
        "svc_exception": "11", "after_svc": "0",
    }


@pytest.mark.parametrize("target", BOARDS)
def test_warm_reset_keeps_noinit_and_runs_the_hooks_in_order(play, target):
    boot = ["early: data 7", "before main: bss 0", "before main: order 60", "constructor"]
    assert play(target, "reset").console.splitlines() == [
        *boot, *boot, "resumed", "destructor", "exit hook: 0", "firmware: exit status 0"]


@pytest.mark.parametrize("target", ["zynqmp", "armv9-generic"])
def test_second_core(play, target):
    assert values(play(target, "cores")) == {
        "started": "1", "this_core": "0", "other_core": "1", "stacks_apart": "1",
        "bad_cores_taken": "0"}


def test_a_core_that_does_not_answer_is_reported(play):
    """QEMU's Zynq-7000 has only one."""
    assert values(play("zynq7000", "cores"))["started"] == "0"


def test_entry_at_el2(play):
    # With EL2 present, QEMU serves PSCI by SMC, as the ZynqMP's firmware does.
    seen = values(play("zynqmp", "tick cores", RUN_FLAGS="-M virtualization=on"))
    assert (seen["ticks"], seen["other_core"]) == ("10", "1")


def test_paced_console_takes_a_real_uarts_time(play, tmp_path):
    instant = values(play("mps2-an385", "console"))
    paced = values(run_app(tmp_path, "platform", input="console\n", CONFIG_CONSOLE_PACED="y"))
    assert int(instant["hundred_bytes_us"]) < 500 and instant["ready_at_once"] == "1"
    assert int(paced["hundred_bytes_us"]) == pytest.approx(100 * 10 / 115200 * 1e6, rel=0.03)
    assert paced["ready_at_once"] == "0"


@pytest.mark.parametrize("target", ["mps2-an385", "armv9-generic"])
@pytest.mark.parametrize("scenario, status", [("fail", -3), ("abort", 134)])
def test_failure_reaches_make(play, target, scenario, status):
    firmware = play(target, scenario, fails=True)
    assert f"run: the image exited with status {status}\n" in firmware.stderr
    assert firmware.console.endswith(f"exit hook: {status}\nfirmware: exit status {status}\n")
    assert ("no newline" in firmware.console) == (scenario == "fail")


def test_hang_is_cut_short(play):
    firmware = play("mps2-an385", "hang", fails=True, TIMEOUT=1)
    assert "run: the image hung" in firmware.stderr


@pytest.mark.parametrize("target", ARCHITECTURES + ["stm32h743"])
def test_undefined_instruction(play, target):
    firmware = play(target, "undefined", fails=True)
    assert "run: the image faulted: undefined instruction at pc=" in firmware.stderr
    assert int(values(firmware)["pc"], 16) == address_of(firmware, "undefined_here")
    assert "fault hook: r5 55\nfault hook: in a handler 1\n" in firmware.console
    assert "exit hook" not in firmware.console


@pytest.mark.parametrize("target", ARCHITECTURES)
def test_bad_access(play, target):
    firmware = play(target, "nowhere", fails=True)
    seen = values(firmware)
    assert int(seen["pc"], 16) == address_of(firmware, "read_here")
    if target == "mps2-an385":
        assert "unaligned access" in firmware.stderr
    else:
        assert "bad data access" in firmware.stderr and int(seen["address"], 16) == 0xf0000001


@pytest.mark.parametrize("target", ["mps2-an385", "zynq7000", "armv9-generic", "riscv-virt"])
def test_fault_with_no_stack_is_still_reported(play, target):
    firmware = play(target, "stackless", fails=True)
    assert "run: the image faulted" in firmware.stderr
    assert int(values(firmware)["sp"], 16) in (0xf0000000, 0xf000000000)


def test_stack_overflow_is_named(play):
    assert "faulted: stack overflow" in play("mps2-an385", "overflow", fails=True).stderr
