"""Long runs of the stb-image app on the virtual zynqmp."""
from support.firmware import run_app
from support.project import BUILD, run

# About 55 million instructions.
WORKLOAD = {"board": "zynqmp", "OPT": "-O2", "STB_WIDTH": 256, "STB_ROUNDS": 3, "TIMEOUT": 280,
            "CONFIG_TRACE_ETM": "y"}
RAW_OPTIONS = ["--core", "cortex-a53", "--framing", "memory", "--id", "0x10"]


def full_trace(directory):
    """The ELF file, and the ETR's buffer as a debugger would save it: printing it takes long."""
    buffer = directory / "etr.bin"
    firmware = run_app(directory, "stb-image", **WORKLOAD, CONFIG_TRACE_ETM_DUMP_AT_EXIT="n",
                       CONFIG_TRACE_ETM_BUFFER_SIZE="0x1000000",
                       RUN_FLAGS=f"--save-buffer {buffer}")
    return firmware.elf, buffer


def long_trace(directory, copies):
    """full_trace(), and that buffer repeated. bare_decode() can then time the repeated one."""
    elf, short = full_trace(directory)
    long = directory / "long.bin"
    long.write_bytes(short.read_bytes() * copies)
    run("fwtrace", "snapshot", "-e", elf, *RAW_OPTIONS, "-o", directory / "snapshot", long)
    return elf, short, long


def bare_decode(directory, threads):
    """Seconds that the decoder alone takes, with the trace already in memory."""
    command = BUILD / "tests/bench/time_decode", directory / "snapshot", 1, threads
    return float(run(*command).stdout.split()[2])


def strobed_trace(directory):
    """The same work under preset 4, with a buffer so small that it is dumped several times."""
    return run_app(directory, "stb-image", **WORKLOAD, CONFIG_TRACE_ETM_AUTOFDO="y",
                   CONFIG_TRACE_ETM_PRESET=4, CONFIG_TRACE_ETM_BUFFER_SIZE="0x10000",
                   RUN_FLAGS=f"--totals {directory}/totals.json")
