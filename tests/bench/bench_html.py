"""The page of a capture so long that its lanes, marks and console text are all at their limits."""
import tempfile
import time
from contextlib import closing
from pathlib import Path

from support.browser import Browser
from support.measure import Figures, measure
from support.project import BIN
from support.toy_kernel import build_kernel, record_boots

CYCLES = 200_000
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def seconds_to_open(browser, page):
    browser.open("about:blank")
    start = time.perf_counter()
    browser.navigate(page.as_uri())
    browser.evaluate(PAINTED)
    assert not browser.errors
    return time.perf_counter() - start


figures = Figures("fwtrace html on 2,000 s of a toy RTOS")
with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    kernel, page = build_kernel(directory), directory / "report.html"
    tenth, whole = (measure([BIN / "fwtrace", "html", "-o", page, *record_boots(
        kernel, directory / "serial.log", (cycles, cycles // 2))])
        for cycles in (CYCLES // 10, CYCLES))
    figures.show("the capture", (directory / "serial.log").stat().st_size / 1e6, "MB")
    figures.show("writing the page", whole.seconds, "s")
    figures.show(f"  memory ({whole.mib:.0f} MiB), against 1/10 of the capture",
                 whole.mib / tenth.mib, "times", at_most=1.2)
    figures.show("the page", page.stat().st_size / 1e6, "MB", at_most=3)
    with closing(Browser(directory / "chromium")) as browser:
        figures.show("opening it in headless Chromium",
                     min(seconds_to_open(browser, page) for _ in range(3)), "s", at_most=2)
figures.finish()
