"""Where a dump can go, and what becomes of it on the way to the host."""
import re

import pytest

from support.hardware_trace import TRACE_BOARDS, assert_same, decode, function_span
from support.project import run


def assert_shows_the_crash(result, listing):
    """The last thing in the listing before the exception is the code that crashed."""
    before, after = listing.rsplit("\nexception ", 1)
    last = int(re.findall(r"^insn at (\w+):", before, re.MULTILINE)[-1], 16)
    assert last in function_span(result.elf, "crash")
    assert after.count("insn at") < 400, "the handler stops the trace before it reports"


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_a_fault_dumps_what_led_to_it(on_board, board):
    result = on_board(board, ["crash 150"])
    decoded = result.decoded()
    assert "cause=fault" in result.console and "firmware: exit status 255" in result.console
    assert_same(decoded, result.stretches[0].traced[-len(decoded):])
    assert_shows_the_crash(result, run("fwtrace", "flow", "-e", result.elf, result.log).stdout)


def test_a_trace_that_stopped_earlier_is_not_called_the_faults(on_board):
    result = on_board("stm32h743", ["trace_running 0", "crash 1"], listing=None)
    assert "cause=exit" in result.console


@pytest.mark.parametrize("board", TRACE_BOARDS)
def test_dumping_when_nearly_full_loses_nothing(on_board, board):
    result = on_board(board, ["trace_running 0", "buffer 4096", "stream 40"])
    assert len(result.stretches) > 3 and "wrapped=1" not in result.console
    assert_same(result.decoded(), [step for part in result.stretches[1:] for step in part.traced])


def test_a_callback_gets_the_dump_and_the_watchdog_is_fed(on_board):
    result = on_board("stm32h743", ["work 30", "callback"])
    feedings, dump = re.search(r"feedings: (\d+)\n(.*)", result.console, re.DOTALL).groups()
    assert int(feedings) == dump.count("~") == result.console.count("~") > 20
    assert_same(result.decoded(), result.stretches[0].traced)


@pytest.mark.parametrize("board", ["zynqmp", "armv9-generic", "stm32h743", "zynq7000"])
def test_retained_memory_keeps_the_newest_trace(on_board, board):
    result = on_board(board, ["trace_running 0", "buffer 4096", "recall", "trace 150", "retain",
                              "recall", "recall"])
    decoded = result.decoded()
    assert result.console.count("nothing retained") == result.console.count("retained=1") == 2
    assert 1600 < int(re.search(r"size=(\d+)", result.console)[1]) < 2000
    assert_same(decoded, result.stretches[-1].traced[-len(decoded):])


@pytest.fixture(params=[[], ["uncompressed"]], ids=["compressed", "uncompressed"])
def long_dump(on_board, request):
    """16 KiB that did not wrap, with a sync point every 4 KiB."""
    result = on_board("zynqmp", ["work 450", *request.param])
    result.lines = result.console.splitlines()
    result.clean = result.stretches[0].traced
    return result


def decode_lines(result, lines, *options, encoding="ascii", ending="\n"):
    log = result.directory / "changed.log"
    log.write_bytes((ending.join(lines) + ending).encode(encoding))
    notes = run("fwtrace", "flow", "--ranges", "-e", result.elf, *options, log).stderr
    return decode(result.elf, log, *options), notes


def garble(lines, *starts):
    return [line[:40] + ("A" if line[40] != "A" else "B") + line[41:]
            if line.startswith(starts) else line for line in lines]


def test_a_damaged_line_costs_only_the_trace_up_to_the_next_sync(long_dump):
    clean = long_dump.clean
    # The second block of 4 KiB, or a line as far in. A block's loss may take a sync point with it.
    ends = [n for n, line in enumerate(long_dump.lines) if line.startswith("~Z")]
    damaged, most = (long_dump.lines[ends[0] + 3][:6], 2 * 4500) if ends else ("~D0055", 4500)
    decoded, notes = decode_lines(long_dump, garble(long_dump.lines, damaged))
    head = next(n for n, pair in enumerate(zip(decoded, clean)) if pair[0] != pair[1])
    assert_same(decoded[head:], clean[head - len(decoded):])
    size = int(re.search(r"size=(\d+)", long_dump.console)[1])
    assert head / len(clean) == pytest.approx(4096 / size, abs=0.02)
    assert 0 < 1 - len(decoded) / len(clean) < most / size
    assert "1 line of the dump damaged" in notes


def test_a_damaged_description_is_survived_or_named(long_dump):
    decoded, notes = decode_lines(long_dump, garble(long_dump.lines, "~E0000", "~E0001", "~E0102"))
    assert_same(decoded, long_dump.clean)
    assert notes == ""

    lines = garble(long_dump.lines, "~E0002", "~E0102")
    decoded, notes = decode_lines(long_dump, lines, "--core", "cortex-a53")
    assert_same(decoded, long_dump.clean)
    assert "description is damaged: it lacks TRCCONFIGR" in notes
    refusal = run("fwtrace", "flow", "-e", long_dump.elf, long_dump.directory / "changed.log",
                  status=1)
    assert "lacks TRCCONFIGR" in refusal.stderr and refusal.stdout == ""


def test_a_dump_with_no_description_is_read_with_options(long_dump):
    lines = [line for line in long_dump.lines if not line.startswith("~E")]
    assert_same(decode_lines(long_dump, lines, "--core", "cortex-a53")[0], long_dump.clean)


def test_frames_can_be_listed(long_dump):
    listing = run("fwtrace", "packets", "--frames", long_dump.log).stdout
    assert listing.count("\n") > int(re.search(r"size=(\d+)", long_dump.console)[1]) // 16


def test_a_dump_says_how_long_it_takes(long_dump):
    said, dump = re.search(r"sending takes (.*)\n((?:~.*\n)+)", long_dump.console).groups()
    estimate, *most = map(float, re.findall(r"([\d.]+) s", said))
    seconds = len(dump) * 10 / 115200
    assert said.endswith("at 115200 baud") and max(map(len, dump.splitlines())) <= 79
    assert estimate == pytest.approx(seconds, rel=0.7 if most else 0.1)
    assert all(seconds < limit for limit in most)


def test_a_healthy_start_is_not_taken_for_a_hung_bus(image, tmp_path):
    log = tmp_path / "serial.log"
    log.write_text(run("fwtrace-vboard", "--board", "stm32h743", "--limit", 100_000, "--input", "",
                       image("stm32h743"), status=124).stdout)
    message = run("fwtrace", "report", "-e", image("stm32h743"), log, status=1).stderr
    assert log.read_text().endswith("all units answer; tracing\n")
    assert "never dumped" in message and "hung" not in message


def test_a_log_as_a_terminal_saves_it(long_dump):
    lines = []
    for number, line in enumerate(long_dump.lines):
        lines += [f"[{number:5}.000] \x1b[0m{line.upper()}", "sensor: 21 C {ok} ~"]
    decoded, notes = decode_lines(long_dump, lines, encoding="utf-16", ending="\r\n")
    assert_same(decoded, long_dump.clean)
    assert notes == ""


def test_the_wrong_image_is_named(long_dump, image):
    result = run("fwtrace", "flow", "-e", image("armv9-generic"), long_dump.log, status=1)
    assert re.search(r"id=(\w+)", long_dump.console)[1][:8] in result.stderr


def test_the_load_offset_places_the_image(on_board):
    result = on_board("zynqmp", ["work 4", "relocated 0x5000"])
    linked_lower = result.directory / "lower.elf"
    run("aarch64-linux-gnu-objcopy", "--change-addresses=-0x5000", result.elf, linked_lower)
    assert_same(decode(linked_lower, result.log), result.stretches[0].traced)
