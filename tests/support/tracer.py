"""Shared by the tests and the benchmark of the function tracer."""
import json

from support.project import run

# What tests/apps/tracer_calls/main.c implies.
TRACER_CALLS_ARCS = {
    ("platform_start", "main"): 1,
    ("main", "outer"): 2,
    ("outer", "inlined"): 4,
    ("outer", "leaf"): 2,
    ("main", "with_array"): 1,
    ("with_array", "inlined"): 1,
    ("main", "recurse"): 1,
    ("recurse", "recurse"): 99,
    ("opted_out", "leaf"): 1,
    ("main", "pause_twice"): 1,
    ("pause_twice", "leaf"): 1,
    ("main", "catcher"): 1,
    ("catcher", "doomed"): 3,
    ("doomed", "thrower"): 3,
    ("catcher", "inlined"): 1,
    ("interrupt_root", "on_tick"): 100,
    ("on_tick", "count_tick"): 100,
}


def ask(command, log, elf=None, *options):
    """The JSON that an fwtrace command gives for a log."""
    image = ("-e", elf) if elf else ()
    return json.loads(run("fwtrace", command, "--json", *image, *options, log).stdout)


def arcs_of(log, elf=None, *options):
    return {(arc["caller"], arc["callee"]): arc["calls"]
            for arc in ask("graph", log, elf, *options) if arc["calls"]}


def rows_of(log, elf=None, *options):
    return {row["function"]: row for row in ask("report", log, elf, *options)}


def calls_lost(info):
    return sum(loss.get("lost", 0) for loss in info["losses"])
