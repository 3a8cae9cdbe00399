"""Writes ITM and DWT packets, and has the virtual board send some."""
import struct

from support.firmware import build_app
from support.project import made_once, run

SYNC = bytes(5) + b"\x80"
OVERFLOW = b"\x70"
ASLEEP = b"\x15\x00"
SYSTICK, IRQ3 = 15, 19


def sample(pc):
    return struct.pack("<BI", 0x17, pc)


def ticks(delta):
    """A local timestamp, below 16,384."""
    return bytes([0xc0, delta & 0x7f | 0x80, delta >> 7])


def entered(number):
    return struct.pack("<BH", 0x0e, 0x1000 | number)


def left(number):
    return struct.pack("<BH", 0x0e, 0x2000 | number)


def resumed(number):
    return struct.pack("<BH", 0x0e, 0x3000 | number)


def address(comparator, low_bits):
    return struct.pack("<BH", 0x4e + 16 * comparator, low_bits & 0xffff)


def written(comparator, value):
    return struct.pack("<BI", 0x8f + 16 * comparator, value)


def text(string, size=1, port=0):
    """In writes of 1, 2 or 4 bytes, and the rest byte by byte."""
    data = string.encode()
    whole = len(data) - len(data) % size
    pieces = [data[at:at + size] for at in range(0, whole, size)]
    pieces += [bytes([byte]) for byte in data[whole:]]
    return b"".join(bytes([port << 3 | min(len(piece), 3)]) + piece for piece in pieces)


def announcement(hz, watched=0, build_id=b"", extra=(), damage=0):
    words = [hz, 1024, 0, watched, 0, 0, len(build_id),
             *struct.unpack("<5I", build_id.ljust(20, b"\0")), *extra]
    words.insert(0, 0xf5d0a100 + 1 + len(words))
    total = sum(word * 31 ** n for n, word in enumerate(reversed(words))) + damage
    return b"".join(struct.pack("<BI", 27 << 3 | 3, word % 2 ** 32) for word in [*words, total])


def write_snapshot(folder, stream):
    folder.mkdir()
    (folder / "swo.bin").write_bytes(stream)
    (folder / "snapshot.ini").write_text(
        "[snapshot]\nversion=1.0\n[device_list]\nd=itm.ini\n[trace]\nmetadata=trace.ini\n")
    (folder / "itm.ini").write_text(
        "[device]\nname=itm\nclass=trace_source\ntype=ITM\n[regs]\nITMTCR=0x1000f\n")
    (folder / "trace.ini").write_text(
        "[trace_buffers]\nbuffers=b\n[b]\nname=swo\nfile=swo.bin\nformat=source_data\n"
        "[source_buffers]\nitm=swo\n")
    return folder


NESTED = (resumed(0) + ticks(100) + entered(SYSTICK) + ticks(100) + entered(IRQ3) + ticks(10) +
          left(IRQ3) + resumed(SYSTICK) + ticks(7) + left(SYSTICK) + resumed(0) + ticks(20))
EXAMPLES = {
    "samples": SYNC + (sample(0x1000) + entered(IRQ3) + sample(0x1010) + OVERFLOW + ASLEEP) * 4,
    "exceptions": NESTED * 2 + address(1, 4) + written(1, 7) + ticks(3) + b"\x94\x81\x01\x05\x21",
    "announced": (announcement(10 ** 6, 0x1004) + NESTED + written(1, 7) + sample(0x1000) +
                  ticks(3) + announcement(2 * 10 ** 6, build_id=b"abcde", extra=[1]) + NESTED),
    "records": text("~0x00001000(0x00001010)\n" * 3, 4) + SYNC + b"\x28" + text("x", port=3),
}


def swo_app(tmp_path_factory, board="stm32f407"):
    """The ELF file of tests/apps/swo, shared by all workers."""
    return made_once(tmp_path_factory, f"swo-{board}",
                     lambda path: build_app(path, "swo", board)) / "firmware.elf"


def run_swo_app(elf, directory, letters, *flags, board="stm32f407"):
    """Returns the console's text. The pin's bytes are left in directory/swo.bin."""
    return run("fwtrace-vboard", "--board", board, "--strict", "--limit", 50000000, "--input",
               letters + "\n", "--save-swo", directory / "swo.bin", *flags, elf).stdout
