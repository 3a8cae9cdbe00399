"""Code with no call-frame information, and stacks that do not lead to a call."""
import pytest

from support import samples
from support.calls import symbols
from support.project import run
from support.views import folded_stacks

SP = 0x20000000
# The compiler, a call, a return, something harmless, and what makes a function's caller unknown.
CPUS = {
    "t32": ("arm-none-eabi-gcc -mcpu=cortex-m4", "bl", "bx lr", "mov ip, r0; ldr.w r3, [r1], #4",
            ["push {r4}", "sub sp, #8", "mov lr, r0", "bl main", "blx r3", "str r4, [sp, #-4]!",
             "ldm r0, {r8, lr}", "add.w lr, r0, #1"]),
    "a64": ("aarch64-linux-gnu-gcc -static", "bl", "ret", "cmp x2, #0; strb w1, [x0], #1",
            ["sub sp, sp, #16", "stp x29, x30, [sp, #-16]!", "mov x30, x0", "bl main", "blr x3",
             "and sp, x0, #-16", "ldp x0, x30, [x1]"]),
    "rv32": ("riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32", "jal", "ret",
             "mv t1, a0; sb a1, 1(t1); addi a2, a2, -1",
             ["addi sp, sp, -16", "addi sp, sp, -1000", "mv ra, a0", "jal main", "jalr a3",
              "jal t0, main", "lw ra, 0(a0)"]),
}


@pytest.mark.parametrize("cpu", CPUS)
def test_only_a_leaf_that_keeps_sp_and_lr_has_a_known_caller(tmp_path, cpu):
    compiler, call, leave, harmless, harmful = CPUS[cpu]
    bodies = {"main": f"nop; nop; {call} leaf; .globl back; back: nop; nop; nop; nop; nop",
              "leaf": harmless, **{f"other{n}": text for n, text in enumerate(harmful)}}
    source = ".syntax unified; .thumb\n" if cpu == "t32" else ""
    for name, body in bodies.items():
        source += f".globl {name}; .type {name}, %function; {name}: {body}; {leave}\n"
        source += f".size {name}, . - {name}\n"
    elf, log = tmp_path / "program.elf", tmp_path / "serial.log"
    run(*compiler.split(), "-nostdlib", "-e", "main", "-x", "assembler", "-", "-o", elf,
        input=source)
    at = symbols(elf)
    back = at["back"] | (cpu == "t32")
    items = [item for name in list(bodies)[1:]
             for item in samples.stack(at[name] & ~1, SP, [], [back])]
    items += samples.stack(at["leaf"] & ~1, SP, [], [back + 8])  # it follows no call
    log.write_text(samples.log(items, samples.WIDE if cpu == "a64" else 0, per_line=3))
    assert folded_stacks("-e", elf, log) == {
        ("main", "leaf"): 1, ("(stack cut)", "leaf"): 1,
        **{("(stack cut)", f"other{n}"): 1 for n in range(len(harmful))}}
