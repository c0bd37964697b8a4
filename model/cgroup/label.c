// SPDX-License-Identifier: MIT
#include "model/cgroup/label.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/base/str.h"

#define HEX "0123456789abcdef"
#define ID_DIGITS_MIN 32
#define ID_DIGITS_SHOWN 8
#define POD_DIGITS_SHOWN 4

/* What has been recognized in the components of the path so far. */
struct parser {
	char label[NAME_MAX + 32];
	char pod[32];
	char parent[NAME_MAX + 1];
	bool kubernetes;
	bool in_container; /* systemd units below a container do not replace its label */
};

/* A container's id follows the prefix with the systemd driver, or else lies in the folder. */
static const struct {
	const char *prefix, *folder, *runtime;
} runtimes[] = {
	{ "docker-", "docker", "docker" },
	{ "libpod-conmon-", "", "conmon" },
	{ "libpod-payload-", "", "podman" },
	{ "libpod-", "", "podman" },
	{ "crio-conmon-", "", "conmon" },
	{ "crio-", "", "cri-o" },
	{ "cri-containerd-", "k8s.io", "containerd" },
	{ "nerdctl-", "default", "containerd" },
	{ "containerd-", "moby", "containerd" },
	{ "crun-", "", "crun" },
	{ "runc-", "", "runc" },
};

static bool is_id(const char *text)
{
	size_t digits = text ? strspn(text, HEX) : 0;

	return digits >= ID_DIGITS_MIN && (!text[digits] || !strcmp(text + digits, ".scope"));
}

static bool parse_container(struct parser *parser, const char *folder)
{
	/* With the systemd driver but no systemd, containerd writes "slice:cri-containerd:id". */
	const char *colon = strrchr(folder, ':');
	const char *id = is_id(folder) ? folder : colon && is_id(colon + 1) ? colon + 1 : NULL;
	const char *runtime = id && id != folder ? "containerd" : NULL;

	for (size_t i = 0; !runtime && i < ARRAY_SIZE(runtimes); i++) {
		if (is_id(str_after_prefix(folder, runtimes[i].prefix)))
			id = str_after_prefix(folder, runtimes[i].prefix);
		else if (!id || !*runtimes[i].folder ||
			 strcmp(parser->parent, runtimes[i].folder) != 0)
			continue;
		runtime = runtimes[i].runtime;
	}
	if (id && *parser->pod && !(runtime && !strcmp(runtime, "conmon")))
		snprintf(parser->label, sizeof(parser->label), "%s/%.*s", parser->pod,
			 ID_DIGITS_SHOWN, id);
	else if (runtime)
		snprintf(parser->label, sizeof(parser->label), "%s:%.*s", runtime, ID_DIGITS_SHOWN,
			 id);
	else
		return false;
	return true;
}

static bool parse_pod(struct parser *parser, const char *folder)
{
	const char *uid = str_after_prefix(folder, "pod");

	parser->kubernetes |= strstr(folder, "kubepods") != NULL;
	if (!uid && strstr(folder, "-pod"))
		uid = strstr(folder, "-pod") + strlen("-pod");
	if (!parser->kubernetes || !uid || strspn(uid, HEX "-_") < ID_DIGITS_MIN)
		return false;
	snprintf(parser->pod, sizeof(parser->pod), "pod %.*s…", POD_DIGITS_SHOWN, uid);
	snprintf(parser->label, sizeof(parser->label), "%s", parser->pod);
	return true;
}

static bool parse_lxc(struct parser *parser, const char *folder)
{
	const char *name = str_after_prefix(folder, "lxc.payload.");

	if (!name && (!strcmp(parser->parent, "lxc") || !strcmp(parser->parent, "lxc.payload")))
		name = folder;
	if (name)
		snprintf(parser->label, sizeof(parser->label), "lxc:%s", name);
	return name;
}

static bool is_unit(const char *folder, const char *suffix)
{
	return strcmp(folder, suffix) != 0 && str_has_suffix(folder, suffix);
}

/* systemd writes some characters of a unit's name as "\x2d". */
static bool parse_unit(struct parser *parser, const char *folder)
{
	char *out = parser->label;

	if (!is_unit(folder, ".service") && !is_unit(folder, ".scope") &&
	    !is_unit(folder, ".mount") && !is_unit(folder, ".socket") && !is_unit(folder, ".swap"))
		return false;
	for (; *folder; folder++) {
		char digits[3] = "";

		if (str_after_prefix(folder, "\\x") && isxdigit((unsigned char)folder[2]) &&
		    isxdigit((unsigned char)folder[3]))
			memcpy(digits, folder + 2, 2);
		*out = (char)strtol(digits, NULL, 16);
		if (*out)
			folder += 3;
		else
			*out = *folder;
		out++;
	}
	*out = '\0';
	return true;
}

static bool parse_folder(struct parser *parser, const char *folder)
{
	bool pod = parse_pod(parser, folder);

	if (parse_container(parser, folder) || parse_lxc(parser, folder)) {
		parser->in_container = true;
		return true;
	}
	return pod || (!parser->in_container && parse_unit(parser, folder));
}

bool cgroup_label(char *out, size_t size, const char *path)
{
	struct parser parser = { 0 };
	const char *rest = path;

	for (const char *at = path; *at;) {
		char folder[NAME_MAX + 1];
		size_t length;

		at += *at == '/';
		length = strcspn(at, "/");
		snprintf(folder, sizeof(folder), "%.*s", (int)length, at);
		at += length;
		if (parse_folder(&parser, folder))
			rest = at;
		memcpy(parser.parent, folder, sizeof(folder));
	}
	snprintf(out, size, "%s%s", parser.label, rest);
	return rest != path;
}
