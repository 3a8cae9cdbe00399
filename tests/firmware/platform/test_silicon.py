"""What a chip demands of start-up code, and that the emulators demand it too."""
import json
import re

import pytest

from support.firmware import run_app, write_app
from support.project import run


@pytest.fixture
def attempt(make_for):
    return lambda board, letter, **options: make_for(board, "run", "silicon", input=letter,
                                                     **options)


@pytest.mark.parametrize("board, runner", [("zynqmp", "vboard"), ("armv9-generic", "qemu")])
@pytest.mark.parametrize("letter", "vw")
def test_aarch64_ram_takes_unaligned_accesses(attempt, board, runner, letter):
    assert "survived 42" in attempt(board, letter, RUNNER=runner).console


@pytest.mark.parametrize("board, runner, letter, offset", [
    ("zynqmp", "vboard", "V", 8), ("zynqmp", "vboard", "W", 1),
    ("zynq7000", "vboard", "w", 1), ("zynq7000", "qemu", "w", 1)])
def test_an_unaligned_access_faults_with_the_mmu_off(attempt, board, runner, letter, offset):
    firmware = attempt(board, letter, RUNNER=runner, fails=True)
    assert "bad data access" in firmware.stderr
    assert int(re.search(r"address=(\w+)", firmware.console)[1], 16) % 16 == offset


def test_only_the_elements_of_an_access_have_to_be_aligned(attempt):
    assert "survived 42" in attempt("zynqmp", "E", RUNNER="vboard").console


def test_traps_that_a_boot_loader_left_at_el2_are_cleared(attempt):
    firmware = attempt("zynqmp", "d", RUN_FLAGS="-M virtualization=on", TIMEOUT=30)
    assert "survived 42" in firmware.console


def test_cores_may_be_numbered_in_aff1(attempt):
    """As core 1, the image uses core 1's stack."""
    firmware = attempt("armv9-generic", "n", RUNNER="vboard", RUN_FLAGS="--reg MPIDR=0x81000100")
    assert "core 1\n" in firmware.console


@pytest.mark.parametrize("idcode", ["0x20036450", "0x10036450"])
def test_the_stm32h7_prepares_its_ram(attempt, idcode):
    assert attempt("stm32h743", "-", RUN_FLAGS=f"--read 0x5c001000={idcode}").stderr == ""


def test_the_model_notices_ram_that_was_not_prepared(attempt):
    firmware = attempt("stm32h743", "-",
                       RUN_FLAGS="--read 0x5c001000=0x10036450 --read 0x51008108=0")
    assert "advice: RAM is used before AXI_TARG7_FN_MOD is 1" in firmware.stderr


PROBE_LEAVES = """
#include "trace/fwtrace.h"

static void spin(void) { for (volatile int n = 0; n < 100; n++); }
void before(void) { spin(); }
void during(void) { spin(); }
void after(void) { spin(); }

int main(void)
{
    before();
    *(volatile unsigned *)0xe000edfc = 0;
    during();
    fwtrace_drain();
    after();
    return 0;
}
"""


def test_a_probe_that_stops_the_dwt_clock_is_named(tmp_path):
    firmware = run_app(tmp_path, write_app(tmp_path / "app", PROBE_LEAVES), "stm32h743",
                       CONFIG_TRACE="y", CONFIG_TRACE_RING="y", CONFIG_TRACE_CLOCK_DWT="y")
    assert firmware.console.count("DEMCR.TRCENA") == 1
    rows = json.loads(run("fwtrace", "report", "--json", "-e", firmware.elf, firmware.log).stdout)
    total = {row["function"]: row["total"] for row in rows}
    assert total["during"] == 0 < total["before"] == pytest.approx(total["after"], rel=0.1)
