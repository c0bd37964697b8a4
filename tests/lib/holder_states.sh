# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Compares locktop's split of the waiting with the holders' own clocks.
# A scene is a job, and the file of its lock has the job's name.

# The harness defines ROOT, and cpu_limits.sh limit.
# shellcheck disable=SC2154

# shellcheck source=tests/lib/cpu_limits.sh
. "$ROOT/tests/lib/cpu_limits.sh"

# How many points of a lock's waiting a state may be off by.
readonly POINTS=10

# allowed_cpu INDEX: the first, second and so on of the CPUs that the test may use.
allowed_cpu() {
	local range

	for range in $(sed -n 's/^Cpus_allowed_list://p' /proc/self/status | tr , ' '); do
		seq "${range%-*}" "${range#*-}"
	done | sed -n "$(($1 + 1))p"
}

trace_holders() {
	start_trace report --class kernel,file --view lock -E 200 -p $$
}

# These note what is expected of a scene's lock, for assert_expected. A guest takes long to start jq.
expected=

# expect_states SCENE TRUTH [TYPE]: TRUTH gives the states' proportions, in jq's notation.
expect_states() {
	expected+="${expected:+, }{scene: \"$1\", type: \"${3:-}\", truth: $2}"
}

# expect_cause SCENE STATE CAUSE [TYPE]
expect_cause() {
	expected+="${expected:+, }{scene: \"$1\", type: \"${4:-}\", state: \"$2\", cause: $3}"
}

# expect_own_clocks SCENE STATE...: the holder was in these states, and locktop agrees with it.
expect_own_clocks() {
	local truth state

	[[ $(<"$1") =~ \"states\":(\{[^}]*\}) ]] && truth=${BASH_REMATCH[1]}
	for state in "${@:2}"; do
		[[ $truth != *"\"$state\":0"* ]] || fail "$1 was never $state: $truth"
	done
	expect_states "$1" "$truth"
}

# Also remarks on each state's worst error.
assert_expected() {
	jq -L "$ROOT/tests/lib" --slurp --raw-output \
		"include \"holder_states\"; judge([$expected]; $POINTS)" report >judged
	remark "$(head -n 1 judged)"
	refute_match judged '^wrong'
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
