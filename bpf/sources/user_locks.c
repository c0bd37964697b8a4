// SPDX-License-Identifier: MIT
/* Waits for user-space locks. */
#include "bpf/core/source.h"

const struct source user_locks_source = { 0 };
