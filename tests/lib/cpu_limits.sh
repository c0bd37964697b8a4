# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# CPU limits on cgroups of a test's own, in whichever hierarchy has the cpu controller.

# make_limit NAME QUOTA PERIOD: makes a cgroup with that limit, in microseconds, and sets $limit to
# its directory. Single threads can join its child `inner`, from a process in its parent.
make_limit() {
	local top

	if ! top=$(findmnt --noheadings --first-only --output TARGET --types cgroup --options cpu); then
		top=$(cgroup_mount)
		grep -qw cpu "$top/cgroup.subtree_control" || echo +cpu >"$top/cgroup.subtree_control" ||
			skip "it needs the cpu controller"
	fi
	top+=/${TEST_STATE##*/}.$1 && limit=$top/limit
	mkdir -p "$limit/inner"
	defer within 10 remove_tree "$top"
	if [[ -e $top/cpu.max ]]; then
		echo threaded | tee "$limit"/{,inner/}cgroup.type >/dev/null
		echo +cpu | tee {"$top","$limit"}/cgroup.subtree_control >/dev/null
	fi
	set_quota "$limit" "$2" "$3"
}

# set_quota DIRECTORY QUOTA PERIOD: until the test ends, when its tasks need a CPU to exit.
set_quota() {
	if [[ -e $1/cpu.max ]]; then
		echo "$2 $3" >"$1/cpu.max"
		defer write_line max "$1/cpu.max"
	else
		echo "$3" >"$1/cpu.cfs_period_us"
		echo "$2" >"$1/cpu.cfs_quota_us"
		defer write_line -1 "$1/cpu.cfs_quota_us"
	fi
}

remove_tree() {
	find "$1" -depth -type d -delete 2>/dev/null
}

# limit_cause NAME QUOTA PERIOD: what locktop should say of that limit.
limit_cause() {
	local file=cpu.cfs_quota_us

	[[ -e $limit/$file ]] || file=cpu.max
	echo "{cgroup: \"/${TEST_STATE##*/}.$1/limit\", limit_file: \"$file\",
		quota: $2e3, period: $3e3}"
}

# write_line TEXT FILE
write_line() {
	echo "$1" >"$2"
}
