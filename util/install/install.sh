#!/usr/bin/env bash
# install.sh install|uninstall DESTDIR PREFIX
#
# Installing writes a manifest of the files and directories that it made. So uninstalling needs no
# build, and can remove another release's files.
set -euo pipefail
umask 022

# Not every shell expands the ~ in PREFIX=~/.local.
prefix=$(realpath -ms -- "${3/#\~\//${HOME:-}/}/")
destination=${2/#\~\//${HOME:-}/}
root=${destination%/}${prefix%/}
manifest=share/fwtrace/installed-files

# In the manifest, a directory ends in a slash and comes before its contents.
remove_listed() {
	local files directories directory
	mapfile -t files < <(grep -v '/$' "$root/$manifest" | tac)
	mapfile -t directories < <(grep '/$' "$root/$manifest" | tac)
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
	echo "$manifest"
	find "$1" -type f ! -path "$1/$manifest" -printf '%P\n' | sort
}

# The manifest is copied first, so that an installation that fails half-way can be removed.
copy_listed() {
	local target
	target=$(realpath -- "$root/")
	(cd "$1" && grep -v '/$' "$manifest" |
		xargs -d '\n' cp --parents --remove-destination -t "$target")
}

if [[ $1 == uninstall ]]; then
	if [[ -f $root/$manifest ]]; then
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
[[ ! -f $root/$manifest ]] || remove_listed
list_new_entries "$stage" >"$stage/$manifest"
copy_listed "$stage"
echo "Installed fwtrace in $root/"
