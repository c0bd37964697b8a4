/* SPDX-License-Identifier: MIT */
/*
 * Kinds of program that have locks which no source can see. A sample says which of them were in
 * scope, so that the verdict does not take silence for calm.
 */
#ifndef LOCKTOP_MODEL_DATA_UNSEEN_H
#define LOCKTOP_MODEL_DATA_UNSEEN_H

#include <stdint.h>

enum unseen_kind {
	UNSEEN_GO,
	UNSEEN_JAVA,
	UNSEEN_PYTHON,
	UNSEEN_DATABASE,
	UNSEEN_KINDS
};

typedef uint32_t unseen_set;

#define UNSEEN_BIT(kind) (UINT32_C(1) << (kind))

struct unseen_info {
	const char *name;  /* in recordings */
	const char *locks; /* within a sentence */
};

extern const struct unseen_info unseen_kinds[UNSEEN_KINDS];

#endif
