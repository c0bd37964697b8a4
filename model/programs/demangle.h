/* SPDX-License-Identifier: MIT */
/*
 * Makes the symbols of C++ and Rust readable. Symbols are untrusted, so only a helper process
 * calls this.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_DEMANGLE_H
#define LOCKTOP_MODEL_PROGRAMS_DEMANGLE_H

#define DEMANGLED_BYTES 160

/*
 * Writes a name such as "store::Table<int>::flush", without parameters or hashes. A long name loses
 * its template arguments, and then its end. Any other symbol is copied. Returns @out.
 */
const char *demangle(const char *symbol, char out[DEMANGLED_BYTES]);

/* The same, but a C++ function keeps its parameters if the name then is still short. */
const char *demangle_with_parameters(const char *symbol, char out[DEMANGLED_BYTES]);

#endif
