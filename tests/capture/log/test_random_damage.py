"""Whatever happens to a log on its way, the result is the clean one or a loss is reported.

Each trial drops, changes, wraps or repeats a byte or some lines, at one place. These cannot be
detected, and so are not tried:

- whole lines that are dropped from the end, after a line that ends a flush; or a whole dump;
- a paste that repeats a boot from its start notice, or a dump from its first line, like a reboot;
- in text records, which have neither numbers nor checksums: a whole line dropped or repeated, and a
  change into another valid record or another count of dropped records.
"""
import json
import random
import re
import struct
from itertools import accumulate

import pytest

from support.firmware import run_app
from support.project import ROOT, run

FIXTURES = ROOT / "tests/fixtures"
TRIALS = 120
TODAY = {
    "text": dict(CONFIG_TRACE="y"),
    "ring": dict(CONFIG_TRACE="y", CONFIG_TRACE_RING="y", CONFIG_TRACE_RING_SIZE=4096),
    "counts": dict(CONFIG_TRACE="y", CONFIG_TRACE_COUNT="y"),
    "dump": dict(board="stm32h743", CONFIG_TRACE_ETM="y"),
}
RECORD = re.compile(rb"~0x[0-9a-f]{8} ?\(0x[0-9a-f]{8}\)", re.IGNORECASE)


class Log:
    def __init__(self, kind, path, image):
        self.kind, self.image = kind, image
        self.lines = path.read_bytes().splitlines(keepends=True)
        self.ours = [at for at, line in enumerate(self.lines) if line.startswith(b"~")]
        self.clean = self.read(b"".join(self.lines))
        assert self.clean[0]

    def read(self, data):
        """The rows, or None after an error; and the notes without their line numbers."""
        done = run("fwtrace", "report", "--json", *self.image, "-", input=data, text=False,
                   status=None)
        assert done.returncode in (0, 1), done.stderr
        return (None if done.returncode else json.loads(done.stdout),
                re.sub(rb"(line |:)\d+", b"", done.stderr))


@pytest.fixture(scope="module",
                params=[f"{age} {kind}" for age in ("v1", "today") for kind in TODAY] + ["v2 ring"])
def log(request, tmp_path_factory):
    age, kind = request.param.split()
    if age == "today":
        firmware = run_app(tmp_path_factory.mktemp(kind), "demo", **TODAY[kind])
        return Log(kind, firmware.log, ("-e", firmware.elf))
    kept = FIXTURES / age / f"{kind}.log"
    return Log(kind, kept, ("-e", kept.with_suffix(".elf")) if kind == "dump" else
               ("--symbols", kept.with_suffix(".sym")))


def wrap(lines, width, ending=b"\n", trim=False):
    pieces = [line[at:at + width] for line in (line.rstrip(b"\r\n") for line in lines)
              for at in range(0, len(line) or 1, width)]
    return b"".join((piece.rstrip() if trim else piece) + ending for piece in pieces)


def damage_a_byte(log, rng):
    lines = list(log.lines)
    # The last line has no later one to give its loss away, and a line's ends are its weak spots.
    at = rng.choice((log.ours[-1], log.ours[0], rng.choice(log.ours), rng.choice(log.ours)))
    line = lines[at]
    column = rng.choice((rng.randrange(8), rng.randrange(len(line)), len(line) - rng.randint(1, 7)))
    byte = line[column:column + 1]
    new = rng.choice((b"", byte * 2, bytes([rng.randrange(256)]), bytes([rng.randrange(32, 127)]),
                      b"\n" + byte, bytes([byte[0] ^ 1 << rng.randrange(7)])))
    lines[at] = line[:column] + new + line[column + 1:]
    return None if RECORD.search(lines[at]) and line not in lines[at] else lines


def drop_lines(log, rng):
    first = rng.choice(log.ours)
    end = first + rng.randint(1, 3)
    kept = log.lines[end:]
    if log.kind == "text" or not any(re.match(rb"~[A-Z]", line) for line in kept):
        return None
    return log.lines[:first] + kept


def repeat_lines(log, rng):
    first = rng.choice(log.ours[1:])
    end = rng.choice([at for at in log.ours if at >= first]) + 1
    return None if log.kind == "text" else log.lines[:end] + log.lines[first:]


@pytest.mark.long
def test_damage_gives_the_clean_result_or_a_reported_loss(log):
    rng = random.Random(13)
    for trial in range(TRIALS):
        lines = rng.choice((damage_a_byte, damage_a_byte, drop_lines, repeat_lines))(log, rng)
        if lines:
            data = wrap(lines, rng.randint(1, 100)) if trial % 4 == 0 else b"".join(lines)
            rows, notes = log.read(data)
            changed = [line for line in lines if line not in log.lines]
            assert rows == log.clean[0] or notes != log.clean[1], (trial, changed)


def test_damage_to_an_rtt_file_gives_the_clean_result_or_a_reported_loss():
    path, rng = FIXTURES / "v2/rtt.log", random.Random(13)
    log, data = Log("rtt", path, ("--symbols", path.with_suffix(".sym"))), path.read_bytes()
    units = [(unit.start(), unit.start() + 20 + int.from_bytes(unit[1], "little"))
             for unit in re.finditer(rb"(?s)~\xf5\xc1B..(..)", data)]
    assert len(units) > 1
    for trial in range(2 * TRIALS):
        start, end = rng.choice(units)
        # A unit's head and sums are its weak spots.
        at = rng.choice((start + rng.randrange(12), end - rng.randint(1, 8),
                         rng.randrange(start, end), rng.randrange(len(data))))
        before, byte, after = data[:at], data[at:at + 1], data[at + 1:]
        rows, notes = log.read(rng.choice((
            before + after, before + byte * 2 + after, before + rng.randbytes(1) + after,
            before + bytes([byte[0] ^ 1 << rng.randrange(8)]) + after,
            before + after[rng.randrange(100):], before + rng.randbytes(9) + byte + after,
            data[:start] + data[end:], data[:end] + data[start:], data[:end] + data[at:])))
        assert rows == log.clean[0] or notes != log.clean[1], (trial, at)


@pytest.mark.parametrize("stream", "RNCDEB")
def test_a_long_binary_unit_of_any_stream_is_a_loss(stream):
    path = FIXTURES / "v2/rtt.log"
    log = Log("rtt", path, ("--symbols", path.with_suffix(".sym")))
    unit = b"~\xf5\xc1" + stream.encode() + struct.pack("<HH", 99, 4000) + b"!" * 4004
    sums = list(accumulate(word for word, in struct.iter_unpack("<I", unit)))
    unit += struct.pack("<II", sums[-1] % 2**32, sum(sums) % 2**32)
    assert log.read(path.read_bytes() + unit)[1] != log.clean[1]


def test_a_wrap_at_any_width_loses_nothing(log):
    styles = [(b"\n", False), (b"\r\n", False), (b" \r", False), (b"\n", True),
              (b"\033[K\r\n", True)]
    for width in [*range(1, 27), 40, 72, 78, 79, 80, 81, 82, 100]:
        style = styles[width % len(styles)]
        assert log.read(wrap(log.lines, width, *style)) == log.clean, (width, style)


def test_debris_after_each_line_does_no_harm(log):
    for debris in b"#015", b"^M", b"\\r\\n", b"<CR><LF>", b"\033(B\033[m", b"\033]0;x":
        data = b"".join(line.rstrip(b"\r\n") + debris + b"\n" for line in log.lines)
        assert log.read(data) == log.clean, debris


def test_two_boots_count_twice(log):
    rows, _ = log.read(b"".join(log.lines) * 2)
    assert sum(row["calls"] for row in rows) == 2 * sum(row["calls"] for row in log.clean[0])


def test_a_second_boot_with_no_whole_line_is_a_loss(log):
    # Text that began with a line's lost digit would make that line whole again, as a wrapped one.
    lines = [re.sub(rb"^(?=\s*[0-9a-fA-F])", b"> ", line) for line in log.lines]
    for spoil in (lambda line: line[1:]), (lambda line: line.rstrip()[:-1] + b"\n"):
        second = [spoil(line) if re.match(rb"~[A-Z0]", line) else line for line in lines]
        rows, notes = log.read(b"".join(log.lines + second))
        assert rows == log.clean[0] and re.search(rb"damaged|cut-off", notes)
