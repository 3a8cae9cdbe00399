#!/usr/bin/env bash
# install.sh U_BOOT_TREE: adds CONFIG_FWTRACE to a U-Boot tree. Run it again to update the tracer.
set -euo pipefail

here=$(dirname "$(realpath -- "$0")")
tree=${1:?usage: install.sh U_BOOT_TREE}
port=lib/fwtrace

# shellcheck source=integrations/install-common.sh
. "$here/../install-common.sh"

[ -f "$tree/common/board_f.c" ] || fail "$tree: not a U-Boot tree: it has no common/board_f.c"

header='#include <fwtrace_boot.h>'
if_traced='#if CONFIG_IS_ENABLED(FWTRACE)\n\t'
# The table of initcalls has become a function that calls them.
reserve=('^\sreserve_trace,' '\\tFWTRACE_BOOT_RESERVE')
if grep -q 'INITCALL(reserve_trace)' "$tree/common/board_f.c"; then
	reserve=('^\sINITCALL(reserve_trace);' "${if_traced}INITCALL(fwtrace_boot_reserve);\n#endif")
fi
# shellcheck disable=SC2016 # make expands them
edits=(
	arch/arm/Kconfig.debug a '^menu "ARM debug"' "source \"$port/Kconfig\""
	config.mk i '^ifdef FTRACE' "include \$(srctree)/$port/config.mk"
	lib/Makefile i '^obj-$(CONFIG_EFI_LOADER) += efi_loader/' 'obj-$(CONFIG_FWTRACE) += fwtrace/'
	arch/arm/cpu/armv8/start.S a '^reset:' "${if_traced}msr tpidr_el0, xzr\n#endif"
	arch/arm/lib/crt0_64.S i '^\s/\* call board_init_r(' "${if_traced}bl fwtrace_relocated\n#endif"
	common/board_f.c a '^#include <init.h>' "$header"
	common/board_f.c i '^\sgd->flags = boot_flags;' '\\tFWTRACE_BOOT_START();'
	common/board_f.c a "${reserve[@]}"
	common/main.c a '^#include <cli.h>' "$header"
	common/main.c i '^\scli_loop();' '\\tfwtrace_boot_end();'
	arch/arm/cpu/armv8/cpu.c a '^#include <cpu_func.h>' "$header"
	arch/arm/cpu/armv8/cpu.c i '^\sboard_cleanup_before_linux();' '\\tfwtrace_boot_end();'
	lib/hang.c a '^#include <hang.h>' "$header"
	lib/hang.c i '^\sbootstage_error(' '\\tfwtrace_boot_end();'
)
add_lines "$tree" "${edits[@]}"

copy_runtime "$tree/$port/runtime"
cp -p "$here"/port/{Kconfig,Makefile,config.mk,options.h,port.c} "$tree/$port"
cp -p "$here/port/fwtrace_boot.h" "$tree/include"
echo "Added $tree/$port. In make menuconfig, see ARM architecture > ARM debug."
