"""Task states, objects and the heap, from the firmware's calls to the host's views."""
import pytest

from support.firmware import run_app
from support.project import ROOT, run
from support.tracer import ask

TRACE = ROOT / "firmware/trace"
FLAGS = [f"-I{TRACE}", "-Wall", "-Wextra", "-Werror", "-DFWTRACE=1", "-DFWTRACE_RING=1",
         "-DFWTRACE_TASKS=2", "-DFWTRACE_KERNEL=1"]


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("kernel"), "tracer_kernel")


def test_a_deadlock_is_named_after_the_ring_has_wrapped(firmware):
    rows = ask("tree", firmware.log, firmware.elf)
    assert any(row["kind"] == "gap" for row in rows)
    assert [row["text"].split(" (")[0] for row in rows
            if row["kind"] in ("crash_task", "crash_task_frame", "deadlock")] == [
        "the crash was in task guard",
        "task red: waits for mutex right, held by blue",
        "in red_waits", "called by main",
        "task blue: waits for mutex left, held by red",
        "in blue_waits", "called by red_waits",
        "deadlock: red waits for mutex right, held by blue, "
        "which waits for mutex left, held by red"]


def test_a_handler_is_named_from_the_vector_table(firmware):
    calls = [row for row in ask("tree", firmware.log, firmware.elf) if row.get("interrupt")]
    assert [(row["function"], row["calls"], "unfinished" in row) for row in calls] == [
        ("PendSV_Handler", 1, False)]


def test_a_value_keeps_its_sign(firmware):
    timeline = run("fwtrace", "timeline", "-e", firmware.elf, firmware.log).stdout
    assert [line for line in timeline.splitlines() if '"offset"' in line and "-7" in line]


@pytest.mark.parametrize("compiler", [
    "arm-none-eabi-gcc -mcpu=cortex-m0 -O0", "arm-none-eabi-gcc -mcpu=cortex-m33 -Os -x c++",
    "clang --target=thumbv7em-none-eabi -Os"])
def test_the_optional_parts_build_without_warnings(compiler, tmp_path):
    sources = [TRACE / f"fwtrace_{name}.c"
               for name in ("fault", "interrupts", "kernel", "objects", "task_dump", "tasks")]
    run(*compiler.split(), *FLAGS, "-mthumb", "-ffreestanding", "-DFWTRACE_FAULT_HANDLER=1",
        "-Wshadow", "-Wundef", "-pedantic", "-c", *sources, cwd=tmp_path)


@pytest.mark.parametrize("dimension, index, expected", [("", "", "taken"), ("[2]", "1", "taken"),
                                                        ("[2]", "0", "failed")])
def test_freertos_notifications_with_and_without_an_index(dimension, index, expected, tmp_path):
    """Release 10.4 added the index. Only the last element is set."""
    (tmp_path / "tasks.c").write_text(f"""
        #include "fwtrace_freertos.h"
        static const struct {{ uint32_t ulNotifiedValue{dimension}; }}
            tcb = {{ {"{ 0, 1 }" if dimension else 1} }}, *const pxCurrentTCB = &tcb;
        #undef FWTRACE_NOTIFY_END
        #define FWTRACE_NOTIFY_END(received) __builtin_puts((received) ? "taken" : "failed")
        int main(void) {{ traceTASK_NOTIFY_TAKE({index}); }}
        """)
    run("gcc", *FLAGS, "tasks.c", "-o", "tasks", cwd=tmp_path)
    assert run(tmp_path / "tasks").stdout.strip() == expected
