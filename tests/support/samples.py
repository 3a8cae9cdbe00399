"""Writes the S lines of docs/formats/samples.md."""
import binascii

PC, CODE, STACK, WORD, NO_PC, SET, TEXT, NAMED = range(8)
LAST, WIDE, BESIDE_CALLS, NEWER = 1, 2, 4, 32


def number(value):
    digits = ""
    while value >= 32:
        digits += chr(65 + value % 32)
        value //= 32
    return digits + chr(33 + value)


def line(line_number, samples_before, items, flags=0, task=0, core=0):
    """An item is its kind, its a, and its value."""
    payload = chr(33 + flags) + number(core) + number(samples_before) + number(task)
    last = [0, 0]
    for kind, a, value in items:
        if kind <= WORD:
            step, last[kind // 2] = value - last[kind // 2], value
            value = 2 * step if step >= 0 else -2 * step - 1
        payload += number(8 * a + kind) + number(value)
    head = f"S{line_number:04x}{{{payload}"
    return f"~{head}}}{binascii.crc_hqx(head.upper().encode(), 0xffff):04x}\n"


def log(items, flags=0, per_line=6):
    """Lines that hold these items, the last of which ends a flush."""
    text, samples, task = "", 0, 0
    for at in range(0, len(items), per_line):
        some = items[at:at + per_line]
        text += line(at // per_line, samples, some,
                     flags | (LAST if at + per_line >= len(items) else 0), task)
        for kind, a, value in some:
            samples += (kind == PC and not a & 2) or kind == NO_PC
            samples += value if (kind, a) == (SET, 1) else 0
            task = value if (kind, a) == (SET, 0) else task
    return text


def pc(address, exception=0):
    return [(PC, 4 * exception, address)]


def named(name, what, value=0):
    data = name.encode()
    return [(TEXT, at // 4, int.from_bytes(data[at:at + 4], "little"))
            for at in range(0, len(data), 4)] + [(NAMED, 4 * len(data) + what, value)]


def words(values):
    """`values` has one for each word in turn, or None for one that is left out."""
    items, skipped = [], 0
    for value in values:
        if value is not None:
            items.append((WORD, skipped, value))
        skipped = skipped + 1 if value is None else 0
    return items


def stack(address, sp, values, registers=(), exception=0, process=None, crash=False):
    """A sample with a stack. `process` is a second stack pointer and its values."""
    items = [(PC, 4 * exception + 2 * crash + 1, address), *words(registers), (STACK, 0, sp),
             *words(values)]
    return items + ([(STACK, 1, process[0]), *words(process[1])] if process else [])
