#!/usr/bin/env bash
# debian-source.sh CACHE PACKAGE [SUITE]
#
# Unpacks a Debian source package in CACHE, unless it is there already, and prints its directory.
# It comes from this machine's own Debian mirror, through a private list of deb-src entries, so it
# needs no root and leaves the machine's apt state alone. SUITE defaults to the machine's release.
# The exit status is 69 if the package cannot be had.
set -euo pipefail

cache=$(realpath -m -- "${1:?usage: debian-source.sh CACHE PACKAGE [SUITE]}")
package=${2:?usage: debian-source.sh CACHE PACKAGE [SUITE]}
suite=${3:-}
tree=$cache/$package${suite:+-$suite}

unavailable() {
	echo "setup: cannot get Debian's source of $package: $*" >&2
	exit 69
}

fetch() {
	local mirror release
	for tool in apt-get dpkg-source; do
		command -v "$tool" >/dev/null || unavailable "there is no $tool here"
	done
	# shellcheck disable=SC1091
	release=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
		"Release: $release" 'Component: main' | sed -n 1p)
	[ -n "$mirror" ] || unavailable "apt has no source for $release main"

	work=$(mktemp -d "$cache/fetch.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work/lists/partial" "$work/none"
	echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"$mirror ${suite:-$release} main" >"$work/sources.list"

	local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list"
		-o "Dir::Etc::SourceParts=$work/none" -o "Dir::State::Lists=$work/lists"
		-o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
	(cd "$work" && "${apt[@]}" update --error-on=any &&
		"${apt[@]}" source --download-only --only-source "$package" &&
		dpkg-source -x ./*.dsc tree) >"$work/log" 2>&1 ||
		unavailable "$(tail -n 3 "$work/log")"
	mv "$work/tree" "$tree"
}

mkdir -p "$cache"
exec 9>"$tree.lock"
flock 9
[ -d "$tree" ] || fetch
echo "$tree"
