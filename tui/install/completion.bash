# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Bash completion. Options and their choices come from locktop itself, so they cannot fall behind.

# Fills `words` up to the cursor, rejoining what Bash splits at = and :, as in --type-filter=rwsem:W.
_locktop_words() {
	local word rest=${COMP_LINE#*"${COMP_WORDS[0]}"}

	for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
		if ((${#words[@]})) && [[ $rest != [[:space:]]* ]]; then
			words[-1]+=$word
		else
			words+=("$word")
		fi
		rest=${rest#*"$word"}
	done
}

# If the word $2 ends with an option that still needs its value, prints that option. $1 is the help.
_locktop_pending_option() {
	local letters

	letters=$(sed -nE 's/^  -(.), --[a-z-]+ [A-Z].*/\1/p' <<<"$1" | tr -d '\n')
	if [[ $2 == --* && $1 =~ \ ("$2"[a-z-]*)\ [[:upper:]] ]]; then
		echo "${BASH_REMATCH[1]}"
	elif [[ $2 =~ ^-[^-$letters]*([$letters])$ ]]; then
		echo "-${BASH_REMATCH[1]}"
	fi
}

_locktop() {
	local program=${COMP_WORDS[0]/#\~\//$HOME/} words=() word option='' previous=''
	local help choices listed

	_locktop_words
	help=$("$program" --help 2>/dev/null)
	for word in "${words[@]::${#words[@]}-1}"; do
		if [[ -z $option && $word =~ ^[0-9\&]*[\<\>]+(.?) ]]; then
			[[ ${BASH_REMATCH[1]} ]] || option=redirection
		elif [[ -z $option && $previous =~ ^(-[a-zA-Z]*p|--pid?|--tid?)(=?[0-9].*)?$ && $word =~ ^[0-9]+$ ]]; then
			continue # -p and --tid also take the numbers that follow their value.
		elif [[ $option == -- || (-z $option && $word != -*) ]]; then
			return 0 # The command's own arguments complete as file names.
		elif [[ $option ]]; then
			option=
		elif [[ $word == -- ]]; then
			option=--
		else
			option=$(_locktop_pending_option "$help" "$word") previous=$word
		fi
	done
	word=${words[-1]}
	[[ $option || $word != --*=* ]] || option=${word%%=*} word=${word#*=}

	case $option:$word in
	--view:* | --class:* | --format:* | -k:* | --key:* | -F:* | --field:* | -Y:* | --type-filter:*)
		# A wrong value is refused with a list of the right ones.
		choices=$("$program" "$option" '?' 2>&1 | sed -n 's/, and .*//; s/,//g; s/.*it takes //p')
		listed=${word%"${word##*,}"}
		mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word##*,}")
		# Bash replaces only what follows the last colon.
		[[ $word != *:* || $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%:*}":}")
		;;
	-p:* | --pid:*)
		listed=${word%"${word##*,}"}
		# Unlike a command line, a comm can be read even from a stuck process.
		choices=$(grep -hsxE '[[:alnum:]_.-]+' /proc/[0-9]*/comm | sort -u)
		mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word##*,}")
		;;
	:-* | :)
		choices=$(sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")
		mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
		;;
	*:*[/\<\>]*) ;;
	:* | --:*)
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
		;;
	esac
}

complete -o default -F _locktop locktop
