"""The FreeRTOS example on a real kernel, against the kernel's and the firmware's own figures."""
import json
import re

import pytest

from support.browser import browser_or_skip
from support.debian import debian_source
from support.firmware import build_id
from support.page import assert_figures_agree, open_page
from support.project import ROOT, run
from support.tracer import arcs_of, ask
from support.views import folded_stacks

EXAMPLE = ROOT / "integrations/freertos/example"
NS_PER_TICK = 40


@pytest.fixture(scope="module")
def kernel():
    return debian_source("micropython", "trixie") / "ports/cc3200/FreeRTOS/Source"


def boot(directory):
    run(ROOT / "util/demo/rtos-run.sh", directory)
    return directory / "serial.log", directory / "firmware.elf"


def make_and_boot(kernel, directory, flags="", *settings):
    run("make", "-C", EXAMPLE, f"FREERTOS={kernel}", f"O={directory}", f"CFLAGS=-Werror {flags}",
        f"LDFLAGS=-Wl,--build-id={build_id(flags, settings)}", *settings)
    return boot(directory)


@pytest.fixture(scope="module", params=["make", "cmake"])
def capture(request, kernel, tmp_path_factory):
    directory = tmp_path_factory.mktemp("freertos")
    if request.param == "make":
        return make_and_boot(kernel, directory)
    run("cmake", "-S", EXAMPLE, "-B", directory, f"-DFREERTOS={kernel}",
        f"-DCMAKE_C_STANDARD_LIBRARIES=-Wl,--build-id={build_id('cmake')}")
    run("cmake", "--build", directory)
    return boot(directory)


def printed(capture):
    return {name: int(value) for name, value in
            re.findall(r"(?m)^([a-zA-Z ]+): (\d+)$", capture[0].read_text())}


def test_nothing_is_lost_or_late_at_115200_baud(capture):
    assert ask("info", *capture)["gaps"] == 0
    assert printed(capture)["missed cycles"] == 0


def test_shares_match_the_kernels_statistics(capture):
    ticks = {name.split()[-1]: value for name, value in printed(capture).items()
             if name.startswith("ticks in ")}
    rows = {row["task"]: row for row in ask("report", *capture, "--by", "task")}
    assert len(ticks) == 4
    for name, value in ticks.items():
        share = rows[name]["total"] / sum(rows[task]["total"] for task in ticks)
        assert share == pytest.approx(value / sum(ticks.values()), abs=0.01), name


def test_period_and_response_match_the_firmwares_timer(capture):
    figures = printed(capture)
    control = next(task for task in ask("timing", *capture)["tasks"] if task["name"] == "control")
    assert control["period"]["mean"] == pytest.approx(figures["mean period"] * NS_PER_TICK, 0.01)
    assert control["response"]["max"] == pytest.approx(
        figures["longest response"] * NS_PER_TICK, 0.01)


def test_the_inversion_is_named(capture):
    [inversion] = ask("timing", *capture)["inversions"]
    assert [inversion[key] for key in ("waiter", "object", "holder")] == [
        "control", "bus", "logger"]
    assert inversion["worst"]["ran"][0]["name"] == "display"


def test_the_page_leads_to_the_inversion(capture, tmp_path):
    arguments = "-e", capture[1], capture[0]
    with browser_or_skip(tmp_path / "chromium") as browser:
        assert_figures_agree(open_page(browser, tmp_path, *arguments), *arguments)
        browser.click("#worst a")
        assert re.match("Priority inversion: control waited for bus, held by logger.* ran display",
                        browser.text("#caption"))
        assert browser.texts(".lanes .current .name") == ["control", "logger"]
        assert "save_record" in browser.texts("#heap-table a")
        assert not browser.errors


def test_the_leak_is_named(capture):
    [leak] = [row for row in ask("report", *capture, "--by", "object")
              if row.get("caller") == "save_record"]
    assert leak["blocks"] == 5


def crash_rows(capture):
    return [row["text"] for row in ask("tree", *capture)
            if row["kind"].startswith(("crash", "deadlock"))]


def test_the_watchdogs_dump_names_the_deadlock(kernel, tmp_path):
    rows = crash_rows(make_and_boot(kernel, tmp_path, "-DDEADLOCK"))
    assert rows[0] == "watchdog"
    assert "task control: waits for time to pass" in rows
    assert rows[-1] == ("deadlock: display waits for mutex flash, held by logger, "
                        "which waits for mutex settings, held by display")


def test_a_fault_names_its_task(kernel, tmp_path):
    rows = crash_rows(make_and_boot(kernel, tmp_path, "-DBAD_POINTER"))
    assert rows[0] == "bad data access" and rows[1].startswith("in save_record")
    assert "the crash was in task logger" in rows
    assert any("address=0xdeadbee0" in row for row in rows)


def test_samples_name_the_tasks_and_match_the_kernels_statistics(kernel, tmp_path):
    capture = make_and_boot(kernel, tmp_path, "-DSAMPLE -DFWTRACE_SAMPLE_HZ=200")
    ticks = {name.split()[-1]: value for name, value in printed(capture).items()
             if name.startswith("ticks in ")}
    stacks = folded_stacks("-e", capture[1], capture[0])
    assert ask("info", *capture)["gaps"] == printed(capture)["missed cycles"] == 0
    for name, value in ticks.items():
        own = {stack: count for stack, count in stacks.items() if stack[0] == f"[task {name}]"}
        assert {stack[1] for stack in own} == {name.replace("IDLE", "prvIdleTask")}
        assert sum(own.values()) / stacks.total() == pytest.approx(
            value / sum(ticks.values()), abs=0.02), name


def test_the_sampler_gives_a_tasks_fault_its_backtrace(kernel, tmp_path):
    rows = crash_rows(make_and_boot(kernel, tmp_path, "-DSAMPLE -DBAD_POINTER"))
    assert [row.split(" (")[0] for row in rows[:3]] == [
        "bad data access", "in save_record", "called by logger"]
    assert rows[3].startswith("pc=") and "the crash was in task logger" in rows


INSTRUMENT = ("-finstrument-functions "
              "-finstrument-functions-exclude-file-list=FreeRTOS/Source,firmware/trace,board.c")


def test_a_backtrace_ends_where_the_task_would_return_to(kernel, tmp_path):
    rows = crash_rows(make_and_boot(kernel, tmp_path, f"-DBAD_POINTER {INSTRUMENT}"))
    callers = [row.split()[2] for row in rows if row.startswith("called by")]
    assert callers[:2] == ["logger", "prvTaskExitError"]
    assert callers.count("prvTaskExitError") == 3


@pytest.fixture(scope="module")
def waits(kernel, tmp_path_factory):
    return make_and_boot(kernel, tmp_path_factory.mktemp("waits"),
                         f"-DconfigUSE_TICKLESS_IDLE=1 -DINCLUDE_vTaskSuspend=1 {INSTRUMENT}",
                         f"MAIN={ROOT}/tests/real/freertos_waits.c")


def timeline_events(capture, name):
    events = json.loads(run("fwtrace", "timeline", "-e", capture[1], capture[0]).stdout)
    return [event for event in events["traceEvents"] if event.get("name") == name]


def object_row(capture, kind):
    [row] = [row for row in ask("report", *capture, "--by", "object") if row["kind"] == kind]
    return row


def test_a_task_function_has_no_false_caller(waits):
    assert arcs_of(*waits) == {("prvTaskExitError", "high"): 1, ("prvTaskExitError", "low"): 1}
    assert ask("info", *waits)["gaps"] == 0


def test_without_the_code_a_task_functions_caller_is_unknown(waits, tmp_path):
    (tmp_path / "symbols").write_text(run("arm-none-eabi-nm", waits[1]).stdout)
    arcs = arcs_of(waits[0], None, "--symbols", tmp_path / "symbols")
    assert {(caller[:2], callee) for caller, callee in arcs} == {("0x", "high"), ("0x", "low")}


def test_one_notification_comes_and_one_times_out(waits):
    row = object_row(waits, "notification")
    assert [row[key] for key in ("waiter", "waits", "gives", "takes", "failures")] == [
        "high", 2, 1, 1, 1]


def test_a_mutexs_holder_inherits_the_priority_for_the_wait(waits):
    changes = timeline_events(waits, "low priority")
    assert [change["args"]["value"] for change in changes] == [1, 3, 1]
    waited = pytest.approx(printed(waits)["waited"] * NS_PER_TICK, 0.01)
    assert 1000 * (changes[2]["ts"] - changes[1]["ts"]) == waited
    row = object_row(waits, "mutex")
    assert (row["waiter"], row["holder"], row["longest_wait"]) == ("high", "low", waited)


def test_the_core_sleeps_once_in_each_wait(waits):
    _, lent, returned = timeline_events(waits, "low priority")
    first, second, third = timeline_events(waits, "asleep")
    assert first["ts"] + first["dur"] < lent["ts"] < second["ts"]
    assert second["ts"] + second["dur"] == pytest.approx(returned["ts"], abs=1000)
    assert returned["ts"] < third["ts"]


@pytest.mark.parametrize("source", [*sorted(EXAMPLE.glob("*.c")),
                                    ROOT / "tests/real/freertos_waits.c"],
                         ids=lambda source: source.name)
def test_clang_tidy_passes_with_the_kernels_headers(kernel, source):
    headers = run("arm-none-eabi-gcc", "-M", "-include", "newlib.h", "-xc", "/dev/null").stdout
    libc = re.search(r"(\S+)/newlib\.h", headers)[1]
    run("clang-tidy", "--quiet", "--header-filter=/example/", source, "--",
        "--target=thumbv7m-none-eabi", "-isystem", libc, "-isystem", kernel / "include",
        "-isystem", kernel / "portable/GCC/ARM_CM3", f"-I{EXAMPLE}", f"-I{ROOT}/firmware/trace",
        '-DFWTRACE_CONFIG_FILE="trace_options.h"', "-DINCLUDE_vTaskSuspend=1")
