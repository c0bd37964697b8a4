// SPDX-License-Identifier: MIT
#include "bpf/progs/core/wait.h"

#include "bpf/progs/core/scope.h"

const volatile type_set never_sleeping_types, sampled_types;
const volatile uint32_t hardirq_bits, softirq_bits;
const volatile int64_t preempt_count_distance;

uint64_t bucket_marks[MARK_WORDS] CACHE_ALIGNED;

__noinline int wait_is_wanted(const struct wait_event *event)
{
	if (!event || !type_set_has(scope_types, event->type) || !scope_has_cpu(event->cpu))
		return false;
	return event->context == CONTEXT_TASK ? scope_has_task(bpf_get_current_task_btf()) :
						scope_has_interrupts();
}

static __always_inline int claim_slot(struct hook_state *hook, const struct wait_event *event,
				      bool ignored)
{
	int found;

	if (wait_never_sleeps(event)) {
		found = slot_claim(hook, array_at(&buckets, event->cpu), wait_first_position(event),
				   wait_end_position(event));
		if (found != SLOT_NONE)
			return (int)event->cpu * BUCKET_SLOTS + found;
		hook->lost_waits += !ignored;
		return SLOT_NONE;
	}
	found = slot_claim_for_thread(hook, event->thread);
	if (found == SLOT_NONE && !ignored) {
		__sync_fetch_and_add(&shared_state.lost_sleepers, 1);
		hook->last_lost = event->state;
	}
	return found;
}

__noinline int wait_describe_waiter(struct wait_labels *labels, const struct wait_event *event)
{
	void *task = bpf_get_current_task_btf();

	if (!labels || !event)
		return 0;
	labels->key.task = task_describe(task, TASK_TYPED, &labels->task);
	if (event->context == CONTEXT_TASK)
		labels->key.cgroup = cgroup_id_of(task);
	else
		labels->key.task = labels->key.cgroup =
			event->context == CONTEXT_HARDIRQ ? ID_IRQ : ID_SOFTIRQ;
	return 0;
}

__noinline int wait_begin(struct hook_state *hook, const struct wait_event *event, uint32_t ignored)
{
	struct slot_bucket *bucket;
	struct slot *slot;
	int index;

	if (!hook || !event)
		return SLOT_NONE;
	index = claim_slot(hook, event, ignored);
	bucket = slot_bucket_of(index);
	if (!bucket)
		return SLOT_NONE;
	slot = &bucket->slots[within((uint64_t)index, BUCKET_SLOTS)];
	slot->generation = hook->generation;
	slot->weight = 0;
	slot->ignored = ignored;
	slot->labels.key =
		(struct wait_key){ .cpu = (uint16_t)event->cpu, .type = (uint8_t)event->type };
	slot->labels.lock.address = event->address;
	if (ignored)
		return index;
	if (type_set_has(sampled_types, event->type))
		slot_mark_bucket(index);
	wait_describe_waiter(&slot->labels, event);
	return index;
}
