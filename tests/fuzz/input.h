/* SPDX-License-Identifier: MIT */
/*
 * A fuzzer's input, in the forms that the parsers take.
 */
#ifndef LOCKTOP_TESTS_FUZZ_INPUT_H
#define LOCKTOP_TESTS_FUZZ_INPUT_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The path of a file with these bytes, until the next call. */
const char *input_file(const uint8_t *bytes, size_t size);
/* A copy that ends with NUL, which the caller frees. */
char *input_text(const uint8_t *bytes, size_t size);

#endif
