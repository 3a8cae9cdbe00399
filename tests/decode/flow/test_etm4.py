"""ETMv4 and ETE flow, in cases small enough to work out from the architecture."""
import pytest

from support.traces import (A53, ETE, ETM4_SYNC, M33, assemble, check_flow, dump, trace_bytes,
                            write_snapshot)

A64 = """
    nop; bl 1f          /* 1000 */
    cbz x0, 2f          /* 1008 */
    blr x1              /* 100c */
2:  nop; nop; b 2b      /* 1010 */
1:  nop; ret            /* 101c */
    wfi; isb; eret      /* 1024 */
"""
T32 = """
    movs r0, #0; it eq; bxeq lr     /* 1000 */
    bl 1f                           /* 1006 */
    mov.w r0, #1; nop; b .          /* 100a */
1:  nop; bx lr                      /* 1012 */
"""
START = f"""
    {ETM4_SYNC} 01 00 04
    > trace-on
    82 00 08 00 00 31       # address 1000, EL1, AArch64, Non-secure
    > context EL1N 64-bit
"""
M_START = f"""
    {ETM4_SYNC} 01 00
    83 00 10 00 00 00       # address 1000, Thumb
    > context EL0S 32-bit
"""
CALL = "> range 1000 1008 2 A64/4 E direct link"
RETURN = "> range 101c 1024 2 A64/4 E indirect return"
SPECULATIVE = A53.having(TRCIDR8=8, TRCIDR0=0x08000ea1)

CASES = {
    "atoms and every form of address": (A53, f"""
        db                  # E E
        {CALL}
        {RETURN}
        95 02 f7            # short address 1008, E
        > range 1008 100c 1 A64/4 E direct cond
        9a 07 08 00 00 f7
        {RETURN}
        91 d8               # the address before last, N N
        > range 1008 100c 1 A64/4 N direct cond
        > range 100c 1010 1 A64/4 N indirect link
        9d 09 08 00 00 00 00 00 00 db
        > range 1024 102c 2 A64/4 E barrier
        > range 102c 1030 1 A64/4 E indirect eret
        07
        > exception-return
    """),
    "WFI is a waypoint where TRCIDR2 says so": (ETE, """
        95 09 f7
        > range 1024 1028 1 A64/4 E barrier
    """),
    "an exception ends a range early": (A53, f"""
        06 1d 95 01         # IRQ before 1004
        > range 1000 1004 1 A64/4 E
        > exception (IRQ) 14 at 1004
        95 07 f7
        {RETURN}
        06 58 95 04         # a data fault at the target of that return
        > exception (Data Fault) 12 at 1010
    """),
    "no branch lies before an exception's address": (A53, """
        06 1d 95 05
        > gap (image contradicts the trace) at 1000
        > exception (IRQ) 14 at 1014
    """),
    "the return stack": (A53.having(TRCCONFIGR=0x1001), f"""
        fb                  # E E N: the return has no address
        {CALL}
        {RETURN}
        > range 1008 100c 1 A64/4 N direct cond
        f7 95 07 db
        > range 100c 1010 1 A64/4 E indirect link
        {RETURN}
        > range 1010 101c 3 A64/4 E direct
        95 07 db
        {RETURN}
        > gap (return to a call that was not seen)
    """),
    "a call by register takes its target from the stack before it pushes": (
        A53.having(TRCCONFIGR=0x1001), f"""
        f7 95 03 db
        {CALL}
        > range 100c 1010 1 A64/4 E indirect link
        > range 1008 100c 1 A64/4 E direct cond
        95 07 db
        {RETURN}
        > range 1010 101c 3 A64/4 E direct
    """),
    "an indirect branch needs an address": (A53, f"""
        ff
        {CALL}
        {RETURN}
        > gap (image contradicts the trace) at 1020
    """),
    "commit, cancel and mispredict": (SPECULATIVE, f"""
        db 95 02 f7 2d 01   # E E, 1008, E; commit one
        {CALL}
        30                  # the last atom was N
        f7 95 09 02 05      # E, an address and a timestamp
        2e 01               # cancel that atom, and with it the address
        2d 02
        {RETURN}
        > range 1008 100c 1 A64/4 N direct cond
        > timestamp 5
        f7 00 03            # discarded
    """),
    "elements beyond the maximum speculation depth are committed": (A53.having(TRCIDR8=1), f"""
        db
        {CALL}
    """),
    "cycle counts commit": (SPECULATIVE, f"""
        01 09 01 10 db      # threshold 16
        16                  # commit 2, 2 cycles over the threshold
        {CALL}
        {RETURN}
        > cycles 18
        0e 00 81 01
        > cycles 145
        0f 00               # an unknown count
    """),
    "an overflow": (A53, f"""
        00 05
        > gap (trace unit overflow)
        f7 {ETM4_SYNC} 01 00 04 9a 00 08 00 00 f7
        > trace-on
        {CALL}
    """),
    "a bad packet": (A53, f"""
        08
        > gap (bad packet)
        f7 f7 f7 {ETM4_SYNC}
        > gap (no sync point yet) 3
        01 00 82 00 08 00 00 31 f7
        {CALL}
    """),
    "code that the image lacks": (A53, f"""
        9a 00 10 00 00 ff
        > gap (address outside every image) at 2000
        91 f7
        {CALL}
    """),
    "contexts, timestamps and events": (A53, """
        81 f1 07 78 56 34 12 81 31 80
        > context EL1N 64-bit vmid=7 id=12345678
        02 81 01 03 02 05
        > timestamp 129
        > timestamp 130
        75
        > event
        > event 2
    """),
    "conditional instructions and data markers do not disturb the flow": (
        A53.having(TRCCONFIGR=0x10701), f"""
        40 43 44 48 50 01 68 81 01 02 6c 81 01 6d 01 6e 01 20 28 f7
        {CALL}
    """),
    "loads and stores as waypoints are refused": (A53.having(TRCCONFIGR=7), """
        ff
        > gap (code that cannot be followed) at 1000
    """),
    "Q elements": (ETE, f"""
        a5 07 02            # 2 instructions, then 101c
        {CALL}
        a5 04 09
        > unknown-path 9 at 101c
        a5 05 01
        > range 1010 1014 1 A64/4 E
        af 95 00 f7
        > unknown-path at 1014
        {CALL}
    """),
    "a source address skips the branches before it": (ETE, """
        95 02 b4 03
        > range 1008 100c 1 A64/4 N direct cond
        > range 100c 1010 1 A64/4 E indirect link
    """),
    "transactions, reset, markers and instrumentation": (ETE, f"""
        0a f7 0b 0a 06 31 70 f7
        > transaction-start
        {CALL}
        > transaction-commit
        > transaction-start
        > transaction-fail
        88 09 01 07 00 00 00 00 00 00 00 06 01 70
        > timestamp-marker
        > instrumentation 7
        > exception (PE Reset)
    """),
}


@pytest.fixture(scope="module")
def a64(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("a64"), "a64", A64)


@pytest.mark.parametrize("name", CASES)
def test_a64(tmp_path, a64, name):
    unit, script = CASES[name]
    check_flow(tmp_path, unit, a64, START + script)


def test_speculation_from_before_the_sync_point(tmp_path, a64):
    check_flow(tmp_path, SPECULATIVE, a64, f"""
        {ETM4_SYNC} 01 04 02        # two elements are not committed yet
        82 00 08 00 00 31 db 2d 03
        > context EL1N 64-bit
        {CALL}
    """)


def test_a_gap_has_the_offset_of_its_own_atom(tmp_path, a64):
    before = trace_bytes(f"{ETM4_SYNC} 01 00 82 00 08 00 00 31 f7 f7")
    lines = dump(write_snapshot(tmp_path, A53, before + b"\xf7" * 50, a64)).lines
    assert lines[-1] == f"10 gap (image contradicts the trace) at 1020 @{len(before)}"


def test_totals(tmp_path, a64):
    totals = check_flow(tmp_path, A53, a64, """
        11 22
        > gap (no sync point yet) 2
    """ + START + """
        f6 00 05
        > range 1000 1008 2 A64/4 N direct link
        > gap (trace unit overflow)
    """)
    assert totals == {"id": "10", "bytes": "26", "packets": "6", "instructions": "2", "syncs": "1",
                      "overflows": "1", "lost": "2", "mismatches": "1", "no-image": "0-0"}


def test_m_profile_exceptions_and_tail_chaining(tmp_path):
    check_flow(tmp_path, M33, assemble(tmp_path, "t32", T32), M_START + """
        fe
        > range 1000 1006 3 T32/2 N indirect return cond
        > range 1006 100a 1 T32/4 E direct link
        > range 1012 1016 2 T32/2 E indirect return
        05 96 05
        > function-return
        06 1f 96 07 96 09
        > range 100a 100e 1 T32/4 E
        > exception (SysTick) 15 at 100e
        f7 07
        > range 1012 1016 2 T32/2 E indirect return
        > exception-return
        06 d2 10 9b 7f ff ff ff 9b 09 10 00 00 f7 07
        > exception (IRQ9) 521
        > range 1012 1016 2 T32/2 E indirect return
        > exception-return
    """)


def test_a_block_longer_than_the_cache_keeps(tmp_path):
    code = assemble(tmp_path, "a64", ".rept 5000; nop; .endr; ret; nop")
    check_flow(tmp_path, A53, code, START + """
        f7
        > range 1000 5000 4096 A64/4 E
        > range 5000 5e24 905 A64/4 E indirect return
        9a 09 2f 00 00 f7
        > range 5e24 5e28 1 A64/4 E
        > gap (address outside every image) at 5e28
    """)
