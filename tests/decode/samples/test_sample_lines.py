"""S lines that hold bare PCs: their tasks, their losses, and the views."""
import re

import pytest

from support import samples
from support.calls import info, record, report_rows
from support.project import ROOT, run
from support.samples import NO_PC, SET, named, pc
from support.views import folded_stacks, view

HOT, COLD = 0x1000, 0x1010


@pytest.fixture
def save(tmp_path):
    (tmp_path / "names.sym").write_text("00001000 00000010 T hot\n00001010 00000010 T cold\n")

    def write(text):
        (tmp_path / "serial.log").write_text(text)
        return "--symbols", tmp_path / "names.sym", tmp_path / "serial.log"
    return write


def selves(*arguments):
    return {name: row["self"] for name, row in report_rows(*arguments).items()}


def lost(*arguments):
    return [(loss.get("lost"), loss.get("of")) for loss in info(*arguments)["losses"]]


def test_the_example_in_the_manual(save):
    example = re.search(r"~S0000.*", (ROOT / "docs/formats/samples.md").read_text())[0]
    assert selves(*save(example + "\n")) == {"hot": 1, "cold": 1}


def test_samples_need_no_flag_and_count_no_calls(save):
    log = save(samples.log((pc(HOT + 2) * 6 + pc(COLD) * 3 + [(NO_PC, 0, 0)]) * 10))
    assert selves(*log) == {"hot": 60, "cold": 30, "(asleep)": 10}
    assert "from 100 PC samples" in view("report", *log).stderr
    assert {key: info(*log)[key] for key in ("calls", "cost", "unit", "gaps")} == {
        "calls": 0, "cost": 100, "unit": "samples", "gaps": 0}


@pytest.mark.parametrize("command", ["tree", "timeline", "timing"])
def test_views_of_order_refuse(save, command):
    result = run("fwtrace", command, *save(samples.log(pc(HOT))), status=1)
    assert "cannot be made from PC samples" in result.stderr


def test_tasks_and_interrupts(save):
    items = [(SET, 0, 1), *named("worker", 0), *pc(HOT) * 8, *pc(COLD, exception=15),
             (SET, 0, 0xffff), *pc(COLD) * 2]
    assert folded_stacks(*save(samples.log(items))) == {
        ("[task worker]", "hot"): 8, ("[interrupt SysTick]", "cold"): 1,
        ("[task (other tasks)]", "cold"): 2}


def test_records_are_preferred_even_if_they_come_later(save):
    log = save(samples.log(pc(HOT) * 3, samples.BESIDE_CALLS) + record(COLD, HOT + 4))
    assert report_rows(*log)["cold"]["calls"] == 1
    assert "--use samples takes them" in view("report", *log).stderr
    assert selves("--use", "samples", *log) == {"hot": 3}


def test_losses_are_counted_in_samples(save):
    lines = samples.log(pc(HOT) * 30).splitlines(True)
    assert lost(*save("".join(lines[:2] + lines[3:]))) == [(6, "samples")]
    assert lost(*save("".join(lines[2:]))) == [(12, "samples")]
    assert lost(*save("".join(lines[:-1]))) == [(None, None)]
    lines[1] = lines[1].replace("!!", "!#", 1)
    damaged = save("".join(lines))
    assert (lost(*damaged), selves(*damaged)) == ([(6, "samples")], {"hot": 24})
    dropped = save(samples.log(pc(HOT) * 7 + [(SET, 1, 5)] + pc(HOT) * 7))
    assert (lost(*dropped), selves(*dropped)) == ([(5, "samples")], {"hot": 14})


def test_a_repeated_line_counts_once(save):
    lines = samples.log(pc(HOT) * 30).splitlines(True)
    log = save("".join(lines[:3] + lines[1:]))
    assert (lost(*log), selves(*log)) == ([], {"hot": 30})


def test_a_later_version_is_skipped(save):
    log = save(samples.log(pc(HOT)) + samples.line(1, 1, pc(COLD), samples.NEWER))
    assert selves(*log) == {"hot": 1}
    assert "newer version" in view("report", *log).stderr
