"""Hostile and C++ names in every view of calls, and the outputs in the programs that show them."""
import csv
import json
import re
from xml.etree import ElementTree

import pytest

from support.calls import graph_arcs, report_rows, trace_on_host
from support.page import open_page
from support.project import run
from support.views import capture, folded_stacks, timeline_events, tree_rows, view

# The function, the symbol that it is given, and what the views should call it.
RENAMED = [
    ("probe", '"><script>window.ran=1</script>&amp;]]>', None),
    ("calibrate", "=cmd|'/c'!A1,\"x\\", None),
    ("load", "a;b\\N{}%s", None),
    ("poll_status", "_ZN3bus6DeviceIiE4pollEv", "bus::Device<int>::poll"),
    ("blink", "_ZN3app4RingISt4pairISt6vectorIiSaIiEES4_ESaIS5_EEixEm",
     "app::Ring<...>::operator[]"),
]
NAMES = {shown or symbol for _, symbol, shown in RENAMED}


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    _, elf, log = capture(tmp_path_factory, "ring")
    directory = tmp_path_factory.mktemp("names")
    run("arm-none-eabi-objcopy", "--strip-debug",
        *(f"--redefine-sym={name}={symbol}" for name, symbol, _ in RENAMED), elf, directory / "elf")
    return ["-e", directory / "elf", log]


def svg_text(text, tag):
    return [e.text or "" for e in ElementTree.fromstring(text).iterfind(".//{*}" + tag)]


def test_names_in_json(renamed):
    twice = [*renamed, renamed[-1]]
    assert NAMES <= set(report_rows(*renamed))
    assert NAMES <= {callee for _, callee in graph_arcs(*renamed)}
    assert NAMES <= {row.get("function") for row in tree_rows(*renamed)}
    assert NAMES <= {event["name"] for event in timeline_events(*renamed)}
    assert NAMES <= {row["function"] for row in json.loads(view("diff", "--json", *twice).stdout)}


def test_names_in_csv(renamed):
    for command in ["report", *renamed], ["diff", *renamed, renamed[-1]]:
        table = csv.DictReader(view(*command, "--csv").stdout.splitlines())
        assert {re.sub("^=", "'=", name) for name in NAMES} <= {row["function"] for row in table}


def test_names_in_pictures_and_stacks(renamed, tmp_path):
    view("graph", "-o", tmp_path / "graph.svg", *renamed)
    assert NAMES <= set(svg_text((tmp_path / "graph.svg").read_text(), "text"))
    titles = svg_text(view("flame", *renamed).stdout, "title")
    assert NAMES <= {title.rsplit(": ", 1)[0] for title in titles}
    assert {name.replace(";", ":") for name in NAMES} <= {
        name for stack in folded_stacks(*renamed) for name in stack}
    rows = tree_rows("--function", "app::Ring<...>::operator[]", *renamed)
    assert [row["function"] for row in rows if "function" in row][1:] == ["delay"]


def test_a_hostile_path(tmp_path):
    elf, log = trace_on_host(tmp_path, '#line 1 "<b>&\\",\\033.c"\nint main(void) { }\n')
    assert any("<b>&\",\ufffd.c:1" in title
               for title in svg_text(view("flame", "-e", elf, log).stdout, "title"))
    assert report_rows("-e", elf, log)["main"]["file"].endswith('<b>&",\033.c')
    table = csv.DictReader(view("report", "--csv", "-e", elf, log).stdout.splitlines())
    assert next(table)["file"].endswith('<b>&",\ufffd.c')


def test_flame_graph_zooms_and_searches(renamed, browser, tmp_path):
    def text_of(selector):
        return browser.evaluate(f"document.querySelector('{selector}').textContent")

    view("flame", "--title", "</text><script>window.ran=1</script>", "-o", tmp_path / "f.svg",
         *renamed)
    browser.open((tmp_path / "f.svg").as_uri())
    small, other = '[data-name^="app::Ring"]', '[data-name^="a;b"] rect'
    whole, before = browser.box('[data-name="all"] rect'), browser.box(small + " rect")
    assert before["width"] < whole["width"] / 10

    browser.click(small + " rect")
    assert browser.box(small + " rect")["width"] == pytest.approx(whole["width"], abs=1)
    assert text_of(small + " text") == "app::Ring<...>::operator[]"
    assert browser.box(other)["width"] == 0
    browser.click("#reset")
    assert browser.box(small + " rect")["width"] == pytest.approx(before["width"], abs=0.1)

    stacks = folded_stacks(*renamed)
    share = sum(n for stack, n in stacks.items() if "delay" in stack) / sum(stacks.values())
    browser.press(*"/^del.y")
    assert text_of("#found") == f"Matched {100 * share:.1f}%"
    matches = "Array.from(document.querySelectorAll('.match'), frame => frame.dataset.name)"
    assert browser.evaluate(matches) == ["delay"] * 4
    browser.press("Escape", *"/operator[")
    assert browser.evaluate(matches) == ["app::Ring<...>::operator[]"]
    assert not browser.errors and browser.evaluate("window.ran") is None


def test_names_in_the_page(renamed, browser, tmp_path):
    title = "</title><script>window.ran=1</script>"
    open_page(browser, tmp_path, "--title", title, *renamed)
    assert browser.evaluate("document.title") == f"{title} - fwtrace"
    assert browser.text("h1") == title
    assert NAMES <= set(browser.texts("#function-table a"))
    assert 'led "]]>\\' in browser.texts(".lanes .name")
    assert '"ready" <&>' in browser.texts("#marks span")
    browser.click('#flame-boxes [data-name*="script"]')
    assert browser.text("#chosen") == RENAMED[0][1]
    assert "has no source lines" in browser.text("#source")
    assert not browser.errors and browser.evaluate("window.ran") is None


def test_timeline_opens_in_chromiums_performance_panel(renamed, browser):
    browser.open("devtools://devtools/bundled/devtools_app.html")
    threads = browser.evaluate("""(async file => {
        const Trace = await import('./models/trace/trace.js');
        const model = Trace.TraceModel.Model.createWithAllHandlers();
        await model.parse(file.traceEvents);
        const shape = node => [node.entry.name, ...node.children.map(shape)];
        return Trace.Handlers.Threads.threadsInTrace(model.parsedTrace().data).map(
            thread => [thread.name, Array.from(thread.tree?.roots ?? [], shape)]);
    })(%s)""" % view("timeline", *renamed).stdout)
    assert dict(threads)['led "]]>\\'] == [["app::Ring<...>::operator[]", ["delay"]]]
    assert ['led "]]>\\'] in dict(threads)["core 0"]
