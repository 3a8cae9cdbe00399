"""The console bytes that a CoreSight dump of stb_image takes."""
import tempfile
from pathlib import Path

from support.firmware import run_app
from support.measure import Figures

VERSION_1_BYTES = 114807


def console_bytes(board, **config):
    with tempfile.TemporaryDirectory() as directory:
        return run_app(Path(directory), "stb-image", board, OPT="-O2", CONFIG_TRACE_ETM="y",
                       **config).log.stat().st_size


def main():
    figures = Figures(f"The console log of stb_image, which was {VERSION_1_BYTES} bytes on zynqmp "
                      "in version 1 of the dump")
    figures.show("zynqmp", console_bytes("zynqmp"), "bytes", at_most=VERSION_1_BYTES // 3)
    figures.show("zynqmp, not compressed", console_bytes("zynqmp", CONFIG_TRACE_ETM_COMPRESS="n"),
                 "bytes")
    figures.show("stm32h743, continuous",
                 console_bytes("stm32h743", CONFIG_TRACE_ETM_CONTINUOUS="y"), "bytes")
    figures.finish()


if __name__ == "__main__":
    main()
