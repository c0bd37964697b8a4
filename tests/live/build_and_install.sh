#!/bin/bash
# SPDX-License-Identifier: MIT
# Building and installing from a fresh copy of the source.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

in_copy() {
	env -u BUILD -u MAKEFLAGS -u MAKELEVEL -u V \
		make -C copy --no-print-directory -j "$(nproc)" CFLAGS=-O0 "$@"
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
	assert_match "staged root/usr/lib/systemd/system/locktop.service" '^ExecStart=/usr/bin/locktop '
	in_copy uninstall DESTDIR="$PWD/staged root" PREFIX=/usr
	assert_equal "$(find "staged root" -type f)" ""

	rm -r copy
	LOCKTOP=$PWD/prefix/bin/locktop trace_load "wait --ms 10" --format json -Y mutex
	assert_json report 'rows("caller"; .caller | is_seek)' 'one(.contended == 1)'
}
deadlines[test_it_runs_from_a_prefix_with_the_source_removed]=300

test_a_build_is_quiet_and_survives_files_that_are_moved_or_removed() {
	mkdir copy
	cp -R "$ROOT"/{Makefile,bpf,model,tui} copy
	echo 'int removed_later;' >copy/model/base/removed.c
	echo '/* This is the first of the BPF sources. */' >copy/bpf/progs/core/0.bpf.c
	in_copy >built
	assert_match built '^  CC +tui/main\.c$'
	refute_match built 'Wall'
	grep -qa removed_later copy/build/locktop

	rm copy/model/base/removed.c
	in_copy V=1 >rebuilt
	assert_match rebuilt ' -o build/locktop '
	not grep -qa removed_later copy/build/locktop

	mv copy/bpf/progs/{core,sources}/0.bpf.c
	in_copy >rebuilt
	assert_match rebuilt '^  BPF '
	assert_equal "$(in_copy)" ""
}
deadlines[test_a_build_is_quiet_and_survives_files_that_are_moved_or_removed]=300

# imports FILE HEADER: adds an #include line to a made-up source tree.
imports() {
	mkdir -p "${1%/*}"
	echo "#include \"$2\"" >>"$1"
}

test_lint_refuses_import_cycles_and_a_model_that_includes_the_rest() {
	imports bpf/a.c bpf/a.h
	imports bpf/a.c model/base/b.h
	imports model/base/b.h model/base/c.h
	imports tui/main.c tui/screen/d.h
	assert_status 0 "$ROOT/tests/lint-imports"

	imports model/base/c.c model/base/b.h
	assert_status 1 "$ROOT/tests/lint-imports"
	assert_match out '^These modules'
	assert_match out '^  model/base/c$'
	rm model/base/c.c

	imports tui/screen/d.c tui/other.h
	assert_status 1 "$ROOT/tests/lint-imports"
	assert_match out '^These folders'
	refute_match out '^These modules'
	rm tui/screen/d.c

	imports model/query/e.c tui/screen/d.h
	assert_status 1 "$ROOT/tests/lint-imports"
	assert_equal "$(<out)" "model/query/e.c must not include tui/screen/d.h."
}

run_tests "$@"
