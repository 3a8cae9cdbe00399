"""The backtrace of uninstrumented code that crashes through a null or wild pointer."""
import re

import pytest

from support.firmware import run_app, write_app
from support.views import view

APP = """int (*volatile hook)(int) = (int (*)(int))%s;
__attribute__((noipa)) static int poll(int n) { %s }
__attribute__((noipa)) static int service(int n) { return poll(n) + 1; }
int main(void) { return service(1) + 1; }
"""
CALL, TAIL_CALL = "return hook(n) + 1;", "return hook(n);"
CALLERS = ["poll (main.c:2)", "service (main.c:3)", "main (main.c:4)"]
# QEMU's Zynq-7000 runs code at any address. This word is undefined in both instruction sets.
JUNK = "static const unsigned int junk = 0xe7f0def0; "
OTHER_CPUS = [("zynq7000", "&junk", "-marm"), ("zynq7000", "((char *)&junk + 1)", "-mthumb"),
              ("zynqmp", "0", ""), ("riscv-virt", "0", "")]


def callers(directory, board, source, flags=""):
    firmware = run_app(directory, write_app(directory / "app", source), board, fails=True,
                       OPT=f"-O2 {flags}".strip(), CONFIG_TRACE_SAMPLE="y")
    text = view("tree", "-e", firmware.elf, firmware.log).stdout
    assert re.search(r"!! +in 0x[0-9a-f]+\n", text)
    return re.findall(r"!! +called by (.*)", text)


@pytest.mark.parametrize("body", [CALL, TAIL_CALL], ids=["call", "tail call"])
@pytest.mark.parametrize("board, pointer, flags", [
    ("mps2-an385", "0", ""), *(pytest.param(*cpu, marks=pytest.mark.long) for cpu in OTHER_CPUS)])
def test_the_callers_are_found(tmp_path, board, pointer, flags, body):
    source = (JUNK if "junk" in pointer else "") + APP % (pointer, body)
    assert callers(tmp_path, board, source, flags) == CALLERS


def test_of_two_tail_calls_neither_is_chosen(tmp_path):
    body = r'__asm__ volatile("movs r3, #0\n cbz r0, 1f\n bx r3\n 1: bx r3"); return n;'
    assert callers(tmp_path, "mps2-an385", APP % ("0", body)) == CALLERS[1:]


@pytest.mark.parametrize("r3", [7, 0])
def test_a_smashed_return_address_is_no_call(tmp_path, r3):
    """LR still follows a call through r3, which came back. r3 may even equal the PC."""
    source = f"""
        __attribute__((noipa)) static void leaf(void) {{ __asm__ volatile("movs r3, #{r3}"); }}
        __attribute__((noipa)) static void smash(void)
        {{
                void *volatile buffer[16];
                register void (*hook)(void) __asm__("r3") = leaf;

                __asm__ volatile("blx %0" : "+r"(hook) : : "lr");
                buffer[0] = 0;
                (void)buffer[0];
                ((void *volatile *)__builtin_dwarf_cfa())[-1] = 0;
        }}
        int main(void) {{ smash(); return 1; }}"""
    assert callers(tmp_path, "mps2-an385", source) == ["(stack cut)"]
