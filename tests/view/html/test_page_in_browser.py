"""Clicks and types in the page of each kind of capture."""
import re

import pytest

from support import itm
from support.boot import timed_boot
from support.calls import symbols
from support.firmware import run_app
from support.page import assert_figures_agree, open_page, table_of
from support.project import ROOT
from support.views import view

LANE_HEIGHT, RULER_HEIGHT = 26, 24


@pytest.fixture(autouse=True)
def no_script_fails(browser):
    yield
    assert browser.evaluate("window.ran") is None and browser.errors == []


def shown_times(browser):
    return [float(time) for time in re.findall(r"[\d.]+", browser.text("#range"))]


def place_in_lanes(browser, name, time):
    """Where a time in milliseconds is on the screen, in a lane or else in the ruler."""
    box, (start, end) = browser.reveal("#lanes"), shown_times(browser)
    row = browser.texts(".lanes .name").index(name) if name else -1
    y = RULER_HEIGHT + LANE_HEIGHT * (row + 0.5)
    return box["x"] + box["width"] * (time - start) / (end - start), box["y"] + y


def colour_at(browser, place):
    """The name of the style sheet's colour that the lanes have there."""
    return browser.evaluate("""(([x, y]) => {
        const canvas = document.getElementById("lanes"), box = canvas.getBoundingClientRect();
        const rgb = canvas.getContext("2d").getImageData(x - box.x, y - box.y + 5, 1, 1).data;
        const hex = "#" + (1 << 24 | rgb[0] << 16 | rgb[1] << 8 | rgb[2]).toString(16).slice(1);
        return ["stage", "task", "ready", "waiting", "merged"].find(
            name => getComputedStyle(canvas).getPropertyValue("--" + name) === hex);
    })(%s)""" % list(place))


def focused(browser):
    return browser.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_a_boot(browser, tmp_path_factory, tmp_path):
    boot = timed_boot(tmp_path_factory)
    open_page(browser, tmp_path, *boot.images, boot.log)
    assert browser.texts("#stages li") == ["loader91.4%32.00 ms", "kernel8.6%3.000 ms"]
    assert browser.text("#hottest li") == "workloader85.7%30.00 ms"
    assert "No gaps" in browser.text("#gaps")
    assert [colour_at(browser, place_in_lanes(browser, "loader", time)) for time in (21, 43)] == [
        "stage", None]
    browser.click("#stages li:last-child a")
    assert browser.text("#caption") == "3.000 ms, from 50.000 ms"
    assert shown_times(browser) == pytest.approx([50, 53], abs=0.6)

    whole = browser.reveal('[data-name="all"]')["width"]
    browser.click('[data-name="[stage kernel]"]')
    assert browser.box('[data-name="calibrate"]')["width"] == pytest.approx(whole * 2 / 3, abs=1)
    browser.click('[data-name="work"]')
    assert browser.text("#panel .heading").startswith("workkernel1 call · self 1.000 ms")
    assert "void work(void) { now += WORK_MS * 1000; }" in browser.text("#source")
    browser.click("#flame-reset")
    assert browser.box('[data-name="work"]')["width"] == pytest.approx(whole * 30 / 35, abs=1)


def test_the_table_reads_as_the_report_does_and_sorts(browser, of, tmp_path):
    open_page(browser, tmp_path, *of("ring"))
    ours = [(row["Function"], "".join(row[key] for key in "Calls Self Total Min Mean Max".split()))
            for row in table_of(browser, "#function-table")]
    theirs = [line.split() for line in view("report", *of("ring")).stdout.splitlines()[3:]]
    assert {name: re.sub("[ ,]", "", figures) for name, figures in ours} == {
        words[-1]: "".join(words[:-1]).replace("us", "µs").replace("-", "–") for words in theirs}
    assert ours[0][0] == "delay"
    names = sorted(name for name, _ in ours)
    for expected in names, names[::-1]:
        browser.click("#function-table-by-function")
        assert browser.texts("#function-table a") == expected
    browser.click("#function-table-by-calls")
    assert browser.texts("#function-table a")[:2] == ["delay", "poll_status"]


def test_an_rtos(browser, rtos, tmp_path):
    open_page(browser, tmp_path, *rtos((10, 5)))
    assert browser.texts(".lanes .name") == [
        "on_tick", "on_uart", "control", "display", "logger", "idle", "steering", "Marks and gaps",
        "Console"]
    control = next(row for row in table_of(browser, "#timing-table") if "control" in row["Name"])
    assert [control[key] for key in ("Period mean", "Response max")] == ["10.00 ms", "4.500 ms"]

    browser.click("#worst a")
    assert browser.text("#caption") == (
        "Priority inversion: control waited for bus, held by logger · 3.500 ms, from 50.010 ms. "
        "In it ran display 2.000 ms, on_uart 1.000 ms, logger 500.0 µs.")
    assert browser.texts(".lanes .current .name") == ["control", "logger"]
    assert [colour_at(browser, place_in_lanes(browser, *where)) for where in [
        ("control", 52.9), ("logger", 52.9), ("logger", 53.45)]] == ["waiting", "ready", "task"]
    browser.mouse("mouseMoved", *place_in_lanes(browser, "control", 52))
    assert browser.text("#tooltip") == (
        "control waits for bus, held by logger · 3.500 ms, from 50.010 ms")

    browser.drag(place_in_lanes(browser, None, 51), place_in_lanes(browser, None, 53))
    assert shown_times(browser) == pytest.approx([51, 53], abs=0.02)
    browser.drag(place_in_lanes(browser, "idle", 52.5), place_in_lanes(browser, "idle", 52))
    assert shown_times(browser) == pytest.approx([51.5, 53.5], abs=0.02)
    browser.mouse("mouseWheel", *place_in_lanes(browser, "idle", 52.5), "Control", deltaX=0,
                  deltaY=-100)
    browser.wait_for("document.getElementById('range').textContent.match(/^5(1.9|2.0)/)")
    browser.click("#zoom-all")
    assert shown_times(browser)[1] > 101

    hostile = "</script><script>window.ran=1</script><!-- &amp; \ufffd\ufffd"
    browser.click("#text li:nth-child(5) a")
    assert browser.text("#text li:nth-child(5)") == f"53.010 ms{hostile}"
    assert sum(shown_times(browser)) / 2 == pytest.approx(53.01, abs=0.01)
    browser.open((tmp_path / "report.html").as_uri() + "#case-3")
    assert browser.text("#caption").startswith("Worst response of control · 4.500 ms")
    browser.click('#hottest a[title="steer"]')
    assert "now += 1000; /* </script><!-- */" in browser.text("#source")


def test_a_long_capture_says_what_is_merged(browser, rtos, tmp_path):
    open_page(browser, tmp_path, *rtos((12000, 4000)))
    assert browser.reveal("#merged")["height"] and browser.texts("#text .left-out")
    browser.mouse("mouseMoved", *place_in_lanes(browser, "control", 80000))
    assert re.fullmatch(r"control merged: busy about 1[01]% of the time", browser.text("#tooltip"))
    browser.click("#worst a")
    assert not browser.box("#merged")["height"] and "merged" not in browser.text("#caption")


def test_the_keyboard_reaches_everything(browser, rtos, tmp_path):
    def tab_to(condition):
        for _ in range(80):
            browser.press("Tab")
            if browser.evaluate(f"document.activeElement.matches({condition!r})"):
                return
        pytest.fail(f"Tab does not reach {condition}")

    open_page(browser, tmp_path, *rtos((10, 5)))
    tab_to("#worst a")
    browser.press("Enter")
    start, end = shown_times(browser)
    browser.press("+", "ArrowRight")
    assert shown_times(browser) == pytest.approx(
        [start + share * (end - start) for share in (0.35, 0.85)], abs=0.002)
    browser.press("0", "ArrowUp", "ArrowUp", "n", "n")
    assert browser.text("#caption") == "on_tick running · 10.00 µs, from 20.000 ms"

    tab_to("#flame-boxes button")
    browser.press("ArrowDown", "ArrowDown", "Enter")
    assert (browser.text("#chosen"), focused(browser)) == ("steer", "panel")
    browser.press("Escape")
    assert focused(browser) == "steer" and not browser.box("#panel")["height"]
    tab_to("#function-table a")
    browser.press("ArrowDown", "Enter")
    assert browser.text("#chosen") == "plot"
    browser.press(*"/on_u")
    assert browser.texts("#function-table a") == ["on_uart"]
    assert browser.text("#flame-found") == "Matches 7.6%"
    browser.press("Enter")
    assert browser.text("#chosen") == "on_uart"


def test_light_and_dark(browser, of, tmp_path):
    def is_dark():
        return browser.evaluate("getComputedStyle(document.body).backgroundColor") == (
            "rgb(14, 17, 23)")

    browser.prefer("dark")
    open_page(browser, tmp_path, *of("ring"))
    assert is_dark()
    browser.click("#theme")
    assert not is_dark()
    browser.prefer("light")


def test_a_crash(browser, tmp_path):
    firmware = run_app(tmp_path / "crash", "crash", fails=True)
    open_page(browser, tmp_path, "-e", firmware.elf, firmware.log)
    assert browser.text("#summary > :first-child h3") == "Crash: bad data access in add_sample"
    assert "address=0xdeadbee0" in browser.text(".crash")
    assert "the ring wrapped" in browser.text("#lost .warning")
    assert re.fullmatch(r"1 gap[\d,]+ calls known to be lost", browser.text("#gaps"))
    browser.click(".crash li a")
    assert "channel->sum += value;" in browser.text("#source .crashed")
    browser.click("#callers a")
    assert browser.text("#chosen") == "handle_message" and "add_sample" in browser.text("#callees")
    browser.evaluate("history.back()")
    browser.wait_for("document.getElementById('chosen').textContent === 'add_sample'")
    # The ring no longer holds the call of main().
    browser.click('.crash a[title="main"]')
    assert "serve();" in browser.text("#source")
    browser.click(".crash p a")
    assert browser.text("#caption").endswith("crash: bad data access")


@pytest.mark.parametrize("kind, filters", [
    ("etm", []), ("etm", ["--source", "apps/views"]), ("ring", [])])
def test_coverage_is_that_of_the_command(browser, of, kind, filters, tmp_path):
    open_page(browser, tmp_path, *filters, *of(kind))
    summary = view("coverage", "--summary", *filters, *of(kind)).stdout.splitlines()
    theirs = [re.findall(r"(\d+/\d+) +\d+%", line) for line in summary if "%" in line]
    assert [f"{hit}/{found}" for hit, found in
            re.findall(r"(\d+) of (\d+)", browser.text("#reached"))] == theirs.pop()
    assert sorted(theirs) == sorted(browser.evaluate("""Array.from(
        document.querySelectorAll("#coverage-table tbody tr"), row => Array.from(
            row.querySelectorAll(".percent"), cell => cell.previousSibling.textContent))"""))


def test_instruction_trace_has_lines(browser, of, tmp_path):
    open_page(browser, tmp_path, *of("etm"))
    browser.click("#hottest a")
    assert browser.texts("#callers a") == ["load", "calibrate", "poll_status"]
    hottest = view("annotate", "--top", 1, *of("etm")).stdout.splitlines()[-1]
    line, runs, cost, text = (cell.replace(",", "") for cell in browser.texts(".hottest td"))
    assert {cost, f"main.c:{line}"} <= set(hottest.split()) and text.strip() in hottest
    assert int(runs) == 3050 + 7
    browser.click("#coverage-table .wide a")
    assert browser.texts("#source .missed") and not browser.texts("#source .reached")


def test_samples_are_shown_as_samples(browser, of, tmp_path):
    _, elf, _ = of("ring")
    at = symbols(elf)
    stream = itm.SYNC + (itm.sample(at["delay"]) * 3 + itm.sample(at["load"]) + itm.NESTED) * 100
    arguments = "-e", elf, itm.write_snapshot(tmp_path / "swo", stream)
    assert_figures_agree(open_page(browser, tmp_path, *arguments), *arguments)
    assert browser.text("#cost") == "400samples" and "not times" in browser.text("#sampled")
    assert browser.text("#margin").startswith("± 4.9")
    assert browser.text("#hottest li") == "delay75.0%± 4.5 points"
    assert browser.texts("#function-table th") == ["Function", "Self", "Margin", "Total", "File"]
    assert not browser.texts("#calls, #covered, #lanes")
    assert "cannot tell what never ran" in browser.text("#coverage")
    browser.click('[data-name="delay"]')
    assert browser.texts("#source th")[:2] == ["Line", "Samples"]
    assert browser.text(".hottest .cost") == "300" and "call" not in browser.text("#figures")
    assert not browser.texts("#source .reached, #source .missed")

    open_page(browser, tmp_path, "--use", "exceptions", *arguments)
    assert "SysTick" in browser.texts(".lanes .name")


def test_samples_with_stacks_have_callers(browser, tmp_path):
    kept = ROOT / "tests/fixtures/v2"
    arguments = "-e", kept / "samples.elf", kept / "samples.log"
    assert_figures_agree(open_page(browser, tmp_path, *arguments), *arguments)
    browser.click('#hottest a[title="spin"]')
    assert sum(map(int, browser.texts("#callers .dim"))) == 93
    assert "×" not in browser.text("#panel")


def test_the_page_says_what_a_capture_cannot_tell(browser, of, tmp_path):
    open_page(browser, tmp_path, *of("count"))
    assert "without time" in browser.text("#timeline") and "only counts" in browser.text("#flame")
    assert browser.texts("#function-table th") == ["Function", "Calls", "File"]
    open_page(browser, tmp_path, "--depth", 2, of("text")[-1])
    assert "--depth 2" in browser.text("#captured") and "not time" in browser.text("#flame")
    browser.click("#hottest a")
    assert "No ELF was given" in browser.text("#source")


def test_the_page_may_load_nothing(browser, of, tmp_path):
    open_page(browser, tmp_path, *of("count"))
    (tmp_path / "other.css").write_text("body { display: none; }")
    assert browser.evaluate("""new Promise(resolve => {
        document.addEventListener("securitypolicyviolation", () => resolve("refused"));
        document.head.append(Object.assign(document.createElement("link"),
            {rel: "stylesheet", href: "other.css", onload: () => resolve("loaded")}));
    })""") == "refused"
    browser.open("about:blank")
