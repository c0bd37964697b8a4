/* SPDX-License-Identifier: MIT */
#ifndef TESTS_LOAD_OWNERS_H
#define TESTS_LOAD_OWNERS_H

int owners_main(int argc, char **argv);

#endif
