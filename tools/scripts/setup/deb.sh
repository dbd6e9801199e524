#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: deb.sh DIRECTORY
# From the top of a built tree, makes the packages tycho and tycho-dkms.
set -eu

version=$(build/bin/tycho --version | cut -d ' ' -f 2)
mkdir -p "$1"
output=$(realpath "$1")
work=$output/partial

# What the programs and libraries of a package link to.
library_dependencies() (
	mkdir "$work/debian"
	cd "$work"
	touch debian/control
	find "$1/usr/bin" "$1/usr/lib" "$1/usr/libexec" -type f \( -perm -u+x -o -name '*.so*' \) -print0 |
		xargs -0 dpkg-shlibdeps -O --ignore-missing-info --warnings=0 \
			-l"$1/usr/lib" -xtycho | sed 's/^shlibs:Depends=//'
)

# package NAME ARCHITECTURE, with its other control fields on standard input
package() {
	root=$work/$1
	mkdir -p "$root/usr/share/doc/$1"
	cat tools/scripts/setup/copyright.txt LICENSE* >"$root/usr/share/doc/$1/copyright"
	gzip -9n <CHANGELOG.md >"$root/usr/share/doc/$1/changelog.gz"
	fields=$(cat)
	cat >"$root/DEBIAN/control" <<-END
		Package: $1
		Version: $version
		Architecture: $2
		Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
		Installed-Size: $(du -sk "$root" | cut -f 1)
		Priority: optional
		$fields
	END
	dpkg-deb --root-owner-group -Zzstd -z3 --build "$root" "$output" >&2
}

# dkms_script NAME, with the commands on standard input
dkms_script() {
	printf '#!/bin/sh\nset -e\n%s\n' "$(cat)" >"$work/tycho-dkms/DEBIAN/$1"
	chmod +x "$work/tycho-dkms/DEBIAN/$1"
}

umask 022
rm -rf "$work"
mkdir -p "$work/tycho/DEBIAN" "$work/tycho-dkms/DEBIAN" "$work/tycho-dkms/usr" \
	"$work/tycho-dkms/lib"
tools/scripts/setup/install.sh "$work/tycho/usr" >/dev/null
tools/scripts/setup/register.sh "$work/tycho/etc"
echo /etc/OpenCL/vendors/tycho.icd >"$work/tycho/DEBIAN/conffiles"
gzip -9n "$work"/tycho/usr/share/man/man1/*
mv "$work/tycho/usr/src" "$work/tycho-dkms/usr"
cp -r "$work/tycho/usr/share/tycho/firmware" "$work/tycho-dkms/lib"

echo 'activate-noawait ldconfig' >"$work/tycho/DEBIAN/triggers"
libraries=$(library_dependencies tycho)
package tycho "$(dpkg --print-architecture)" <<-END
	Section: devel
	Depends: $libraries, qemu-system-x86, clang-22, libclc-22, libomp5, libbpf-dev
	Recommends: gcc, libdrm-dev, libelf-dev, pahole, pkgconf, ocl-icd-libopencl1, libvulkan1, libgl1-mesa-dri, libegl-mesa0
	Suggests: tycho-dkms
	Provides: opencl-icd, vulkan-icd
	Description: open GPU for research and teaching
	 The emulator, a guest to boot it in, the compiler, libgpu, the CUDA library,
	 the OpenCL platform, the Vulkan driver and the tools. It leaves the host's
	 kernel alone.
END

dkms_script postinst <<-END
	[ "\$1" != configure ] || /usr/lib/dkms/common.postinst tycho $version /usr/share/tycho-dkms '' "\${2:-}"
END
dkms_script prerm <<-END
	[ -z "\$(dkms status -m tycho -v $version)" ] || dkms remove -m tycho -v $version --all
END
package tycho-dkms all <<-END
	Section: kernel
	Depends: dkms, pahole
	Description: driver and firmware for the Tycho GPU
	 For a machine or guest that has the device. DKMS builds the module for
	 Linux 6.12 and later.
END
rm -rf "$work"
