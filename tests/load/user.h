/* SPDX-License-Identifier: MIT */
/*
 * Scenes with user-space locks. Each prints JSON lines, with times in nanoseconds. The functions
 * and variables that tests look for in locktop's reports are declared here.
 */
#ifndef TESTS_LOAD_USER_H
#define TESTS_LOAD_USER_H

#include "tests/load/user_locks.h"

extern union user_lock user_global_lock, user_first_lock, user_second_lock;

int user_main(int argc, char **argv);
int user_deadlock_main(int argc, char **argv);
int user_idle_main(int argc, char **argv);

#endif
