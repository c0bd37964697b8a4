// SPDX-License-Identifier: MIT
#include "tests/unit/fixture.h"

#include <stdio.h>
#include <sys/param.h>

#include "model/base/hash.h"

static uint64_t id_of(const char *text, uint64_t number)
{
	static const char *const fixed[] = { "(other)", "[irq]", "[softirq]", "(readers)" };

	for (size_t i = 0; text && i < ARRAY_SIZE(fixed); i++)
		if (!strcmp(text, fixed[i]))
			return ID_OTHER - i;
	return text ? hash_add(hash_text(text, strlen(text)), number) : number;
}

/* Real ones are small, and reports show them. */
static uint64_t cgroup_id(const char *path)
{
	uint64_t id = id_of(path, 0);

	return id_is_fixed(id) ? id : id % 1000000000 + 1;
}

static uint64_t address_of(const struct fixture_wait *wait)
{
	uint64_t hash = id_of(wait->lock, id_of(wait->object, 0));

	if (wait_types[wait->type].class != CLASS_KERNEL)
		return wait->address;
	return wait->address ?: 0xffff888000000000 | (hash & 0xffffffffc0);
}

static uint64_t spin_of(const struct fixture_wait *wait)
{
	return wait->type <= TYPE_RWLOCK_WRITE ? wait->length : wait->spin;
}

struct wait_key fixture_key(const struct fixture_wait *wait)
{
	return (struct wait_key){
		.lock = id_of(wait->lock, id_of(wait->object, wait->address)),
		.task = id_of(wait->comm, wait->tid),
		.cgroup = cgroup_id(wait->cgroup),
		.stack = id_of(wait->stack, 0),
		.user_stack = id_of(wait->user_stack, 0),
		.holder = id_of(wait->holder, wait->holder_tid),
		.holder_cgroup = cgroup_id(wait->holder_cgroup),
		.holder_stack = id_of(wait->holder_stack, 0),
		.cpu = wait->cpu,
		.type = (uint8_t)wait->type,
		.flags = (uint8_t)(wait->flags | (spin_of(wait) < wait->length ? WAIT_SLEPT : 0)),
	};
}

static uint32_t inner_tid(uint32_t ns_pid, uint32_t pid, uint32_t tid)
{
	return ns_pid && pid ? ns_pid + tid - pid : ns_pid;
}

static void add_names(struct sample *sample, const struct fixture_wait *wait,
		      const struct wait_key *key)
{
	const struct name names[] = {
		{ .id = key->lock,
		  .kind = NAME_LOCK,
		  .text = (char *)wait->lock,
		  .object = (char *)wait->object,
		  .address = address_of(wait) },
		{ .id = key->holder,
		  .kind = NAME_TASK,
		  .text = (char *)wait->holder,
		  .tid = wait->holder_tid,
		  .pid = wait->holder_pid ?: wait->holder_tid,
		  .command = wait->holder_command,
		  .ns_tid = inner_tid(wait->holder_ns_pid, wait->holder_pid, wait->holder_tid),
		  .ns_pid = wait->holder_ns_pid },
		{ .id = key->task,
		  .kind = NAME_TASK,
		  .text = (char *)wait->comm,
		  .tid = wait->tid,
		  .pid = wait->pid ?: wait->tid,
		  .command = wait->command,
		  .ns_tid = inner_tid(wait->ns_pid, wait->pid, wait->tid),
		  .ns_pid = wait->ns_pid },
		{ .id = key->cgroup, .kind = NAME_CGROUP, .text = (char *)wait->cgroup },
		{ .id = key->holder_cgroup,
		  .kind = NAME_CGROUP,
		  .text = (char *)wait->holder_cgroup },
		{ .id = key->stack, .kind = NAME_STACK, .text = (char *)wait->stack },
		{ .id = key->user_stack, .kind = NAME_STACK, .text = (char *)wait->user_stack },
		{ .id = key->holder_stack, .kind = NAME_STACK, .text = (char *)wait->holder_stack },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!id_is_fixed(names[i].id))
			assert_int_equal(name_table_set(&sample->names, &names[i]), 0);
}

static void add_wait(struct sample *sample, const struct fixture_wait *wait,
		     const struct wait_key *key)
{
	uint64_t interval = sample->end - sample->start;
	uint64_t time = wait->length < interval ? wait->length : interval;
	uint64_t spin = spin_of(wait) < time ? spin_of(wait) : time;
	struct sample_entry so_far = { .key = *key, .tally = { .time = time, .spin = spin } };
	struct open_wait open = { .key = *key, .age = wait->length, .holder = key->holder };

	if (!wait->open) {
		assert_int_equal(sample_add_wait(sample, key, wait->length, sample->start + time,
						 time, spin),
				 0);
		return;
	}
	open.holder_uncertain = wait->flags & WAIT_UNCERTAIN;
	open.holder_gone = wait->holder_gone;
	assert_int_equal(array_push(&sample->open, open), 0);
	if (!(wait->flags & WAIT_LOCK_UNKNOWN))
		assert_int_equal(sample_add(sample, &so_far), 0);
}

static void add_holder_sample(struct sample *sample, const struct fixture_wait *wait,
			      const struct wait_key *key)
{
	const struct holder_sample seen = {
		.lock = key->lock,
		.holder = wait->state > HOLDER_READERS ? ID_NONE : key->holder,
		.stack = id_of(wait->running_stack, 0),
		.cause = id_of(wait->cause, wait->quota_us),
		.time = MIN(wait->length, sample->end - sample->start) * (wait->count ?: 1),
		.ticks = wait->ticks,
		.state = wait->state,
	};
	const struct name names[] = {
		{ .id = seen.stack, .kind = NAME_STACK, .text = (char *)wait->running_stack },
		{ .id = seen.cause,
		  .kind = NAME_CAUSE,
		  .text = wait->quota_us ? "cpu.max" :
			  wait->weight	 ? "cpu.weight" :
					   NULL,
		  .weight = wait->weight,
		  .object = (char *)wait->cause,
		  .quota_us = wait->quota_us,
		  .period_us = wait->quota_us ? 100000 : 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].id != ID_NONE)
			assert_int_equal(name_table_set(&sample->names, &names[i]), 0);
	assert_int_equal(array_push(&sample->holders, seen), 0);
}

void fixture_fill(struct sample *sample, const struct fixture_wait *waits, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct wait_key key = fixture_key(&waits[i]);

		add_names(sample, &waits[i], &key);
		for (unsigned int left = waits[i].count ?: 1; left; left--)
			add_wait(sample, &waits[i], &key);
		if (waits[i].ticks)
			add_holder_sample(sample, &waits[i], &key);
	}
}

struct sample *fixture_sample(unsigned int second)
{
	struct sample *sample = sample_new();

	if (!sample)
		abort();
	sample->start = FIXTURE_START + second * SECOND;
	sample->end = sample->start + SECOND;
	sample->wall = FIXTURE_WALL + (sample->end - FIXTURE_START);
	return sample;
}

struct sample *fixture_next(const struct store *store)
{
	size_t count = store->intervals.count;
	uint64_t end = count ? store->intervals.items[count - 1].end : FIXTURE_START;

	return fixture_sample((unsigned int)((end - FIXTURE_START) / SECOND));
}

void fixture_add(struct store *store, const struct fixture_wait *waits, size_t count)
{
	struct sample *sample = fixture_next(store);

	fixture_fill(sample, waits, count);
	assert_int_equal(store_add(store, sample), 0);
}

void fixture_machine(struct machine *machine)
{
	*machine = (struct machine){ .host = "db7",
				     .release = "6.12.9",
				     .arch = "x86_64",
				     .online_cpus = 8,
				     .classes = CLASS_SET_ALL };
	for (int cpu = 0; cpu < 8; cpu++)
		assert_int_equal(
			array_push(&machine->cpus, (struct cpu_place){ cpu / 4, cpu / 4, true }),
			0);
}

void fixture_store(struct store *store)
{
	store_init(store, STORE_LIMITS(STORE_HORIZON));
	fixture_machine(&store->machine);
}

uint64_t fixture_random(uint64_t *state, uint64_t bound)
{
	return hash_add(hash_add(HASH_SEED, ++*state), HASH_SEED) % bound;
}
