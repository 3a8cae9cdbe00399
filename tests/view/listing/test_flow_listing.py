"""The lines of `fwtrace flow`."""
import csv
import lzma
import re

import pytest

from support.captures import (A64_BASE, A64_PROGRAM, ETM3_E, ETM3_N, ETM3_SYNC, ETM4_E, a64_trace,
                              assemble, etm3_isync, etm4_address, flow)
from support.project import run

THUMB_PROGRAM = """
    .syntax unified
    .thumb
    .global _start
    .type _start, %function
_start:
    ite eq
    addeq r0, #1
    movwne r1, #0x1234
    adds r0, #1
    mrs r2, primask
    .size _start, . - _start
"""


def listed(data, *options):
    return flow(*options, "-", input=data, text=False).stdout.decode().splitlines()


@pytest.fixture
def a64(tmp_path):
    return "--core", "cortex-a53", "-e", assemble(tmp_path, A64_PROGRAM, A64_BASE)


def test_instructions_have_their_function_line_and_disassembly(a64):
    lines = listed(a64_trace(context_id=0x2a), *a64)
    assert lines[:6] == [
        "trace on",
        "context: AArch64, non-secure, EL1, ctxid 2a",
        "trace flow started at 00010000, ctxid 2a",
        "insn at 00010000: d2800060 cond: PASS  _start+0x0  program.s:5  movz x0, #0x3",
        "insn at 00010004: 94000003 cond: PASS  _start+0x4  program.s:6  bl #0x10010",
        "insn at 00010010: d1000400 cond: PASS  step+0x0  program.s:12  sub x0, x0, #1",
    ]
    assert lines[-1].startswith("insn at 00010008: b5ffffe0 cond: FAIL  _start+0x8  program.s:7")


def test_ranges_are_all_that_ranges_prints(a64):
    assert listed(a64_trace(), "--ranges", "--id", "0x1c", *a64)[:3] == [
        "1c 10000 10008 2", "1c 10010 10018 2", "1c 10008 1000c 1"]


def test_events_have_lines_of_their_own(a64):
    irq = b"\x06\x1d" + etm4_address(A64_BASE + 12) + etm4_address(A64_BASE + 16)
    overflow = b"\x00\x05"
    data = a64_trace() + b"\x02\x7b" + irq + ETM4_E + overflow + a64_trace()
    lines = listed(data, *a64, "--reg", "TRCCONFIGR=0x801")
    events = [line for line in lines[3:] if not line.startswith("insn at")]
    assert events[:2] == ["timestamp 123", "exception 14 (IRQ), return address 0001000c"]
    assert re.fullmatch(rf"gap at offset {data.index(overflow)}: .*overflow.*", events[2])


def test_thumb_instructions_in_an_it_block_show_their_condition(tmp_path):
    elf = assemble(tmp_path, ".cpu cortex-m4" + THUMB_PROGRAM, 0x8000, "arm-none-eabi")
    data = ETM3_SYNC + etm3_isync(0x8001) + ETM3_E * 2 + ETM3_N + ETM3_E * 2
    lines = [line for line in listed(data, "--core", "m4", "-e", elf) if line.startswith("insn")]
    assert [re.sub(r"  _start\S+  \S+ ", "", line) for line in lines] == [
        "insn at 00008000: bf0c cond: PASS ite eq",
        "insn at 00008002: 3001 cond: PASS addeq r0, #1",
        "insn at 00008004: f2412134 cond: FAIL movwne r1, #0x1234",
        "insn at 00008008: 3001 cond: PASS adds r0, #1",
        "insn at 0000800a: f3ef8210 cond: PASS mrs r2, primask",
    ]


def test_symbols_stay_text(a64):
    run("aarch64-linux-gnu-objcopy", "--redefine-sym", "step=a\033[2J\nb" + "c" * 5000, a64[-1])
    lines = listed(a64_trace(), *a64)
    assert len(lines) == 16 and all(len(line) < 200 and "\033" not in line for line in lines)


@pytest.mark.parametrize("source", ["10", "11", "12"])
def test_real_etm3_lines_agree_with_ds5(corpus, source):
    directory = corpus / "snapshots/TC2"
    with lzma.open(directory / f"expected/ds5-id{source}.tsv.xz", "rt") as table:
        want = [row for row in csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
                if row[0] == "Instruction"]
    got, previous = [], None
    for line in flow("--id", f"0x{source}", directory).stdout.splitlines():
        if line.startswith("trace flow started"):
            previous = None
        elif match := re.match(r"insn at (\w+): (\w+) cycle: (\d+) cond: (\w+)", line):
            cycle = int(match[3])
            got.append((int(match[1], 16), int(match[2], 16), match[4] == "FAIL",
                        None if previous is None else cycle - previous))
            previous = cycle
    assert len(got) == len(want) > 1000
    for (address, opcode, failed, cycles), row in zip(got, want):
        assert (address, opcode, failed) == (int(row[2][2:], 16), int(row[3], 16), bool(row[7]))
        assert cycles in (None, int(row[4]))
