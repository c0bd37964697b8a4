// SPDX-License-Identifier: MIT
/* What the decoder says when it cannot read a line. */
#include "model/record/decoder.h"

#include <errno.h>

#include "tests/unit/fixture.h"

static void *refuse_memory(size_t size UNUSED)
{
	errno = ENOMEM;
	return NULL;
}

static int decode_interval(json_int_t end, json_malloc_t allocate)
{
	struct parsed_line line = {
		.value = json_pack("{s{si sI si si si si}}", "interval", "start", 1, "end", end,
				   "wall_us", 0, "own_cpu", 0, "lost_waits", 0, "lost_stacks", 0)
	};
	struct decoder decoder = { 0 };
	struct sample *sample;
	struct error error;
	int err;

	json_set_alloc_funcs(allocate, free);
	err = decoder_read_line(&decoder, &line, &sample, &error);
	json_set_alloc_funcs(malloc, free);
	sample_free(sample);
	json_decref(line.value);
	decoder_free(&decoder);
	return err;
}

static void a_lack_of_memory_is_told_apart_from_damage(void **state UNUSED)
{
	assert_int_equal(decode_interval(2, malloc), 0);
	assert_int_equal(decode_interval(2, refuse_memory), -ENOMEM);
	assert_int_equal(decode_interval(0, malloc), -EBADMSG);
}

RUN_TESTS(cmocka_unit_test(a_lack_of_memory_is_told_apart_from_damage))
