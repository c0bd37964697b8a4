// SPDX-License-Identifier: MIT
#include "model/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return code;
}

int error_system(struct error *error, int code, const char *format, ...)
{
	char action[sizeof(error->text) - 100], cause[96];
	va_list args;

	va_start(args, format);
	vsnprintf(action, sizeof(action), format, args);
	va_end(args);
	return error_set(error, code, "%s: %s", action, strerror_r(-code, cause, sizeof(cause)));
}
