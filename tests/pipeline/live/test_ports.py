"""Serial ports: their settings, and what is said when one cannot be had."""
import fcntl
import grp
import os
import signal
import termios
import tty

import pytest

from support.live import wait_for
from support.project import BIN, BUILD, run

EVERY_BYTE = bytes(range(256)) * 64
REAL_PORT = {**os.environ, "LD_PRELOAD": str(BUILD / "tests/pipeline/live/fake_adapter.so"),
             "ASAN_OPTIONS": "verify_asan_link_order=0"}
BOTH_KINDS = pytest.mark.parametrize("env", [None, REAL_PORT], ids=["pty", "libserialport"])


def refusal(port, tmp_path, *prefix):
    log = tmp_path / "old.log"
    log.write_text("yesterday's")
    result = run(*prefix, BIN / "fwtrace", "record", "--port", port, "--time", 5, "-o", log,
                 status=1)
    assert log.read_text() == "yesterday's"
    return result.stderr


@BOTH_KINDS
def test_no_byte_is_translated(env, adapter, record):
    recording = record("--port", adapter.plug(raw=False).link, env=env)
    wait_for(adapter.is_raw)
    adapter.send(EVERY_BYTE)
    recording.wait_until_saved(EVERY_BYTE)
    recording.finish(signal=signal.SIGINT)
    assert "is the baud rate right?" in recording.messages
    assert "\033" not in recording.text


def test_the_line_is_set_up(adapter, record):
    settings = termios.tcgetattr(adapter.plug().master)
    settings[tty.CFLAG] |= termios.CSTOPB | termios.CRTSCTS
    settings[tty.IFLAG] |= termios.IXON
    termios.tcsetattr(adapter.master, termios.TCSANOW, settings)
    record("--port", adapter.link, "--baud", 460800, env=REAL_PORT)
    wait_for(lambda: termios.tcgetattr(adapter.master)[tty.OSPEED] == termios.B460800)
    settings = termios.tcgetattr(adapter.master)
    assert not settings[tty.CFLAG] & (termios.CSTOPB | termios.CRTSCTS)
    assert not settings[tty.IFLAG] & termios.IXON


@BOTH_KINDS
def test_an_unplugged_adapter(env, adapter, record):
    before, after = b"one\n~0x00001001(0x00002001)\n~0x0000", b"3001(0x00004001)\ntwo\n"
    recording = record("--port", adapter.plug().link, "--until", "two", env=env)
    adapter.send(before)
    recording.wait_until_saved(before)
    adapter.unplug()
    wait_for(lambda: "no such port" in recording.messages)
    adapter.plug().send(after)
    recording.finish()
    assert recording.log.read_bytes() == before + b"\n" + after
    assert "the port has gone; reconnecting" in recording.messages
    assert "1 call, 0 dumps, 1 loss, 1 disconnection" in recording.messages


def test_a_terminals_number_is_not_opened_twice(adapter, record):
    recording = record("--port", adapter.plug().device)
    adapter.send(b"hello\n")
    recording.wait_until_saved(b"hello\n")
    adapter.unplug()
    assert "the port has gone\n" in recording.finish().messages


def test_waiting_for_an_adapter(adapter, record):
    recording = record("--port", adapter.link, "--wait", "--until", "up")
    wait_for(lambda: "(waiting)" in recording.messages)
    adapter.plug().send(b"up\n")
    assert recording.finish().text == "up\n"


@pytest.mark.parametrize("claim", [lambda fd: fcntl.flock(fd, fcntl.LOCK_EX),
                                   lambda fd: fcntl.ioctl(fd, termios.TIOCEXCL)],
                         ids=["like picocom", "like screen"])
def test_a_busy_port(claim, adapter, tmp_path):
    fd = os.open(adapter.plug(raw=False).device, os.O_RDWR | os.O_NOCTTY)
    claim(fd)
    message = refusal(adapter.link, tmp_path)
    os.close(fd)
    assert "the port is busy" in message and f"(process {os.getpid()})" in message
    assert not adapter.is_raw(), "the other program's settings stay"


@BOTH_KINDS
def test_two_recordings_of_one_port(env, adapter, record, tmp_path):
    first = record("--port", adapter.plug().link, env=env)
    adapter.send(b"mine\n")
    first.wait_until_saved(b"mine\n")
    assert f"fwtrace (process {first.process.pid})" in refusal(adapter.link, tmp_path)


def test_a_reader_that_takes_no_lock_is_named(adapter, record):
    fd = os.open(adapter.plug().device, os.O_RDWR | os.O_NOCTTY)
    recording = record("--port", adapter.link, env=REAL_PORT)
    wait_for(lambda: f"(process {os.getpid()}) has it open too" in recording.messages)
    os.close(fd)


def test_a_missing_permission(adapter, tmp_path):
    adapter.plug()
    without_privilege = []
    if os.geteuid() == 0:
        os.chown(adapter.device, -1, grp.getgrnam("dialout").gr_gid)
        without_privilege = ["setpriv", "--bounding-set", "-dac_override", "--inh-caps", "-all"]
    group = grp.getgrgid(os.stat(adapter.device).st_gid).gr_name
    os.chmod(adapter.device, 0o060)
    assert f"usermod -aG {group} " in refusal(adapter.link, tmp_path, *without_privilege)
    os.chmod(adapter.device, 0)
    assert "udev rule" in refusal(adapter.link, tmp_path, *without_privilege)


def test_what_is_no_port(tmp_path):
    assert "ttyUSB9: no such port" in refusal(tmp_path / "ttyUSB9", tmp_path)
    assert "is not a serial port" in refusal(tmp_path / "old.log", tmp_path)
