#!/bin/bash
# SPDX-License-Identifier: MIT
# Cgroups that come and go, and their names. Guests repeat this for v1, v2 and hybrid mounts.
#
# guest: 6.1
# guest: 6.12 --cgroups v1
# guest: 6.12 --cgroups hybrid
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_paths_labels_and_lifetimes_are_right() {
	local old brief docker first
	old=$(make_cgroup system.slice/db.service)
	start_trace report --lock-cgroup -Y mutex -L f_pos_lock -F contended
	wait_in "$old"

	docker=$(make_cgroup "docker/3f2a1c9e$(printf '%056d' 0)")
	wait_in "$docker"

	brief=$(make_cgroup brief)
	first=$(cgroup_id "$brief")
	wait_in "$brief" 5 2
	await remove_cgroup "$brief"
	make_cgroup brief >/dev/null
	wait_in "$brief" 5 3
	stop_trace report

	# Other programs on the machine may wait for the same kind of lock.
	assert_json report "rows(\"cgroup\"; .cgroup | startswith(\"${brief%brief}\")) |
		map([.cgroup, .contended, .gone == true]) | sort" \
		". == ([[\"$old\", 1, false], [\"$docker\", 1, false],
			[\"$brief\", 2, true], [\"$brief\", 3, false]] | sort)"
	assert_json report 'rows("cgroup"; .gone)' "one(.cgroup_id == $first)"
	assert_json report 'rows("cgroup") | map(.label)' \
		'any(. == "db.service") and any(. == "docker:3f2a1c9e")'
}

test_inside_a_cgroup_namespace_paths_are_those_seen_there() {
	local top type options
	top=$(make_cgroup top)
	make_cgroup top/inner >/dev/null
	read -r type options < <(findmnt --noheadings --output FSTYPE,FS-OPTIONS "$(cgroup_mount)")
	# shellcheck disable=SC2016
	in_cgroup "$top" unshare --cgroup --mount sh -ec '
		umount --recursive /sys/fs/cgroup
		mount -t "$2" -o "$3" none /sys/fs/cgroup
		exec "$0" --format json --lock-cgroup -L f_pos_lock -- sh -ec "
			\"\$0\" wait --quiet --ms 5
			mkdir /sys/fs/cgroup/later
			echo 0 >/sys/fs/cgroup/inner/cgroup.procs
			\"\$0\" wait --quiet --ms 5 --repeat 2
			echo 0 >/sys/fs/cgroup/later/cgroup.procs
			\"\$0\" wait --quiet --ms 5 --repeat 3" "$1"' \
		"$LOCKTOP" "$LOCKLOAD" "$type" "$options" >report 2>report.err
	assert_json report 'rows("cgroup") | map([.cgroup, .contended]) | sort' \
		'. == [["/", 1], ["/inner", 2], ["/later", 3]]'
}

# locktop is stopped meanwhile, so the BPF programs must recognize the new cgroup unaided.
test_a_scope_covers_the_cgroups_made_at_its_path_later() {
	local slice service other
	slice=$(make_cgroup slice) service=$(make_cgroup slice/db.service)
	start_trace report --lock-cgroup -L f_pos_lock -G "$service" --record run
	wait_in "$service"
	signal report STOP
	await remove_cgroup "$service"
	wait_in "$(make_cgroup slice/db.service)" 5 2
	await remove_cgroup "$slice"
	wait_in "$(make_cgroup slice/db.service/worker)" 5 3
	for other in slice slice/db.service2 db.service other/db.service; do
		wait_in "$(make_cgroup $other)"
	done
	signal report CONT
	stop_trace report
	assert_equal "$(waits_by_cgroup report)" \
		"[[\"$service\",1],[\"$service\",2],[\"$service/worker\",3]]"

	"$LOCKTOP" --replay run -b --lock-cgroup -L f_pos_lock >text
	assert_equal "$(grep -cF "$service (gone)" text)" 2
	assert_match text "$service/worker +db"
}

test_a_scope_reaches_any_depth() {
	local top levels old new
	levels=$(printf '/d%.0s' {1..150})
	top=$(make_cgroup) old=$(make_cgroup "old$levels")
	start_trace below --lock-cgroup -L f_pos_lock -G "$top"
	start_trace itself --lock-cgroup -L f_pos_lock -G "$old"
	new=$(make_cgroup "new$levels")
	wait_in "$old"
	wait_in "$new" 5 2
	stop_trace below
	stop_trace itself
	assert_equal "$(waits_by_cgroup below)" "[[\"$new\",2],[\"$old\",1]]"
	assert_equal "$(waits_by_cgroup itself)" "[[\"$old\",1]]"
}

# in_container CGROUP [--host] COMMAND...: with that cgroup at /sys/fs/cgroup and, after it in the
# list of mounts, perhaps the whole tree at the folder `host`.
in_container() {
	local type options
	read -r type options < <(findmnt --noheadings --output FSTYPE,FS-OPTIONS "$(cgroup_mount)")
	mkdir -p own host
	# shellcheck disable=SC2016
	in_cgroup "$1" unshare --cgroup --mount sh -ec '
		mount -t "$1" -o "$2" none own
		if [ "$3" = --host ]; then
			mount --bind "$0" host
			shift
		fi
		shift 2
		umount --recursive /sys/fs/cgroup
		mount --bind own /sys/fs/cgroup
		exec "$@"' "$(cgroup_mount)" "$type" "$options" "${@:2}"
}

test_inside_a_cgroup_namespace_a_scope_follows_its_path() {
	local top
	top=$(make_cgroup top)
	make_cgroup top/inner >/dev/null
	# shellcheck disable=SC2016
	in_container "$top" "$LOCKTOP" --format json --lock-cgroup -L f_pos_lock -G /inner -- sh -ec '
		"$0" wait --quiet --ms 5
		rmdir own/inner
		mkdir own/inner
		echo 0 >own/inner/cgroup.procs
		"$0" wait --quiet --ms 5 --repeat 2' "$LOCKLOAD" >report 2>report.err
	assert_equal "$(waits_by_cgroup report)" '[["/inner",2]]'
}

test_a_container_uses_the_hosts_cgroups_wherever_they_are_mounted() {
	local top a b c cgroup
	top=$(make_cgroup top) a=$(make_cgroup a) b=$(make_cgroup b) c=$(make_cgroup top/c)
	for cgroup in "$a" "$b" "$c" "$top"; do
		CGROUP=$cgroup start_load "load-${cgroup##*/}" --gated --ms 5
	done
	in_container "$top" --host "$LOCKTOP" --format json -d 0.1 --lock-cgroup -L f_pos_lock \
		-G "$a,$PWD/host$b,/sys/fs/cgroup/c" >report 2>report.err &
	await test -s report
	for cgroup in top a b c; do
		open_gate "load-$cgroup"
		reap "load-$cgroup"
	done
	await_json report "rows(\"cgroup\"; .cgroup == \"$c\" and .contended == 1) != []"
	assert_json report 'rows("cgroup"; .contended > 0) | map(.cgroup) | unique' ". == [\"$a\", \"$b\", \"$c\"]"
}

run_tests "$@"
