#!/usr/bin/env bash
# u-boot-build.sh TREE OUTPUT [CONFIG_X=value | MAKE_VARIABLE=value]...
#
# Builds a trimmed qemu_arm64 in OUTPUT. It has no driver that waits, since the calls that a wait
# makes would depend on the tracer's speed.
set -euo pipefail
tree=$1 out=$2
shift 2

config=(CONFIG_ARM=y CONFIG_ARCH_QEMU=y CONFIG_POSITION_INDEPENDENT=y CONFIG_NR_DRAM_BANKS=1
	CONFIG_SYS_MALLOC_LEN=0x1000000 CONFIG_SYS_LOAD_ADDR=0x40200000
	CONFIG_HAS_CUSTOM_SYS_INIT_SP_ADDR=y CONFIG_CUSTOM_SYS_INIT_SP_ADDR=0x40200000
	'CONFIG_DEFAULT_DEVICE_TREE="qemu-arm64"' CONFIG_DEBUG_UART=y CONFIG_DEBUG_UART_PL011=y
	CONFIG_DEBUG_UART_BASE=0x9000000 CONFIG_DEBUG_UART_CLOCK=0 CONFIG_DEBUG_UART_SHIFT=2
	CONFIG_HUSH_PARSER=y CONFIG_BOOTDELAY=-2 CONFIG_USE_BOOTCOMMAND=y
	'CONFIG_BOOTCOMMAND="echo booted"' CONFIG_SYSRESET=y CONFIG_SYSRESET_PSCI=y)
for off in VIDEO USB EFI_LOADER NET VIRTIO_NET MMC BOOTSTD EXAMPLES DISPLAY_CPUINFO DISPLAY_BOARDINFO \
	GZIP CMD_{TRACE,ELF,FDT,LOADB,LOADS,MEMORY,XIMG,UNZIP,LZMADEC,BOOTI,DM}; do
	config+=("# CONFIG_$off is not set")
done
variables=()
for word; do
	case $word in
	CONFIG_*) config+=("$word") ;;
	*) variables+=("$word") ;;
	esac
done

# Of the host tools, the image needs only this one.
# shellcheck disable=SC2016 # make expands it
printf '%s\n' 'hostprogs-y := relocate-rela' 'always := relocate-rela' \
	'HOST_EXTRACFLAGS += -idirafter $(srctree)/include -DUSE_HOSTCC' >"$tree/tools/Makefile"
mkdir -p "$out"
printf '%s\n' "${config[@]}" >"$out/.config"
for target in olddefconfig u-boot-nodtb.bin; do
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS SOURCE_DATE_EPOCH=0 CCACHE_BASEDIR="$(dirname "$out")" \
		make -s -j"$(nproc)" -C "$tree" O="$out" CROSS_COMPILE=aarch64-linux-gnu- DTC=dtc \
		CC='ccache aarch64-linux-gnu-gcc' HOSTCC='ccache gcc' "${variables[@]}" "$target"
done
