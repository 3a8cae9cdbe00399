"""Filters, marks, longjmp and long silences, in ring mode."""
import pytest

from support.firmware import run_app
from support.tracer import arcs_of, ask, rows_of


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("controls"), "tracer_controls")


def test_filters_leave_out_just_what_they_are_asked_to(firmware):
    assert ask("info", firmware.log)["gaps"] == 0
    assert arcs_of(firmware.log, firmware.elf) == {
        ("platform_start", "main"): 1,
        ("main", "depth_2"): 1,
        ("depth_2", "depth_3"): 1,
        ("main", "only"): 2,
        ("excluded", "below_excluded"): 1,
        ("not_included", "included"): 1,
        ("main", "window"): 2,
        ("window", "inside_window"): 2,
        ("main", "catcher_10000"): 1,
        ("catcher_10000", "thrower"): 1,
        ("catcher_10000", "large_frame_10000"): 1,
        ("main", "silent_200_seconds"): 1,
    }


def test_time_after_a_longjmp_goes_to_the_function_that_caught_it(firmware):
    rows = rows_of(firmware.log, firmware.elf)
    assert rows["catcher_10000"]["self"] == pytest.approx(640_000, rel=0.02)
    assert rows["large_frame_10000"]["self"] == pytest.approx(640_000, rel=0.02)
    assert rows["thrower"]["total"] < 5000


def test_a_silence_longer_than_the_clocks_period(firmware):
    rows = rows_of(firmware.log, firmware.elf)
    assert rows["silent_200_seconds"]["self"] == pytest.approx(200e9, rel=0.01)


def test_an_idle_drain_sends_only_news(firmware):
    first, second = firmware.console.split("drained;")[:2]
    assert "~R" in first
    assert second == ""


def test_marks_stand_in_their_place(firmware):
    rows = [row.get("text") or row.get("function")
            for row in ask("tree", firmware.log, firmware.elf, "--no-text", "--depth", "2")]
    assert rows[1:3] == ["begin filters", "depth_2"]
    assert rows[-4:-1] == ["end filters", "a name that is too long is cut after for",
                           "catcher_10000"]
