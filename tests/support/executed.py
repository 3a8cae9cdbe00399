"""Runs firmware on the virtual board, and works out from its list of instructions what is true."""
import re
import subprocess
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field

from support.project import BIN, run

COLUMNS = 6  # of an instruction's line


@dataclass
class Truth:
    instructions: Counter = field(default_factory=Counter)  # outside handlers, by function
    stacks: list = field(default_factory=list)  # the one that each interrupt found
    handler_instructions: int = 0


def pieces(stream):
    """Lists of the lines outside handlers. Between two, an interrupt's address and length."""
    text, handlers, interrupted, length = b"", 0, None, 0
    while more := stream.read(1 << 20):
        text, _, rest = (text + more).rpartition(b"\n")
        for part in re.split(rb"(# .*)", text):
            if part.startswith(b"# exception"):
                interrupted = interrupted if handlers else int(part.split()[3], 16)
                handlers += 1
            elif part == b"# return":
                handlers -= 1
                if not handlers:
                    yield interrupted, length
                    length = 0
            elif part.startswith(b"#"):
                continue
            elif handlers:
                length += len(part.split()) // COLUMNS
            else:
                yield part.split(b"\n")
        text = rest


def run_and_follow(firmware, board):
    """Writes the firmware's log. It is Thumb code with no recursion; binutils names its calls."""
    listing = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", firmware.elf).stdout
    calls = {address.encode() for address in
             re.findall(r"(?m)^ *(\w+):\t(?:blx?)(?:eq|ne|cs|cc|hi|ls|ge|lt|gt|le)?\t", listing)}
    functions = [(int(address, 16), name.split(".")[0])
                 for address, name in re.findall(r"(?m)^(\w+) <(.*)>:$", listing)]

    def name_of(address):
        return functions[bisect(functions, (address, "~")) - 1][1]

    truth, counts, returns = Truth(), Counter(), [b""]
    with subprocess.Popen(
            ["bash", "-c", '"$0" --board "$1" --executed /dev/fd/3 --mark-returns "$2" 3>&1 >"$3"',
             BIN / "fwtrace-vboard", board, firmware.elf, firmware.log],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        for piece in pieces(process.stdout):
            if isinstance(piece, tuple):
                address, length = piece
                callers = [int(text, 16) for text in returns[1:]]
                callers = callers[:-1] if callers[-1] == address else callers
                truth.stacks.append((*(name_of(to - 1) for to in callers), name_of(address)))
                truth.handler_instructions += length
                continue
            addresses = [line[:line.find(b" ")] for line in piece]
            counts.update(addresses)
            for address, line in zip(addresses, piece):
                if address == returns[-1] and address:
                    returns.pop()
                if address in calls and b" E " in line:
                    returns.append(b"%x" % (int(address, 16) + int(line.split()[1])))
    assert process.returncode == 0
    for address, count in counts.items():
        if address:
            truth.instructions[name_of(int(address, 16))] += count
    return truth
