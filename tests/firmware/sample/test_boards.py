"""tests/apps/sample_periodic on each kind of CPU and timer, and beside the ring."""
from collections import Counter

import pytest

from support.calls import info, report_rows
from support.firmware import run_app, write_app
from support.views import folded_stacks, view

RING = {"CONFIG_TRACE": "y", "CONFIG_TRACE_RING": "y", "CONFIG_TRACE_RING_SIZE": 8192}
RUNS = {"mps2-an385": 1000, "stm32h743": 10000, "zynq7000": 1000, "zynqmp": 1000,
        "riscv-virt": 1000}


def capture(directory, board, **options):
    firmware = run_app(directory, "sample_periodic", board, fails=True, OPT="-O2",
                       CONFIG_TRACE_SAMPLE_HZ=RUNS[board], **options)
    assert "the image faulted" in firmware.stderr
    return "-e", firmware.elf, firmware.log


@pytest.fixture(scope="module", params=RUNS)
def log(request, tmp_path_factory):
    return capture(tmp_path_factory.mktemp(request.param), request.param)


def backtrace(*arguments):
    return [line.split("!!")[1].split(" (main.c")[0].strip()
            for line in view("tree", *arguments).stdout.splitlines() if "!!" in line]


def samples_of_work(*arguments):
    """Only those in spin(). A function's total also holds any sending that its hooks did."""
    costs = Counter()
    for stack, count in folded_stacks(*arguments).items():
        if stack[-3:] in (("main", "first", "spin"), ("main", "second", "spin")):
            costs[stack[-2]] += count
        elif stack[-2:] == ("on_tick", "spin") or stack[-1] == "(interrupts masked)":
            costs["tick"] += count
    return costs


def test_work_in_step_with_the_timer_gets_its_share(log):
    costs = samples_of_work(*log)
    assert costs.total() > 400 and info(*log)["gaps"] == 0
    assert {name: count / costs.total() for name, count in costs.items()} == pytest.approx(
        {"first": 0.6, "second": 0.2, "tick": 0.2}, abs=0.06)


def test_the_tick_keeps_its_rate(log):
    assert "period: 100%" in log[2].read_text()


def test_a_crash_has_its_backtrace(log):
    assert backtrace(*log)[1:4] == ["in fail", "called by finish", "called by main"]


def test_beside_the_ring(tmp_path):
    log = capture(tmp_path, "mps2-an385", **RING)
    assert report_rows(*log)["on_tick"]["calls"] >= 1000 and info(*log)["gaps"] == 0
    assert "--use samples takes them" in view("report", *log).stderr
    costs = samples_of_work("--use", "samples", *log)
    assert costs["first"] > 2 * costs["second"] > 0
    in_main = costs["first"] + costs["second"]
    # Three standard errors of 150 samples.
    assert in_main > 150 and costs["first"] / in_main == pytest.approx(0.75, abs=0.11)
    assert info("--use", "samples", *log)["gaps"] == 0
    assert backtrace("--use", "samples", *log)[1:4] == [
        "in fail", "called by finish", "called by main"]


def test_the_ring_does_not_charge_the_samples_to_functions(tmp_path):
    app = write_app(tmp_path / "app", """
        static void leaf(void) { __asm__ volatile(".rept 100\\nnop\\n.endr"); }
        int main(void) { for (int i = 0; i < 2000; i++) leaf(); return 0; }""")
    plain = run_app(tmp_path / "plain", app, **RING)
    sampled = run_app(tmp_path / "sampled", app, CONFIG_TRACE_SAMPLE="y",
                      CONFIG_TRACE_SAMPLE_STACKS="y", CONFIG_TRACE_SAMPLE_HZ=500, **RING)
    assert info("--use", "samples", "-e", sampled.elf, sampled.log)["cost"] > 20
    assert report_rows("-e", sampled.elf, sampled.log)["main"]["total"] == pytest.approx(
        report_rows("-e", plain.elf, plain.log)["main"]["total"], rel=0.05)
