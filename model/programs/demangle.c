// SPDX-License-Identifier: MIT
#include "model/programs/demangle.h"

#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/time.h>

/* Otherwise libiberty declares a basename() that differs from the C library's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#elif __has_include(<demangle.h>)
#include <demangle.h>
#else
#error "locktop needs libiberty. On Debian, 'tests/packages build' installs it."
#endif

#include "model/base/str.h"

#define SYMBOL_BYTES_MAX 4096
#define TIMEOUT_US 100000

/* A longer name loses its parameters, and then its template arguments. */
#define READABLE_BYTES 80

#define ELLIPSIS "..."

/*
 * Both manglings refer back to their own earlier parts, so a short symbol can stand for an
 * exponentially long name, or keep libiberty busy without any output. It has no way to be told to
 * stop, so locktop jumps out of it.
 */
static sigjmp_buf give_up;

static struct {
	char text[32768];
	size_t length;
} output;

static void on_timeout(int signal __attribute__((unused)))
{
	siglongjmp(give_up, 1);
}

static bool is_ascii(const char *text, size_t length)
{
	while (length && isascii(text[length - 1]))
		length--;
	return !length;
}

/* libiberty allocates memory only for a Rust identifier that is not ASCII. A jump would leak it. */
static void collect(const char *text, size_t length, void *unused __attribute__((unused)))
{
	size_t taken = MIN(length, sizeof(output.text) - 1 - output.length);

	/* An empty identifier comes as NULL. */
	if (taken)
		memcpy(output.text + output.length, text, taken);
	output.length += taken;
	if (taken < length && is_ascii(text, length))
		siglongjmp(give_up, 1);
}

/*
 * The timeout must never interrupt malloc(). In a Rust symbol, only the count of lifetimes after
 * "FG" or "DG" can use up the time, and an identifier that is not ASCII starts with 'u' and its
 * length.
 */
static bool could_time_out_in_malloc(const char *symbol)
{
	if (!str_has_prefix(symbol, "_R") || !(strstr(symbol, "FG") || strstr(symbol, "DG")))
		return false;
	for (const char *at = symbol; (at = strchr(at, 'u')); at++)
		if (isdigit((unsigned char)at[1]))
			return true;
	return false;
}

/* Rust's older mangling is also valid C++, in which its hash would show. */
static bool run_demanglers(const char *symbol, int options)
{
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, collect, NULL))
		return true;
	output.length = 0;
	/* That limit refuses any symbol of over 1,024 bytes. SYMBOL_BYTES_MAX bounds the depth. */
	return cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, collect, NULL);
}

static bool run_with_timeout(const char *symbol, int options)
{
	struct sigaction action = { .sa_handler = on_timeout, .sa_flags = SA_NODEFER };
	volatile bool succeeded = false;

	output.length = 0;
	sigaction(SIGVTALRM, &action, NULL);
	if (!sigsetjmp(give_up, 0)) {
		setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = TIMEOUT_US },
			  NULL);
		succeeded = run_demanglers(symbol, options);
	}
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ 0 }, NULL);
	output.text[output.length] = '\0';
	return succeeded;
}

/* The length of an arrow, or of an operator's name, whose angle brackets are not brackets. */
static size_t operator_length(const char *text)
{
	const char *sign = str_after_prefix(text, "operator");

	if (sign && *sign && strchr("<>", *sign))
		return (size_t)(sign - text) + MIN(strspn(sign, "<=>"), 3);
	return str_has_prefix(text, "->") ? strlen("->") : 0;
}

/* Returns the bracket that closes the one at @text, or NULL. */
static const char *find_closing(const char *text, const char brackets[2])
{
	for (size_t depth = 0; *text; text += operator_length(text) ?: 1) {
		depth += *text == brackets[0];
		if (*text == brackets[1] && !--depth)
			return text;
	}
	return NULL;
}

/*
 * Replaces each list of arguments with an ellipsis, in place. Such a list directly follows a name,
 * unlike "(anonymous namespace)" and Rust's "<Type as Trait>".
 */
static void elide_lists(char *name, const char brackets[2])
{
	const char *from = name;
	char *to = name;

	while (*from) {
		bool follows_name =
			to > name && !strchr(" <(,&*[", to[-1]) && !(to[-1] == ':' && *from == '(');
		size_t length = operator_length(from) ?: 1;

		if (*from == brackets[0] && follows_name) {
			const char *end = find_closing(from, brackets);

			if (!end) {
				length = strlen(from);
			} else if ((size_t)(end - from) > strlen(ELLIPSIS)) {
				*to++ = *from;
				to = mempcpy(to, ELLIPSIS, strlen(ELLIPSIS));
				from = end;
			}
		}
		memmove(to, from, length);
		to += length;
		from += length;
	}
	*to = '\0';
}

/* Removes each part of @name from @opening to the next closing bracket. */
static void drop_tags(char *name, const char *opening)
{
	for (char *end; (name = strstr(name, opening)) && (end = strchr(name, ']'));)
		memmove(name, end + 1, strlen(end + 1) + 1);
}

/* Returns whether @symbol could be demangled into the output. */
static bool fill_output(const char *symbol, int options)
{
	if (!(str_has_prefix(symbol, "_Z") || str_has_prefix(symbol, "_R")) ||
	    strnlen(symbol, SYMBOL_BYTES_MAX) == SYMBOL_BYTES_MAX ||
	    could_time_out_in_malloc(symbol) || !run_with_timeout(symbol, options))
		return false;
	drop_tags(output.text, "[abi:");
	drop_tags(output.text, " [clone ");
	return output.length;
}

const char *demangle(const char *symbol, char out[DEMANGLED_BYTES])
{
	const char *name = symbol;

	if (fill_output(symbol, DMGL_NO_OPTS)) {
		name = output.text;
		/* libiberty still prints the parameters of a function that encloses a lambda. */
		elide_lists(output.text, "()");
		if (strlen(name) > READABLE_BYTES)
			elide_lists(output.text, "<>");
	}
	snprintf(out, DEMANGLED_BYTES, "%.*s", DEMANGLED_BYTES - 1, name);
	if (strnlen(name, DEMANGLED_BYTES) == DEMANGLED_BYTES)
		memcpy(out + DEMANGLED_BYTES - sizeof(ELLIPSIS), ELLIPSIS, sizeof(ELLIPSIS));
	return out;
}

const char *demangle_with_parameters(const char *symbol, char out[DEMANGLED_BYTES])
{
	if (!fill_output(symbol, DMGL_PARAMS | DMGL_RET_DROP) ||
	    strlen(output.text) > READABLE_BYTES)
		return demangle(symbol, out);
	snprintf(out, DEMANGLED_BYTES, "%.*s", READABLE_BYTES, output.text);
	return out;
}
