"""Losing any one line of a real log changes the result only by the loss that is reported."""
import json

import pytest

from support.firmware import run_app
from support.project import run
from support.tracer import arcs_of, ask, calls_lost, rows_of


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("ring"), "demo", CONFIG_TRACE="y",
                   CONFIG_TRACE_RING="y", CONFIG_TRACE_RING_SIZE=4096)


@pytest.fixture(scope="module")
def count(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("count"), "demo", CONFIG_TRACE="y",
                   CONFIG_TRACE_COUNT="y")


@pytest.fixture(params=["ring", "count"])
def firmware(request):
    return request.getfixturevalue(request.param)


def corrupt(line, index):
    at = index * 7 % (len(line) - 1)
    return line[:at] + ("3" if line[at] == "2" else "2") + line[at + 1:]


def test_any_one_line_dropped_or_corrupted(firmware, tmp_path):
    lines = firmware.console.splitlines(keepends=True)
    whole = arcs_of(firmware.log, firmware.elf)
    log = tmp_path / "log"
    for index, line in enumerate(lines):
        for damaged in ("", corrupt(line, index)) if line.startswith("~") else ():
            log.write_text("".join(lines[:index] + [damaged] + lines[index + 1:]))
            info, found = ask("info", log), arcs_of(log, firmware.elf)

            assert all(calls <= whole[arc] for arc, calls in found.items()), line
            assert sum(found.values()) + calls_lost(info) == sum(whole.values()), line
            assert line.startswith("~fwtrace") or info["gaps"] == 1, line
            assert calls_lost(info) <= 40 or line.startswith("~C"), line


def test_time_is_never_gained_and_the_stack_survives(ring, tmp_path):
    lines = ring.console.splitlines(keepends=True)
    whole = rows_of(ring.log, ring.elf)
    log = tmp_path / "log"
    records = [index for index, line in enumerate(lines) if line.startswith("~R")]
    for index in records[1:]:
        log.write_text("".join(lines[:index] + lines[index + 1:]))
        rows = rows_of(log, ring.elf)
        # A correction for the hooks may be carried over to the next call: up to a tick.
        assert all(row["self"] <= whole[name]["self"] + 80 for name, row in rows.items()
                   if name != "(unknown)"), lines[index]
        assert sum(row["self"] for row in rows.values()) <= sum(
            row["self"] for row in whole.values()) + 80
        assert rows["main"]["total"] > whole["main"]["total"] / 2, lines[index]


def test_a_host_that_joins_late_or_leaves_early(firmware):
    lines = [line for line in firmware.console.splitlines(keepends=True) if line.startswith("~")]
    total = ask("info", firmware.log)["calls"]

    late = json.loads(run("fwtrace", "info", "--json", "-", input="".join(lines[6:])).stdout)
    assert "starts after" in late["losses"][0]["cause"]
    assert 0 < late["calls"] == total - calls_lost(late)
    early = run("fwtrace", "report", "-", input="".join(lines[:6]))
    assert "the log ends before" in early.stderr


def test_a_log_as_people_save_it(firmware, tmp_path):
    lines = firmware.console.splitlines()
    whole = ask("report", firmware.log, firmware.elf)
    log = tmp_path / "log"
    for text, encoding in (
            ("".join(f"[1.5] \x1b[32m{line.upper()}\x1b[0m\r\n" for line in lines), "utf-16"),
            ("".join(f"{line.lower()}\r{line}\r" for line in lines), "ascii")):
        log.write_bytes(text.encode(encoding))
        assert ask("report", log, firmware.elf) == whole


def test_two_boots_add_up_even_without_their_notices(firmware, tmp_path):
    log = tmp_path / "log"
    log.write_text(2 * "".join(line for line in firmware.console.splitlines(keepends=True)
                               if not line.startswith("~fwtrace")))
    info = ask("info", log)
    assert (info["calls"], info["gaps"]) == (2 * ask("info", firmware.log)["calls"], 0)
