/* SPDX-License-Identifier: MIT */
/*
 * Prints what a machine supports, for --check.
 */
#ifndef LOCKTOP_TUI_CHECK_H
#define LOCKTOP_TUI_CHECK_H

#include <stdio.h>

#include "model/data/machine.h"

void check_print(FILE *out, const struct machine *machine);

#endif
