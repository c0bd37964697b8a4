// SPDX-License-Identifier: MIT
#include "bpf/progs/core/rows.h"

#define PROBES 8

/* One row in this many is kept for sharing, among waits that find no row of their own. */
#define SHARED_PART 8

/* Each of these holds the tables of all hook states, one after another. */
MAPPED_ARRAY(struct kernel_row) rows SEC(".maps");
MAPPED_ARRAY(uint64_t) row_links SEC(".maps");

static __always_inline uint64_t command_id(uint64_t task, const struct task_label *label)
{
	uint64_t words[COMM_BYTES / sizeof(uint64_t)];

	if (id_is_fixed(task))
		return task;
	__builtin_memcpy(words, label->comm, COMM_BYTES);
	return hash_add(hash_add(HASH_SEED, words[0]), words[1]);
}

/*
 * Tasks of one name share a row. So do locks at one offset in structs of one kind, since they have
 * one name too, and file locks with one range. Any other lock is named by its address, and stays
 * apart.
 */
static __always_inline uint64_t shared_row_id(const struct wait_labels *labels, uint32_t band)
{
	const struct lock_label *lock = &labels->lock;
	struct wait_key key = labels->key;

	key.task = command_id(key.task, &labels->task);
	key.holder = command_id(key.holder, &labels->holder);
	if (lock->enclosing || lock->cache)
		key.lock =
			hash_add(hash_add(HASH_SEED, lock->enclosing ?: lock->cache), lock->offset);
	if (lock->enclosing == ENCLOSING_PROVEN)
		key.lock = hash_add(key.lock, lock->proven_type);
	if (lock->enclosing == ENCLOSING_INODE)
		key.lock = hash_add(hash_add(key.lock, lock->request.start), lock->request.end);
	return row_id(&key, band);
}

/* The index of the row with @id, or -1. Only a @shared row may use the table's last rows. */
__noinline int rows_find(struct hook_state *hook, const struct slot *slot, uint64_t id,
			 uint32_t band, uint32_t shared)
{
	uint32_t first_link, limit;
	struct row_table *table;

	if (!hook || !slot)
		return -1;
	table = &hook->tables[hook->generation & 1];
	limit = shared ? table->room : table->room - table->room / SHARED_PART;
	first_link = table->first * LINKS_PER_ROW +
		     (uint32_t)((id >> 32) * (table->room * LINKS_PER_ROW - PROBES) >> 32);

	for (uint32_t probe = 0; probe < PROBES; probe++) {
		uint64_t *link = array_at(&row_links, first_link + probe);
		struct kernel_row *row;
		uint32_t at;

		if (!link || (!*link && table->rows >= limit))
			return -1;
		at = table->first + (*link ? (uint32_t)*link - 1 : table->rows);
		row = array_at(&rows, at);
		if (!row)
			return -1;
		if (!*link) {
			/* The poller left the figures zeroed. */
			row->id = id;
			row->band = band;
			row->link = first_link + probe;
			row->labels = slot->labels;
			*link = ++table->rows;
		}
		if (row->id == id)
			return (int)at;
	}
	return -1;
}

/* The index of the shared row for @slot, or -1. Its key marks the parts that differ. */
__noinline int rows_share(struct hook_state *hook, const struct slot *slot, uint32_t band)
{
	const struct wait_key *key;
	struct kernel_row *row;
	int at;

	if (!slot)
		return -1;
	key = &slot->labels.key;
	at = rows_find(hook, slot, shared_row_id(&slot->labels, band), band, true);
	row = array_at(&rows, (uint32_t)at);
	if (row)
		row->labels.key.partial |= (row->labels.key.lock != key->lock) << PART_LOCK |
					   (row->labels.key.task != key->task) << PART_TASK |
					   (row->labels.key.holder != key->holder) << PART_HOLDER;
	return at;
}

/* This is a function of its own, so that the verifier follows its branches only once. */
__noinline uint32_t rows_bin(uint64_t length)
{
	return bin_of(length);
}

static __always_inline void add_wait(struct tally *tally, uint64_t *max_at, const struct slot *slot,
				     uint64_t end, uint32_t scale)
{
	uint64_t length = end - slot->start;

	if (length >= tally->max)
		*max_at = end;
	tally_count_many(tally, length, scale);
	tally->time += length * scale;
	tally->spin += slot_spin_at(slot->spin, end) * scale;
}

__noinline int rows_add(struct hook_state *hook, const struct slot *slot, uint64_t end)
{
	struct kernel_row *row;
	struct row_table *table;
	struct overflow *overflow;
	uint64_t kind;
	uint32_t bin, band, scale;
	int at;

	if (!hook || !slot)
		return 0;
	/* The clock that programs read can step back by a few nanoseconds. */
	if (end <= slot->start)
		end = slot->start + 1;
	scale = slot_scale(slot, end - slot->start);
	bin = rows_bin(end - slot->start);
	band = bin / BAND_BINS;
	at = rows_find(hook, slot, row_id(&slot->labels.key, band), band, false);
	if (at < 0)
		at = rows_share(hook, slot, band);
	row = array_at(&rows, (uint32_t)at);
	if (likely(row)) {
		add_wait(&row->tally, &row->max_at, slot, end, scale);
		row->bins[within(bin, BAND_BINS)] += scale;
		row->weight += (uint64_t)slot->weight * scale;
		if (slot->labels.time > row->labels.time) {
			row->labels.time = slot->labels.time;
			row->labels.task = slot->labels.task;
			row->labels.holder = slot->labels.holder;
		}
		return 0;
	}

	kind = slot->labels.key.type;
	if (kind == TYPE_MUTEX && !(slot->labels.key.flags & WAIT_SLEPT))
		kind = OVERFLOW_MUTEX_SPIN;
	barrier_var(kind);
	/* A sleep that has no verdict yet must not pass for a wait. */
	if (kind >= OVERFLOWS || slot->labels.key.flags & WAIT_LOCK_UNKNOWN)
		return 0;
	table = &hook->tables[hook->generation & 1];
	table->overflowed = true;
	overflow = &table->overflows[kind];
	add_wait(&overflow->tally, &overflow->max_at, slot, end, scale);
	overflow->bins[within(bin, BINS)] += scale;
	overflow->flags |= slot->labels.key.flags & WAIT_SAMPLED;
	return 0;
}
