"""What reaches the log and the screen, and when a recording ends."""
import os
import random
import resource
import select
import signal
import socket
import subprocess

import pytest

from support import samples
from support.live import PATIENCE, wait_for
from support.project import BIN, run

CALL = b"~0x00001001(0x00002001)\r\n"


@pytest.fixture
def connect(server, record):
    def connected(*arguments, **options):
        return record("--tcp", server.listen().address, *arguments, **options), server.accept()
    return connected


def read_command(board):
    typed = b""
    while not typed.endswith(b"\r"):
        typed += board.recv(1)
    return typed


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_every_byte_survives_a_signal(how, connect):
    recording, board = connect()
    data = random.Random(1).randbytes(100000) + b"no line ending"
    board.sendall(data)
    wait_for(lambda: recording.text.endswith("line ending"))
    recording.finish(-how if how == signal.SIGKILL else 0, how)
    assert recording.log.read_bytes() == data


def test_under_nohup_a_hangup_ends_nothing(connect):
    recording, board = connect("--until", "^end", nohup=True)
    board.sendall(CALL)
    recording.wait_until_saved(CALL)
    recording.process.send_signal(signal.SIGHUP)
    for sent in range(2, 5):
        board.sendall(CALL)
        recording.wait_until_saved(CALL * sent)
    board.sendall(b"end\n")
    assert "4 calls" in recording.finish().messages


def test_bytes_that_were_still_queued_are_taken(connect):
    recording, board = connect()
    board.sendall(CALL)
    recording.wait_until_saved(CALL)
    recording.process.send_signal(signal.SIGSTOP)
    board.sendall(CALL * 1000)
    recording.process.send_signal(signal.SIGINT)
    assert "1001 calls" in recording.finish(signal=signal.SIGCONT).messages


def test_a_stopped_screen_holds_nothing_up(connect):
    recording, board = connect("--until", "^end", stdout=subprocess.PIPE)
    data = b"a line of text that nobody is reading yet\n" * 50000 + b"end\n"
    board.sendall(data)
    recording.wait_until_saved(data)
    assert recording.process.communicate(timeout=PATIENCE)[0] == data
    recording.finish()


@pytest.mark.parametrize("stopped", [False, True])
def test_a_flood(stopped, connect):
    recording, board = connect("--no-reconnect", **{"stdout": subprocess.PIPE} if stopped else {})
    data = b"enough text to fill a pipe\n" * 10000 + CALL * 800000
    board.sendall(data)
    board.close()
    recording.wait_until_saved(data)
    recording.process.communicate(timeout=PATIENCE)
    assert ("neither shown nor counted" if stopped else "800000 calls, 0 dumps, 0 losses") in (
        recording.finish().messages)


def test_a_closed_screen_ends_nothing(connect):
    recording, board = connect("--until", "end", stdout=subprocess.PIPE)
    recording.process.stdout.close()
    board.sendall(b"start\n")
    wait_for(lambda: "still recording" in recording.messages)
    board.sendall(b"end\n")
    assert recording.finish().log.read_bytes() == b"start\nend\n"


def test_records_are_counted_and_kept_off_the_screen(connect):
    recording, board = connect("--until", "^Boot done$")
    board.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    data = (b"\033[32mhi\033[0m\r\n" + CALL + b"~fwtrace 1 dropped count=12\r\n~0x00001001(0x0\r\n"
            b"Boot do" + CALL + b"ne\r")
    for size in range(1, len(data) + 1):
        board.sendall(data[size - 1:size])
        recording.wait_until_saved(data[:size])
    assert recording.finish().text == "hi\nBoot done\n"
    assert "12 calls lost" in recording.messages
    assert f"{len(data)} bytes, 2 calls, 0 dumps, 2 losses" in recording.messages


@pytest.mark.parametrize("flags, calls", [(0, 0), (samples.BESIDE_CALLS, 1)])
def test_samples_are_counted(flags, calls, connect):
    recording, board = connect()
    data = samples.log(samples.pc(0x1000) * 20, flags).encode() + CALL * calls
    board.sendall(data)
    recording.wait_until_saved(data)
    assert recording.finish(signal=signal.SIGINT).text == ""
    assert ", 20 samples, 0 dumps, 0 losses" in recording.messages


@pytest.mark.parametrize("noise", [b"\0", b"\0U\0x\0`\0x", b"\x1f\x8b\x08"],
                         ids=["a NUL", "like UTF-16", "like gzip"])
def test_noise_at_power_on_hides_no_prompt(noise, connect):
    recording, board = connect("--until", "=> ")
    board.sendall(noise)
    recording.wait_until_saved(noise)
    board.sendall(b"=> ")
    assert recording.finish().text.endswith("=> ")


def test_the_counts_run_on_a_terminal(connect):
    master, terminal = os.openpty()
    recording, board = connect(stdout=terminal, stderr=terminal)

    def shown_until(ending):
        shown = b""
        while not shown.endswith(ending):
            assert select.select([master], [], [], PATIENCE)[0], shown
            shown += os.read(master, 1)
        return shown

    board.sendall(CALL * 3)
    shown_until(b"[3 calls, 0 dumps, 0 losses]")
    board.sendall(b"text\n" + CALL)
    assert shown_until(b"[4 calls, 0 dumps, 0 losses]").startswith(b"\r\033[Ktext\r\n")
    recording.finish(signal=signal.SIGINT)
    os.close(master)
    os.close(terminal)


def test_a_server_that_comes_late_and_hangs_up(server, record):
    recording = record("--tcp", server.address, "--wait", "--until", "two", "--send", "go")
    wait_for(lambda: "Connection refused" in recording.messages)
    with server.listen().accept() as board:
        assert read_command(board) == b"go\r"
        board.sendall(b"one\n")
    with server.accept() as board:
        board.sendall(b"two\n")
        assert recording.finish().log.read_bytes() == b"one\ntwo\n"
        assert board.recv(1) == b"", "a command is sent once"


def test_commands_wait_for_a_prompt_and_endings_for_the_commands(connect):
    recording, board = connect("--send-after", "=> ", "--send", "a 1", "--send", "b",
                               "--until", "=> ")
    board.sendall(b"booting\n")
    assert not select.select([board], [], [], 0.4)[0]
    for command in (b"a 1\r", b"b\r"):
        board.sendall(b"=> ")
        assert read_command(board) == command
        board.sendall(command + b"\n")
    assert not select.select([board], [], [], 0.4)[0], "it hung up at the old prompt"
    board.sendall(b"=> ")
    assert recording.finish().text == "booting\n=> a 1\n=> b\n=> "


@pytest.mark.parametrize("options, status, message", [
    ("--time 2", 0, "6 bytes"),
    ("--idle 0.1", 0, "6 bytes"),
    ("--time 2 --until never", 1, "the time ran out before the pattern came"),
    ("--idle 0.1 --until-dump", 1, "the console fell silent before a whole dump came"),
    ("--time 2 --send-after never --send x", 1, "before every command was sent"),
])
def test_time_limits(options, status, message, connect):
    recording, board = connect(*options.split())
    board.sendall(b"hello\n")
    assert message in recording.finish(status).messages
    assert recording.log.read_bytes() == b"hello\n"


def test_half_a_dump_is_not_a_dump(connect):
    recording, board = connect("--until-dump", "--no-reconnect")
    board.sendall(b"Trace buffer contents length: 8\n--- ETB buffer begin ---\n0000000000800801\n")
    board.close()
    assert "the connection ended before a whole dump came" in recording.finish(1).messages


@pytest.mark.parametrize("options, sent, kept", [
    ([], b"", b"old and longer"), ([], b"new\n", b"new\n"),
    (["--append"], b"new\n", b"old and longer\nnew\n")])
def test_an_older_log(options, sent, kept, connect, tmp_path):
    (tmp_path / "boot.log").write_bytes(b"old and longer")
    recording, board = connect("--no-reconnect", *options)
    board.sendall(sent)
    board.close()
    assert recording.finish(0 if sent else 1).log.read_bytes() == kept


def test_the_log_on_standard_output(connect):
    recording, board = connect("-o", "-", "--no-reconnect")
    board.sendall(b"text\n" + CALL)
    board.close()
    assert recording.finish().out.read_bytes() == b"text\n" + CALL


def test_a_full_disk(connect):
    recording, board = connect(
        "-q", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    board.sendall(CALL * 200)
    assert "boot.log: cannot write: File too large" in recording.finish(1).messages
    assert recording.log.read_bytes() == (CALL * 200)[:4096]


def test_no_server(server, record):
    recording = record("--tcp", server.address).finish(1)
    assert "is the server or emulator running?" in recording.messages
    assert not recording.log.exists()


@pytest.mark.parametrize("arguments", [
    "-o log", "--port p", "--port p --tcp x -o log", "--tcp 4444 -o log", "--tcp :4444 -o log",
    "--tcp 127.0.0.1:99999 -o log", "--port p --baud 0 -o log", "--port p --time 0 -o log",
    "--port p --until ( -o log", "--port p --send-after x -o log"])
def test_wrong_calls(arguments, tmp_path):
    run("fwtrace", "record", *arguments.split(), status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("log, ending", [("-", "time"), ("-", "signal"), (None, "time")])
@pytest.mark.long
def test_a_stalled_reader_does_not_keep_it_from_ending(log, ending, server, start, tmp_path):
    process = start(BIN / "fwtrace", "record", "--tcp", server.listen().address,
                    "-o", log or tmp_path / "log", *(("--time", 3) if ending == "time" else ()),
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE, pipesize=4096)
    board = server.accept()
    board.sendall(b"text that nobody reads\n" * 2000)
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    if ending == "signal":
        process.terminate()
    assert process.wait(PATIENCE) == (1 if log else 0)
    assert not log or b"its reader has stalled" in process.stderr.read()
