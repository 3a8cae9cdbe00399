"""Discarded code, folded functions and overlays, as GCC, GNU ld, gold and LLD leave them."""
import re

import pytest

from support.calls import record, report_rows, symbols
from support.project import run

ARM = ("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-g", "-nostdlib")
HOST = ("gcc", "-g", "-fno-pie", "-fno-asynchronous-unwind-tables", "-fcf-protection=none")
AT_ZERO = "ENTRY(_start) SECTIONS { .itcm 0 : { *(.itcm) } .text 0x8000 : { *(.text*) } }"
LOOP = "{ for (int i = 0; i < 10; i++) sink += i; }\n"
# ETMv4: a sync point, trace on, a context, and the header of a Thumb address.
ETM_START = bytes(11) + bytes.fromhex("80 0100 04 8100 9b")


def write(directory, **files):
    for name, text in files.items():
        (directory / name.replace("_", ".")).write_text(text)


def one_call(elf, callee, caller="_start", thumb=1):
    at = symbols(elf)
    log = elf.with_suffix(".log")
    log.write_text(record(at[callee] | thumb, (at[caller] | thumb) + 6))
    return "-e", elf, log


def trace_from(directory, address):
    """A raw buffer in which the core runs from `address` up to its first branch."""
    low = bytes([address >> 1 & 0x7f, address >> 8 & 0xff])
    (directory / "trace.bin").write_bytes(
        ETM_START + low + (address >> 16).to_bytes(2, "little") + b"\xf7\x2d\x01")
    return "--core", "cortex-m7", "--framing", "none", directory / "trace.bin"


def callers(elf, addresses, thumb=1):
    """What log2dress says of a call at each address, as "function file:line"."""
    entry = symbols(elf)["_start"] | thumb
    log = "".join(record(entry, address + 1 + 2 * thumb) for address in addresses)
    return [re.sub(r" at (\S*/)?", " ", line.split(" calls ")[0])
            for line in run("log2dress", "-f", "-e", elf, input=log).stdout.splitlines()]


def twins():
    """Two functions of one size that each have another inlined. The linker drops the first."""
    return ("volatile int sink;\n"
            "static inline void ghost(int n) { sink += n; }\n"
            "void unused(void) {\n for (int i = 0; i < 10; i++)\n ghost(i);\n}\n"
            "static inline void real(int n) { sink += n; }\n"
            '__attribute__((noinline, section(".itcm"))) void fast(void) {\n'
            " for (int i = 0; i < 10; i++)\n real(i);\n}\n"
            "void _start(void) { fast(); sink = 0; }\n")


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("linker", [
    "arm-none-eabi-ld", "ld.lld", "ld.lld -z dead-reloc-in-nonalloc=.debug_*=0xffffffff",
    "ld.lld -z dead-reloc-in-nonalloc=.debug_*=0xfffffffe",
    "ld.lld -z dead-reloc-in-nonalloc=.debug_*=1"])
def test_code_at_zero_keeps_its_lines_and_inlined_functions(tmp_path, linker, version):
    write(tmp_path, a_c=twins(), link_ld=AT_ZERO)
    run(*ARM, "-O1", f"-gdwarf-{version}", "-ffunction-sections", "-c", "a.c", cwd=tmp_path)
    run(*linker.split(), "--gc-sections", "-T", "link.ld", "a.o", "-o", "zero", cwd=tmp_path)
    # With nothing discarded and nothing at 0, other tools are right too.
    write(tmp_path, link_ld=AT_ZERO.replace("itcm 0", "itcm 0x1000"))
    run("ld.lld", "-T", "link.ld", "a.o", "-o", "moved", cwd=tmp_path)
    flow = run("fwtrace", "flow", "-e", tmp_path / "zero", *trace_from(tmp_path, 0)).stdout
    ours = re.findall(r"fast\+(0x\w+)(?: \[(\w+)\])? +(a\.c:\d+)", flow)
    theirs = run("llvm-symbolizer", "-s", "--output-style=GNU", "-e", tmp_path / "moved", "-a",
                 "--inlines", *(hex(0x1000 + int(offset, 16)) for offset, _, _ in ours)).stdout
    assert {inlined for _, inlined, _ in ours} == {"", "real"}
    assert [(inlined or "fast", line) for _, inlined, line in ours] == re.findall(
        r"(?m)^0x\w+\n(\w+)\n(\S+)", theirs)


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("linker", [
    "ld.gold", "ld.lld -z dead-reloc-in-nonalloc=.debug_*=0xffffffffffffffff"])
def test_a_discarded_section_of_several_functions(tmp_path, linker, version):
    """gold leaves each at its offset in the section, and rows after -1 wrap round to 0."""
    def functions(prefix):
        return "".join(f"void {prefix}{n}(void) {LOOP}" for n in range(3))
    write(tmp_path, link_ld="ENTRY(_start) SECTIONS { .text 0 : { *(.text) *(.text.*) } }",
          dead_c="extern volatile int sink;\n" + functions("dead") +
                 '__attribute__((section(".text.kept"))) void kept(void) { sink = 1; }\n',
          live_c="volatile int sink;\nvoid kept(void);\n" + functions("live") +
                 "void _start(void) { kept(); }\n")
    run(*HOST, f"-gdwarf-{version}", "-c", "dead.c", "live.c", cwd=tmp_path)
    run(*linker.split(), "--gc-sections", "-T", "link.ld", "dead.o", "live.o", "-o", "image",
        cwd=tmp_path)
    at = symbols(tmp_path / "image")
    assert at["live0"] == 0 and "dead0" not in at
    assert callers(tmp_path / "image", [at[f"live{n}"] + 8 for n in range(3)], thumb=0) == [
        f"live{n} live.c:{n + 3}" for n in range(3)]


@pytest.mark.parametrize("debug, expected", [("-g", "vectors vectors.S:5"), ("-g0", "vectors")])
def test_vectors_do_not_take_the_lines_of_discarded_assembly(tmp_path, debug, expected):
    write(tmp_path, link_ld=AT_ZERO.replace("*(.itcm)", "KEEP(*(.itcm))"),
          unused_S='.section .text.unused,"ax"\n' + "nop\n" * 8 +
                   ".text\n.global _start\n.thumb_func\n_start: nop\n",
          vectors_S='.section .itcm,"ax"\n.thumb_func\nvectors:\n' + "nop\n" * 8)
    run(*ARM, "-c", "unused.S", cwd=tmp_path)
    run(*ARM, debug, "-c", "vectors.S", cwd=tmp_path)
    run(*ARM, "-Wl,--gc-sections", "-T", "link.ld", "unused.o", "vectors.o", cwd=tmp_path)
    assert callers(tmp_path / "a.out", [2]) == [expected]


def line_unit(number, start, end, *sequences):
    """A DWARF 3 unit for NUMBER.c. A sequence is its end, then (offset, line) for each row."""
    def set_address(offset):
        return f".byte 0,5,2\n.4byte code+{offset}\n"
    text = (f'.section .debug_info\n.4byte 2f-1f\n1: .2byte 3\n.4byte 0\n.byte 4,1\n'
            f'.asciz "{number}.c"\n.4byte 9f,code+{start},code+{end}\n2:\n'
            '.section .debug_line\n9: .4byte 8f-3f\n3: .2byte 3\n.4byte 5f-4f\n'
            f'4: .byte 1,1,-5,14,13,0,1,1,1,1,0,0,0,1,0,0,1,0\n.asciz "{number}.c"\n.4byte 0\n5:\n')
    for last, *rows in sequences:
        previous = 1
        for offset, line in rows:
            text += set_address(offset) + f".byte 3\n.sleb128 {line - previous}\n.byte 1\n"
            previous = line
        text += set_address(last) + ".byte 0,1,1\n"
    return text + "8:\n"


def test_overlapping_sequences_and_line_zero_agree_with_addr2line(tmp_path):
    write(tmp_path, a_s=".thumb\n.global _start\ncode:\n.thumb_func\n_start:\n" + "nop\n" * 24 +
          ".section .debug_abbrev\n.byte 1,0x11,0,3,8,0x10,6,0x11,1,0x12,1,0,0,0\n" +
          line_unit(1, 0, 8, (14, (0, 10), (4, 11))) +
          line_unit(2, 8, 48, (24, (8, 20), (12, 21), (16, 0), (18, 22)),
                    (48, (20, 30), (28, 31)), (36, (32, 40))))
    run(*ARM, "-g0", "-Wl,-Ttext=0x100", "a.s", cwd=tmp_path)
    # addr2line's answer depends on what it was asked before, so it is asked one at a time.
    addresses = range(0x100, 0x12c, 2)
    theirs = [run("arm-none-eabi-addr2line", "-e", tmp_path / "a.out", hex(address))
              .stdout.strip() for address in addresses]
    assert "2.c:?" in theirs
    assert callers(tmp_path / "a.out", addresses) == [
        "_start" if line.endswith("?") else f"_start {line}" for line in theirs]


FOLDED = ("volatile int sink;\n"
          f"__attribute__((noinline)) static void uart_isr(void) {LOOP}"
          f"__attribute__((noinline)) static void spi_isr(void) {LOOP}"
          "void Default_Handler(void) { sink = 9; }\n"
          'void NMI_Handler(void) __attribute__((weak, alias("Default_Handler")));\n'
          'void strong_alias(void) __attribute__((alias("Default_Handler")));\n'
          "void _start(void) { uart_isr(); spi_isr(); NMI_Handler(); strong_alias(); sink = 0; }\n")


@pytest.mark.parametrize("compiler, linker", [
    ((*ARM, "-Os"), "arm-none-eabi-ld"), ((*ARM, "-O1"), "ld.lld --icf=all"),
    ((*HOST, "-O1"), "ld.gold --icf=all"),
    (("clang", "--target=thumbv7m-none-eabi", "-g", "-O1"), "ld.lld --icf=all")])
def test_folded_functions_have_all_their_names(tmp_path, compiler, linker):
    write(tmp_path, a_c=FOLDED)
    run(*compiler, "-ffunction-sections", "-c", "a.c", cwd=tmp_path)
    run(*linker.split(), "a.o", "-o", "image", cwd=tmp_path)
    elf, thumb = tmp_path / "image", int(compiler[0] != "gcc")
    assert "Default_Handler" in report_rows(*one_call(elf, "NMI_Handler", thumb=thumb))
    capture = one_call(elf, "uart_isr", thumb=thumb)
    for options in (), ("--function", "spi_isr"), ("--function", "uart_*"):
        assert report_rows(*options, *capture)["spi_isr or uart_isr"]["calls"] == 1
    coverage = run("fwtrace", "coverage", *capture)
    assert "_isr" not in coverage.stdout and "FNDA:0,Default_Handler" in coverage.stdout
    assert "which of them ran: spi_isr or uart_isr" in coverage.stderr


def test_library_aliases_and_constructors_have_one_name(tmp_path):
    write(tmp_path, a_cc="volatile unsigned sink;\nstruct K { K(); };\nK::K() { sink /= sink; }\n"
                         'extern "C" void _start() { K k; sink = 0; }\n')
    for debug in "-g", "-g0":
        run(*ARM, "-mcpu=cortex-m0", debug, "-fno-exceptions", "a.cc", "-lgcc", cwd=tmp_path)
        for symbol, name in ("_ZN1KC1Ev", "K::K"), ("__aeabi_uidiv", "__udivsi3"):
            assert set(report_rows(*one_call(tmp_path / "a.out", symbol))) == {"_start", name}


def test_a_weak_handler_in_assembly_does_not_hide_the_real_one(tmp_path):
    write(tmp_path, a_c=twins(),
          weak_S=".weak fast\n.thumb_func\nfast: bx lr\n.size fast, .-fast\n")
    run(*ARM, "weak.S", "a.c", cwd=tmp_path)
    assert report_rows(*one_call(tmp_path / "a.out", "fast"))["fast"]["line"] == 8


def test_overlays(tmp_path):
    write(tmp_path, a_c="volatile int sink;\n"
          '__attribute__((section(".one"))) void mp3(void) { sink = 1; }\n'
          '__attribute__((section(".two"))) void aac(void) { sink += 2; sink *= 7; }\n'
          "void _start(void) { sink = 3; sink = 4; }\n",
          link_ld="SECTIONS { .text 0x8000 : { *(.text*) } .bss : { *(.bss) } "
                  "OVERLAY 0x20000 : AT(0x9000) { .one { *(.one) } .two { *(.two) } } }")
    run(*ARM, "-O1", "-T", "link.ld", "a.c", cwd=tmp_path)
    elf, trace = tmp_path / "a.out", trace_from(tmp_path, 0x20000)
    dressed = run("log2dress", *one_call(elf, "mp3"))
    assert dressed.stdout.endswith(" calls aac or mp3\n") and ".one, .two" in dressed.stderr
    for section, name, line in (".one", "mp3", 2), (".two", "aac", 3):
        listing = run("arm-none-eabi-objdump", "-d", "-j", section, elf).stdout
        flow = run("fwtrace", "flow", "--overlay", section, "-e", elf, *trace).stdout
        assert flow.count(f"{name}+") == flow.count(f"a.c:{line}") == len(
            re.findall(r"(?m)^ +200\w\w:", listing.split("\tbx\t")[0]))
    assert "gap at" in run("fwtrace", "flow", "-e", elf, *trace, status=1).stdout
    assert "have .one, .two" in run("fwtrace", "flow", "--overlay", ".text", "-e", elf, *trace,
                                    status=2).stderr
