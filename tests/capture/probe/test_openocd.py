"""`fwtrace record --openocd`, through the real OpenOCD, on the virtual board."""
import signal

import pytest

from support.calls import graph_arcs, info, report_rows, symbols
from support.firmware import build_app
from support.hardware_trace import decode
from support.live import Recording, wait_for
from support.probe import ProbedBoard, found_in
from support.project import made_once, run
from support.sampling import executed_shares, largest_error, sampled_counts

RING = {"CONFIG_TRACE": "y", "CONFIG_TRACE_RING": "y"}
BUILDS = {"rtt": {**RING, "CONFIG_TRACE_RTT": "y"},
          "recorder": {**RING, "CONFIG_TRACE_RING_FLIGHT_RECORDER": "y",
                       "CONFIG_TRACE_RING_SIZE": 4096},
          "etm": {"CONFIG_TRACE_ETM": "y"}}
OLD = b"an earlier capture\n"


@pytest.fixture
def image(tmp_path_factory):
    return lambda kind: made_once(
        tmp_path_factory, f"probed-{kind}",
        lambda path: build_app(path, "probed", "stm32h743", OPT="-O1", **BUILDS[kind])
    ) / "firmware.elf"


@pytest.fixture
def attach(tmp_path):
    boards = []

    def start(elf, *flags):
        boards.append(ProbedBoard(tmp_path, elf, *flags))
        return boards[-1]

    yield start
    for board in boards:
        board.end()


def record(board, log, *arguments, status=0):
    return run("fwtrace", "record", "--openocd", board.address, "-o", log, *arguments,
               status=status).stderr


def stream(board, elf, directory):
    """A core that runs only when it is accessed is first taken to where it sets RTT up."""
    board.tcl(f"while {{[read_memory {symbols(elf)['_SEGGER_RTT']} 32 1] == 0}} {{}}")
    return Recording(directory, board.start, ["--openocd", board.address, "-e", elf])


def assert_undisturbed(board):
    totals = board.finish()
    assert (totals["debug_halts"], totals["diagnoses"]) == (0, 0), board.messages.read_text()


def test_rtt_is_streamed_whole(attach, image, tmp_path):
    elf = image("rtt")
    board = attach(elf, "--input", "h", "--jtag-step", 40)
    recording = stream(board, elf, tmp_path)
    board.wait_until_stuck()
    channel = symbols(elf)["_SEGGER_RTT"] + 24
    wait_for(lambda: len(set(board.tcl(f"read_memory {channel + 12} 32 2").split())) == 1)
    recording.finish(signal=signal.SIGINT)

    assert "reading RTT channel 0, of 2048 bytes" in recording.messages
    assert recording.log.stat().st_size > 2 * 2048  # so the channel has wrapped
    arcs = graph_arcs("-e", elf, recording.log)
    assert [arcs["main", "heavy"], arcs["main", "light"], arcs["heavy", "light"]] == [150] * 3
    assert info("-e", elf, recording.log)["losses"] == []
    assert_undisturbed(board)


def test_a_ring_is_read_out_of_a_hung_board(attach, image, tmp_path):
    elf, log = image("recorder"), tmp_path / "ring.bin"
    board = attach(elf, "--input", "h").wait_until_stuck()
    said = record(board, log, "-e", elf, "--read", "ring")

    assert f"{info('-e', elf, log)['calls']} calls" in said
    assert "wait_for_ever" in run("fwtrace", "tree", "-e", elf, log).stdout.splitlines()[-1]
    rows = report_rows("-e", elf, log)
    assert 30 < rows["heavy"]["calls"] < 150 and rows["wait_for_ever"]["calls"] == 1

    start = symbols(elf)["fwtrace_cores"]
    record(board, log, "--read", "ring", "--address", f"{start - 62}:{log.stat().st_size + 99}")
    assert report_rows("-e", elf, log) == rows
    assert_undisturbed(board)


def test_a_ring_that_is_being_written_gives_only_whole_blocks(attach, image, tmp_path):
    elf, log = image("recorder"), tmp_path / "ring.bin"
    board = attach(elf, "--input", "e", "--jtag-step", 20)
    board.tcl("read_memory 0x08000000 32 8192")  # time for the ring to wrap
    assert "still recording" in record(board, log, "-e", elf, "--read", "ring")
    assert set(graph_arcs("-e", elf, log)) == {("main", "heavy"), ("main", "light"),
                                               ("heavy", "light")}
    assert len(info("-e", elf, log)["losses"]) == 1  # the wrap


def test_a_ring_that_is_written_too_fast_is_refused(attach, image, tmp_path):
    elf = image("recorder")
    board = attach(elf, "--input", "e", "--jtag-step", 300)
    board.tcl("read_memory 0x08000000 32 256")
    assert "overwritten faster" in record(board, tmp_path / "ring.bin", "-e", elf, "--read", "ring",
                                          status=1)
    assert not (tmp_path / "ring.bin").exists()


@pytest.mark.parametrize("buffer_size, wrapped", [(1024, 1), (65536, 0)])
def test_an_etf_is_read_out_of_a_hung_board(attach, image, tmp_path, buffer_size, wrapped):
    elf, log, executed = image("etm"), tmp_path / "etf.log", tmp_path / "executed.txt"
    board = attach(elf, "--input", "h", "--buffer-size", buffer_size, "--executed", executed,
                   "--traced-only").wait_until_stuck()
    assert "1 dump, 0 losses" in record(board, log, "--read", "etb")
    assert f"wrapped={wrapped}" in log.read_text()
    first = decode(elf, log)

    # The ETF has given its trace, and must now be read as plain RAM.
    record(board, tmp_path / "again.log", "--read", "etb", "-e", elf, "--address", "0xe0041000",
           "--address", "0x5c014000")
    assert decode(elf, tmp_path / "again.log") == first
    assert "wrong ELF" in run("fwtrace", "flow", "-e", image("rtt"), tmp_path / "again.log",
                              status=1).stderr
    assert board.finish()["debug_halts"] == 0
    assert board.messages.read_text().count("diagnosis") == 1  # of reading it as plain RAM

    truth = [int(line.split()[0], 16) for line in executed.open() if line[0] != "#"]
    assert len(first) > 5000 and first == truth[-len(first):]
    assert (len(first) < len(truth)) == wrapped


def test_samples_match_what_executed(attach, tmp_path):
    elf = build_app(tmp_path / "stb", "stb-image", "stm32h743", OPT="-O2", STB_ROUNDS=9).elf
    log, executed = tmp_path / "pc.log", tmp_path / "executed.txt"
    board = attach(elf, "--jtag-step", 700, "--executed", executed)
    assert "2000 samples" in record(board, log, "-e", elf, "--samples", 2000)
    assert_undisturbed(board)

    sampled = sampled_counts(elf, log)
    assert sum(sampled.values()) == 2000 and info("-e", elf, log)["losses"] == []
    assert max(map(len, log.read_text().splitlines())) <= 79
    error = largest_error(sampled, executed_shares(elf, executed))
    print(f"largest error: {error:.2f} points")
    assert error < 3


def test_failures_are_named_and_leave_the_old_capture(attach, image, tmp_path):
    elf, log = image("rtt"), tmp_path / "kept.log"
    board = attach(elf, "--input", "e", "--limit", 100000).wait_until_stuck()
    log.write_bytes(OLD)

    def fails(*arguments):
        said = record(board, log, *arguments, status=1)
        assert log.read_bytes() == OLD
        return said

    assert "cannot read 0x30000000: OpenOCD says" in fails("--address", "0x30000000")
    assert "cannot read 0x24080000" in fails("--read", "ring", "--address", "0x2407fc00:0x800")
    assert "hold no ring" in fails("--read", "ring", "--address", "0x20000000:0x100")
    assert "no RTT control block at 0x20000000" in fails("--address", "0x20000000:0x100")
    assert "is the wrong ELF" in fails("-e", image("recorder"), "--read", "ring")
    assert "no symbol _SEGGER_RTT" in fails("-e", image("recorder"), "--read", "rtt")
    assert "has 1 up channel" in fails("-e", elf, "--channel", 1)
    assert "found no ETB or ETF; the trace clocks are off" in fails("--read", "etb")
    assert 'invalid command name "chip.other"' in fails("-e", elf, "--target", "chip.other")

    # The board can tell a halt, and a halted core gives no PC.
    board.tcl("poll; halt")
    assert "reads 0xffffffff" in fails("--read", "pcsr", "--target", "chip.core")
    assert board.finish()["debug_halts"] == 1


def test_a_read_that_fails_in_mid_stream_keeps_the_capture(attach, image, tmp_path):
    elf = image("rtt")
    board = attach(elf, "--input", "e", "--jtag-step", 40)
    recording = stream(board, elf, tmp_path)
    wait_for(lambda: recording.log.exists() and recording.log.stat().st_size > 2000)
    board.tcl(f"write_memory {symbols(elf)['_SEGGER_RTT'] + 28} 32 0x30000000")
    recording.finish(1)
    found_in(recording.err, r"cannot read 0x30000\w{3}: .*boot.log has what was received")
    assert report_rows("-e", elf, recording.log)["heavy"]["calls"] > 20
