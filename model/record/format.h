/* SPDX-License-Identifier: MIT */
/*
 * The numbers of the recording format, which man/locktop-record.5 describes.
 */
#ifndef LOCKTOP_MODEL_RECORD_FORMAT_H
#define LOCKTOP_MODEL_RECORD_FORMAT_H

#define RECORD_FORMAT "locktop-record"
#define RECORD_VERSION 2

#define MEBIBYTE ((size_t)1 << 20)

/* What a reader accepts. Sizes are of the text, once decompressed. */
#define RECORD_LINE_MAX MEBIBYTE
#define RECORD_WINDOW_LOG_MAX 27
#define RECORD_INTERVAL_MAX (256 * MEBIBYTE)
#define RECORD_NOTES_MAX 64
#define RECORD_TEXT_MAX 4096
#define RECORD_STACK_MAX 65536
#define RECORD_OPEN_MAX 524288

/* How much of a frame a reader holds back until it has checked the checksum. */
#define RECORD_CHECKED_MAX (64 * MEBIBYTE)

/* What it remembers until told to forget. A writer says so at half of any of these. */
#define RECORD_KEYS_MAX 262144
#define RECORD_NAMES_MAX 262144
#define RECORD_NAME_BYTES_MAX (64 * MEBIBYTE)

/* Stands for a time that is the same as the number before it. */
#define RECORD_SAME (-1)

#endif
