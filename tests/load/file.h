/* SPDX-License-Identifier: MIT */
/* One party to a fight over file locks, which times its own waits. A test starts several. */
#ifndef TESTS_LOAD_FILE_H
#define TESTS_LOAD_FILE_H

int file_main(int argc, char **argv);

#endif
