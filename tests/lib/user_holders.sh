# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Scenes in which threads are stuck on user locks, and what locktop should say of them.

# The tests use these constants.
# shellcheck disable=SC2034

readonly CONTAINED=(unshare --pid --fork --mount-proc --kill-child)

# stick JOB COMMAND...: runs a scene until its threads are stuck.
stick() {
	spawn "$@"
	await_event "$1" stuck
}

# A filter for the last report's deadlocks, each as its waits' "comm<class<holder".
readonly DEADLOCKS='[.[-1].chains[] | select(.deadlock)
	| [.waits[] | "\(.comm)<\(.class)<\(.holder.comm)"] | sort | join(" ")] | sort'
readonly CROSSED='first<user<second second<user<first'

# await_deadlocks FILE DEADLOCK...: until the last report has just these, given in sorted order.
await_deadlocks() {
	local wanted

	printf -v wanted '"%s",' "${@:2}"
	await_json "$1" "$DEADLOCKS == [${wanted%,}]"
}
