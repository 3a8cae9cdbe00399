"""What goes into the page: the other commands' figures, in a size that has a limit."""
import pytest

from support.boot import timed_boot
from support.page import assert_figures_agree, data_of, write_page
from support.views import folded_stacks, view

RUNNING = 0


@pytest.mark.parametrize("kind, filters", [
    ("ring", []), ("text", []), ("count", []), ("etm", []), ("etm", ["--cost", "instructions"]),
    ("ring", ["--function", "probe"]), ("ring", ["--task", "led*"]), ("text", ["--depth", 2]),
    ("ring", ["--span", "devices"]), ("etm", ["--hide", "puts", "--from", 1000, "--to", 9000])])
def test_figures_are_those_of_the_other_commands(of, kind, filters, tmp_path):
    arguments = *filters, *of(kind)
    page = write_page(tmp_path, *arguments)
    assert_figures_agree(page, *arguments)
    if kind == "count":
        return
    data, path, stacks = data_of(page), [], {}
    for row, what, _, own, *_ in data["flame"]["boxes"][1:]:
        path[row - 1:] = [what if isinstance(what, str) else data["functions"][what]["name"]]
        stacks.update({tuple(path): own} if own else {})
    assert stacks == folded_stacks(*arguments)


def test_figures_of_stages_and_tasks(rtos, tmp_path_factory, tmp_path):
    boot = timed_boot(tmp_path_factory)
    for arguments in [*boot.images, boot.log], rtos((10, 5)):
        page = write_page(tmp_path, *arguments)
        assert_figures_agree(page, *arguments)
        data = data_of(page)
        totals = {row["task"]: row["total"] for row in data["tasks"] if row["total"]}
        totals.update({row["stage"]: row["duration"] for row in data["stages"]})
        assert totals == {lane["name"]: sum(length for _, length in runs_of(data, lane["name"]))
                          for lane in data["lanes"]["list"] if lane["kind"] != "span"}


def runs_of(data, name):
    lanes = data["lanes"]
    return [(start, length) for lane, start, length, kind, _ in lanes["slices"]
            if lanes["list"][lane]["name"] == name and kind == RUNNING]


def is_whole(part, start, end):
    return not any(first < end and start < last for first, last, *_ in part["holes"])


def test_size_does_not_follow_length_and_what_matters_is_whole(rtos, tmp_path):
    shorter = write_page(tmp_path, *rtos((8000, 3000))).stat().st_size
    arguments = rtos((16000, 5000, "watchdog"), (8000, 0))
    page = write_page(tmp_path, *arguments)
    assert page.stat().st_size < 1.1 * shorter < 2_000_000
    assert_figures_agree(page, *arguments)

    data = data_of(page)
    lanes, journal = data["lanes"], data["journal"]
    worst, crash = data["timing"]["inversions"][0]["worst"], journal["crashes"][0]["time"]
    assert (worst["from"], worst["time"]) == (50_000_010_000, 3_500_000)
    for part in lanes, journal["text"], journal["marks"]:
        assert part["holes"]
        assert is_whole(part, worst["from"], worst["from"] + worst["time"])
        assert is_whole(part, crash - 500_000_000, crash)
    assert len(runs_of(data, "on_uart")) == 500
    # Outside the holes no run is missing, and inside them the load is right.
    starts = {start for start, _ in runs_of(data, "on_tick")}
    assert all(tick in starts or not is_whole(lanes, tick, tick + 1)
               for tick in range(10 ** 7, crash, 10 ** 7))
    load = next(lane["load"] for lane in lanes["list"] if lane["name"] == "control")["percent"]
    assert sum(load) / len(load) == pytest.approx(10.5, abs=0.6)
    text = journal["text"]
    assert len(text["entries"]) + sum(hole[2] for hole in text["holes"]) == 24001
    assert "cycle 5000 is done, and all is well" in [line for *_, line in text["entries"]]


def test_source_can_be_left_out_or_found_elsewhere(of, tmp_path):
    def has_source(*options):
        return "for (volatile unsigned" in write_page(tmp_path, *options, *of("etm")).read_text()

    assert has_source() and not has_source("--no-source")
    assert any(file["lines"] for file in data_of(tmp_path / "report.html")["sources"]["files"])
    assert not has_source("--remap", f"/={tmp_path}")


def test_a_failed_run_leaves_the_old_page(of, tmp_path):
    page = tmp_path / "report.html"
    page.write_text("old")
    for kind in "ring", "etm":
        view("html", "-o", page, "--function", "absent", *of(kind), status=1)
    assert page.read_text() == "old"
