#!/bin/bash
# SPDX-License-Identifier: MIT
# The README's recipe for Docker, and the pod for Kubernetes, in namespaces.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/installed.sh
. "$ROOT/tests/lib/installed.sh"

# Prints the options of the README's `docker run`, as a shell expands them.
docker_options() {
	eval "echo $(sed -n '/^ *docker run /,/[^\\]$/p' "$ROOT/README.md" |
		grep -oE -- '--[a-z-]+=[^ ]+' | xargs)"
}

test_the_recipe_for_docker_sees_every_class_on_the_host() {
	install -D "$LOCKTOP" image/locktop
	check_every_class "$ROOT/tests/lib/in-container" "$PWD/image" "$(docker_options)" /locktop
}

test_the_pod_asks_for_what_the_recipe_for_docker_does() {
	local pod=$ROOT/tui/install/pod.yaml source target

	docker_options | xargs -n 1 >options
	assert_match "$pod" "add: \[$(sed -n 's/^--cap-add=//p' options | xargs | sed 's/ /, /g')\]"
	assert_match "$pod" '^  hostPID: true$'
	IFS=: read -r source target _ < <(sed -n 's/^--volume=//p' options)
	assert_match "$pod" "hostPath: \{path: $source,"
	assert_match "$pod" "mountPath: $target, readOnly: true"
}

run_tests "$@"
