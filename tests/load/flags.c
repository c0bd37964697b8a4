// SPDX-License-Identifier: MIT
#include "tests/load/flags.h"

#include <assert.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_FLAGS 24
#define MAX_NUMBER 1e9

static void print_help(const char *command, const struct flag *flags)
{
	printf("Options of lockload %s:\n", command);
	for (const struct flag *flag = flags; flag->name; flag++)
		printf("  --%-14s %-5s %s\n", flag->name, flag->on ? "" : "VALUE", flag->help);
}

static double parse_number(const struct flag *flag, const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || *end || !(number >= 0 && number <= MAX_NUMBER))
		errx(2, "--%s: '%s' is not a number from 0 to %.0f", flag->name, text, MAX_NUMBER);
	return number;
}

static void store(const struct flag *flag, const char *text)
{
	if (flag->on)
		*flag->on = true;
	else if (flag->text)
		*flag->text = text;
	else if (flag->count)
		*flag->count = (unsigned int)parse_number(flag, text);
	else if (flag->number)
		*flag->number = parse_number(flag, text);
}

char **flags_parse(int argc, char **argv, const struct flag *flags)
{
	struct option options[MAX_FLAGS + 2] = { 0 };
	int count, found, index;

	for (count = 0; flags[count].name; count++) {
		assert(count < MAX_FLAGS);
		options[count].name = flags[count].name;
		options[count].has_arg = flags[count].on ? no_argument : required_argument;
	}
	options[count].name = "help";

	while ((found = getopt_long(argc, argv, "+", options, &index)) != -1) {
		if (found == '?')
			exit(2);
		if (index == count) {
			print_help(argv[0], flags);
			exit(0);
		}
		store(&flags[index], optarg);
	}
	return argv + optind;
}
