"""Builds and runs firmware the way a user does, through `make run`."""
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from support.project import BUILD, ROOT, run

BOARDS = sorted(path.parent.name for path in ROOT.glob("boards/*/Kconfig"))
TEST_APPS = ROOT / "tests" / "apps"
RUN_SETTINGS = ("RUNNER", "RUN_FLAGS", "TIMEOUT", "ICOUNT", "V")


@dataclass
class Firmware:
    """An output directory, and what make said while filling it."""
    directory: Path
    status: int
    stdout: str
    stderr: str

    @property
    def elf(self):
        return self.directory / "firmware.elf"

    @property
    def log(self):
        return self.directory / "serial.log"

    @property
    def console(self):
        return self.log.read_text(errors="replace")


def build_id(*inputs):
    """A build ID for ld that follows the inputs and FWTRACE_SEED, but none of the paths in them.

    The linker's own follows the checkout's path. Firmware prints its ID, so that would shift every
    later interrupt, and a test could pass in one checkout and fail in another.
    """
    text = re.sub(r"/[^\s']*", "", repr((os.environ.get("FWTRACE_SEED", ""), inputs)))
    return "0x" + hashlib.sha1(text.encode()).hexdigest()


def make(target, directory, app=None, board="mps2-an385", *, fails=False, input="",
         linkers_id=False, **variables):
    """Runs a firmware target with O=directory, and checks that it succeeds, or that it `fails`.

    `app` is a name in tests/apps, a bundled app or a directory. `input` is typed at the console.
    Other keywords go on the make line: OPT="-O2", CONFIG_TRACE="y", RUNNER="vboard", TIMEOUT=2.
    With fails=None either outcome will do. The build ID is build_id()'s, unless `linkers_id`.
    """
    if app is not None:
        variables["APP"] = TEST_APPS / app if (TEST_APPS / app).is_dir() else app
    if not linkers_id:
        files = sorted(Path(ROOT, variables["APP"]).glob("*")) if "APP" in variables else []
        variables["fw-build-id"] = build_id(
            board, sorted(item for item in variables.items() if item[0] not in RUN_SETTINGS),
            [path.read_bytes() for path in files if path.suffix in (".c", ".cc", ".h", ".S")])
    # Spelled as the outer make spelled it, so that the host programs are up to date.
    build = BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else BUILD
    variables = {"BOARD": board, "O": directory, "BUILD": build, **variables}
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    result = run("make", target, *(f"{name}={value}" for name, value in variables.items()),
                 status={False: 0, True: 2, None: None}[fails], cwd=ROOT, env=environment,
                 input=input)
    return Firmware(Path(directory), result.returncode, result.stdout, result.stderr)


def build_app(directory, app, board="mps2-an385", **options):
    """Leaves directory/firmware.elf. The options are those of make()."""
    return make("firmware", directory, app, board, **options)


def run_app(directory, app, board="mps2-an385", **options):
    """Leaves directory/firmware.elf and serial.log. The options are those of make()."""
    return make("run", directory, app, board, **options)


def write_app(directory, source, **files):
    """Makes an app of one main.c. More files are keywords, with _ for the dot: app_mk="..."."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in {"main_c": source, **files}.items():
        (directory / ".".join(name.rsplit("_", 1))).write_text(text)
    return directory
