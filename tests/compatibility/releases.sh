# shellcheck shell=sh
# SPDX-License-Identifier: MIT
# For the tests against what each release left here. Source it after tap.sh.

here=$(dirname "$0")

# check_each_release NAME FUNCTION: the function is given the release's directory.
check_each_release() {
	for release in "$here"/[0-9]*; do
		check "${release##*/}: $1" "$2" "$release"
	done
}

# still_offers RELEASE host|guest
still_offers() {
	[ -f offered ] || "$here/interface.sh" "$2" >offered
	[ -s "$1/$2.txt" ]
	equal "missing: $(LC_ALL=C comm -23 "$1/$2.txt" offered)" 'missing: '
}
