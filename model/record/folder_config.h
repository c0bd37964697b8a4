/* SPDX-License-Identifier: MIT */
/*
 * How to record into a folder: the options --segment and --keep.
 */
#ifndef LOCKTOP_MODEL_RECORD_FOLDER_CONFIG_H
#define LOCKTOP_MODEL_RECORD_FOLDER_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

struct folder_config {
	uint64_t segment;		/* the length of a segment */
	uint64_t keep_time, keep_bytes; /* 0 for no limit */
	bool live;			/* the samples are from this boot, and not from a replay */
};

#endif
