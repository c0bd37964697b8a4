/* SPDX-License-Identifier: MIT */
/* Threads that take turns with one lock, and count and time those turns. */
#ifndef TESTS_LOAD_TURNS_H
#define TESTS_LOAD_TURNS_H

int turns_main(int argc, char **argv);

#endif
