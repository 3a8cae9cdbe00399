#!/usr/bin/env bash
# Installs the Debian packages of the named groups (see packages.txt) that are missing.
# With NO_INSTALL=1 it only lists them, and fails if there are any.
set -euo pipefail

wanted=()
while read -r group names; do
	if [[ " $* " == *" $group "* ]]; then
		read -ra row <<<"$names"
		wanted+=("${row[@]}")
	fi
done <"$(dirname "$0")/packages.txt"

if ! command -v dpkg-query >/dev/null; then
	echo "setup: this is not Debian; make sure that you have the like of: ${wanted[*]}" >&2
	exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
missing=()
for name in "${wanted[@]}"; do
	grep -qxF "$name" <<<"$installed" || missing+=("$name")
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "setup: missing packages: ${missing[*]}" >&2
if [ "${NO_INSTALL:-0}" != 0 ]; then
	echo "setup: NO_INSTALL is set; install them with apt-get and run this again" >&2
	exit 1
fi

as_root=()
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "setup: there is no sudo here; install them as root and run this again" >&2
		exit 1
	fi
	as_root=(sudo)
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends "${missing[@]}"
