/* SPDX-License-Identifier: MIT */
/* A task in uninterruptible sleep on no lock at all, until someone opens a FIFO for writing. */
#ifndef TESTS_LOAD_STALL_H
#define TESTS_LOAD_STALL_H

int stall_main(int argc, char **argv);

#endif
