/* SPDX-License-Identifier: MIT */
/*
 * Finds the running processes that -p names. As for pidof, a name is a process's comm, or the path
 * or file name of its program or of its first argument. It forks, so no thread may be running.
 */
#ifndef LOCKTOP_TUI_RUN_PROCESS_NAMES_H
#define LOCKTOP_TUI_RUN_PROCESS_NAMES_H

#include "model/base/error.h"
#include "model/query/filter.h"

/* Appends their ids to @pids. Fails with -EINVAL if a name matches no process. */
int process_names_find(const filter_names *names, filter_numbers *pids, struct error *error);

#endif
