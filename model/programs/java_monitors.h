/* SPDX-License-Identifier: MIT */
/*
 * The rule for Java's synchronized in the HotSpot JVM. A thread that waits for a monitor sleeps on
 * a condition of its own, so the monitor is found through the thread. It runs in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_JAVA_MONITORS_H
#define LOCKTOP_MODEL_PROGRAMS_JAVA_MONITORS_H

#include "model/programs/futex_site.h"

struct lock_verdict java_monitors_judge(const struct futex_site *site);

#endif
