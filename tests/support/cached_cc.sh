#!/usr/bin/env bash
# The tests build a few hundred images of mostly the same files, each in a directory of its own.
# With config.h spelled as -D flags, ccache sees that, whatever the directory and the options.
arguments=()
while [ $# -gt 0 ]; do
	if [ "$1" = -include ] && [[ $2 == */config.h ]]; then
		while read -r directive name value; do
			[ "$directive" != '#define' ] || arguments+=("-D$name=$value")
		done <"$2"
		shift
	else
		arguments+=("$1")
	fi
	shift
done
exec ccache "${arguments[@]}"
