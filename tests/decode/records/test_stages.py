"""Relocation, several boots and stages, and the wrong image."""
import pytest

from support.calls import Stage, gmon_arcs, graph_arcs, info, record
from support.project import run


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
