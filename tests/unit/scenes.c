// SPDX-License-Identifier: MIT
#include "tests/unit/scenes.h"

#include <stdio.h>

#include "model/base/hash.h"
#include "tui/cli/command_line.h"
#include "tui/report/writers.h"

#define DATABASE "/system.slice/postgresql.service"
#define BACKUP "/system.slice/backup.service"
#define WEB "/docker/3f2a1c9e5b7d4e6f8a0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b9c0d1e2f"
#define SYSCALL "\ndo_syscall_64+0x82\nentry_SYSCALL_64_after_hwframe+0x76"

#define LOG_WRITER(thread)                                                                     \
	.comm = "walwriter", .tid = (thread), .pid = 811, .cgroup = DATABASE,                  \
	.type = TYPE_RWSEM_WRITE, .lock = "inode.i_rwsem", .object = "/srv/db/wal.log",        \
	.stack = "ext4_buffered_write_iter+0x30\nvfs_write+0x2a1" SYSCALL, .holder = "backup", \
	.holder_tid = 990, .holder_cgroup = BACKUP,                                            \
	.holder_stack = "io_schedule+0x46\nfolio_wait_bit+0x11e" SYSCALL

static void add_usage(struct sample *sample, const char *path, uint64_t time, uint64_t limit)
{
	const struct usage usage = {
		.cgroup = fixture_key(&(struct fixture_wait){ .cgroup = path }).cgroup,
		.subtree = hash_text(path, strlen(path)),
		.since = sample->start,
		.span = SECOND,
		.time = time,
		.throttled = limit / 2,
		.throttles = limit ? 5 : 0,
		.limit = limit,
		.cpu = USAGE_ALL_CPUS,
		.known = USAGE_TIME | USAGE_LIMIT,
	};

	assert_int_equal(array_push(&sample->usage, usage), 0);
}

static void add_hotspot(struct sample *sample, const char *frames, uint64_t time, bool in_lock)
{
	struct name stack = { .id = hash_text(frames, strlen(frames)),
			      .kind = NAME_STACK,
			      .text = (char *)frames };

	assert_int_equal(name_table_set(&sample->names, &stack), 0);
	assert_int_equal(
		array_push(&sample->hot, (struct hotspot){ stack.id, time, in_lock, ID_NONE }), 0);
}

void scene_database(struct store *store)
{
	store->machine.frequency = 11;
	for (unsigned int second = 0; second < 12; second++) {
		struct sample *sample = fixture_next(store);

		fixture_fill(
			sample,
			FIXTURE_WAITS(
				{ LOG_WRITER(812), .length = 4 * MILLISECOND,
				  .count = 20 * second + 1 },
				{ LOG_WRITER(813), .length = 41 * MILLISECOND, .count = 5,
				  .cpu = 5 },
				{ .comm = "postgres",
				  .tid = 811,
				  .cgroup = DATABASE,
				  .type = TYPE_RWSEM_READ,
				  .lock = "mm_struct.mmap_lock",
				  .object = "postgres[811]",
				  .holder = "(readers)",
				  .stack = "lock_mm_and_find_vma+0x9b\ndo_user_addr_fault+0x2bb",
				  .length = 150 * MILLISECOND,
				  .cpu = 1 },
				{ .comm = "nginx",
				  .tid = 1401,
				  .pid = 1400,
				  .cgroup = WEB,
				  .type = TYPE_SPINLOCK,
				  .lock = "files_struct.file_lock",
				  .object = "nginx[1400]",
				  .stack = "alloc_fd+0x35" SYSCALL,
				  .flags = WAIT_ESTIMATED,
				  .length = 30 * MICROSECOND,
				  .count = 3000,
				  .cpu = 6 },
				{ .comm = "nginx",
				  .tid = 1402,
				  .pid = 1400,
				  .cgroup = WEB,
				  .type = TYPE_MUTEX,
				  .lock = "file.f_pos_lock",
				  .object = "/var/log/access.log",
				  .stack = "fdget_pos+0x6f" SYSCALL,
				  .user_stack = "write+0x4f (libc.so.6)\nngx_log+0x1a (nginx)",
				  .holder = "nginx",
				  .holder_tid = 1401,
				  .holder_pid = 1400,
				  .holder_cgroup = WEB,
				  .length = 200 * MICROSECOND,
				  .spin = 50 * MICROSECOND,
				  .count = 40,
				  .cpu = 7 },
				{ .comm = "[irq]",
				  .cgroup = "[irq]",
				  .address = 0xffff888100001000,
				  .length = 900,
				  .count = 7 }));
		if (second == 11)
			fixture_fill(sample,
				     FIXTURE_WAITS({ LOG_WRITER(814), .length = 800 * MILLISECOND,
						     .open = true }));
		add_usage(sample, DATABASE, 2 * SECOND, 0);
		add_usage(sample, WEB, 900 * MILLISECOND, SECOND);
		add_hotspot(sample, "queued_spin_lock_slowpath\nalloc_fd", 400 * MILLISECOND, true);
		add_hotspot(sample, "copy_page\nwp_page_copy", 800 * MILLISECOND, false);
		sample->own_cpu = MILLISECOND;
		assert_int_equal(store_add(store, sample), 0);
	}
}

#define REPORT_JOB(thread)                                                              \
	.comm = "report", .tid = (thread), .cgroup = "/system.slice/cron.service",      \
	.type = TYPE_FLOCK_WRITE, .object = "/run/report.lock",                         \
	.stack = "__do_sys_flock+0x114" SYSCALL, .holder = "backup", .holder_tid = 990, \
	.holder_cgroup = BACKUP, .open = true

void scene_classes(struct store *store)
{
	for (uint64_t age = SECOND; age <= 4 * SECOND; age += SECOND)
		FIXTURE_ADD(store, { REPORT_JOB(4410), .length = age },
			    { REPORT_JOB(4411), .length = age, .cpu = 5 },
			    { .comm = "backup",
			      .tid = 990,
			      .cgroup = BACKUP,
			      .type = TYPE_RWSEM_READ,
			      .lock = "inode.i_rwsem",
			      .object = "/srv/db/wal.log",
			      .stack = "ext4_dio_read_iter+0x30" SYSCALL,
			      .holder = "walwriter",
			      .holder_tid = 812,
			      .holder_pid = 811,
			      .holder_cgroup = DATABASE,
			      .length = age,
			      .open = true },
			    { .comm = "walwriter",
			      .tid = 812,
			      .pid = 811,
			      .cgroup = DATABASE,
			      .type = TYPE_PAGE,
			      .object = "/srv/db/wal.log",
			      .stack = "folio_wait_bit_common+0x11e\nvfs_write+0x2a1" SYSCALL,
			      .length = age,
			      .open = true,
			      .cpu = 1 },
			    { .comm = "nginx",
			      .tid = 1401,
			      .pid = 1400,
			      .cgroup = WEB,
			      .type = TYPE_POSIX_LOCK_WRITE,
			      .lock = "bytes 120-127",
			      .object = "/srv/web/site.db",
			      .stack = "fcntl_setlk+0x9f" SYSCALL,
			      .holder = "sqlite3",
			      .holder_tid = 2001,
			      .flags = WAIT_POLLED,
			      .length = 250 * MILLISECOND,
			      .cpu = 6 },
			    { .comm = "nginx",
			      .tid = 1401,
			      .pid = 1400,
			      .cgroup = WEB,
			      .type = TYPE_SPINLOCK,
			      .lock = "files_struct.file_lock",
			      .object = "nginx[1400]",
			      .stack = "alloc_fd+0x35" SYSCALL,
			      .length = 30 * MICROSECOND,
			      .count = 100,
			      .cpu = 6 },
			    { .comm = "postgres",
			      .tid = 811,
			      .cgroup = DATABASE,
			      .type = TYPE_WRITEBACK,
			      .object = "/srv/db/wal.log",
			      .stack = "folio_wait_writeback+0x28" SYSCALL,
			      .length = 20 * MILLISECOND,
			      .count = 5 },
			    { .comm = "systemd",
			      .tid = 1,
			      .cgroup = "/init.scope",
			      .type = TYPE_RCU,
			      .stack = "synchronize_rcu+0x51" SYSCALL,
			      .holder = "rcu_preempt",
			      .holder_tid = 15,
			      .flags = WAIT_UNCERTAIN,
			      .length = 12 * MILLISECOND },
			    { .comm = "systemd",
			      .tid = 1,
			      .cgroup = "/init.scope",
			      .type = TYPE_SLEEP,
			      .stack = "msleep+0x2d" SYSCALL,
			      .length = 2 * MILLISECOND });
}

void scene_slow_holders(struct store *store)
{
	const struct fixture_wait waits[] = {
		{ LOG_WRITER(812), .length = 900 * MILLISECOND, .ticks = 90, .state = HOLDER_IO,
		  .cause = "sdb" },
		{ LOG_WRITER(813), .length = 200 * MILLISECOND, .ticks = 20,
		  .state = HOLDER_RUNNING,
		  .running_stack = "copy_page_from_iter_atomic+0x7c\ngeneric_perform_write+0x11f" },
		{ LOG_WRITER(814), .length = 100 * MILLISECOND, .ticks = 10,
		  .state = HOLDER_RUNNABLE, .cause = BACKUP, .quota_us = 50000 },
		{ .comm = "postgres",
		  .tid = 811,
		  .cgroup = DATABASE,
		  .type = TYPE_RWSEM_WRITE,
		  .lock = "mm_struct.mmap_lock",
		  .object = "postgres[811]",
		  .holder = "monitor",
		  .holder_tid = 77,
		  .flags = WAIT_UNCERTAIN,
		  .length = 150 * MILLISECOND,
		  .ticks = 15,
		  .state = HOLDER_RUNNING },
		{ .comm = "report",
		  .tid = 4411,
		  .type = TYPE_FLOCK_WRITE,
		  .object = "/run/report.lock",
		  .holder = "report",
		  .holder_tid = 4410,
		  .length = 100 * MILLISECOND,
		  .ticks = 10,
		  .state = HOLDER_STOPPED },
	};
	uint64_t log = fixture_key(waits).lock;

	store->machine.frequency = 11;
	for (unsigned int second = 0; second < 4; second++) {
		struct sample *sample = fixture_next(store);

		fixture_fill(sample, waits, ARRAY_SIZE(waits));
		assert_int_equal(
			array_push(&sample->turns, (struct turns){ log, 3, 900 * MILLISECOND }), 0);
		add_hotspot(sample, "rwsem_spin_on_owner\nvfs_write", 90 * MILLISECOND, true);
		sample->hot.items[0].lock = log;
		assert_int_equal(store_add(store, sample), 0);
	}
}

#define SERVER .comm = "worker", .pid = 70, .object = "kv[70]", .type = TYPE_USER_MUTEX
#define SHARD(at)                                                                                      \
	{                                                                                              \
		.comm = "tokio", .tid = 81, .pid = 80, .object = "api[80]",                            \
		.type = TYPE_USER_MUTEX, .address = (at), .length = MILLISECOND, .count = 100,         \
		.stack =                                                                               \
			"std::sync::Mutex<T>::lock+0x12 (api)\n<[u8; 4] as api::Key>::find+0x3c (api)" \
	}

void scene_user_locks(struct store *store)
{
	for (int second = 0; second < 4; second++)
		FIXTURE_ADD(store,
			    { SERVER, .tid = 71, .lock = "kv::table_lock",
			      .address = 0x55d0c0de4040,
			      .stack = "kv::Table<int, long>::operator++0x1a table.cc:12 (kv)\n"
				       "(anonymous namespace)::serve+0x88 (kv)",
			      .holder = "flusher", .holder_tid = 72, .holder_pid = 70,
			      .holder_stack = "kv::flush+0x41 flush.cc:90 (kv)",
			      .length = 10 * MILLISECOND, .count = 90, .state = HOLDER_SLEEPING,
			      .ticks = 90 },
			    SHARD(0x7f00001000), SHARD(0x7f00002000), SHARD(0x7f00003000),
			    { .comm = "db",
			      .tid = 90,
			      .object = "db[90]",
			      .type = TYPE_FUTEX,
			      .address = 0x7e00000040,
			      .stack = "db+0x4a21a\ndb+0x1200",
			      .length = MILLISECOND,
			      .count = 50 });
}

void scene_hostile(struct store *store)
{
	snprintf(store->machine.host, sizeof(store->machine.host), SCENE_HOSTILE);
	FIXTURE_ADD(store,
		    { .comm = SCENE_HOSTILE,
		      .tid = 7,
		      .cgroup = "/" SCENE_HOSTILE,
		      .lock = SCENE_HOSTILE,
		      .object = SCENE_HOSTILE,
		      .stack = SCENE_HOSTILE,
		      .user_stack = SCENE_HOSTILE,
		      .holder = SCENE_HOSTILE,
		      .holder_tid = 8,
		      .holder_cgroup = "/x" SCENE_HOSTILE,
		      .holder_stack = SCENE_HOSTILE,
		      .type = TYPE_MUTEX,
		      .length = 3 * SECOND,
		      .open = true,
		      .ticks = 90,
		      .state = HOLDER_RUNNABLE,
		      .cause = "/" SCENE_HOSTILE,
		      .quota_us = 1000 },
		    { .comm = SCENE_HOSTILE,
		      .tid = 10,
		      .type = TYPE_POSIX_LOCK_READ,
		      .lock = SCENE_HOSTILE,
		      .object = SCENE_HOSTILE,
		      .length = SECOND },
		    { .comm = SCENE_HOSTILE,
		      .tid = 11,
		      .type = TYPE_PAGE,
		      .object = SCENE_HOSTILE,
		      .stack = SCENE_HOSTILE,
		      .length = 2 * SECOND,
		      .open = true },
		    { .comm = "plain",
		      .tid = 9,
		      .cgroup = "/plain",
		      .lock = "plain",
		      .stack = "plain+0x1",
		      .type = TYPE_MUTEX,
		      .length = MILLISECOND });
}

static void draw_wait(struct sample *sample, uint64_t *seed, unsigned int variety)
{
	unsigned int task = (unsigned int)fixture_random(seed, variety),
		     lock = (unsigned int)fixture_random(seed, variety);
	unsigned int holder = (unsigned int)fixture_random(seed, variety),
		     depth = (unsigned int)fixture_random(seed, 4);
	char comm[16], holder_comm[16], cgroup[32] = "/", name[32], stack[48];
	struct fixture_wait wait = {
		.comm = comm,
		.tid = task + 1,
		.pid = task / 3 * 3 + 1,
		.cgroup = cgroup,
		.stack = stack,
		.lock = lock % 7 ? name : NULL,
		.address = 0xffff888000000000 + lock * UINT64_C(64),
		.type = (enum wait_type)(lock * 7 % WAIT_TYPES),
	};

	snprintf(comm, sizeof(comm), "task%u", task % 5);
	snprintf(holder_comm, sizeof(holder_comm), "task%u", holder % 5);
	snprintf(name, sizeof(name), "struct%u.lock", lock % 4);
	snprintf(stack, sizeof(stack), "caller%u+0x1\nouter%u+0x2", lock % 9, task % 2);
	for (unsigned int level = 0; level < depth; level++)
		snprintf(cgroup + (size_t)3 * level, 4, "/g%u",
			 (unsigned int)fixture_random(seed, 3));
	wait.cpu = (uint16_t)fixture_random(seed, 8);
	wait.length = 1 + fixture_random(seed, UINT64_C(1) << (8 + fixture_random(seed, 24)));
	wait.spin = fixture_random(seed, wait.length + 1);
	wait.count = 1 + (unsigned int)fixture_random(seed, 3);
	wait.open = !fixture_random(seed, 12);
	if (holder % 4) {
		wait.holder = holder_comm;
		wait.holder_tid = holder + 1;
		wait.holder_pid = holder / 3 * 3 + 1;
		wait.flags = holder % 4 == 1 ? WAIT_UNCERTAIN : 0;
	}
	if (wait_types[wait.type].class == CLASS_BLOCKED) {
		wait.lock = NULL;
		wait.object = lock % 2 ? name : NULL;
		wait.address = 0;
	}
	if (!fixture_random(seed, 16))
		wait.stack = NULL;
	fixture_fill(sample, &wait, 1);
}

void scene_random(struct sample *sample, uint64_t *seed, unsigned int most, unsigned int variety)
{
	for (uint64_t left = fixture_random(seed, most + 1); left; left--)
		draw_wait(sample, seed, variety);
}

int scene_options(struct options *options, const char *words, struct error *error)
{
	static char text[4096], *argv[64];
	char *rest = text;
	int argc = 0;

	snprintf(text, sizeof(text), "locktop %s", words);
	while ((argv[argc] = strtok_r(rest, " ", &rest)))
		argc++;
	return command_line_parse(options, argc, argv, error);
}

char *scene_report_against(const struct store *store, const struct baseline *baseline,
			   const char *words)
{
	struct options options;
	struct report report = { .options = &options, .store = store };
	struct error error;
	char *text;
	size_t size;

	if (scene_options(&options, words, &error))
		fail_msg("%s", error.text);
	report.baseline = options.baseline ? baseline : NULL;
	report.out = open_memstream(&text, &size);
	assert_int_equal(report_build(&report, &options.filter, SPAN_SINCE_START), 0);
	assert_int_equal(writers_find(options.format)(&report), 0);
	assert_int_equal(fclose(report.out), 0);
	report_free(&report);
	options_free(&options);
	return text;
}

char *scene_report(const struct store *store, const char *words)
{
	return scene_report_against(store, NULL, words);
}
