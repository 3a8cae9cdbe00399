#!/usr/bin/env bash
# rtos-run.sh DIRECTORY
#
# Runs the FreeRTOS example's firmware.elf under QEMU, and leaves serial.log beside it.
set -euo pipefail

"$(dirname "$0")/../../firmware/scripts/run.sh" "$1/serial.log" 200 qemu-system-arm -M mps2-an385 \
	-display none -monitor none -nic none -serial stdio -icount shift=6,sleep=off \
	-kernel "$1/firmware.elf" </dev/null >/dev/null
