"""Relocation, several boots and stages, and the wrong image."""
import shutil

import pytest

from support.calls import Stage, compile_source, gmon_arcs, graph_arcs, info, record
from support.project import run
from support.tracer import ask


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stages")
    return (Stage(directory, "loader", "11" * 20), Stage(directory, "kernel", "22" * 20),
            Stage(directory, "plain", "", 'asm("nop; nop; nop; nop; nop; nop");'))


def write(tmp_path, *lines):
    (tmp_path / "log").write_text("".join(lines))
    return tmp_path / "log"


def test_start_and_moved_lines_give_the_offset(stages, tmp_path):
    loader = stages[0]
    log = write(tmp_path, loader.notice(0x100), loader.call(0x100),
                loader.notice(0x7f00000, "moved"), loader.call(0x7f00000),
                loader.notice(-0x4000), loader.call(-0x4000))
    assert graph_arcs("-e", loader.elf, log) == {("_start", "loader"): 3}
    assert info(log)["starts"] == 2


def test_genprof_undoes_a_move_with_no_elf(stages, tmp_path):
    loader = stages[0]
    log = write(tmp_path, loader.notice(), loader.call(), loader.notice(0x7f00000, "moved"),
                loader.call(0x7f00000))
    run("genprof", log, cwd=tmp_path)
    assert list(gmon_arcs(tmp_path / "gmon.out").values()) == [2]


@pytest.mark.parametrize("text, offset", [("0x7f00000", 0x7f00000), ("-4096", -4096)])
def test_offset_on_the_command_line(stages, tmp_path, text, offset):
    loader = stages[0]
    log = write(tmp_path, loader.call(offset))
    assert graph_arcs("-e", f"{loader.elf}@{text}", log) == {("_start", "loader"): 1}
    assert "@OFFSET" in run("fwtrace", "report", "-e", loader.elf, log, status=1).stderr


def test_coreboot_offset_is_the_one_before_ramstage(stages, tmp_path):
    loader = stages[0]

    def boot(offset):
        return ["coreboot-4.12 romstage starting...\n",
                "Processing 137 relocs. Offset value of 0x05fd0000\n",
                "coreboot-4.12 postcar starting...\n",
                f"Processing 3442 relocs. Offset value of 0x{offset:08x}\n", loader.call(offset),
                "coreboot-4.12 ramstage starting (log level: 7)...\n", loader.call(offset),
                "Processing 16 relocs. Offset value of 0x00030000\n", loader.call(offset)]

    log = write(tmp_path, *boot(0x71a0000), *boot(0x6000000))
    assert graph_arcs("-e", loader.elf, log) == {("_start", "loader"): 6}


def test_each_stage_picks_its_elf_and_gets_its_own_file(stages, tmp_path):
    loader, kernel, _ = stages
    assert loader.call() == kernel.call()
    log = write(tmp_path, *[loader.notice(), loader.call(), kernel.notice(), kernel.call() * 3] * 2)
    images = ["-e", kernel.elf, "-e", loader.elf]
    assert graph_arcs(*images, log) == {("_start", "loader"): 2, ("_start", "kernel"): 6}

    for options, second in (images, "gmon-2-kernel.elf.out"), ([], "gmon-2-22222222.out"):
        assert second in run("genprof", *options, log, cwd=tmp_path).stderr
        assert list(gmon_arcs(tmp_path / "gmon.out").values()) == [2]
        assert list(gmon_arcs(tmp_path / second).values()) == [6]


def test_a_stage_with_no_elf_is_not_given_another_stage_s_names(stages, tmp_path):
    loader, kernel, _ = stages
    log = write(tmp_path, loader.notice(), loader.call(), kernel.notice(), kernel.call())
    arcs = graph_arcs("-e", kernel.elf, log)
    assert arcs.pop(("_start", "kernel")) == 1
    assert [callee[:2] for _, callee in arcs] == ["0x"]


@pytest.mark.parametrize("program", [["genprof"], ["log2dress"], ["fwtrace", "report"]])
def test_wrong_elf_by_build_id(stages, tmp_path, program):
    loader, kernel, _ = stages
    log = write(tmp_path, "hello\n", loader.notice(), loader.call())
    message = run(*program, "-e", kernel.elf, log, status=1, cwd=tmp_path).stderr
    assert f"line 2: {kernel.elf} is the wrong ELF" in message and loader.build_id in message
    assert not (tmp_path / "gmon.out").exists()


def test_wrong_elf_by_its_functions(stages, tmp_path):
    loader, _, plain = stages
    log = write(tmp_path, record(plain.at["_start"] | 1, 0x9001))
    assert "wrong ELF" in run("fwtrace", "report", "-e", loader.elf, log, status=1).stderr


def test_unknown_and_interrupt_callers_stay_in_the_counts(stages, tmp_path):
    loader = stages[0]
    entry = loader.at["loader"] | 1
    log = write(tmp_path, record(entry, 0xfffffff9), record(entry, 0x12345679))
    assert graph_arcs("-e", loader.elf, log) == {("interrupt_root", "loader"): 1,
                                                 ("0x12345679", "loader"): 1}
    assert "gprof will drop" in run("genprof", "-e", loader.elf, log, cwd=tmp_path).stderr


def test_losses_are_counted(stages, tmp_path):
    loader = stages[0]
    log = write(tmp_path, loader.notice(), "~fwtrace 1 dropped count=5\n", loader.call(),
                "~fwtrace 1 dropped count=2\n",
                loader.notice(0x100, "moved").replace("\n", " sum=0000\n"), loader.call())
    found = info("-e", loader.elf, log)
    assert (found["calls"], found["arcs"], found["gaps"]) == (2, 1, 3)
    assert found["losses"][0]["lost"] == 7


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """No build IDs, and the hook at one address. Only _start is at different ones."""
    directory = tmp_path_factory.mktemp("twins")
    return (Stage(directory, "first", ""),
            Stage(directory, "second", "", 'asm("nop; nop; nop; nop; nop; nop");'))


def whole_run(stage, offset=0):
    return record((stage.at["_start"] | 1) + offset, 0xfffffff9) + stage.call(offset)


def stage_calls(log, *stages):
    images = [word for stage in stages for word in ("-e", stage.elf)]
    return {row["stage"]: row["calls"]
            for row in ask("report", log, None, "--by", "stage", *images)}


@pytest.mark.parametrize("offset", [0, 0x7f00000])
def test_records_tell_images_without_build_ids_apart(twins, tmp_path, offset):
    first, second = twins
    assert first.notice() == second.notice()
    log = write(tmp_path, first.notice(), whole_run(first), "text\n", second.notice(offset),
                whole_run(second, offset) * 2, first.notice(), whole_run(first))
    for order in twins, twins[::-1]:
        assert stage_calls(log, *order) == {"first": 4, "second": 4}
    assert "\ntext\n" in run("log2dress", "-e", first.elf, "-e", second.elf, log).stdout


def test_a_stage_that_moves_before_its_first_record(twins, tmp_path):
    second = twins[1]
    log = write(tmp_path, second.notice(), second.notice(0x5000, "moved"),
                whole_run(second, 0x5000))
    assert stage_calls(log, *twins) == {"second": 2}


def test_overlapping_images_and_no_start_line(twins, tmp_path):
    assert stage_calls(write(tmp_path, whole_run(twins[1])), *twins) == {"second": 2}


def test_a_lone_elf_is_not_used_for_another_stage(twins, tmp_path):
    first, second = twins
    log = write(tmp_path, first.notice(), whole_run(first), second.notice(), whole_run(second))
    assert stage_calls(log, first) == {"first": 2, "#2": 2}
    assert "shown by address" in run("fwtrace", "report", "-e", first.elf, log).stderr


def test_two_images_that_fit_are_refused(twins, tmp_path):
    first = twins[0]
    copy = shutil.copy(first.elf, tmp_path / "copy.elf")
    log = write(tmp_path, "hello\n", first.notice(), whole_run(first))
    assert f"line 2: both {first.elf} and {copy} fit" in run(
        "fwtrace", "report", "-e", first.elf, "-e", copy, log, status=1).stderr
    assert stage_calls(log, first, first) == {"first": 2}


def test_the_look_ahead_is_bounded(twins, tmp_path):
    """The one record that would tell the images apart comes too late."""
    first, second = twins
    log = write(tmp_path, first.notice(), first.call() * 200000, whole_run(first))
    assert "both" in run("fwtrace", "report", "-e", first.elf, "-e", second.elf, log,
                         status=1).stderr


@pytest.mark.parametrize("label", ["", "__build_id_start = .;"])
def test_a_build_id_inside_text(tmp_path, label):
    (tmp_path / "ld").write_text(
        "SECTIONS { .text 0x9000 : { *(.text) . = ALIGN(4); %s *(.note.gnu.build-id) } }" % label)
    elf = compile_source(tmp_path, "a.elf", "void _start(void) { }", "-nostdlib",
                         f"-Wl,--build-id=0x{'ab' * 20},-T,{tmp_path}/ld",
                         compiler="arm-none-eabi-gcc")
    assert "Build ID" not in run("readelf", "-n", elf).stdout
    log = write(tmp_path, record(0x9000, 0x9004))
    assert info("-e", elf, log)["images"][0]["build_id"] == "ab" * 20


def test_genprof_says_when_a_relocated_log_needs_the_elf(stages, tmp_path):
    loader = stages[0]
    log = write(tmp_path, "Processing 3 relocs. Offset value of 0x07f00000\n",
                loader.notice(0x7f00000), loader.call(0x7f00000))
    assert "relocated" in run("genprof", log, cwd=tmp_path).stderr
    assert "relocated" not in run("genprof", "-e", loader.elf, log, cwd=tmp_path).stderr
    log = write(tmp_path, loader.notice(), loader.call())
    assert "relocated" not in run("genprof", log, cwd=tmp_path).stderr
