/* SPDX-License-Identifier: MIT */
/*
 * The limits of what can be collected, which options are checked against.
 */
#ifndef LOCKTOP_MODEL_DATA_LIMITS_H
#define LOCKTOP_MODEL_DATA_LIMITS_H

#define STACK_DEPTH_MAX 96
#define MAP_ENTRIES_MIN 16
#define MAP_ENTRIES_MAX 262144
#define SLEEPERS_DEFAULT 32768
#define SLEEPERS_MAX 4194304
#define FREQUENCY_MAX 1000
#define OVERHEAD_MIN 0.1 /* percent */

#endif
