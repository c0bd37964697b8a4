/* SPDX-License-Identifier: MIT */
/*
 * A writer that spins for an rwsem while another makes long writes on a second CPU. It spins either
 * before it joins the queue, which no tracepoint shows, or as the first in the queue.
 */
#ifndef TESTS_LOAD_SPIN_H
#define TESTS_LOAD_SPIN_H

int spin_main(int argc, char **argv);

#endif
