# shellcheck shell=bash
# What the install.sh scripts share.

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

check_line() {
	[ -f "$1" ] || fail "$1: there is no such file; nothing was changed"
	[ "$(grep -c -- "$3" "$1")" = 1 ] ||
		fail "$1: expected one line that matches '$3'; nothing was changed"
}

# Text that is there already is known by its first indented line, or else by the whole of it.
add_line() {
	local mark=${4#*\\t}

	grep -qF -- "${mark%%\\n*}" "$1" || sed -i "\\|$3|$2 $4" "$1"
}

# add_lines TREE EDIT...: makes all the edits or none. Each is four words: a file, sed's command to
# add before (i) or after (a) a line, a pattern for that line, and the text to add.
add_lines() {
	local root=$1 words=("${@:2}") step i

	for step in check_line add_line; do
		for ((i = 0; i < ${#words[@]}; i += 4)); do
			"$step" "$root/${words[i]}" "${words[@]:i+1:3}"
		done
	done
}

copy_runtime() {
	mkdir -p "$1"
	rm -f "$1"/fwtrace*.[ch]
	cp -p "$(dirname "${BASH_SOURCE[0]}")"/../firmware/trace/fwtrace*.[ch] "$1"
}
