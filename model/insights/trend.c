// SPDX-License-Identifier: MIT
#include "model/insights/trend.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "model/insights/evidence.h"
#include "model/query/lasting.h"
#include "model/query/table.h"

/* A change counts from this many seconds of waiting a second, and this share of the higher rate. */
#define CHANGE_MIN 0.005
#define CHANGE_SHARE 0.15

/* For the verdict, it must also be this share of all waiting, unless it is as much as a tenth of a
 * task. */
#define TOTAL_SHARE 0.02
#define CHANGE_LARGE 0.1

struct lock_sums {
	ARRAY(struct trend_lock) locks;
	struct idmap index;
};

/* @kept is the direction that was found the last time, and so needs less to be found again. */
static enum direction weigh(double before, double now, double total, enum direction kept)
{
	enum direction direction = now < before ? DIRECTION_BETTER : DIRECTION_WORSE;
	double least = MAX(MAX(CHANGE_MIN, CHANGE_SHARE * MAX(before, now)),
			   MIN(TOTAL_SHARE * total, CHANGE_LARGE));

	return fabs(now - before) < threshold_after(least, direction == kept) ? DIRECTION_SAME :
										direction;
}

enum direction trend_between(double rate_before, double rate)
{
	return weigh(rate_before, rate, 0, DIRECTION_UNKNOWN);
}

static int add_row(struct lock_sums *sums, const struct row *row)
{
	struct trend_lock lock = { .store = row->store,
				   .key = row->key,
				   .id = lasting_id(row->store, row->key, GROUPING_LOCK) };
	uint32_t at = idmap_intern(&sums->index, lock.id, sums->locks.count);

	if (at == IDMAP_NONE || (at == sums->locks.count && array_push(&sums->locks, lock)))
		return -ENOMEM;
	sums->locks.items[at].rate_before += row->change.rate_before;
	sums->locks.items[at].rate += row->change.rate;
	return 0;
}

static int sum_locks(struct lock_sums *sums, const struct comparison *comparison)
{
	const struct table_spec spec = { .grouping = GROUPING_LOCK,
					 .sort = FIELD_CHANGE,
					 .comparison = comparison };
	struct table table = { 0 };
	int err = table_build(&table, comparison->now, &spec);

	for (size_t at = 0; !err && at < table.order.count; at++) {
		const struct row *row = table_row(&table, at);

		if (row->change.kind != CHANGE_UNKNOWN &&
		    (row->kind == ROW_NORMAL || row_is_partial(row)))
			err = add_row(sums, row);
	}
	table_free(&table);
	return err;
}

/* The lock that moved furthest in @direction, unless the @earlier one moved nearly as far. */
static struct trend_lock find_lock(const struct lock_sums *sums, enum direction direction,
				   double total, uint64_t earlier)
{
	struct trend_lock found = { 0 };
	double furthest = 0;

	array_for_each(lock, &sums->locks) {
		bool kept = lock->id == earlier;
		double moved = fabs(lock->rate - lock->rate_before) / threshold_after(1, kept);

		if (moved > furthest && weigh(lock->rate_before, lock->rate, total,
					      kept ? direction : DIRECTION_UNKNOWN) == direction) {
			found = *lock;
			furthest = moved;
		}
	}
	return found;
}

static void weigh_classes(struct trend *trend, const struct trend *earlier, double total)
{
	const struct comparison *comparison = trend->comparison;

	for_each_class(class, comparison->classes) {
		class_set bit = CLASS_BIT(class);
		double before = comparison_rate_before(comparison, bit),
		       now = comparison_rate_now(comparison, bit);
		enum direction direction =
			weigh(before, now, total,
			      (earlier->better | earlier->worse) & bit ? earlier->classes[class] :
									 DIRECTION_UNKNOWN);

		trend->classes[class] = weigh(before, now, 0, earlier->classes[class]);
		trend->better |= direction == DIRECTION_BETTER ? bit : 0;
		trend->worse |= direction == DIRECTION_WORSE ? bit : 0;
	}
	if (trend->better)
		trend->direction = trend->worse ? DIRECTION_MIXED : DIRECTION_BETTER;
	else
		trend->direction = trend->worse ? DIRECTION_WORSE : DIRECTION_SAME;
}

int trend_find(struct trend *trend, const struct comparison *comparison)
{
	struct trend earlier = *trend;
	struct lock_sums sums = { 0 };
	const struct selection *now;
	double total;
	int err;

	*trend = (struct trend){ .comparison = comparison_is_on(comparison) ? comparison : NULL };
	if (!trend->comparison || !comparison->classes)
		return 0;
	now = comparison->now;
	if (earlier.end < now->first->start || earlier.end > now->last->end)
		earlier = (struct trend){ 0 };
	trend->end = now->last->end;
	total = MAX(comparison_rate_before(comparison, CLASS_SET_ALL),
		    comparison_rate_now(comparison, CLASS_SET_ALL));
	weigh_classes(trend, &earlier, total);
	err = sum_locks(&sums, comparison);
	trend->most_improved = find_lock(&sums, DIRECTION_BETTER, total, earlier.most_improved.id);
	trend->most_worsened = find_lock(&sums, DIRECTION_WORSE, total, earlier.most_worsened.id);
	array_free(&sums.locks);
	idmap_free(&sums.index);
	return err;
}

const char *trend_direction_name(enum direction direction)
{
	static const char *const names[] = { [DIRECTION_UNKNOWN] = "unknown",
					     [DIRECTION_SAME] = "same",
					     [DIRECTION_BETTER] = "better",
					     [DIRECTION_WORSE] = "worse",
					     [DIRECTION_MIXED] = "mixed" };

	return names[direction];
}
