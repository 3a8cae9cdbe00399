"""Every caller, callee, count and line is what the source implies, however it was compiled."""
import re
from collections import Counter

import pytest

from support.calls import gprof_arcs, graph_arcs, trace_on_host
from support.firmware import TEST_APPS, run_app
from support.project import run
from support.tracer import ask

APP = TEST_APPS / "attribution"
LEVELS = ["-O0", "-Os", "-O2", "-O2 -flto"]


def calls_in_source():
    calls = Counter()
    for path in APP.glob("*.c"):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            for caller, callee, count in re.findall(r"(\w+) > (\w+) x(\d+)", line):
                calls[caller, f"{path}:{number}", callee] += int(count)
    return calls


def arcs_in_source():
    arcs = Counter()
    for (caller, _, callee), count in calls_in_source().items():
        arcs[caller, callee] += count
    return dict(arcs)


def below_main(arcs):
    assert sum(count for (_, callee), count in arcs.items() if callee == "main") == 1
    named = Counter()
    for (caller, callee), count in arcs.items():
        if callee != "main":
            named[caller.split(".")[0], callee.split(".")[0]] += count
    return dict(named)


def dressed_calls(elf, log):
    text = run("log2dress", "-f", "-e", elf, log).stdout
    found = re.findall(r"^(\w+) at (\S+) calls (\w+) at ", text, re.MULTILINE)
    return Counter(call for call in found if call[2] != "main")


@pytest.mark.parametrize("board, thumb, level", [
    *(("mps2-an385", "y", level) for level in LEVELS),
    *(("zynq7000", "n", level) for level in LEVELS),
    ("zynq7000", "y", "-O2"),
    ("zynqmp", None, "-O2"),
])
def test_our_runtime(tmp_path, board, thumb, level):
    options = {"CONFIG_THUMB": thumb} if board == "zynq7000" else {}
    firmware = run_app(tmp_path, "attribution", board, OPT=level, CONFIG_TRACE="y", **options)
    assert below_main(graph_arcs("-e", firmware.elf, firmware.log)) == arcs_in_source()
    assert dressed_calls(firmware.elf, firmware.log) == calls_in_source()

    warnings = run("genprof", "-e", firmware.elf, firmware.log, cwd=tmp_path).stderr
    workaround = []
    if "gprof -S" in warnings:
        run("sh", "-c", re.search("nm -n .* >symbols", warnings)[0], cwd=tmp_path)
        workaround = ["-S", tmp_path / "symbols"]
    for gprof in ["gprof", "arm-none-eabi-gprof"][:1 if board == "zynqmp" else 2]:
        arcs = gprof_arcs(firmware.elf, tmp_path / "gmon.out", *workaround, gprof=gprof)
        assert below_main(arcs) == arcs_in_source()


@pytest.mark.parametrize("level", LEVELS)
def test_another_runtime_in_a_build_that_inlines(tmp_path, level):
    """It logs an inlined function with the return address of the function around it."""
    source = f'#include "{APP}/main.c"\n'
    elf, log = trace_on_host(tmp_path, source, *level.split(), APP / "other.c",
                             "--param=max-inline-recursive-depth-auto=0")
    arcs, expected = below_main(graph_arcs("-e", elf, log)), arcs_in_source()
    if level != "-O0":
        # Where countdown was inlined into itself, the log cannot tell that from a new call.
        for found in arcs, expected:
            assert found.pop(("main", "countdown")) + found.pop(("countdown", "countdown")) == 6
    assert arcs == expected


def test_doubt_is_reported(tmp_path):
    elf, log = trace_on_host(tmp_path, """
        static inline __attribute__((always_inline)) void small(void) { }
        void big(void) { small(); }
        void (*volatile table[])(void) = { big, small };
        int main(void) { for (int i = 0; i < 2; i++) table[i](); }
    """)
    assert "in doubt" in run("fwtrace", "report", "-e", elf, log).stderr


THUMB = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3"
A32 = "arm-none-eabi-gcc -marm"


@pytest.mark.parametrize("compiler, last, caller", [
    (THUMB, "bx lr", "task_exit"), (THUMB, "b.w other", "task_exit"), (THUMB, "bl task", "before"),
    (THUMB, "blx r3", "before"), (THUMB, "bl other", None),
    (A32, "bx r3", "task_exit"), (A32, "mov lr, pc; bx r3", "before")])
def test_a_return_address_at_a_functions_first_byte(tmp_path, compiler, last, caller):
    """A kernel gives a task one. So does a call that ends the function before."""
    bodies = {"other": "b .", "task": "b .", "before": f"nop; {last}", "task_exit": "b ."}
    (tmp_path / "a.s").write_text(".syntax unified\n" + "".join(
        f".type {name}, %function\n{name}: {body}\n.size {name}, . - {name}\n"
        for name, body in bodies.items()))
    thumb = "-mthumb" in compiler
    run(*compiler.split(), *["-Wa,-mthumb"] * thumb, "-nostdlib", "-Wl,-e0", "a.s", cwd=tmp_path)
    elf, log = tmp_path / "a.out", tmp_path / "log"
    address = {name: f"0x{int(value, 16) | thumb:08x}" for value, _, name in
               map(str.split, run("arm-none-eabi-nm", "--defined-only", elf).stdout.splitlines())}
    log.write_text(f"~{address['task']}({address['task_exit']})\n")
    assert graph_arcs("-e", elf, log) == {(caller or address["task_exit"], "task"): 1}
    assert ask("info", log, elf)["gaps"] == 0
