"""Stages that have times and no build IDs, traced by the real runtime in host programs."""
import json
import shutil

import pytest

from support.calls import compile_source
from support.project import ROOT, run
from support.tracer import ask

RUNTIME = ROOT / "firmware/trace"
FLAGS = ("-DFWTRACE=1", "-DFWTRACE_RING=1", f"-I{RUNTIME}", "-fno-pie")
MS = 1000000

# The clock counts microseconds, starts at argv[1] milliseconds, and moves only in the functions.
SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#include "fwtrace.h"
#include "fwtrace_port.h"

static uint32_t now;

FWTRACE_SKIP void fwtrace_port_write(const char *at, size_t size) { fwrite(at, 1, size, stdout); }
FWTRACE_SKIP uint32_t fwtrace_port_clock(void) { return now; }
FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void) { return 0; }

void calibrate(void) { now += 2000; }
void work(void) { now += WORK_MS * 1000; }

FWTRACE_SKIP int main(int argc, char **argv)
{
    now = atoi(argv[1]) * 1000;
    fwtrace_start(1000000);
    calibrate();
    work();
    fwtrace_flush();
}
"""


class Boot:
    """The loader runs from 5 to 37 ms, and the kernel from 50 to 53 ms.

    Their functions are at the same addresses, so only the notices can tell them apart: the kernel
    has padding inside the runtime, which changes the distances that its notices give.
    """

    def __init__(self, directory):
        run("gcc", "-c", *FLAGS, *sorted(RUNTIME.glob("*.c")), cwd=directory)
        notice = directory / "fwtrace_notice.o"
        objects = sorted(set(directory.glob("*.o")) - {notice})

        def link(name, work_ms, padding):
            main = compile_source(directory, f"{name}.o", SOURCE, "-c", *FLAGS,
                                  "-finstrument-functions", f"-DWORK_MS={work_ms}")
            run("gcc", "-no-pie", "-Wl,--build-id=none", main, *objects, "-x", "assembler", "-",
                "-x", "none", notice, "-Wa,--noexecstack", "-o", directory / name,
                input=f".skip {padding}\n")
            return directory / name

        self.loader, self.kernel = link("loader", 30, 16), link("kernel", 1, 80)
        self.images = "-e", self.kernel, "-e", self.loader
        self.log = directory / "boot.log"
        self.log.write_text(run(self.loader, 5).stdout + run(self.kernel, 50).stdout)


@pytest.fixture(scope="module")
def boot(tmp_path_factory):
    return Boot(tmp_path_factory.mktemp("stage_times"))


def test_the_breakdown_has_times_and_the_untraced_time_between(boot):
    assert [(row["stage"], row["start"], row["duration"], row["self"], row["untraced_before"])
            for row in ask("report", boot.log, None, "--by", "stage", *boot.images)] == [
        ("loader", 5 * MS, 32 * MS, 32 * MS, 5 * MS), ("kernel", 50 * MS, 3 * MS, 3 * MS, 13 * MS)]
    text = run("fwtrace", "report", "--by", "stage", *boot.images, boot.log).stdout
    assert [" ".join(line.split()) for line in text.splitlines()[-4:]] == [
        "0 ns 5.000 ms - - (untraced)",
        "5.000 ms 32.00 ms 32.00 ms 91.4% 2 loader",
        "37.00 ms 13.00 ms - - (untraced)",
        "50.00 ms 3.000 ms 3.000 ms 8.6% 2 kernel"]


def test_the_timeline_has_a_row_of_stages(boot):
    events = json.loads(run("fwtrace", "timeline", *boot.images, boot.log).stdout)["traceEvents"]
    [row] = [(event["pid"], event["tid"]) for event in events
             if event["name"] == "thread_name" and event["args"]["name"] == "stages"]
    assert [(event["name"], event["ts"], event["dur"]) for event in events
            if event["ph"] == "X" and (event["pid"], event["tid"]) == row] == [
        ("[untraced]", 0, 5000), ("loader", 5000, 32000), ("[untraced]", 37000, 13000),
        ("kernel", 50000, 3000)]
    assert [event["ts"] for event in events if (event["name"], event["ph"]) == ("work", "B")] == [
        7000, 52000]


def test_a_notice_picks_its_elf_where_the_records_cannot(boot):
    def address(elf, name):
        return next(line.split()[0] for line in run("nm", elf).stdout.splitlines()
                    if line.endswith(f" {name}"))

    for name in "calibrate", "work", "__cyg_profile_func_enter":
        assert address(boot.loader, name) == address(boot.kernel, name)
    log = boot.log.read_text()
    assert log.count("~fwtrace 2 start ") == 2 and " id=" not in log
    for first, second in (boot.loader, boot.kernel), (boot.kernel, boot.loader):
        assert {row["stage"]: row["self"] for row in ask("report", boot.log, first, "-e", second)
                if row["function"] == "work"} == {"loader": 30 * MS, "kernel": 1 * MS}


def test_an_elf_is_not_used_for_a_stage_whose_notice_rules_it_out(boot):
    assert [(row["stage"], row["self"]) for row in ask("report", boot.log, boot.kernel)
            if row["function"] == "work"] == [("kernel", 1 * MS)]


def test_two_elfs_that_fit_a_notice_are_refused(boot, tmp_path):
    copy = shutil.copy(boot.kernel, tmp_path / "copy")
    line = [number for number, text in enumerate(boot.log.read_text().splitlines(), 1)
            if " start " in text][1]
    assert f"line {line}: both {boot.kernel} and {copy} fit" in run(
        "fwtrace", "report", *boot.images, "-e", copy, boot.log, status=1).stderr
