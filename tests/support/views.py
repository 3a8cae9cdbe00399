"""Captures of tests/apps/views, each made once for a test run, and readers of the views."""
import json
from collections import Counter

from support.firmware import run_app
from support.project import made_once, run

RING = {"CONFIG_TRACE": "y", "CONFIG_TRACE_RING": "y", "CONFIG_TRACE_TASKS": 4}
BUILDS = {
    "ring": RING,
    "slow": {**RING, "SLOW": 1},
    "text": {"CONFIG_TRACE": "y"},
    "count": {"CONFIG_TRACE": "y", "CONFIG_TRACE_COUNT": "y"},
    "etm": {"board": "zynqmp", "CONFIG_TRACE_ETM": "y"},
}


def capture(tmp_path_factory, kind):
    """["-e", ELF, LOG]"""
    directory = made_once(tmp_path_factory, f"views-{kind}",
                          lambda path: run_app(path, "views", **BUILDS[kind]))
    return ["-e", directory / "firmware.elf", directory / "serial.log"]


def view(command, *arguments, **options):
    return run("fwtrace", command, *arguments, **options)


def tree_rows(*arguments):
    return json.loads(view("tree", "--json", *arguments).stdout)


def folded_stacks(*arguments):
    stacks = Counter()
    for line in view("flame", "--folded", *arguments).stdout.splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(weight)
    return stacks


def counter_values(events):
    values = {}
    for event in events:
        if event["ph"] == "C":
            values.setdefault(event["name"], []).extend(event["args"].values())
    return values


def timeline_events(*arguments):
    """The events, once they are seen to keep the format's rules."""
    events = json.loads(view("timeline", *arguments).stdout)["traceEvents"]
    named = {(e["pid"], e["tid"]) for e in events if e["name"] == "thread_name"}
    stacks, latest, spans = {}, {}, Counter()
    for event in events:
        thread, phase = (event["pid"], event["tid"]), event["ph"]
        is_of_process = phase == "C" or (phase == "M" and event["name"].startswith("process_"))
        assert (thread in named or is_of_process) and phase in "BEXibeMCsf"
        assert event["cat"] and event["ts"] >= 0
        if phase in "BEX":
            assert event["ts"] >= latest.get(thread, 0) - 1e-6
            latest[thread] = event["ts"] + event.get("dur", 0)
        if phase == "B":
            stacks.setdefault(thread, []).append(event["name"])
        if phase == "E":
            assert stacks[thread].pop() == event["name"]
        if phase in "be":
            spans[event["id2"]["local"], event["name"]] += 1 if phase == "b" else -1
    assert not any(stacks.values()) and not any(spans.values())
    return events
