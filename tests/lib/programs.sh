# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Running locktop and lockload in the background. Each job has a name, such as `report`: its
# output goes to the files NAME and NAME.err, and its process id is ${pids[NAME]}.

declare -A pids=()

# spawn JOB COMMAND...
spawn() {
	: >"$1"
	# The shell has background commands ignore SIGINT.
	env --default-signal=INT,QUIT "${@:2}" >>"$1" 2>"$1.err" &
	pids[$1]=$!
}

# signal JOB SIGNAL
signal() {
	kill -s "$2" "${pids[$1]}"
}

# is_running PID: it exists, and is no zombie.
is_running() {
	local stat

	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null && [[ ${stat##*) } != Z* ]]
}

# reap JOB [STATUS]: waits until the job ends, which it must with that status (0).
reap() {
	local status=0

	wait "${pids[$1]}" || status=$?
	((status == ${2:-0})) || fail "expected status ${2:-0}, seen $status from the job '$1'"
}

ended_or() {
	! is_running "${pids[$1]}" || "${@:2}"
}

# await_job JOB COMMAND...: like await, but gives up at once if the job ends.
await_job() {
	await ended_or "$@"
	"${@:2}" || fail "the job '$1' ended before: ${*:2}"
}

# start_trace JOB OPTION...: traces the whole machine, or the processes of -p, into JSON, and returns
# once tracing is on. There is one report at stop_trace or, with -d, one an interval.
start_trace() {
	local everything=(-a)

	[[ " $* " != *" -p "* ]] || everything=()
	rm -f "$1".{on,stop}
	mkfifo "$1.stop"
	# shellcheck disable=SC2016
	spawn "$1" "$LOCKTOP" --format json "${everything[@]}" "${@:2}" -- \
		sh -c 'exec 3<>"$0.stop" && : >"$0.on" && read -r _ <&3' "$1"
	await_job "$1" test -e "$1.on"
}

stop_trace() {
	echo 1<>"$1.stop"
	reap "$1"
}

# start_watch JOB OPTION...: prints JSON ten times a second, and returns after the first report.
# No command is involved, so the options decide the scope.
start_watch() {
	spawn "$1" "$LOCKTOP" --format json -d 0.1 "${@:2}"
	await_job "$1" test -s "$1"
}

stop_watch() {
	signal "$1" TERM
	reap "$1"
}

has_lines() {
	(($(wc -l <"$1") >= $2))
}

# await_lines JOB COUNT: waits until the job has printed that many more lines.
await_lines() {
	await_job "$1" has_lines "$1" $(($(wc -l <"$1") + $2))
}

# has_links PID: the process has BPF programs attached.
has_links() {
	grep -qs '^link_type' "/proc/$1/fdinfo/"*
}

# start_load JOB OPTION...: starts `lockload wait`, in the cgroup $CGROUP if that is set. It returns
# once the threads exist or, with --hold and without --gated, once they are blocked.
start_load() {
	local event=ready launch=()

	[[ " $* " != *" --hold "* || " $* " == *" --gated "* ]] || event=blocked
	[[ -z ${CGROUP:-} ]] || launch=("$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$CGROUP")")
	spawn "$1" "${launch[@]}" "$LOCKLOAD" wait "${@:2}"
	await_event "$1" "$event"
}

# await_event JOB EVENT
await_event() {
	await_job "$1" grep -q "\"event\":\"$2\".*}$" "$1"
}

# open_gate JOB: lets a load with --gated begin.
open_gate() {
	signal "$1" USR1
}

# release JOB: ends the wait of a load with --hold, and reaps it.
release() {
	signal "$1" USR2
	reap "$1"
}

# run_load JOB OPTION...: runs `lockload wait` to its end.
run_load() {
	start_load "$@"
	reap "$1"
}

# flood PID JOB OPTION...: like run_load, but with a new lock for each wait, while the locktop with
# that PID is stopped. Nothing drains its tables, so they fill however slow the machine is.
flood() {
	kill -STOP "$1"
	run_load "${@:2}" --distinct --ms 0
	kill -CONT "$1"
}

# waiter JOB [INDEX]: the thread id of a load's first waiter, or of another.
waiter() {
	query "$1" "event(\"ready\").waiters[${2:-0}]"
}

# measured JOB FIELD: the count, total or max of the waits, by the waiters' own clocks.
measured() {
	query "$1" "event(\"done\").$2"
}

need_cpus() {
	(($(nproc) >= $1)) || skip "it needs $1 CPUs"
}

# need_storage TYPE: loop devices and that type of file system. A guest has to load their modules.
need_storage() {
	local module

	if [[ ${STORAGE_MODULES:-} && ! -e /sys/module/loop ]]; then
		for module in "$STORAGE_MODULES"/*.ko; do
			insmod "$module"
		done
	fi
	[[ -c /dev/loop-control ]] || skip "it needs loop devices"
	grep -qw "$1" /proc/filesystems || modprobe -q "$1" || skip "it needs $1"
}

# with_precedence COMMAND...: runs it ahead of the machine's other work. The scheduler weighs
# sessions first.
with_precedence() {
	setsid --wait nice -n -20 sh -ec '[ ! -e /proc/self/autogroup ] || echo -20 >/proc/self/autogroup
		exec "$@"' sh "$@"
}

# trace_script SCRIPT OPTION...: runs locktop on a shell script as its command, in which $0 is
# lockload. The report goes to the file `report`, and the script's output to `load`.
trace_script() {
	"$LOCKTOP" "${@:2}" -- sh -ec "exec >load; $1" "$LOCKLOAD" >report 2>report.err
}

# trace_load LOAD OPTION...: the same for one lockload, whose arguments are the words of LOAD.
trace_load() {
	trace_script "exec \"\$0\" $1" "${@:2}"
}

# trace_urgent_load LOAD OPTION...: the same for a load whose threads need their CPUs at once.
trace_urgent_load() {
	with_precedence "$LOCKTOP" "${@:2}" -- sh -c "exec \"\$0\" $1 >load" "$LOCKLOAD" \
		>report 2>report.err
}

# descriptor_info PID: all of its fdinfo, but for descriptors that close between listing and reading.
descriptor_info() {
	cat "/proc/$1/fdinfo/"* 2>/dev/null || true
}
