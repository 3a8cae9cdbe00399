"""Resolves an image's Kconfig options, and writes them out for make and for the compiler.

Later sources win: the board's defconfig, or the .config that menuconfig saved in its place; the
app's app.config; the make line. A setting that cannot take effect is an error.
"""
import argparse
import difflib
import os
import re
import sys
from pathlib import Path

try:
    import kconfiglib
except ImportError:
    sys.exit("configure: Kconfiglib is not installed: util/setup/packages.sh firmware installs it")

PREFIX = "CONFIG_"
ARCHITECTURES = ("ARCH_ARMV7M", "ARCH_ARMV7A", "ARCH_ARMV8A", "ARCH_RISCV")
NUMBER_BASES = {kconfiglib.INT: 10, kconfiglib.HEX: 16}
# A value for each option's name, and where it was asked for.
Requests = dict[str, tuple[str, str]]


class SettingError(Exception):
    """A setting that cannot be honoured."""


def parse_setting(text: str, origin: str) -> Requests:
    unset = re.fullmatch(rf"# {PREFIX}(\w+) is not set", text)
    if unset:
        return {unset[1]: ("n", origin)}
    if not text or text.startswith("#"):
        return {}
    setting = re.fullmatch(rf"{PREFIX}([^=\s]+)=(.*)", text)
    if not setting:
        raise SettingError(f"{origin}: expected {PREFIX}NAME=value, not '{text}'")
    return {setting[1]: (setting[2].strip().strip('"'), origin)}


def read_settings(path: Path) -> Requests:
    requests: Requests = {}
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        requests.update(parse_setting(line.strip(), f"{path}:{number}"))
    return requests


def find_option(kconfig: kconfiglib.Kconfig, name: str) -> kconfiglib.Symbol:
    option = kconfig.syms.get(name)
    if option is not None and option.nodes:
        return option
    names = [known.name for known in kconfig.unique_defined_syms]
    similar = difflib.get_close_matches(name.upper(), names, n=1)
    hint = f"; did you mean {PREFIX}{similar[0]}?" if similar else ""
    raise SettingError(f"there is no such option{hint}")


def normalise(option: kconfiglib.Symbol, value: str) -> str:
    """Returns the spelling of a value that Kconfig and C both read the same way."""
    if option.orig_type == kconfiglib.BOOL:
        if value not in ("y", "n", ""):
            raise SettingError("the value must be y or n")
        return value or "n"
    if option.orig_type not in NUMBER_BASES:
        return value
    base = NUMBER_BASES[option.orig_type]
    try:
        number = int(value, 16 if value.lower().startswith("0x") else base)
    except ValueError:
        raise SettingError(f"the value must be a {'hex ' if base == 16 else ''}number") from None
    return hex(number) if base == 16 else str(number)


def spell(item: kconfiglib.Symbol) -> str:
    """Formats an option or a constant for a condition in a message."""
    return PREFIX + str(item.name) if item.nodes else str(kconfiglib.standard_sc_expr_str(item))


def explain(option: kconfiglib.Symbol) -> str:
    """Says why an option did not take the value that it was given."""
    prompts = [node.prompt for node in option.nodes if node.prompt]
    if not prompts:
        return "the board or another option decides this one"
    if not option.visibility:
        conditions = kconfiglib.split_expr(prompts[0][1], kconfiglib.AND)
        if option.choice:
            conditions += kconfiglib.split_expr(option.choice.direct_dep, kconfiglib.AND)
        unmet = [kconfiglib.expr_str(condition, spell) for condition in conditions
                 if not kconfiglib.expr_value(condition) and condition is not option.choice]
        return f"it needs {' && '.join(dict.fromkeys(unmet))}"
    if option.choice:
        return f"it is one of a choice, and {PREFIX}{option.choice.selection.name} is chosen"
    for low, high, condition in option.ranges:
        if kconfiglib.expr_value(condition):
            return f"the range is {low.str_value} to {high.str_value}"
    return f"it is selected by {kconfiglib.expr_str(option.rev_dep)}"


def assign(option: kconfiglib.Symbol, value: str) -> None:
    option.set_value(normalise(option, value))


def verify(option: kconfiglib.Symbol, value: str) -> None:
    if not option.str_value or normalise(option, option.str_value) != normalise(option, value):
        if value or option.str_value:
            raise SettingError(explain(option))


def apply(kconfig: kconfiglib.Kconfig, requests: Requests) -> None:
    # One option may depend on a later one, so none is verified until all are assigned.
    for step in (assign, verify):
        for name, (value, origin) in requests.items():
            try:
                step(find_option(kconfig, name), value)
            except SettingError as error:
                raise SettingError(f"{origin}: {PREFIX}{name}={value}: {error}") from None


def load_saved(kconfig: kconfiglib.Kconfig, saved: Path, board: str) -> None:
    saved_board, _ = read_settings(saved).get("BOARD", (board, ""))
    if saved_board != board:
        raise SettingError(f"{saved} is for BOARD={saved_board}: "
                           f"choose another O=, or replace it with 'make defconfig'")
    kconfig.load_config(str(saved))


def check_board(kconfig: kconfiglib.Kconfig, board: str) -> None:
    """Names a mistake in a new board's Kconfig file, which the compiler would only hint at."""
    path = f"boards/{board}/Kconfig"
    for option in kconfig.unique_defined_syms:
        for selected, _ in option.selects:
            if not selected.nodes:
                raise SettingError(f"{path}: select {selected.name}: there is no such option")
    if sum(kconfig.syms[name].str_value == "y" for name in ARCHITECTURES) != 1:
        raise SettingError(f"{path}: select one of {', '.join(ARCHITECTURES)}")
    is_aarch64 = kconfig.syms["ARCH_ARMV8A"].str_value == "y"
    needed = ["CPU", "IRQ_COUNT"] + ([] if is_aarch64 else ["CLOCK_COUNTER_ADDRESS", "TIMER_HZ"])
    # Test the defaults, not the value: with no default, Kconfig takes the low end of the range.
    missing = [name for name in needed
               if not kconfig.syms[name].defaults and kconfig.syms[name].user_value is None]
    if missing:
        raise SettingError(f"{path}: give a default for {', '.join(missing)}")


def warn_of_environment(kconfig: kconfiglib.Kconfig, overrides: Requests) -> None:
    """`BOARD=b make` works, so `CONFIG_TRACE=y make` looks as if it should."""
    for option in kconfig.unique_defined_syms:
        value = os.environ.get(PREFIX + option.name, option.str_value)
        if option.name not in overrides and value != option.str_value:
            print(f"configure: {PREFIX}{option.name}={value} in the environment has no effect: "
                  "put it after 'make'", file=sys.stderr)


def check_replaceable(path: Path) -> None:
    """O may be a folder of the user's, and config.h is a common name."""
    text = path.read_text(errors="replace") if path.exists() else ""
    if text and not re.search(rf"^(#define|override) {PREFIX}BOARD ", text, re.MULTILINE):
        raise SettingError(f"{path} is not one that this build wrote: choose another O=")


def make_fragment(kconfig: kconfiglib.Kconfig) -> str:
    """With `override`, an option that is off is empty even if the make line says =n."""
    lines = []
    for option in kconfig.unique_defined_syms:
        off = option.orig_type == kconfiglib.BOOL and not option.tri_value
        value = "" if off else option.str_value.replace("$", "$$").replace("#", r"\#")
        lines.append(f"override {PREFIX}{option.name} := {value}\n")
    return "".join(lines)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", required=True)
    parser.add_argument("--output", required=True, type=Path, help="the build directory")
    parser.add_argument("--app", type=Path, help="the app's directory")
    parser.add_argument("--prefer", action="append", default=[], metavar="NAME",
                        help="turn this option on if the board allows it")
    parser.add_argument("action", choices=("generate", "menuconfig", "defconfig"))
    parser.add_argument("overrides", nargs="*", metavar="CONFIG_X=value")
    return parser.parse_args()


def load(arguments: argparse.Namespace, saved: Path) -> kconfiglib.Kconfig:
    # Kconfiglib takes its settings from the environment, which may be set up for another project.
    for name in ("srctree", PREFIX, "KCONFIG_AUTOHEADER_HEADER", "KCONFIG_CONFIG_HEADER"):
        os.environ.pop(name, None)
    os.environ.update(BOARD=arguments.board, KCONFIG_CONFIG=str(saved))
    kconfig = kconfiglib.Kconfig("Kconfig")
    kconfig.warn = False  # apply() explains the same things better

    if saved.exists() and arguments.action != "defconfig":
        load_saved(kconfig, saved, arguments.board)
    else:
        apply(kconfig, read_settings(Path("boards", arguments.board, "defconfig")))
    for name in arguments.prefer:
        kconfig.syms[name].set_value("y")
    if arguments.app and (arguments.app / "app.config").exists():
        apply(kconfig, read_settings(arguments.app / "app.config"))
    overrides: Requests = {}
    for override in arguments.overrides:
        overrides.update(parse_setting(override, "make line"))
    apply(kconfig, overrides)
    check_board(kconfig, arguments.board)
    warn_of_environment(kconfig, overrides)
    return kconfig


def main() -> None:
    arguments = parse_arguments()
    saved = arguments.output / ".config"
    kconfig = load(arguments, saved)
    arguments.output.mkdir(parents=True, exist_ok=True)
    if arguments.action == "generate":
        header, fragment = arguments.output / "config.h", arguments.output / "config.mk"
        check_replaceable(header)
        check_replaceable(fragment)
        # Left untouched if nothing changed, so that nothing is rebuilt.
        kconfig.write_autoconf(str(header))
        fragment.write_text(make_fragment(kconfig))
        return
    print(kconfig.write_config(str(saved)))
    if arguments.action == "menuconfig":
        import menuconfig
        menuconfig.menuconfig(kconfig)


if __name__ == "__main__":
    try:
        main()
    except FileExistsError as error:
        sys.exit(f"configure: O={error.filename} is not a directory")
    except (SettingError, kconfiglib.KconfigError, OSError) as error:
        sys.exit(f"configure: {error}")
