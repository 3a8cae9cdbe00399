#!/usr/bin/env bash
# Turns DIR/serial.log into source lines and call graphs, showing each command.
set -euo pipefail
cd "${1:?usage: draw.sh DIR}"

show() {
	echo "\$ $1"
	bash -eo pipefail -c "$1"
}

echo
echo "In $1:"
show 'log2dress -e firmware.elf serial.log >dressed.log'
show 'fwtrace report -e firmware.elf --top 8 serial.log'
show 'fwtrace graph -e firmware.elf -o graph.png serial.log'
show 'fwtrace html -e firmware.elf -o report.html serial.log'
show 'genprof serial.log'
if command -v gprof2dot >/dev/null; then
	show 'gprof firmware.elf | gprof2dot -e0 -n0 | dot -Tpng -o output.png'
else
	echo "There is no gprof2dot here, so output.png is drawn by fwtrace graph too."
	cp graph.png output.png
fi
echo
echo "The call graph is $1/output.png, and fwtrace's own drawing of it is $1/graph.png."
echo "To look around in all of it, open $1/report.html in a browser."
