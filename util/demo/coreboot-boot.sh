#!/usr/bin/env bash
# coreboot-boot.sh SOURCE DIR NAME [CONFIG_X=value...]
#
# Copies coreboot's source to DIR/tree, adds the tracer, builds it for QEMU and boots it. Leaves
# serial.log and the four stages' ELF files in DIR/NAME, with the options that name them in elfs.
set -euo pipefail

usage='usage: coreboot-boot.sh SOURCE DIR NAME [CONFIG_X=value...]'
source=${1:?$usage}
dir=$(realpath -m -- "${2:?$usage}")
name=${3:?$usage}
shift 3
tree=$dir/tree
out=$dir/$name

mkdir -p "$out"
if [ ! -d "$tree" ]; then
	cp -aT "$source" "$tree.partial"
	mv "$tree.partial" "$tree"
fi
"$(dirname "$0")/../../integrations/coreboot/install.sh" "$tree" >/dev/null

# The payload ends the run, through QEMU's isa-debug-exit device.
if [ ! -f "$tree/payload.elf" ]; then
	# shellcheck disable=SC2016
	echo '.globl _start; _start: mov $16, %al; out %al, $0xf4' | gcc -m32 -nostdlib -static \
		-Wl,-Ttext=0x100000,-n,--build-id=none -x assembler - -o "$tree/payload.elf"
fi

printf '%s\n' CONFIG_VENDOR_EMULATION=y CONFIG_BOARD_EMULATION_QEMU_X86_I440FX=y \
	CONFIG_COREBOOT_ROMSIZE_KB_512=y CONFIG_ANY_TOOLCHAIN=y CONFIG_PAYLOAD_ELF=y \
	'CONFIG_PAYLOAD_FILE="payload.elf"' "$@" >"$tree/$name.config"

# Debian's GCC is newer than this coreboot, and warns of its code. Nothing is to be downloaded, and
# the tree is not to be taken for part of a Git repository around it.
build() {
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS GIT_CEILING_DIRECTORIES="$dir" make -C "$tree" \
		CONFIG_WARNINGS_ARE_ERRORS=n UPDATED_SUBMODULES=1 BUILD_TIMELESS=1 \
		DOTCONFIG="$name.config" obj="build-$name" objutil=build/util "$@"
}

echo "  MAKE    $tree ($name)"
if ! { build olddefconfig && build -j"$(nproc)"; } >"$out/build.log" 2>&1; then
	tail -n 20 "$out/build.log" >&2
	exit 1
fi
stages=(bootblock romstage postcar ramstage)
for stage in "${stages[@]}"; do
	cp "$tree/build-$name/cbfs/fallback/$stage.debug" "$out"
done
printf -- '-e %s.debug ' "${stages[@]}" >"$out/elfs"

echo "  RUN     $tree/build-$name/coreboot.rom"
"$(dirname "$0")/coreboot-run.sh" "$tree/build-$name/coreboot.rom" "$out/serial.log"
