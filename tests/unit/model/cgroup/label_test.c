// SPDX-License-Identifier: MIT
/* The short labels of systemd units and containers. */
#include "model/cgroup/label.h"
#include "tests/unit/fixture.h"

#define ID "3f2a1c9e5b7d4e6f8a0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b9c0d1e2f"

static void managers_paths_get_short_labels(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "/system.slice/nginx.service", "nginx.service" },
		{ "/system.slice/system-getty.slice/getty@tty1.service", "getty@tty1.service" },
		{ "/system.slice/mnt-my\\x2ddisk.mount", "mnt-my-disk.mount" },
		{ "/user.slice/user-1000.slice/session-3.scope", "session-3.scope" },
		{ "/docker/" ID, "docker:3f2a1c9e" },
		{ "/system.slice/docker-" ID ".scope", "docker:3f2a1c9e" },
		{ "/system.slice/docker-" ID ".scope/system.slice/cron.service",
		  "docker:3f2a1c9e/system.slice/cron.service" },
		{ "/machine.slice/libpod-" ID ".scope/container", "podman:3f2a1c9e/container" },
		{ "/system.slice/web.service/libpod-payload-" ID, "podman:3f2a1c9e" },
		{ "/system.slice/crun-" ID ".scope/container", "crun:3f2a1c9e/container" },
		{ "/system.slice/runc-" ID ".scope", "runc:3f2a1c9e" },
		{ "/system.slice/nerdctl-" ID ".scope", "containerd:3f2a1c9e" },
		{ "/system.slice/crio-" ID ".scope", "cri-o:3f2a1c9e" },
		{ "/lxc.payload.web1", "lxc:web1" },
		{ "/lxc/web1/init.scope", "lxc:web1/init.scope" },
		{ "/kubepods/burstable/pod7c1e0d52-aaaa-bbbb-cccc-0123456789ab", "pod 7c1e…" },
		{ "/kubepods/burstable/pod7c1e0d52-aaaa-bbbb-cccc-0123456789ab/" ID,
		  "pod 7c1e…/3f2a1c9e" },
		{ "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod7c1e0d52_aaaa_bbbb_cccc_0123456789ab.slice/cri-containerd-" ID
		  ".scope",
		  "pod 7c1e…/3f2a1c9e" },
	};
	static const char *const plain[] = { "/",	  "/batch/job7",   "/docker/buildkit",
					     "/podcasts", "/system.slice", ("/" ID) };
	char label[512];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(cgroup_label(label, sizeof(label), cases[i][0]));
		assert_string_equal(label, cases[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
		assert_false(cgroup_label(label, sizeof(label), plain[i]));
		assert_string_equal(label, plain[i]);
	}
}

RUN_TESTS(cmocka_unit_test(managers_paths_get_short_labels))
