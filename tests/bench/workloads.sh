# shellcheck shell=bash disable=SC2034,SC2154
# SPDX-License-Identifier: MIT
# The programs whose throughput is measured. Each start_NAME leaves one running, with its files in
# $work. It sets $loop to the counter in loops.c that follows its progress, and perhaps $pid.

readonly PORT=11211

end_jobs() {
	local job

	for job in $(jobs -p | tac); do
		kill "$job" 2>/dev/null || true
		wait "$job" 2>/dev/null || true
	done
}

# run_pieces NAME...: calls measure for each in a subshell, whose jobs end with it.
run_pieces() {
	local piece

	ip link set lo up
	for piece; do
		echo "  $piece" >&2
		(
			trap end_jobs EXIT
			measure "$piece"
		)
	done
}

# await COMMAND...: until it succeeds, or the newest job has failed.
await() {
	until "$@" &>/dev/null; do
		kill -0 $!
		sleep 0.2
	done
}

# switch_tracers FIGURE NAME=COMMAND...
switch_tracers() {
	"$BUILD/tests/bench/switching_bench" "$1" "${WARM_UP:-0.6}" "${LIMIT:-30}" "$loop" "${@:2}"
}

# locktop_with CLASS [NAME OPTION...]: an argument for switch_tracers.
locktop_with() {
	local name=${2:-$1}

	printf '%s=%q -a --class %s %s --format json --output %q -- cat' "$name" "$BUILD/locktop" "$1" \
		"${*:3}" "$work/$name.json"
}

# expect_classes NAME CLASS...: a class that was not traced would cost nothing.
expect_classes() {
	jq -e '$ARGS.positional - (.classes | keys) == []' "$work/$1.json" --args "${@:2}" >/dev/null
}

start_storm() {
	"$BUILD/lockload" storm --lock "$1" --seconds 3600 --quiet --progress "$work/$1" &
	await test -s "$work/$1"
	loop=strikes=$work/$1
}

# Beside 400 threads of its own priority, a tracer would take minutes to start.
start_messaging() {
	nice -n 19 "$PERF" bench sched messaging --thread --nr_loops 1000000 >/dev/null &
	loop=calls=/proc/$!/io
}

# Where the scheduler may move workers and clients, the noise is twice as large.
start_nginx() {
	local cpu

	mkdir "$work/nginx"
	head -c 1K /dev/zero >"$work/nginx/page"
	cat >"$work/nginx/nginx.conf" <<-END
		daemon off; user root; worker_processes auto; worker_cpu_affinity auto; pid pid;
		events {}
		http {
			access_log log;
			server { listen 127.0.0.1:$PORT reuseport; root .; keepalive_requests 1000000000; }
		}
	END
	nginx -p "$work/nginx" -c nginx.conf -e stderr &
	await bash -c ": </dev/tcp/127.0.0.1/$PORT"
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		taskset --cpu-list $cpu wrk --threads 1 --connections 32 --duration 1h \
			"http://127.0.0.1:$PORT/page" >/dev/null &
	done
	loop=requests
}

start_postgresql() {
	local data=$work/postgresql client=(--host 127.0.0.1 --port "$PORT" --username nobody)
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups env --chdir /)

	PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1):$PATH
	chmod o+x "$work"
	install -d -o nobody -m 700 "$data"
	"${as_nobody[@]}" initdb --auth trust --no-sync "$data" >/dev/null
	"${as_nobody[@]}" postgres -D "$data" -h 127.0.0.1 -p $PORT -k '' 2>"$work/postgresql.log" &
	await pg_isready "${client[@]}"
	pgbench "${client[@]}" --initialize --scale 10 postgres &>/dev/null
	pgbench "${client[@]}" --client 16 --jobs 2 --time 3600 postgres &>/dev/null &
	loop=requests
}

start_memcached() {
	local servers=--servers=127.0.0.1:$PORT

	memcached --user nobody --listen 127.0.0.1 --port $PORT --threads 8 &
	pid=$!
	await memcping "$servers"
	memcaslap "$servers" --threads 2 --concurrency 64 --time 1h >/dev/null &
	loop=requests
}

# Its file is on a real disk, and has no name once fio has opened it.
start_fio() {
	head -c 64M /dev/urandom >"$BUILD/fio-data"
	sync "$BUILD/fio-data"
	exec {data}<>"$BUILD/fio-data"
	rm "$BUILD/fio-data"
	fio --name random --filename "/proc/self/fd/$data" --size 64M --rw randrw --bs 4k --direct 1 \
		--ioengine psync --numjobs 4 --thread --time_based --runtime 1h &>/dev/null &
	loop=calls=/proc/$!/io
}

# Too few files are finished in a slice to count them. If they are alike, page faults show progress.
start_build() {
	mkdir "$work/build"
	cat >"$work/build/Makefile" <<-END
		all: $(echo {1..50000}.o)
		%.o: ; cc -D_GNU_SOURCE -O2 -iquote '$PWD' -c '$PWD/model/base/string_set.c' -o \$@
	END
	env -u MAKEFLAGS make -rsj $((2 * $(nproc))) -C "$work/build" 2>"$work/build.log" &
	await test -e "$work/build/1.o"
	loop=faults
}

start_mariadb() {
	local options=(--no-defaults --user=root --datadir="$work/mariadb" --innodb-log-file-size=64M)
	local load=(sysbench oltp_read_write --mysql-host=127.0.0.1 --mysql-port="$PORT" --mysql-user=root
		--table-size=10000)

	mariadb-install-db "${options[@]}" --skip-test-db --force &>"$work/mariadb.log"
	mariadbd "${options[@]}" --bind-address=127.0.0.1 --port=$PORT --skip-grant-tables \
		--socket="$work/mariadb.socket" --pid-file="$work/mariadb.pid" 2>"$work/mariadb.log" &
	pid=$!
	await mariadb --no-defaults --socket "$work/mariadb.socket" --execute 'CREATE DATABASE sbtest'
	"${load[@]}" prepare >/dev/null
	"${load[@]}" --threads=16 --time=3600 run >/dev/null &
	loop=requests
}

# Each thread prints a line for every 100 operations.
start_rocksdb() {
	db_bench --db="$work/rocksdb" --benchmarks=fillseq --num=200000 &>/dev/null
	db_bench --db="$work/rocksdb" --use_existing_db --benchmarks=readrandomwriterandom --num=200000 \
		--threads=8 --duration=3600 --stats_interval=100 &>"$work/rocksdb.log" &
	pid=$!
	await grep -q 'ops and' "$work/rocksdb.log"
	loop=lines=$work/rocksdb.log
}
