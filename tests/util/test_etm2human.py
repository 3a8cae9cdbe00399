import pytest

from support.captures import (ETM3_E, ETM3_N, ETM3_SYNC, assemble, etm3_branch, etm3_isync,
                              executed, flow, sysrq_dump)
from support.project import run

# Cycle-accurate P-headers: a cycle and an instruction that passed or failed, and 1 to 8 cycles.
W_E, W_N = b"\x84", b"\xc0"
STOP_MARK = b"\x01\x00\x00"


def waits(count):
    return bytes([0xa0 | (count - 1) << 2])


TRACE = (ETM3_SYNC + etm3_isync(0xc000bf24, 0x1f) + waits(8) + W_E + W_E +
         etm3_branch(0xc000bf3c) + waits(4) + W_N + STOP_MARK + bytes(3))
LISTING = """\
trace flow started at c000bf24, cycle 9, ctxid 1f
insn at c000bf24: X cycle: 9 cond: PASS
insn at c000bf28: X cycle: 10 cond: PASS
insn at c000bf3c: X cycle: 15 cond: FAIL
"""


@pytest.fixture
def etm2human(tmp_path):
    def decode(data, *options, status=0):
        (tmp_path / "trace").write_bytes(data.encode() if isinstance(data, str) else data)
        return run("etm2human", *options, tmp_path / "trace", status=status)
    return decode


def test_arm_code_needs_no_image(etm2human):
    result = etm2human(TRACE, "-C", "-c", "4", "-i")
    assert (result.stdout, result.stderr) == (LISTING, "")


@pytest.mark.parametrize("option", ["-h", "-H"])
@pytest.mark.parametrize("text", [TRACE.hex(), "boot\n" + sysrq_dump(TRACE, "[ 1.25] ")],
                         ids=["bare", "sysrq"])
def test_hex_dumps(etm2human, option, text):
    assert etm2human(text, "-C", "-c4", option).stdout == LISTING


def test_fwtrace_knows_the_drivers_defaults():
    assert flow("-", input=sysrq_dump(TRACE)).stdout.endswith(LISTING)


def test_fwtrace_takes_the_options_from_trace_info():
    plain = ETM3_SYNC + etm3_isync(0x8000, 0) + ETM3_E * 4
    log = "ETMR_CTRL:\t0000c91a\nETMR_CTRL:\t00000440\n" + sysrq_dump(plain)
    assert flow("-", input=log).stdout.endswith("insn at 0000800c: X cond: PASS\n")


def test_reversed_words(etm2human):
    data = b"".join(TRACE[i:i + 4][::-1] for i in range(0, len(TRACE), 4))
    assert "byte-swapped" in etm2human(data, "-C", "-c4", "-i", status=1).stderr
    assert etm2human(data, "-C", "-c4", "-R", "-i").stdout == LISTING


def test_debugging_detail_surrounds_the_same_lines(etm2human):
    lines = etm2human(TRACE, "-C", "-c4", "-D", "15", "-i").stdout.splitlines()
    assert [line for line in lines if line in LISTING] == LISTING.splitlines()
    for detail in "[0x08 0x1f", "context: ", "sync points":
        assert any(detail in line for line in lines)


def test_an_image_gives_opcodes_and_follows_direct_branches(etm2human, tmp_path):
    elf = assemble(tmp_path, ".global _start\n_start: b 1f\nnop\n1: moveq r0, #1\n", 0x8000,
                   "arm-none-eabi")
    assert etm2human(ETM3_SYNC + etm3_isync(0x8000) + ETM3_E + ETM3_N, "-e", elf, "-i").stdout == (
        "trace flow started at 00008000, ctxid 0\n"
        "insn at 00008000: ea000000 cond: PASS\n"
        "insn at 00008008: 03a00001 cond: FAIL\n")


def test_thumb_addresses_are_not_guessed(etm2human):
    result = etm2human(ETM3_SYNC + etm3_isync(0x8001) + ETM3_E * 3, "-i", status=1)
    assert "Thumb" in result.stderr and "-e" in result.stderr and not executed(result.stdout)


def test_addresses_are_not_guessed_without_broadcast(etm2human):
    loop = ETM3_SYNC + etm3_isync(0x8000, reason=0) + ETM3_E * 20
    for options in (), ("--reg", "ETMCR=0"):
        result = etm2human(loop * 3, *options, "-i", status=1)
        assert "broadcast" in result.stderr and not executed(result.stdout)


@pytest.mark.parametrize("options", [(), ("-c", "3", "-i", "x"), ("-i", "x", "-h", "y"),
                                     ("--core", "a53", "-i", "x")])
def test_wrong_calls(options):
    assert "--help" in run("etm2human", *options, status=2).stderr


def test_the_buffer_is_not_replaced(etm2human, tmp_path):
    result = etm2human(TRACE, "-C", "-c4", "-o", tmp_path / "trace", "-i", status=2)
    assert "is an input" in result.stderr and (tmp_path / "trace").read_bytes() == TRACE
