// SPDX-License-Identifier: MIT
#include "tests/unit/fake_kernel.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "bpf/progs/kernel/memory.h"
#include "model/base/clock.h"
#include "tests/unit/fixture.h"

enum fake_program {
	OTHER_PROGRAM,
	READ_MEMORY,
	READ_HOLDER
};

struct fake_kernel kernel;

int bpf_program__fd(const struct bpf_program *prog)
{
	const struct programs *programs = kernel.poller.tracer.programs;

	if (prog == programs->progs.read_memory)
		return READ_MEMORY;
	return prog == programs->progs.read_holder ? READ_HOLDER : OTHER_PROGRAM;
}

int bpf_prog_test_run_opts(int prog_fd, struct bpf_test_run_opts *opts)
{
	struct programs__bss *variables = kernel.poller.tracer.programs->bss;
	const struct memory_request *request = opts->ctx_in;

	if (prog_fd == READ_HOLDER)
		variables->holder_query.key.holder = kernel.holder;
	if (prog_fd != READ_MEMORY)
		return 0;
	kernel.reads++;
	opts->retval = request->address - FAKE_MEMORY > sizeof(kernel.memory) - request->size;
	if (!opts->retval)
		memcpy(variables->memory_buffer,
		       (char *)kernel.memory + (request->address - FAKE_MEMORY), request->size);
	return 0;
}

/* The link to a task iterator is a file that holds what the iterator would write. */
int bpf_link_create(int prog_fd UNUSED, int target_fd UNUSED,
		    enum bpf_attach_type attach_type UNUSED,
		    const struct bpf_link_create_opts *opts)
{
	uint32_t tid = kernel.iterator_ignores_tid ? 0 : opts->iter_info->task.tid;
	int file = memfd_create("tasks", MFD_CLOEXEC);

	array_for_each(task, &kernel.tasks) {
		size_t bytes = offsetof(struct task_snapshot, frames) +
			       task->frame_count * sizeof(*task->frames);

		if (!tid || task->label.tid == tid)
			assert_int_equal(write(file, task, bytes), bytes);
	}
	lseek(file, 0, SEEK_SET);
	return file;
}

int bpf_iter_create(int link_fd)
{
	return dup(link_fd);
}

/* No cgroup ever comes or goes. */
int ring_buffer__consume(struct ring_buffer *rb UNUSED)
{
	return 0;
}

static struct symbols *fake_symbols(void)
{
	int file = memfd_create("kallsyms", MFD_CLOEXEC);
	struct symbols *symbols;
	struct error error;
	char path[32];

	dprintf(file, "ffff800080000000 T _stext\n"
		      "ffff800080001000 T schedule\n"
		      "ffff800080002000 t __mutex_lock\n"
		      "ffff800080003000 T down_read\n"
		      "ffff800080004000 t pipe_read\n"
		      "ffff800080005000 T _etext\n");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	assert_int_equal(symbols_open(&symbols, path, NULL, NULL, &error), 0);
	close(file);
	return symbols;
}

static void fake_tables(struct wait_maps *maps, struct tracer *tracer)
{
	struct map_sizes sizes = wait_maps_sizes(FAKE_CPUS, tracer->classes, 80, 16);
	uint32_t buckets = FAKE_CPUS + sizes.buckets.primaries + sizes.buckets.spares;
	size_t rows = wait_maps_all_rows(&sizes);
	struct mapping all = { .bytes = wait_maps_bytes(&sizes) };

	all.start =
		mmap(NULL, all.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_int_equal(array_push(&tracer->mappings, all), 0);
	*maps = (struct wait_maps){ .tracer = tracer, .sizes = sizes, .mapped_buckets = buckets };
	maps->hooks = all.start;
	maps->buckets = (struct slot_bucket *)(maps->hooks + sizes.hooks);
	maps->rows = (struct kernel_row *)(maps->buckets + buckets);
	maps->links = (uint64_t *)(maps->rows + rows);
	maps->sequences = calloc(sizes.hooks, sizeof(*maps->sequences));
	wait_maps_assign_rows(maps);
	maps->shared = &tracer->programs->bss->shared_state;
	maps->shared->generation = 2;
}

int fake_kernel_start(void **state UNUSED)
{
	const struct collector_config config = { .delay = SECOND,
						 .classes = CLASS_BIT(CLASS_KERNEL),
						 .filter = &(struct filter){ 0 },
						 .max_stack = 32 };
	struct poller *poller = &kernel.poller;
	struct tracer *tracer = &poller->tracer;
	struct error error;

	memset(&kernel, 0, sizeof(kernel));
	assert_int_equal(poller_init(poller, &config, sample_queue_new()), 0);
	tracer->cpus = FAKE_CPUS;
	tracer->can_read = true;
	assert_int_equal(tracer_open(tracer, &error), 0);
	tracer->programs->rodata->scope_types = UINT32_MAX;
	tracer->symbols = fake_symbols();
	fake_tables(&poller->maps, tracer);
	poller->builder.locks.runqueue_offset = -1;
	return 0;
}

int fake_kernel_stop(void **state UNUSED)
{
	assert_true(poller_free(&kernel.poller));
	sample_queue_free(kernel.poller.queue);
	array_free(&kernel.tasks);
	return 0;
}
