// SPDX-License-Identifier: MIT
#include "bpf/waits/futex_sites.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>

#include "model/base/clock.h"
#include "model/programs/lock_rules.h"

#define ASKED_MAX 8192
#define HELD_MAX 16384

/* How long the last sample waits for a verdict on what looks like a lock, and on anything else. */
#define LOCK_TIMEOUT (3 * SECOND)
#define OTHER_TIMEOUT (500 * MILLISECOND)
#define AWAIT_STEP_MS 10

/* In generations. An answer is kept for the waits that began before the hooks had it. */
#define QUESTION_LIFETIME 200
#define ANSWER_LIFETIME 8

/* An idle site is asked about again after this many generations, and then ever less often. */
#define FIRST_DOUBT 30
#define DOUBTS_MAX 8

/* This much waiting without a verdict gets a note, as do this many sleeps of unknown length. */
#define LEFT_OUT_NOTED (100 * MILLISECOND)
#define SKIPPED_NOTED 1000

static struct asked_site *find(const struct futex_sites *sites, uint64_t site)
{
	uint32_t at = idmap_get(&sites->index, site);

	return at == IDMAP_NONE ? NULL : &sites->asked.items[at];
}

static bool suggests_lock(const struct asked_site *asked)
{
	const struct futex_arguments *arguments = &asked->question.arguments;

	return lock_rules_value_suggests_lock(arguments->operation, arguments->expected);
}

/* The hooks ask again at the site's next sleep. */
static void forget_site(const struct futex_sites *sites, uint64_t site)
{
	bpf_map__delete_elem(sites->tracer->programs->maps.futex_sites, &site, sizeof(site), 0);
}

/* Some rules read memory that may have changed meanwhile, so they can miss a lock at first. */
static void teach_site(const struct futex_sites *sites, uint64_t site,
		       const struct asked_site *asked)
{
	uint32_t earlier = MIN(asked->question.earlier, DOUBTS_MAX);
	const struct known_site judged = {
		.verdict = asked->verdict,
		.doubted_from = sites->tracer->programs->bss->shared_state.generation +
				((uint64_t)FIRST_DOUBT << 2 * earlier),
		.questions = earlier + 1,
		.is_judged = true,
	};

	bpf_map__update_elem(sites->tracer->programs->maps.futex_sites, &site, sizeof(site),
			     &judged, sizeof(judged), BPF_ANY);
}

/* A site that is asked about again keeps its old answer meanwhile. */
static int take_question(void *context, void *data, size_t size __attribute__((unused)))
{
	const struct futex_question *question = data;
	struct futex_sites *sites = context;
	struct asked_site *asked = find(sites, question->site);
	size_t count = sites->asked.count;

	if (!asked && count < ASKED_MAX && !array_reserve(&sites->asked, 1) &&
	    idmap_intern(&sites->index, question->site, count) != IDMAP_NONE) {
		asked = &sites->asked.items[sites->asked.count++];
		*asked = (struct asked_site){ 0 };
	}
	if (!asked) {
		forget_site(sites, question->site);
	} else if (!asked->is_due && !asked->is_asked) {
		asked->question = *question;
		asked->generation = sites->generation;
		asked->is_due = true;
	}
	return 0;
}

/* The reply comes from a process that parses untrusted files. */
static bool is_verdict(const struct reader_message *reply)
{
	const struct lock_verdict *verdict = reply->payload;

	return reply->size == sizeof(*verdict) && verdict->kind < USER_LOCK_KINDS &&
	       verdict->path.reads <= LOCK_PATH_READS;
}

static void take_answer(void *context, const struct reader_message *reply)
{
	struct futex_sites *sites = context;
	struct asked_site *asked = find(sites, reply->id);

	if (!asked)
		return;
	asked->is_asked = false;
	asked->err = reply->err ?: is_verdict(reply) ? 0 : -EIO;
	asked->is_due = asked->err == -ETIMEDOUT;
	if (asked->is_due)
		return;
	asked->verdict = asked->err ? (struct lock_verdict){ 0 } :
				      *(const struct lock_verdict *)reply->payload;
	asked->is_answered = true;
	asked->generation = sites->generation;
	if (asked->lasting)
		teach_site(sites, asked->lasting, asked);
	/* The rules to walk a process that cannot be read will never be learned. */
	if (asked->question.is_provisional && !asked->err)
		forget_site(sites, reply->id);
	else
		teach_site(sites, reply->id, asked);
}

static void ask(struct futex_sites *sites, struct asked_site *asked)
{
	const struct futex_question *question = &asked->question;
	const struct user_stack *stack =
		unwinding_find(&sites->builder->stacks.unwinding, question->stack);
	struct futex_call call = { .address = question->arguments.address,
				   .operation = question->arguments.operation,
				   .expected = question->arguments.expected };

	if (!stack)
		return;
	call.frame_count = stack->count < SITE_FRAMES ? stack->count : SITE_FRAMES;
	memcpy(call.frames, stack->frames, call.frame_count * sizeof(*call.frames));
	asked->lasting = 0;
	if (question->is_provisional && (stack->whole || call.frame_count == SITE_FRAMES))
		asked->lasting = futex_site_id(user_site_id(question->instance, call.frames,
							    call.frame_count, SITE_FRAMES),
					       &question->arguments);
	asked->is_asked = reader_ask(sites->builder->reader,
				     &(struct reader_message){ .kind = READ_LOCK_VERDICT,
							       .pid = question->pid,
							       .instance = question->instance,
							       .id = question->site,
							       .time = stack->asked_at,
							       .payload = &call,
							       .size = sizeof(call) });
	asked->is_due = !asked->is_asked;
}

/* Returns for how long the last sample should wait for the answers that are missing. */
static uint64_t ask_due(struct futex_sites *sites)
{
	uint64_t timeout = 0;

	reader_work(sites->builder->reader, 0);
	array_for_each(asked, &sites->asked) {
		if (asked->is_due)
			ask(sites, asked);
		if (asked->is_awaited && !asked->is_answered && asked->err != -ETIMEDOUT)
			timeout = MAX(timeout, suggests_lock(asked) ? LOCK_TIMEOUT : OTHER_TIMEOUT);
	}
	reader_work(sites->builder->reader, 0);
	return timeout;
}

void futex_sites_ask(struct futex_sites *sites)
{
	if (sites->questions) {
		ring_buffer__consume(sites->questions);
		if (sites->asked.count)
			ask_due(sites);
	}
}

void futex_sites_await(struct futex_sites *sites)
{
	uint64_t start = clock_now();

	while (clock_now() - start < ask_due(sites))
		poll(&(struct pollfd){ reader_fd(sites->builder->reader), POLLIN, 0 }, 1,
		     AWAIT_STEP_MS);
	sites->is_over = true;
}

static void leave_out(struct futex_sites *sites, const struct wait_labels *labels, uint64_t time)
{
	const struct asked_site *asked = find(sites, labels->lock.futex.site);

	if (asked ? suggests_lock(asked) :
		    lock_rules_value_suggests_lock(FUTEX_WAIT, labels->lock.futex.expected))
		sites->left_out += time;
}

enum judgement_of_wait futex_sites_judge(struct futex_sites *sites, struct wait_labels *labels,
					 uint64_t time)
{
	struct asked_site *asked = find(sites, labels->lock.futex.site);
	const struct lock_verdict *verdict;
	const struct lock_path *path;

	if (asked && !asked->is_answered && !sites->is_over) {
		asked->is_awaited = true;
		return WAIT_IS_UNJUDGED;
	}
	if (!asked || !asked->is_answered ||
	    (asked->verdict.kind == USER_LOCK_NONE &&
	     (asked->err || (asked->question.is_provisional && asked->question.is_cut)))) {
		leave_out(sites, labels, time);
		return WAIT_IS_IDLE;
	}
	verdict = &asked->verdict;
	path = &verdict->path;
	if (verdict->kind == USER_LOCK_NONE ||
	    (verdict->kind == USER_LOCK_RAW && !labels->lock.futex.waker_waited) ||
	    !type_set_has(sites->tracer->programs->rodata->scope_types,
			  user_lock_type(verdict->kind)))
		return WAIT_IS_IDLE;
	/* A path through memory held only as the task fell asleep. */
	user_lock_apply(labels, verdict,
			path->reads ? 0 : (labels->lock.address & path->mask) + path->add);
	return WAIT_IS_FOR_LOCK;
}

/* Returns false if @held has to be kept for later. */
static bool release(struct futex_sites *sites, struct held_waits *held)
{
	enum judgement_of_wait judgement =
		futex_sites_judge(sites, &held->labels, held->waits.tally.time);

	if (judgement == WAIT_IS_FOR_LOCK) {
		held->waits.key = held->labels.key;
		builder_add(sites->builder, &held->labels, &held->waits, held->weight);
	}
	return judgement != WAIT_IS_UNJUDGED;
}

void futex_sites_hold(struct futex_sites *sites, const struct wait_labels *labels,
		      const struct sample_entry *waits, uint64_t weight)
{
	struct held_waits held = { .labels = *labels, .waits = *waits, .weight = weight };

	if (release(sites, &held))
		return;
	held.waits.lengths = (struct histogram){ 0 };
	if (sites->held.count >= HELD_MAX ||
	    histogram_merge(&held.waits.lengths, &waits->lengths) ||
	    array_push(&sites->held, held)) {
		histogram_free(&held.waits.lengths);
		leave_out(sites, labels, waits->tally.time);
	}
}

static void forget_old(struct futex_sites *sites)
{
	size_t kept = 0;

	idmap_clear(&sites->index);
	array_for_each(asked, &sites->asked) {
		bool is_open = asked->is_due || asked->is_asked;

		if (sites->generation - asked->generation <
		    (is_open ? QUESTION_LIFETIME : ANSWER_LIFETIME)) {
			idmap_intern(&sites->index, asked->question.site, kept);
			sites->asked.items[kept++] = *asked;
		} else if (is_open) {
			forget_site(sites, asked->question.site);
		}
	}
	sites->asked.count = kept;
}

static void note_left_out(struct futex_sites *sites)
{
	if (sites->noted ||
	    (sites->left_out < LEFT_OUT_NOTED &&
	     shared_load(&sites->tracer->programs->bss->futex_sleeps_skipped) < SKIPPED_NOTED))
		return;
	sites->noted = true;
	builder_note(
		sites->builder,
		"Some sleeps that looked like waits for user locks are left out, since their programs could not be read in time to tell.");
}

void futex_sites_release(struct futex_sites *sites)
{
	size_t kept = 0;

	if (!sites->questions)
		return;
	array_for_each(held, &sites->held) {
		if (release(sites, held))
			histogram_free(&held->waits.lengths);
		else
			sites->held.items[kept++] = *held;
	}
	sites->held.count = kept;
	sites->generation++;
	forget_old(sites);
	note_left_out(sites);
}

void futex_sites_configure(struct tracer *tracer)
{
	struct programs *programs = tracer->programs;
	struct bpf_map *maps[] = { programs->maps.futex_sites,	  programs->maps.futex_questions,
				   programs->maps.site_shortcuts, programs->maps.wake_histories,
				   programs->maps.raw_sleeps,	  programs->maps.past_waits,
				   programs->maps.first_stacks,	  programs->maps.early_wakes,
				   programs->maps.new_sleeps };

	for (size_t at = 0; at < ARRAY_SIZE(maps); at++)
		bpf_map__set_autocreate(maps[at], tracer->classes & CLASS_BIT(CLASS_USER));
}

int futex_sites_start(struct futex_sites *sites, struct sample_builder *builder)
{
	struct programs *programs = builder->stacks.tracer->programs;

	if (!bpf_map__autocreate(programs->maps.futex_questions))
		return 0;
	sites->builder = builder;
	sites->tracer = builder->stacks.tracer;
	sites->questions = ring_buffer__new(bpf_map__fd(programs->maps.futex_questions),
					    take_question, sites, NULL);
	if (!sites->questions)
		return -errno;
	reader_listen(builder->reader, READ_LOCK_VERDICT, take_answer, sites);
	return 0;
}

void futex_sites_free(struct futex_sites *sites)
{
	array_for_each(held, &sites->held)
		histogram_free(&held->waits.lengths);
	array_free(&sites->held);
	array_free(&sites->asked);
	idmap_free(&sites->index);
	ring_buffer__free(sites->questions);
}
