# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Stages what holders do, and compares locktop's split of the waiting with the holders' own clocks.
# A scene is a job, and the file of its lock has the job's name.

# The harness defines pids.
# shellcheck disable=SC2154

# How many points of a lock's waiting a state may be off by.
readonly POINTS=10

# allowed_cpu INDEX: the first, second and so on of the CPUs that the test may use.
allowed_cpu() {
	local range

	for range in $(sed -n 's/^Cpus_allowed_list://p' /proc/self/status | tr , ' '); do
		seq "${range%-*}" "${range#*-}"
	done | sed -n "$(($1 + 1))p"
}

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

trace_holders() {
	start_trace report --class kernel,file --view lock,holder -E 200 -p $$
}

# lock_row SCENE [TYPE]: a jq filter for the row of the scene's lock.
lock_row() {
	echo "(rows(\"lock\"; (.object // \"\" | test(\"[/:]$1( |\$)\")) and
		(.type | startswith(\"${2:-}\"))) | max_by(.wait_total))"
}

# assert_states SCENE ROW TRUTH: ROW and TRUTH are jq filters. Prints the worst error, in points.
assert_states() {
	local errors

	errors="($3 | shares) as \$truth | ($2.holder_states // {none: 1} | shares) as \$seen |
		{scene: \"$1\", \$truth, \$seen, worst: ([(\$truth + \$seen | keys[]) |
		(\$seen[.] // 0) - (\$truth[.] // 0) | fabs] | max)}"
	[[ -z ${STAGED_LOG:-} ]] || query report "$errors" >>"$STAGED_LOG"
	assert_json report "$errors" ".worst <= $POINTS"
	remark "$1 $(query report "$errors | .worst * 10 | round / 10")"
}

# start_busy SCENE CPU_INDEX OPTION...: runs `lockload busy` on one CPU, in the cgroup with the
# directory $INSIDE if that is set.
start_busy() {
	spawn "$1" ${INSIDE:+"$ROOT/tests/lib/in-cgroup" "$INSIDE"} \
		taskset --cpu-list "$(allowed_cpu "$2")" "$LOCKLOAD" busy --name "$1" "${@:3}"
}

# start_limited SCENE CPU_INDEX OPTION...: likewise, with the holder below $limit. Under cgroup v1
# the other threads stay out of it.
start_limited() {
	local inside=

	[[ ! -e $limit/cpu.max ]] || inside=${limit%/*}
	INSIDE=$inside start_busy "$@" --cgroup "$limit/inner" --limited "$limit"
}

# assert_own_clocks SCENE STATE...: the holder was in these states, and locktop agrees with it.
assert_own_clocks() {
	local truth state

	truth=$(measured "$1" states)
	for state in "${@:2}"; do
		[[ $truth != *"\"$state\":0"* ]] || fail "$1 was never $state: $truth"
	done
	assert_states "$1" "$(lock_row "$1")" "$truth"
}

# assert_cause SCENE STATE CAUSE [TYPE]: CAUSE is in jq's notation.
assert_cause() {
	assert_json report "$(lock_row "$1" "${4:-}") | {object, holder_states, holder_causes}" \
		".holder_causes.$2 == $3"
}

# The holder shares a small quota with two others, below a limit that is never reached.
stage_crowd() {
	local job

	make_limit crowded 10000 100000
	set_quota "${limit%/*}" 1000000 100000
	for job in crowded rival second-rival; do
		spawn $job.holder taskset --cpu-list "$(allowed_cpu 0)" flock --no-fork $job \
			sh -c 'echo locked; while :; do :; done'
		await test -s $job.holder
		echo "${pids[$job.holder]}" >"$limit/inner/cgroup.procs"
	done
	spawn crowded.waiter flock crowded true
}

# Kernels later than the guests' throttle a task only on its way to user space, so never with a mutex
# held.
check_quotas() {
	need_cpus 2
	trace_holders
	stage_crowd
	make_limit flock 5000 50000
	start_limited flock 0 --lock flock --run-ms 50
	make_limit mutex 60000 100000
	start_limited mutex 1 --lock mutex --run-ms 150
	reap flock
	reap mutex
	stop_trace report
	assert_own_clocks flock running throttled
	assert_own_clocks mutex running ${GUEST:+throttled}
	assert_cause flock throttled "$(limit_cause flock 5000 50000)"
	assert_cause crowded throttled "$(limit_cause crowded 10000 100000)"
	assert_cause crowded runnable "$(limit_cause crowded 10000 100000)"
}
