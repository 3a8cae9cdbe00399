"""tree, flame, timeline, diff and the filters, on captures of each kind."""
import csv
import json
import os
import pty
import select
import subprocess
import time
from collections import Counter

import pytest

from support.calls import graph_arcs, record, report_rows
from support.project import BIN
from support.views import folded_stacks, timeline_events, tree_rows, view

SEQUENCE = [("main", 0, 1), ("probe", 1, 1), ("poll_status", 2, 5), ("delay", 3, 5),
            ("calibrate", 1, 1), ("delay", 2, 1)]


@pytest.mark.parametrize("kind", ["ring", "text", "etm"])
def test_tree_is_the_programs_sequence(of, kind):
    rows = tree_rows("--function", "main", "--hide", "puts", "--hide", "load", *of(kind))
    assert [(row["function"], row["depth"], row["calls"])
            for row in rows if row["kind"] == "call"] == SEQUENCE
    # Instruction trace cannot tell whether main printed it.
    assert ("views: starting" in [row.get("text") for row in rows]) == (kind != "etm")
    assert "views: starting" in [row.get("text") for row in tree_rows(*of(kind))]
    assert "views: starting" not in [row.get("text")
                                     for row in tree_rows("--function", "delay", *of(kind))]


@pytest.mark.parametrize("kind", ["ring", "text", "etm"])
def test_views_agree_with_report(of, kind):
    report, calls, weights = report_rows(*of(kind)), Counter(), Counter()
    for row in tree_rows(*of(kind)):
        calls[row.get("function")] += row.get("calls", 0)
    for stack, weight in folded_stacks(*of(kind)).items():
        weights[stack[-1]] += weight
    for name in "main", "probe", "poll_status", "delay", "load":
        assert calls[name] == report[name]["calls"]
        assert weights[name] == report[name].get("self", report[name]["calls"])
    assert report_rows("--depth", 1000, *of(kind)) == report
    assert folded_stacks("--depth", 1000, *of(kind)) == folded_stacks(*of(kind))
    assert folded_stacks(*of(kind), of(kind)[-1]) == (
        folded_stacks(*of(kind)) + folded_stacks(*of(kind)))


@pytest.mark.parametrize("kind, unit", [("ring", "time"), ("text", "calls"),
                                        ("etm", "instructions")])
def test_views_name_their_unit(of, kind, unit):
    assert unit in view("flame", *of(kind)).stdout.split('id="legend"')[1].splitlines()[0]
    assert unit.replace("time", "duration") in view("tree", *of(kind)).stdout.splitlines()[0]
    assert unit.replace("time", "s (") in view("diff", *of(kind), of(kind)[-1]).stdout


@pytest.mark.parametrize("kind, command", [
    ("count", ["tree"]), ("count", ["flame"]), ("count", ["timeline"]), ("text", ["timeline"]),
    ("text", ["report", "--from", "1ms"]), ("count", ["graph", "--depth", "2"])])
def test_what_is_lacking_is_named(of, kind, command, tmp_path):
    (tmp_path / "old").write_text("kept")
    result = view(*command, "-o", tmp_path / "old", *of(kind), status=1)
    assert "CONFIG_TRACE_RING=y" in result.stderr and (tmp_path / "old").read_text() == "kept"


@pytest.mark.parametrize("options", [
    ["--depth", "0"], ["--from", "soon"], ["--from", "2ms", "--to", "1ms"], ["--last", "0"]])
def test_wrong_options(options):
    view("tree", *options, "-", status=2)


def test_a_cost_that_records_lack_is_noted(of):
    assert "CONFIG_TRACE_ETM=y" in view("report", "--cost", "cycles", *of("ring")).stderr
    assert not view("report", "--cost", "time", *of("ring")).stderr


@pytest.mark.parametrize("options", [["--depth", 3], ["--hide", "delay"], ["--function", "probe"],
                                     ["--source", "apps/views"]])
def test_filters_give_the_same_totals_when_they_follow_every_call(of, options):
    every_call = [*options, "--from", 0, *of("etm")]
    assert report_rows(*options, *of("etm")) == report_rows(*every_call)
    assert folded_stacks(*options, *of("etm")) == folded_stacks(*every_call)


def test_filters_in_report_and_graph(of):
    ring = of("ring")
    assert report_rows("--span", "devices", *ring)["delay"]["calls"] == 6
    assert set(graph_arcs("--task", "led*", *ring)) >= {("blink", "delay")}
    assert "load" not in report_rows("--task", "led*", *ring)
    assert set(graph_arcs("--function", "probe", "--depth", 2, *ring)) == {
        ("main", "probe"), ("probe", "poll_status")}
    start = next(row["start"] for row in tree_rows(*ring) if row.get("function") == "load")
    assert report_rows("--from", f"{start / 1000}us", *ring)["delay"]["calls"] == 1
    assert "puts" not in report_rows("--source", "apps/views", *of("etm"))


def test_timeline(of):
    events = timeline_events(*of("ring"))
    seen = {(event["ph"], event["name"]) for event in events}
    assert seen >= {("b", "devices"), ("i", '"ready" <&>'), ("X", 'led "]]>\\'), ("B", "blink")}
    start, end = (event["ts"] for event in events if event["name"] == "load")
    assert (end - start) * 1000 == pytest.approx(report_rows(*of("ring"))["load"]["total"], 0.05)
    assert {"Tasks (1 us = 1 instruction)"} < {
        e["args"]["name"] for e in timeline_events(*of("etm")) if e["name"] == "process_name"}
    timeline_events("--from", 500, "--to", 9000, *of("etm"))


def test_diff_finds_a_known_change(of):
    (_, old_elf, old), (_, new_elf, new) = of("ring"), of("slow")
    both = ["--old-elf", old_elf, "--new-elf", new_elf, old, new]
    rows = {row["function"]: row for row in json.loads(view("diff", "--json", *both).stdout)}
    growth = {name: row["new"]["total"] / row["old"]["total"] for name, row in rows.items()
              if name in ("calibrate", "load")}
    assert growth == pytest.approx({"calibrate": 3, "load": 1}, 0.03)
    assert view("diff", "-e", old_elf, "-e", new_elf, old, new).stdout == view("diff", *both).stdout
    assert view("diff", "--top", 1, *both).stdout.split()[-1] == "delay"
    table = csv.DictReader(view("diff", "--csv", *both).stdout.splitlines())
    assert {row["function"]: int(row["new_calls"]) for row in table}["poll_status"] == 5

    result = view("diff", "--fail-over", "150%", *both, status=3)
    assert "calibrate" in result.stderr and "load" not in result.stderr and result.stdout
    view("diff", "--fail-over", 250, *both)
    view("diff", "--fail-over", 150, "--noise", 90, *both)
    view("diff", "--fail-over", 5, "--old-elf", new_elf, "--new-elf", old_elf, new, old)


def test_diff_of_unlike_captures(of):
    def diff(old, new, **options):
        return view("diff", "--old-elf", of(old)[1], "--new-elf", of(new)[1], of(old)[2],
                    of(new)[2], **options)

    assert "cannot be compared" in diff("ring", "etm", status=1).stderr
    assert "only calls are compared" in diff("count", "ring").stderr
    assert "No function changed" in diff("count", "text").stdout


def test_coreboot_boot(corpus):
    arguments = ["--symbols", corpus / "coreboot/ramstage.sym", corpus / "coreboot/boot.log"]
    arcs = Counter()
    for stack, calls in folded_stacks(*arguments).items():
        arcs[stack[-2:]] += calls
    assert arcs == graph_arcs(*arguments)
    assert sum(row.get("calls", 0) for row in tree_rows(*arguments)) == 9230


def feed_until(process, source, wanted):
    """Sends a record now and then, until `wanted` can be read."""
    seen, deadline = b"", time.monotonic() + 60
    while wanted not in seen:
        assert time.monotonic() < deadline, seen
        process.stdin.write(record(0x2000, 0x1004).encode() * 400)
        process.stdin.flush()
        if select.select([source], [], [], 0.5)[0]:
            seen += os.read(source, 65536)


def test_tree_follows_a_live_log():
    with subprocess.Popen([BIN / "fwtrace", "tree", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        feed_until(process, process.stdout.fileno(), b"2000")
        process.communicate()


def test_progress_shows_on_a_terminal_and_is_wiped():
    screen, terminal = pty.openpty()
    with subprocess.Popen([BIN / "fwtrace", "report", "-"], stdin=subprocess.PIPE, stderr=terminal,
                          stdout=subprocess.PIPE, env={**os.environ, "TERM": "xterm"}) as process:
        feed_until(process, screen, b"MiB read")
        assert b"MiB" not in process.communicate()[0]
    assert select.select([screen], [], [], 10)[0] and b"\r\x1b[K" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
