// SPDX-License-Identifier: MIT
#include "model/cgroup/label.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

#define HEX "0123456789abcdef"
#define ID_DIGITS_MIN 32
#define ID_DIGITS_SHOWN 8
#define POD_DIGITS_SHOWN 4

/* What the folders so far have told. */
struct reading {
	char label[NAME_MAX + 32];
	char pod[32];
	char parent[NAME_MAX + 1];
	bool kubernetes;
	bool container; /* whose own folders, such as the units of a systemd inside, are no labels
			 */
};

/* Under the systemd driver a container's id follows one of these; otherwise it lies in a folder. */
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

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) > strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static bool is_id(const char *text)
{
	size_t digits = text ? strspn(text, HEX) : 0;

	return digits >= ID_DIGITS_MIN && (!text[digits] || !strcmp(text + digits, ".scope"));
}

static bool read_container(struct reading *reading, const char *folder)
{
	/* containerd with the systemd driver but no systemd writes "interval:cri-containerd:id". */
	const char *id = is_id(folder) ? folder :
			 strrchr(folder, ':') && is_id(strrchr(folder, ':') + 1) ?
					 strrchr(folder, ':') + 1 :
					 NULL;
	const char *runtime = id && id != folder ? "containerd" : NULL;

	for (size_t i = 0; !runtime && i < ARRAY_SIZE(runtimes); i++) {
		if (is_id(after(folder, runtimes[i].prefix)))
			id = after(folder, runtimes[i].prefix);
		else if (!id || !*runtimes[i].folder ||
			 strcmp(reading->parent, runtimes[i].folder) != 0)
			continue;
		runtime = runtimes[i].runtime;
	}
	if (id && *reading->pod && !(runtime && !strcmp(runtime, "conmon")))
		snprintf(reading->label, sizeof(reading->label), "%s/%.*s", reading->pod,
			 ID_DIGITS_SHOWN, id);
	else if (runtime)
		snprintf(reading->label, sizeof(reading->label), "%s:%.*s", runtime,
			 ID_DIGITS_SHOWN, id);
	else
		return false;
	return true;
}

static bool read_pod(struct reading *reading, const char *folder)
{
	const char *uid = after(folder, "pod");

	reading->kubernetes |= strstr(folder, "kubepods") != NULL;
	if (!uid && strstr(folder, "-pod"))
		uid = strstr(folder, "-pod") + strlen("-pod");
	if (!reading->kubernetes || !uid || strspn(uid, HEX "-_") < ID_DIGITS_MIN)
		return false;
	snprintf(reading->pod, sizeof(reading->pod), "pod %.*s…", POD_DIGITS_SHOWN, uid);
	snprintf(reading->label, sizeof(reading->label), "%s", reading->pod);
	return true;
}

static bool read_lxc(struct reading *reading, const char *folder)
{
	const char *name = after(folder, "lxc.payload.");

	if (!name && (!strcmp(reading->parent, "lxc") || !strcmp(reading->parent, "lxc.payload")))
		name = folder;
	if (name)
		snprintf(reading->label, sizeof(reading->label), "lxc:%s", name);
	return name;
}

/* systemd writes some characters of a unit's name as "\x2d". */
static bool read_unit(struct reading *reading, const char *folder)
{
	char *out = reading->label;

	if (!ends_with(folder, ".service") && !ends_with(folder, ".scope") &&
	    !ends_with(folder, ".mount") && !ends_with(folder, ".socket") &&
	    !ends_with(folder, ".swap"))
		return false;
	for (; *folder; folder++) {
		char digits[3] = "";

		if (after(folder, "\\x") && isxdigit((unsigned char)folder[2]) &&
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

static bool read_folder(struct reading *reading, const char *folder)
{
	bool pod = read_pod(reading, folder);

	if (read_container(reading, folder) || read_lxc(reading, folder)) {
		reading->container = true;
		return true;
	}
	return pod || (!reading->container && read_unit(reading, folder));
}

bool cgroup_label(char *out, size_t size, const char *path)
{
	struct reading reading = { 0 };
	const char *rest = path;

	for (const char *at = path; *at;) {
		char folder[NAME_MAX + 1];
		size_t length;

		at += *at == '/';
		length = strcspn(at, "/");
		snprintf(folder, sizeof(folder), "%.*s", (int)length, at);
		at += length;
		if (read_folder(&reading, folder))
			rest = at;
		memcpy(reading.parent, folder, sizeof(folder));
	}
	snprintf(out, size, "%s%s", reading.label, rest);
	return rest != path;
}
