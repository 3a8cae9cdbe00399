"""Small CoreSight captures, built byte by byte from the manuals, and the forms they come in."""
import struct

from support.project import run

ETM3_SYNC = bytes(5) + b"\x80"
ETM4_SYNC = bytes(11) + b"\x80" + b"\x01\x01\x00"
ETM3_E, ETM3_N = b"\x84", b"\xc0"
ETM4_E, ETM4_N, ETM4_TRACE_ON = b"\xf7", b"\xf6", b"\x04"

# Three rounds of a loop that calls step().
A64_PROGRAM = """
    .global _start
    .type _start, %function
_start:
    mov x0, #3
1:  bl step
    cbnz x0, 1b
    b .
    .size _start, . - _start
    .type step, %function
step:
    sub x0, x0, #1
    ret
    .size step, . - step
"""
A64_BASE = 0x10000
A64_PATH = [0] + [4, 16, 20, 8] * 3


def assemble(directory, source, base, tools="aarch64-linux-gnu", name="program"):
    text, elf = directory / f"{name}.s", directory / f"{name}.elf"
    text.write_text(source)
    run(f"{tools}-as", "-g", text, "-o", text.with_suffix(".o"))
    run(f"{tools}-ld", f"-Ttext={base:#x}", f"--section-start=.note.gnu.build-id={base + 0x800:#x}",
        "--build-id", text.with_suffix(".o"), "-o", elf)
    return elf


def etm4_address(address, context_id=None, with_context=False):
    """A 64-bit address of A64 code; with its context, that is Non-secure EL1."""
    packed = bytes([address >> 2 & 0x7f, address >> 9 & 0x7f]) + (address >> 16).to_bytes(
        6, "little")
    if context_id is not None:
        return b"\x85" + packed + b"\xb1" + struct.pack("<I", context_id)
    return b"\x85" + packed + b"\x31" if with_context else b"\x9d" + packed


def a64_trace(base=A64_BASE, context_id=None):
    """The ETMv4 trace of A64_PROGRAM, which executes the offsets in A64_PATH."""
    call_and_return = ETM4_E + ETM4_E + etm4_address(base + 8)
    return (ETM4_SYNC + ETM4_TRACE_ON + etm4_address(base, context_id, True) +
            (call_and_return + ETM4_E) * 2 + call_and_return + ETM4_N)


def etm3_isync(address, context_id=None, reason=1):
    """A reason of 0 is a periodic sync, and 1 says that tracing was enabled."""
    context = b"" if context_id is None else struct.pack("<I", context_id)
    return b"\x08" + context + bytes([reason << 5 | 1]) + struct.pack("<I", address)


def etm3_branch(address):
    """To ARM code, with every address bit."""
    return bytes([0x81 | (address >> 2 & 0x3f) << 1, 0x80 | address >> 8 & 0x7f,
                  0x80 | address >> 15 & 0x7f, 0x80 | address >> 22 & 0x7f, 0x08 | address >> 29])


def frames(*streams):
    """Formats (ID, bytes) pairs. Each frame starts with its ID; ID 0 pads the last."""
    result = b""
    for source, data in streams:
        for start in range(0, len(data), 14):
            piece = data[start:start + 14]
            slots, flags = bytearray([source << 1 | 1]) + piece, 0
            for i in range(2, len(slots), 2):
                flags |= (slots[i] & 1) << i // 2
                slots[i] &= 0xfe
            if len(slots) % 2 == 0:
                slots.append(1)
            elif len(slots) < 15:
                # The last byte moves behind the new ID, whose flag says that it is the old one's.
                slots[-1:] = bytes([1, piece[-1]])
                flags |= 1 << (len(slots) - 2) // 2
            result += bytes(slots.ljust(15, b"\0")) + bytes([flags])
    return result


def sysrq_dump(data, prefix="", width=None):
    digits = data.hex()
    width = width or len(digits) or 1
    lines = [f"Trace buffer contents length: {len(data) // 4}", "--- ETB buffer begin ---",
             *(digits[i:i + width] for i in range(0, len(digits), width)),
             "--- ETB buffer end ---"]
    return "".join(f"{prefix}{line}\n" for line in lines)


def flow(*arguments, **options):
    return run("fwtrace", "flow", *arguments, **options)


def packets(*arguments, **options):
    return run("fwtrace", "packets", *arguments, **options)


def executed(listing):
    """The address of each instruction line."""
    return [int(line.split()[2].rstrip(":"), 16) for line in listing.splitlines()
            if line.startswith("insn at ")]


def a64_path(base=A64_BASE):
    return [base + offset for offset in A64_PATH]
