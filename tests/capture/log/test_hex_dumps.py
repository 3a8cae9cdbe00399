"""Every form of hex dump gives the packets of the bytes that it shows."""
import functools
import random
import struct

import pytest

from support.captures import ETM4_SYNC, a64_trace, etm4_address, packets, sysrq_dump
from support.project import run

CORE = ("--bytes", "--core", "cortex-a53")


def make_trace():
    """Has repeated lines, and lines whose characters look like hex, records and frames."""
    rng = random.Random(1)
    trace = a64_trace() + b"\xf7" * 70
    for text in (b"ab cd ", b"~0x12(", b"~E00a{", b"12 34 ", b"|| |..", b"a1b2 c") * 16:
        trace += b"\x9d\x01\x02" + text
    for _ in range(600):
        trace += etm4_address(rng.getrandbits(64)) + rng.choice([b"\xf7", b"", b"", ETM4_SYNC])
    return trace + b"\xf6" * (-len(trace) % 16 + 8)


TRACE = make_trace()


@functools.cache
def expected(data=TRACE):
    return packets(*CORE, "-", input=data, text=False).stdout.decode()


def decode(text, status=0, options=CORE):
    result = packets(*options, "-", text=False, status=status,
                     input=text.encode() if isinstance(text, str) else text)
    return result.stdout.decode(), result.stderr.decode()


def tool(command, data=TRACE):
    return run(*command.split(), input=data, text=False).stdout.decode()


def characters(data):
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)


def word_dump(line, word="{:08x}", separator=" ", code="I", per_line=16):
    lines = []
    for offset in range(0, len(TRACE), per_line):
        data = TRACE[offset:offset + per_line]
        words = separator.join(word.format(w) for w, in struct.iter_unpack("<" + code, data))
        lines.append(line.format(address=0x20000000 + offset, offset=offset, words=words,
                                 text=characters(data)))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("size", [len(TRACE), len(TRACE) - 5], ids=["whole", "odd"])
@pytest.mark.parametrize("command", [
    "xxd", "xxd -u", "xxd -g1", "xxd -g4", "xxd -g8", "xxd -e", "xxd -c32", "xxd -g0", "xxd -p",
    "xxd -p -c0", "xxd -i", "hexdump -C", "hexdump -Cv", "hexdump", "od -Ax -tx1z", "od -Ax -tx4"])
def test_the_output_of_real_tools(command, size):
    assert decode(tool(command, TRACE[:size])) == (expected(TRACE[:size]), "")


DEBUGGERS = {
    "gdb": word_dump("{address:#x}:\t{words}", "{:#010x}", "\t"),
    "gdb symbol": word_dump("{address:#x} <etb+{offset}>:\t{words}", "{:#010x}", "\t"),
    "gdb bytes": word_dump("{address:#x}:\t{words}", "{:#04x}", "\t", "B", 8),
    "gdb giants": word_dump("{address:#x}:\t{words}", "{:#018x}", "\t", "Q"),
    "gdb at 0": word_dump("{offset:#x}:\t{words}", "{:#010x}", "\t"),
    "certutil": word_dump("{offset:04x}\t{words:47}   {text}", "{:02x}", code="B"),
    "openocd": word_dump("{address:#010x}: {words} ", per_line=32),
    "openocd halves": word_dump("{address:#010x}: {words} ", "{:04x}", code="H"),
    "j-link": word_dump("{address:08X} = {words} ", "{:08X}"),
    "u-boot": word_dump("{address:08x}: {words:35}    {text}"),
    "pyocd": word_dump("{address:08x}:  {words:35}    |{text}|"),
    "trace32": word_dump("SD:{address:08X}| {words}", "{:08X}"),
    "linux": word_dump("[   12.{offset:06}] etb: {offset:08x}: {words}"),
    "data register": word_dump("> mdw 0x5401b010\n0x5401b010: {words}", per_line=4),
    "word a line": word_dump("{words}", "{:#010x}", per_line=4),
    "bare words": word_dump("{words}"),
}


@pytest.mark.parametrize("form", DEBUGGERS)
def test_word_dumps_inside_a_console_log(form):
    lines = DEBUGGERS[form].splitlines(keepends=True)
    lines.insert(40, "eth0: link up\n2024\n~0x00001235(0x00001001)\n")
    log = "U-Boot 2023.01\nDRAM: 512 MiB\n=> md 20000000\n" + "".join(lines) + "=> \n"
    assert decode(log) == (expected(), "")


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "upper case": lambda text: text.upper().encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "time stamps": lambda text: "".join(f"[12:00:01.5] {line}\n"
                                        for line in text.splitlines()).encode(),
    "colours": lambda text: text.replace("\n", "\033[0m\n\033[32m").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "noise first": lambda text: bytes(range(128, 256)) + b"\0\n" + text.encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(way):
    for text in tool("xxd"), tool("hexdump -C"), tool("xxd -p"), sysrq_dump(TRACE):
        assert decode(SAVED[way](text)) == (expected(), "")


@pytest.mark.parametrize("prefix", ["", "<6>", "[  123.456789] ", "<4>[ 1.5][    T1] ",
                                    "Mar  3 10:00:01 beagle kernel: [ 1.5] "])
@pytest.mark.parametrize("width", [None, 1000, 79])
def test_sysrq_dump_with_prefixes_and_split_lines(prefix, width):
    log = "login: \nSysRq : etm\n" + sysrq_dump(TRACE, prefix, width) + "done\n"
    assert decode(log) == (expected(), "")


def test_a_message_in_the_middle_of_the_sysrq_line_costs_nothing():
    log = sysrq_dump(TRACE)
    assert decode(log[:1501] + "[  12.5] usb 1-1: new device\n" + log[1501:]) == (expected(), "")


def resumes(listing):
    """Whether a damaged dump's listing starts and ends as the clean one does, and lacks some."""
    lines, clean = listing.splitlines(), expected().splitlines()
    return lines[:20] == clean[:20] and lines[-200:] == clean[-200:] and set(clean) - set(lines)


def test_noise_in_the_sysrq_line_is_a_gap():
    log = sysrq_dump(TRACE)
    listing, notes = decode(log[:3001] + "?" + log[3002:])
    assert resumes(listing)
    assert "standard input:3: 1 byte of the dump lost" in notes


def test_a_cut_off_sysrq_dump_gives_what_it_has():
    listing, notes = decode(sysrq_dump(TRACE)[:4000])
    assert listing.splitlines()[:200] == expected().splitlines()[:200]
    assert "no end marker" in notes


@pytest.mark.parametrize("command, damage, lost", [
    ("xxd", lambda line: "", 16),
    ("xxd", lambda line: line[:19] + "\n", 12),
    ("xxd", lambda line: line[:12] + "\n", 15),
    ("od -v -Ax -tx4", lambda line: line[:11] + "\n", 16),
    ("od -v -Ax -tx4", lambda line: line[:20] + "\n", 12),
    ("xxd", lambda line: "7" + line[1:], 16),
    ("hexdump -Cv", lambda line: line[:13] + "#" + line[14:], 15),
    ("xxd -p", lambda line: line[:9] + "#" + line[10:], 30),
])
def test_a_damaged_line_is_a_gap_that_keeps_the_offsets(command, damage, lost):
    lines = tool(command).splitlines(keepends=True)
    lines[80] = damage(lines[80])
    listing, notes = decode("".join(lines))
    assert resumes(listing)
    assert f": {lost} bytes of the dump lost" in notes


def test_the_contents_of_a_section_from_objdump(tmp_path):
    (tmp_path / "trace").write_bytes(TRACE)
    for base in 0, 0x20000000:
        text = run("objdump", "-s", "-bbinary", f"--adjust-vma={base}", tmp_path / "trace").stdout
        assert decode(text) == (expected(), "")


@pytest.mark.parametrize("data", [TRACE, TRACE[:144]], ids=["inside", "at the end"])
def test_a_star_without_addresses_is_a_loss(data):
    text = tool("od -An -tx1", data)
    line = text.splitlines().index("*") + 1
    assert f"input:{line}: without addresses, the lines that '*' stands for" in decode(text)[1]
    assert decode(tool("od -An -tx1 -v", data))[0] == expected(data)


@pytest.mark.parametrize("command", ["od -tx1", "od -Ad -tx4"])
def test_addresses_that_are_not_hex_are_named(command):
    assert "addresses are octal or decimal" in decode(tool(command), status=None)[1]


@pytest.mark.parametrize("form", ["ihex", "srec"])
def test_load_files_are_named(tmp_path, form):
    (tmp_path / "trace").write_bytes(TRACE)
    run("objcopy", "-Ibinary", "-O", form, tmp_path / "trace")
    assert f"objcopy -I {form} -O binary" in packets(*CORE, tmp_path / "trace", status=1).stderr


def test_each_dump_is_a_buffer():
    log = tool("xxd", a64_trace()) + "again\n" + tool("xxd") + sysrq_dump(TRACE)
    assert decode(log)[0] == expected(a64_trace()) + expected() * 2
    assert decode(log, options=(*CORE, "--buffer", "dump1"))[0] == expected()


def test_a_dump_that_nobody_described():
    _, notes = decode("boot\n" + tool("xxd"), status=1, options=())
    assert "hex dump at line 2" in notes and "--core" in notes


def test_numbers_in_ordinary_text_are_no_dump():
    log = "IMD: root @ 07ffec00 62 entries.\n" * 2 + "10\n11\nface\n2024\n"
    assert decode(log, status=1)[1].endswith("holds no CoreSight trace\n")


def test_a_star_cannot_stand_for_endless_bytes():
    _, notes = decode("00000000  " + "00 " * 16 + "\n*\n7000000000000000\n", status=1)
    assert "standard input:3: the '*' lines stand for more than 256 MiB" in notes
