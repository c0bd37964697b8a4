/* SPDX-License-Identifier: MIT */
/*
 * Churn: an endless supply of new keys. Each short-lived process has a name, threads, locks and
 * optionally a cgroup that were not seen before. It ends by printing
 *   {"event":"done","processes":N,"count":WAITS}
 */
#ifndef TESTS_LOAD_CHURN_H
#define TESTS_LOAD_CHURN_H

int churn_main(int argc, char **argv);

#endif
