/* SPDX-License-Identifier: MIT */
/* A pile-up: new threads that all sleep on a few mutexes or on many, each exactly once. */
#ifndef TESTS_LOAD_PILE_H
#define TESTS_LOAD_PILE_H

int pile_main(int argc, char **argv);

#endif
