#!/bin/bash
# etm.sh DIRECTORY: decodes the serial.log and firmware.elf there, showing each command.
set -euo pipefail
cd "$1"

step() {
	printf '\n== %s\n' "$1"
}

show() {
	echo "\$ $*"
	"$@"
}

step "The console of the virtual board, which is a model and not silicon"
awk '/^~[DYZ]/ && ++lines > 3 { next }
	/^~E0100/ && lines > 3 { print "... " lines - 3 " more lines of trace ..." }
	{ print }' serial.log

step "What the log holds"
show fwtrace info -e firmware.elf serial.log

step "Every instruction; the first of main(), or the oldest that the buffer kept"
show fwtrace flow -e firmware.elf -o flow.txt serial.log
grep -m 1 -A 11 ' main+' flow.txt || head -n 12 flow.txt

step "Where the instructions went"
show fwtrace report -e firmware.elf --top 10 serial.log

step "The call graph of firmware that was not instrumented"
show fwtrace graph -e firmware.elf -o graph.png serial.log

step "All of it in one page, with the cost and coverage of each source line"
show fwtrace html -e firmware.elf -o report.html serial.log

printf '\nIn %s: serial.log, firmware.elf, flow.txt, graph.png and report.html\n' "$1"
