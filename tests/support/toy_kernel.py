"""RTOS captures of any length, with known times, from the real runtime."""
from support.calls import compile_source
from support.project import ROOT, run

RUNTIME = ROOT / "firmware/trace"
FLAGS = ["-DFWTRACE=1", "-DFWTRACE_RING=1", "-DFWTRACE_TASKS=5", "-DFWTRACE_KERNEL=1",
         "-DFWTRACE_RING_CONSOLE_LINES=1", f"-I{RUNTIME}", "-no-pie", "-finstrument-functions",
         "-finstrument-functions-exclude-file-list=firmware/trace"]

# A host program that plays a kernel's part, on a clock of microseconds that only it moves. A tick
# wakes `control` every 10 ms, for 1 ms of work. In one cycle `logger` holds the bus, and `display`
# runs for 3 ms, in which it is interrupted 500 times.
KERNEL = r"""
#include <stdio.h>
#include <stdlib.h>
#include "fwtrace_kernel.h"
#include "fwtrace_port.h"

static uint32_t now, interrupt;
static int idle, logger, display, control, bus;

FWTRACE_SKIP void fwtrace_port_write(const char *at, size_t size) { fwrite(at, 1, size, stdout); }
FWTRACE_SKIP uint32_t fwtrace_port_clock(void) { return now; }
FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void) { return interrupt; }

FWTRACE_SKIP static void say(const char *line)
{
    fputs(line, stdout);
    for (; *line; line++)
        fwtrace_console_byte(*line);
}

void on_tick(void) { now += 10; fwtrace_task_ready(&control); }
void on_uart(void) { now += 2; }
void plot(void) { now += 4; }
void steer(void) { now += 1000; /* </script><!-- */ }

FWTRACE_SKIP static void raise_irq(int number, void (*handler)(void))
{
    interrupt = number;
    handler();
    interrupt = 0;
}

void draw(void)
{
    for (int i = 0; i < 500; i++) {
        plot();
        raise_irq(20, on_uart);
    }
}

FWTRACE_SKIP static void wait_for_bus(void)
{
    fwtrace_wait_to_take(&bus, FWTRACE_MUTEX, 0);
    fwtrace_task_ready(&display);
    fwtrace_task_switch(&display, NULL);
    draw();
    fwtrace_mark("drawn");
    say("</script><script>window.ran=1</script><!-- &amp; \xff\a\n");
    fwtrace_wait_for_time(0);
    fwtrace_task_switch(&logger, NULL);
    now += 500;
    fwtrace_object_given(&bus, FWTRACE_MUTEX, 1);
    fwtrace_task_ready(&control);
    fwtrace_task_switch(&control, NULL);
}

FWTRACE_SKIP int main(int argc, char **argv)
{
    int cycles = atoi(argv[1]), late = atoi(argv[2]);
    char line[64];

    fwtrace_start(1000000);
    fwtrace_task_created(&idle, "idle", 0);
    fwtrace_task_created(&logger, "logger", 1);
    fwtrace_task_created(&display, "display", 2);
    fwtrace_task_created(&control, "control", 3);
    fwtrace_object_name(&bus, "bus");
    fwtrace_task_switch(&control, NULL);
    for (int cycle = 1; cycle <= cycles; cycle++) {
        fwtrace_wait_for_time(0);
        fwtrace_task_ready(cycle == late ? &logger : &idle);
        fwtrace_task_switch(cycle == late ? &logger : &idle, NULL);
        if (cycle == late)
            fwtrace_object_taken(&bus, FWTRACE_MUTEX, 0);
        now = cycle * 10000;
        raise_irq(15, on_tick);
        fwtrace_task_switch(&control, NULL);
        if (cycle == late)
            wait_for_bus();
        fwtrace_span_begin("steering");
        steer();
        fwtrace_span_end("steering");
        fwtrace_mark("steered");
        sprintf(line, "cycle %d is done, and all is well\n", cycle);
        say(line);
    }
    if (argc > 3)
        fwtrace_crash(argv[3], NULL, 0);
    fwtrace_flush();
}
"""


def build_kernel(directory):
    """Leaves directory/kernel."""
    directory.mkdir(exist_ok=True)
    return compile_source(directory, "kernel", KERNEL, *FLAGS, *sorted(RUNTIME.glob("*.c")))


def record_boots(elf, log, *boots):
    """A boot is (cycles, the late one or 0[, a crash's reason]). Returns ["-e", ELF, LOG]."""
    log.write_bytes(b"".join(run(elf, *boot, text=False).stdout for boot in boots))
    return ["-e", elf, log]
