"""Makes the page of `fwtrace html`, opens it, and compares it with the other commands."""
import json
import re

from support.views import view


def write_page(directory, *arguments):
    view("html", "-o", directory / "report.html", *arguments)
    return directory / "report.html"


def data_of(page):
    return json.loads(re.search(r'(?s)id="data">(.*?)</script>', page.read_text())[1])


def open_page(browser, directory, *arguments):
    """Also checks what holds for every page: no error, nothing loaded, and no scrolling across."""
    page = write_page(directory, *arguments)
    browser.open(page.as_uri())
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert browser.errors == [], browser.errors
    assert browser.requests == [page.as_uri()], browser.requests
    assert not re.search(r"undefined(?! instruction)|NaN|Infinity", browser.text("#summary"))
    return page


def table_of(browser, table):
    """A dictionary by heading for each row."""
    headings, cells = browser.texts(f"{table} th"), browser.texts(f"{table} td")
    return [dict(zip(headings, cells[at:at + len(headings)]))
            for at in range(0, len(cells), len(headings))]


def json_of(*arguments):
    """None if the command can give no result."""
    result = view(*arguments, "--json", status=None)
    return None if result.returncode else json.loads(result.stdout)


def assert_figures_agree(page, *arguments):
    """With `report`, by function, stage, task and object, and with `timing`."""
    data = data_of(page)
    strings = data["about"]["strings"]
    keys = "calls", "self", "total", "min", "mean", "max", "margin", "inlined"

    def figures(name, stage, row):
        return repr([name, stage, *map(row.get, keys)])

    assert sorted(figures(row["name"], strings[row.get("stage", 0)], row)
                  for row in data["functions"] if row.get("seen")) == sorted(
        figures(row["function"], row.get("stage", ""), row)
        for row in json_of("report", *arguments) or [])
    for part, command in {"stages": "report --by stage", "tasks": "report --by task",
                          "objects": "report --by object", "timing": "timing"}.items():
        source = ["--use", "samples"] if data["info"].get("unit") == "samples" else []
        theirs = json_of(*command.split(), *source, *arguments)
        if isinstance(data[part], str):
            assert not theirs or (part == "stages" and len(theirs) == 1), part
        elif theirs or part != "timing":
            assert data[part] == theirs, part
