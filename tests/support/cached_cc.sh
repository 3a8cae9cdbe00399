#!/bin/sh
# The tests build over a hundred images of mostly the same files, each in a directory of its own.
# For ccache to see that, config.h is spelled as -D flags, and options that a later one overrides
# are left out. This runs for every file, so it is written for the shell that starts fastest.
set -f
newline='
'
kept='' options='' previous='' level='' lto=''
for argument; do
	case $previous:$argument in
	-include:*/config.h)
		while read -r directive name value; do
			[ "$directive" != '#define' ] || options=$options$newline-D$name=$value
		done <"$argument"
		;;
	-include:*) kept=$kept$newline-include$newline$argument ;;
	*:-include) ;;
	*:-O*) level=$argument ;;
	*:-flto) lto=$argument ;;
	*:-fno-lto) lto='' kept=$kept$newline$argument ;;
	# These read no option, as tests/firmware/coresight/test_drop_in.py checks.
	-c:firmware/coresight/*) options='' kept=$kept$newline$argument ;;
	*) kept=$kept$newline$argument ;;
	esac
	previous=$argument
done
IFS=$newline
# shellcheck disable=SC2086 # split at newlines
exec ccache $kept $options $level $lto
