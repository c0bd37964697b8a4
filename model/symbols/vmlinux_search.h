/* SPDX-License-Identifier: MIT */
/*
 * Looks for the running kernel's ELF file in the usual folders. A helper process does that, since
 * those folders may be on the very disk that is stuck. The thread that opens the symbols calls it.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_VMLINUX_SEARCH_H
#define LOCKTOP_MODEL_SYMBOLS_VMLINUX_SEARCH_H

#include "model/base/helper_process.h"
#include "model/symbols/vmlinux.h"

#define VMLINUX_PATH_BYTES 256

/* The helper serves one search, and opens nothing before. End it with helper_process_stop(). */
int vmlinux_search_start(struct helper_process *helper);

/*
 * Does what vmlinux_read() does, for the first file of the right build, and sets @path to that
 * file. Returns -ENOENT if there is none, -ETIMEDOUT if reading @path has made no progress for
 * three seconds, or -EPIPE if the helper has died.
 */
int vmlinux_search(struct helper_process *helper, const struct kernel_start *start,
		   struct symtab *objects, char path[VMLINUX_PATH_BYTES]);

#endif
