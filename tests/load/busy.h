/* SPDX-License-Identifier: MIT */
/*
 * A holder that does something with its lock held, and one waiter. In each round the holder stops
 * at a gate until the waiter is asleep, and then runs, sleeps and reads for as long as it is told.
 *
 * At the end, the waiting is split by what the holder was doing. The figures are nanoseconds, and
 * come from the clocks that the kernel keeps for the two threads, so they hold on a busy machine:
 *   {"event":"ready","pid":N}
 *   {"event":"done","name":NAME,"states":{"running":N,"runnable":N,"throttled":N,...}}
 */
#ifndef TESTS_LOAD_BUSY_H
#define TESTS_LOAD_BUSY_H

int busy_main(int argc, char **argv);

#endif
