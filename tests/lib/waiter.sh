# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Running waiter.c, whose user stacks are known.

# build_waiter NAME: it waits in the function NAME_waits. Equally long names give equal addresses.
build_waiter() {
	cc -O0 -fno-omit-frame-pointer -no-pie -DWAITER="$1_waits" "$ROOT/tests/lib/waiter.c" -o "$1"
}

# hold_lock: the waiters wait until release_lock.
hold_lock() {
	exec 3>lock
	flock 3
}

release_lock() {
	flock --unlock 3
}

# start_waiter JOB COMMAND...: runs it in the cgroup $CGROUP.
start_waiter() {
	spawn "$1" "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$CGROUP")" "${@:2}"
}

# watch_waiters OPTION...: sets $CGROUP, and prints its waits' user stacks to the file `report`.
watch_waiters() {
	CGROUP=$(make_cgroup)
	start_watch report -v --user-stacks --class file -G "$CGROUP" "$@"
}

# await_stack PATTERN: a stack in the last report, without offsets and joined by ';', matches.
await_stack() {
	await_json report "any(last_rows(\"caller\"; true)[].stacks[].frames;
		join(\";\") | gsub(\"[+]0x[0-9a-f]+\"; \"\") | test($(jq -n --arg p "$1" '$p')))"
}
