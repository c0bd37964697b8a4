# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Playing the test module's scenes, inside a guest. module/scene.h says what a scene is.
# $MODULE is the module's file, and $KERNEL the guest's name in the matrix.

# Each part's process id, by the name that the process has: mutex_sleep.1, for example.
declare -A parts=()

load_module() {
	[[ -d /proc/scenes ]] || insmod "$MODULE"
}

# start_scene NAME [CGROUP_DIRECTORY]: starts a process for each part.
start_scene() {
	local name size=0 number

	while read -r name size && [[ $name != "$1" ]]; do :; done </proc/scenes/cast
	echo reset >"/proc/scenes/$1"
	for ((number = 0; number < size; number++)); do
		(
			echo -n "$1.$number" >/proc/self/comm
			[[ -z ${2:-} ]] || echo 0 >"$2/cgroup.procs"
			echo "$number" >"/proc/scenes/$1"
		) &
		parts[$1.$number]=$!
	done
}

# finish_scene NAME...: releases the scenes, and waits for their parts, which may be killed.
finish_scene() {
	local name part

	for name; do
		echo release >"/proc/scenes/$name"
		for part in "${!parts[@]}"; do
			[[ $part == "$name".* ]] || continue
			wait "${parts[$part]}" 2>/dev/null || (($? == 128 + 9))
			unset "parts[$part]"
		done
	done
}

# play_scene NAME [CGROUP_DIRECTORY]
play_scene() {
	start_scene "$@"
	finish_scene "$1"
}

# The rest is for scripts that use the harness.

scene_is_idle() {
	[[ ! $(<"/proc/scenes/$1") =~ arrived|asking|holding ]]
}

# hold_scene NAME [CGROUP_DIRECTORY]: starts a scene that lasts until the test ends, at most.
hold_scene() {
	load_module
	defer within 10 scene_is_idle "$1"
	defer finish_scene "$1"
	start_scene "$@"
}

# has_reached PART PROGRESS
has_reached() {
	[[ $(<"/proc/scenes/${1%.*}") =~ \"$1\",\"tid\":[0-9]+,\"progress\":\"$2\" ]]
}

is_uninterruptible() {
	[[ $(<"/proc/$1/stat") == *") D "* ]]
}

# await_blocked PART...
await_blocked() {
	local part

	for part; do
		await has_reached "$part" asking
		await is_uninterruptible "${parts[$part]}"
	done
}

# For suites marked irreversible. The module is loaded while it still can be.
lock_down() {
	local switch=/sys/kernel/security/lockdown

	load_module
	[[ -e $switch ]] || mount -t securityfs securityfs ${switch%/*}
	grep -qF '[confidentiality]' $switch || echo confidentiality >$switch
	assert_match $switch '\[confidentiality]'
}

# symbol_address NAME
symbol_address() {
	grep -m 1 " $1\$" /proc/kallsyms | cut -d ' ' -f 1
}

# assert_scenes REPORT FILTER SCENE...: the filter, which can use scenes.jq, finds no fault.
# Its input is locktop's reports followed by what the module measured in the scenes.
assert_scenes() {
	local faults

	faults=$(cd /proc/scenes && cat "$OLDPWD/$1" "${@:3}" |
		jq -L "$ROOT/tests/lib" -L "$ROOT/tests/kernels" --slurp --raw-output \
			"include \"reports\"; include \"scenes\"; $2")
	[[ -z $faults ]] || fail "$faults"
}
