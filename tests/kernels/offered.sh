# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Fetching a kernel on behalf of a test.

# is_offered KERNEL TEST: fetches the kernel. Otherwise it reports the test as skipped if Debian has
# withdrawn the kernel, and as failed for any other cause.
is_offered() {
	local status=0

	tests/kernels/fetch "$1" >/dev/null || status=$?
	case $status in
	0) return 0 ;;
	3) report_skip "$2" "Debian no longer offers Linux $1" ;;
	*) report_failure "$2" "Linux $1 could not be fetched" ;;
	esac
	return 1
}
