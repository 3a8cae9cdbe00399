"""First inputs for the probe target: what each read gives in a session that succeeds."""
import struct

from support.project import ROOT

RTT, PCSR, RING, ETB = range(4)
REPLIES = 4


def words(data):
    return [word for word, in struct.iter_unpack("<I", data)]


def component(part, devtype=None, devarch=0):
    """Its PIDRs and CIDRs, and unless it is a ROM table, its DEVID, DEVTYPE and DEVARCH."""
    ids = [part & 0xff, part >> 8, 0, 0, 0x0d, 0x90 if devtype else 0x10, 0x05, 0xb1]
    return [ids, [0, devtype], [devarch]] if devtype else [ids]


def sessions():
    def channel(write, read):
        return [0x100, 0x20001000, 16, write, read, 0]

    yield RTT, 0, [words(b"SEGGER RTT\0\0"), [2], channel(0, 0), words(b"fwtrace\0"), channel(0, 0),
                   channel(4, 8), words(b"wraps ro"), words(b"und\n"), channel(4, 4)]
    yield PCSR, 0, [[0], [0xffffffff], [0x8000100], [0x8000100, 0, 0x24000000, 0xffffffff] * 14]
    memory = words((ROOT / "tests/fixtures/v2/memory.log").read_bytes())
    head = memory[memory[memory.index(0x72747766) + 4] // 4]
    yield RING, 4 * len(memory), [memory[at:at + 256] for at in range(0, len(memory), 256)] + [
        [head + 1]]
    for devarch, registers, part in (0x47704a13, 13, 0x961), (0, 6, 0x907):
        tmc = [[0]] if part == 0x961 else []
        yield ETB, 0, [*component(0x4c7), [0x1003], *component(0x975, 0x13, devarch), [0x2003],
                       *component(part, 0x21), [1], *tmc, [0], *component(0x4c8), [0],
                       *[[0]] * registers, [3], [3], [3], [2], [16], [1], [8], [3], *tmc,
                       list(range(16))]


def seeds():
    for kind, size, reads in sessions():
        yield struct.pack("<BH", kind, size) + b"".join(
            struct.pack(f"<{len(read)}I", *read) for read in reads)
        yield struct.pack("<BH", kind | REPLIES, size) + b"".join(
            b"0 \0" + " ".join(map(hex, read)).encode() + b"\x1a" for read in reads)
    yield struct.pack("<BH", RTT | REPLIES, 0) + b'1 invalid command name "read_memory"\x1a'
