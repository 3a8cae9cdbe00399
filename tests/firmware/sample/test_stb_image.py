"""Samples of a program that is not ours, against the virtual board's list of what it executed."""
import re
from collections import Counter

import pytest

from support.calls import info, report_rows
from support.executed import run_and_follow
from support.firmware import build_app
from support.project import run
from support.tracer import ask
from support.views import folded_stacks, view


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    firmware = build_app(tmp_path_factory.mktemp("stb"), "stb-image", "stm32h743", OPT="-O2",
                         CONFIG_TRACE_SAMPLE="y", CONFIG_TRACE_SAMPLE_STACKS="y",
                         CONFIG_TRACE_SAMPLE_HZ=105000)
    return ("-e", firmware.elf, firmware.log), run_and_follow(firmware, "stm32h743")


def test_nothing_is_instrumented_or_lost(sampled):
    log, _ = sampled
    assert "__cyg_profile" not in run("arm-none-eabi-nm", log[1]).stdout
    totals = info(*log)
    assert 2000 <= totals["cost"] < 2400 and totals["gaps"] == totals["calls"] == 0
    assert re.search(r"(?m)^checksum of the pixels: \w{8}$", log[2].read_text())


def test_the_ten_hottest_functions_are_within_3_points(sampled):
    log, truth = sampled
    rows = report_rows("--no-inline", *log)
    samples = sum(row["self"] for row in rows.values())
    for name, count in truth.instructions.most_common(10):
        assert rows[name]["self"] / samples == pytest.approx(
            count / truth.instructions.total(), abs=0.03), name


def test_stacks_reach_main_and_are_true(sampled):
    log, truth = sampled
    true = Counter(stack[stack.index("main"):] for stack in truth.stacks if "main" in stack)
    found = folded_stacks("--no-inline", *log)
    from_main = Counter({stack: count for stack, count in found.items() if stack[0] == "main"})
    assert len(truth.stacks) == found.total()
    assert from_main - true == Counter()
    assert from_main.total() >= 0.98 * found.total()


def test_views_have_callers_but_count_no_calls(sampled, tmp_path):
    log, _ = sampled
    rows = report_rows(*log)
    assert rows["main"]["total"] > 0.98 * info(*log)["cost"] and "calls" not in rows["main"]
    assert "no counts of calls" in view("report", *log).stderr
    [arc] = [arc for arc in ask("graph", log[2], log[1]) if arc["callee"] == "decode"]
    assert arc["total"] == rows["decode"]["total"] and "calls" not in arc
    callgrind = view("callgrind", *log).stdout
    assert "stbi__paeth" in callgrind and "calls=" not in callgrind
    assert "stbi__paeth" in view("annotate", *log).stdout
    view("gmon", *log, "-o", tmp_path / "gmon.out")
    flat = run("arm-none-eabi-gprof", "-bp", log[1], tmp_path / "gmon.out").stdout
    assert "stbi__idct_block" in flat
    assert "cannot be made from PC samples" in view("coverage", *log, status=1).stderr
