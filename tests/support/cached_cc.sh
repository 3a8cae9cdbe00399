#!/bin/sh
# The tests build a few hundred images of mostly the same files, each in a directory of its own.
# With config.h spelled as -D flags, ccache sees that, whatever the directory and the options.
# It runs for every file, so it is written for the shell that starts fastest.
previous=
for argument; do
	shift
	case $previous:$argument in
	-include:*/config.h)
		while read -r directive name value; do
			[ "$directive" != '#define' ] || set -- "$@" "-D$name=$value"
		done <"$argument"
		;;
	-include:*) set -- "$@" -include "$argument" ;;
	*:-include) ;;
	*) set -- "$@" "$argument" ;;
	esac
	previous=$argument
done
exec ccache "$@"
