"""CoreSight trace written as text, and what the decoder makes of it."""
import re
from dataclasses import dataclass

from support.project import BUILD, run

CODE_ADDRESS = 0x1000
ETM3_SYNC = "00 00 00 00 00 80"
ETM4_SYNC = "00 " * 11 + "80"


@dataclass
class Unit:
    """A trace unit, as a snapshot describes it."""
    type: str
    core: str
    registers: dict

    def having(self, **registers):
        return Unit(self.type, self.core, {**self.registers, **registers})


A53 = Unit("ETM4", "Cortex-A53", dict(TRCCONFIGR=1, TRCIDR0=0x28000ea1, TRCIDR1=0x4100f430,
                                      TRCIDR2=0x488, TRCIDR8=0))
M33 = Unit("ETM4", "Cortex-M33", dict(A53.registers, TRCIDR0=0x280006e1, TRCIDR2=4))
ETE = Unit("ETE", "ARM-AA64", dict(TRCCONFIGR=1, TRCIDR0=0x2801cea1, TRCIDR1=0x4100fff0,
                                   TRCIDR2=0xd0001088, TRCIDR8=0, TRCDEVARCH=0x47735a13))
A7 = Unit("ETM3.5", "Cortex-A7", dict(ETMCR=0, ETMIDR=0x410cf250, ETMCCER=0x344008f2))
M4 = Unit("ETM3.5", "Cortex-M4", dict(ETMCR=0, ETMIDR=0x4114f250, ETMCCER=0x18541800))
A15 = Unit("PTM1.1", "Cortex-A15", dict(ETMCR=0, ETMIDR=0x411cf312, ETMCCER=0x34c01ac2))


def trace_bytes(text):
    """Hex bytes, with comments from # to the end of the line."""
    return bytes.fromhex(re.sub("#.*", "", text))


def assemble(folder, isa, source):
    """Code for CODE_ADDRESS. `isa` is a64, a32 or t32; statements are separated by `;`."""
    tools = "aarch64-linux-gnu-" if isa == "a64" else "arm-none-eabi-"
    prefix = {"a64": "", "a32": ".arch armv7-a; .syntax unified; .arm;",
              "t32": ".arch armv7-a; .syntax unified; .thumb;"}[isa]
    run(tools + "as", "-o", folder / "code.o", input=prefix + source + "\n")
    run(tools + "objcopy", "-Obinary", folder / "code.o", folder / "code.raw")
    return (folder / "code.raw").read_bytes()


def write_snapshot(folder, unit, trace, code=b"", ids=(0x10,), framed=False):
    """One buffer, with a source like `unit` for each of `ids`."""
    folder.mkdir(exist_ok=True)
    (folder / "trace.bin").write_bytes(trace)
    (folder / "code.bin").write_bytes(code)
    id_register = "ETMTRACEIDR" if "ETMCR" in unit.registers else "TRCTRACEIDR"
    for number in ids:
        memory = f"[dump]\nfile=code.bin\naddress={CODE_ADDRESS:#x}\n" if code else ""
        (folder / f"cpu{number}.ini").write_text(
            f"[device]\nname=cpu{number}\nclass=core\ntype={unit.core}\n{memory}")
        registers = {**unit.registers, id_register: number}
        (folder / f"etm{number}.ini").write_text(
            f"[device]\nname=etm{number}\nclass=trace_source\ntype={unit.type}\n[regs]\n" +
            "".join(f"{name}={value:#x}\n" for name, value in registers.items()))

    def each(line):
        return "".join(line.format(number) + "\n" for number in ids)

    (folder / "snapshot.ini").write_text(
        "[snapshot]\nversion=1.0\n[device_list]\n" + each("c{0}=cpu{0}.ini\ne{0}=etm{0}.ini") +
        "[trace]\nmetadata=trace.ini\n")
    (folder / "trace.ini").write_text(
        "[trace_buffers]\nbuffers=b\n[b]\nname=B\nfile=trace.bin\n"
        f"format={'coresight' if framed else 'source_data'}\n[source_buffers]\n" +
        each("etm{0}=B") + "[core_trace_sources]\n" + each("cpu{0}=etm{0}"))
    return folder


@dataclass
class Dump:
    lines: list
    totals: list  # a dictionary for each buffer, each followed by one for each of its sources

    def flow(self, source=0x10):
        """One source's lines, without its ID and the offsets."""
        return [re.sub(r"^\w+ | @\d+", "", line) for line in self.lines
                if line.startswith(f"{source:x} ")]


def dump(capture, *options):
    """Runs tests/decode/flow/dump_decode.c, which explains the options."""
    lines = run(BUILD / "tests/decode/flow/dump_decode", *options, capture).stdout.splitlines()
    return Dump([line for line in lines if line[0] != "#"],
                [dict(re.findall(r"(\S+)=(\S+)", line)) for line in lines if line[0] == "#"])


def check_flow(folder, unit, code, script):
    """
    Checks a script whose lines are `BYTES # comment` or `> what the decoder gives`, whole and one
    byte at a time. Returns the source's totals.
    """
    lines = [line.strip() for line in script.splitlines()]
    trace = trace_bytes("\n".join(line for line in lines if not line.startswith(">")))
    want = [line[1:].strip() for line in lines if line.startswith(">")]
    # The last bytes of a trace take the plain path, so the fast one needs more behind them.
    ignore = b"\x66" if "ETMCR" in unit.registers else b"\x70"
    padded = dump(write_snapshot(folder / "padded", unit, trace + ignore * 40, code))
    result = dump(write_snapshot(folder / "snapshot", unit, trace, code), "-c", 1)
    assert result.flow() == want
    assert padded.flow() == want
    return result.totals[1]
