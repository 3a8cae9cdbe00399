#!/usr/bin/env bash
# install.sh COREBOOT_TREE: adds CONFIG_TRACE to a coreboot tree. Run it again to update the tracer.
set -euo pipefail

here=$(dirname "$(realpath -- "$0")")
tree=${1:?usage: install.sh COREBOOT_TREE}
port=src/drivers/fwtrace

# shellcheck source=integrations/install-common.sh
. "$here/../install-common.sh"

if [ -f "$tree/Makefile.mk" ]; then
	fragment=Makefile.mk
elif [ -f "$tree/Makefile.inc" ]; then
	fragment=Makefile.inc
else
	fail "$tree: not a coreboot tree: it has neither Makefile.mk nor Makefile.inc"
fi

header="#include <${port#src/}/stage.h>"
edits=(
	src/Kconfig a '^menu "Debugging"' "source \"$port/Kconfig.debug\""
	src/console/init.c a '^#include <console/console.h>' "$header"
	src/console/init.c a '^\sconsole_hw_init();' '\\ttrace_console_ready();'
	src/console/printk.c a '^#include <console/console.h>' "$header"
	src/console/printk.c a '^\s\stimer_monotonic_get(&mt_start);' '\\ttrace_printk_begin();'
	src/console/printk.c i '^\sif (TRACK_CONSOLE_TIME && boot_cpu()) {' '\\ttrace_printk_end();'
	src/console/printk.c i '^void do_putchar(' '__attribute__((no_instrument_function))'
	src/lib/hardwaremain.c a '^#include <console/console.h>' "$header"
	src/lib/hardwaremain.c i '^\sramstage_adainit();' '\\ttrace_stage_start();'
	src/console/die.c a '^#include <console/console.h>' "$header"
	src/console/die.c i '^\sdie_notify();' '\\ttrace_stage_end();'
	src/lib/prog_ops.c a '^#include <program_loading.h>' "$header"
	src/lib/prog_ops.c i '^\splatform_prog_run(prog);' '\\ttrace_stage_end();'
)

if grep -qx 'config TRACE' "$tree/src/Kconfig" 2>/dev/null; then
	fail "$tree/src/Kconfig: this tree still has coreboot's own CONFIG_TRACE; use 4.15 or later"
fi
add_lines "$tree" "${edits[@]}"

copy_runtime "$tree/$port/runtime"
cp -p "$here"/port/{Kconfig.debug,*.[ch]} "$tree/$port"
cp -p "$here/port/Makefile.mk" "$tree/$port/$fragment"
echo "Added $tree/$port. In make menuconfig, turn on Debugging > Trace function calls."
