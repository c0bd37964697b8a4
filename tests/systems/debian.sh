#!/bin/bash
# SPDX-License-Identifier: MIT
# Building, packing and installing in fresh roots of Debian's releases. Each test downloads several
# hundred megabytes, and takes some minutes.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/installed.sh
. "$ROOT/tests/lib/installed.sh"

IN_ROOT=$ROOT/tests/lib/in-root

# in_builder COMMAND...: runs it in the source's folder.
in_builder() {
	"$IN_ROOT" builder env --ignore-environment --chdir /src PATH=/usr/sbin:/usr/bin "$@"
}

# Optimizing would only take longer.
make_in_builder() {
	in_builder make -j "$(nproc)" CFLAGS=-O0 WERROR=-Werror "$@"
}

# make_run RELEASE: makes the roots `clean` and `builder`, and builds in the latter.
make_run() {
	# The roots reach the mirror as this machine does: by its proxy, and with its checks of dates.
	apt-config dump --no-empty Acquire::http Acquire::Check-Date Acquire::Check-Valid-Until >mirror.conf
	mmdebstrap --quiet --variant apt --aptopt mirror.conf --dpkgopt force-unsafe-io "$1" clean
	cp -a clean builder
	mkdir builder/src
	cp -R "$ROOT"/{Makefile,README.md,LICENSE,bpf,model,tui,man,tests} builder/src
	in_builder sh -ec 'apt-get -qq update; apt-get -qq install --yes make'
	assert_status 2 make_in_builder
	assert_match err '^Building locktop needs a C compiler'
	make_in_builder run >ran
	assert_match ran 'contended +total wait'
}

check_package() {
	in_builder tests/packages deb
	make_in_builder deb
	cp builder/src/build/locktop_*.deb clean/locktop.deb
	lintian --fail-on error clean/locktop.deb
	"$IN_ROOT" clean sh -ec 'apt-get -qq update; apt-get -qq install --yes /locktop.deb'
	ls clean/usr/lib/systemd/system/locktop.service clean/usr/share/{man/man8/locktop.8.gz,\
man/man5/locktop-{formats,record}.5.gz,bash-completion/completions/locktop,\
zsh/vendor-completions/_locktop}
	mkdir package
	(cd package && check_every_class "$IN_ROOT" ../clean locktop)
	"$IN_ROOT" clean dpkg --purge locktop
	assert_equal "$(find clean/{usr,etc} -name '*locktop*')" ""
}

check_archive() {
	in_builder tests/packages static
	make_in_builder dist
	tar -xf builder/src/build/locktop-*.tar.gz --strip-components 1 --one-top-level=unpacked
	check_without_libraries unpacked/bin/locktop
	# The static program is for older systems, whose verifier may refuse a newer compiler's code.
	"$ROOT/tests/kernels/guest" 6.1 -- sh -ec 'cd unpacked/bin
		./locktop --check -o --user-stacks --frequency 99
		./locktop --max-overhead 1 --duration 0.1' >on-6.1
	assert_match on-6.1 '^user locks +ok '
	refute_match on-6.1 refused
}

# The rules for user locks depend on the code and the structs of each C library.
check_user_locks() {
	in_builder tests/packages check test
	make_in_builder build/lockload check
	in_builder tests/run --only live user_lock_kinds
}

test_12() {
	make_run bookworm
	check_package
	check_archive
}
deadlines[test_12]=1800

test_13() {
	make_run trixie
	check_package
	assert_status 2 make_in_builder static
	assert_match err 'libelf.a is incomplete'
	sed -n 's/ trixie / trixie-backports /p' builder/etc/apt/sources.list \
		>builder/etc/apt/sources.list.d/backports.list
	in_builder sh -ec 'apt-get -qq update; apt-get -qq install --yes -t trixie-backports libelf-dev'
	check_archive
	check_user_locks
}
deadlines[test_13]=1800

test_sid() {
	make_run sid
	check_package
	check_archive
	check_user_locks
}
deadlines[test_sid]=1800

run_tests "$@"
