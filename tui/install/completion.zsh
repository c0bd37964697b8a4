#compdef locktop
# SPDX-License-Identifier: MIT
# Zsh completion. Options and their choices come from locktop itself, so they cannot fall behind.

local program=${~words[1]} line short long value action
local -a match mbegin mend specs

# A wrong value is refused with a list of the right ones.
_locktop_choices() {
	local -a choices=($($program $1 '?' 2>&1 | sed -n 's/, and .*//; s/,//g; s/.*it takes //p'))

	compset -P '*,'
	compadd -a choices
}

# Unlike a command line, a comm can be read even from a stuck process.
_locktop_processes() {
	compset -P '*,'
	compadd -- ${(u)$(grep -hsxE '[[:alnum:]_.-]+' /proc/<->/comm)}
}

for line in ${(f)"$($program --help 2>/dev/null)"}; do
	[[ $line =~ '^  (-.|  ).? (--[a-z-]+) ([A-Z|]*) +(.*)' ]] || continue
	short=${match[1]// /} long=$match[2] value=$match[3]
	case $long:$value in
	--(view|class|format|key|field|type-filter):*) action="{_locktop_choices $long}" ;;
	--pid:*) action='{_locktop_processes}' ;;
	*:FILE) action=_files ;;
	*) action=' ' ;;
	esac
	line="[${match[4]//(#b)([][])/\\$match[1]}]${value:+:${value:l}:$action}"
	specs+=("*$long${value:+=}$line" ${short:+"*$short${value:++}$line"})
done

_arguments -s -S $specs '(-):command:_command_names -e' '*::argument:_normal'
