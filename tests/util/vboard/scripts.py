"""Register writes that start trace on each board, written from the manuals and not the drivers."""
import json
from collections import namedtuple
from dataclasses import dataclass

from support.project import run

BOARDS = ["beagleboard", "zynq7000", "stm32h743", "zynqmp", "armv9-generic"]
KEY = 0xC5ACCE55
TRACE_ID = 0x10
BUFFER = {"zynqmp": 0x08000000, "armv9-generic": 0x44000000}
SOURCE = {"beagleboard": 0x54010000, "zynq7000": 0xF889C000, "stm32h743": 0xE0041000,
          "zynqmp": 0xFEC40000}
SINK = {"beagleboard": 0x5401B000, "zynq7000": 0xF8801000, "stm32h743": 0x5C014000,
        "zynqmp": 0xFE970000}
# Option bits in ETMCR and in TRCCONFIGR.
OPTIONS = {"broadcast": (1 << 8, 1 << 3), "cycles": (1 << 12, 1 << 4), "context": (3 << 14, 1 << 6),
           "time": (1 << 28, 1 << 11), "stack": (1 << 29, 1 << 12)}

Instruction = namedtuple("Instruction", "address size isa cycle passed traced")


def is_etm3(board):
    return board in ("beagleboard", "zynq7000")


def sysreg(op0, op1, crn, crm, op2):
    return op0 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2


def trbe(number, value):
    return f"msr {sysreg(3, 0, 9, 11, number):x} {value:x}"


def writes(base, *pairs):
    return [f"w {base + offset:x} {value:x}" for offset, value in pairs]


def unlocked(base, *pairs):
    return writes(base, (0xFB0, KEY), *pairs)


def source_access(board, offset, value=None):
    if board in SOURCE:
        return f"r {SOURCE[board] + offset:x}" if value is None else \
            writes(SOURCE[board], (offset, value))[0]
    n = offset // 4
    name = sysreg(2, 1, n >> 7, n & 15, n >> 4 & 7)
    return f"mrs {name:x}" if value is None else f"msr {name:x} {value:x}"


def start_path(board, size=0x1000):
    """Enables the clocks, then the sink, then the links. `size` is for an ETR or a TRBE."""
    etb = [(0x018, 0), (0x304, 1), (0x020, 1)]
    fifo = [(0x028, 2), (0x304, 3), (0x020, 1)]
    if board == "beagleboard":
        return ["w 48005148 2", *unlocked(SINK[board], *etb)]
    if board == "zynq7000":
        return ["w f8000164 3", *unlocked(SINK[board], *etb),
                *unlocked(0xF8803000, (0x304, 0x1000), (0x304, 0x1040)),
                *unlocked(0xF8804000, (0, 1))]
    if board == "stm32h743":
        return ["w e000edfc 1000000", "w 5c001004 700000", "w 5c005000 1",
                *unlocked(SINK[board], *etb), *unlocked(0x5C013000, (0, 1))]
    if board == "zynqmp":
        return ["w fd1a0068 1000000", "w fe900000 1",
                *unlocked(SINK[board], (0x004, size // 4), (0x118, BUFFER[board]), *etb),
                *unlocked(0xFE960000, (4, 0xFF)), *unlocked(0xFE950000, *fifo),
                *unlocked(0xFE930000, (0, 4)), *unlocked(0xFE940000, *fifo),
                *unlocked(0xFE920000, (0, 1))]
    return [trbe(2, BUFFER[board]), trbe(1, BUFFER[board]), trbe(0, BUFFER[board] + size | 0x1F)]


def control(board, options):
    """The value of ETMCR or TRCCONFIGR with these OPTIONS on."""
    bits = sum(OPTIONS[name][not is_etm3(board)] for name in options)
    return bits | {"beagleboard": 0x840, "zynq7000": 0}.get(board, 1)


def start_source(board, options=(), more=()):
    """`more` are (offset, value) pairs, written last before the unit is enabled."""
    bits = control(board, options)
    if is_etm3(board):
        return [*unlocked(SOURCE[board]), source_access(board, 0x314),
                *writes(SOURCE[board], (0, 0x400), (0, bits | 0x400), (0x008, 0x406F),
                        (0x020, 0x6F), (0x024, 1 << 24), (0x1E0, 256), (0x1F8, 0x406F),
                        (0x200, TRACE_ID), *more, (0, bits))]
    if board in SOURCE:
        unlock = unlocked(SOURCE[board], (0x300, 0))
    else:
        unlock = [f"msr {sysreg(2, 0, 1, 0, 4):x} 0", f"msr {sysreg(3, 0, 1, 2, 1):x} 3",
                  source_access(board, 0x028, 0x1000)]
    pairs = [(0x010, bits), (0x034, 8), (0x038, 4), (0x040, TRACE_ID), (0x080, 0x201), *more,
             (0x004, 1)]
    return unlock + [source_access(board, *pair) for pair in pairs]


def stop_source(board):
    return [source_access(board, 0, control(board, ()) | 0x400) if is_etm3(board) else
            source_access(board, 0x004, 0)]


def stop_sink(board):
    if board not in SINK:
        return [trbe(0, 0)]
    return writes(SINK[board], (0x304, 0x1001), (0x304, 0x1041))


@dataclass
class Run:
    directory: object
    console: str
    stderr: str

    @property
    def values(self):
        return [int(line[2:], 16) for line in self.console.splitlines() if line.startswith("= ")]

    @property
    def totals(self):
        return json.loads((self.directory / "totals.json").read_text())

    @property
    def lines(self):
        return (self.directory / "executed.txt").read_text().splitlines()

    @property
    def instructions(self):
        rows = (line.split() for line in self.lines if line[0] != "#")
        return [Instruction(int(address, 16), int(size), isa, int(cycle), passed == "E",
                            traced == "T") for address, size, isa, cycle, passed, traced in rows]


def run_script(directory, image, board, script, *flags, status=0):
    """Runs tests/apps/vboard_poke on the virtual board, with `script` as its console input."""
    result = run("fwtrace-vboard", "--board", board, "--strict", "--limit", 5000000,
                 "--input", "\n".join([*script, "quit\n"]),
                 "--executed", directory / "executed.txt",
                 "--totals", directory / "totals.json", "--save-stream", directory / "stream.bin",
                 "--save-buffer", directory / "buffer.bin", *flags, image(board) / "firmware.elf",
                 status=status)
    return Run(directory, result.stdout, result.stderr)
