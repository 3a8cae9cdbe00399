"""Inputs that could hang a tool or exhaust its memory. docs/limits.md says what happens instead."""
import binascii
import json
import os
import re
import subprocess

import pytest

from support.captures import ETM3_SYNC, ETM4_E, ETM4_SYNC, ETM4_TRACE_ON, etm4_address
from support.project import BIN, ROOT, run
from support.traces import A15, A53, CODE_ADDRESS, assemble, write_snapshot

FIXTURES = ROOT / "tests/fixtures/v1"
MILLION = 1_000_000
# Room for the sanitizers, and still far less than the inputs stand for.
PEAK_MIB = 400
START = ETM4_SYNC + ETM4_TRACE_ON + etm4_address(CODE_ADDRESS, with_context=True)


def bounded(folder, *arguments, status=0, **options):
    result = run("/usr/bin/time", "-qf%M", "-o", folder / "peak", BIN / "fwtrace", *arguments,
                 status=status, **options)
    assert int((folder / "peak").read_text()) < PEAK_MIB * 1024
    return result


def totals(folder, *arguments, **options):
    return json.loads(bounded(folder, "info", "--json", *arguments, **options).stdout)


def a64_snapshot(folder, source, trace):
    return write_snapshot(folder / "snapshot", A53, START + trace, assemble(folder, "a64", source))


def test_a_branch_to_itself_runs_once_for_each_atom(tmp_path):
    assert totals(tmp_path, a64_snapshot(tmp_path, "b .", ETM4_E * MILLION))[
        "instructions"] == MILLION


def test_a_branch_to_itself_is_not_followed_in_search_of_an_exception(tmp_path):
    interrupt = b"\x06\x1d" + etm4_address(CODE_ADDRESS + 8)
    found = totals(tmp_path, a64_snapshot(tmp_path, "b .; nop; nop", ETM4_E + interrupt))
    assert (found["instructions"], found["gaps"]) == (1, 1)


FAR = CODE_ADDRESS + (1 << 29)


@pytest.mark.parametrize("unit, trace", [
    (A53, START + ETM4_E),
    (A53, START + b"\x06\x1d" + etm4_address(FAR)),
    (A15, ETM3_SYNC + b"\x08" + CODE_ADDRESS.to_bytes(4, "little") + b"\x21\x84"),
], ids=["atom", "exception", "ptm"])
def test_a_run_through_zeroed_memory_is_cut_short(tmp_path, unit, trace):
    snapshot = write_snapshot(tmp_path / "snapshot", unit, trace * 10, b"\0")
    os.truncate(snapshot / "code.bin", 1 << 30)
    found = totals(tmp_path, snapshot)
    assert (found["instructions"], found["gaps"]) == (10 * 65536, 10)


@pytest.mark.parametrize("view", ["report", "flame", "callgrind"])
def test_a_million_deep_stack_of_traced_calls(tmp_path, view):
    snapshot = a64_snapshot(tmp_path, "1: nop; bl 1b; ret", ETM4_E * MILLION)
    symbols = tmp_path / "symbols"
    symbols.write_text(f"{CODE_ADDRESS:016x} 0c T forever\n")
    result = bounded(tmp_path, view, "--symbols", symbols, "-o", "/dev/null", snapshot)
    if view == "report":
        assert totals(tmp_path, "--symbols", symbols, snapshot)["calls"] >= MILLION - 1
    assert "a call stack too deep to follow" in result.stderr


@pytest.mark.parametrize("view", ["info", "tree"])
def test_a_million_deep_stack_of_records(tmp_path, view):
    result = bounded(tmp_path, view, "--json" if view == "info" else "--last=5", "--symbols",
                     FIXTURES / "ring.sym", "-", input="~0x0000135d(0x00001371)\n" * MILLION)
    assert json.loads(result.stdout)["calls"] == MILLION if view == "info" else (
        "descend" in result.stdout)


@pytest.mark.long
def test_a_line_of_a_gibibyte(tmp_path):
    script = 'for _ in $(seq 64); do cat "$0"; done; cat "$1"'
    (tmp_path / "part").write_bytes(b"x" * (16 << 20))
    with subprocess.Popen(["sh", "-c", script, tmp_path / "part", FIXTURES / "ring.log"],
                          stdout=subprocess.PIPE) as writer:
        assert totals(tmp_path, "-", stdin=writer.stdout)["calls"] == 27


def with_checksum(match):
    body = match[1]
    return f"~{body}}}{binascii.crc_hqx(body.upper().replace(' ', '').encode(), 0xffff):04x}"


@pytest.mark.parametrize("size", [0, 1, 1 << 32, (1 << 63) - 1, (1 << 64) - 2, 1 << 70])
@pytest.mark.parametrize("command", ["info", "snapshot"])
def test_a_dump_whose_size_lies(tmp_path, command, size):
    log = (FIXTURES / "dump.log").read_text().replace("size=208", f"size={size}")
    log = re.sub(r"~(E\w{4}\{.*)\}\w{4}", with_checksum, log)
    result = bounded(tmp_path, command, "-e", FIXTURES / "dump.elf", "-o", tmp_path / "out", "-",
                     input=log, status=None)
    assert result.returncode in (0, 1) and "standard input" in result.stderr
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < MILLION


@pytest.mark.parametrize("line", ["length=0xffffffffffffffff", "offset=0xffffffffffffff00"])
def test_a_memory_dump_whose_length_lies(tmp_path, line):
    snapshot = a64_snapshot(tmp_path, "b .", ETM4_E)
    with open(snapshot / "cpu16.ini", "a") as ini:
        ini.write(line + "\n")
    result = bounded(tmp_path, "flow", snapshot, status=None)
    assert result.returncode in (0, 1) and "code.bin" in result.stderr


def test_an_ini_file_of_one_endless_line_is_refused_unread(tmp_path):
    snapshot = a64_snapshot(tmp_path, "b .", ETM4_E)
    os.truncate(snapshot / "trace.ini", 1 << 38)
    assert "the limits are 4 MiB" in bounded(tmp_path, "flow", snapshot, status=1).stderr
