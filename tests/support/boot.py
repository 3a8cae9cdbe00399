"""A boot of two stages with times and no build IDs: host programs on the real runtime."""
from support.calls import compile_source
from support.project import ROOT, made_once, run

RUNTIME = ROOT / "firmware/trace"
FLAGS = ("-DFWTRACE=1", "-DFWTRACE_RING=1", f"-I{RUNTIME}", "-fno-pie")

# The clock counts microseconds, starts at argv[1] milliseconds, and moves only in the functions.
SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#include "fwtrace.h"
#include "fwtrace_port.h"

static uint32_t now;

FWTRACE_SKIP void fwtrace_port_write(const char *at, size_t size) { fwrite(at, 1, size, stdout); }
FWTRACE_SKIP uint32_t fwtrace_port_clock(void) { return now; }
FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void) { return 0; }

void calibrate(void) { now += 2000; }
void work(void) { now += WORK_MS * 1000; }

FWTRACE_SKIP int main(int argc, char **argv)
{
    now = atoi(argv[1]) * 1000;
    fwtrace_start(1000000);
    calibrate();
    work();
    fwtrace_flush();
}
"""


class Boot:
    """The loader runs from 5 to 37 ms, and the kernel from 50 to 53 ms.

    Their functions are at the same addresses, so only the notices can tell them apart: the kernel
    has padding inside the runtime, which changes the distances that its notices give.
    """

    def __init__(self, directory):
        self.loader, self.kernel = directory / "loader", directory / "kernel"
        self.images = "-e", self.kernel, "-e", self.loader
        self.log = directory / "boot.log"

    def make(self):
        directory = self.log.parent
        directory.mkdir(exist_ok=True)
        run("gcc", "-c", *FLAGS, *sorted(RUNTIME.glob("*.c")), cwd=directory)
        notice = directory / "fwtrace_notice.o"
        objects = sorted(set(directory.glob("*.o")) - {notice})

        def link(name, work_ms, padding):
            main = compile_source(directory, f"{name}.o", SOURCE, "-c", *FLAGS,
                                  "-finstrument-functions", f"-DWORK_MS={work_ms}")
            run("gcc", "-no-pie", "-Wl,--build-id=none", main, *objects, "-x", "assembler", "-",
                "-x", "none", notice, "-Wa,--noexecstack", "-o", directory / name,
                input=f".skip {padding}\n")

        link("loader", 30, 16)
        link("kernel", 1, 80)
        self.log.write_text(run(self.loader, 5).stdout + run(self.kernel, 50).stdout)


def timed_boot(tmp_path_factory):
    return Boot(made_once(tmp_path_factory, "timed-boot", lambda path: Boot(path).make()))
