#!/usr/bin/env bash
# stage.sh DIR PREFIX
#
# Copies into DIR the files to be installed under PREFIX. Makefile.mk sets the environment.
set -euo pipefail
umask 022

dir=$(realpath -m "$1")
prefix=$2
here=$(dirname "$0")
read -ra programs <<<"${PROGRAMS:?}"
read -ra headers <<<"${HEADERS:?}"

# copy_tree FROM TO: copies sources, without this tree's build fragments, Kconfig files or output.
copy_tree() {
	mkdir -p "$2"
	(cd "$1" && find . -name build -prune -o -type f ! -name Makefile.mk ! -name lint.mk \
		! -name Kconfig ! -name '.*' ! -name '*~' ! -name '*.log' \
		-exec cp --parents --no-preserve=mode -t "$2" {} +)
}

# man_page NAME COMMAND...
man_page() {
	local name=$1
	shift
	"$@" --help | awk -v name="$name" -v version="${VERSION:?}" -v docs="$prefix/share/doc/fwtrace" \
		-f "$here/man_page.awk" >"$dir/share/man/man1/$name.1"
}

commands_of() {
	"$1" --help | sed -n '/^Commands .*:$/,/^$/s/^  \([^ ]*\).*/\1/p'
}

install_program() {
	local name=${1##*/} command
	install -D -m 755 "$1" "$dir/bin/$name"
	install -D -m 644 "$here/completion.bash" "$dir/share/bash-completion/completions/$name"
	man_page "$name" "$1"
	for command in $(commands_of "$1"); do
		man_page "$name-$command" "$1" "$command"
	done
}

pkg_config_file() {
	cat <<-EOF
		prefix=${prefix// /\\ }
		libdir=\${prefix}/lib
		includedir=\${prefix}/include
		firmwaredir=\${prefix}/share/fwtrace/firmware

		Name: fwtrace
		Description: Reads function records and CoreSight trace from bare-metal firmware
		Version: $VERSION
		Cflags: -I\${includedir}
		Libs: -L\${libdir} -lfwtrace ${LDLIBS:?}
	EOF
}

mkdir -p "$dir/share/man/man1" "$dir/lib/pkgconfig"
for program in "${programs[@]}"; do
	install_program "$program"
done

install -m 644 "${LIBRARY:?}" "$dir/lib"
install -D -m 644 -t "$dir/include/fwtrace" "${headers[@]}"
pkg_config_file >"$dir/lib/pkgconfig/fwtrace.pc"

for part in firmware/trace firmware/coresight examples; do
	copy_tree "$part" "$dir/share/fwtrace/$part"
done
copy_tree docs "$dir/share/doc/fwtrace"

# An integration's Kconfig and Makefile.mk are for the other project's build, so they are kept.
find integrations -name build -prune -o -type f ! -name '.*' ! -name '*~' \
	-exec cp --parents --no-preserve=mode -t "$dir/share/fwtrace" {} +
chmod 755 "$dir"/share/fwtrace/integrations/*/install.sh

# The manual is installed apart from the sources, so the links between the two change.
find "$dir/share/doc/fwtrace" "$dir/share/fwtrace" -name '*.md' -exec sed -Ei \
	-e 's#(\]\((\.\./)+)(examples|integrations)#\1../fwtrace/\3#g' \
	-e 's#(\]\((\.\./)+)docs/#\1../doc/fwtrace/#g' {} +
install -m 644 LICENSE "$dir/share/doc/fwtrace/copyright"
