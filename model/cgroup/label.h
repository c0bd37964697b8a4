/* SPDX-License-Identifier: MIT */
/*
 * Derives a short label for a service's or container's cgroup from its path alone. It touches no
 * file and keeps no state, so any thread may call it.
 */
#ifndef LOCKTOP_MODEL_CGROUP_LABEL_H
#define LOCKTOP_MODEL_CGROUP_LABEL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Writes a label such as "docker:3f2a1c9e", "pod 7c1e…/3f2a1c9e" or "nginx.service", followed by
 * the rest of the path. If the path follows no known convention, copies it and returns false.
 */
bool cgroup_label(char *out, size_t size, const char *path);

#endif
