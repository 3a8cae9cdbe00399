"""Ring mode times functions of known cost. QEMU's -icount makes each instruction 64 ns."""
import pytest

from support.firmware import run_app
from support.tracer import ask, rows_of

NS_PER_INSTRUCTION = 64


def known_cost(name):
    return pytest.approx(int(name.rsplit("_", 1)[1]) * NS_PER_INSTRUCTION, rel=0.02)


def check_self_times(rows, calls):
    for name, count in calls.items():
        assert rows[name]["calls"] == count, name
        assert rows[name]["self"] / count == known_cost(name), name


@pytest.mark.parametrize("clock", ["TIMER", "SYSTICK"])
def test_interrupts_tasks_a_wrap_and_a_rate_change(tmp_path, clock):
    firmware = run_app(tmp_path, "tracer_timing", **{f"CONFIG_TRACE_CLOCK_{clock}": "y"})
    rows = rows_of(firmware.log, firmware.elf)

    assert ask("info", firmware.log)["gaps"] == 0
    check_self_times(rows, {
        "leaf_1000": 800, "parent_20000": 20, "long_100000": 20, "sends_10000": 20,
        "red_50000": 10, "blue_30000": 20, "slow_clock_20000": 10,
        "handler_4000": rows["on_tick"]["calls"]})
    # Every single call, and so also those that met the wrap or were preempted most.
    for name in ("long_100000", "red_50000", "blue_30000", "slow_clock_20000"):
        assert [rows[name]["min"], rows[name]["max"]] == [known_cost(name)] * 2, name
    assert rows["parent_20000"]["mean"] == known_cost("with its leaves_60000")
    assert rows["vTaskSwitchContext"]["calls"] > 100
    switches = {row["text"] for row in ask("tree", firmware.log, firmware.elf)
                if row["kind"] == "switch"}
    assert {"task red", 'task a rather long name, in "quotes"'} <= switches
    assert rows["main"]["self"] < 1000 * NS_PER_INSTRUCTION, "setting SysTick up took no time"


def test_two_running_cores(tmp_path):
    firmware = run_app(tmp_path, "tracer_cores", "zynqmp")
    info = ask("info", firmware.log)

    assert (info["cores"], info["gaps"]) == (2, 0)
    rows = rows_of(firmware.log, firmware.elf)
    check_self_times(rows, {"first_3000": 300, "second_5000": 300})
    assert rows["in_burst"]["calls"] == 2 * 6000
