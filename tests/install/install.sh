#!/bin/sh
# SPDX-License-Identifier: MIT
# Builds a clone of the committed tree, installs and packages it, and deletes it.
# An ordinary user then has only what was installed.
# shellcheck disable=SC2016 # quoted for other shells
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

tree=$(realpath "$(dirname "$0")/../..")
# Outside the tree, which that user may not be let into.
scratch=$(mktemp -d "${TMPDIR:-/tmp}/tycho-install.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
unset TYCHO_DATA_DIR

follows_the_tutorial() {
	git clone -q "file://$tree" "$scratch/clone"
	awk '/^[^ ]/ { in_code = $0 == ".. code-block:: sh"; next } in_code { print substr($0, 5) }' \
		"$scratch/clone/Documentation/tutorial.rst" >tutorial.sh
	commands=$PWD/tutorial.sh
	(cd "$scratch/clone" && sh -e "$commands") >tutorial.log </dev/null
	equal "$(grep -c '^block [0-3] runs on SM ' tutorial.log)" 4
	equal "$(cd "$scratch/clone/build/tutorial" &&
		jq '.device_ns.p50 / 1000 | floor' before.json after.json | xargs)" '9 17'
	equal "$(git -C "$scratch/clone" status --short)" ''
}

build_clone() {
	make -C "$scratch/clone" install deb PREFIX="$scratch/prefix"
	cp "$scratch/clone"/build/deb/*.deb .
	make -C "$scratch/clone" install DESTDIR="$scratch/staged"
	cp "$scratch/clone"/Documentation/examples/saxpy.c* \
		"$scratch/clone/tests/runtime/opencl/client.c" "$scratch"
	rm -rf "$scratch/clone"
	dpkg-deb -x tycho_*.deb "$scratch/deb"
	dpkg-deb -x tycho-dkms_*.deb "$scratch/dkms"
}

# as_user PREFIX SCRIPT: in a new directory, with nothing of our environment.
as_user() (
	home=$(mktemp -d "$scratch/home.XXXXXX")
	cd "$home"
	set -- env -i HOME="$home" PATH="$1/bin:/usr/bin:/bin" \
		PKG_CONFIG_PATH="$1/lib/pkgconfig" LD_LIBRARY_PATH="$1/lib" sh -ec "$2"
	if [ "$(id -u)" -eq 0 ]; then
		chown nobody .
		set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
	fi
	"$@"
)

serves_a_user() {
	as_user "$1" '
		cc ../saxpy.c $(pkg-config --cflags --libs libgpu) -o saxpy
		tycho cc --object ../saxpy.cu -o saxpy.gpu
		tycho vm -- ./saxpy
		tycho vm -- tycho latency --json=latency.json
		jq -e ".load_ok and .device_ns.max > 0" latency.json'
}

# serves_opencl PREFIX ETC: through tycho vm, and then as a machine with the GPU would,
# by the registered name and with no host to compile for it.
serves_opencl() {
	as_user "$1" '
		cc -DCL_TARGET_OPENCL_VERSION=300 ../client.c -lOpenCL -o client
		tycho vm --clock free -- sh -ec "
			./client
			mount -t tmpfs none /sys/class/virtio-ports
			OCL_ICD_VENDORS='"$2"'/OpenCL/vendors ./client 1 -DANOTHER"' >opencl.log
	equal "$(grep -c '^right' opencl.log)" 2
}

registers_opencl_with_the_system() {
	equal "$(cat "$scratch/staged/etc/OpenCL/vendors/tycho.icd")" \
		/usr/local/lib/libtycho-opencl.so.0
	[ -f "$scratch/staged/usr/local/lib/libtycho-opencl.so.0" ]
	equal "$(dpkg-deb -I tycho_*.deb conffiles)" /etc/OpenCL/vendors/tycho.icd
}

has_a_page_for_each_command() {
	tycho --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p' >commands
	grep -qx vm commands
	while read -r command; do
		zgrep -q "^tycho-$command " "$scratch/deb/usr/share/man/man1/tycho-$command.1.gz"
	done <commands
}

# completes WORD...: prints the choices for the last.
completes() {
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_tycho "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' \
		"$scratch/prefix/share/bash-completion/completions/tycho" "$@"
}

completes_commands_and_options() {
	equal "$(completes tycho em)" emulator
	equal "$(completes tycho vm --carr)" --carrier
	equal "$(completes tycho vm --carrier v)" vfio-user
}

# DKMS itself is unpacked too: installing it would bring the host's headers.
dkms_builds() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download dkms
	dpkg-deb -x dkms_*.deb "$scratch/tool"
	headers=$(realpath "$TYCHO_CACHE/guest/headers")
	release=${headers##*linux-headers-}
	source=$(basename "$scratch"/dkms/usr/src/*)
	as_user "$scratch/tool/usr" "
		mkdir tree modules
		fakeroot '$scratch/tool/usr/sbin/dkms' build tycho/${source#tycho-} -k $release \
			--dkmstree \"\$PWD/tree\" --installtree \"\$PWD/modules\" \
			--sourcetree '$scratch/dkms/usr/src' --kernelsourcedir '$scratch/headers' ||
			cat tree/tycho/*/build/make.log
		grep -a 'vermagic=$release' tree/tycho/*/$release/x86_64/module/tycho.ko >/dev/null"
	cmp "$scratch/dkms/lib/firmware/tycho/scheduler.bin" \
		"$scratch/prefix/share/tycho/firmware/tycho/scheduler.bin"
}

cp -a "$TYCHO_CACHE/guest/usr" "$TYCHO_CACHE/guest/headers" "$scratch"
check 'a clone follows the tutorial, and the latency moves as it says' follows_the_tutorial
check 'a clone installs under a prefix, and makes packages' build_clone
check 'a user boots, measures and links from the prefix' serves_a_user "$scratch/prefix"
check 'a user boots, measures and links from the unpacked package' serves_a_user "$scratch/deb/usr"
check 'an OpenCL program runs from the prefix' serves_opencl "$scratch/prefix" "$scratch/prefix/etc"
check 'an OpenCL program runs from the unpacked package' serves_opencl "$scratch/deb/usr" "$scratch/deb/etc"
check 'the default prefix and the package register OpenCL in /etc' registers_opencl_with_the_system
check 'each command has a manual page' has_a_page_for_each_command
check 'bash completes commands and options' completes_commands_and_options
check "DKMS builds the module against the guest's headers" dkms_builds
finish
