"""Raw buffers, the options that describe them, and the reason for every empty result."""
import gzip
import os
import select
import subprocess

import pytest

from support.captures import (A64_BASE, ETM4_E, ETM4_N, ETM4_SYNC, ETM4_TRACE_ON, a64_path,
                              a64_trace, etm4_address, executed, flow, frames, packets)
from support.project import BIN, run

A53 = ("--core", "cortex-a53")


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "trace.bin").write_bytes(data)
        return tmp_path / "trace.bin"
    return save


def swapped(data):
    return b"".join(data[i:i + 4][::-1] for i in range(0, len(data), 4))


@pytest.mark.parametrize("options", [A53, ("--core", "CortexA53"), ("--protocol", "etm4"),
                                     ("--protocol", "ete", "--reg", "trcidr8=0")])
@pytest.mark.parametrize("data", [a64_trace(), frames((0x20, a64_trace()))], ids=["raw", "frames"])
def test_a_description_and_an_image_are_enough(saved, a64_elf, options, data):
    result = flow(*options, "-e", a64_elf, saved(data))
    assert (executed(result.stdout), result.stderr) == (a64_path(), "")


def test_a_trbe_buffer_full_of_padding_is_not_text(saved, a64_elf):
    path = saved(b"p" * 5000 + a64_trace())
    assert executed(flow("--protocol", "ete", "-e", a64_elf, path).stdout) == a64_path()


def test_one_source_of_several(saved, a64_elf):
    path = saved(frames((0x10, a64_trace()), (0x12, a64_trace() * 2)))
    listing = flow(*A53, "-e", a64_elf, path).stdout
    assert "source 0x10\n" in listing and "source 0x12\n" in listing
    assert executed(flow(*A53, "--id", "0x12", "-e", a64_elf, path).stdout) == a64_path() * 2


def test_byte_swapped_words_are_named_and_can_be_mended(saved, a64_elf):
    path = saved(swapped(frames((0x10, a64_trace()))))
    assert "byte-swapped: try it with --reverse-words" in flow(*A53, path, status=1).stderr
    assert executed(flow(*A53, "--reverse-words", "-e", a64_elf, path).stdout) == a64_path()


@pytest.mark.parametrize("data, options, reason", [
    (b"", A53, "it is empty"),
    (b"hello\n", (), "holds no CoreSight trace"),
    (b"coresight: etm: claimed\nbye\n", (), 'the firmware said "coresight: etm: claimed"'),
    (b"coresight: probing etf\n", (), "may have hung the bus"),
    (b"coresight: probing etf\nbye\n", (), "holds no CoreSight trace\n"),
    (a64_trace(), (), "if it is a raw trace buffer, describe it with --core"),
    (bytes(4096), A53, "no sync in"),
    (b"\xf7\x9d" * 500, A53, "no sync in 1000 bytes"),
    (frames((0x12, a64_trace())), (*A53, "--id", "0x10"), "IDs that were not described: 0x12"),
    (a64_trace(0x900000), A53, "addresses 0x900000 to 0x900008 are outside every image"),
    (ETM4_SYNC + b"\x05\x0b\x8f" * 9, A53, "bad packet"),
    (a64_trace(), (*A53, "--buffer", "etb"), "no buffer is called 'etb'; it has raw"),
    (gzip.compress(a64_trace()), A53, "compressed with gzip"),
    (b"\x7fELF" + bytes(60), A53, "is an ELF file"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_an_empty_result_has_its_reason(saved, a64_elf, data, options, reason):
    result = flow(*options, "-e", a64_elf, saved(data), status=1)
    assert reason in result.stderr and "trace.bin" in result.stderr
    assert not executed(result.stdout)


def test_flow_without_an_image_asks_for_one(saved):
    assert "give the image with -e" in flow(*A53, saved(a64_trace()), status=1).stderr


def test_an_image_that_contradicts_the_trace(saved, a64_elf):
    path = saved(ETM4_SYNC + ETM4_TRACE_ON + etm4_address(A64_BASE, None, True) + ETM4_N + ETM4_E)
    notes = flow(*A53, "-e", a64_elf, path, status=None).stderr
    assert "the image contradicts the trace 1 time, first at 0x10004" in notes


def test_a_sound_trace_of_nothing_is_a_result(saved, a64_elf):
    assert "nothing ran" in flow(*A53, "-e", a64_elf, saved((ETM4_SYNC + ETM4_TRACE_ON) * 3)).stderr


def test_damage_is_reported_with_its_offset_and_decoding_resumes(saved, a64_elf):
    path = saved(b"\xf7" * 10 + a64_trace() + b"\x8f\xf7\xf7" + a64_trace() + b"\x9d\x01\x02")
    result = flow(*A53, "-e", a64_elf, path)
    assert executed(result.stdout) == a64_path() * 2
    assert f"gap at offset {10 + len(a64_trace())}: " in result.stdout
    assert "1 bad packet; 1 cut-off packet" in result.stderr
    notes = flow(*A53, "--ranges", "-e", a64_elf, path).stderr
    assert f"gap at offset {10 + len(a64_trace())}: " in notes


@pytest.mark.parametrize("options, message", [
    (("--core", "z80"), "one of Cortex-M3"), (("--protocol", "stm"), "etm3, ptm"),
    (("--reg", "TRCCONFIGR"), "NAME=VALUE"), (("--reg", "R0=1"), "one of ETMCR"),
    ((*A53, "--reg", "ETMCR=1"), "does not apply to etm4"), (("--id", "128"), "up to 0x7f"),
    (("--framing", "x"), "tpiu"), (("--threads", "0"), "from 1"), (("--frames=x",), "packed")])
def test_wrong_calls(saved, options, message):
    assert message in packets(*options, saved(a64_trace()), status=2).stderr


def test_a_failed_run_keeps_the_output_file(saved, tmp_path):
    (tmp_path / "out").write_text("earlier")
    packets(*A53, "-o", tmp_path / "out", saved(b"\xf7" * 99), status=1)
    assert (tmp_path / "out").read_text() == "earlier"


def test_a_full_disk_is_an_error(saved):
    assert "cannot write" in packets(*A53, "-o", "/dev/full", saved(a64_trace()), status=1).stderr


def shown_while_open(data, ending, *arguments):
    """What a command has written, up to `ending`, before its input ends."""
    with subprocess.Popen([BIN / "fwtrace", *arguments, "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.flush()
        seen = b""
        while not seen.endswith(ending):
            assert select.select([process.stdout], [], [], 30)[0], "it waits for the end"
            more = os.read(process.stdout.fileno(), 65536)
            assert more
            seen += more
        assert process.communicate()[0] == b""
    return seen.decode()


def test_the_packets_of_a_live_pipe_are_listed_before_it_ends():
    assert "size unknown" in shown_while_open(a64_trace() + b"\xd8", b"; NN\n", "packets", *A53,
                                              "--framing", "none")


def test_a_live_pipe_is_followed_up_to_its_last_packet(a64_elf):
    data = frames((0x10, a64_trace() * 70 + b"\x02\x7b"))
    listing = shown_while_open(data, b"timestamp 123\n", "flow", *A53, "-e", a64_elf)
    assert executed(listing) == a64_path() * 70


@pytest.mark.parametrize("tail, last", [
    (b"\x02\x01", "Updated val = 0x1"), (b"\x02\x05\x01\x00\x00", "Updated val = 0x5")],
    ids=["trace", "stop mark"])
def test_only_a_buffer_of_whole_words_has_a_stop_mark(saved, tail, last):
    assert len(ETM4_SYNC) % 4 == 3
    result = packets(*A53, saved(ETM4_SYNC + tail))
    assert (result.stdout.splitlines()[-1].endswith(last), result.stderr) == (True, "")


def test_threads_change_nothing(saved, a64_elf):
    path = saved(frames((0x10, a64_trace() * 14)) * 2000)
    one, three = (run("fwtrace", "flow", *A53, "-e", a64_elf, "--threads", count, path).stdout
                  for count in (1, 3))
    assert one == three and one.count("insn at") == 28000 * len(a64_path())
