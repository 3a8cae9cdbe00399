"""Counts equal the virtual board's list of instructions, as objdump and addr2line place them."""
import re
from collections import Counter, defaultdict

import pytest

from support.firmware import TEST_APPS
from support.hardware_trace import TRACE_BOARDS, run_script, work_image
from support.lines import annotated, read_lcov, view
from support.project import run

WORK = TEST_APPS / "etm_work" / "work.c"
CONDITIONS = "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"
CONDITIONAL_BRANCH = re.compile(
    rf"[ct]bn?z\t|(b\.?|bl|bx|blx)({CONDITIONS})(\.[nw])?\t|"
    rf"(pop|ldm..)({CONDITIONS})(\.w)?\t.*pc}}|(ldr|add|mov)({CONDITIONS})(\.w)?\tpc,")


def instructions_of_work(elf, board):
    """(address, text, line, the copy of its function) for each instruction of work.c."""
    tools = "aarch64-linux-gnu-" if board in ("zynqmp", "armv9-generic") else "arm-none-eabi-"
    listing = run(tools + "objdump", "-dz", "--no-show-raw-insn", elf).stdout
    texts = {int(address, 16): text for address, text in
             re.findall(r"^ *([0-9a-f]+):\t([a-z].*)", listing, re.MULTILINE)}
    places = run("llvm-addr2line", "-fi", "--output-style=LLVM", "-e", elf,
                 input="".join(f"{address:#x}\n" for address in texts)).stdout.split("\n\n")
    for (address, text), place in zip(texts.items(), places):
        function, at, *callers = place.splitlines()
        path, line, _ = at.rsplit(":", 2)
        if path == str(WORK) and int(line):
            yield address, text, int(line), (function, *callers)


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_counts_and_coverage(tmp_path_factory, tmp_path, board):
    elf = work_image(tmp_path_factory, board)
    # Interrupts cut ranges anywhere. The two dumps have to be added up.
    result = run_script(tmp_path, elf, board, ["trace_running 0", "tick 30000", "trace 13",
                                               "trace_dump", "trace 7", "tick 0"])
    steps = [step for stretch in result.stretches[-2:] for step in stretch if step.traced]
    runs = Counter(step.address for step in steps)
    passes = Counter(step.address for step in steps if step.passed)
    assert "wrapped=1" not in result.console and result.stretches[-2].exceptions

    instructions, copies, branches, addresses = Counter(), Counter(), defaultdict(list), {}
    for address, text, line, copy in instructions_of_work(elf, board):
        addresses[address] = runs[address]
        instructions[line] += runs[address]
        copies[line, copy] = max(copies[line, copy], runs[address])
        if CONDITIONAL_BRANCH.match(text):
            ways = [passes[address], runs[address] - passes[address]]
            branches[line] += ways if runs[address] else ["-", "-"]
    counts = {line: sum(count for (at, _), count in copies.items() if at == line)
              for line in instructions}
    assert 0 in counts.values() and max(counts.values()) > 20 and branches

    rows = {line: row for line, row in annotated(result, WORK, "-d").items() if "count" in row}
    assert {int(code["address"], 16): code["count"]
            for row in rows.values() for code in row["code"]} == addresses
    assert {line: row["instructions"] for line, row in rows.items()} == dict(instructions)
    assert {line: row["count"] for line, row in rows.items()} == counts

    coverage = read_lcov(view("coverage", result).stdout)[str(WORK)]
    declared = {line: coverage.functions[name] for name, line in coverage.starts.items()}
    assert coverage.lines == {**declared, **counts}
    assert coverage.branches == branches
    assert coverage.functions["work"] == 2 and coverage.functions["crash"] == 0


@pytest.mark.parametrize("board", ["zynqmp", "zynq7000", "beagleboard"])
def test_cycles_add_up_as_in_the_report(tmp_path_factory, tmp_path, board):
    result = run_script(tmp_path, work_image(tmp_path_factory, board), board,
                        ["trace_running 0", "trace_option cycle_accurate 1", "trace 2"],
                        "--branch-cycles", 3, listing=None)
    total = re.search(r"in (\d+) cycles", view("report", result).stdout)[1]
    assert view("annotate", result).stdout.startswith(f"{total} cycles in all")
    assert f"events: Cycles\nsummary: {total}\n" in view("callgrind", result).stdout
    rows = [row for row in annotated(result, WORK).values() if "count" in row]
    assert sum(row["cost"] for row in rows) > sum(row["instructions"] for row in rows)
