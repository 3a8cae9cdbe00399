"""Decodes the virtual board's trace with OpenCSD, without any of fwtrace's decoders."""
import re

from support.project import run
from util.vboard.scripts import TRACE_ID, control, is_etm3

ETM4_IDS = {"TRCIDR0": 0x28000EA1, "TRCIDR1": 0x4100F403, "TRCIDR2": 0x488, "TRCIDR8": 0,
            **{f"TRCIDR{n}": 0 for n in range(9, 14)}}
# For each board: the CPU model, the trace unit, the image's base address and the ID registers.
UNITS = {
    "beagleboard": ("Cortex-A8", "ETM3.3", 0x80000000, {"ETMIDR": 0x410CF236, "ETMCCER": 0x8A2}),
    "zynq7000": ("Cortex-A9", "PTM1.0", 0x100000, {"ETMIDR": 0x411CF301, "ETMCCER": 0x8EA}),
    "stm32h743": ("ARMv7-M", "ETM4", 0x08000000,
                  {**ETM4_IDS, "TRCIDR0": 0x080006E1, "TRCIDR1": 0x4100F401, "TRCIDR2": 4,
                   "TRCIDR8": 1}),
    "zynqmp": ("Cortex-A53", "ETM4", 0x100000, ETM4_IDS),
    "armv9-generic": ("ARM-AA64", "ETE", 0x40200000,
                      {**ETM4_IDS, "TRCIDR1": 0x4100FFF0, "TRCIDR2": 0x40001088,
                       "TRCDEVARCH": 0x47705A13}),
}
RANGE = re.compile(r"exec range=0x(\w+):\[0x(\w+)\] num_i\((\d+)\).*?ISA=(\w+)\) ([EN])")


def decode(directory, image, board, options, file="stream.bin", framed=False, ids=None):
    """Returns OpenCSD's trace elements, as a list of lines."""
    cpu_model, unit, base, registers = UNITS[board]
    names = ("ETMCR", "ETMTRACEIDR") if is_etm3(board) else ("TRCCONFIGR", "TRCTRACEIDR")
    registers = {**registers, **(ids or {}), names[0]: control(board, options), names[1]: TRACE_ID}
    (directory / "code.bin").write_bytes((image(board) / "firmware.bin").read_bytes())
    files = {
        "snapshot": "[snapshot]\nversion=1.0\n[device_list]\ndevice0=core.ini\ndevice1=unit.ini\n"
                    "[trace]\nmetadata=trace.ini\n",
        "core": f"[device]\nname=core\nclass=core\ntype={cpu_model}\n[regs]\nPC=0\n"
                f"[dump]\nfile=code.bin\naddress={base:#x}\n",
        "unit": f"[device]\nname=unit\nclass=trace_source\ntype={unit}\n[regs]\n" +
                "".join(f"{name}={value:#x}\n" for name, value in registers.items()),
        "trace": f"[trace_buffers]\nbuffers=b\n[b]\nname=b\nfile={file}\n"
                 f"format={'coresight' if framed else 'source_data'}\n"
                 "[source_buffers]\nunit=b\n[core_trace_sources]\ncore=unit\n",
    }
    for name, text in files.items():
        (directory / f"{name}.ini").write_text(text)
    listing = run("trc_pkt_lister", "-ss_dir", directory, "-decode_only", "-logstdout",
                  cwd=directory).stdout
    assert not re.search("error|fatal", listing, re.IGNORECASE), listing[-2000:]
    return [line.partition("OCSD_GEN_TRC_ELEM_")[2] for line in listing.splitlines()
            if "OCSD_GEN_TRC_ELEM_" in line]


def ranges(elements):
    for match in filter(None, map(RANGE.search, elements)):
        yield (int(match[1], 16), int(match[2], 16), int(match[3]), match[4].lower(),
               match[5] == "E")


def check_ranges(elements, traced):
    """The ranges must be the traced instructions exactly."""
    position = 0
    for start, end, count, isa, passed in ranges(elements):
        block = traced[position:position + count]
        assert len(block) == count, f"{start:x}: OpenCSD finds more than was traced"
        addresses = [start] + [each.address + each.size for each in block]
        assert addresses == [each.address for each in block] + [end], f"{start:x}, {block}"
        assert block[-1].isa == isa, block[-1]
        # A range that an exception cuts short is E, whatever its last instruction did.
        assert passed == block[-1].passed or passed and cut_short(elements, end), block[-1]
        position += count
    assert position == len(traced)


def cut_short(elements, end):
    return any(f"pref ret addr:{end:#x}" in element for element in elements)


def numbers(elements, pattern, base=16):
    return [int(match[1], base) for match in map(re.compile(pattern).search, elements) if match]
