"""Debug halts, interrupted instructions and missing branch targets, in every protocol."""
import pytest

from support.traces import A7, A15, A53, ETE, ETM3_SYNC, ETM4_SYNC, M33, assemble, check_flow

ETM4_HALT = f"""
    {ETM4_SYNC} 01 00 82 00 08 00 00 31 f7
    > context EL1N 64-bit
    > range 1000 1008 2 A64/4 E direct
    06 03 95 00
    > exception (Debug Halt) 1 at 1000
    f7 f7 95 00 f7 06 1d 95 00 f7
    > gap (trace while the core was halted)
    04 95 00 f7
    > trace-on
    > range 1000 1008 2 A64/4 E direct
"""
HALTS = {
    "etm3": (A7, "a32", f"""
        {ETM3_SYNC} 08 21 00 10 00 00 88
        > trace-on
        > context S 32-bit
        > range 1000 1008 2 A32/4 E direct
        81 90 80 80 48 02
        > exception (Debug Halt) 1 at 1000
        88 88 01 88
        > gap (trace while the core was halted)
        08 01 00 10 00 00 88
        > trace-on
        > range 1000 1008 2 A32/4 E direct
    """),
    "ptm": (A15, "a32", f"""
        {ETM3_SYNC} 08 00 10 00 00 21 84
        > trace-on
        > context S 32-bit
        > range 1000 1008 2 A32/4 E direct
        81 90 80 80 48 02
        > exception (Debug Halt) 1 at 1000
        84 84 01 84
        > gap (trace while the core was halted)
        08 00 10 00 00 61 84
        > trace-on debug
        > range 1000 1008 2 A32/4 E direct
    """),
    "etm4": (A53, "a64", ETM4_HALT),
    "ete": (ETE, "a64", ETM4_HALT),
}


@pytest.mark.parametrize("name", HALTS)
def test_trace_after_a_debug_halt_is_a_gap(tmp_path, name):
    unit, isa, script = HALTS[name]
    check_flow(tmp_path, unit, assemble(tmp_path, isa, "0: nop; b 0b"), script)


@pytest.mark.parametrize("code, end", [("ldm.w r0, {r1-r8, pc}", "1006 2 T32/4"),
                                       ("pop {r4-r7, pc}", "1004 2 T32/2")])
def test_an_interrupted_instruction_runs_once(tmp_path, code, end):
    totals = check_flow(tmp_path, M33, assemble(tmp_path, "t32", "nop;" + code), f"""
        {ETM4_SYNC} 01 00 83 00 10 00 00 00
        > context EL0S 32-bit
        06 1f 96 02
        > range 1000 1002 1 T32/2 E
        > exception (SysTick) 15 at 1002
        96 00 f7
        > range 1000 {end} E indirect{" return" * code.startswith("pop")}
    """)
    assert totals["mismatches"] == "0"


@pytest.mark.parametrize("unit, start", [(A7, "08 21 00 10 00 00 88"),
                                         (A15, "08 00 10 00 00 21 84")])
def test_a_missing_target_names_the_branch(tmp_path, unit, start):
    check_flow(tmp_path, unit, assemble(tmp_path, "a32", "nop; bx lr"), f"""
        {ETM3_SYNC} {start} 0c 84
        > trace-on
        > context S 32-bit
        > range 1000 1008 2 A32/4 E indirect return
        > event
        > gap (image contradicts the trace) at 1004
    """)
