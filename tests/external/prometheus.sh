#!/bin/bash
# SPDX-License-Identifier: MIT
# The metrics, as Prometheus parses them.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_metrics_are_valid_even_with_hostile_names() {
	spawn exporter "$LOCKTOP" --format openmetrics -d 0.1 -L f_pos_lock --output metrics.prom
	await_job exporter test -s metrics.prom
	run_load load --name counted --repeat 3 --ms 120
	run_load load --name $'odd"\\\n\e\xff}' --ms 1
	await_job exporter grep -qF 'locktop_task_waits_total{comm="odd' metrics.prom
	stop_watch exporter
	promtool check metrics <metrics.prom
}

test_metrics_of_all_classes_are_valid() {
	"$LOCKTOP" --replay "$ROOT/tests/recordings/version-2-classes.jsonl" --class all \
		--format openmetrics >metrics.prom
	promtool check metrics <metrics.prom
	assert_equal "$(grep -v '^#' metrics.prom | sed 's/ [^ ]*$//' | sort | uniq -d)" ''
}

run_tests "$@"
