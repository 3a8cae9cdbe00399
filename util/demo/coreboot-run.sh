#!/usr/bin/env bash
# coreboot-run.sh ROM LOG [QEMU_OPTION...]
#
# Boots a ROM that coreboot-boot.sh built under QEMU, and saves its console.
set -euo pipefail

usage='usage: coreboot-run.sh ROM LOG [QEMU_OPTION...]'
rom=${1:?$usage}
log=${2:?$usage}

# The payload writes 16 to QEMU's isa-debug-exit device.
payload_status=$((2 * 16 + 1))

# With -icount an instruction takes 1 ns, so a boot is the same on any host at any load.
status=0
timeout 300 qemu-system-i386 -M pc -m 256 -display none -monitor none -nic none -no-reboot \
	-icount shift=0,sleep=off -rtc clock=vm,base=2020-01-01 -device isa-debug-exit,iobase=0xf4 \
	-serial stdio -bios "$rom" "${@:3}" </dev/null >"$log" || status=$?
if [ "$status" != "$payload_status" ]; then
	echo "coreboot-run.sh: the boot did not reach its payload: see $log" >&2
	exit 1
fi
