"""Writes ITM and DWT packets."""
import struct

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
    "records": text("~0x00001000(0x00001010)\n" * 3, 4) + SYNC + b"\x28" + text("x", port=3),
}
