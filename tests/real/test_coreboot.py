"""Debian's coreboot, traced through four stages under QEMU, against an untraced build."""
import filecmp
import json
import re
import shutil

import pytest

from support.browser import browser_or_skip
from support.debian import contents, debian_source
from support.page import assert_figures_agree, open_page
from support.project import ROOT, run

STAGES = ["bootblock", "romstage", "postcar", "ramstage"]
# The last of coreboot's own timestamps in each stage.
LAST_TIMESTAMPS = ["finished loading romstage", "end of romstage", "finished loading ramstage",
                   "selfboot jump"]
INSTALL = ROOT / "integrations/coreboot/install.sh"
BYTES_PER_SECOND = 115200 / 10


@pytest.fixture(scope="module", params=[None, "trixie"], ids=["this release", "trixie"])
def source(request):
    return debian_source("coreboot", request.param)


def build_and_boot(source, directory, suffix="", *options):
    for name, trace in {"untraced": [], "traced": ["CONFIG_TRACE=y"]}.items():
        run(ROOT / "util/demo/coreboot-boot.sh", source, directory, name + suffix,
            "CONFIG_CCACHE=y", "CONFIG_TIMESTAMPS_ON_CONSOLE=y", *options, *trace, timeout=1800)


@pytest.fixture(scope="module")
def boots(source, tmp_path_factory):
    """With coreboot's default options, by which ramstage is compressed."""
    directory = tmp_path_factory.mktemp("coreboot")
    build_and_boot(source, directory)
    return directory


def ask(boot, *arguments):
    images = (boot / "elfs").read_text().split()
    return json.loads(run("fwtrace", *arguments, "--json", *images, "serial.log", cwd=boot).stdout)


def functions(elf):
    """Each function's name and size, and whether it is the tracer's."""
    found = {}
    for line in run("nm", "-Sl", elf).stdout.splitlines():
        words = line.split()
        if len(words) >= 4 and words[2] in "tTwW":
            ours = "drivers/fwtrace/" in line or words[3] in ("__fentry__", "__return__")
            found[words[0]] = words[3], int(words[1], 16), ours
    return found.values()


def test_four_stages_are_traced_without_loss(boots):
    assert ask(boots / "traced", "info")["gaps"] == 0
    for stage, function in zip(STAGES, ["run_romstage", "cbmem_recovery", "run_ramstage",
                                        "dev_enumerate"]):
        rows = ask(boots / "traced", "report", "--stage", stage)
        # The first printk() calls the second, before it prints.
        for name in function, "calibrate_tsc_with_pit":
            assert any(re.search(rf"\b{name}$", row["function"]) for row in rows), stage


def test_the_page_is_small_and_shows_the_boot(boots, tmp_path):
    capture = [word for stage in STAGES for word in ("-e", boots / "traced" / f"{stage}.debug")]
    capture.append(boots / "traced/serial.log")
    with browser_or_skip(tmp_path / "chromium") as browser:
        page = open_page(browser, tmp_path, *capture)
        assert page.stat().st_size < 3_000_000
        assert_figures_agree(page, *capture)
        assert browser.texts("#stages a") == browser.texts(".lanes .name")[:4] == STAGES
        browser.press(*"/dev_enumerate", "Enter")
        assert "dev_enumerate" in browser.text("#chosen")
        assert "dev_enumerate" in browser.text("#source tbody tr")
        assert not browser.errors


def test_the_tracer_draws_no_warning(boots):
    """coreboot makes warnings errors. The tests' builds cannot, as 4.15 has some of its own."""
    log = (boots / "traced/build.log").read_text(errors="replace")
    assert "fwtrace/runtime/fwtrace_ring.o" in log
    assert re.findall(r".*fwtrace.*warning.*", log) == []


def test_the_option_is_not_offered_with_lto(boots):
    """The build would have no hooks. 4.15 has no such option, and ignores it."""
    tree = boots / "tree"
    (tree / "lto.config").write_text((tree / "traced.config").read_text() + "CONFIG_LTO=y\n")
    run("make", "-C", tree, "UPDATED_SUBMODULES=1", "DOTCONFIG=lto.config", "obj=build-lto",
        "objutil=build/util", "olddefconfig")
    config = (tree / "lto.config").read_text()
    has_lto = "config LTO" in (tree / "src/Kconfig").read_text()
    assert ("CONFIG_LTO=y" in config, "CONFIG_TRACE=y" in config) == (has_lto, not has_lto)


def test_the_runtime_is_unedited(boots):
    for path in (ROOT / "firmware/trace").glob("fwtrace*.[ch]"):
        assert filecmp.cmp(path, boots / "tree/src/drivers/fwtrace/runtime" / path.name, False)


@pytest.mark.parametrize("stage", STAGES)
def test_code_grows_by_a_tenth_at_most(boots, stage):
    before, after = (sum(size for _, size, ours in functions(boots / name / f"{stage}.debug")
                         if not ours) for name in ("untraced", "traced"))
    assert before < after <= 1.10 * before


@pytest.mark.parametrize("stage", STAGES)
def test_no_stub_stands_in_for_coreboots_code(boots, stage):
    elf = boots / "traced" / f"{stage}.debug"
    ours = {name for name, _, ours in functions(elf) if ours}
    exported = ours.intersection(run("nm", "-gj", elf).stdout.split())
    assert "fwtrace_start" in exported
    assert [name for name in exported if not re.match(
        "fwtrace_|trace_|__cyg_profile_|__fentry__|__return__|interrupt_root", name)] == []


def test_the_log_takes_five_seconds_at_most(boots):
    assert (boots / "traced/serial.log").stat().st_size / BYTES_PER_SECOND <= 5


def stamped_times(log):
    """The timestamps count the TSC, which under -icount shift=0 counts nanoseconds."""
    stamps = dict(re.findall(r"Timestamp - (.*): (\d+)", log.read_text(errors="replace")))
    ends = [int(stamps[name]) for name in LAST_TIMESTAMPS]
    return {stage: end - start for stage, start, end in zip(STAGES, [0, *ends], ends)}


def traced_times(boot):
    rows = ask(boot, "report", "--by", "stage")
    return {row["stage"]: row["self"] for row in rows if row["stage"] in STAGES}


@pytest.mark.parametrize("stage", ["bootblock", "romstage", "ramstage"])
def test_a_stage_takes_as_long_as_untraced(boots, stage):
    assert traced_times(boots / "traced")[stage] == pytest.approx(
        stamped_times(boots / "untraced/serial.log")[stage], rel=0.10)


def test_postcar_takes_as_long_as_an_untraced_one_that_unpacks_the_same(boots, tmp_path):
    """postcar really is over 10% slower in a traced build, whose ramstage is larger."""
    rom, cbfstool = tmp_path / "coreboot.rom", boots / "tree/build/util/cbfstool/cbfstool"
    shutil.copy(boots / "tree/build-untraced/coreboot.rom", rom)
    run(cbfstool, rom, "remove", "-n", "fallback/ramstage")
    run(cbfstool, rom, "add-stage", "-n", "fallback/ramstage", "-c", "LZMA", "-f",
        boots / "tree/build-traced/cbfs/fallback/ramstage.elf")
    run(ROOT / "util/demo/coreboot-run.sh", rom, tmp_path / "serial.log")
    traced = traced_times(boots / "traced")["postcar"]
    assert traced == pytest.approx(stamped_times(tmp_path / "serial.log")["postcar"], rel=0.01)
    assert traced < 1.15 * stamped_times(boots / "untraced/serial.log")["postcar"]


def test_every_stage_takes_as_long_as_untraced_without_lzma(source, boots):
    """4.15 can leave ramstage uncompressed. Later trees offer LZ4 instead."""
    has_lz4 = "config COMPRESS_RAMSTAGE_LZ4" in (source / "src/Kconfig").read_text()
    build_and_boot(source, boots, "-plain", "CONFIG_COMPRESS_RAMSTAGE_LZ4=y" if has_lz4 else
                   "# CONFIG_COMPRESS_RAMSTAGE is not set")
    assert traced_times(boots / "traced-plain") == pytest.approx(
        stamped_times(boots / "untraced-plain/serial.log"), rel=0.10)


def traced_boot(source, boots, name, *options):
    run(ROOT / "util/demo/coreboot-boot.sh", source, boots, name, "CONFIG_CCACHE=y",
        "CONFIG_TRACE=y", *options, timeout=1800)
    return boots / name


def test_the_count_mode_loses_nothing(source, boots):
    summary = ask(traced_boot(source, boots, "count", "CONFIG_TRACE_COUNT=y"), "info")
    assert summary["gaps"] == 0 and summary["calls"] > 10000


def test_the_log_stays_short_when_the_uart_takes_time(source, boots):
    """QEMU's takes none. This loop of two instructions takes the 87 us of a byte at 115200 baud."""
    driver = boots / "tree/src/drivers/uart/uart8250io.c"
    original, send = driver.read_text(), "\toutb(data, base_port + UART8250_TBR);"
    driver.write_text(original.replace(
        send, 'i = 43400; asm volatile("1: dec %0; jnz 1b" : "+r"(i));' + send))
    try:
        boot = traced_boot(source, boots, "slow-uart", "CONFIG_TIMESTAMPS_ON_CONSOLE=y")
    finally:
        driver.write_text(original)
    assert (boot / "serial.log").stat().st_size / BYTES_PER_SECOND <= 5
    hottest = ask(boot, "report")[0]
    assert hottest["function"] == "vprintk" and hottest["self"] > 500_000_000


def test_other_cpus_do_not_print_into_the_trace(source, boots):
    """On a slow clock QEMU switches CPUs in mid-line. Even an untraced 4.15 hangs on one."""
    shift = 0 if fragment_of(source).suffix == ".inc" else 10
    boot = traced_boot(source, boots, "every-call", "CONFIG_TRACE_RING_MIN_NS=0")
    run(ROOT / "util/demo/coreboot-run.sh", boots / "tree/build-every-call/coreboot.rom",
        boot / "serial.log", "-smp", 4, "-icount", f"shift={shift}", timeout=400)
    assert re.search("AP: slot|CPU #3 init", (boot / "serial.log").read_text(errors="replace"))
    assert ask(boot, "info")["gaps"] == 0


@pytest.mark.parametrize("vendor, board, is_traced", [("LENOVO", "X60", True),
                                                      ("ASUS", "P2B", False)])
def test_it_fits_a_small_cache_as_ram(boots, vendor, board, is_traced):
    """These have 32 KiB and 8 KiB. In the second, coreboot leaves under 100 bytes."""
    tree = boots / "tree"
    (tree / f"{board}.config").write_text("".join(f"CONFIG_{option}=y\n" for option in [
        f"VENDOR_{vendor}", f"BOARD_{vendor}_{board}", "ANY_TOOLCHAIN", "CCACHE", "TRACE"]))
    romstage = f"build-{board}/cbfs/fallback/romstage.debug"
    for target in "olddefconfig", romstage:
        run("make", "-j2", "-C", tree, "CONFIG_WARNINGS_ARE_ERRORS=n", "UPDATED_SUBMODULES=1",
            f"DOTCONFIG={board}.config", f"obj=build-{board}", "objutil=build/util", target)
    assert "CONFIG_TRACE=y" in (tree / f"{board}.config").read_text()
    assert ("fwtrace_start" in run("nm", tree / romstage).stdout) == is_traced


def fragment_of(tree):
    """Makefile.inc became Makefile.mk."""
    (fragment,) = tree.glob("Makefile.*")
    return fragment


@pytest.fixture
def small_tree(source, tmp_path):
    """The files that install.sh reads."""
    for name in ("Kconfig", "console/init.c", "console/die.c", "console/printk.c",
                 "lib/hardwaremain.c", "lib/prog_ops.c"):
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / "src" / name, tmp_path / "src" / name)
    shutil.copy(fragment_of(source), tmp_path)
    return tmp_path


def test_installing_twice_adds_the_option_once(small_tree):
    run(INSTALL, small_tree)
    once = contents(small_tree)
    run(INSTALL, small_tree)
    assert contents(small_tree) == once
    assert small_tree / "src/drivers/fwtrace" / fragment_of(small_tree).name in once
    assert b'menu "Debugging"\nsource "src/drivers/fwtrace/' in once[small_tree / "src/Kconfig"]


def test_an_unexpected_tree_is_left_alone(small_tree):
    (small_tree / "src/lib/prog_ops.c").write_text("#include <program_loading.h>\n")
    before = contents(small_tree)
    assert "prog_ops.c: expected one line" in run(INSTALL, small_tree, status=1).stderr
    assert contents(small_tree) == before


@pytest.mark.parametrize("stage", ["bootblock", "romstage", "postcar", "ramstage"])
def test_clang_tidy_passes_with_coreboots_headers(boots, stage):
    tree = boots / "tree"
    folders = ["build-traced", "src", "src/include", "src/commonlib/include",
               "src/commonlib/bsd/include", "src/arch/x86/include"]
    headers = ["src/include/kconfig.h", "src/include/rules.h",
               "src/commonlib/bsd/include/commonlib/bsd/compiler.h"]
    run("clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", "--header-filter=/fwtrace/",
        "src/drivers/fwtrace/port.c", "--", "-m32", "-ffreestanding", "-nostdinc",
        f"-D__{stage.upper()}__", "-D__ARCH_x86_32__", "-DTRACED_STAGE",
        '-DFWTRACE_CONFIG_FILE="../options.h"', *(f"-isystem{folder}" for folder in folders),
        *(f"-include{header}" for header in headers), cwd=tree)
