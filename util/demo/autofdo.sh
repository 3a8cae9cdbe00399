#!/usr/bin/env bash
# Profiles stb_image on one pair of pictures, and measures three builds of it on another pair.
set -euo pipefail
dir=${1:?usage: autofdo.sh DIR}
profile=$dir/stb-image.afdo

# What GCC 12 turns on with -fauto-profile, apart from the passes that read the profile.
implied='-fgcse-after-reload -fipa-cp-clone -floop-interchange -floop-unroll-and-jam -fpeel-loops
	-fpredictive-commoning -fsplit-loops -ftracer -ftree-loop-distribution -funroll-loops
	-funswitch-loops -fvect-cost-model=dynamic -fversion-loops-for-strides'

# run NAME VARIABLE=VALUE...: builds and runs the app in DIR/NAME.
run() {
	local out=$dir/$1
	shift
	mkdir -p "$out"
	"${MAKE:-make}" --no-print-directory run APP=stb-image BOARD=zynqmp RUNNER=vboard O="$out" \
		TIMEOUT=600 RUN_FLAGS="--totals $out/totals.json" "$@" </dev/null >"$out/make.log"
}

measure() {
	run "$1" OPT="${2//[[:space:]]/ }" STB_SCENE=fractal STB_WIDTH=200
	if [ "$(checksum "$1")" != "$(checksum before)" ]; then
		echo "demo-autofdo: $dir/$1 decoded other pixels than $dir/before" >&2
		exit 1
	fi
}

checksum() {
	grep '^checksum' "$dir/$1/serial.log"
}

# Prints instructions, taken branches and bytes of code.
figures() {
	sed -E 's/.*"instructions": ([0-9]+).*"taken_branches": ([0-9]+).*/\1 \2/' "$dir/$1/totals.json"
	aarch64-linux-gnu-size -A "$dir/$1/firmware.elf" | awk '$1 == ".text" { print $2 }'
}

row() {
	{ figures before; figures "$1"; } | xargs | awk -v name="$2" -v first="${3:-}" '{
		printf "%-28s", name
		for (i = 1; i <= 3; i++)
			printf "%12d %-8s", $(i + 3), first ? "" : sprintf("%+.1f%%", 100 * $(i + 3) / $i - 100)
		print ""
	}' | sed 's/ *$//'
}

echo "1. Decoding a landscape at -O2 on the virtual zynqmp, strobing with preset 4"
run training OPT=-O2 STB_SCENE=landscape STB_WIDTH=256 STB_ROUNDS=3 CONFIG_TRACE_ETM=y \
	CONFIG_TRACE_ETM_AUTOFDO=y CONFIG_TRACE_ETM_PRESET=4 CONFIG_TRACE_ETM_BUFFER_SIZE=0x10000

echo "2. Merging the dumps into $profile"
fwtrace autofdo -e "$dir/training/firmware.elf" -o "$profile" "$dir/training/serial.log"
fwtrace html -e "$dir/training/firmware.elf" -o "$dir/report.html" "$dir/training/serial.log"

echo "3. Decoding a fractal, which was not profiled, before and after"
# Make does not know that the objects depend on the profile.
rm -rf "$dir/after"
measure before -O2
measure after "-O2 -fauto-profile=$profile"
measure control "-O2 $implied"

printf '\n%-28s%12s%21s%21s\n' "" instructions "taken branches" "bytes of code"
row before -O2 first
row after "-O2 -fauto-profile"
row control "its flags, but no profile"
echo
echo "These are counts of the whole run. They are not times: the board models no cache or pipeline."
echo "Open $dir/report.html in a browser to see the profile."
