/* SPDX-License-Identifier: MIT */
/*
 * The reason for a failure, as a sentence for the user. Only tui/ prints it.
 */
#ifndef LOCKTOP_MODEL_BASE_ERROR_H
#define LOCKTOP_MODEL_BASE_ERROR_H

#include <stdbool.h>

struct error {
	char text[512];
};

/* Sets the reason and returns @code, a negative errno value. */
int error_set(struct error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The same, with ": " and error_cause() appended. */
int error_system(struct error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * The description of @code, and where a resource has run out, the limit to look at. The text lasts
 * until the thread's next call.
 */
const char *error_cause(int code);

/* Whether @code says that descriptors or memory have run out, and so nothing about the kernel. */
bool error_is_shortage(int code);

#endif
