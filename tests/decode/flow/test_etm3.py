"""ETMv3 and PTM flow, in cases small enough to work out from the architecture."""
import pytest

from support.traces import A7, A15, ETM3_SYNC, M4, assemble, check_flow

CODE = """
    mov r0, #0; moveq r1, #0; bl 1f     /* 1000 */
    blx 2f                              /* 100c */
    ldr r0, [r1]; dmb; b .              /* 1010 */
1:  nop; bx lr                          /* 101c */
    .thumb
2:  movs r0, #0; ite eq                 /* 1024 */
    moveq r1, #1; movne.w r1, #2; bx lr /* 1028 */
"""
START = f"""
    {ETM3_SYNC} 08 21 00 10 00 00       # I-sync at 1000, as tracing starts
    > trace-on
    > context S 32-bit
"""
PTM_START = START.replace("08 21 00 10 00 00", "08 00 10 00 00 21")
CYCLE_ACCURATE = 0x1000
BROADCAST = 0x100

ETM3_CASES = {
    "conditions, calls and a change to Thumb": (A7, """
        c4 8c               # E N, E E E
        > range 1000 1008 2 A32/4 N cond
        > range 1008 100c 1 A32/4 E direct link
        > range 101c 1024 2 A32/4 E indirect return
        07 84               # to 100c
        > range 100c 1010 1 A32/4 E direct link
        cc 84 89 90 80 80 08 84
        > range 1024 102e 4 T32/4 N cond
        > range 102e 1030 1 T32/2 E indirect return
        > range 1010 1014 1 A32/4 E
    """),
    "cycles": (A7.having(ETMCR=CYCLE_ACCURATE), """
        a4 84 e0 92 86      # WW, WE, WE, E, WEN
        > range 1000 1004 1 A32/4 E cycles=3
        > range 1004 1008 1 A32/4 E cond cycles=1
        > range 1008 100c 1 A32/4 E direct link cycles=0
        > range 101c 1020 1 A32/4 E cycles=1
        > range 1020 1024 1 A32/4 N indirect return cond cycles=0
        a0 70 81 01 21 00 10 00 00 04 07
        > cycles 1
        > trace-on
        > cycles 129
        > cycles 7
    """),
    "an exception cancels an instruction, whatever comes between": (A7, """
        88 42 05 08 01 08 10 00 00
        89 90 80 80 48 38   # to 1010, data abort, cancel
        > range 1000 1004 1 A32/4 E
        > timestamp 5
        > exception (Data Fault) 12 at 1004
        84 81 90 80 80 48 1d
        > range 1010 1014 1 A32/4 E
        > exception (IRQ) 14 at 1014
        > context N 32-bit
    """),
    "later iterations, which take the fast path": (A7, """
        08 21 25 10 00 00 cc 84 25 c8 88 25 cc 84 25 c8 88 25
        > trace-on
        > range 1024 102e 4 T32/4 N cond
        > range 102e 1030 1 T32/2 E indirect return
        > range 1024 102a 3 T32/2 N cond
        > range 102a 1030 2 T32/2 E indirect return
        > range 1024 102e 4 T32/4 N cond
        > range 102e 1030 1 T32/2 E indirect return
        > range 1024 102a 3 T32/2 N cond
        > range 102a 1030 2 T32/2 E indirect return
        8c c0 89 90 80 80 48 38     # the last instruction is cancelled
        > range 1024 102a 3 T32/2 E cond
        > exception (Data Fault) 12 at 102a
    """),
    "cycles on a later iteration": (A7.having(ETMCR=CYCLE_ACCURATE), """
        88 01 a4 84 a0 84 01
        > range 1000 1004 1 A32/4 E cycles=1
        > range 1004 1008 1 A32/4 E cond cycles=1
        > range 1000 1004 1 A32/4 E cycles=3
        > range 1004 1008 1 A32/4 E cond cycles=2
    """),
    "the older form of exception": (A7, """
        84 89 90 80 80 88
        > range 1000 1004 1 A32/4 E
        > exception (IRQ) 14 at 1004
        84 85 80 80 80 c0   # the vector tells which, and the instruction is cancelled
        > exception (SVC) 10 at 1010
    """),
    "the original branch encoding has seven bits in each byte": (A7, """
        81 50 84
        > gap (address outside every image) at 5000
    """),
    "data trace does not disturb the flow": (A7.having(ETMCR=0xe), """
        84 2a 81 01 34 12 02 2e 81 81 81 81 11 01 02 03 04 6a 7a 05 54 78 07 24 55 50 62 84
        > range 1000 1008 2 A32/4 E cond
    """),
    "an I-sync during a load goes on from its second address": (A7, """
        08 a1 10 10 00 00 0f 84
        > trace-on
        > range 101c 1020 1 A32/4 E
    """),
    "a periodic I-sync that disagrees": (A7, """
        84 08 01 1c 10 00 00
        > range 1000 1004 1 A32/4 E
        > gap (image contradicts the trace) at 1004
    """),
    "an overflow, a VMID, a trigger and Jazelle": (A7, """
        08 41 1c 10 00 00 3c 05 0c
        > gap (trace unit overflow)
        > context S 32-bit vmid=5
        > event
        81 80 80 80 21 84
        > gap (code that cannot be followed) at 8000000
    """),
    "a core that traces each half of a 32-bit Thumb instruction": (A7.having(ETMIDR=0x4100f210), """
        08 21 2b 10 00 00 8c
        > trace-on
        > range 102a 1030 2 T32/2 E indirect return
    """),
    "M-profile exceptions and tail-chaining": (M4, """
        08 21 25 10 00 00 84 af 60 1e
        > trace-on
        > range 1024 1026 1 T32/2 E
        > exception (SysTick) 15 at 1026
        84 76 af 60 b2 01   # the return is overtaken, which cancels only the unstacking
        > range 102e 1030 1 T32/2 E indirect return
        > exception-return
        > exception (IRQ9) 25
        84 76 27
        > range 102e 1030 1 T32/2 E indirect return
        > exception-return
    """),
}

PTM_CASES = {
    "atoms and branch addresses": (A15, """
        84 07 84
        > range 1000 100c 3 A32/4 E direct link
        > range 101c 1024 2 A32/4 E indirect return
        > range 100c 1010 1 A32/4 E direct link
        89 90 80 80 08 80
        > range 1024 1030 5 T32/2 E indirect return
        > range 1010 101c 3 A32/4 E direct
    """),
    "the return stack keeps the instruction set": (A15.having(ETMCR=1 << 29), """
        c0
        > range 1000 100c 3 A32/4 E direct link
        > range 101c 1024 2 A32/4 E indirect return
        > range 100c 1010 1 A32/4 E direct link
        > range 1024 1030 5 T32/2 E indirect return
        > range 1010 101c 3 A32/4 E direct
    """),
    "barriers are waypoints where ETMCCER says so": (A15.having(ETMCCER=1 << 24), """
        08 10 10 00 00 61 84
        > trace-on debug
        > range 1010 1018 2 A32/4 E barrier
    """),
    "a waypoint update before an exception": (A15, """
        72 03 8f 50 1c
        > range 1000 1008 2 A32/4 E
        > exception (IRQ) 14 at 1008
        09 76
        > range 101c 1024 2 A32/4 E indirect return
        > exception-return
    """),
    "PTM 1.0 timestamps are Gray coded": (A15.having(ETMCCER=0x8ea), """
        42 07 42 80 80 80 80 80 80 20
        > timestamp 5
        > timestamp 281474976710655
    """),
}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("a32"), "a32", CODE)


@pytest.mark.parametrize("name", ETM3_CASES)
def test_etm3(tmp_path, code, name):
    unit, script = ETM3_CASES[name]
    check_flow(tmp_path, unit, code, START + script)


@pytest.mark.parametrize("name", PTM_CASES)
def test_ptm(tmp_path, code, name):
    unit, script = PTM_CASES[name]
    check_flow(tmp_path, unit, code, PTM_START + script)


def test_ptm_cycles_and_context_id(tmp_path, code):
    check_flow(tmp_path, A15.having(ETMCR=CYCLE_ACCURATE | 0x4000), code, f"""
        {ETM3_SYNC} 08 00 10 00 00 21 0c 07
        > trace-on
        > cycles 3
        > context S 32-bit id=7
        e8 20 07 14 6e 08
        > range 1000 100c 3 A32/4 E direct link cycles=522
        > range 101c 1024 2 A32/4 E indirect return cycles=5
        > context S 32-bit id=8
    """)


def test_arm_code_with_branch_broadcast_needs_no_image(tmp_path):
    check_flow(tmp_path, A7.having(ETMCR=BROADCAST), b"", START + """
        c4 84 0f 88
        > range 1000 1008 2 A32/4 N unknown
        > range 1008 100c 1 A32/4 E unknown
        > range 101c 1024 2 A32/4 E unknown
        a5 a0 80 80 10 88   # Thumb, whose sizes are not traced
        > gap (address outside every image) at 1024
    """)


def test_without_branch_broadcast_nothing_is_guessed(tmp_path):
    check_flow(tmp_path, A7, b"", START + """
        88
        > gap (address outside every image) at 1000
    """)
