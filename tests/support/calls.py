"""Reads back what the tools say about calls, and makes small programs and logs to give them."""
import json
import os
import re
import shutil
import struct
from collections import Counter

import pytest

from support.project import run

HOOKS = r"""
#include <stdio.h>
#define SKIP __attribute__((no_instrument_function, noinline))
SKIP void __cyg_profile_func_enter(void *f, void *c) { printf("~0x%016lx(0x%016lx)\n", f, c); }
SKIP void __cyg_profile_func_exit(void *f, void *c) { }
"""


def need_gprof2dot():
    """Skips the rest of a test where set-up could not get it, but never in CI."""
    if not shutil.which("gprof2dot"):
        assert os.environ.get("CI") != "true", "CI must run the real gprof2dot"
        pytest.skip("gprof2dot is not installed")


def graph_arcs(*arguments):
    arcs = Counter()
    for edge in json.loads(run("fwtrace", "graph", "--json", *arguments).stdout):
        arcs[edge["caller"], edge["callee"]] += edge.get("calls", 0)
    return dict(arcs)


def report_rows(*arguments):
    rows = json.loads(run("fwtrace", "report", "--json", *arguments).stdout)
    return {row["function"]: row for row in rows}


def info(*arguments):
    return json.loads(run("fwtrace", "info", "--json", *arguments).stdout)


def gmon_arcs(path, layout="<I"):
    """{(from, to): count}. `layout` is the byte order and the size of an address."""
    order, address = layout
    data, arcs, at = path.read_bytes(), Counter(), 20
    assert data[:8] == b"gmon" + struct.pack(order + "I", 1)
    while at < len(data):
        fields = order + address * 2 + ("I" if data[at] else "II16s")
        values = struct.unpack_from(fields, data, at + 1)
        if data[at]:
            arcs[values[:2]] += values[2]
        at += 1 + struct.calcsize(fields) + (0 if data[at] else 2 * values[2])
    return dict(arcs)


def gprof_arcs(elf, gmon, *options, gprof="gprof"):
    """The arcs in gprof's call graph, from the lines above each entry."""
    text = run(gprof, "-b", "-q", *options, elf, gmon).stdout
    arcs = Counter()
    for entry in text.split("Index by function name")[0].split("-" * 47):
        callers = []
        for line in entry.splitlines():
            name = re.search(r"(\S+)(?: +<cycle \d+>)? \[\d+\]$", line)
            if name and line.startswith("["):
                for caller, count in callers if "as a whole" not in line else []:
                    arcs[caller, name[1]] += count
                break
            if name:
                callers.append((name[1], int(line[:name.start()].split()[-1].split("/")[0])))
    return dict(arcs)


def symbols(elf):
    lines = run("nm", "--defined-only", elf).stdout.splitlines()
    return {line.split()[2]: int(line.split()[0], 16) for line in lines}


def record(callee, caller, digits=8):
    return f"~0x{callee:0{digits}x}(0x{caller:0{digits}x})\n"


def compile_source(directory, name, source, *flags, compiler="gcc", suffix=".c"):
    path = directory / (name + suffix)
    path.write_text(source)
    run(compiler, "-g", *flags, path, "-o", directory / name)
    return directory / name


def trace_on_host(directory, source, *flags, name="program", **options):
    """Runs a program under a plain tracer like coreboot's. Returns its ELF and its log."""
    (directory / "hooks.c").write_text(HOOKS)
    run("gcc", "-w", "-c", "hooks.c", cwd=directory)
    elf = compile_source(directory, name, source, "-no-pie", "-finstrument-functions", *flags,
                         directory / "hooks.o", **options)
    log = directory / (name + ".log")
    log.write_text(run(elf).stdout)
    return elf, log


STAGE_SOURCE = """
void __cyg_profile_func_enter(void *f, void *c) { }
void %s(void) { %s }
void _start(void) { %s(); }
"""


class Stage:
    """An image at 0x9000 in which _start calls one function."""

    def __init__(self, directory, name, build_id, padding="", function=None):
        self.name, self.build_id = function or name, build_id
        self.elf = compile_source(
            directory, name + ".elf", STAGE_SOURCE % (self.name, padding, self.name), "-mthumb",
            "-nostdlib", f"-Wl,--build-id={'0x' + build_id if build_id else 'none'},-Ttext=0x9000",
            compiler="arm-none-eabi-gcc")
        self.at = symbols(self.elf)

    def notice(self, offset=0, verb="start"):
        hook = (self.at["__cyg_profile_func_enter"] | 1) + offset
        identity = f"id={self.build_id} " if self.build_id else ""
        return f"~fwtrace 1 {verb} {identity}hook=0x{hook:08x} ptr=4\n"

    def call(self, offset=0):
        return record((self.at[self.name] | 1) + offset, (self.at["_start"] | 1) + 8 + offset)
