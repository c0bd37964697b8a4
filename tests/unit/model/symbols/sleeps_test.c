// SPDX-License-Identifier: MIT
/* The type and the caller that a blocked task's stack shows. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/symbols/frames.h"
#include "model/symbols/sleeps.h"
#include "tests/unit/fixture.h"

#define TEXT UINT64_C(0xffff800080000000)
#define FUNCTION_BYTES 0x100
#define DEPTH 4

static const struct example {
	const char *functions[DEPTH];
	enum wait_type type;
	const char *caller;
} examples[] = {
	{ { "folio_wait_bit_common", "filemap_get_pages" }, TYPE_PAGE, "filemap_get_pages+0x10" },
	{ { "folio_wait_bit_common", "folio_wait_writeback", "__filemap_fdatawait_range" },
	  TYPE_WRITEBACK,
	  "__filemap_fdatawait_range+0x10" },
	{ { "__wait_on_buffer", "jbd2_journal_commit_transaction" },
	  TYPE_BUFFER,
	  "jbd2_journal_commit_transaction+0x10" },
	{ { "__flush_workqueue", "xlog_cil_push_now.isra.0", "xlog_cil_force_seq" },
	  TYPE_JOURNAL,
	  "xlog_cil_push_now.isra.0+0x10" },
	{ { "__flush_work", "__lru_add_drain_all" }, TYPE_WORKQUEUE, "__lru_add_drain_all+0x10" },
	{ { "__wait_rcu_gp", "synchronize_rcu", "namespace_unlock" },
	  TYPE_RCU,
	  "namespace_unlock+0x10" },
	{ { "kernel_clone", "__do_sys_vfork" }, TYPE_VFORK, "kernel_clone+0x10" },
	{ { "copy_process", "kernel_clone" }, TYPE_SLEEP, "copy_process+0x10" },
	{ { "msleep" }, TYPE_SLEEP, "msleep+0x10" },
};

/* Makes symbols for the functions of @example, and a stack that returns into each in turn. */
static struct symbols *make_stack(const struct example *example, uint64_t *stack, size_t *count)
{
	int file = memfd_create("kallsyms", MFD_CLOEXEC);
	uint64_t address = TEXT;
	struct symbols *symbols;
	struct error error;
	char path[32];

	dprintf(file, "%" PRIx64 " T _stext\n", address);
	for (*count = 0; *count < DEPTH && example->functions[*count]; ++*count) {
		address += FUNCTION_BYTES;
		dprintf(file, "%" PRIx64 " t %s\n", address, example->functions[*count]);
		stack[*count] = address + 0x10;
	}
	dprintf(file, "%" PRIx64 " T _etext\n", address + FUNCTION_BYTES);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	assert_int_equal(symbols_open(&symbols, path, NULL, NULL, &error), 0);
	close(file);
	return symbols;
}

static void a_stack_shows_the_most_specific_type_and_the_code_that_waits(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		uint64_t stack[DEPTH];
		size_t count;
		struct symbols *symbols = make_stack(&examples[i], stack, &count);
		char *caller = frames_describe(symbols, stack, count, FRAMES_OF_SLEEPER, 1);

		assert_string_equal(wait_types[sleeps_type(symbols, stack, count)].name,
				    wait_types[examples[i].type].name);
		assert_string_equal(caller, examples[i].caller);
		free(caller);
		symbols_free(symbols);
	}
}

RUN_TESTS(cmocka_unit_test(a_stack_shows_the_most_specific_type_and_the_code_that_waits))
