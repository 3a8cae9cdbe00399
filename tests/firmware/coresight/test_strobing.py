"""Windows open and close on the right cycles, and carry on across dumps."""
import pytest

from support.hardware_trace import assert_same, function_span

BOARDS = ["zynqmp", "armv9-generic"]
PERIODS = [2, 4, 8, 16, 64, 128, 512, 1024, 4096]
SPIN_CYCLES = 64


def strobe(window, period, select="trace_config select autofdo"):
    return ["trace_running 0", select, f"trace_config set window {window}",
            f"trace_config set period {period}"]


def assert_exact_in_spin(result, stretch, is_on):
    """A window runs on to the next branch, so only code made of branches shows its true edge."""
    spin = function_span(result.elf, "spin")
    after_the_non_branch = spin.start + 4 * (SPIN_CYCLES - 1)
    steps = [step for step in stretch
             if step.address in spin and step.address != after_the_non_branch]
    assert len(steps) > 1000
    assert_same([step.traced for step in steps],
                [is_on(step.cycle - stretch[0].cycle) for step in steps])


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("select, windows", [
    ("trace_config select autofdo", [range(0, 4), range(12, 16), range(24, 28)]),
    ("as_linux", [range(0, 1), range(9, 13), range(21, 25), range(33, 37)]),
])
def test_window_3_and_period_2(on_board, board, select, windows):
    result = on_board(board, [*strobe(3, 2, select), "spin 20"], listing="all")
    stretch = result.stretches[-1]
    assert all(stretch[cycle].traced for window in windows for cycle in window)
    assert_exact_in_spin(result, stretch, lambda cycle: (cycle - windows[-1].start) % 12 < 4)
    assert_same(result.decoded(), stretch.traced)


@pytest.mark.parametrize("preset, period", list(enumerate(PERIODS, 1)))
def test_a_preset_traces_one_part_in_period_plus_one(on_board, preset, period):
    whole = 5001 * (period + 1)
    count = 3 if period < 100 else 1
    result = on_board("zynqmp", ["trace_running 0", f"trace_config select autofdo {preset}",
                                 f"spin {(count * whole + 1000) // SPIN_CYCLES}"])
    stretch = result.stretches[-1]
    cycles = [step.cycle - stretch[0].cycle for step in stretch]
    for start in range(0, count * whole, whole):
        window = [cycle - start for cycle in cycles if start <= cycle < start + whole]
        # One more if the last was not a branch.
        assert window in (list(range(5001)), list(range(5002)))
    assert count * whole in cycles
    assert_same(result.decoded(), stretch.traced)


@pytest.mark.parametrize("board", BOARDS)
def test_the_rhythm_carries_on_across_dumps(on_board, board):
    result = on_board(board, [*strobe(100, 6), *["spin 37", "trace_dump"] * 3], listing="all")
    elapsed = 0
    for stretch in result.stretches[1:]:
        assert_exact_in_spin(result, stretch, lambda cycle: (elapsed + cycle) % 707 < 101)
        elapsed += len(stretch)
        assert elapsed % 707
    assert_same(result.decoded(), [step for part in result.stretches[1:] for step in part.traced])


@pytest.mark.parametrize("board", BOARDS)
def test_windows_decode_to_what_ran_in_them(on_board, board):
    result = on_board(board, [*strobe(100, 3), "tick 200000", "trace 100", "tick 0"])
    assert_same(result.decoded(), result.stretches[-1].traced)
    assert "config=autofdo" in result.console and "config.period=3" in result.console
    result.assert_opencsd_agrees()


@pytest.mark.parametrize("board", BOARDS)
def test_a_configuration_of_the_users_own(on_board, board):
    result = on_board(board, ["trace_running 0", "late 900", "spin 30"], listing="all")
    assert_exact_in_spin(result, result.stretches[-1], lambda cycle: cycle >= 900)
