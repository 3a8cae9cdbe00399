"""Snapshots that we read, and those that we write, which OpenCSD must be able to decode."""
import lzma
import os
import re

import pytest

from support.captures import (A64_BASE, ETM3_SYNC, a64_path, a64_trace, assemble, executed, flow,
                              frames, packets)
from support.project import run

BARRIER = b"\xff\xff\xff\x7f" * 4


def snapshot(capture, directory, *options, status=0):
    return run("fwtrace", "snapshot", *options, "-o", directory, capture, status=status)


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def opencsd_path(directory):
    """The addresses of the 4-byte instructions that OpenCSD finds, in all buffers."""
    addresses = []
    for name in re.findall("^name=(.*)", (directory / "trace.ini").read_text(), re.M):
        listing = run("trc_pkt_lister", "-ss_dir", directory, "-src_name", name, "-decode_only",
                      "-logstdout", cwd=directory.parent).stdout
        for start, end in re.findall(r"exec range=(\w+):\[(\w+)\]", listing):
            addresses += range(int(start, 16), int(end, 16), 4)
    return addresses


@pytest.fixture
def made(tmp_path, a64_elf):
    (tmp_path / "trace.bin").write_bytes(frames((0x12, a64_trace())))
    snapshot(tmp_path / "trace.bin", tmp_path / "made", "--core", "a53", "-e", a64_elf)
    return tmp_path / "made"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def as_port_stream(data):
    return b"\x12\x34" + b"".join(b"\xff\xff\xff\x7f" + data[i:i + 8] + b"\xff\x7f" +
                                  data[i + 8:i + 16] for i in range(0, len(data), 16))


@pytest.mark.parametrize("core", ["cortex-a53", "cortex-a78", "neoverse-n2"])
@pytest.mark.parametrize("data, rounds", [
    (a64_trace(), 1),
    (frames((0x12, a64_trace())), 1),
    (as_port_stream(frames((0x12, a64_trace()))), 1),
    (frames((0x12, a64_trace())) + BARRIER + frames((0x12, a64_trace())), 2),
], ids=["unformatted", "memory", "port", "barrier"])
def test_opencsd_decodes_what_we_write(tmp_path, a64_elf, core, data, rounds):
    (tmp_path / "trace.bin").write_bytes(data)
    snapshot(tmp_path / "trace.bin", tmp_path / "out", "--core", core, "-e", a64_elf)
    assert opencsd_path(tmp_path / "out") == a64_path() * rounds
    assert executed(flow(tmp_path / "out").stdout) == a64_path() * rounds


def test_code_is_saved_where_it_ran(tmp_path, a64_elf):
    (tmp_path / "trace.bin").write_bytes(a64_trace(A64_BASE + 0x7000000))
    snapshot(tmp_path / "trace.bin", tmp_path / "out", "--core", "a53", f"-e{a64_elf}@0x7000000")
    assert opencsd_path(tmp_path / "out") == a64_path(A64_BASE + 0x7000000)


def test_opencsd_is_told_of_a_cortex_a9s_return_stack(tmp_path):
    elf = assemble(tmp_path, ".global _start\n_start: bl 1f\nb .\n1: bx lr\n", 0x8000,
                   "arm-none-eabi")
    (tmp_path / "trace.bin").write_bytes(ETM3_SYNC + b"\x08\x00\x80\x00\x00\x21" + b"\x84" * 3)
    snapshot(tmp_path / "trace.bin", tmp_path / "out", "--core", "a9", "-e", elf,
             "--reg", "ETMCR=0x20000000")
    assert opencsd_path(tmp_path / "out") == [0x8000, 0x8008, 0x8004]


def test_a_gap_splits_the_buffer(tmp_path, a64_elf):
    lines = run("xxd", input=frames((0x12, a64_trace() * 4)), text=False).stdout.splitlines(True)
    (tmp_path / "dump.txt").write_bytes(b"".join(lines[:7] + lines[8:]))
    options = ("--core", "a53", "-e", a64_elf)
    snapshot(tmp_path / "dump.txt", tmp_path / "out", *options)
    assert "name=dump0.1" in (tmp_path / "out/trace.ini").read_text()
    assert opencsd_path(tmp_path / "out") == executed(flow(*options, tmp_path / "dump.txt").stdout)


@pytest.mark.parametrize("name", ["TC2", "juno_r1_1", "armv8_1m_branches", "q_elem",
                                  "trace_cov_a15"])
def test_real_snapshots_survive_a_copy(corpus, tmp_path, name):
    snapshot(corpus / "snapshots" / name, tmp_path / "copy")
    for command in ("flow", "--ranges"), ("packets", "--bytes"):
        want, got = ([line for line in run("fwtrace", *command, path).stdout.splitlines()
                      if not line.startswith(". ... CoreSight other")]
                     for path in (corpus / "snapshots" / name, tmp_path / "copy"))
        assert sorted(got) == sorted(want)


@pytest.mark.parametrize("name", ["TC2", "a57_single_step"])
def test_real_frames_agree_with_opencsd(corpus, name):
    def frame_lines(text):
        return [line.split() for line in text.splitlines() if line.startswith("Frame Data")]

    directory = corpus / "snapshots" / name
    want = frame_lines(lzma.open(next(directory.glob("expected/*.frames.xz")), "rt").read())
    assert frame_lines(packets("--frames=packed", directory).stdout) == want
    assert frame_lines(packets("--frames", directory).stdout) == [
        line for line in want if "RAW_PACKED;" not in line]


def test_names_from_a_snapshot_never_become_paths(made, tmp_path):
    edit(made / "trace.ini", "=raw", "=../../escaped")
    edit(made / "trace.ini", "etm", "../etm")
    edit(made / "source_0.ini", "name=etm", "name=../etm")
    (made / "memory0.bin").rename(tmp_path / "code.bin")
    edit(made / "cpu_0.ini", "memory0.bin", "../code.bin")
    before = set(tmp_path.rglob("*"))
    (tmp_path / "a/b").mkdir(parents=True)
    snapshot(made, tmp_path / "a/b/out")
    assert {path.parent for path in set(tmp_path.rglob("*")) - before if path.is_file()} == {
        tmp_path / "a/b/out"}
    assert opencsd_path(tmp_path / "a/b/out") == a64_path()


def test_a_failed_run_changes_nothing(made, tmp_path):
    before = contents(made)
    (tmp_path / "noise.bin").write_bytes(b"\xf7" * 999)
    for directory in made, tmp_path / "new":
        result = snapshot(tmp_path / "noise.bin", directory, "--core", "a53", status=1)
        assert "no sync in 999 bytes" in result.stderr
    assert contents(made) == before and not (tmp_path / "new").exists()


def test_only_an_earlier_snapshot_is_replaced(made, tmp_path):
    before = contents(made)
    snapshot(made, made)
    assert contents(made) == before
    (tmp_path / "trace.ini").write_text("mine")
    assert "will not replace trace.ini" in snapshot(made, tmp_path, status=1).stderr
    assert (tmp_path / "trace.ini").read_text() == "mine"


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.replace("\n", " # why\n").encode(),
    lambda text: text.upper().encode("utf-8-sig"),
    lambda text: ("A title\n\n" + text.replace("=", " = ").replace("\n", " ; why\n\n\t")).encode(),
    lambda text: text.replace("TRCIDR0=", "TRCIDR0(id:0x78,size:32)=").encode(),
], ids=["windows", "comments", "upper case", "spaced", "register remarks"])
def test_ini_files_however_they_were_saved(made, save):
    for path in made.glob("*.ini"):
        path.write_bytes(save(path.read_text()))
    assert executed(flow(made).stdout) == a64_path()
    assert executed(flow(made / "snapshot.ini").stdout) == a64_path()


def test_a_buffer_in_several_files_and_code_at_an_offset(made):
    data = (made / "buffer0.bin").read_bytes()
    (made / "a.bin").write_bytes(data[:21])
    (made / "b.bin").write_bytes(data[21:])
    edit(made / "trace.ini", "buffer0.bin", "a.bin, b.bin")
    (made / "all.bin").write_bytes(bytes(100) + (made / "memory0.bin").read_bytes())
    edit(made / "cpu_0.ini", "memory0.bin", "all.bin\noffset=100")
    assert executed(flow(made).stdout) == a64_path()


@pytest.mark.parametrize("space, status", [("N", 0), ("EL1N", 0), ("S", 1), ("EL2", 1)])
def test_a_dump_holds_only_its_own_address_space(made, space, status):
    edit(made / "cpu_0.ini", "file=", f"space={space}\nfile=")
    flow(made, status=status)


@pytest.mark.parametrize("file, old, new, status, message", [
    ("cpu_0.ini", "length=0x", "length=0xffffffff", 0, "memory0.bin holds only"),
    ("cpu_0.ini", "length=", "offset=0xffffffffffffffff\nlength=", 1, "holds only 0x0 bytes"),
    ("cpu_0.ini", "memory0.bin", "absent.bin", 1, "absent.bin: No such file"),
    ("source_0.ini", "name=etm", "name=other", 1, "[source_buffers] joins no device"),
    ("cpu_0.ini", "[dump", "[no dump", 0, "the snapshot holds no code"),
    ("cpu_0.ini", "address=0x", "address=zz", 1, "cpu_0.ini:14: address should be a number"),
    ("trace.ini", "buffer0.bin", "pipe", 1, "pipe: is not a regular file"),
    ("trace.ini", "[buffer0]", "[other]", 1, "[buffer0] has no name"),
    ("source_0.ini", "=0x00000012", "=0x14", 1, "only for IDs that were not described: 0x12"),
    ("source_0.ini", "TRCCONFIGR", "OTHER", 0, "has no TRCCONFIGR"),
    ("trace.ini", "cpu_0=", "cpu_9=", 0, "no device of class core is called cpu_9"),
    ("snapshot.ini", "1.0", "2.0", 1, "version 2.0"),
    ("trace.ini", "etm=raw", "etm=" + "a," * 20000, 1, "names more than 16384 buffers"),
    ("trace.ini", "buffer0.bin", "buffer0.bin," * 4097, 1, "more than 4096 files of trace"),
], ids=lambda value: str(value)[:40])
def test_faulty_snapshots(made, file, old, new, status, message):
    os.mkfifo(made / "pipe")
    edit(made / file, old, new)
    assert message in flow(made, status=status).stderr
