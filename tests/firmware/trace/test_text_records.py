"""The default mode on QEMU. Records are resolved with nm here, and not with our host tools."""
import re
from collections import Counter

import pytest

from support.firmware import build_app, run_app, write_app
from support.project import run
from support.tracer import TRACER_CALLS_ARCS

RECORD = re.compile(r"~0x([0-9a-f]+)\(0x([0-9a-f]+)\)\n")


def symbols(elf):
    rows = [line.split() for line in run("llvm-nm", "-S", elf).stdout.splitlines()]
    return [(int(row[0], 16) & ~1, int(row[1], 16), row[3].split(".")[0])
            for row in rows if len(row) == 4 and row[2] in "tTW"]


def arcs(firmware):
    table = symbols(firmware.elf)

    def name(address):
        return next(name for start, size, name in table if start <= address < start + size)

    records = Counter(RECORD.findall(firmware.console))
    found = Counter()
    for (callee, caller), count in records.items():
        found[name((int(caller, 16) & ~1) - 1), name(int(callee, 16) & ~1)] += count
    return found


@pytest.mark.parametrize("board, options", [
    ("mps2-an385", {"OPT": "-O2", "CONFIG_LTO": "y"}),
    ("zynqmp", {}),
])
def test_every_arc_is_what_the_source_implies(tmp_path, board, options):
    firmware = run_app(tmp_path, "tracer_calls", board, CONFIG_TRACE="y", **options)
    assert arcs(firmware) == TRACER_CALLS_ARCS
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", firmware.elf).stdout)[1]
    start = re.match(r"~fwtrace 2 image id=(\w+) sum=\w{4}\n"
                     r"~fwtrace 2 start hook=(\w+) code=(\w{8}) data=(\w{8})\n", firmware.console)
    hook = next(at for at, _, name in symbols(firmware.elf) if name == "__cyg_profile_func_enter")
    assert (start[1], int(start[2], 16) & ~1) == (build_id, hook)
    assert len(start[2]) == (16 if board == "zynqmp" else 8)
    table = run("llvm-nm", firmware.elf).stdout
    for distance, name in (start[3], "fwtrace_identify"), (start[4], "fwtrace_notice_head"):
        address = int(re.search(rf"(\w+) \w {name}$", table, re.M)[1], 16)
        assert (int(start[2], 16) + int(distance, 16)) % 2**32 & ~1 == address & ~1


def test_an_instrumented_console_does_not_recurse(tmp_path):
    firmware = run_app(tmp_path, "tracer_calls", CONFIG_TRACE="y", CONFIG_INSTRUMENT_PLATFORM="y")
    found = arcs(firmware)
    assert found["console_write", "console_put"] == len("done\n")
    assert {arc: found[arc] for arc in TRACER_CALLS_ARCS} == TRACER_CALLS_ARCS


@pytest.mark.parametrize("board", ["mps2-an385", "zynq7000"])
def test_a_tick_does_not_starve_main_on_a_slow_console(tmp_path, board):
    firmware = run_app(tmp_path, "tracer_paced", board, CONFIG_TRACE="y")
    ticks, ms = map(int, re.search(r"ticks=(\d+) ms=(\d+)", firmware.console).groups())
    dropped = sum(map(int, re.findall(r"~fwtrace 2 dropped count=(\d+)\n", firmware.console)))
    found = arcs(firmware)

    assert found["main", "step"] == 100
    assert dropped > 0
    sent = found["interrupt_root", "on_tick"] + found["on_tick", "count_tick"]
    assert sent + dropped == 2 * ticks
    assert ticks >= ms - 1, "a tick was lost while interrupts were masked"
    assert ms < 100 * 2.5 * 2.1 + 50, "a step costs its own record and about one of the backlog"
    assert all(re.fullmatch(r"~0x\w{8}\(0x\w{8}\)|~fwtrace [^~]*|[^~]*", line)
               for line in firmware.console.splitlines())


def test_relocation_is_announced(tmp_path):
    app = write_app(tmp_path / "app", """
        #include "trace/fwtrace.h"
        static void after(void) {}
        int main(void) { fwtrace_relocated(); after(); return 0; }""")
    firmware = run_app(tmp_path / "out", app, CONFIG_TRACE="y")
    start, moved = re.findall(r"~fwtrace 2 \w+ hook.*", firmware.console)
    assert moved == start.replace("start", "moved")
    assert arcs(firmware)["main", "after"] == 1


def test_off_costs_zero_bytes(tmp_path):
    calls = 'fwtrace_pause(); fwtrace_mark("stage"); fwtrace_resume(); fwtrace_flush();'
    images = []
    for body in (calls, ""):
        source = f'#include "trace/fwtrace.h"\nint main(void) {{ {body} }}'
        elf = build_app(tmp_path / "out", write_app(tmp_path / "app", source)).elf
        assert not re.search("fwtrace|__cyg_profile", run("llvm-nm", elf).stdout)
        images.append(run("llvm-size", elf).stdout)
    assert images[0] == images[1]
