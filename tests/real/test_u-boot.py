"""Debian's U-Boot, traced from flash through relocation under QEMU, against its own tracer."""
import filecmp
import re
import shutil
import subprocess
from collections import Counter

import pytest

from support.debian import contents, debian_source
from support.project import ROOT, run
from support.tracer import ask

INSTALL = ROOT / "integrations/u-boot/install.sh"
BYTES_PER_SECOND = 115200 / 10
PROMPT = b"\n=> "

# Their hooks read the clock through instrumented code, and so recurse. With this depth limit they
# only count.
THEIR_TRACER = ["CONFIG_TRACE=y", "CONFIG_TRACE_CALL_DEPTH_LIMIT=-100",
                "CONFIG_TRACE_BUFFER_SIZE=0x100000", "FTRACE=1",
                "KCFLAGS=-finstrument-functions-exclude-function-list=lmb_should_notify"]
# Prints their counts at the place where our trace ends.
PRINT_THEIR_COUNTS = r"""
#ifdef CONFIG_TRACE
    struct trace_output_hdr *list = (void *)CONFIG_SYS_LOAD_ADDR;
    struct trace_output_func *row = (void *)(list + 1);
    size_t needed;

    trace_set_enabled(0);
    trace_list_functions(list, 1 << 20, &needed);
    for (size_t i = 0; i < list->rec_count; i++)
        printf("called %x %u\n", row[i].offset, row[i].call_count);
#endif
"""


@pytest.fixture(scope="module", params=[None, "trixie"], ids=["this release", "trixie"])
def source(request):
    return debian_source("u-boot", request.param)


def boot_to_prompt(image):
    """An instruction takes 1 ns, which is one tick of the counter, on any host at any load."""
    command = ["timeout", "600", "qemu-system-aarch64", "-M", "virt,dtb-randomness=off",
               "-cpu", "cortex-a57,cntfrq=1000000000", "-icount", "shift=0,sleep=off",
               "-rtc", "clock=vm,base=2020-01-01", "-nic", "none", "-display", "none",
               "-monitor", "none", "-serial", "stdio", "-bios", image]
    log = bytearray()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as qemu:
        while not log.endswith(PROMPT) and (more := qemu.stdout.read1()):
            log += more
        qemu.terminate()
        assert log.endswith(PROMPT), (log[-2000:], qemu.stderr.read())
    return log


@pytest.fixture(scope="module")
def boots(source, tmp_path_factory):
    """Holds NAME.elf and NAME.log for each build. Ours differ only in the runtime's objects."""
    directory = tmp_path_factory.mktemp("u-boot")
    tree = directory / "tree"
    run("cp", "-a", source, tree)
    run(INSTALL, tree)
    # This board has no driver-model timer, and counting needs none.
    run("sed", "-i", "/select TIMER_EARLY/d", tree / "lib/Kconfig")
    main = tree / "common/main.c"
    main.write_text(main.read_text().replace("\tcli_loop();", PRINT_THEIR_COUNTS + "cli_loop();")
                    .replace("#include <cli.h>", "#include <cli.h>\n#include <trace.h>"))
    for name, output, options in [
            ("threshold", "ours", ["CONFIG_FWTRACE=y"]),
            ("whole", "ours", ["CONFIG_FWTRACE=y", "CONFIG_FWTRACE_MIN_NS=0"]),
            ("theirs", "theirs", THEIR_TRACER)]:
        run(ROOT / "tests/real/u-boot-build.sh", tree, directory / output, *options, timeout=1800)
        shutil.copy(directory / output / "u-boot", directory / f"{name}.elf")
        (directory / f"{name}.log").write_bytes(
            boot_to_prompt(directory / output / "u-boot-nodtb.bin"))
    return directory


def view(boots, name, command, *options):
    return ask(command, boots / f"{name}.log", boots / f"{name}.elf", *options)


def by_name(rows, key):
    """Static functions that share a name are added up."""
    sums = Counter()
    for row in rows:
        sums[row["function"]] += row[key]
    return sums


@pytest.mark.parametrize("name", ["whole", "threshold"])
def test_the_trace_goes_from_flash_through_relocation(boots, name):
    log = (boots / f"{name}.log").read_text()
    [flash], [dram] = (re.findall(rf"~fwtrace 2 {kind} hook=(\w+)", log)
                       for kind in ("start", "moved"))
    assert int(flash, 16) < 0x4000000 and int(dram, 16) >= 0x40000000
    assert view(boots, name, "info")["gaps"] == 0
    calls = by_name(view(boots, name, "report"), "calls")
    # Before the ring moves, after it has moved, and after the code has moved too.
    assert [calls[function] for function in ("initf_dm", "reloc_fdt", "initr_dm")] == [1, 1, 1]
    assert [function for function in calls if function.startswith("0x")] == []


def test_the_runtime_is_unedited(boots):
    for path in (ROOT / "firmware/trace").glob("fwtrace*.[ch]"):
        assert filecmp.cmp(path, boots / "tree/lib/fwtrace/runtime" / path.name, False)


def test_call_counts_equal_those_of_its_own_tracer(boots):
    """Theirs keeps its state in variables, so from flash it can start only after relocation."""
    # It rounds addresses down. An instrumented function is longer than that, so it starts last.
    header = (boots / "tree/include/trace.h").read_text()
    step = int(re.search(r"FUNC_SITE_SIZE\s*= (\d+)", header)[1])
    names = {int(address, 16) // step * step: name for address, name in re.findall(
        r"^(\w+) [tTW] (\S+)$", run("nm", "-n", boots / "theirs.elf").stdout, re.MULTILINE)}
    theirs = Counter()
    for offset, count in re.findall(r"called (\w+) (\d+)", (boots / "theirs.log").read_text()):
        theirs[names[int(offset, 16)]] += int(count)
    # It counts nothing until initr_reloc() has told it where the code is.
    start = next(line["start"] for line in view(boots, "whole", "tree", "--function", "initr_reloc")
                 if line.get("function") == "initr_reloc")
    ours = by_name(view(boots, "whole", "report", "--from", start + 1), "calls")
    common = theirs.keys() & (+ours).keys()
    assert len(common) >= 250
    # We do not instrument the serial drivers.
    assert [name for name in theirs.keys() - common
            if not re.search("serial|pl01|baudrate", name)] == []
    assert {name: ours[name] for name in common} == {name: theirs[name] for name in common}


def test_the_log_takes_fifteen_seconds_at_most(boots):
    assert (boots / "threshold.log").stat().st_size / BYTES_PER_SECOND <= 15


def test_a_threshold_keeps_the_totals_of_heavy_functions(boots):
    whole, kept = (view(boots, name, "report") for name in ("whole", "threshold"))
    boot = sum(row["self"] for row in whole)
    assert sum(row["self"] for row in kept) == pytest.approx(boot, rel=0.05)
    assert by_name(kept, "calls") == by_name(whole, "calls")
    expected, found = by_name(whole, "total"), by_name(kept, "total")
    heavy = [name for name in expected if max(expected[name], found[name]) > boot / 100]
    assert len(heavy) >= 60
    assert {name: found[name] for name in heavy} == pytest.approx(
        {name: expected[name] for name in heavy}, rel=0.05)


@pytest.fixture
def small_tree(source, tmp_path):
    """The files that install.sh changes."""
    for name in set(re.findall(r"^\t(\S+) [ai] '", INSTALL.read_text(), re.MULTILINE)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, tmp_path / name)
    (tmp_path / "include").mkdir()
    return tmp_path


def test_installing_twice_adds_the_option_once(small_tree):
    run(INSTALL, small_tree)
    once = contents(small_tree)
    run(INSTALL, small_tree)
    assert contents(small_tree) == once
    assert once[small_tree / "arch/arm/Kconfig.debug"].startswith(
        b'menu "ARM debug"\nsource "lib/fwtrace/Kconfig"\n')


def test_installing_where_initcalls_are_statements(small_tree):
    """As in trees that are newer than Debian's."""
    path = small_tree / "common/board_f.c"
    path.write_text(path.read_text().replace("\treserve_trace,", "\tINITCALL(reserve_trace);"))
    run(INSTALL, small_tree)
    run(INSTALL, small_tree)
    assert path.read_text().count("fwtrace_boot_reserve") == 1
    assert ("\tINITCALL(reserve_trace);\n#if CONFIG_IS_ENABLED(FWTRACE)\n"
            "\tINITCALL(fwtrace_boot_reserve);\n#endif\n") in path.read_text()


@pytest.mark.parametrize("phase, is_traced", [
    ([], True), (["CONFIG_SPL_BUILD=y"], False), (["CONFIG_XPL_BUILD=y"], False)])
def test_only_u_boot_proper_is_instrumented(phase, is_traced):
    flags = run("make", "-f", INSTALL.parent / "port/config.mk", "CONFIG_FWTRACE=y", *phase,
                "--eval", "show: ; @echo $(PLATFORM_CPPFLAGS)", "-s", "show").stdout
    assert ("-finstrument-functions" in flags) == is_traced


def test_an_unexpected_tree_is_left_alone(small_tree):
    (small_tree / "lib/hang.c").write_text("#include <hang.h>\n")
    before = contents(small_tree)
    assert "hang.c: expected one line" in run(INSTALL, small_tree, status=1).stderr
    assert contents(small_tree) == before


def test_clang_tidy_passes_with_u_boots_headers(boots):
    folders = ["ours/include", "tree/include", "tree/arch/arm/include"]
    run("clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", "--header-filter=/fwtrace/",
        "tree/lib/fwtrace/port.c", "--", "--target=aarch64-none-elf", "-ffreestanding",
        "-ffixed-x18", "-D__KERNEL__", "-D__UBOOT__", "-D__ARM__", "-D__LINUX_ARM_ARCH__=8",
        '-DFWTRACE_CONFIG_FILE="../options.h"', *(f"-isystem{folder}" for folder in folders),
        "-includetree/include/linux/kconfig.h", cwd=boots)
