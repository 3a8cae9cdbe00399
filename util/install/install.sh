#!/usr/bin/env bash
# install.sh install|uninstall DESTDIR PREFIX
#
# An installation lists the files and directories that it made. So uninstalling needs no build, and
# works on another release's files.
set -euo pipefail
umask 022

# Not every shell expands the ~ in PREFIX=~/.local.
prefix=$(realpath -ms -- "${3/#\~\//${HOME:-}/}/")
destination=${2/#\~\//${HOME:-}/}
root=${destination%/}${prefix%/}
list=share/fwtrace/installed-files

# Directories end in a slash, and come before what is in them.
remove_listed() {
	local files directories directory
	mapfile -t files < <(grep -v '/$' "$root/$list" | tac)
	mapfile -t directories < <(grep '/$' "$root/$list" | tac)
	rm -f -- "${files[@]/#/"$root/"}"
	for directory in "${directories[@]}"; do
		[[ ! -d $root/$directory ]] || rmdir --ignore-fail-on-non-empty -- "$root/$directory"
	done
}

list_new_entries() {
	local entry
	while read -r entry; do
		[[ -d $root/$entry ]] || echo "$entry/"
	done < <(find "$1" -mindepth 1 -type d -printf '%P\n' | sort)
	echo "$list"
	find "$1" -type f ! -path "$1/$list" -printf '%P\n' | sort
}

# The list goes first, so that an installation that fails half-way can be removed.
copy_listed() {
	local target
	target=$(realpath -- "$root/")
	(cd "$1" && grep -v '/$' "$list" | xargs -d '\n' cp --parents --remove-destination -t "$target")
}

if [[ $1 == uninstall ]]; then
	if [[ -f $root/$list ]]; then
		remove_listed
		echo "Removed fwtrace from $root/"
	else
		echo "fwtrace is not installed in $root/; give the same PREFIX as to make install." >&2
	fi
	exit 0
fi

if ! mkdir -p -- "$root/" || [[ ! -w $root/ ]]; then
	echo "install: cannot write to $root/: use sudo, or a PREFIX such as ~/.local" >&2
	exit 1
fi
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
"$(dirname "$0")/stage.sh" "$stage" "${prefix%/}"
[[ ! -f $root/$list ]] || remove_listed
list_new_entries "$stage" >"$stage/$list"
copy_listed "$stage"
echo "Installed fwtrace in $root/"
