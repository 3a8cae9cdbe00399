"""Wrapped, folded, escaped and mixed logs give the right result, or a message with the cause."""
import bz2
import csv
import html
import io
import json
import re
import select
import subprocess

import pytest

from support.calls import record
from support.project import BIN, ROOT, run

V1 = ROOT / "tests/fixtures/v1"
RING = (V1 / "ring.log").read_text()
CALL = record(0x1000, 0x2005)


def read(text, *options):
    done = run("fwtrace", "info", "--json", *options, "-", input=text)
    info = json.loads(done.stdout)
    return info["calls"], info["gaps"], done.stderr


@pytest.mark.parametrize("text, calls, gaps", [
    ("~0x1000(0x2005)\n~0x8001234(0xfffffff9)\n", 2, 0),
    ("~0x8001234(0xfffffff9)\n~0x8001000(0x8002005)\n", 2, 0),
    ("~0x5555555551a9(0x5555555552b0)\n", 1, 0),
    ("~0x2000100(0x20002005)\n" + 3 * record(0x20001000, 0x20002005), 3, 1),
    (CALL + "~0x1000(0x2005)\n" + CALL, 2, 1),
    (CALL + CALL[1:], 1, 1),
    (CALL[1:] + CALL, 1, 1),
    (CALL + CALL.replace("0x", "", 1), 1, 1),
    (CALL + CALL.replace("(", ""), 1, 1),
    (CALL + "memset(0x20000000) (val & ~0xff) size (0x00001000) {a}deadline\n", 1, 0),
    # After a whole record has fitted on a line, these are no wrap.
    (CALL + "~0x00001000(0x00\n003005)\n", 1, 1),
    (f"host fw: {CALL}host fw: message repeated 4 times: [ {CALL.strip()}]\n", 5, 0),
    (f"host fw: {CALL}host last message repeated 4 times\nlast message repeated 2 times\n", 7, 0),
    (f"{CALL}hello\nlast message repeated 4 times\n", 1, 0),
])
def test_text_records(text, calls, gaps):
    assert read(text)[:2] == (calls, gaps)


def test_a_wrap_with_a_timestamp_on_each_piece():
    pieces = re.findall(".{1,40}", RING)
    stamped = "".join(f"[12:00:{at:02}] {piece}\n" for at, piece in enumerate(pieces))
    assert read(stamped) == read(RING)


def as_csv(text):
    quoted = io.StringIO()
    csv.writer(quoted).writerows([line] for line in text.splitlines())
    return quoted.getvalue()


@pytest.mark.parametrize("name, escape", [
    ("JSON", lambda text: "".join(json.dumps({"log": line}) + "\n" for line in text.splitlines())),
    ("XML", html.escape), ("CSV", as_csv)])
def test_escaping_is_named_although_a_boot_is_whole(name, escape):
    _, gaps, notes = read(RING + escape(RING))
    assert gaps and notes.count(f"escaped inside {name}") == 1


@pytest.mark.parametrize("data, cause", [
    (bz2.compress(RING.encode()), b"bzip2"),
    (b"Time [s],Value,Parity Error,Framing Error\n0.001,~,,\n0.002,0,,\n", b"logic analyser"),
    (b'name,type,start_time,duration,"data"\n"Async Serial","data",0.1,8e-05,0x7E\n',
     b"logic analyser")])
def test_a_file_of_another_kind_is_named(data, cause):
    assert cause in run("fwtrace", "info", "-", input=data, text=False, status=1).stderr


def test_the_gate_fails_on_a_loss_or_on_nothing(tmp_path):
    whole, lossy, nothing = V1 / "ring.log", tmp_path / "lossy", tmp_path / "nothing"
    lossy.write_text(RING.replace("~R0001{B", "~R0001{C"))
    nothing.write_text(RING.replace("}", "!}"))
    gate = "fwtrace", "diff", "--fail-over", 100000
    run(*gate, whole, whole)
    for pair in (whole, lossy), (lossy, whole):
        assert "lossy has lost data in 1 place" in run(*gate, *pair, status=3).stderr
        run(*gate, "--allow-losses", *pair)
    assert "is damaged" in run(*gate, whole, nothing, status=1).stderr


def test_the_gate_judges_a_buffer_that_starts_between_sync_points(tmp_path):
    wrapped = tmp_path / "wrapped.bin"
    run("fwtrace", "snapshot", "-e", V1 / "dump.elf", "-o", tmp_path / "saved", V1 / "dump.log")
    trace = (tmp_path / "saved/buffer0.bin").read_bytes()
    older = bytes([0x10 << 1 | 1]) + b"\xf6" * 14 + b"\0"  # one formatter frame of atoms
    wrapped.write_bytes(older + trace)
    result = run("fwtrace", "diff", "--fail-over", 1, "-e", V1 / "dump.elf", "--core", "cortex-m7",
                 wrapped, wrapped)
    assert "judges only the part of the run that" in result.stderr


@pytest.mark.parametrize("tool", ["xxd", "xxd -e", "xxd -p", "hexdump -C",
                                  "od -Ax -tx4", "od -An -v -tx4"])
def test_a_wrapped_hex_dump(tmp_path, tool):
    run("fwtrace", "snapshot", "-e", V1 / "dump.elf", "-o", tmp_path / "saved", V1 / "dump.log")
    dump = run(*tool.split(), tmp_path / "saved/buffer0.bin").stdout

    def packets(text):
        done = run("fwtrace", "packets", "--core", "m7", "-", input=text, status=None)
        return done.stdout, done.stderr

    clean = packets(dump)
    assert "I_ATOM" in clean[0]
    assert [(width, ending) for width in (*range(1, 21), 32, 40, 50, 64)
            for ending in (("\n", " \r\n")[width % 2],)
            if packets(re.sub(f"(.{{{width}}})(?=.)", "\\1" + ending, dump)) != clean] == []


def test_a_list_of_words_with_a_terminator():
    for terminator in ";", " };", "]":
        words = f"00000000,\n00000000,\n80000000,\n04000101{terminator}\n"
        assert "I_TRACE_ON" in run("fwtrace", "packets", "--core", "a53", "--framing", "none", "-",
                                   input=words).stdout


def test_a_line_that_may_be_wrapped_does_not_hold_back_a_live_log():
    with subprocess.Popen([BIN / "log2dress", "--symbols", V1 / "text.sym", "-"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, bufsize=0) as process:
        for line in b"~fwtrace 1 dropped count=1\n", b"~0x00000d\n":
            process.stdin.write(line)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == line
