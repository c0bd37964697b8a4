#!/bin/bash
# SPDX-License-Identifier: MIT
# The frames that --user-stacks adds.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_user_stacks_have_the_programs_functions_and_the_librarys() {
	start_trace report -v --user-stacks -Y mutex -d 0.2
	start_load load --hold
	await_json report 'last_rows("caller"; (.caller | is_seek) and .waiting == 1)[0].stacks[0] |
		any(.frames[]; test("lseek.*\\(libc\\.so\\.6\\)$"))'
}

run_tests "$@"
