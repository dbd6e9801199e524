# shellcheck shell=sh
# SPDX-License-Identifier: MIT
# apt for other suites of Debian, with its state in the current directory and
# the machine's configuration left alone.

# The part of the archive that use_suites lists.
component=main

# The mirror that this machine takes Debian itself from.
mirror() {
	# shellcheck disable=SC2016 # for apt to expand
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		awk -v release="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
			'$2 == release { print $1; exit }' | grep .
}

private_apt_get() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true \
		-o Dir::Etc::SourceList="$PWD/sources.list" \
		-o Dir::Etc::SourceParts="$PWD/none" -o Dir::Etc::Preferences=/dev/null \
		-o Dir::Etc::PreferencesParts="$PWD/none" -o Dir::State="$PWD" \
		-o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
		-o Acquire::Languages=none -o Acquire::GzipIndexes=false "$@"
}

# begin_unpacking CACHE NAME
# Ends the script if CACHE/NAME, the result, is there already. Otherwise enters an
# empty directory to work in. Other checkouts wait until the script ends.
begin_unpacking() {
	mkdir -p "$1"
	result=$(realpath "$1")/$2
	exec >&2 9>"$result.lock"
	flock 9
	[ ! -d "$result" ] || exit 0
	rm -rf "$result.partial"
	mkdir "$result.partial"
	cd "$result.partial" || exit
}

# finish_unpacking DIRECTORY: makes it the result, and removes the rest.
finish_unpacking() {
	mv "$1" "$result"
	rm -rf "$result.partial"
}

# use_suites SUITE...
use_suites() {
	uri=${TYCHO_MIRROR:-$(mirror)} || {
		echo "apt's sources name no Debian mirror; set TYCHO_MIRROR to one."
		exit 1
	}
	mkdir -p none lists/partial archives/partial
	touch status
	printf '%s\n' "$@" | uniq | while read -r name; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $uri $name $component"
	done >sources.list
	private_apt_get --error-on=any update
}
