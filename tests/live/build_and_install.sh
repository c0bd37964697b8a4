#!/bin/bash
# SPDX-License-Identifier: MIT
# Building and installing from a fresh copy of the source.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

in_copy() {
	env -u BUILD -u MAKEFLAGS -u MAKELEVEL make -C copy -j "$(nproc)" CFLAGS=-O0 "$@"
}

test_it_runs_from_a_prefix_with_the_source_removed() {
	mkdir copy
	cp -R "$ROOT"/{Makefile,README.md,LICENSE,bpf,model,tui,man,tests} copy
	in_copy dist
	tar -xf copy/build/locktop-*.tar.gz --strip-components 1 --one-top-level=unpacked
	test -s unpacked/share/man/man5/locktop-record.5
	test -s unpacked/share/bash-completion/completions/locktop
	assert_status 0 chroot unpacked /bin/locktop --version
	in_copy install PREFIX="$PWD/prefix"

	in_copy install DESTDIR="$PWD/staged root" PREFIX=/usr
	test -x "staged root/usr/bin/locktop"
	test -s "staged root/usr/share/man/man8/locktop.8"
	test -s "staged root/usr/share/bash-completion/completions/locktop"
	in_copy uninstall DESTDIR="$PWD/staged root" PREFIX=/usr
	assert_equal "$(find "staged root" -type f)" ""

	rm -r copy
	LOCKTOP=$PWD/prefix/bin/locktop trace_load "wait --ms 10" --format json -Y mutex
	assert_json report 'rows("caller"; .caller | is_seek)' 'one(.contended == 1)'
}
deadlines[test_it_runs_from_a_prefix_with_the_source_removed]=300

run_tests "$@"
