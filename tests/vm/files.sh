#!/bin/sh
# SPDX-License-Identifier: MIT
# What the guest sees of the host's files, from an installed tycho.
# shellcheck disable=SC2016 # quoted for the guest's shell

# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

# Everybody can reach this, wherever the checkout is.
outside=$(mktemp -d /tmp/tycho-test.XXXXXX) || exit
trap 'rm -rf "$outside"' EXIT
trap 'exit 1' HUP INT TERM
chmod 777 "$outside"
prefix="$outside/pre fix,1"
directory="$outside/it's, \"odd\""
unset TYCHO_DATA_DIR

as_ordinary_user() {
	if [ "$(id -u)" -eq 0 ]; then
		setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
	else
		"$@"
	fi
}

installs_and_runs() {
	(cd "$(dirname "$0")/../.." && tools/scripts/setup/install.sh "$prefix")
	as_ordinary_user mkdir "$directory"
	echo seen >"$outside/host"
	cd "$directory"
	umask 027
	date +%s >../before
	as_ordinary_user "$prefix/bin/tycho" vm -- sh -ec '
		pwd >pwd; id -u >uid; date +%s >date; cat ../host >copy
		readlink -f "$(command -v tycho)" >program
		mkdir sub; seq 100000 >sub/a; mv sub/a sub/b; echo end >>sub/b
		echo guest >../new; echo guest >>../host; cat ../new ../host >temporary
		mv "$(mktemp /var/tmp/XXXXXX)" "$(mktemp -d /tmp/XXXXXX)"
		! touch /usr/new 2>error'
	date +%s >../after
}

has() {
	equal "$(cat "$directory/$1")" "$2"
}

files_are_the_users() {
	equal "$(stat -c '%u %a' "$directory/pwd")" "$(as_ordinary_user id -u) 640"
}

the_rest_is_read_only() {
	contains "$(cat "$directory/error")" 'Read-only file system'
}

tmp_is_the_guests_to_write() {
	has temporary "$(printf '%s\n' guest seen guest)"
	test ! -e "$outside/new"
	equal "$(cat "$outside/host")" seen
}

the_date_is_the_hosts() {
	cat "$outside/before" "$directory/date" "$outside/after" >dates
	sort -nc dates
}

works_from() {
	cd "$1"
	equal "$("$prefix/bin/tycho" vm -- sh -ec 'echo "$PWD" >"$1/from"
		test -c /dev/dri/renderD128; touch "$TMPDIR/x"; pwd' sh "$outside")" "$1"
	equal "$(cat "$outside/from")" "$1"
}

export LC_ALL=C
check 'an installed tycho boots for an ordinary user' installs_and_runs
check 'the current directory has the same path' has pwd "$directory"
check 'the command runs as root' has uid 0
check "the host's /tmp is visible" has copy seen
check 'the same tycho is on the PATH' has program "$prefix/bin/tycho"
check 'writes reach the host' has sub/b "$(seq 100000 && echo end)"
check "new files have the user's owner and umask" files_are_the_users
check '/tmp can be written, and the host sees none of it' tmp_is_the_guests_to_write
check 'other directories are read-only' the_rest_is_read_only
check "the date is the host's" the_date_is_the_hosts
check 'the current directory may be /' works_from /
check 'the current directory may be /tmp' works_from /tmp
finish
