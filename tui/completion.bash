# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Bash completion. Options and their choices come from locktop itself, so they cannot fall behind.

_locktop() {
	local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
	local choices listed

	# Bash makes three words of --option=value.
	[[ $word != = ]] || word=
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	listed=${word%"${word##*,}"}

	case $option in
	--view | --format | -k | --key | -F | --field | -Y | --type-filter)
		# A wrong value is refused with a list of the right ones.
		choices=$(sed 's/.*it takes //; s/, and .*//; s/,//g' <<<"$("$program" "$option" '?' 2>&1 || true)")
		;;
	*)
		[[ $word == -* ]] || return 0
		choices=$("$program" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word##*,}")
}

complete -o default -F _locktop locktop
