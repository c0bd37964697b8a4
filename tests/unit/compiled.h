/* SPDX-License-Identifier: MIT */
/*
 * Real binaries for tests, which the compilers that build locktop make in a temporary folder. A
 * failure fails the running cmocka test.
 */
#ifndef LOCKTOP_TESTS_UNIT_COMPILED_H
#define LOCKTOP_TESTS_UNIT_COMPILED_H

#include "model/programs/binary.h"

/* A test that runs in an empty folder of its own. */
#define TEST_IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, compiled_enter, compiled_leave)

int compiled_enter(void **state);
int compiled_leave(void **state);

void compiled_write(const char *path, const char *text);
/* Runs shell commands, all of which must succeed. */
void compiled_run(const char *commands);

/* Opens a file in that folder, as if the folder were a process's root. @path starts with '/'. */
struct binary *compiled_open(const char *path);
uint64_t compiled_address(const struct binary *binary, const char *symbol);

#endif
