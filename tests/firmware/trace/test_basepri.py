"""Masking with BASEPRI, on QEMU's Cortex-M3."""
import re

import pytest

from support.firmware import run_app
from support.tracer import arcs_of, ask


@pytest.mark.parametrize("basepri", ["0x40", "0"])
def test_only_primask_delays_an_urgent_interrupt(tmp_path, basepri):
    firmware = run_app(tmp_path, "tracer_basepri", CONFIG_TRACE="y", CONFIG_TRACE_RING="y",
                       CONFIG_TRACE_RING_SIZE=4096, CONFIG_TRACE_BASEPRI=basepri)
    inside, jitter, pended = map(int, re.search(
        r"inside_tracer=(\d+) jitter=(\d+) pended=(\d+)", firmware.console).groups())
    # The jitter is in ticks of SysTick, and an instruction takes 1.6 of them.
    if basepri == "0":
        assert inside == 0 and jitter > 100
    else:
        assert inside > 100 and jitter <= 4
    arcs = arcs_of(firmware.log, firmware.elf)
    assert (arcs["main", "branch"], arcs["branch", "leaf"]) == (500, 1000)
    assert arcs["interrupt_root", "PendSV_Handler"] == pended > 50
    assert ask("info", firmware.log)["gaps"] == 0
