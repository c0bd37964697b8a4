#!/bin/bash
# SPDX-License-Identifier: MIT
# Uninterruptible sleeps that are no waits for a lock: their types, objects, counts and wakers.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"

# await_blocked TYPE OBJECT: the report has an open wait of that type for that object.
await_blocked() {
	await_json report "last_rows(\"lock\"; .type == \"$1\" and .waiting > 0) |
		any(.object == \"$2\")"
}

test_waits_on_a_stopped_disk_have_their_types_files_and_devices() {
	local job

	make_slow_disk
	for job in read direct; do
		make_uncached "$fs/$job"
	done
	mkdir "$fs"/directory{1..50}
	umount "$fs"
	mount --make-private "/dev/$disk" "$fs"
	dd if=/dev/zero of="$fs/written" bs=4k count=1 conv=fsync status=none
	start_watch report --class blocked -l -p $$
	stop_disk

	spawn_slowed read md5sum "$fs/read"
	await_blocked page "$fs/read (on $disk)"
	spawn_slowed written dd if=/dev/zero of="$fs/written" bs=4k count=1 conv=notrunc,fdatasync
	await_blocked writeback "$fs/written (on $disk)"
	spawn_slowed direct dd if="$fs/direct" of=/dev/null bs=4k count=1 iflag=direct
	await_blocked io "$fs/direct (on $disk)"
	spawn_slowed raw dd if="/dev/$disk" of=/dev/null bs=4k count=1 iflag=direct
	await_blocked io "$disk"
	# The limit spares metadata, so these waits are short.
	ls -R "$fs" >/dev/null
	await_json report "rows(\"lock\"; .type == \"buffer\") | any(.object == \"$disk\")"

	mv "$fs/read" "$fs/renamed"
	await_blocked page "$fs/renamed (on $disk)"
	resume_disk
	for job in read written direct raw; do
		reap $job
	done
	await_json report 'last_rows("lock"; .waiting > 0) == []'
}

test_an_fsync_waits_for_the_journal() {
	make_slow_disk
	assert_status 0 "$LOCKTOP" --format json -l -Y journal -- sh -c \
		"for i in \$(seq 20); do dd if=/dev/zero of=$fs/log bs=4k count=1 conv=fsync; done"
	assert_json out 'rows("lock")' \
		"all(.type == \"journal\") and any(.object == \"$fs/log (on $disk)\")"
}

# fio sleeps once for each read that is not complete by the time that it looks.
test_many_short_waits_are_all_counted_and_share_the_sampled_stacks() {
	local sleeps

	make_slow_disk
	make_uncached "$fs/data"
	assert_status 0 "$LOCKTOP" --format json --view caller,lock,holder --class blocked -- \
		fio --name=read --filename="$fs/data" --size=1M --direct=1 --rw=randread --thread \
		--io_size=80M --output=fio.json --output-format=json
	sleeps=$(query fio.json '.[0].jobs[0] | [.ctx, .read.total_ios] | min')
	assert_json out "rows(\"lock\"; .type == \"io\" and .object == \"$fs/data (on $disk)\")" \
		"one(.estimated and .contended > $sleeps / 4 and .contended <= 20480)"
	assert_json out 'rows("caller"; .type == "io") | max_by(.contended).caller' \
		'test("dio")'
	assert_json out 'rows("holder")' 'all(.comm // "" | test("^(ksoftirqd|swapper|irq)") | not)'
	assert_json out '.[0]' '.totals.waiting == 0 and .lost.waits == 0'
}

test_each_sleep_is_counted_once() {
	trace_load "wait --lock socket --ms 0 --repeat 2000" --format json -t --class blocked
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		"one(.contended >= 1990 and .contended <= 2010 and .wait_total <= $(measured load total))"
}

test_a_page_is_blamed_on_its_waker_as_a_guess() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	trace_load "wait --lock page --ms 500" --format json --view task,holder -Y page
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		"one(.wait_total | near($(measured load total); 2))"
	assert_json report 'rows("holder") | max_by(.wait_total)' \
		'.comm == "holder" and .uncertain'
}

test_a_grace_period_is_of_type_rcu_and_has_no_object() {
	assert_status 0 "$LOCKTOP" --format json -l -Y rcu -- \
		unshare --mount sh -c 'mount -t tmpfs none /mnt && umount /mnt'
	assert_json out 'rows("lock")' 'one(.type == "rcu" and .object == null and .contended > 0)'
}

test_a_killed_task_stops_waiting_and_does_not_blame_its_killer() {
	mkfifo never
	start_watch report -Y vfork --view task,holder -p $$
	spawn parent "$LOCKLOAD" stall never
	await_json report ".[-1].blocked // [] | any(.tid == ${pids[parent]})"
	signal parent KILL
	reap parent 137
	await_json report "rows(\"task\"; .tid == ${pids[parent]}) | ended == 1"
	assert_json report 'rows("holder"; .wait_max > 1e9)' 'all(.tid == null)'
}

test_a_lock_wait_of_a_type_that_is_left_out_is_not_blocked() {
	trace_load "wait --lock mutex --ms 300" --format json -t -Y rwsem,sleep
	assert_json report "rows(\"task\"; .tid == $(waiter load))" 'waited < 100e6'
	assert_json load 'event("done").total' '. >= 300e6'
}

test_idle_kernel_threads_and_locktop_itself_are_not_blocked() {
	start_watch report --class blocked -t
	await_lines report 10
	stop_watch report
	assert_json report 'rows("task"; .comm | test("^(rcu_preempt|rcu_sched|kthreadd)$"))' '. == []'
	assert_json report "rows(\"task\"; .pid == ${pids[report]})" 'waited < 100e6'
}

test_a_chain_leads_from_a_file_lock_through_a_kernel_lock_to_a_page() {
	make_slow_disk
	make_uncached "$fs/data"
	start_watch report --class all -t -p $$
	stop_disk
	# A write to part of a page has to read it first, with the inode locked.
	spawn_slowed reader md5sum "$fs/data"
	await is_in reader filemap_read
	spawn writer dd if=/dev/zero of="$fs/data" bs=1 count=1 conv=notrunc
	await is_in writer write_begin
	spawn holder flock --no-fork lock dd if=/dev/zero of="$fs/data" bs=1 count=1 conv=notrunc
	await is_in holder write_iter
	spawn waiter flock lock true
	await_json report ".[-1].chains // [] | any(.waits | map(.tid) ==
		[${pids[waiter]}, ${pids[holder]}, ${pids[writer]}])"
}

run_tests "$@"
