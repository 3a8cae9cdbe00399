"""Debian's coreboot, traced through four stages under QEMU, against an untraced build."""
import filecmp
import json
import re
import shutil

import pytest

from support.debian import contents, debian_source
from support.project import ROOT, run

STAGES = ["bootblock", "romstage", "postcar", "ramstage"]
# The last of coreboot's own timestamps in each stage.
LAST_TIMESTAMPS = ["finished loading romstage", "end of romstage", "finished loading ramstage",
                   "selfboot jump"]
INSTALL = ROOT / "integrations/coreboot/install.sh"
BYTES_PER_SECOND = 115200 / 10


@pytest.fixture(scope="module")
def source():
    return debian_source("coreboot")


@pytest.fixture(scope="module")
def boots(source, tmp_path_factory):
    """Neither compresses ramstage: postcar really takes longer to unpack a traced one."""
    directory = tmp_path_factory.mktemp("coreboot")
    for name, options in {"untraced": [], "traced": ["CONFIG_TRACE=y"]}.items():
        run(ROOT / "util/demo/coreboot-boot.sh", source, directory, name, "CONFIG_CCACHE=y",
            "CONFIG_TIMESTAMPS_ON_CONSOLE=y", "# CONFIG_COMPRESS_RAMSTAGE is not set",
            *options, timeout=1800)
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
        assert any(re.search(rf"\b{function}$", row["function"]) for row in rows), stage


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


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_takes_as_long_as_untraced(boots, stage):
    """The timestamps count the TSC, which under -icount shift=0 counts nanoseconds."""
    stamps = dict(re.findall(r"Timestamp - (.*): (\d+)",
                             (boots / "untraced/serial.log").read_text(errors="replace")))
    ends = [0] + [int(stamps[name]) for name in LAST_TIMESTAMPS]
    index = STAGES.index(stage)
    rows = ask(boots / "traced", "report", "--by", "stage")
    traced = next(row["self"] for row in rows if row["stage"] == stage)
    assert traced == pytest.approx(ends[index + 1] - ends[index], rel=0.10)


@pytest.fixture
def small_tree(source, tmp_path):
    """The files that install.sh changes, under the name that newer trees give their Makefile."""
    for name in ("Kconfig", "console/init.c", "console/die.c", "lib/hardwaremain.c",
                 "lib/prog_ops.c"):
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / "src" / name, tmp_path / "src" / name)
    (tmp_path / "Makefile.mk").touch()
    return tmp_path


def test_installing_twice_adds_the_option_once(small_tree):
    run(INSTALL, small_tree)
    once = contents(small_tree)
    run(INSTALL, small_tree)
    assert contents(small_tree) == once
    assert small_tree / "src/drivers/fwtrace/Makefile.mk" in once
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
