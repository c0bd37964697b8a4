# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Running loads under one trace until their locks are seen with a name.
# shellcheck disable=SC2154 # programs.sh has the pids.

# Traces the jobs that `launch` and `start_load` start, into the file `report`.
trace_own() {
	CGROUP=$(make_cgroup)
	start_trace report -l -d 0.2 --class kernel -G "$CGROUP"
}

# launch JOB COMMAND...
launch() {
	spawn "$1" "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$CGROUP")" "${@:2}"
}

# storm_until KIND FILE NAME OBJECT...: the storm lasts until each NAME, which is a regular
# expression, was seen with the OBJECT after it.
storm_until() {
	launch storm "$LOCKLOAD" storm --lock "$1" --file "$2" --threads 6 --seconds 600
	shift 2
	for (( ; $#; )); do
		await_json report "rows(\"lock\"; (.name // \"\" | test(\"^$1\")) and
			(.object // \"\" | $2)) != []"
		shift 2
	done
	signal storm TERM
	reap storm
}

# descriptor JOB PATTERN: the number of the job's first descriptor whose link matches.
descriptor() {
	find "/proc/${pids[$1]}/fd" -lname "$2" -printf '%f\n' | sort -n | head -n 1
}
