/* SPDX-License-Identifier: MIT */
/* Waits for a file lock at the end of known call paths, which have no frame pointers. */
#ifndef TESTS_LOAD_PATH_H
#define TESTS_LOAD_PATH_H

int path_main(int argc, char **argv);

#endif
