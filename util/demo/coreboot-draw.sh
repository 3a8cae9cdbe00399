#!/usr/bin/env bash
# Turns a coreboot boot in DIR into source lines and pictures, showing each command.
set -euo pipefail
cd "${1:?usage: coreboot-draw.sh DIR}"

show() {
	echo "\$ $1"
	bash -eo pipefail -c "$1"
}

ELFS=$(<elfs)
export ELFS
echo
echo "In $1, with ELFS='$ELFS':"
# shellcheck disable=SC2016 # show() expands them
{
	show 'log2dress $ELFS serial.log >dressed.log'
	show 'fwtrace report $ELFS --by stage serial.log'
	show 'fwtrace report $ELFS --top 8 serial.log'
	show 'fwtrace flame $ELFS --title "coreboot on QEMU" -o flame.svg serial.log'
	show 'fwtrace html $ELFS --title "coreboot on QEMU" -o report.html serial.log'
	show 'genprof $ELFS serial.log'
}
show 'gprof ramstage.debug gmon-4-*.out | gprof2dot -e0 -n0 | dot -Tpng -o output.png'
echo
echo "The whole boot is $1/flame.svg, and ramstage's call graph is $1/output.png."
echo "To look around in all of it, open $1/report.html in a browser."
