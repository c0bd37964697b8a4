// SPDX-License-Identifier: MIT
#include "model/record/parser.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "model/record/scratch.h"

/* Enough text to make turns rare, and so little that its values stay in the cache. */
#define BATCH_BYTES 32768

struct parser {
	parser_visitor *visit;
	void *context;
	atomic_bool stopped; /* by the visitor */

	pthread_mutex_t input_lock;
	struct lines *lines;
	bool live;
	int found; /* by the last lines_next() */
	struct error *error;
	uint64_t taken; /* batches */

	pthread_mutex_t turn_lock;
	pthread_cond_t turn_ended;
	uint64_t visited; /* batches */
};

struct batch {
	uint64_t turn;
	ARRAY(char) text;
	ARRAY(struct parsed_line) lines;
	struct scratch scratch;
	json_error_t fault;
};

static int take_line(struct parser *parser, struct batch *batch)
{
	struct parsed_line line = { .fault = batch->fault.text };
	const char *text;
	int found = lines_next(parser->lines, &text, &line.length, parser->error);

	if (found <= 0)
		return found;
	line.number = parser->lines->number;
	line.unfinished = parser->lines->unfinished;
	if (array_reserve(&batch->text, line.length) || array_push(&batch->lines, line))
		return error_system(parser->error, -ENOMEM, "cannot be read");
	memcpy(batch->text.items + batch->text.count, text, line.length);
	batch->text.count += line.length;
	return found;
}

/* Returns whether there was anything left to take. */
static bool take_batch(struct parser *parser, struct batch *batch)
{
	batch->text.count = batch->lines.count = 0;
	pthread_mutex_lock(&parser->input_lock);
	while (parser->found > 0 && !parser->stopped && batch->text.count < BATCH_BYTES) {
		parser->found = take_line(parser, batch);
		if (parser->live && !lines_at_hand(parser->lines))
			break;
	}
	if (batch->lines.count)
		batch->turn = parser->taken++;
	pthread_mutex_unlock(&parser->input_lock);
	return batch->lines.count;
}

static void parse_batch(struct batch *batch)
{
	const char *text = batch->text.items;

	scratch_clear(&batch->scratch);
	scratch_enter(&batch->scratch);
	array_for_each(line, &batch->lines) {
		line->value = json_loadb(text, line->length, 0, &batch->fault);
		line->out_of_memory = batch->scratch.exhausted;
		if (line->out_of_memory)
			line->value = NULL;
		if (!line->value)
			break;
		text += line->length;
	}
	scratch_leave();
}

static void visit_batch(struct parser *parser, const struct batch *batch)
{
	pthread_mutex_lock(&parser->turn_lock);
	while (parser->visited != batch->turn)
		pthread_cond_wait(&parser->turn_ended, &parser->turn_lock);
	array_for_each(line, &batch->lines)
		if (!parser->stopped && !parser->visit(parser->context, line))
			parser->stopped = true;
	parser->visited++;
	pthread_cond_broadcast(&parser->turn_ended);
	pthread_mutex_unlock(&parser->turn_lock);
}

static void *work(void *context)
{
	struct parser *parser = context;
	struct batch batch = { 0 };

	while (take_batch(parser, &batch)) {
		parse_batch(&batch);
		visit_batch(parser, &batch);
	}
	array_free(&batch.text);
	array_free(&batch.lines);
	scratch_free(&batch.scratch);
	return NULL;
}

int parser_run(struct lines *lines, bool live, parser_visitor *visit, void *context,
	       struct error *error)
{
	struct parser parser = {
		.visit = visit,
		.context = context,
		.input_lock = PTHREAD_MUTEX_INITIALIZER,
		.lines = lines,
		.live = live,
		.found = 1,
		.error = error,
		.turn_lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_ended = PTHREAD_COND_INITIALIZER,
	};
	pthread_t helper;
	int err = pthread_create(&helper, NULL, work, &parser);

	if (err)
		return error_system(error, -err, "cannot be read");
	work(&parser);
	pthread_join(helper, NULL);
	return parser.stopped ? 0 : parser.found;
}
