"""From a git URL to a picture, through `make install` and through the package.

It is one test because it compiles the host tools, and parallel workers would each do so again.
"""
import json
import re
import shutil
from pathlib import Path

import pytest

from support.project import ROOT, run

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
HOST_PROGRAMS = {"fwtrace", "genprof", "log2dress", "etm2human"}

CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.13)
project(user C)
add_subdirectory(${FWTRACE_ROOT}/trace fwtrace)
add_library(firmware STATIC Core/Src/filter.c)
target_include_directories(firmware PRIVATE Core/Inc)
target_compile_definitions(firmware PRIVATE CONFIG_TRACE=1)
target_link_libraries(firmware PRIVATE fwtrace::runtime)
fwtrace_instrument(Core/Src/filter.c)
"""


def shell(script, cwd, path=SYSTEM_PATH, status=0, **variables):
    """Runs as a stranger would: with nothing of this checkout in the environment."""
    return run("/bin/bash", "-ec", script, cwd=cwd, status=status, timeout=900, env={
        "PATH": str(path), "HOME": str(cwd), **{k: str(v) for k, v in variables.items()}})


def clone_from_a_url(scratch):
    """Of the files as they are now, whether or not they have been committed."""
    shutil.copytree(ROOT, scratch / "origin", symlinks=True,
                    ignore=shutil.ignore_patterns("build", ".git", "__pycache__"))
    shell("git init -q; git add -A; git -c user.name=t -c user.email=t@localhost commit -qm t",
          scratch / "origin")
    shell('git clone -q "file://$PWD/origin" clone; rm -rf origin', scratch)
    return scratch / "clone"


def without_target_tools(directory):
    """An environment with no cross compiler, QEMU or Python, where Unicorn cannot be used."""
    (directory / "bin").mkdir(parents=True)
    for program in {path.name: path for place in ("/bin", "/usr/bin")
                    for path in Path(place).iterdir()}.values():
        if not re.match("arm-none-eabi-|aarch64-linux-gnu-|qemu|python", program.name):
            (directory / "bin" / program.name).symlink_to(program)
    (directory / "unicorn").mkdir()
    for name in ("unicorn/unicorn.h", "unicorn/platform.h", "libunicorn.so"):
        (directory / name).write_text("#error absent\n")
    return {"path": directory / "bin", "CPPFLAGS": f"-I{directory}", "LDFLAGS": f"-L{directory}"}


def files_in(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def check_the_host_tools_alone(clone, scratch):
    bare = without_target_tools(scratch / "bare")
    built = shell("make -j2 CFLAGS=-O0 PYTHON=false", clone, **bare)
    assert "firmware needs arm-none-eabi-gcc" in built.stderr

    stage = scratch / "stage area"
    (stage / "opt/fw trace/bin").mkdir(parents=True)
    (stage / "opt/fw trace/bin/other").touch()
    before = set(stage.rglob("*"))
    place = f"DESTDIR='{stage}' PREFIX='/opt/fw trace'"
    installed = shell(f"umask 077; make install {place}; make install {place}", clone, **bare)
    assert "Left out fwtrace-vboard" in installed.stderr
    assert files_in(stage / "opt/fw trace/bin") == HOST_PROGRAMS | {"other"}
    assert all(path.stat().st_mode & 0o004 for path in set(stage.rglob("*")) - before)
    assert "prefix=/opt/fw\\ trace\n" in (
        stage / "opt/fw trace/lib/pkgconfig/fwtrace.pc").read_text()
    shell(f"make uninstall {place} BUILD=nowhere", clone)
    assert set(stage.rglob("*")) == before


def install_the_package(package, root):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    names = set(re.findall(r"(?:^|, )([\w.+-]+)", depends))
    (root / "var/lib/dpkg").mkdir(parents=True)
    shell(f"dpkg --root=$PWD --log=$PWD/log --force-not-root --force-depends -i {package}", root)

    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", *root.glob("usr/bin/*")).stdout)
    owners = run("dpkg", "-S", *(f"*/{name}" for name in set(needed))).stdout
    assert names - {"graphviz"} <= set(re.findall(r"^[\w.+-]+", owners, re.M))
    for library in set(needed):
        assert names & set(re.findall(rf"^([\w.+-]+).*/{re.escape(library)}$", owners, re.M))
    assert "graphviz" in names


def check_the_layout(prefix):
    files = {name.removesuffix(".gz") for name in files_in(prefix)}
    programs = HOST_PROGRAMS | {"fwtrace-vboard"}
    commands = {f"fwtrace-{path.stem[len('cmd_'):]}" for path in ROOT.glob("util/fwtrace/cmd_*.c")}
    assert files_in(prefix / "bin") == programs
    assert files_in(prefix / "share/bash-completion/completions") == programs
    assert {f"share/man/man1/{name}.1" for name in programs | commands} <= files
    symbols = run("nm", "-gj", "--defined-only", prefix / "lib/libfwtrace.a").stdout.split()
    assert {name for name in symbols if not name.startswith("fwtrace_")} == set()
    assert [link for page in prefix.glob("share/**/*.md")
            for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
            if not (page.parent / link).exists()] == []


def check_the_integrations(prefix, tree):
    """With a tree that has only the lines that coreboot's script looks for."""
    installed = prefix / "share/fwtrace/integrations"
    assert files_in(installed) == {name for name in files_in(ROOT / "integrations")
                                   if "/build/" not in name}
    script = installed / "coreboot/install.sh"
    for name, line in re.findall(r"^\t(\S+) [ai] '\^(.*?)'", script.read_text(), re.M):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        with open(tree / name, "a") as file:
            print(line.replace(r"\s", "\t"), file=file)
    (tree / "Makefile.mk").touch()
    shell(f"{script} .", tree)
    assert {"Makefile.mk", "Kconfig.debug", "port.c", "runtime/fwtrace.c"} <= files_in(
        tree / "src/drivers/fwtrace")


def do_the_main_job(prefix, work, examples, library_page):
    def user(script):
        return shell(script, work, f"{prefix}/bin:{SYSTEM_PATH}",
                     PKG_CONFIG_PATH=prefix / "lib/pkgconfig").stdout

    shutil.copytree(examples / "vendor-project", work)
    manual = library_page.read_text()
    (work / "totals.c").write_text(re.search(r"```c\n(.*?)```", manual, re.S)[1])
    report = json.loads(user("""
        make -s -j2 FWTRACE_ROOT=$(pkg-config --define-prefix --variable=firmwaredir fwtrace)
        fwtrace-vboard --board stm32h743 build/blinky.elf >serial.log
        fwtrace graph -e build/blinky.elf -o calls.png serial.log
        fwtrace report --json -e build/blinky.elf serial.log"""))
    assert (work / "calls.png").read_bytes().startswith(b"\x89PNG")
    assert sum(row["calls"] for row in report) > 10

    totals = user("""
        cc -std=c99 -pedantic -Wall -Wextra -Werror -o totals totals.c \\
            $(pkg-config --define-prefix --cflags --libs fwtrace)
        ./totals build/blinky.elf serial.log""")
    assert sorted(line.split(None, 2) for line in totals.splitlines()) == sorted(
        [str(row["calls"]), str(row["self"]), row["function"]] for row in report)
    return user


def check_other_builds(user, prefix, work):
    headers = "".join(f"#include <{name}>\n" for name in files_in(prefix / "include"))
    (work / "version.cc").write_text(
        f'{headers}#include <cstdio>\nint main() {{ printf("fwtrace %s\\n", fwtrace_version()); }}')
    assert user("g++ version.cc $(pkg-config --cflags --libs fwtrace); ./a.out") == user(
        "fwtrace --version") == "fwtrace " + user("pkg-config --modversion fwtrace")

    (work / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    symbols = user("""
        cmake -B cmake -DFWTRACE_ROOT=$(pkg-config --variable=firmwaredir fwtrace) \\
            -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc \\
            -DCMAKE_C_FLAGS=-mcpu=cortex-m7 -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
        cmake --build cmake
        arm-none-eabi-nm cmake/libfirmware.a""")
    assert "U __cyg_profile_func_enter" in symbols and "T __cyg_profile_func_enter" in symbols


@pytest.mark.long
def test_installing(tmp_path):
    clone = clone_from_a_url(tmp_path)
    check_the_host_tools_alone(clone, tmp_path)

    prefix, root = tmp_path / "prefix", tmp_path / "root"
    shell(f"make -j2 CFLAGS=-O0 install deb PREFIX={prefix}; mv build/*.deb ..", clone)
    assert not shell("git status --porcelain", clone).stdout
    shutil.rmtree(clone)
    install_the_package(*tmp_path.glob("fwtrace_*.deb"), root)

    released = tmp_path / "released"
    shutil.unpack_archive(ROOT / "tests/fixtures/v1/examples.tar.gz", released)
    do_the_main_job(root / "usr", tmp_path / "work1", released / "examples",
                    released / "docs/library.md")
    user = do_the_main_job(prefix, tmp_path / "work2", prefix / "share/fwtrace/examples",
                           prefix / "share/doc/fwtrace/library.md")
    check_other_builds(user, prefix, tmp_path / "work2")
    for number, installed in enumerate((root / "usr", prefix)):
        check_the_layout(installed)
        check_the_integrations(installed, tmp_path / f"coreboot{number}")

    shell("dpkg --root=$PWD --log=$PWD/log --force-not-root -r fwtrace", root)
    assert not files_in(root / "usr")
