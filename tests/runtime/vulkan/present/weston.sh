#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: weston.sh CUBE-PICTURE PRIMARIES-PICTURE
# Debian's own programs, in Weston on the display. Their pictures stay in the directory.
# shellcheck source=../../../tap.sh
. "$(dirname "$0")/../../../tap.sh"

cube_picture=$1
primaries_picture=$2
tries=90

for program in weston Xwayland glxgears /usr/bin/vkcube vkcube-wayland; do
	if ! command -v $program >/dev/null; then
		skip 'programs show in Weston' "$program is not installed"
		finish
		exit
	fi
done
[ -n "${TYCHO_VM:-}" ] || exec tycho vm --clock free -- "$0" "$@"

# await PROCESS COMMAND...: repeats the command until it succeeds, while the process lives.
await() {
	process=$1
	shift
	for _ in $(seq $tries); do
		kill -0 "$process" || break
		if "$@" >verdict 2>&1; then
			return
		fi
		sleep 1
	done
	tail verdict ./*.log
	return 1
}

# shows JUDGE FILE [EARLIER-FILE]
shows() {
	tycho screenshot "$2" && "$1" "$2" && ! cmp -s "$2" "${3:-/dev/null}"
}

is_bare() {
	tycho screenshot bare.png && contains "$("$cube_picture" bare.png)" "on $background, 0 colours"
}

# animates NAME JUDGE COMMAND...
animates() {
	name=$1
	judge=$2
	shift 2
	await "$weston" is_bare
	stdbuf -oL "$@" >"$name.log" 2>&1 &
	client=$!
	trap 'kill "$client"; wait "$client" || true' EXIT
	await "$client" shows "$judge" "$name-1.png"
	await "$client" shows "$judge" "$name-2.png" "$name-1.png"
}

weston_runs_on_zink() {
	await "$weston" is_bare
	contains "$(grep 'GL renderer' weston.log)" 'zink (Tycho'
}

# is_clean COMMAND...
is_clean() {
	exits 0 timeout 120 "$@" --validate --c 5 --width 64 --height 64
	equal "$(grep -E 'VUID-|ERROR|WARNING|Tycho Vulkan' stdout stderr)" ''
	contains "$(cat stdout stderr)" 'Selected GPU 0: Tycho'
}

glxgears_runs_on_zink() {
	animates glxgears "$primaries_picture" glxgears -info
	contains "$(grep GL_RENDERER glxgears.log)" 'zink (Tycho'
}

# A bare desktop, of the grey that vkcube has behind its cube.
background=333333
cat >weston.ini <<END
[shell]
background-color=0xff$background
panel-position=none
startup-animation=none
close-animation=none
[input-method]
path=
END
weston --tty=1 --continue-without-input --socket=wayland-0 --idle-time=0 \
	--config="$PWD/weston.ini" >weston.log 2>&1 &
weston=$!
check 'Weston runs on Zink' weston_runs_on_zink
# Weston puts a window anywhere that it fits, so this leaves it little room.
check 'vkcube-wayland shows a turning cube' \
	animates vkcube-wayland "$cube_picture" vkcube-wayland --width 780 --height 580
check 'with no message from the layers' is_clean vkcube-wayland
check 'nor in the mailbox mode' is_clean vkcube-wayland --present_mode 1
check 'weston-simple-egl shows a turning triangle' \
	animates simple-egl "$primaries_picture" weston-simple-egl

# One white window, as large as the display, holds all of X's.
background=ffffff
Xwayland -shm -noreset -wr -displayfd 3 3>"$TMPDIR/display" >xwayland.log 2>&1 &
xwayland=$!
check 'Xwayland shows its root window' await "$xwayland" is_bare
DISPLAY=:$(cat "$TMPDIR/display")
export DISPLAY
check "Debian's vkcube shows a turning cube, through Xwayland" \
	animates vkcube "$cube_picture" /usr/bin/vkcube
check 'glxgears shows turning gears, on Zink' glxgears_runs_on_zink
kill "$xwayland" "$weston"
finish
