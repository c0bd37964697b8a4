// SPDX-License-Identifier: MIT
#include "tui/check.h"

#include "tui/format/text.h"

#define TOPIC_WIDTH 14
#define VERDICT_WIDTH 8
#define LINE_WIDTH 80

static void print_wrapped(FILE *out, const char *text, int indent)
{
	char clean[TEXT_MAX];

	text_clean(clean, sizeof(clean), text);
	for (text = clean; *text;) {
		size_t length = text_wrap(text, LINE_WIDTH - indent);

		fprintf(out, "%*s%.*s\n", text == clean ? 0 : indent, "", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

void check_print(FILE *out, const struct machine *machine)
{
	static const char *const verdicts[] = {
		[SUPPORT_FULL] = "ok",
		[SUPPORT_LIMITED] = "limited",
		[SUPPORT_MISSING] = "missing",
		[SUPPORT_FATAL] = "FAILED",
	};
	char title[TEXT_MAX];

	snprintf(title, sizeof(title), "locktop " LOCKTOP_VERSION " on Linux %s (%s), %u CPUs",
		 machine->release, machine->arch, machine->online_cpus);
	print_wrapped(out, title, 0);
	fputc('\n', out);
	array_for_each(feature, &machine->features) {
		fprintf(out, "%-*s%-*s", TOPIC_WIDTH, feature->topic, VERDICT_WIDTH,
			verdicts[feature->support]);
		print_wrapped(out, feature->text, TOPIC_WIDTH + VERDICT_WIDTH);
	}
}
