/* SPDX-License-Identifier: MIT */
/*
 * Tells what a blocked task waits for, by the functions on its stack. It runs on the thread that
 * uses the symbols.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_SLEEPS_H
#define LOCKTOP_MODEL_SYMBOLS_SLEEPS_H

#include "model/symbols/symbols.h"

/* @addresses omit the scheduler's functions. Returns TYPE_SLEEP if they show no other type. */
enum wait_type sleeps_type(const struct symbols *symbols, const uint64_t *addresses, size_t count);

/* Whether waits of @type are for a file, a device or a socket. */
bool sleeps_have_object(enum wait_type type);

#endif
