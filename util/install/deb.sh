#!/usr/bin/env bash
# deb.sh DIR: builds DIR/fwtrace_VERSION_ARCHITECTURE.deb. Makefile.mk sets the environment.
set -euo pipefail
umask 022

if ! command -v dpkg-shlibdeps >/dev/null; then
	echo "deb: dpkg-shlibdeps is missing: install dpkg-dev" >&2
	exit 1
fi
architecture=$(dpkg --print-architecture)
package=$1/fwtrace_${VERSION:?}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/fwtrace

"$(dirname "$0")/stage.sh" "$tree/usr" /usr
strip "$tree"/usr/bin/*
strip --strip-debug "$tree"/usr/lib/*.a
gzip -9n "$tree"/usr/share/man/man1/*

# dpkg-shlibdeps needs a debian/control file, as in a source package.
mkdir "$tree/DEBIAN"
printf 'Source: fwtrace\n\nPackage: fwtrace\nArchitecture: any\n' >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$tree"/usr/bin/*)

(cd "$tree" && find usr -type f -exec md5sum {} + | sort -k 2) >"$tree/DEBIAN/md5sums"
cat >"$tree/DEBIAN/control" <<EOF
Package: fwtrace
Version: $VERSION
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The fwtrace authors} <${DEBEMAIL:-fwtrace@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, graphviz
Recommends: binutils, fonts-dejavu-core, libdw-dev, libelf-dev, libiberty-dev, libinih-dev, liblz4-dev, zlib1g-dev
Suggests: bash-completion, gcc-arm-none-eabi, pkg-config, qemu-system-arm
Section: devel
Priority: optional
Description: tracing for bare-metal firmware, over a serial cable
 Shows what firmware ran, who called it and where the time went, from
 compiler-instrumented function records or from the chip's CoreSight trace.
 .
 This package has the host tools, a virtual board, libfwtrace, and the sources
 of the runtime to build into firmware.
EOF
dpkg-deb --root-owner-group --build "$tree" "$work/fwtrace.deb" >/dev/null
mv "$work/fwtrace.deb" "$package"
echo "Built $package"
