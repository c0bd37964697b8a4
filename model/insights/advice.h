/* SPDX-License-Identifier: MIT */
/*
 * What usually helps with well-known kernel locks. The text is static.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_ADVICE_H
#define LOCKTOP_MODEL_INSIGHTS_ADVICE_H

/* Returns the advice for the lock with the name @lock, which may be NULL, or NULL for none. */
const char *advice_for(const char *lock);

#endif
