/* SPDX-License-Identifier: MIT */
/*
 * Takes apart the text of a frame, which ends at a newline or a NUL. Its forms are:
 *
 *	vfs_write+0x1a				in the kernel
 *	store::flush+0x1a store.cc:12 (server)	in a program
 *	server+0x4a21a				in a program, where no function is known
 *	7f3a5c21				nothing is known
 *
 * A program's functions may have any character in their names, such as "operator+" or
 * "<[T; 4] as Drop>::drop".
 */
#ifndef LOCKTOP_MODEL_DATA_FRAME_H
#define LOCKTOP_MODEL_DATA_FRAME_H

#include <stdbool.h>
#include <stddef.h>

/* The last line of a user stack that stops short of its thread's start. */
#define CUT_STACK_MARK "[truncated]"

struct frame_parts {
	size_t name, offset; /* their lengths. The offset includes its "+0x", and may be absent */
	bool bare;	     /* the name is only an address */
	bool in_file;	     /* there is an offset, and nothing follows it */
};

/* In a program's frame, in_file means that the name is that of a file. */
struct frame_parts frame_split(const char *frame);

/* The length of what identifies a program's frame: its function, or else its file and offset. */
size_t frame_site_length(const char *frame);

#endif
