# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Completes tycho's subcommands and options from its own help.

_tycho() {
	local current=${COMP_WORDS[COMP_CWORD]} words=

	if ((COMP_CWORD == 1)); then
		words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
	elif [[ $3 == --clock ]]; then
		words='shared free'
	elif [[ $3 == --carrier ]]; then
		words='ivshmem vfio-user'
	elif [[ $3 == --monitor ]]; then
		words='800x600 1024x768 1280x720 1280x1024 1600x900 1920x1080'
	elif [[ $3 == --chip && $current != */* ]]; then
		words='g80 gt200 gf100 gk110 gm107'
	elif [[ $current == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
			grep -oE -- '--[a-z][a-z-]+' | sort -u)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _tycho tycho
