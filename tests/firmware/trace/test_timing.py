"""Ring mode times functions of known cost. QEMU's -icount makes each instruction 64 ns."""
import pytest

from support.firmware import run_app, write_app
from support.project import run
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


SLOW_PATH_APP = """
#include "trace/fwtrace.h"

static void leaf(void) { __asm__ volatile(".rept 100\\nnop\\n.endr"); }
static void middle(void) { leaf(); }

#if !FWTRACE_RING_MIN_NS
#define fwtrace_set_min_ns(ns)
#endif

#define WORK(name) static void name(void) { for (int i = 0; i < 100; i++) middle(); }

WORK(under_pause) WORK(under_hidden_call) WORK(beyond_the_stack)
WORK(all_kept) WORK(all_hidden) WORK(inner_hidden) WORK(outer_hidden) WORK(plain)
WORK(over_threshold) WORK(under_threshold)

static void paused(void) { fwtrace_pause(); under_pause(); fwtrace_resume(); }
static void hidden_call(void) { fwtrace_resume(); under_hidden_call(); }
static void descend(int depth) { depth ? descend(depth - 1) : beyond_the_stack(); }

static void exclude(uintptr_t function)
{
    fwtrace_clear_filters();
    fwtrace_exclude_range(function, function + 2);
}

int main(void)
{
    over_threshold();
    fwtrace_set_min_ns(30000);
    under_threshold();
    fwtrace_set_min_ns(0);
    plain();
    paused();
    fwtrace_pause();
    hidden_call();
    descend(70);
    fwtrace_limit_depth(9);
    all_kept();
    fwtrace_limit_depth(2);
    all_hidden();
    exclude(FWTRACE_ADDRESS(leaf));
    inner_hidden();
    exclude(FWTRACE_ADDRESS(middle));
    outer_hidden();
    return 0;
}
"""


@pytest.mark.parametrize("min_ns", [0, 1])
@pytest.mark.parametrize("board", ["mps2-an385", "riscv-virt", "zynqmp"])
def test_no_threshold_filter_or_pause_changes_a_total(tmp_path, board, min_ns):
    firmware = run_app(tmp_path / "out", write_app(tmp_path / "app", SLOW_PATH_APP), board,
                       CONFIG_TRACE="y", CONFIG_TRACE_RING="y", CONFIG_TRACE_RING_MIN_NS=min_ns)
    rows = rows_of(firmware.log, firmware.elf)
    assert rows["leaf"]["calls"] == rows["middle"]["calls"] == 700 - 100 * min_ns
    assert ask("info", firmware.log).get("hidden_calls", 0) == 200 * min_ns
    plain = rows["plain"]["total"]
    assert 100 < plain / NS_PER_INSTRUCTION / 100 < 115
    names = ["over_threshold", "under_threshold", "paused", "under_hidden_call", "beyond_the_stack",
             "all_kept", "all_hidden", "inner_hidden", "outer_hidden"]
    assert {name: rows[name]["total"] / plain for name in names} == pytest.approx(
        dict.fromkeys(names, 1), abs=0.03)


@pytest.mark.parametrize("before, after, options, is_rough", [
    ("", "", {}, False),
    ("fwtrace_pause()", "fwtrace_resume()", {}, True),
    ("fwtrace_limit_depth(2)", "", {}, True),
    ("fwtrace_limit_depth(9)", "", {"CONFIG_TRACE_RING_FLIGHT_RECORDER": "y"}, True),
    ("fwtrace_limit_depth(2)", "", {"CONFIG_TRACE_RING_MIN_NS": 1}, False),
    ("fwtrace_pause()", "fwtrace_resume()", {"CONFIG_TRACE_RING_SMALL": "n"}, False),
])
def test_the_smallest_ring_says_when_its_times_are_rough(tmp_path, before, after, options,
                                                         is_rough):
    app = write_app(tmp_path / "app", f"""
        #include "trace/fwtrace.h"
        static volatile int total;
        static void leaf(void) {{ total++; }}
        static void work(void) {{ for (int i = 0; i < 2000; i++) leaf(); }}
        int main(void) {{ {before}; work(); {after}; fwtrace_flush(); return 0; }}""")
    firmware = run_app(tmp_path / "out", app, CONFIG_TRACE="y", CONFIG_TRACE_RING="y",
                       **{"CONFIG_TRACE_RING_SMALL": "y", **options})
    notes = run("fwtrace", "report", "-e", firmware.elf, firmware.log).stderr
    assert notes.count("times are rough") == is_rough


@pytest.mark.parametrize("board", ["riscv-virt", "zynqmp"])
def test_a_short_handler_with_the_c_hooks(tmp_path, board):
    app = write_app(tmp_path / "app", """
        #include "platform/tick.h"
        static volatile int ticks;
        static void on_tick(void) { __asm__ volatile(".rept 100\\nnop\\n.endr"); ticks++; }
        int main(void) { tick_start(10000, on_tick); while (ticks < 200); tick_stop(); }""")
    firmware = run_app(tmp_path / "out", app, board, CONFIG_TRACE="y", CONFIG_TRACE_RING="y")
    row = rows_of(firmware.log, firmware.elf)["on_tick"]
    assert 100 < row["self"] / row["calls"] / NS_PER_INSTRUCTION < 110


def test_two_running_cores(tmp_path):
    firmware = run_app(tmp_path, "tracer_cores", "zynqmp")
    info = ask("info", firmware.log)

    assert (info["cores"], info["gaps"]) == (2, 0)
    rows = rows_of(firmware.log, firmware.elf)
    check_self_times(rows, {"first_3000": 300, "second_5000": 300})
    assert rows["in_burst"]["calls"] == 2 * 6000
