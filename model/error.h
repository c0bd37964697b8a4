/* SPDX-License-Identifier: MIT */
/*
 * The reason for a failure, as a sentence for the user. Only tui/ prints it.
 */
#ifndef LOCKTOP_MODEL_ERROR_H
#define LOCKTOP_MODEL_ERROR_H

struct error {
	char text[512];
};

/* Sets the reason and returns @code, a negative errno value. */
int error_set(struct error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The same, with ": " and the description of @code appended. */
int error_system(struct error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
