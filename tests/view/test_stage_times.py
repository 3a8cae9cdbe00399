"""Stages that have times and no build IDs, traced by the real runtime in host programs."""
import json
import shutil

import pytest

from support.boot import timed_boot
from support.project import run
from support.tracer import ask

MS = 1000000


@pytest.fixture(scope="module")
def boot(tmp_path_factory):
    return timed_boot(tmp_path_factory)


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
