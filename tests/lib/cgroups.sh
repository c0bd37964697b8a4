# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Cgroups of a test's own, in the hierarchy that locktop reports: v2 where it is mounted, else
# v1's perf_event, else any. A cgroup is named by its path in the hierarchy, as locktop shows it.

cgroup_mount() {
	local find=(findmnt --noheadings --first-only --output TARGET)

	"${find[@]}" --types cgroup2 || "${find[@]}" --types cgroup --options perf_event ||
		"${find[@]}" --types cgroup
}

# cgroup_directory CGROUP
cgroup_directory() {
	echo "$(cgroup_mount)$1"
}

# cgroup_id CGROUP: on a 64-bit kernel, the directory's inode number.
cgroup_id() {
	stat --format %i "$(cgroup_directory "$1")"
}

# make_cgroup [NAME]: makes a cgroup, which may be nested, below the test's own and prints it.
make_cgroup() {
	local top=/${TEST_STATE##*/}

	cgroup_mount >/dev/null || skip "no cgroup hierarchy is mounted"
	[[ -d $(cgroup_directory "$top") ]] || defer within 10 remove_cgroup "$top"
	mkdir -p "$(cgroup_directory "$top${1:+/$1}")"
	echo "$top${1:+/$1}"
}

# make_threaded_cgroup NAME: one that single threads can join, from a process in its parent.
make_threaded_cgroup() {
	local cgroup type

	cgroup=$(make_cgroup "$1")
	type=$(cgroup_directory "$cgroup")/cgroup.type
	[[ ! -e $type ]] || echo threaded >"$type"
	echo "$cgroup"
}

# move_to_cgroup CGROUP PID
move_to_cgroup() {
	echo "$2" >"$(cgroup_directory "$1")/cgroup.procs"
}

# in_cgroup CGROUP COMMAND...
in_cgroup() {
	"$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$1")" "${@:2}"
}

# remove_cgroup CGROUP: with its descendants. It fails while a task is still inside.
remove_cgroup() {
	local directory

	directory=$(cgroup_directory "$1")
	[[ ! -d $directory ]] || find "$directory" -depth -type d -delete 2>/dev/null
}

# wait_in CGROUP [MS [COUNT]]: a new task waits for a mutex there.
wait_in() {
	in_cgroup "$1" "$LOCKLOAD" wait --quiet --ms "${2:-5}" --repeat "${3:-1}"
}

# waits_by_cgroup REPORT
waits_by_cgroup() {
	query "$1" 'rows("cgroup"; .contended > 0) | map([.cgroup, .contended]) | sort'
}
