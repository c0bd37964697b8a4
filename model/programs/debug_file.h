/* SPDX-License-Identifier: MIT */
/*
 * Finds what was stripped from a binary. Only local files are searched, and only a helper process
 * calls this. The caller closes @debug after a success.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_DEBUG_FILE_H
#define LOCKTOP_MODEL_PROGRAMS_DEBUG_FILE_H

#include "model/programs/binary_file.h"

/*
 * Searches by build id and then by .gnu_debuglink, first in the process's @root and then in ours. A
 * file counts only if its build id, or for lack of one its checksum, is the right one. @root and
 * @path_in_root, which is the stripped file's, may be NULL.
 */
bool debug_file_find(struct binary_file *debug, const struct binary_file *stripped,
		     const char *root, const char *path_in_root);

/* Unpacks .gnu_debugdata, in which Fedora and its relatives keep the names of local functions. */
bool debug_file_unpack(struct binary_file *debug, const struct binary_file *stripped);

#endif
