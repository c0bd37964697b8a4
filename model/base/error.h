/* SPDX-License-Identifier: MIT */
/*
 * The reason for a failure, as a sentence for the user. The caller provides the struct, on any
 * thread. Only tui/ prints it.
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

/* Like error_set(), but appends ": " and error_cause(). */
int error_system(struct error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Describes @code and, if a resource has run out, names the limit to check. The text is valid until
 * the same thread calls this again.
 */
const char *error_cause(int code);

/* True if descriptors or memory ran out. Such a failure says nothing about kernel support. */
bool error_is_shortage(int code);

#endif
