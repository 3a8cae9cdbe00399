"""The ring and the table give the arcs that text records do, or say what they lost."""
import re

import pytest

from support.firmware import run_app, write_app
from support.project import run
from support.tracer import TRACER_CALLS_ARCS, arcs_of, ask, calls_lost, rows_of


def run_mode(directory, app, mode, board="mps2-an385", **options):
    return run_app(directory, app, board, CONFIG_TRACE="y", **{f"CONFIG_TRACE_{mode}": "y"},
                   **options)


@pytest.mark.parametrize("mode, board, options", [
    ("RING", "mps2-an385", {"OPT": "-O2", "CONFIG_LTO": "y", "CONFIG_INSTRUMENT_PLATFORM": "y"}),
    ("RING", "zynq7000", {"OPT": "-O0"}),
    ("COUNT", "zynqmp", {}),
])
def test_every_arc_is_what_the_source_implies(tmp_path, mode, board, options):
    firmware = run_mode(tmp_path, "tracer_calls", mode, board, **options)
    found = arcs_of(firmware.log, firmware.elf)
    if "CONFIG_INSTRUMENT_PLATFORM" in options:
        assert found["console_write", "console_put"] == len("done\n")
        found = {arc: found[arc] for arc in TRACER_CALLS_ARCS}
    assert found == TRACER_CALLS_ARCS
    assert ask("info", firmware.log)["gaps"] == 0
    assert max(map(len, firmware.console.splitlines())) <= 79


@pytest.mark.long
def test_the_three_modes_agree_on_stb_image(tmp_path):
    found = []
    for mode in ("TEXT", "RING", "COUNT"):
        firmware = run_mode(tmp_path, "stb-image", mode, STB_WIDTH=24, OPT="-O0")
        assert ask("info", firmware.log)["gaps"] == 0
        found.append(arcs_of(firmware.log, firmware.elf))
    assert found[0] == found[1] == found[2]
    assert len(found[0]) > 80 and sum(found[0].values()) > 5000


def test_a_full_table_reports_the_calls_that_it_missed(tmp_path):
    firmware = run_mode(tmp_path, "tracer_calls", "COUNT", CONFIG_TRACE_COUNT_ARCS=7)
    info = ask("info", firmware.log)
    assert info["arcs"] == 7
    assert "table was full" in info["losses"][0]["cause"]
    assert info["calls"] + calls_lost(info) == sum(TRACER_CALLS_ARCS.values())


def test_handlers_that_flood_a_slow_console_do_not_starve_main(tmp_path):
    firmware = run_mode(tmp_path, "tracer_paced", "RING", CONFIG_TRACE_RING_SIZE=2048,
                        **{"app-cflags": "-DSTEPS=300"})
    ticks, ms = map(int, re.search(r"ticks=(\d+) ms=(\d+)", firmware.console).groups())
    info = ask("info", firmware.log)
    rows = rows_of(firmware.log, firmware.elf)

    assert ticks >= ms - 1, "a tick was lost while interrupts were masked"
    assert calls_lost(info) > 0
    assert info["calls"] + calls_lost(info) == 1 + 300 + 2 * ticks
    assert rows["step"]["calls"] == 300
    assert rows["step"]["max"] < 20_000, "sending a line takes 10 ms"


@pytest.mark.parametrize("mode", ["RING", "COUNT"])
def test_flushes_and_a_relocation_add_up_in_every_tool(tmp_path, mode):
    app = write_app(tmp_path / "app", """
        #include "trace/fwtrace.h"
        static volatile int sink;
        static void work(void) { for (int i = 0; i < 5000; i++) sink++; }
        int main(void)
        {
            work();
            fwtrace_flush();
            work();
            fwtrace_relocated();
            work();
            return 0;
        }""")
    firmware = run_mode(tmp_path / "out", app, mode)
    assert "~fwtrace 2 moved" in firmware.console
    assert ask("info", firmware.log)["gaps"] == 0
    assert arcs_of(firmware.log, firmware.elf)["main", "work"] == 3
    assert "main.c:11 calls " in run("log2dress", "-e", firmware.elf, firmware.log).stdout

    run("genprof", "-o", tmp_path / "gmon.out", firmware.log)
    flat = run("arm-none-eabi-gprof", "-bp", firmware.elf, tmp_path / "gmon.out").stdout
    percent, calls = re.search(r"^ *([\d.]+) +[\d.]+ +[\d.]+ +(\d+) .* work$", flat, re.M).groups()
    assert calls == "3" and (mode == "COUNT" or float(percent) > 95)
