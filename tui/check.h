/* SPDX-License-Identifier: MIT */
/*
 * Prints the report of --check: what the machine supports, with a remedy for each gap.
 */
#ifndef LOCKTOP_TUI_CHECK_H
#define LOCKTOP_TUI_CHECK_H

#include <stdio.h>

#include "model/data/machine.h"

void check_print(FILE *out, const struct machine *machine);

#endif
