// SPDX-License-Identifier: MIT
#include "model/programs/java_monitors.h"

#include <string.h>

#include "model/base/array.h"
#include "model/programs/binary.h"

/* The condition lies in a ParkEvent, which is aligned to this size. */
#define EVENT_BYTES 256

/* A thread points to its event within this many bytes of its start. */
#define THREAD_BYTES 2048

#define FIELDS_MAX 4096
#define FIELD_NAME_BYTES 32

static uint64_t read_global(const struct futex_site *site, const struct site_frame *jvm,
			    const char *name)
{
	struct binary_symbol symbol;

	if (!binary_symbol_named(jvm->binary, name, &symbol))
		return 0;
	return read_word(site->space, jvm->bias + symbol.start);
}

static bool is_string(struct address_space *space, uint64_t address, const char *text)
{
	char found[FIELD_NAME_BYTES];
	size_t size = strlen(text) + 1;

	return size <= sizeof(found) && address_space_read(space, address, found, size) &&
	       !memcmp(found, text, size);
}

/* The JVM exports a table of its structs' fields for debuggers. Returns 0 if it lacks @field. */
static uint64_t field_offset(const struct futex_site *site, const struct site_frame *jvm,
			     const char *field)
{
	uint64_t entry = read_global(site, jvm, "gHotSpotVMStructs");
	uint64_t stride = read_global(site, jvm, "gHotSpotVMStructEntryArrayStride");
	uint64_t name_at = read_global(site, jvm, "gHotSpotVMStructEntryFieldNameOffset");
	uint64_t offset_at = read_global(site, jvm, "gHotSpotVMStructEntryOffsetOffset");

	for (int i = 0; i < FIELDS_MAX; i++, entry += stride) {
		uint64_t name = read_word(site->space, entry + name_at);

		if (!name)
			break;
		if (is_string(site->space, name, field))
			return read_word(site->space, entry + offset_at);
	}
	return 0;
}

/* That table lacks the event. Its thread is the one struct it points to that also points back. */
static uint64_t thread_offset(struct address_space *space, uint64_t futex)
{
	uint64_t event = futex & -(uint64_t)EVENT_BYTES;
	uint64_t words[EVENT_BYTES / sizeof(uint64_t)];
	char thread[THREAD_BYTES];

	if (!address_space_read(space, event, words, sizeof(words)))
		return 0;
	/* The search starts after the condition, since the padding before it holds leftovers. */
	for (size_t i = futex % EVENT_BYTES / sizeof(*words); i < ARRAY_SIZE(words); i++)
		if (address_space_read(space, words[i], thread, sizeof(thread)) &&
		    memmem(thread, sizeof(thread), &event, sizeof(event)))
			return i * sizeof(*words);
	return 0;
}

struct lock_verdict java_monitors_judge(const struct futex_site *site)
{
	const struct site_frame *frame = site->frames, *last = &site->frames[SITE_FRAMES - 1];
	uint64_t thread, monitor;

	while (frame < last && !FRAME_IS(frame, "*PlatformEvent::park*"))
		frame++;
	if (frame++ == last ||
	    !FRAME_IS(frame, "ObjectMonitor::EnterI", "ObjectMonitor::enter_internal"))
		return VERDICT_IDLE;
	thread = thread_offset(site->space, site->address);
	monitor = field_offset(site, frame, "_current_pending_monitor");
	if (!thread || !monitor || monitor > UINT16_MAX)
		return VERDICT_IDLE;
	return (struct lock_verdict){ .kind = USER_LOCK_MONITOR,
				      .path = { .mask = -(uint64_t)EVENT_BYTES,
						.add = thread,
						.reads = 2,
						.offsets = { (uint16_t)monitor, 0 } } };
}
