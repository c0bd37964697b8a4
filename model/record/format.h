/* SPDX-License-Identifier: MIT */
/*
 * The constants of the recording format, which man/locktop-record.5 describes.
 */
#ifndef LOCKTOP_MODEL_RECORD_FORMAT_H
#define LOCKTOP_MODEL_RECORD_FORMAT_H

#define RECORD_FORMAT "locktop-record"
#define RECORD_VERSION 2

#define MEBIBYTE ((size_t)1 << 20)

/* The limits of what a reader accepts. Sizes refer to the decompressed text. */
#define RECORD_LINE_MAX MEBIBYTE
#define RECORD_WINDOW_LOG_MAX 27
#define RECORD_INTERVAL_MAX (256 * MEBIBYTE)
#define RECORD_NOTES_MAX 64
#define RECORD_TEXT_MAX 4096
#define RECORD_STACK_MAX 65536
#define RECORD_OPEN_MAX 524288
#define RECORD_SAMPLED_MAX 16384 /* each of hot stacks, holder samples and turns */

/* A reader uses the text of a frame up to this size only after verifying its checksum. */
#define RECORD_CHECKED_MAX (64 * MEBIBYTE)

/* The size of a reader's tables. A writer emits a "forget" line at half of any of these. */
#define RECORD_KEYS_MAX 262144
#define RECORD_NAMES_MAX 262144
#define RECORD_NAME_BYTES_MAX (64 * MEBIBYTE)

/* As "time", this means the same value as "sum". As "spin", it means the same as "time". */
#define RECORD_SAME (-1)

#endif
