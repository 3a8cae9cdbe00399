"""What the sampler costs a Cortex-M, while stb_image decodes a JPEG and a PNG."""
import tempfile
from pathlib import Path

from bench.bench_runtime import code_sizes, count_instructions, functions_in, sending_functions
from support.calls import info
from support.executed import run_and_follow
from support.firmware import build_app
from support.measure import Figures

CORE_HZ = 25_000_000
# The queue holds the whole run, and the flush at its end is not counted.
NOT_SENT = {"CONFIG_TRACE_SAMPLE_STORE_ONLY": "y", "CONFIG_TRACE_SAMPLE_SIZE": 1 << 17}
SENDING = ("fwtrace_sample_send", "fwtrace_digits", "fwtrace_frame", "fwtrace_notice")
STACKS = {"CONFIG_TRACE_SAMPLE_STACKS": "y", "STB_ROUNDS": 8}


def build(out, board, **options):
    return build_app(out, "stb-image", board, OPT="-O2", STB_WIDTH=96, CONFIG_TRACE_SAMPLE="y",
                     **options)


def samples_in(firmware):
    totals = info("-e", firmware.elf, firmware.log)
    assert totals["cost"] > 100 and not totals["gaps"]
    return totals["cost"]


def with_own_timer(out, **options):
    """Instructions and console bytes for each sample, on mps2-an385 at the default rate."""
    firmware = build(out, "mps2-an385", **options)
    functions = functions_in(firmware.elf, "sample_port")
    if "CONFIG_TRACE_SAMPLE_STORE_ONLY" in options:
        functions += [function for function in functions_in(firmware.elf, "trace")
                      if function[2] not in SENDING]
    else:
        functions += sending_functions(firmware.elf)
    instructions = count_instructions(firmware.elf, firmware.log, functions)
    samples = samples_in(firmware)
    sent = sum(len(line) + 1 for line in firmware.console.splitlines() if line.startswith("~"))
    return instructions / samples, sent / samples


def with_the_ticks_timer(out):
    """Instructions from each interrupt to its return, on the virtual stm32h743."""
    firmware = build(out, "stm32h743", CONFIG_TRACE_SAMPLE_HZ=4000, **NOT_SENT)
    return run_and_follow(firmware, "stm32h743").handler_instructions / samples_in(firmware)


def main():
    figures = Figures("The sampler on a Cortex-M at 25 MHz (stb_image, -O2)")

    def show(what, instructions, hz, **target):
        figures.show(f"{what}: each sample", instructions, "instr")
        figures.show(f"{what}: at {hz} Hz", 100 * instructions * hz / CORE_HZ, "%", **target)

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        show("PC, before sending", with_own_timer(out, **NOT_SENT)[0], 1000, at_most=1)
        show("PC, before sending, on the tick's timer", with_the_ticks_timer(out / "tick"), 1000,
             at_most=1)
        instructions, sent = with_own_timer(out)
        show("PC, with sending", instructions, 1000)
        figures.show("PC: on the console for each sample", sent, "bytes")
        show("stacks, before sending", with_own_timer(out, **STACKS, **NOT_SENT)[0], 100)
        instructions, sent = with_own_timer(out, **STACKS)
        show("stacks, with sending", instructions, 100)
        figures.show("stacks: on the console for each sample", sent, "bytes")
        figures.show("all the sampler's code, with stacks and the crash",
                     sum(code_sizes(out / "firmware.elf", "fwtrace_sample").values()), "bytes")
    figures.finish()


if __name__ == "__main__":
    main()
