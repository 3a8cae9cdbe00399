"""Turns a folder of captures into first inputs for the fuzz targets, as (target, bytes) pairs."""
import configparser
import re
import struct
import zlib

from fuzz import probe_seeds
from support.captures import sysrq_dump
from support.project import run

TARGETS = ["console", "packed", "dump", "hex", "frames", "etm3", "ptm", "etm4", "ete", "snapshot",
           "perf", "symbols", "blocks", "memory", "itm", "probe", "samples"]
SIZE_MAX = 8192
BINARY_UNIT = b"~\xf5\xc1B"
RING_MAGIC = struct.pack("<II", 0x72747766, 0x32f5c1d2)
CORE_FILE_HEAD = b"\x7fELF\1\1\1" + bytes(9) + b"\4\0" + bytes(34)
CODE_SIZE = 2048
# As in enum trace_register, enum framing and trace.c's enum use.
REGISTERS = ("ETMCR ETMIDR ETMCCER ETMTRACEIDR TRCCONFIGR TRCTRACEIDR TRCIDR0 TRCIDR1 TRCIDR2 "
             "TRCIDR8 TRCIDR9 TRCIDR10 TRCIDR11 TRCIDR12 TRCIDR13 TRCAUTHSTATUS TRCDEVARCH "
             "ITMTCR DWT_COMP0 DWT_COMP1 DWT_COMP2 DWT_COMP3").split()
FRAMING_AUTO, FRAMING_NONE, FRAMING_MEMORY, FRAMING_TPIU = range(4)
USES = range(4)
COMPARE_PROFILES = 2
PROTOCOLS = {"etm3": "ETM3", "ptm": "P[TF]", "etm4": "ETM4", "ete": "ETE", "itm": "ITM"}


def start_of(path, size=SIZE_MAX):
    with open(path, "rb") as file:
        return file.read(size)


def read_ini(path):
    ini = configparser.ConfigParser(strict=False, interpolation=None, delimiters="=")
    ini.read(path, encoding="utf-8")
    return ini


def code_of(folder, inis):
    """The address and bytes of the memory around the first instruction that ran."""
    ranges = run("fwtrace", "flow", "--ranges", folder, status=None).stdout.split(maxsplit=2)
    first = int(ranges[1], 16) if ranges else 0
    for dump in (ini[name] for ini in inis for name in ini if name.startswith("dump")):
        address, code = int(dump["address"], 0), (folder / dump["file"]).read_bytes()
        if 0 <= first - address < len(code):
            skip = max(first - address - CODE_SIZE // 2, 0)
            return address + skip, code[skip:skip + CODE_SIZE]
    return 0, b""


def from_trace(folder):
    """A snapshot's first buffer, for the target of its first source."""
    inis = [read_ini(path) for path in sorted(folder.glob("*.ini"))]
    types = [ini.get("device", "type", fallback="") for ini in inis]
    protocol, unit = next((protocol, ini) for ini, kind in zip(inis, types)
                          for protocol, pattern in PROTOCOLS.items() if re.match(pattern, kind))
    buffer = next(ini[name] for ini in inis for name in ini if "format" in ini[name])
    values = {re.match(r"\w+", name)[0].upper(): value for name, value in unit["regs"].items()}
    registers = [int(values.get(name, "0"), 0) for name in REGISTERS]
    profile = 2 * any(re.search("Cortex-M|-M$", kind, re.IGNORECASE) for kind in types)
    trace = start_of(folder / buffer["file"], SIZE_MAX // 4)
    address, code = code_of(folder, inis)

    def seed(use, framing, data, choice=list(PROTOCOLS).index(protocol)):
        return struct.pack(f"<4BIQ{len(registers)}I", use, profile, framing, choice, len(code),
                           address, *registers) + data + code

    framed = buffer["format"] != "source_data"
    seeds = [(protocol, seed(use, FRAMING_MEMORY if framed else FRAMING_NONE, trace, choice))
             for use, choice in [*enumerate(USES), (USES[0], COMPARE_PROFILES)]]
    if framed:
        seeds += [("frames", seed(use, framing, sync + trace)) for use in USES
                  for framing, sync in [(FRAMING_AUTO, b""), (FRAMING_MEMORY, b""),
                                        (FRAMING_TPIU, b"\xff\xff\xff\x7f")]]
    return seeds


def from_snapshot(folder):
    if any(path.is_fifo() for path in folder.iterdir()):
        return  # Reading it would never end.
    files = sorted([*folder.glob("*.ini"), *folder.glob("*.bin")])
    yield "snapshot", b"".join(b"\n==> %s\n%s" % (path.name.encode(), start_of(path, 768))
                               for path in files if path.is_file())[:SIZE_MAX]
    try:
        yield from from_trace(folder)
    except (configparser.Error, StopIteration, LookupError, OSError, ValueError, TypeError,
            struct.error):
        pass  # Tests also leave snapshots that are broken on purpose.


def hex_dumps(data):
    for command in ("xxd", "xxd -e", "xxd -p", "xxd -i", "hexdump -C", "hexdump", "od -Ax -tx4"):
        yield "hex", run(*command.split(), input=data, text=False).stdout
    yield "hex", sysrq_dump(data, "[    1.250000] ", 64).encode()
    yield "hex", "".join(f"{0x20000000 + 8 * n:#x} <etb+{8 * n}>:\t{a:#010x}\t{b:#010x}\n"
                         for n, (a, b) in enumerate(struct.iter_unpack("<II", data))).encode()


def from_file(path):
    data = start_of(path)
    if data.startswith(b"PERFILE2"):
        yield "perf", data
    elif RING_MAGIC in data:
        yield "memory", data
        yield "memory", (CORE_FILE_HEAD + data)[:SIZE_MAX]
    elif BINARY_UNIT in data:
        yield "blocks", data
        yield "console", data[:2048]
    elif path.suffix == ".sym":
        yield "symbols", data[:2048]
        yield "symbols", re.sub(rb"(?m)^(\w+) \w\w+ ", rb"\1 ", data[:2048])
    elif path.suffix == ".log":
        yield "console", data[:2048]
        yield "console", data[:512].decode(errors="replace").encode("utf-16")
        if re.search(rb"~[RC]\w{4}\{", data):
            yield "packed", data
        if re.search(rb"~S\w{4}\{", data):
            yield "samples", data[:2047]
            yield "samples", path.read_bytes()[-2047:]
        if re.search(rb"~E\w{4}\{", data):
            yield "dump", data


def harvest(folder):
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name == "snapshot.ini":
            yield from from_snapshot(path.parent)
        elif path.is_file():
            yield from from_file(path)
    yield from (("probe", seed) for seed in probe_seeds.seeds())
    yield from hex_dumps(bytes(range(24, 120)) + bytes(64) + b"\x80 ab cd ")


def save(seeds, folder):
    """Each target's go to a folder of its name."""
    for target in TARGETS:
        (folder / target).mkdir(parents=True, exist_ok=True)
    for target, data in seeds:
        (folder / target / f"{zlib.crc32(data):08x}").write_bytes(data)
