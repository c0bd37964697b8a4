/* SPDX-License-Identifier: MIT */
/*
 * Growable arrays. A zeroed array is empty, growing an array moves its items, and its owner
 * releases it with array_free(). It is not locked, so one thread uses it at a time.
 */
#ifndef LOCKTOP_MODEL_BASE_ARRAY_H
#define LOCKTOP_MODEL_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

#define ARRAY(type)                     \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Makes room for @more items. Returns 0 or -ENOMEM. */
#define array_reserve(array, more)                                                        \
	((array)->count + (more) <= (array)->capacity ?                                   \
		 0 :                                                                      \
		 array_grow(&(array)->items, &(array)->capacity, (array)->count + (more), \
			    sizeof(*(array)->items)))

/* Appends the value. Returns 0 or -ENOMEM. */
#define array_push(array, ...)                                            \
	({                                                                \
		int push_err = array_reserve(array, 1);                   \
		if (!push_err)                                            \
			(array)->items[(array)->count++] = (__VA_ARGS__); \
		push_err;                                                 \
	})

/* Appends @added items from @source, which may be NULL if there are none. Returns 0 or -ENOMEM. */
#define array_append(array, source, added)                              \
	({                                                              \
		size_t append_count = (added);                          \
		int append_err = array_reserve(array, append_count);    \
		if (!append_err && append_count) {                      \
			memcpy((array)->items + (array)->count, source, \
			       append_count * sizeof(*(array)->items)); \
			(array)->count += append_count;                 \
		}                                                       \
		append_err;                                             \
	})

#define array_for_each(item, array)                            \
	for (typeof(*(array)->items) *(item) = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

/* Removes @removed items, starting at index @at. */
#define array_remove(array, at, removed)                                   \
	((array)->count -= (removed),                                      \
	 memmove((array)->items + (at), (array)->items + (at) + (removed), \
		 ((array)->count - (at)) * sizeof(*(array)->items)))

/* Gives unused memory back, if there is much of it. */
#define array_shrink(array) \
	array_move(&(array)->items, &(array)->capacity, (array)->count, sizeof(*(array)->items))

#define array_free(array) \
	(free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/*
 * Makes malloc() give large allocations their own mappings. By default glibc moves them to the
 * heap, which then never shrinks below its peak size.
 */
void array_map_large(void);

/* These implement the macros above. */
void array_move(void *items, size_t *capacity, size_t count, size_t item_size);
int array_grow(void *items, size_t *capacity, size_t least, size_t item_size);

#endif
