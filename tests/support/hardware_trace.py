"""Runs firmware on the virtual board, and gives what executed beside what the decoders say."""
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from support.firmware import build_app
from support.project import made_once, run

TRACE_BOARDS = ["zynqmp", "armv9-generic", "stm32h743", "zynq7000", "beagleboard", "rp2350"]
# How many instructions run between the end of the trace and the disabling of the unit, at most.
STOPPING = 48
INSTRUCTION = re.compile(r"^insn at (\w+):", re.MULTILINE)
OPENCSD_RANGE = re.compile(r"exec range=0x(\w+):\[0x(\w+)\] num_i\((\d+)\)")


def work_image(tmp_path_factory, board):
    """tests/apps/etm_work for a board, built once for all the workers of a test run."""
    directory = made_once(tmp_path_factory, f"etm-{board}",
                          lambda path: build_app(path, "etm_work", board, OPT="-O2"))
    return directory / "firmware.elf"


def function_span(elf, name):
    for line in run("nm", "-S", elf).stdout.splitlines():
        words = line.split()
        if len(words) == 4 and words[3] == name:
            start = int(words[0], 16) & ~1
            return range(start, start + int(words[1], 16))
    raise KeyError(name)


class Executed(NamedTuple):
    address: int
    isa: str
    cycle: int
    passed: bool
    traced: bool


class Stretch(list):
    """The instructions from one start of the trace unit to its stop."""

    def __init__(self):
        super().__init__()
        self.exceptions = []

    @property
    def traced(self):
        return [step.address for step in self if step.traced]


def read_stretches(path):
    stretches = []
    for piece in path.read_text().split("# source on\n")[1:]:
        stretch = Stretch()
        for line in piece.split("# source off\n")[0].splitlines():
            words = line.split()
            if words[0] != "#":
                stretch.append(Executed(int(words[0], 16), words[2], int(words[3]),
                                        words[4] == "E", words[5] == "T"))
            elif words[1] == "exception":
                stretch.exceptions.append(words[2])
        stretches.append(stretch)
    return stretches


def decode(elf, log, *options):
    """The addresses that `fwtrace flow` lists."""
    return [int(address, 16) for address in
            INSTRUCTION.findall(run("fwtrace", "flow", "-e", elf, *options, log).stdout)]


def assert_same(found, expected):
    """Says where two long lists part, which pytest would take minutes to work out."""
    at = next((n for n, pair in enumerate(zip(found, expected)) if pair[0] != pair[1]),
              min(len(found), len(expected)))
    if at < max(len(found), len(expected)):
        around = slice(max(at - 3, 0), at + 4)
        raise AssertionError(f"lists of {len(found)} and {len(expected)} part at {at}:\n"
                             f"found    {shown(found[around])}\nexpected {shown(expected[around])}")
    assert found, "nothing was compared"


def shown(items):
    return " ".join(f"{item:x}" if isinstance(item, int) else str(item) for item in items)


def joined(ranges):
    """(start, end, count) ranges, with those that touch made one."""
    result = []
    for start, end, count in ranges:
        if result and result[-1][1] == start:
            result[-1] = (result[-1][0], end, result[-1][2] + int(count))
        else:
            result.append((start, end, int(count)))
    return result


@dataclass
class Run:
    elf: Path
    directory: Path

    @property
    def log(self):
        return self.directory / "serial.log"

    @property
    def console(self):
        return self.log.read_text()

    @cached_property
    def stretches(self):
        return read_stretches(self.directory / "executed.txt")

    @property
    def totals(self):
        return json.loads((self.directory / "totals.json").read_text())

    def decoded(self, *options):
        return decode(self.elf, self.log, *options)

    def assert_opencsd_agrees(self):
        snapshot = self.directory / "snapshot"
        run("fwtrace", "snapshot", "-e", self.elf, "-o", snapshot, self.log)
        listing = run("trc_pkt_lister", "-ss_dir", snapshot, "-decode_only", "-logstdout",
                      cwd=self.directory).stdout
        ours = run("fwtrace", "flow", "--ranges", "-e", self.elf, self.log).stdout
        ours = [tuple(line.split()[1:]) for line in ours.splitlines()]
        theirs = OPENCSD_RANGE.findall(listing)
        # OpenCSD makes a range of each ETMv3 instruction.
        if "protocol=etm3" in self.console:
            ours, theirs = joined(ours), joined(theirs)
        assert_same(ours, theirs)


def run_script(directory, elf, board, script, *flags, listing="traced"):
    """Types a script at tests/apps/etm_work. The board lists the "traced", "all" or None."""
    if "--fault" not in flags:
        flags += ("--strict",)
    if listing:
        flags += ("--executed", directory / "executed.txt")
    if listing == "traced":
        flags += ("--traced-only",)
    result = run("fwtrace-vboard", "--board", board, "--limit", 500_000_000,
                 "--totals", directory / "totals.json", *flags, elf,
                 input="".join(f"{line}\n" for line in [*script, "quit"]))
    (directory / "serial.log").write_text(result.stdout)
    return Run(elf, directory)
