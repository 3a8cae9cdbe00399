"""`fwtrace record --openocd` against a stand-in: what the virtual board cannot be made to do."""
import signal
import struct

import pytest

from support.calls import info, report_rows
from support.hardware_trace import decode
from support.live import Processes, Recording, Server, wait_for
from support.probe import END, FakeOpenOcd
from support.project import ROOT, run

BLOCK, NAME, BUFFER = 0x20000010, 0x100, 0x20001000
DEMCR, PCSR = 0xe000edfc, 0xe000101c
ETM, ETB = 0xe0041000, 0xe0042000
OLD = b"an earlier capture\n"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "boot.log").write_bytes(OLD)
    return tmp_path / "boot.log"


@pytest.fixture
def start():
    processes = Processes()
    yield processes.start
    processes.end()


def record(server, log, *arguments, status=0):
    return run("fwtrace", "record", "--openocd", server.address, "-o", log, *arguments,
               status=status)


def with_rtt(*channels):
    """A channel is its name's address, its size, and its write and read offsets."""
    block = b"SEGGER RTT".ljust(16, b"\0") + struct.pack("<II", len(channels), 0) + b"".join(
        struct.pack("<6I", name, BUFFER + 1, size, write, read, 0)
        for name, size, write, read in channels)
    return (FakeOpenOcd().store(BLOCK - 16, bytes(16) + block).store(NAME, b"fwtrace\0Terminal")
            .store(BUFFER, b".pped\n....it wra"))


def test_the_runtime_s_channel_is_found_and_only_its_offset_is_written(log):
    server = with_rtt((NAME + 8, 15, 0, 0), (NAME, 15, 5, 9), (0, 0, 0, 0))
    result = record(server, log, "--address", f"{BLOCK - 15}:60", "--until", "wrapped")
    assert result.stdout == log.read_text() == "it wrapped\n"
    assert "reading RTT channel 1, of 15 bytes" in result.stderr
    assert server.writes == [(BLOCK + 24 + 24 + 16, 5)]


def test_rtt_is_waited_for_and_found_again_after_a_reset(tmp_path, start):
    server = with_rtt((NAME, 15, 5, 9))
    ready = dict(server.words)
    server.words[BLOCK] = 0
    recording = Recording(tmp_path, start, ["--openocd", server.address, "--address", BLOCK,
                                            "--wait"])
    wait_for(lambda: "no RTT control block" in recording.messages)
    server.words = dict(ready)
    wait_for(lambda: server.writes)
    server.words = dict.fromkeys(ready, 0)
    wait_for(lambda: "reconnecting" in recording.messages)
    server.words = dict(ready)
    recording.wait_until_saved(b"it wrapped\n" * 2)
    recording.finish(signal=signal.SIGINT)


@pytest.mark.parametrize("channel, complaint", [((NAME, 15, 15, 0), "is damaged"),
                                                ((NAME, 15, 0, 99), "is damaged"),
                                                ((NAME, 0, 0, 0), "is not set up")])
def test_an_unsound_channel_is_refused(log, channel, complaint):
    server = with_rtt(channel)
    assert f"at 0x20000028 {complaint}" in record(server, log, "--address", BLOCK, status=1).stderr
    assert log.read_bytes() == OLD and not server.writes


def test_values_that_are_no_pc_are_counted_apart(log):
    values = [0xffffffff, 0x1000] + [0x1000, 0, 0xfffffff0, 0xffffffff, 0x1001] * 20
    server = FakeOpenOcd({DEMCR: 1, PCSR: values})
    record(server, log, "--samples", 100)
    counts = {name: row["self"] for name, row in report_rows(log).items()}
    assert counts == {"0x00001000": 40, "0xfffffff0": 20, "(no PC)": 40}
    assert server.writes == [(DEMCR, 0x1000001)]


def test_a_core_without_the_register_is_an_error(log):
    said = record(FakeOpenOcd({DEMCR: 0, PCSR: 0}), log, "--read", "pcsr", status=1).stderr
    assert "reads 0, so this core does not have it" in said and log.read_bytes() == OLD


def test_samples_before_a_failed_read_are_kept_and_more_can_be_appended(log):
    said = record(FakeOpenOcd({DEMCR: 0, PCSR: [0x1000] * 150}), log, "--read", "pcsr",
                  status=1).stderr
    assert "cannot read 0xe000101c" in said and "has what was received" in said
    record(FakeOpenOcd({DEMCR: 0, PCSR: 0x1000}), log, "--samples", 200, "--append")
    assert report_rows(log)["0x00001000"]["self"] == 112 + 200
    assert info(log)["losses"] == []


@pytest.mark.parametrize("reply, complaint", [
    (b"\xff\xfb\x03Open On-Chip Debugger\r\n> ", "is not from OpenOCD's Tcl port"),
    (b"0 " + b"0x1 " * 2000, "is not from OpenOCD's Tcl port"),
    (b"0 0x1" + END + b"0 0x1" + END, "is not from OpenOCD's Tcl port"),
    (b"0 " + END, "is not 1 word in hex"),
    (b"0 0x1 0x2" + END, "is not 1 word in hex"),
    (b"0 0x100000000" + END, "is not 1 word in hex"),
    (b'1 invalid command name "read_memory"' + END, "needs version 0.12"),
    (b"1 \x1b[2Jgone" + END, 'says "[2Jgone"'),
    (None, "OpenOCD closed the connection"),
], ids=range(9))
def test_a_bad_reply_is_an_error(log, reply, complaint):
    said = record(FakeOpenOcd(answer=lambda command: reply), log, "--read", "pcsr", status=1).stderr
    assert "cannot read 0xe000edfc: " in said and complaint in said and log.read_bytes() == OLD


@pytest.mark.parametrize("stop, complaint", [(None, "no answer in 10 s"),
                                             (signal.SIGINT, "the recording has ended")])
@pytest.mark.long
def test_a_silent_server_is_not_waited_for_without_end(tmp_path, start, log, stop, complaint):
    asked = []
    server = FakeOpenOcd(answer=lambda command: asked.append(command) or b"")
    recording = Recording(tmp_path, start, ["--openocd", server.address, "--read", "etb"])
    wait_for(lambda: asked)
    assert complaint in recording.finish(1, stop).messages and log.read_bytes() == OLD
    assert len(asked) == 1


def component(server, address, part, devtype, registers):
    server.store(address, bytes(0x1000)).words.update(
        {address + offset: value for offset, value in {0xfcc: devtype, **registers}.items()})
    server.store(address + 0xfe0, struct.pack("<8I", part & 0xff, part >> 8, 0, 0, 0x0d,
                                              0x90 if devtype else 0x10, 0x05, 0xb1))


def with_etb10(trace, words_read):
    """A locked Cortex-M4 whose ETB has wrapped. Its ROM table lists itself and a dead part."""
    server = FakeOpenOcd()
    entries = [0, 0x1000, (ETM - 0xe00ff000) % 2**32, (ETB - 0xe00ff000) % 2**32]
    component(server, 0xe00ff000, 0x4c4, 0, {4 * n: entry | 3 for n, entry in enumerate(entries)})
    component(server, ETM, 0x925, 0x13, {0: 0x800, 0x10: 2, 0x1e4: 0x4114f250, 0x200: 1, 0xfb4: 3})
    words = [word for word, in struct.iter_unpack("<I", trace)]
    component(server, ETB, 0x907, 0x21, {4: len(words), 0xc: 1, 0x10: words[:words_read], 0x18: 20,
                                         0x20: 1, 0x300: [0, 0, 2]})
    return server


@pytest.fixture
def loop(tmp_path):
    """ETMv3 trace of a Thumb instruction that branches to itself, 500 times."""
    (tmp_path / "loop.s").write_text(".thumb\n.global _start\n_start: b .\n")
    run("arm-none-eabi-gcc", "-nostdlib", "-mcpu=cortex-m4", "-Wl,-Ttext=0x8000", "loop.s", "-o",
        "loop.elf", cwd=tmp_path)
    return tmp_path / "loop.elf", bytes(5) + b"\x80\x08\x21\x01\x80\0\0" + b"\x84" * 500


def test_an_etb10_is_stopped_and_read_from_its_oldest_word(log, loop):
    elf, trace = loop
    server = with_etb10(trace, 128)
    record(server, log, "--read", "etb")
    assert decode(elf, log) == [0x8000] * 500
    assert server.writes == [(ETM + 0xfb0, 0xc5acce55), (ETM, 0xc00), (ETM + 0xfb0, 0),
                             (ETB + 0x304, 0x1000), (ETB + 0x304, 0x1040), (ETB + 0x20, 0),
                             (ETB + 0x14, 20)]


def test_the_part_of_a_buffer_that_was_read_is_kept(log, loop):
    elf, trace = loop
    said = record(with_etb10(trace, 100), log, "--read", "etb", status=1).stderr
    assert "cannot read 0xe0042010" in said
    result = run("fwtrace", "report", "-e", elf, log)
    assert "372" in result.stdout and "128 bytes" in result.stderr


@pytest.mark.parametrize("arguments, complaint", [
    (["--stdin", "--read", "ring"], "need --openocd"),
    (["--stdin", "--send", "x"], "--send needs --port or --tcp"),
    (["--stdin", "--port", "none"], "expected either"),
    (["--target", "a; halt"], "the name of an OpenOCD target"),
    (["--address", "1:0"], "ADDRESS:SIZE"),
    (["--read", "ring", "--address", "4"], "needs a size"),
    (["--read", "ring", "--address", "4:4", "--append"], "cannot be appended"),
    (["--read", "etb", "--samples", "4"], "--samples needs --read pcsr"),
    (["--read", "pcsr", "--until", "x"], "need --read rtt"),
    (["--read", "pcsr", "--address", "4"], "takes no --address"),
])
def test_options_that_do_not_fit(log, arguments, complaint):
    server = Server()
    link = [] if "--stdin" in arguments else ["--openocd", server.address]
    assert complaint in run("fwtrace", "record", "-o", log, *link, *arguments, status=2).stderr


def test_standard_input_is_recorded_to_its_end(log):
    sent = (ROOT / "tests/fixtures/v2/rtt.log").read_bytes()
    run("fwtrace", "record", "--stdin", "-o", log, input=sent, text=False)
    assert log.read_bytes() == sent
    with log.open() as same:
        assert "is an input" in run("fwtrace", "record", "--stdin", "-o", log, stdin=same,
                                    status=2).stderr
