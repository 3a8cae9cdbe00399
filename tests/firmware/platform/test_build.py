"""The firmware build: configuration, rebuilds, apps, instrumentation and the memory map."""
import os
import pty
import re
import select
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.firmware import BOARDS, build_app, make, run_app, write_app
from support.project import ROOT, run

EMPTY_MAIN = "int main(void) { return 0; }\n"


def compiled(firmware):
    return {os.path.basename(path) for path in re.findall(r"CC +(\S+)", firmware.stdout)}


def option(firmware, name):
    found = re.search(rf"#define CONFIG_{name} (.*)", (firmware.directory / "config.h").read_text())
    return found and found[1]


def instrumented(firmware):
    """The functions in the image that call the entry hook."""
    listing = run("arm-none-eabi-objdump", "-d", firmware.elf).stdout
    functions = re.findall(r"^\w+ <(\w+)[^>]*>:\n(.*?)(?=\n\n|\Z)", listing, re.M | re.S)
    return {name for name, body in functions
            if re.search(r"\tbl\t\w+ <__cyg_profile_func_enter>", body)}


@pytest.mark.parametrize("board", BOARDS)
def test_demo(make_for, board):
    firmware = make_for(board, "run", "demo")
    assert firmware.console.startswith(f"POST 10: bootblock on {board}\n")
    assert firmware.console.endswith("fan: 85% at 52 C\nPOST ff: done\nfirmware: exit status 0\n")
    assert firmware.console in firmware.stdout and firmware.stderr == ""
    description = run("readelf", "-nSW", firmware.elf).stdout
    assert "Build ID:" in description and ".debug_line" in description
    assert 0 < (firmware.directory / "firmware.bin").stat().st_size < 200_000


def test_the_uf2_file_holds_an_image_that_the_boot_rom_accepts(make_for):
    directory = make_for("rp2350", "firmware", "demo").directory
    image = (directory / "firmware.bin").read_bytes()
    blocks = list(struct.iter_unpack("<8I476sI", (directory / "firmware.uf2").read_bytes()))
    for number, block in enumerate(blocks):
        assert block[:8] == (0x0A324655, 0x9E5D5157, 0x2000, 0x10000000 + 256 * number, 256,
                             number, len(blocks), 0xE48BFF59) and block[9] == 0x0AB16F30
    assert b"".join(block[8][:256] for block in blocks) == image + bytes(-len(image) % 256)
    image_def = image.index(struct.pack("<5I", 0xFFFFDED3, 0x10210142, 0x1FF, 0, 0xAB123579))
    assert image_def % 4 == 0 and image_def < 4096 - 20


@pytest.mark.parametrize("variables, message", [
    ({"CONFIG_CONSOLE_PACE": "y"}, "no such option; did you mean CONFIG_CONSOLE_PACED?"),
    ({"CONFIG_THUMB": "y"}, "CONFIG_THUMB=y: it needs CONFIG_ARCH_ARMV7A"),
    ({"CONFIG_TRACE": "y", "CONFIG_TRACE_HOOKS_MCOUNT": "y", "CONFIG_LTO": "y"}, "!CONFIG_LTO"),
    ({"CONFIG_LTO": "1"}, "must be y or n"),
    ({"CONFIG_CONSOLE_BAUD": "fast"}, "must be a number"),
    ({"CONFIG_CONSOLE_BAUD": "5"}, "the range is 1200 to 4000000"),
    ({"CONFIG_UART_CMSDK": "n"}, "the board or another option decides"),
    ({"BOARD": "nonesuch"}, "there is no board 'nonesuch'. The boards are: armv9-generic"),
    ({"APP": "nonesuch"}, "neither a directory with C files in it nor a bundled app"),
    ({"CONFIG_TRACE_ETM": "y", "CONFIG_TRACE_ETM_RANGE_END": "main"},
     'it needs CONFIG_TRACE_ETM_RANGE_START != ""'),
    ({"O": "~/out"}, "the shell left the ~ as it is"),
    ({"O": "README.md"}, "O=README.md is not a directory"),
])
def test_refused(tmp_path, variables, message):
    assert message in make("firmware", tmp_path / "out", fails=True, **variables).stderr
    assert not (tmp_path / "out").exists()


def test_an_apps_own_config_h_is_not_overwritten(tmp_path):
    app = write_app(tmp_path, EMPTY_MAIN, config_h="#define MINE 1\n")
    assert "config.h is not one that this build wrote" in build_app(app, app, fails=True).stderr
    assert (app / "config.h").read_text() == "#define MINE 1\n"


def test_a_space_in_the_name_of_a_source_is_explained(tmp_path):
    app = write_app(tmp_path / "app", EMPTY_MAIN, **{"main (1)_c": EMPTY_MAIN})
    assert "'main ...' has a space" in build_app(tmp_path / "out", app, fails=True).stderr


def test_an_option_in_the_environment_is_not_ignored_in_silence(tmp_path, monkeypatch):
    monkeypatch.setenv("CONFIG_TRACE", "y")
    firmware = make("firmware-config", tmp_path)
    assert "CONFIG_TRACE=y in the environment has no effect" in firmware.stderr
    assert option(firmware, "TRACE") is None


@pytest.mark.parametrize("old, new, message", [
    ("UART_CMSDK", "UART_CMSKD", "select UART_CMSKD: there is no such option"),
    ("select ARCH_ARMV7M", "", "select one of ARCH_ARMV7M"),
    ("default 25000000", "", "give a default for TIMER_HZ"),
])
def test_a_mistake_in_a_new_board_is_named(tmp_path, old, new, message):
    for name in "Makefile Kconfig firmware host util tests".split():
        (tmp_path / name).symlink_to(ROOT / name)
    kconfig = shutil.copytree(ROOT / "boards/mps2-an385", tmp_path / "boards/mine") / "Kconfig"
    kconfig.write_text(kconfig.read_text().replace(old, new))
    result = run("make", "firmware-config", "BOARD=mine", cwd=tmp_path, status=2)
    assert f"boards/mine/Kconfig: {message}" in result.stderr


def test_a_dry_run_works_before_any_build(tmp_path):
    shown = run("make", "-n", "run", "BOARD=zynqmp", "CONFIG_TRACE_ETM=y",
                f"BUILD={tmp_path}/build", cwd=ROOT).stdout
    assert "coresight_etm4.c" in shown and "fwtrace-vboard --board zynqmp" in shown
    assert not list(tmp_path.rglob("*.o"))


def test_changes_rebuild_what_they_affect(tmp_path):
    app = write_app(tmp_path / "app", '#include "value.h"\nint main(void) { return VALUE; }\n',
                    value_h="#define VALUE 0\n", other_c="int other;\n")

    def build(**variables):
        return build_app(tmp_path / "out", app, linkers_id=True, **variables)

    def build_id():
        return re.search(r"Build ID: (\w{40})",
                         run("readelf", "-n", tmp_path / "out/firmware.elf").stdout)[1]

    everything, first_id = compiled(build()), build_id()
    assert "LD" not in build(CONFIG_LTO="n").stdout
    (app / "value.h").write_text("#define VALUE 1\n")
    assert compiled(build()) == {"main.c"} and build_id() != first_id
    (app / "app.mk").write_text("app-cflags += -DEXTRA='\"a b\"'\n")
    assert compiled(build()) == {"main.c", "other.c"}
    (app / "other.c").unlink()
    relinked = build()
    assert not compiled(relinked) and "LD" in relinked.stdout
    assert compiled(build(OPT="-O0")) == everything - {"other.c"}
    assert "uart_cmsdk.c" in compiled(build(OPT="-O0", CONFIG_CONSOLE_BAUD=9600))


def test_a_test_image_is_the_same_wherever_it_is_built(tmp_path):
    def image(name):
        app = write_app(tmp_path / name / "app", EMPTY_MAIN)
        return (build_app(tmp_path / name / "out", app).directory / "firmware.bin").read_bytes()

    assert image("here") == image("elsewhere")


def test_an_output_directory_can_change_board_and_app(tmp_path):
    build_app(tmp_path / "out", write_app(tmp_path / "app", EMPTY_MAIN))
    (tmp_path / "app" / "main.c").unlink()
    assert "Hello from zynq7000" in run_app(tmp_path / "out", "hello", "zynq7000").console


def test_later_sources_of_configuration_win(tmp_path):
    out = tmp_path / "out"
    app = write_app(tmp_path / "app", EMPTY_MAIN)
    (app / "app.config").write_bytes(
        b"\xef\xbb\xbfCONFIG_STACK_SIZE=0x800\r\n\r\n# A comment\r\nCONFIG_LTO=y\r\n")
    make("defconfig", out, CONFIG_CONSOLE_BAUD=9600, CONFIG_STACK_SIZE="0x400")
    firmware = make("firmware-config", out, app, CONFIG_LTO="n")
    assert [option(firmware, name) for name in ("CONSOLE_BAUD", "STACK_SIZE", "LTO")] == [
        "9600", "0x800", None]
    assert option(make("firmware-config", out, app), "LTO") == "1"
    assert "is for BOARD=mps2-an385" in build_app(out, app, "zynqmp", fails=True).stderr
    (app / "app.config").write_text("\nLTO=y\n")
    assert "app.config:2: expected CONFIG_NAME=value" in build_app(out, app, fails=True).stderr


def test_menuconfig_saves_what_the_next_build_uses(tmp_path):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "LINES": "30", "COLUMNS": "100"}
    menu = subprocess.Popen(["make", "menuconfig", f"O={tmp_path}"], cwd=ROOT, env=environment,
                            stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        for awaited, keys in ((b"Debugging", b"\n"), (b"Link-time", b"yq"), (b"(Y)es", b"y")):
            screen = b""
            while awaited not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 65536)
            os.write(ours, keys)
        assert menu.wait(60) == 0
    finally:
        menu.kill()
        os.close(ours)
        os.close(theirs)
    assert option(make("firmware-config", tmp_path), "LTO") == "1"


def test_instrumentation_covers_what_was_chosen_even_with_lto(tmp_path):
    app = write_app(
        tmp_path / "app",
        '#include "platform/console.h"\n'
        '#include "platform/cpu.h"\n'
        "int chosen(int), left_out(int);\n"
        "static int small(int x) { return x + irq_current(); }\n"
        "int main(int n, char **v) { console_put('x'); return small(chosen(left_out(n))); }\n",
        chosen_c='__attribute__((naked, used)) void PendSV_Handler(void) { asm("bx lr"); }\n'
                 "int chosen(int x) { return x; }\n",
        quiet_c="int left_out(int x) { return x; }\n",
        app_mk="fw-untraced-y += $(APP_DIR)/quiet.c\n")
    options = {"OPT": "-O2 -flto", "CONFIG_TRACE": "y"}
    assert instrumented(build_app(tmp_path / "out", app, **options)) == {"main", "small", "chosen"}
    options["CONFIG_INSTRUMENT_PLATFORM"] = "y"
    wider = instrumented(build_app(tmp_path / "out", app, **options))
    assert {"main", "console_put", "console_uart_send", "tick_timer_stop"} <= wider
    assert not {"platform_start", "interrupt_root", "arch_fault", "left_out"} & wider


@pytest.mark.parametrize("target, thumb_bit", [("beagleboard", 0), ("zynq7000+thumb", 1)])
def test_the_c_library_is_in_the_chosen_instruction_set(make_for, target, thumb_bit):
    firmware = make_for(target, "firmware", "hello")
    symbols = run("readelf", "-sW", firmware.elf).stdout
    for function in ("main", "printf"):
        address = int(re.search(rf": (\w+) .* {function}$", symbols, re.M)[1], 16)
        assert address & 1 == thumb_bit


def test_an_app_may_use_everyday_names(make_for, tmp_path):
    names = "board uart_init timer_start tick_handler vectors heap_start data_end".split()
    app = write_app(tmp_path / "app",
                    "".join(f"volatile int {name} = 1;\n" for name in names) +
                    f"int main(void) {{ return {' + '.join(names)} - {len(names)}; }}\n")
    make_for("mps2-an385", "run", app)


def test_an_image_that_does_not_fit_is_refused(make_for, tmp_path):
    app = write_app(tmp_path / "app", "volatile char big[435 * 1024];\n"
                                      "int main(void) { return big[0]; }\n")
    assert "RAM is full" in make_for("stm32h743", "firmware", app, fails=True).stderr


def test_parallel_runs_in_awkward_paths_do_not_collide(tmp_path):
    def run_one(number):
        app = write_app(tmp_path / f"Jo's app (#{number})",
                        f'#include <stdio.h>\nint main(void) {{ puts("app {number}"); }}\n')
        return run_app(tmp_path / f"Jo's output (#{number})", app, BUILD=tmp_path / "build")

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run_one, range(2)))
    assert [firmware.console.splitlines()[0] for firmware in runs] == ["app 0", "app 1"]
    last = (tmp_path / "build" / "last-firmware.elf").resolve()
    assert last in [firmware.elf.resolve() for firmware in runs]
