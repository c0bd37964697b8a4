#!/bin/bash
# SPDX-License-Identifier: MIT
# The names in user frames: demangled, and with what debug files add.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# build OPTION...: makes a program that waits for the file `lock`. Two of its functions have the
# symbols that rustc gives, in its older mangling and its newer one.
build() {
	cat >app.cc <<'END'
extern "C" int flock(int, int);
static int take(int fd) { return flock(fd, 2); }
namespace store { template <class T> struct Table { int flush(int fd) { return take(fd); } }; }
int older(int) __asm__("_ZN1r5store5flush17h0123456789abcdefE");
int newer(int) __asm__("_RNvXCs1234_1rNtB2_5GuardNtB2_4Drop4drop");
int older(int fd) { return store::Table<int>().flush(fd); }
int newer(int fd) { return older(fd); }
int main() { return newer(0); }
END
	clang -fno-exceptions "$@" app.cc -o app
}

# trace_own_programs OPTION...: takes the lock until the test ends, and traces a new cgroup.
trace_own_programs() {
	exec 3>lock
	flock 3
	cgroup=$(make_cgroup)
	start_watch report -v --user-stacks --class file -G "$cgroup" "$@"
}

# start_waiting JOB COMMAND...
start_waiting() {
	# shellcheck disable=SC2016
	spawn "$1" "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$cgroup")" \
		sh -c 'exec "$@" <lock 3>&-' sh "${@:2}"
}

# await_frames PATTERN: some stack comes to match, with its frames joined and its offsets as N.
await_frames() {
	await_json report "any(last_rows(\"caller\"; true)[].stacks[].frames | join(\";\");
		gsub(\"[+]0x[0-9a-f]+\"; \"+N\") | test(\"${1//\\/\\\\}\"))"
}

test_cxx_and_rust_are_demangled() {
	build
	trace_own_programs
	start_waiting waiter ./app
	await_frames ';store::Table<int>::flush\(int\)\+N \(app\);r::store::flush\+N \(app\);'
	await_frames ';<r::Guard as r::Drop>::drop\+N \(app\);main\+N \(app\)'
}

test_debug_files_name_a_stripped_program() {
	build -g
	objcopy --only-keep-debug app app.debug
	strip -o bare app
	objcopy --add-gnu-debuglink=app.debug bare linked
	objcopy --strip-debug app.debug symbols
	xz -0 symbols
	objcopy --add-section .gnu_debugdata=symbols.xz bare embedded

	trace_own_programs --record run
	for program in bare linked embedded; do
		start_waiting "$program.job" "./$program"
	done
	await_frames '::drop\+N app\.cc:7 \(linked\);main\+N app\.cc:8 \(linked\)'
	await_frames '::drop\+N \(embedded\);main\+N \(embedded\)'
	await_frames '(;bare\+N){4}'

	# A source line would split a function in a flame graph.
	stop_watch report
	"$LOCKTOP" --replay run --class file --format folded >stacks
	assert_match stacks ';main \(linked\);<r::Guard as r::Drop>::drop \(linked\);'
}

test_a_debug_file_is_found_inside_the_processs_root() {
	local folder=root/usr/lib/debug/.build-id/01

	build -g -static -Wl,--build-id=0x0123456789abcdef
	mkdir -p $folder
	objcopy --only-keep-debug app root/symbols
	ln -s /symbols $folder/23456789abcdef.debug
	strip -o root/app app

	trace_own_programs
	start_waiting waiter chroot root /app
	await_frames ';main\+N app\.cc:8 \(app\)'
}

run_tests "$@"
