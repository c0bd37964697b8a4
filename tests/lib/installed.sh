# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Tracing with a locktop that runs in another root.

# The harness defines pids.
# shellcheck disable=SC2154

# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"

# check_every_class COMMAND...: the command is a locktop, which must see and name a wait of each
# class in processes that run outside its root.
check_every_class() {
	local cgroup

	cgroup=$(make_cgroup)
	CGROUP=$cgroup start_load kernel --repeat 100000 --ms 20
	# Reading another user's program takes capabilities.
	install -m 755 "$LOCKLOAD" lockload
	spawn user setpriv --reuid 65534 --regid 65534 --clear-groups ./lockload user --seconds 600
	mkfifo never
	spawn blocked "$LOCKLOAD" stall never
	hold holder queue
	ask file queue

	spawn report "$@" --format json -d 0.1 --class all --view all -v \
		-p "${pids[kernel]},${pids[user]},${pids[blocked]},${pids[file]}"
	await_job report test -s report
	await_json report 'any(rows("caller")[]; .type == "mutex" and (.caller | is_seek))'
	await_json report "any(rows(\"task\")[]; .tid == $(waiter kernel))"
	await_json report "any(rows(\"cgroup\")[]; .cgroup == \"$cgroup\")"
	await_json report 'any(rows("lock")[]; .type == "flock" and (.object // "" | endswith("/queue")))'
	await_json report "any(rows(\"holder\")[]; .pid == ${pids[holder]})"
	await_json report 'any(rows("caller")[]; .caller // "" | startswith("user_lock_take+"))'
	await_json report 'any(rows("caller")[]; .type == "vfork")'
	stop_watch report
}

# check_without_libraries PROGRAM: runs it in a root that has no other file.
check_without_libraries() {
	install -D "$1" bare/locktop
	check_every_class "$ROOT/tests/lib/in-root" bare /locktop
}
