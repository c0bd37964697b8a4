/* SPDX-License-Identifier: MIT */
/*
 * Writes to the output and to standard error from threads of its own, so that a stalled terminal
 * or pipe never holds up the main thread. The threads last as long as the process. The main thread
 * makes all these calls.
 */
#ifndef LOCKTOP_TUI_RUN_PRINTER_H
#define LOCKTOP_TUI_RUN_PRINTER_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/error.h"

/*
 * @fd is the output, for reports or the screen, or -1 for none. From now on `stderr` is queued too,
 * and stays in order with the output if the two are the same file.
 */
int printer_start(int fd, struct error *error);

/* Queues bytes for the output. Returns 0 or -ENOMEM. */
int printer_add(const char *bytes, size_t size);

/*
 * The printer is idle when all is written, and full when so much is queued that nothing more should
 * be added. Any thread or signal handler may call these two.
 */
bool printer_is_idle(void);
bool printer_is_full(void);

/* Polls as readable if the queue has emptied or a write failed since the last printer_error(). */
int printer_fd(void);

/* Returns the error of a failed write to the output, or 0. */
int printer_error(void);

/*
 * These wait until everything is written. After an urgent signal they give up on a file that
 * accepts nothing for a few seconds. If the signal came during the wait, they give up on a slow
 * file too. printer_flush_output() then returns -ETIMEDOUT, and otherwise printer_error().
 */
int printer_flush_output(void);
void printer_flush_all(void);

#endif
