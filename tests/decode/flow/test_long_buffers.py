"""Long, damaged and random buffers give one result, however they are fed and threaded."""
import random

import pytest

from support.traces import (A7, A15, A53, ETE, ETM3_SYNC, ETM4_SYNC, M4, M33, assemble, dump,
                            trace_bytes, write_snapshot)

# Every path through these stays inside them, so any atoms are a valid trace.
A64_MAZE = "0: .rept 40; nop; cbz x0, 0b; tbz x0, #0, .+8; nop; .endr; cbz x0, 0b; b 0b"
A32_MAZE = "0: .rept 40; nop; beq 0b; bne .+8; nop; .endr; beq 0b; b 0b"
ETM4_RESTART = ETM4_SYNC + "01 00 82 00 08 00 00 31"
SOUND = {
    "etm4": (A53, "a64", A64_MAZE, ETM4_RESTART, range(0xc0, 0x100)),
    "speculative": (A53.having(TRCIDR8=20), "a64", A64_MAZE, ETM4_RESTART,
                    [*range(0xf6, 0x100), 0x30, 0x34, 0x39]),
    "etm3": (A7.having(ETMCR=0x1000), "a32", A32_MAZE, ETM3_SYNC + "08 21 00 10 00 00",
             [0x84, 0x88, 0xc4, 0xa4, 0xe0]),
    "ptm": (A15, "a32", A32_MAZE, ETM3_SYNC + "08 00 10 00 00 21", range(0x84, 0x100, 2)),
}


def sound_trace(rng, restart, headers, size, period):
    return b"".join(trace_bytes(restart) + bytes(rng.choices(headers, k=period))
                    for _ in range(size // period))


def assert_one_result(snapshot):
    plain = dump(snapshot, "-d")
    for options in ("-t", 2), ("-t", 5, "-c", 777), ("-c", 1), ("-l", "-c", 4999):
        assert dump(snapshot, "-d", *options) == plain
    return plain


@pytest.mark.parametrize("period", [1000, 100000])
@pytest.mark.parametrize("name", SOUND)
def test_sound_trace(tmp_path, name, period):
    unit, isa, maze, restart, headers = SOUND[name]
    trace = sound_trace(random.Random(1), restart, headers, 300000, period)
    result = assert_one_result(write_snapshot(tmp_path, unit, trace, assemble(tmp_path, isa, maze)))
    assert int(result.totals[1]["instructions"]) > 100000
    assert result.totals[1]["lost"] == "0"
    assert int(result.totals[1]["syncs"]) == 300000 // period


def test_a_thread_that_started_from_the_wrong_state_starts_again(tmp_path):
    """The context ID comes only once, so no warm-up can know it."""
    unit, isa, maze, restart, headers = SOUND["etm4"]
    rng = random.Random(2)
    trace = trace_bytes(ETM4_SYNC + "01 00 81 b1 07 00 00 00")
    for _ in range(8):
        trace += sound_trace(rng, restart, headers, 40000, 1000) + trace_bytes("81 30")
    result = assert_one_result(write_snapshot(tmp_path, unit, trace, assemble(tmp_path, isa, maze)))
    contexts = [line for line in result.lines if "context" in line]
    assert len(contexts) == 16 and all("id=7" in line for line in contexts)


def test_more_blocks_than_the_cache_holds(tmp_path):
    count = 300000
    code = assemble(tmp_path, "a64", f".fill {count}, 4, 0x14000001; ret")  # b .+4
    once = trace_bytes(ETM4_RESTART) + b"\xd4" * (count // 24)
    result = assert_one_result(write_snapshot(tmp_path, A53, once * 3, code))
    assert int(result.totals[1]["instructions"]) == 3 * count


@pytest.mark.parametrize("unit", [
    A53.having(TRCCONFIGR=0x11701), M33.having(TRCIDR8=1),
    ETE.having(TRCIDR8=255, TRCIDR0=0x1cea1), ETE.having(TRCIDR8=0xffffffff),
    A7.having(ETMCR=0xd11e), M4, A15.having(ETMCR=0x2000d000),
], ids=lambda unit: unit.core)
def test_noise(tmp_path, unit):
    """Random packets over random code, with sync points often enough to get somewhere."""
    rng = random.Random(3)
    restart = {"ETM3.5": ETM3_SYNC + "08 00 00 00 00 21 00 10 00 00",
               "PTM1.1": ETM3_SYNC + "08 00 10 00 00 21 00 00 00 00 00",
               "ETM4": ETM4_RESTART, "ETE": ETM4_RESTART}[unit.type]
    if unit is M4:
        restart = ETM3_SYNC + "08 21 01 10 00 00"
    trace = b"".join(trace_bytes(restart) + rng.randbytes(rng.randrange(60)) for _ in range(3000))
    snapshot = write_snapshot(tmp_path, unit, trace, rng.randbytes(65536))
    flow = assert_one_result(snapshot).totals[1]
    assert int(flow["instructions"]) > 1000

    listing = dump(snapshot, "-p")
    assert dump(snapshot, "-p", "-c", 1) == listing
    assert b"".join(trace_bytes(line[line.index("[") + 1:line.index("]")].replace("0x", ""))
                    for line in listing.lines) == trace
    for total in "bytes", "packets", "syncs", "overflows", "lost":
        assert listing.totals[1][total] == flow[total]


def test_a_trace_cut_anywhere_gives_the_start_of_its_flow(tmp_path):
    code = assemble(tmp_path, "a64", A64_MAZE)
    trace = trace_bytes(ETM4_RESTART + "fc 02 81 01 9a 00 08 00 00 06 1d 95 01 f7")
    whole = dump(write_snapshot(tmp_path, A53, trace, code)).flow()
    cut_off = 0
    for size in range(12, len(trace)):
        flow = dump(write_snapshot(tmp_path, A53, trace[:size], code)).flow()
        if flow[-1:] == ["gap (packet cut off)"]:
            cut_off += bool(flow.pop())
        assert flow == whole[:len(flow)]
    assert cut_off == 14
