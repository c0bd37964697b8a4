/* SPDX-License-Identifier: MIT */
/*
 * What every BPF file includes. There is no vmlinux.h: each file declares the members that it
 * reads, in a struct with a suffix such as task_struct___task, and libbpf relocates them.
 *
 * A function that is not static is verified once, by itself, which keeps loading quick. The
 * verifier then takes its pointers as possibly NULL, so it has to test them.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_COMMON_H
#define LOCKTOP_BPF_PROGS_KERNEL_COMMON_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define RELOCATED __attribute__((preserve_access_index))
#define READ_ONCE(place) (*(const volatile typeof(place) *)&(place))
#define WRITE_ONCE(place, value) (*(volatile typeof(place) *)&(place) = (value))

/* libbpf has these since 1.6. */
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* An exchange is the one full barrier that BPF has on every kernel. */
#define WRITE_ORDERED(place, value) ((void)__sync_lock_test_and_set(&(place), value))

#define MAPPED_ARRAY(item)                         \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_ARRAY);  \
		__uint(map_flags, BPF_F_MMAPABLE); \
		__uint(max_entries, 1);            \
		__type(key, uint32_t);             \
		__type(value, item);               \
	}

/*
 * Whether programs may read arbitrary kernel memory, which lockdown forbids. Like every const
 * volatile variable, user space sets it before loading, and the verifier sees it as a constant.
 */
extern const volatile bool can_read;

static __always_inline void *array_at(void *map, uint32_t index)
{
	return bpf_map_lookup_elem(map, &index);
}

/* The word at @address, or 0. Call this only if can_read is true. */
static __always_inline uint64_t read_word(uint64_t address)
{
	uint64_t word;

	bpf_probe_read_kernel(&word, sizeof(word), (const void *)address);
	return word;
}

/* Turns a pointer into a number. The verifier forgets its type once it has been stored in a map. */
static __always_inline uint64_t bare_address(const void *pointer, uint64_t *map_word)
{
	WRITE_ONCE(*map_word, (uint64_t)pointer);
	return READ_ONCE(*map_word);
}

/* The same without a word to spare. The verifier takes a negated pointer for a number. */
static __always_inline uint64_t as_number(uint64_t pointer)
{
	asm volatile("%0 = -%0; %0 = -%0" : "+r"(pointer));
	return pointer;
}

/* Bounds an index for the verifier, in a way that the compiler cannot optimise away. */
static __always_inline uint64_t within(uint64_t index, uint64_t power_of_two)
{
	barrier_var(index);
	return index & (power_of_two - 1);
}

#endif
