"""The Kconfig options, through `make run`. Each build tries as many as go together."""
import json
import re

from support.firmware import run_app, write_app
from support.hardware_trace import Run, assert_same, decode, function_span
from support.project import run


def run_listed(directory, app, board, **config):
    run_app(directory, app, board, CONFIG_TRACE_ETM="y",
            RUN_FLAGS=f"--strict --traced-only --executed {directory}/executed.txt", **config)
    return Run(directory / "firmware.elf", directory)


def test_one_log_carries_function_records_too(tmp_path):
    result = run_listed(tmp_path, "demo", "zynqmp", CONFIG_TRACE="y", CONFIG_TRACE_ETM_USE_ETF="y",
                        CONFIG_TRACE_ETM_AUTOFDO="y", CONFIG_TRACE_ETM_PRESET=4)
    decoded = result.decoded()
    assert "sink=ETF" in result.console and "config.period=16" in result.console
    assert_same(decoded, result.stretches[0].traced[-len(decoded):])
    arcs = json.loads(run("fwtrace", "graph", "--json", "-e", result.elf, result.log).stdout)
    assert {"caller": "main", "callee": "bootblock", "calls": 1}.items() <= next(
        arc for arc in arcs if arc["callee"] == "bootblock").items()


def test_etm2human_reads_the_legacy_dump_with_no_image(tmp_path):
    result = run_listed(tmp_path, "hello", "beagleboard", CONFIG_TRACE_ETM_LEGACY_DUMP="y")
    words, digits = re.search(r"\nTrace buffer contents length: (\d+)\n--- ETB buffer begin ---\n"
                              r"([0-9a-f]*)\n--- ETB buffer end ---\n", result.console).groups()
    assert len(digits) == 8 * int(words)
    listing = run("etm2human", "-C", "-c", "4", "-h", result.log).stdout
    found = [(int(address, 16), cond == "PASS") for address, cond in
             re.findall(r"^insn at (\w+): X cycle: \d+ cond: (\w+)$", listing, re.MULTILINE)]
    assert len(found) > 1000
    assert_same(found, [(step.address, step.passed) for step in result.stretches[0][-len(found):]])


CRASH_ONCE = """
#include "platform/memory.h"

static volatile unsigned boots NOINIT, total;

__attribute__((noinline, section("watched"))) void doomed(void)
{
    for (int n = 0; n < 5; n++)
        total += n;
    __builtin_trap();
}

int main(void)
{
    if (boots != 0x600dbeef) {
        boots = 0x600dbeef;
        doomed();
    }
    return 0;
}
"""


def test_the_next_boot_prints_a_crash_in_a_range(tmp_path):
    app = write_app(tmp_path / "app", CRASH_ONCE)
    result = run_listed(tmp_path, app, "zynq7000", CONFIG_TRACE_ETM_RETAINED="y",
                        CONFIG_TRACE_ETM_DUMP_AT_EXIT="n",
                        CONFIG_TRACE_ETM_RANGE_START="__start_watched",
                        CONFIG_TRACE_ETM_RANGE_END="__stop_watched")
    first_boot, second_boot = result.console.split("kept for the next boot")
    assert "~" not in first_boot and "cause=fault" in second_boot and "retained=1" in second_boot
    decoded = decode(result.elf, result.log)
    assert_same(decoded, result.stretches[0].traced)
    assert len(decoded) > 20
    assert all(address in function_span(result.elf, "doomed") for address in decoded)
