#!/usr/bin/env bash
# Debian 12 has no gprof2dot. Unless it is on PATH, this puts it in DIR/bin, with micromamba if
# there is one, and else with pipx. Failing to install it is an error only in CI.
set -euo pipefail

dir=${1:?usage: gprof2dot.sh DIR}
if command -v gprof2dot >/dev/null || [ -x "$dir/bin/gprof2dot" ]; then
	exit 0
fi
mkdir -p "$dir/bin"

from_pipx() {
	{ command -v pipx >/dev/null || "$(dirname "$0")/packages.sh" pipx; } &&
		PIP_RETRIES=1 PIPX_HOME="$dir/pipx" PIPX_BIN_DIR="$dir/bin" pipx install gprof2dot
}

from_conda_forge() {
	command -v micromamba >/dev/null &&
		micromamba create -q -y -p "$dir/conda" -c conda-forge gprof2dot &&
		ln -sf "$dir/conda/bin/gprof2dot" "$dir/bin/gprof2dot"
}

if [ "${NO_INSTALL:-0}" != 0 ]; then
	echo "setup: gprof2dot is missing, and NO_INSTALL is set" >&2
elif { from_conda_forge || from_pipx; } >"$dir/gprof2dot.log" 2>&1; then
	echo "setup: installed gprof2dot in $dir/bin" >&2
	exit 0
else
	echo "setup: gprof2dot is missing, and neither micromamba nor pipx could install it" >&2
	cat "$dir/gprof2dot.log" >&2
fi
[ "${CI:-false}" != true ]
