"""Calls rebuilt from instruction trace, against function records and the virtual board."""
import json
import os
import re
from collections import Counter

import pytest

from support.calls import gprof_arcs, graph_arcs, info, report_rows, symbols
from support.captures import (A64_BASE, A64_PROGRAM, ETM4_E, ETM4_N, ETM4_SYNC, ETM4_TRACE_ON,
                              assemble, etm4_address, frames)
from support.firmware import run_app
from support.hardware_trace import TRACE_BOARDS, read_stretches
from support.project import run
from support.traces import A53, write_snapshot

BIG_BUFFER = "--buffer-size 65536"


def run_listed(directory, app, board, flags="", **options):
    listing = directory / "executed.txt"
    firmware = run_app(directory, app, board, OPT="-O2", **options,
                       RUN_FLAGS=f"{BIG_BUFFER} {flags} --executed {listing} --traced-only")
    return ["-e", firmware.elf, firmware.log], read_stretches(listing)[0]


def instructions_by_function(elf, stretch):
    """By the innermost function, inlined or not, as LLVM reads the DWARF."""
    counts = Counter(stretch.traced)
    text = run("llvm-symbolizer", "--output-style=JSON", "-e", elf, *map(hex, counts)).stdout
    totals = Counter()
    for found, count in zip(json.loads(text), counts.values()):
        totals[found["Symbol"][0]["FunctionName"].split(".")[0]] += count
    return totals


@pytest.mark.parametrize("board", TRACE_BOARDS)
@pytest.mark.long
def test_graph_equals_that_of_function_records(tmp_path, board):
    flags = {"OPT": "-O2", "app-cflags": "-fno-inline -fno-optimize-sibling-calls -fno-ipa-icf "
                                         "-DALWAYS_INLINE=static"}
    recorded = run_app(tmp_path / "records", "attribution", board, **flags, CONFIG_TRACE="y")
    traced = run_app(tmp_path / "trace", "attribution", board, **flags, CONFIG_TRACE_ETM="y")
    expected = graph_arcs("-e", recorded.elf, recorded.log)
    instrumented = {callee for _, callee in expected}
    assert len(instrumented) > 12
    arcs = graph_arcs("-e", traced.elf, traced.log)
    assert {arc: count for arc, count in arcs.items() if arc[1] in instrumented} == expected

    dressed = run("log2dress", "-f", "-e", traced.elf, traced.log).stdout
    assert dressed.count(" calls countdown at ") == 6 and "~Z" not in dressed
    run("genprof", "-e", traced.elf, traced.log, cwd=tmp_path)
    assert gprof_arcs(traced.elf, tmp_path / "gmon.out")["main", "dispatch"] == 3


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_tail_calls_veneers_inlining_and_interrupts(tmp_path, board):
    capture, stretch = run_listed(tmp_path, "etm_shapes", board)
    arcs, rows = graph_arcs(*capture), report_rows(*capture)
    expected = {
        ("starts_trace", "leaf"): 1, ("already_running", "leaf"): 1, ("main", "jumps_far"): 1,
        ("jumps_far", "far_away"): 1, ("main", "ping"): 1, ("ping", "pong"): 10,
        ("pong", "ping"): 9, ("main", "host"): 3, ("host", "inlined"): 3, ("inlined", "leaf"): 3,
        ("main", "interrupted"): 1,
    }
    assert {arc: arcs.get(arc) for arc in expected} == expected
    assert [rows[name]["calls"] for name in ("main", "already_running", "on_tick")] == [0, 0, 5]
    assert graph_arcs("--no-inline", *capture)["host", "leaf"] == 3
    assert not [name for name in rows if "_from_" in name or "veneer" in name]

    truth = instructions_by_function(capture[1], stretch)
    for name in "leaf", "far_away", "ping", "pong", "host", "inlined", "on_tick", "interrupted":
        assert rows[name]["self"] == truth[name]
    assert rows["interrupted"]["total"] == truth["interrupted"]
    assert rows["host"]["total"] == truth["host"] + truth["inlined"] + 3 * rows["leaf"]["mean"]
    assert sum(row["self"] for row in rows.values()) == len(stretch.traced)


def test_tasks_keep_their_own_stacks(tmp_path):
    capture, _ = run_listed(tmp_path, "etm_tasks", "stm32h743")
    arcs, rows = graph_arcs(*capture), report_rows(*capture)
    switches = arcs["<PendSV>", "PendSV_Handler"]
    assert switches > 20 and switches == rows["on_tick"]["calls"]
    assert {arc: count for arc, count in arcs.items() if "job" in arc[1] or "job" in arc[0]} == {
        ("main", "first_job"): 6, ("first_job", "shared_work"): 6,
        ("second_task", "second_job"): 6, ("second_job", "shared_work"): 6}
    for job in "first_job", "second_job":
        assert rows[job]["min"] == rows[job]["max"]
    assert rows["second_job"]["total"] == pytest.approx(3 * rows["first_job"]["total"], rel=0.05)


def test_a_return_tells_which_task_resumed(tmp_path):
    capture, stretch = run_listed(tmp_path, "etm_blocking", "stm32h743")
    at = {name: address & ~1 for name, address in symbols(capture[1]).items()}
    tasks = ["main", "light_task", "middle_task", "heavy_task"]
    order = iter([1, 2, 3, 3, 1, 1, 3, 2, 2, 1, 3, 2, 3, 1, 2, 0])
    executed, task = Counter(), "main"
    for address in stretch.traced:
        function = max((start, name) for name, start in at.items() if start <= address)[1]
        if address == at["PendSV_Handler"]:
            task = tasks[next(order)]
        executed["PendSV" if function in ("PendSV_Handler", "choose_task") else task] += 1
    result = run("fwtrace", "report", "--by", "task", "--json", *capture)
    assert {row["task"]: row["self"] for row in json.loads(result.stdout)} == executed
    assert "unknown which task" not in result.stderr
    # Views of totals take the builder's fast path.
    rows = report_rows(*capture)
    assert [rows[name]["total"] for name in tasks[1:]] == [executed[name] for name in tasks[1:]]


def test_a_task_that_blocks_again_before_it_returns_is_unknown(tmp_path):
    capture, _ = run_listed(tmp_path, "etm_blocking", "stm32h743", **{"app-cflags": "-DYIELDS=2"})
    assert "unknown which task resumed" in run("fwtrace", "report", *capture).stderr


def test_cores_that_run_one_context_do_not_share_a_stack(tmp_path):
    """A buffer's sources are not in time order, so a task that moved seems to run on both."""
    start = ETM4_SYNC + ETM4_TRACE_ON + etm4_address(A64_BASE, context_id=7) + ETM4_E
    loop = ETM4_E + etm4_address(A64_BASE + 8) + ETM4_E + ETM4_E
    end = ETM4_E + etm4_address(A64_BASE + 8) + ETM4_N
    turns = [(0x10, loop * 500), (0x11, start + loop * 500 + end)] * 16
    trace = frames((0x10, start), *turns, (0x10, end))
    snapshot = write_snapshot(tmp_path / "two", A53, trace, ids=(0x10, 0x11), framed=True)
    rows = report_rows("-e", assemble(tmp_path, A64_PROGRAM, A64_BASE), snapshot)
    assert rows["step"]["total"] == 2 * rows["step"]["calls"] == 2 * (16 * 1001 + 1)


@pytest.mark.parametrize("board", ["zynqmp", "zynq7000", "beagleboard"])
def test_cycles_are_the_cost_where_traced(tmp_path, board):
    capture, stretch = run_listed(tmp_path, "etm_shapes", board, "--branch-cycles 3",
                                  CONFIG_TRACE_ETM_CYCLE_ACCURATE="y")
    found = info(*capture)
    assert found["unit"] == "cycles"
    assert found["cost"] == pytest.approx(stretch[-1].cycle - stretch[0].cycle, rel=0.1)
    assert found["cost"] > 1.2 * info("--cost", "instructions", *capture)["cost"]
    message = run("fwtrace", "report", "--cost", "time", *capture, status=1).stderr
    assert "CONFIG_TRACE_ETM_TIMESTAMPS" in message


def test_timestamps_give_the_times_that_the_board_counted(tmp_path):
    capture, stretch = run_listed(tmp_path, "etm_shapes", "zynqmp", "--branch-cycles 3",
                                  CONFIG_TRACE_ETM_TIMESTAMPS="y")
    # Only the places of the timestamps come from the trace. The times there are the board's.
    executed, places = 0, []
    for line in run("fwtrace", "flow", *capture).stdout.splitlines():
        executed += line.startswith("insn at")
        if line.startswith("timestamp"):
            places.append(max(executed - 1, 0))
    cycles = stretch[places[-1]].cycle - stretch[places[0]].cycle
    assert cycles > 1.2 * (places[-1] - places[0]) > 100
    ticks, time = info(*capture), info("--timestamp-hz", "1e8", *capture)
    assert (ticks["unit"], time["unit"]) == ("ticks", "ns")
    assert ticks["cost"] == pytest.approx(cycles, abs=4)
    assert time["cost"] == pytest.approx(10 * cycles, abs=40)

    twice = tmp_path / "twice.log"
    twice.write_text(capture[2].read_text() * 2)
    assert info(*capture[:2], twice)["cost"] == 2 * ticks["cost"]


def test_a_log_with_records_and_a_dump_counts_each_call_once(tmp_path):
    firmware = run_app(tmp_path, "attribution", "zynqmp", CONFIG_TRACE="y", CONFIG_TRACE_ETM="y")
    capture = ["-e", firmware.elf, firmware.log]
    assert "--use trace" in run("fwtrace", "report", *capture).stderr
    assert report_rows(*capture)["countdown"]["calls"] == 6
    assert report_rows("--use", "trace", *capture)["countdown"]["calls"] == 6


def test_real_captures_account_for_every_instruction(corpus):
    for name in "TC2", "juno_r1_1", "tc2-ptm-rstk-t32", "armv8_1m_branches", "ete_spec_1":
        found = info("--cost", "instructions", corpus / "snapshots" / name)
        assert found["cost"] == found["instructions"] > 0


def run_counting(*arguments, **variables):
    """Returns the output, and how many ranges the fast path counted."""
    result = run("fwtrace", *arguments,
                 env={**os.environ, "FWTRACE_FAST_PATH_STATS": "1", **variables})
    return result.stdout, int(re.search(r"fast path counted (\d+) range", result.stderr)[1])


def check_fast_path_agrees(*capture):
    rows = report_rows(*capture)
    hottest = max(rows, key=lambda name: rows[name]["calls"])
    for view in ("report --json", "graph --json", "flame --folded", "callgrind",
                 "report --json --depth 3", f"report --json --hide {hottest}",
                 f"flame --folded --function {hottest}"):
        fast, counted = run_counting(*view.split(), *capture)
        assert fast and counted > 0, view
        assert run_counting(*view.split(), *capture, FWTRACE_NO_FAST_PATH="1") == (fast, 0), view


def test_fast_path_on_a_real_program(tmp_path):
    firmware = run_app(tmp_path, "stb-image", "zynqmp", OPT="-O2", CONFIG_TRACE_ETM="y",
                       STB_WIDTH=16)
    assert len(report_rows("-e", firmware.elf, firmware.log)) > 50
    for inlining in [], ["--no-inline"]:
        check_fast_path_agrees(*inlining, "-e", firmware.elf, firmware.log)


@pytest.mark.parametrize("board", ["zynqmp", "zynq7000", "stm32h743"])
def test_fast_path_on_every_shape_of_call(tmp_path, board):
    capture, _ = run_listed(tmp_path, "etm_hot_calls", board)
    rows = report_rows(*capture)
    assert (rows["one_round"]["calls"], rows["longjmp"]["calls"]) == (150, 3)
    assert 3 < rows["on_tick"]["calls"] < 150
    for inlining in [], ["--no-inline"]:
        check_fast_path_agrees(*inlining, *capture)
    assert run_counting("report", "--from", "0", *capture)[1] == 0


@pytest.mark.parametrize("name", ["TC2", "juno_r1_1", "bugfix-exact-match"])
def test_fast_path_on_real_captures(corpus, name):
    check_fast_path_agrees("--cost", "instructions", corpus / "snapshots" / name)


def test_fast_path_counts_cycles_exactly_where_nothing_is_inlined(corpus):
    assert info(corpus / "snapshots" / "TC2")["unit"] == "cycles"
    check_fast_path_agrees(corpus / "snapshots" / "TC2")
