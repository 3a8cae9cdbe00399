#!/bin/bash
# run.sh LOG SECONDS EMULATOR [ARGUMENT...]
#
# Runs an emulator whose standard input and output are the board's console, shows the console and
# saves it in LOG. An image ends by printing its exit status and halting, as it would on a board.
set -u
export LC_ALL=C
ulimit -c 0 # QEMU aborts when a Cortex-M locks up

log=$1
seconds=$2
shift 2
end_line='^firmware: exit status -?[0-9]+$'
qemu_chatter='terminating on signal|no active timers|has no peer|audiodev default'

fail() {
	echo "run: $*" >&2
	exit 1
}

follow_log() {
	tail -c +1 -f -s 0.02 --pid="$emulator" "$log"
}

# QEMU's UARTs drop what arrives before the image has set them up. So input waits for the image's
# first output, or for ten seconds if it starts by listening.
delay_input() {
	for _ in {1..500}; do
		[[ -s $log ]] && break
		sleep 0.02
	done
	exec cat
}

[[ $seconds =~ ^[0-9]+(\.[0-9]+)?$ ]] || fail "TIMEOUT=$seconds is not a number of seconds"
command -v "$1" >/dev/null || fail "$1 is not installed: util/setup/packages.sh firmware installs it"
: >"$log" || exit 1

on_qemu=false
[[ ${1##*/} == qemu-* ]] && on_qemu=true
feeder=
if $on_qemu && [[ ! -t 0 ]]; then
	exec < <(delay_input 2>/dev/null)
	feeder=$!
fi

# The emulator writes to the file itself. A pipe could fill, and that would change the guest's timing.
timeout --foreground -k 2 "$seconds" "$@" <&0 >"$log" \
	2> >(grep --line-buffered -Ev "$qemu_chatter" >&2) &
emulator=$!
trap 'kill "$emulator" ${feeder:+"$feeder"} 2>/dev/null' EXIT
follow_log &

# The virtual board stops by itself when the image halts. QEMU has to be killed.
{
	if $on_qemu && grep -qaE "$end_line" < <(follow_log); then
		kill "$emulator"
	fi
	wait "$emulator"
	emulator_status=$?
} 2>/dev/null
trap - EXIT
[[ -z $feeder ]] || kill "$feeder" 2>/dev/null
wait

ending=$(grep -aE "$end_line" "$log" | tail -n 1)
if [[ -z $ending ]]; then
	((emulator_status == 124 || emulator_status == 137)) &&
		fail "the image hung: it had not finished after $seconds s (TIMEOUT= sets the limit)"
	fail "${1##*/} stopped with status $emulator_status before the image had finished"
fi

status=${ending##* }
fault=$(tail -n 2 "$log" | sed -n 's/^firmware: fault: //p')
[[ -z $fault ]] || fail "the image faulted: $fault"
((status == 0)) || fail "the image exited with status $status"
((emulator_status == 0)) || fail "${1##*/} stopped with status $emulator_status"
