#!/bin/bash
# SPDX-License-Identifier: MIT
# The locks of Rust, Python, Java and PostgreSQL, and the idle threads of those and of node.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/lock_kinds.sh
. "$ROOT/tests/lib/lock_kinds.sh"

readonly POOL_THREADS=32 IDLE_SECONDS=2

# check_idle_pool COMMAND...: the pool's threads alone spend this long on futexes, and the runtime's
# other threads add to that. Less than 0.2% of it may count as waiting for locks.
check_idle_pool() {
	local futex_time=$((POOL_THREADS * IDLE_SECONDS * 1000000000))

	spawn program "$@"
	await_job program grep -q ready program
	"$LOCKTOP" --format json --class user --view lock -p "${pids[program]}" \
		--duration "$IDLE_SECONDS" >idle
	assert_json idle 'rows("lock")' "waited < 0.002 * $futex_time"
	remark "$(query idle "rows(\"lock\") | waited * 1e5 / $futex_time | round / 1000")% as locks"
}

test_rusts_mutex_is_a_lock_and_its_other_primitives_are_idle() {
	rustc -O --edition 2021 -o named "$PROGRAMS/lock_kinds.rs"
	watch_program ./named
	await_locks user-mutex lock_kinds::HOT_LOCK
	await_callers '^lock_kinds::flush'
	assert_only_locks lock_kinds::{HOT_LOCK,TURN}
}

test_rusts_mutex_is_found_in_a_stripped_program() {
	rustc -O --edition 2021 -o named "$PROGRAMS/lock_kinds.rs"
	watch_stripped named
	await_locks user-mutex "$(stripped_name named lock_kinds::HOT_LOCK)"
	assert_only_locks "$(stripped_name named lock_kinds::HOT_LOCK)" \
		"$(stripped_name named lock_kinds::TURN)"
}

test_pythons_pool_is_idle_and_its_gil_is_one_lock() {
	check_idle_pool /usr/bin/python3 "$PROGRAMS/pool.py"
	watch_locks "${pids[program]}"
	: >contend
	await_locks user-mutex GIL
	assert_json report 'rows("lock"; .name == "GIL") | map(.address) | unique' 'length == 1'
	assert_unseen 'threading.Lock'
}

test_javas_pool_is_idle_and_its_monitors_are_told_apart() {
	javac -d . "$PROGRAMS/Pool.java"
	check_idle_pool java -XX:-UsePerfData Pool
	watch_locks "${pids[program]}"
	: >contend
	await_json report 'rows("lock"; .name == "Java monitor" and .wait_total > 1e7) |
		map(.address) | unique | length == 2'
	assert_unseen ReentrantLock
}

test_nodes_pool_is_idle() {
	UV_THREADPOOL_SIZE=$POOL_THREADS check_idle_pool node -e '
		setInterval(() => require("fs").stat(".", () => {}), 20);
		require("fs").stat(".", () => console.log("ready"));'
}

# The server flushes its log once for several commits, and holds WALWrite while it waits for them.
test_postgresqls_lwlock_is_one_lock_for_all_backends() {
	local bin=(/usr/lib/postgresql/*/bin) as=(setpriv --reuid postgres --regid postgres --init-groups)

	PGHOST=$(mktemp -d /tmp/locktop-postgres.XXXXXX)
	export PGHOST PGUSER=postgres PGDATABASE=postgres
	defer rm -rf "$PGHOST"
	chown postgres "$PGHOST"
	"${as[@]}" env -C / "${bin[-1]}/initdb" --no-sync --auth trust "$PGHOST/data" >initdb
	spawn program "${as[@]}" env -C / "${bin[-1]}/postgres" -D "$PGHOST/data" -k "$PGHOST" -h '' \
		-c commit_delay=10000 -c commit_siblings=0 -c dynamic_shared_memory_type=mmap
	await_job program "${bin[-1]}/pg_isready" --quiet
	# A server that is killed leaves its System V segment behind.
	defer ipcrm --shmem-id "$(awk 'NR == 7 { print $2 }' "$PGHOST/data/postmaster.pid")"
	"${bin[-1]}/psql" -qc 'create table t (n int)'
	echo 'insert into t values (1)' >insert.sql
	watch_locks "${pids[program]}"
	spawn clients "${bin[-1]}/pgbench" --no-vacuum --client 4 --time 50 --file insert.sql
	await_locks user-mutex 'LWLock WALWrite'
	assert_json report 'reports("lock")[].rows | map(select(.name == "LWLock WALWrite"))' \
		'length <= 1 and all(.object == "postgres")'
	assert_unseen 'row and table locks'
}

run_tests "$@"
