#!/bin/bash
# SPDX-License-Identifier: MIT
# Building and installing from a fresh copy of the source.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/installed.sh
. "$ROOT/tests/lib/installed.sh"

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
	test -s unpacked/share/man/man5/locktop-formats.5
	test -s unpacked/share/bash-completion/completions/locktop
	test -s unpacked/share/zsh/site-functions/_locktop
	(mkdir static && cd static && check_without_libraries ../unpacked/bin/locktop)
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

# mock NAME SCRIPT: makes a command in the folder `bin`.
mock() {
	printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "bin/$1"
}

test_one_sentence_says_what_is_missing_before_anything_is_compiled() {
	mkdir copy libraries
	cp -R "$ROOT"/{Makefile,bpf,model,tui} copy
	printf 'Name: libbpf\nDescription: old\nVersion: 0.5.0\n' >libraries/libbpf.pc
	mock old-clang 'echo 10'
	PKG_CONFIG_PATH=$PWD/libraries assert_status 2 in_copy CLANG="$PWD/bin/old-clang" BPFTOOL=false
	assert_equal "$(<out)" ""
	assert_equal "$(grep -v '^make' err)" "Building locktop needs clang 12 or later (found 10), a \
bpftool that has 'gen object' and libbpf 1.0 or later (found 0.5.0); on a system this old, use the \
binary that 'make static' builds on a newer one."

	PKG_CONFIG_LIBDIR=$PWD/none assert_status 2 in_copy
	assert_match err '^Building locktop needs the development files of libbpf, libelf, .* and libzstd;'
	assert_status 2 in_copy PKG_CONFIG=absent CC=absent
	assert_match err "^Building locktop needs a C compiler .* and pkg-config; 'tests/packages "
}

# packages_on ID [LIKE]: runs tests/packages on a made-up system that has no package but gcc.
packages_on() {
	printf 'ID=%s\nID_LIKE="%s"\n' "$1" "${2:-}" >os-release
	OS_RELEASE=$PWD/os-release PATH=$PWD/bin:$PATH assert_status 0 "$ROOT/tests/packages" build
}

# shellcheck disable=SC2016
test_each_system_is_asked_for_its_own_missing_packages() {
	mock dpkg-query '[ "$4" != gcc ] || echo "installed "'
	mock apt-get 'echo "apt-get $*"'
	mock rpm '[ "$3" = gcc ]'
	mock dnf 'echo "dnf $*"'
	mock pacman 'case $* in
		--deptest*) [ "$2" = gcc ] ;; *--info*) [ "$3" != libcgroup ] ;; *) echo "pacman $*" ;;
	esac'

	packages_on debian
	assert_match err '^apt-get .* install .*recommends libc6-dev make clang bpftool '
	packages_on linuxmint "ubuntu debian"
	assert_match err '^apt-get .* install .*recommends libc6-dev make clang linux-tools-generic '
	packages_on fedora
	assert_match err '^dnf install --assumeyes glibc-devel .* libbpf-devel '
	packages_on arch
	assert_match err '^pacman --sync .*confirm make .* ncurses jansson '
	assert_match err 'libcgroup.* AUR'
	packages_on rocky "rhel centos fedora"
	assert_match err '^Nothing is installed .* libbpf-dev '
	refute_match err '^dnf'
}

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
