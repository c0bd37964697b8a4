/* SPDX-License-Identifier: MIT */
/*
 * A light and varied load that gives a quiet machine something to show. It lasts as long as the
 * command that follows the options, or else until it is killed.
 */
#ifndef TESTS_LOAD_DEMO_H
#define TESTS_LOAD_DEMO_H

int demo_main(int argc, char **argv);

#endif
