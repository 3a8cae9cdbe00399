"""The FreeRTOS example on a real kernel, against the kernel's and the firmware's own figures."""
import re

import pytest

from support.debian import debian_source
from support.project import ROOT, run
from support.tracer import ask

EXAMPLE = ROOT / "integrations/freertos/example"
NS_PER_TICK = 40


@pytest.fixture(scope="module")
def kernel():
    return debian_source("micropython", "trixie") / "ports/cc3200/FreeRTOS/Source"


def boot(directory):
    run(ROOT / "util/demo/rtos-run.sh", directory)
    return directory / "serial.log", directory / "firmware.elf"


def make_and_boot(kernel, directory, flags=""):
    run("make", "-C", EXAMPLE, f"FREERTOS={kernel}", f"O={directory}", f"CFLAGS=-Werror {flags}")
    return boot(directory)


@pytest.fixture(scope="module", params=["make", "cmake"])
def capture(request, kernel, tmp_path_factory):
    directory = tmp_path_factory.mktemp("freertos")
    if request.param == "make":
        return make_and_boot(kernel, directory)
    run("cmake", "-S", EXAMPLE, "-B", directory, f"-DFREERTOS={kernel}")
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
