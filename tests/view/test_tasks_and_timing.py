"""`timing` and the reports by task and span, against the timeline of the same capture."""
import csv
import json

import pytest

from support.calls import report_rows
from support.views import timeline_events, view


def rows_by(subject, *arguments):
    rows = json.loads(view("report", "--by", subject, "--json", *arguments).stdout)
    table = csv.DictReader(view("report", "--by", subject, "--csv", *arguments).stdout.splitlines())
    assert [(row[subject], int(row["self"])) for row in table] == [
        (row[subject], row["self"]) for row in rows]
    return {row[subject]: row for row in rows}


def test_tasks_share_all_the_time(of):
    tasks = rows_by("task", *of("ring"))
    assert sum(row["share"] for row in tasks.values()) == pytest.approx(100, abs=0.05)
    led = tasks['led "]]>\\']
    assert (led["switches"], led["calls"], led["deepest_stack"]) == (1, 2, 2)
    assert report_rows(*of("ring"))["blink"]["total"] <= led["self"] <= led["total"]
    assert rows_by("task", "--task", "led*", *of("ring")) == {led["task"]: led}


def test_a_deadline_judges_true_time(of):
    begin, end = (event["ts"] for event in timeline_events(*of("ring")) if event["cat"] == "span")
    length = round((end - begin) * 1000)
    assert rows_by("span", *of("ring"))["devices"]["max"] == length
    spans = json.loads(view("timing", "--json", *of("ring")).stdout)["spans"]
    assert [(span["name"], span["response"]["max"]) for span in spans] == [("devices", length)]
    view("timing", "--deadline", f"devices={length}ns", *of("ring"))
    missed = view("timing", "--deadline", f"devices={length - 1}ns", *of("ring"), status=3)
    assert "span devices" in missed.stdout and "deadline missed: span devices" in missed.stderr
    assert "'absent'" in view("timing", "--deadline", "absent=1s", *of("ring"), status=3).stderr
    view("timing", "--deadline", "devices", *of("ring"), status=2)


def test_a_deadline_fails_on_lost_data(of, tmp_path):
    *image, log = of("ring")
    lines = log.read_bytes().splitlines(keepends=True)
    del lines[[i for i, line in enumerate(lines) if line.startswith(b"~R")][-3]]
    (tmp_path / "lossy.log").write_bytes(b"".join(lines))
    gate = "timing", "--deadline", "devices=1s", *image, tmp_path / "lossy.log"
    assert "has lost data" in view(*gate, status=3).stderr
    view(*gate, "--allow-losses")


def test_what_a_capture_lacks_is_named(of):
    assert "without time" in view("timing", *of("text"), status=1).stderr
    assert "without time" in view("report", "--by", "task", *of("count"), status=1).stderr
    assert "no queue" in view("report", "--by", "object", *of("ring"), status=1).stderr
    assert "not seconds" in view("timing", "--deadline", "a=1ms", *of("etm"), status=1).stderr
