/* SPDX-License-Identifier: MIT */
/*
 * Short names for the cgroups of services and containers, from their paths alone.
 */
#ifndef LOCKTOP_MODEL_CGROUP_LABEL_H
#define LOCKTOP_MODEL_CGROUP_LABEL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * As in "docker:3f2a1c9e", "pod 7c1e…/3f2a1c9e" or "nginx.service", with any path below that.
 * Returns false, and copies the path, where no manager's way of naming is recognised.
 */
bool cgroup_label(char *out, size_t size, const char *path);

#endif
