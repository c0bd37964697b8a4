// SPDX-License-Identifier: MIT
/* Locating and naming addresses, in this process and in children that exit or exec. */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/str.h"
#include "model/programs/address_space.h"
#include "model/programs/binary.h"
#include "tests/unit/fixture.h"

static char large_variable[1 << 20];
static uint64_t initialized_variable = 42;

static struct address_space *open_space(pid_t pid)
{
	struct address_space *space;

	assert_int_equal(address_space_open(&space, (uint32_t)pid), 0);
	address_space_refresh(space, clock_now());
	return space;
}

static const char *name_of(struct address_space *space, const void *address)
{
	static char name[BINARY_FRAME_BYTES];

	return address_space_name_frame(space, (uint64_t)address, false, name, sizeof(name)) ?
		       name :
		       "none";
}

static void assert_variable(struct address_space *space, const void *address, const char *name)
{
	struct binary_symbol symbol;
	struct location at;

	assert_true(address_space_locate(space, (uint64_t)address, &at));
	assert_non_null(at.binary);
	assert_string_equal(at.file_name, "address_space_test");
	assert_true(binary_variable_at(at.binary, at.address, &symbol));
	assert_string_equal(symbol.name, name);
}

static void data_belongs_to_its_binary_and_the_heap_to_none(void **state UNUSED)
{
	char *heap = malloc(1);
	char *shared = mmap(NULL, 8192, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct address_space *space = open_space(getpid());
	struct location at;
	uint64_t value;

	assert_variable(space, &initialized_variable, "initialized_variable");
	assert_variable(space, &large_variable[sizeof(large_variable) - 1], "large_variable");
	assert_true(address_space_locate(space, (uint64_t)heap, &at));
	assert_null(at.binary);
	assert_null(at.file_name);
	assert_true(address_space_locate(space, (uint64_t)shared + 5000, &at));
	assert_true(at.mapping->shared);
	assert_int_equal(at.offset, 5000);
	assert_false(address_space_locate(space, 1, &at));
	assert_string_equal(name_of(space, &initialized_variable), "none");
	assert_true(address_space_locate(space, getauxval(AT_SYSINFO_EHDR), &at));
	assert_string_equal(binary_soname(at.binary), "linux-vdso.so.1");

	assert_true(address_space_read(space, (uint64_t)&initialized_variable, &value, 8));
	assert_int_equal(value, 42);
	assert_false(address_space_read(space, 1, &value, 8));
	address_space_close(space);
	munmap(shared, 8192);
	free(heap);
}

/* The child runs @then once *@go is written to, and closes its end of *@go as it execs. */
static pid_t start_child(void (*then)(void), int *go)
{
	int ends[2];
	pid_t pid;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	pid = fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (read(ends[1], &(char){ 0 }, 1) == 1)
			then();
		_exit(0);
	}
	close(ends[1]);
	*go = ends[0];
	return pid;
}

static void end_child(pid_t pid, int go)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	close(go);
}

static void run_another_program(void)
{
	execlp("sleep", "sleep", "600", NULL);
}

static void names_outlast_an_exec_and_an_exit_but_memory_does_not(void **state UNUSED)
{
	int go;
	pid_t pid = start_child(run_another_program, &go);
	struct address_space *first = open_space(pid), *second = open_space(pid);
	char byte;

	assert_int_equal(write(go, "", 1), 1);
	assert_int_equal(read(go, &byte, 1), 0);
	address_space_refresh(first, clock_now());
	assert_true(str_has_prefix(name_of(first, start_child), "start_child+0x0"));
	assert_false(address_space_read(first, (uint64_t)&initialized_variable, &byte, 1));
	end_child(pid, go);
	address_space_refresh(second, clock_now());
	assert_true(str_has_prefix(name_of(second, start_child), "start_child+0x0"));

	address_space_release(second);
	assert_int_equal(address_space_descriptors(second), 3);
	assert_true(str_has_prefix(name_of(second, end_child), "end_child+0x0"));
	address_space_close(first);
	address_space_close(second);
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

static void leave_a_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, sleep_for_ever, NULL);
	syscall(SYS_exit, 0);
}

static void a_process_is_read_after_its_main_thread_has_exited(void **state UNUSED)
{
	uint64_t deadline = clock_now() + 60 * SECOND;
	int go;
	pid_t pid = start_child(leave_a_thread, &go);
	struct address_space *space;
	char path[32];

	assert_int_equal(write(go, "", 1), 1);
	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	while (!access(path, F_OK) && clock_now() < deadline)
		usleep(1000);
	space = open_space(pid);
	assert_true(str_has_prefix(name_of(space, leave_a_thread), "leave_a_thread+0x0"));
	address_space_close(space);
	end_child(pid, go);
}

static void *map_code(void *address, const char *name)
{
	int fd = memfd_create(name, 0);

	address = mmap(address, 4096, PROT_READ | PROT_EXEC,
		       MAP_PRIVATE | (address ? MAP_FIXED : 0), fd, 0);
	assert_ptr_not_equal(address, MAP_FAILED);
	close(fd);
	return address;
}

static void an_address_that_may_be_of_either_of_two_libraries_has_no_name(void **state UNUSED)
{
	void *code = map_code(NULL, "first");
	struct address_space *space = open_space(getpid());
	uint64_t before = clock_now();

	assert_string_equal(name_of(space, code), "memfd:first+0x0");
	map_code(code, "second");
	address_space_refresh(space, before);
	assert_string_equal(name_of(space, code), "none");
	/* A stack is first unwound and then named, each by a request of its own. */
	address_space_refresh(space, before + 100 * MILLISECOND);
	assert_string_equal(name_of(space, code), "none");
	address_space_refresh(space, clock_now() + SECOND);
	assert_string_equal(name_of(space, code), "memfd:second+0x0");
	address_space_close(space);
	munmap(code, 4096);
}

static void compiled_code_is_named_from_a_perf_map_unless_that_is_older(void **state UNUSED)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct address_space *stale, *fresh;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
	dprintf(fd, "%" PRIx64 " 10 JS:hot\n", (uint64_t)code);
	futimens(fd, (struct timespec[]){ { 1, 0 }, { 1, 0 } });
	stale = open_space(getpid());
	futimens(fd, NULL);
	fresh = open_space(getpid());
	unlink(path);
	close(fd);

	assert_string_equal(name_of(stale, code + 4), "none");
	assert_string_equal(name_of(fresh, code + 4), "JS:hot+0x4 (JIT)");
	assert_string_equal(name_of(fresh, code + 16), "none");
	address_space_close(stale);
	address_space_close(fresh);
	munmap(code, 4096);
}

RUN_TESTS(cmocka_unit_test(data_belongs_to_its_binary_and_the_heap_to_none),
	  cmocka_unit_test(names_outlast_an_exec_and_an_exit_but_memory_does_not),
	  cmocka_unit_test(a_process_is_read_after_its_main_thread_has_exited),
	  cmocka_unit_test(an_address_that_may_be_of_either_of_two_libraries_has_no_name),
	  cmocka_unit_test(compiled_code_is_named_from_a_perf_map_unless_that_is_older))
