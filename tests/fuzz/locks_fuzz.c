// SPDX-License-Identifier: MIT
/* The input is the code of a site's frames, and the memory that the rules then read. */
#include <elf.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/base/array.h"
#include "model/programs/glibc_locks.h"
#include "model/programs/lwlocks.h"
#include "model/programs/runtimes.h"
#include "tests/fuzz/input.h"

/* A word of memory with these top bits becomes a pointer into that memory. */
#define POINTER_TAG 0x2a2a

static struct input {
	uint8_t choices, sizes[2], names[SITE_FRAMES];
	uint32_t expected;
	uint8_t code[2][MACHINE_CODE_BYTES];
	_Alignas(256) uint64_t memory[512];
} input;

/* This program passes for a JVM. */
uint64_t gHotSpotVMStructs, gHotSpotVMStructEntryArrayStride, gHotSpotVMStructEntryFieldNameOffset,
	gHotSpotVMStructEntryOffsetOffset;

/* And for PostgreSQL, whose names count only if they lie in read-only memory. */
const char *IndividualLWLockNames[8];

static void name_tranche(struct address_space *space)
{
	static const char text[128] = "XactBuffer\0a b\0LongerThanTheNameOfAnyTrancheCouldEverBe";
	char name[64];

	for (size_t i = 0; i < ARRAY_SIZE(IndividualLWLockNames); i++)
		IndividualLWLockNames[i] = text + input.code[0][i] % sizeof(text);
	if (lwlocks_name(space, input.expected, name, sizeof(name)) &&
	    strchr(name + strlen("LWLock "), ' '))
		abort();
}

static void fill_memory(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(input.memory); i++)
		if (input.memory[i] >> 48 == POINTER_TAG)
			input.memory[i] =
				(uintptr_t)input.memory + input.memory[i] % sizeof(input.memory);
	gHotSpotVMStructs = input.memory[0];
	gHotSpotVMStructEntryArrayStride = input.memory[1];
	gHotSpotVMStructEntryFieldNameOffset = input.memory[2];
	gHotSpotVMStructEntryOffsetOffset = input.memory[3];
}

static void fill_frames(struct futex_site *site)
{
	static const char *const names[] = {
		"",
		"os::PlatformEvent::park",
		"ObjectMonitor::EnterI",
		"pthread_rwlock_rdlock",
		"malloc",
		"PGSemaphoreLock",
		"LWLockAcquire",
	};

	futex_site_read_frame(site->frames, site->space, (uintptr_t)fill_frames + 1);
	for (size_t i = 0; i < SITE_FRAMES; i++) {
		struct site_frame *frame = &site->frames[i];

		*frame = site->frames[0];
		frame->origin = input.choices & 1 ? ORIGIN_GLIBC : ORIGIN_STATIC;
		snprintf(frame->function, sizeof(frame->function), "%s",
			 names[input.names[i] % ARRAY_SIZE(names)]);
		frame->code.machine = input.choices & 2 ? EM_X86_64 : EM_AARCH64;
		frame->code.size = MIN(input.sizes[i % 2], MACHINE_CODE_BYTES);
		memcpy(frame->code.bytes, input.code[i % 2], MACHINE_CODE_BYTES);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct address_space *space;
	struct futex_site site;

	if (!space && address_space_open(&space, (uint32_t)getpid()))
		abort();
	memset(&input, 0, sizeof(input));
	memcpy(&input, bytes, MIN(size, sizeof(input)));
	site = (struct futex_site){ .space = space,
				    .address = (uintptr_t)input.memory + (input.choices & 0xf0),
				    .command = input.choices & 4 ? FUTEX_WAIT : FUTEX_WAIT_BITSET,
				    .is_private = input.choices & 8,
				    .expected = input.expected };
	name_tranche(space);
	fill_memory();
	fill_frames(&site);
	if (glibc_locks_judge(&site).kind >= USER_LOCK_KINDS ||
	    runtimes_judge(&site).path.reads > LOCK_PATH_READS ||
	    glibc_locks_own_frames(site.frames) > 2)
		abort();
	return 0;
}
