"""The size of the CoreSight drivers as each board links them."""
import re
import tempfile
from collections import Counter
from pathlib import Path

from support.firmware import build_app
from support.measure import Figures

BUDGETS = {"beagleboard": 4096, "zynq7000": 4096, "stm32h743": 4096,
           "zynqmp": 8192, "armv9-generic": 8192, "rp2350": 4096}
# Whatever is not named here counts as a driver, the session and configurations included.
EXTRAS = {"dump": ("dump", "read", "legacy", "retained", "frame", "wire", "compress", "drain",
                   "duration"),
          "monitor": ("monitor", "command", "selftest", "info", "select"),
          "discovery": ("discover",),
          "messages": ("messages", "text")}
SECTION = re.compile(r"^ \.(text|rodata)(\S*)\s+0x\w+\s+0x(\w+) \S*/"
                     r"(?:coresight/coresight|trace/fwtrace)_([a-z0-9]+)\w*\.c\.o$", re.MULTILINE)


def linked_sizes(board, app, **config):
    """Bytes by (part, kind), from the link map."""
    with tempfile.TemporaryDirectory() as directory:
        build_app(Path(directory), app, board, CONFIG_TRACE_ETM="y", **config)
        kept = (Path(directory) / "firmware.map").read_text().split("Linker script and memory")[1]
    sizes = Counter()
    for section, name, size, file in SECTION.findall(kept):
        part = next((part for part, files in EXTRAS.items() if file in files), "drivers")
        kind = "code" if section == "text" else "strings" if ".str" in name else "tables"
        sizes[part, kind] += int(size, 16)
    assert sizes["drivers", "code"], "the link map names no driver"
    return sizes


def main():
    figures = Figures("CoreSight drivers: source, links and sink, with start, stop and strobing")
    for board, budget in BUDGETS.items():
        sizes = linked_sizes(board, "hello")
        figures.show(f"{board}: driver code", sizes["drivers", "code"], "bytes", at_most=budget)
        figures.show(f"{board}: driver tables", sizes["drivers", "tables"], "bytes")
        figures.show(f"{board}: all, with the dump, messages and strings", sizes.total(), "bytes")
    sizes = linked_sizes("stm32h743", "etm-monitor")
    for part in EXTRAS:
        figures.show(f"stm32h743 with the monitor: {part} code", sizes[part, "code"], "bytes")
    figures.finish()


if __name__ == "__main__":
    main()
