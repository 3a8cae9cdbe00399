"""The DWT, the ITM and the SWO pin: programmed with no driver, and read by sigrok."""
import re

import pytest

from support import itm
from support.captures import flow
from support.project import run
from util.vboard.scripts import run_script, unlocked, writes

ITM, DWT, TPIU = 0xE0000000, 0xE0001000, 0xE0040000
SAMPLES_EVERY_1024 = "w e0001000 101f"
ANNOTATIONS = "trace:timestamp:software:dwt_event:dwt_watchpoint:dwt_exc:dwt_pc"
PINS = {
    "stm32f407": ["w e0042004 21", "w 40023830 2",
                  *writes(0x40020400, (0, 0x80), (8, 0xC0), (0x20, 0)),
                  *writes(TPIU, (0xF0, 2), (0x10, 7), (0x304, 0x100))],
    "stm32h743": ["w 5c001004 700001", "w 580244e0 2",
                  *writes(0x58020400, (0, 0x80), (8, 0xC0), (0x20, 0)),
                  *unlocked(0x5C004000, (0, 1)), *unlocked(0x5C003000, (0xF0, 2), (0x10, 7)),
                  *unlocked(DWT)],
}


def start(board):
    return ["w e000edfc 1000000", *PINS[board], *unlocked(ITM, (0xE80, 0x1000D), (0xE00, 1))]


@pytest.fixture
def play(tmp_path, image):
    def play(script, board="stm32f407", status=0):
        return run_script(tmp_path, image, board, script, "--save-swo", tmp_path / "swo.bin",
                          status=status)
    return play


def events(tmp_path):
    return flow("--protocol", "itm", tmp_path / "swo.bin").stdout.splitlines()


@pytest.mark.parametrize("board", PINS)
@pytest.mark.parametrize("framed", [False, True])
def test_samples_are_the_executed_instructions(play, tmp_path, board, framed):
    """The STM32H7's SWO unit has no formatter, and so ignores FFCR."""
    ffcr = f"w {TPIU + 0x304 if board == 'stm32f407' else 0x5C003304:x} {0x100 + 2 * framed:x}"
    executed = play([*start(board), ffcr, SAMPLES_EVERY_1024, "work 100"], board).instructions
    assert ((tmp_path / "swo.bin").read_bytes()[0] == 0x17) == (not framed or board == "stm32h743")
    samples = [int(event.split()[-1], 16) for event in events(tmp_path)
               if not event.startswith("source")]
    addresses = [each.address for each in executed]
    assert len(samples) > 10
    # A sample may be a few instructions late in an IT block.
    assert any(all(pc in addresses[first + 1024 * n:][:5] for n, pc in enumerate(samples))
               for first, address in enumerate(addresses) if address == samples[0])


@pytest.mark.parametrize("board, step, diagnosis", [
    ("stm32f407", "w e000edfc 1000000", "DEMCR.TRCENA is clear"),
    ("stm32f407", "w e0042004 21", "it needs DBGMCU_CR"),
    ("stm32f407", "w 40023830 2", "it needs PB3 in alternate mode"),
    ("stm32f407", "w 40020400 80", "it needs PB3 in alternate mode"),
    ("stm32f407", "w 40020408 c0", "it needs PB3 at its highest speed"),
    ("stm32f407", "w 40020420 0", "it needs alternate function 0"),
    ("stm32f407", "w e00400f0 2", "SPPR is 1"),
    ("stm32f407", "w e0000fb0 c5acce55", "itm: a write to offset 0xe80 is dropped"),
    ("stm32f407", "w e0000e80 1000d", "TCR needs ITMENA and TXENA"),
    ("stm32h743", "w 5c001004 700001", "used with its clock off"),
    ("stm32h743", "w 580244e0 2", "it needs PB3"),
    ("stm32h743", "w 5c004000 1", "swo-funnel: trace is lost"),
    ("stm32h743", "w 5c003fb0 c5acce55", "swo: a write to offset 0x0f0 is dropped"),
    ("stm32h743", "w e0001fb0 c5acce55", "dwt: a write to offset 0x000 is dropped"),
])
def test_a_missing_step_gives_no_output(play, tmp_path, board, step, diagnosis):
    script = [*start(board), SAMPLES_EVERY_1024, "work 1"]
    script.remove(step)
    assert diagnosis in play(script, board, status=3).stderr
    assert (tmp_path / "swo.bin").read_bytes() == b""


def test_the_fifo_overflows_at_the_rate_of_the_pin(play, tmp_path):
    """A sample is due every 64 cycles, and a byte takes 80."""
    result = play([*start("stm32f407"), "w e0001000 1001", "work 100", "w e0001000 1",
                   "r e0001004"])
    assert any("overflow" in event for event in events(tmp_path))
    assert (tmp_path / "swo.bin").stat().st_size == pytest.approx(result.values[-1] / 80, rel=0.05)


@pytest.mark.parametrize("dbgmcu, sleeps", [("21", True), ("20", False)])
def test_the_dwt_runs_in_sleep_only_if_its_clock_does(play, tmp_path, dbgmcu, sleeps):
    play([*start("stm32f407"), f"w e0042004 {dbgmcu}", SAMPLES_EVERY_1024, "tick 10000", "sleep"])
    assert ("sample: asleep" in events(tmp_path)) == sleeps


@pytest.mark.parametrize("function, want", [
    (0x01, ["match, at PC"] * 2),
    (0x02, ["write 0x00001234", "read 0x00001234"]),
    (0x22, ["write 0x00001234, address 0x????0104", "read 0x00001234, address 0x????0104"]),
    (0x0C, ["read 0x00001234"]),
    (0x0F, ["write 0x00001234, at PC"]),
])
def test_data_trace(play, tmp_path, function, want):
    play([*start("stm32f407"), *writes(DWT, (0x30, 0x10000100), (0x34, 3), (0x38, function)),
          "w 10000104 1234", "w 10000108 5", "r 10000104"])
    assert [re.sub("at 080.*", "at PC", event) for event in events(tmp_path)] == \
        [f"comparator 1: {each}" for each in want]


def as_sigrok_says(event):
    """None for single bytes of port 0, which it joins into text."""
    for pattern, text in (
            (r"sample at (\w+)", r"PC: 0x\1"),
            (r"port (\d+): (0x\w{8})", r"\1: \2"),
            (r"exception \d+ \((\w+)\) entered", r"Enter: \1"),
            (r"exception \d+ \((\w+)\) left", r"Exit: \1"),
            (r"exception \d+ \((\w+)\) resumed", r"Resume: \1"),
            (r"comparator (\d): write (\w+)", r"Watchpoint \1: Write data \2"),
            (r"gap at .* overflow", "Overflow"),
            (r"local time (\d+)", r"Timestamp: \1")):
        if match := re.fullmatch(pattern, event):
            return match.expand(text)
    assert re.fullmatch(r"port 0: 0x..", event)
    return None


def test_sigrok_agrees(tmp_path_factory, tmp_path):
    """It gets the pin's waveform, at four samples a bit. A sample of sleep would stop it."""
    itm.run_swo_app(itm.swo_app(tmp_path_factory), tmp_path, "wpss")
    stream = tmp_path / "swo.bin"
    bits = [bit for byte in stream.read_bytes()
            for bit in [0, *(byte >> n & 1 for n in range(8)), 1]]
    (tmp_path / "pin").write_bytes(bytes(bit for bit in [1, *bits, 1] for _ in range(4)))
    text = run("sigrok-cli", "-i", tmp_path / "pin", "-A", f"arm_itm={ANNOTATIONS}",
               "-I", "binary:numchannels=1:samplerate=8000000",
               "-P", "uart:rx=0:baudrate=2000000,arm_itm").stdout
    theirs = [re.sub(r" \(.*", "", line.removeprefix("arm_itm-1: ")) for line in text.splitlines()
              if "Unhandled sync" not in line and '"' not in line]
    ours = [*filter(None, map(as_sigrok_says, flow(stream).stdout.splitlines()))]
    # The flow puts a timestamp before the events that it dates, and the stream has it after them.
    for timestamps in True, False:
        assert [line for line in theirs if line.startswith("Timestamp") == timestamps] == \
            [line for line in ours if line.startswith("Timestamp") == timestamps]
    assert len(ours) > 200
