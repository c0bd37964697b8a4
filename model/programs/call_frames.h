/* SPDX-License-Identifier: MIT */
/*
 * Reduces DWARF's call frame information, from .eh_frame or .debug_frame, to unwinding rules. Only
 * a helper process calls this.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_CALL_FRAMES_H
#define LOCKTOP_MODEL_PROGRAMS_CALL_FRAMES_H

#include <elfutils/libdw.h>

#include "model/programs/unwind_rule.h"

/* Returns false if @table is NULL or does not cover @address. Otherwise @rule may still be unknown.
 */
bool call_frames_find_rule(Dwarf_CFI *table, unsigned int machine, uint64_t address,
			   struct unwind_rule *rule);

#endif
