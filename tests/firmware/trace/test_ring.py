"""The ring in a host program with an exact clock: time, threshold, memory, senders and RTT."""
import json
import re
import socket
import struct
import subprocess
import threading

import pytest

from support.project import ROOT, run
from support.tracer import ask, calls_lost, rows_of

RUNTIME = ROOT / "firmware/trace"
DRAM_SIZE = 100000  # what the scenario "dumped" writes after its notices
BUILDS = {
    "stream": "CLOCK_BITS=64 TASKS=2 RING_SIZE=4096 RING_MIN_NS=0",
    "one task": "TASKS=1 RING_MIN_NS=1000",
    "totals": "RING_MIN_NS=1000 RING_TOTALS=64",
    "few totals": "RING_MIN_NS=1000 RING_TOTALS=2",
    "recorder": "TASKS=2 RING_SIZE=4096 RING_FLIGHT_RECORDER=1",
    "memory": "TASKS=2 RING_SIZE=2048 RING_FLIGHT_RECORDER=1 RING_PORT_MEMORY=1 STACK_DEPTH=8",
    "rtt": "TASKS=2 RTT=1 RING_SIZE=2048",
    "small": "TASKS=2 RTT=1 RING_SIZE=2048 RING_SMALL=1",
    "small console": "TASKS=2 RING_SIZE=4096 RING_SMALL=1",
    "segger": "TASKS=2 RTT=1 RING_SIZE=2048 RTT_CHANNEL=1",
}


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    """Runs a scenario of hosted.c once for each start time. Gives its output and its ELF."""
    directory = tmp_path_factory.mktemp("hosted")
    whole = directory / "whole.c"
    whole.write_text("".join(f'#include "{path}"\n' for path in sorted(RUNTIME.glob("*.c"))))

    def play(build, name, *starts):
        elf, log = directory / build, directory / f"{build}-{name}.log"
        if not elf.exists():
            run("gcc", "-g", "-no-pie", "-fno-pie", "-finstrument-functions", f"-I{RUNTIME}",
                *(f"-DFWTRACE{option}" for option in ["=1", "_RING=1"]),
                *(f"-DFWTRACE_{option}" for option in BUILDS[build].split()),
                ROOT / "tests/firmware/trace/hosted.c", whole, "-o", elf)
        log.write_bytes(b"".join(subprocess.check_output([elf, name, str(start)], timeout=60)
                                 for start in starts or [0]))
        return log, elf
    return play


def starts_of(function, capture):
    """In ns."""
    timeline = json.loads(run("fwtrace", "timeline", "-e", capture[1], capture[0]).stdout)
    events = timeline["traceEvents"] if isinstance(timeline, dict) else timeline
    return sorted(round(event["ts"] * 1000) for event in events
                  if event["name"] == function and event["ph"] in "BX")


def texts_of(capture):
    return [row["text"] for row in ask("tree", *capture)
            if "text" in row and row["kind"] not in ("stage", "untraced")]


def test_ten_seconds_at_3_ghz(scenario):
    capture = scenario("stream", "ten_seconds", 2**40)
    assert rows_of(*capture)["spend"]["self"] == pytest.approx(10e9, abs=1)
    assert starts_of("quick", capture)[-1] == pytest.approx(2**40 + 10e9 + 299 * 100 / 3, abs=2)
    assert max(map(len, capture[0].read_text().splitlines())) <= 79


def test_one_clock_runs_through_stages_until_it_is_reset(scenario):
    capture = scenario("stream", "one_call", 1000, 500_003_000, 700)
    assert starts_of("spend", capture) == [1000, 500_003_000, 500_005_000 + 700]
    assert ask("info", *capture)["cost"] == 3 * 2000


def test_a_wrapped_ring_starts_at_its_uptime_and_keeps_its_names(scenario):
    start = 2**32 - 1_000_000  # the 32-bit clock wraps in the part that is overwritten
    capture = scenario("recorder", "many_calls", start)
    info = ask("info", *capture)
    assert info["calls"] + calls_lost(info) == 400 * 11 and calls_lost(info) > 4000
    assert starts_of("slow", capture)[-1] == start + 399 * 6000
    assert "task the first task" in texts_of(capture)


@pytest.mark.parametrize("first, count", [(0, 9), (20, 1), (21, 2), (30, 40), (17, 300)])
def test_lines_after_a_gap_keep_their_times_and_counts(scenario, tmp_path, first, count):
    log, elf = scenario("stream", "many_calls", 2**33)
    lines = [line for line in log.read_text().splitlines(True) if line.startswith("~R")]
    cut = tmp_path / "cut.log"
    cut.write_text("".join(lines[:first] + lines[first + count:]))
    info = ask("info", cut)
    assert (info["calls"] + calls_lost(info), info["gaps"]) == (400 * 11, 1)
    starts = starts_of("slow", (cut, elf))
    assert set(starts) <= {2**33 + 6000 * n for n in range(400)} and len(set(starts)) == len(starts)
    assert starts[-1] == 2**33 + 6000 * 399


def test_unknown_kinds_of_note_are_skipped(scenario):
    capture = scenario("stream", "unknown_notes")
    assert texts_of(capture) == ["known"]
    assert (ask("info", *capture)["gaps"], starts_of("quick", capture)) == (0, [0, 100])


def test_short_calls_are_hidden_and_their_time_stays_with_the_caller(scenario):
    log, elf = scenario("one task", "threshold")
    rows, info = rows_of(log, elf), ask("info", log)
    assert "quick" not in rows and rows["urgent"]["calls"] == 3
    assert (rows["slow"]["calls"], rows["slow"]["self"]) == (100, 100 * 6000)
    assert (info["min_ns"], info["hidden_calls"], info["gaps"]) == (1000, 1005, 0)
    assert "at least 1000 ns, which hid 1005 calls" in run("fwtrace", "flame", log).stderr
    assert f"{log.stat().st_size / 11520:.2f} s at 115200" in run("fwtrace", "info", log).stdout
    assert info["log_bytes"] == log.stat().st_size
    assert info["seconds_at_115200"] == pytest.approx(log.stat().st_size / 11520, abs=0.0005)


def test_coverage_says_why_a_function_that_ran_may_show_as_not_reached(scenario):
    for build, name, is_hidden in ("one task", "threshold", True), ("stream", "one_call", False):
        log, elf = scenario(build, name)
        notes = run("fwtrace", "coverage", "--summary", "-e", elf, log).stderr
        assert ("the threshold hid short calls" in notes) == is_hidden
        assert "does not show which functions are instrumented" in notes


@pytest.mark.parametrize("build", ["totals", "few totals"])
def test_totals_give_a_report_the_calls_that_the_threshold_hid(scenario, build):
    log, elf = scenario(build, "short_calls")
    rows = rows_of(log, elf)
    assert {name: (row["calls"], row["self"], row["total"]) for name, row in rows.items()
            if row["calls"]} == {
        "slow": (110, 120 * 5000, 120 * 6000),
        "nested": (136, 136 * 10, 136 * 110),
        "quick": (1236, 1336 * 100, 1336 * 100),
        "urgent": (500000, 500000 * 300, 500000 * 300)}
    assert rows["nested"]["max"] == 101 * 110 and not {"min", "mean"} & rows["nested"].keys()
    assert log.stat().st_size < 10000
    assert run("fwtrace", "report", "-e", elf, log).stderr.endswith("the firmware's totals\n")
    filtered = run("fwtrace", "report", "-e", elf, "--function", "slow", log)
    assert "quick" not in filtered.stdout and "callers' self time here" in filtered.stderr


def test_totals_that_were_cut_off_get_a_note(scenario, tmp_path):
    log, elf = scenario("totals", "short_calls")
    lines = log.read_text().splitlines(keepends=True)
    notes = set()
    for count in range(len(lines) - 8, len(lines)):
        (tmp_path / "cut.log").write_text("".join(lines[:count] + lines[count + 1:]))
        done = run("fwtrace", "report", "--json", "-e", elf, tmp_path / "cut.log")
        quick = sum(row["calls"] for row in json.loads(done.stdout) if row["function"] == "quick")
        notes.add((quick == 1236, "totals cover only" in done.stderr))
    assert (False, True) in notes and (True, False) in notes


@pytest.mark.parametrize("options, status", [("RING=1", 1), ("RING=1 RING_MIN_NS=1", 0),
                                             ("COUNT=1", 0)])
def test_setting_a_threshold_needs_a_ring_that_has_one(options, status):
    done = run("gcc", f"-I{RUNTIME}", "-DFWTRACE=1",
               *(f"-DFWTRACE_{option}" for option in options.split()), "-xc", "-S", "-o-", "-",
               input='#include "fwtrace.h"\nvoid f(void) { fwtrace_set_min_ns(5); }', status=status)
    assert ("set CONFIG_TRACE_RING_MIN_NS above 0" in done.stderr) == bool(status)


def test_too_few_task_stacks_get_a_note(scenario):
    for build, is_noted in ("one task", True), ("recorder", False):
        log, _ = scenario(build, "fault_during_drain")
        assert ("CONFIG_TRACE_TASKS" in run("fwtrace", "info", log).stderr) == is_noted


@pytest.mark.parametrize("build", ["stream", "small console"])
def test_a_preempted_sender_makes_no_one_lose_calls(scenario, build):
    capture = scenario(build, "preempted_sender")
    rows = rows_of(*capture)
    assert [rows[name]["calls"] for name in ("urgent", "slow", "quick")] == [2000, 400, 4000]
    assert (rows["urgent"]["self"], calls_lost(ask("info", *capture))) == (2000 * 300, 0)


def test_a_flight_recorder_keeps_the_last_calls_while_its_drain_is_preempted(scenario):
    capture = scenario("recorder", "fault_during_drain")
    info = ask("info", *capture)
    assert rows_of(*capture)["urgent"]["calls"] == 7 and "fault" in texts_of(capture)
    assert info["calls"] + calls_lost(info) == 4400 + 2007


def test_hooks_only_store_once_the_firmware_drains(scenario):
    log, elf = scenario("stream", "never_wait")
    info = ask("info", log)
    assert "burst\nburst over\n" in log.read_text()
    assert rows_of(log, elf)["urgent"]["calls"] == 500
    assert info["calls"] + calls_lost(info) == 5500 and calls_lost(info) > 4000


def test_the_ring_moves_to_other_memory(scenario):
    capture = scenario("memory", "moved")
    rows = rows_of(*capture)
    assert (rows["slow"]["calls"], rows["move_to_dram"]["total"]) == (105, 100 * 6000)
    assert ask("info", *capture)["gaps"] == 0


@pytest.mark.parametrize("head", [b"", b"\xff" * 5001, b"\x7fELF\2\1\1" + bytes(9) + b"\4\0" * 40])
def test_a_ring_is_read_from_memory(scenario, head):
    dump, elf = scenario("memory", "dumped")
    dump.write_bytes(head + dump.read_bytes()[-DRAM_SIZE:])
    info, rows = ask("info", dump, elf), ask("tree", dump, elf)
    assert (info["kind"], info["calls"], info["gaps"]) == ("memory dump", 105 * 11 + 2, 0)
    assert texts_of((dump, elf)) == ["task the first task", "about to hang"]
    assert rows[-1]["function"] == "hang"


def test_a_dump_that_is_cut_short_or_corrupt(scenario, tmp_path):
    data, bad = scenario("memory", "dumped")[0].read_bytes()[-DRAM_SIZE:], tmp_path / "bad"
    bad.write_bytes(data[:50000])
    assert "only part of the tracer's ring" in run("fwtrace", "info", bad, status=1).stderr
    at = data.index(b"fwtr\xd2")
    for word in range(at + 8, at + 64, 4):
        for value in (1, 0xffffffff):
            bad.write_bytes(data[:word] + struct.pack("<I", value) + data[word + 4:])
            assert run("fwtrace", "info", bad, status=None).returncode in (0, 1)


@pytest.mark.parametrize("build", ["rtt", "segger", "small"])
def test_rtt_gives_what_the_console_does(scenario, build):
    capture = scenario(build, "probed")
    assert ask("info", *capture)["gaps"] == 0 and "task the first task" in texts_of(capture)
    assert starts_of("slow", capture) == [6000 * n for n in range(400)]
    assert rows_of(*capture)["quick"]["self"] == 4000 * 100


def test_a_damaged_block_loses_only_itself(scenario, tmp_path):
    data, bad = scenario("rtt", "probed")[0].read_bytes(), tmp_path / "bad.bin"
    at = re.search(b"~\xf5\xc1B[\x07-\x09]\0.\x01", data, re.S).start()  # a full block
    for damaged in [data[:at + 40] + data[at + 41:], data[at + 40:]] + [
            data[:at + n] + bytes([data[at + n] ^ 4]) + data[at + n + 1:]
            for n in (1, 4, 6, 7, 99)]:
        bad.write_bytes(damaged)
        info = ask("info", bad)
        assert info["calls"] + calls_lost(info) == 4400
        assert 0 < calls_lost(info) <= 23 * (10 if damaged[0] != ord("~") else 1)


def test_record_saves_and_counts_an_rtt_stream(scenario, tmp_path):
    data, saved = scenario("rtt", "probed")[0].read_bytes(), tmp_path / "saved.rtt"
    with socket.create_server(("127.0.0.1", 0)) as server:
        def serve():
            with server.accept()[0] as client:
                client.sendall(data + b"finished\n")
                client.recv(1)
        threading.Thread(target=serve, daemon=True).start()
        done = run("fwtrace", "record", "--tcp", f"127.0.0.1:{server.getsockname()[1]}",
                   "--until", "finished", "-o", saved)
    assert "4400 calls" in done.stderr and done.stdout == "finished\n"
    assert json.loads(run("fwtrace", "info", "--json", saved).stdout)["calls"] == 4400
