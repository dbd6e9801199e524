#!/bin/sh
# SPDX-License-Identifier: MIT
# Debian's modetest and drm_info, tycho screenshot, and the options for the display.
# shellcheck disable=SC2016 # quoted for the guest's shell
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

# modetest runs until its input ends.
boot() {
	tycho vm --monitor 1920x1080 -- sh -c '
	shoot() {
		until tycho screenshot "$1" 2>/dev/null; do sleep 0.1; done
	}
	drm_info -j >info.json
	tycho screenshot off.png 2>off; echo "status $?" >>off
	{ shoot legacy.png; until grep -q freq flips; do sleep 0.2; done; } |
		modetest -M tycho -s DVI-D-1:800x600 -v >/dev/null 2>flips
	set -- $(modetest -M tycho -p | sed -n "s/^\([0-9][0-9]*\)\t.*/\1/p")
	{
		shoot atomic.png
		tycho screenshot missing/x.png 2>unwritable; echo "status $?" >>unwritable
	} | modetest -M tycho -a -s DVI-D-1:1280x720 -P "$2@$1:1280x720@RG16"
	tycho screenshot off.png 2>after; echo "status $?" >>after'
}

ask() {
	jq -r "first(.[]) | $1" info.json | xargs
}

lists_the_modes() {
	equal "$(ask '.connectors[0].modes[] | "\(.name)@\(.vrefresh)"')" \
		'1920x1080@60 1600x900@60 1280x1024@60 1280x720@60 1024x768@60 800x600@60 640x480@60'
	# DRM_MODE_TYPE_PREFERRED is 8.
	equal "$(ask '.connectors[0].modes[] | select(.type % 16 >= 8) | .name')" 1920x1080
}

lists_linear_formats() {
	equal "$(ask '.planes[].properties.IN_FORMATS.data[] | .modifier, (.formats | length)')" '0 5 0 1'
}

# has_size FILE WIDTH HEIGHT
has_size() {
	equal "$(od -An -j16 -N8 -tu4 --endian=big "$1" | xargs)" "$2 $3"
}

# modetest times 60 flips from just before the first.
flips_at_the_refresh_rate() {
	cat flips
	grep -Eq '^freq: (60|61)\.' flips
	has_size legacy.png 800 600
}

# fails FILE TEXT
fails() {
	contains "$(cat "$1")" "$2"
	contains "$(cat "$1")" 'status 1'
	test ! -e off.png
}

refuses_bad_options() {
	exits 2 tycho screenshot
	exits 2 tycho vm --display=65536 -- true
	contains "$(cat stderr)" --display
	exits 2 tycho vm --monitor 123x45 -- true
	contains "$(cat stderr)" 1920x1080
}

names_the_package() {
	mkdir -p bare/share/tycho
	cp -r "$TYCHO_DATA_DIR/chips" bare/share/tycho
	exits 125 env TYCHO_DATA_DIR="$PWD/bare/share/tycho" tycho vm --display=0 -- true
	contains "$(cat stderr)" 'install libvncserver-dev'
}

check 'bad options are refused' refuses_bad_options
check 'a build without VNC says what to install' names_the_package
if command -v modetest >/dev/null && command -v drm_info >/dev/null; then
	check 'the guest runs modetest and drm_info' boot
	check "drm_info lists the monitor's modes" lists_the_modes
	check 'both planes have the linear modifier' lists_linear_formats
	check 'modetest flips at the refresh rate' flips_at_the_refresh_rate
	check 'modetest sets another mode atomically' has_size atomic.png 1280 720
	check 'a screenshot needs a display that is on' fails off 'the display is off'
	check 'the display goes off with its master' fails after 'the display is off'
	check 'a file that cannot be written is named' fails unwritable missing/x.png
else
	skip 'modetest and drm_info' 'they need libdrm-tests and drm-info'
fi
finish
