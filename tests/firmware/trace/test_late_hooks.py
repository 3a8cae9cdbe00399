"""Hooks placed after inlining: -mfentry on x86, -pg elsewhere, and Clang's flag."""
import re
from collections import Counter
from pathlib import Path

import pytest

from support.firmware import TEST_APPS, run_app
from support.project import ROOT, made_once, run
from support.tracer import arcs_of, ask, rows_of

RUNTIME = ROOT / "firmware" / "trace"
X86 = Path(__file__).parent / "x86"
SHIPPED = TEST_APPS / "tracer_shipped" / "main.c"
FENTRY = ["-pg", "-mfentry", "-minstrument-return=call"]
MODES = {"text": [], "count": ["-DFWTRACE_COUNT=1"],
         "ring": ["-DFWTRACE_RING=1", "-DFWTRACE_CLOCK_TSC=1"]}
TARGETS = {"i386": ["-m32", "-msse2", "-fno-pie", "-no-pie"], "x86-64": ["-fno-pie", "-no-pie"],
           "pie": ["-fpie", "-pie", "-fcf-protection"]}

# What tracer_shipped/main.c implies.
SHIPPED_ARCS = {
    ("main", "first_jump"): 5, ("first_jump", "second_jump"): 5, ("second_jump", "leaf"): 5,
    ("main", "host"): 5, ("host", "leaf"): 10, ("main", "both"): 5, ("both", "leaf"): 5,
}


def below_main(arcs):
    return {arc: calls for arc, calls in arcs.items() if arc[1] != "main"}


@pytest.fixture
def trace(tmp_path, tmp_path_factory):
    """Builds a Linux program and runs it. Returns its log and its ELF."""
    def trace(source, target, mode, hooks=FENTRY, compiler="gcc"):
        flags = ["-O2", "-g", *TARGETS[target]]

        def build_runtime(directory):
            directory.mkdir()
            whole = directory / "whole.c"
            whole.write_text("".join(f'#include "{path}"\n' for path in
                                     [*sorted(RUNTIME.glob("*.c")), X86 / "port.c"]))
            run("gcc", *flags, "-Os", "-g0", f"-I{RUNTIME}", "-DFWTRACE=1", *MODES[mode], "-c",
                whole, cwd=directory)

        runtime = made_once(tmp_path_factory, f"x86-{target}-{mode}", build_runtime)
        run(compiler, *flags, *hooks, "-c", source, "-o", tmp_path / "main.o")
        run("gcc", *flags, "main.o", runtime / "whole.o", "-o", "program", cwd=tmp_path)
        (tmp_path / "log").write_text(run(tmp_path / "program").stdout)
        return tmp_path / "log", tmp_path / "program"
    return trace


BUILDS = [("i386", "ring"), ("i386", "text"), ("x86-64", "ring"), ("pie", "count")]


@pytest.mark.parametrize("target, mode", BUILDS)
def test_fentry_keeps_arguments_and_results(trace, target, mode):
    assert below_main(arcs_of(*trace(X86 / "registers.c", target, mode))) == {
        ("main", name): 1 for name in ("integers", "doubles", "extended", "vectors")}


@pytest.mark.parametrize("target, mode", BUILDS)
def test_fentry_credits_tail_calls_and_inlined_code(trace, target, mode):
    log, elf = trace(SHIPPED, target, mode)
    assert re.search(r"jmp +\w+ <second_jump>", run("objdump", "-d", elf).stdout)
    assert below_main(arcs_of(log, elf)) == SHIPPED_ARCS
    assert ask("info", log, elf)["gaps"] == 0
    assert run("fwtrace", "report", "-e", elf, log).stderr == ""


def test_the_make_variable_keeps_the_hooks_in_a_build_with_lto(trace):
    hooks = run("make", "-f", RUNTIME / "fwtrace.mk", "--eval",
                "show: ; @echo $(FWTRACE_INSTRUMENT_FENTRY)", "-s", "show").stdout.split()
    assert below_main(arcs_of(*trace(SHIPPED, "x86-64", "ring", ["-flto", *hooks]))) == SHIPPED_ARCS


def test_a_tail_call_is_a_return_and_then_a_jump(trace):
    log, elf = trace(SHIPPED, "x86-64", "ring")
    tree = run("fwtrace", "tree", "-e", elf, log).stdout
    column = {name: re.search(rf"(?m)^(.* ){name}\b", tree)[1] for name in
              ("main", "first_jump", "second_jump")}
    assert len(column["main"]) < len(column["first_jump"]) == len(column["second_jump"])


def test_a_split_function_is_counted_as_gcov_counts_it(trace, tmp_path):
    rows = rows_of(*trace(X86 / "split.c", "pie", "count"))
    run("gcc", "--coverage", X86 / "split.c", "-o", "covered", cwd=tmp_path)
    run(tmp_path / "covered")
    counted = run("gcov", "-bt", *tmp_path.glob("*.gcda"), cwd=tmp_path).stdout
    inlined = 2
    assert rows["work"]["calls"] + inlined == int(re.search(r"work called (\d+)", counted)[1])
    assert rows["work.part.0"]["calls"] == 3


def test_clang_after_inlining(trace):
    log, elf = trace(SHIPPED, "x86-64", "ring", ["-finstrument-functions-after-inlining"], "clang")
    assert below_main(arcs_of(log, elf)) == SHIPPED_ARCS


def executed_arcs(elf, executed):
    """Each arrival at the first instruction of one of the app's functions, by where it was from."""
    spans = {}
    for line in run("llvm-nm", "-S", elf).stdout.splitlines():
        words = line.split()
        if len(words) == 4 and any(words[3] in arc for arc in SHIPPED_ARCS):
            start = int(words[0], 16) & ~1
            spans[words[3]] = range(start, start + int(words[1], 16))
    starts = {span.start: name for name, span in spans.items()}
    addresses = [int(line.split()[0], 16) for line in executed.read_text().splitlines()
                 if not line.startswith("#")]
    return Counter((name, starts[to]) for at, to in zip(addresses, addresses[1:]) if to in starts
                   for name, span in spans.items() if at in span)


@pytest.mark.parametrize("board, mode", [("stm32h743", "TEXT"), ("beagleboard", "COUNT"),
                                         ("zynqmp", "TEXT")])
def test_pg_agrees_with_what_executed(tmp_path, board, mode):
    firmware = run_app(tmp_path, "tracer_shipped", board, OPT="-O2", CONFIG_TRACE="y",
                       CONFIG_TRACE_HOOKS_MCOUNT="y", RUNNER="vboard",
                       RUN_FLAGS=f"--executed {tmp_path}/executed", **{f"CONFIG_TRACE_{mode}": "y"})
    found = below_main(arcs_of(firmware.log, firmware.elf))
    assert found == executed_arcs(firmware.elf, tmp_path / "executed") == SHIPPED_ARCS


@pytest.mark.parametrize("rv32", ["n", "y"])
def test_pg_on_risc_v(tmp_path, rv32):
    firmware = run_app(tmp_path, "tracer_shipped", "riscv-virt", OPT="-O2", CONFIG_TRACE="y",
                       CONFIG_TRACE_HOOKS_MCOUNT="y", CONFIG_RV32=rv32)
    assert below_main(arcs_of(firmware.log, firmware.elf)) == SHIPPED_ARCS
    symbols = tmp_path / "System.map"
    symbols.write_text(run("llvm-nm", "-nS", firmware.elf).stdout)
    assert rows_of(firmware.log, None, "--symbols", symbols)["leaf"]["calls"] == 20
