// SPDX-License-Identifier: MIT
/* Which frames of a kernel stack are locking code. */
#include "model/symbols/frames.h"
#include "tests/unit/fixture.h"

static void wrappers_of_locks_are_locking_code_and_their_users_are_not(void **state UNUSED)
{
	static const char *const locking[] = {
		"__raw_callee_save_pv_queued_spin_unlock_traced",
		"_raw_spin_unlock",
		"mmap_read_lock_killable",
		"mmap_write_lock.isra.0",
		"_atomic_dec_and_lock",
		"lockref_get_not_dead",
		"inode_lock_shared",
	};
	static const char *const using[] = { "alloc_fd", "mmap_region", "do_mmap",
					     "inode_permission", "download_firmware" };

	for (size_t i = 0; i < ARRAY_SIZE(locking); i++)
		assert_true(frames_is_lock_work(locking[i]));
	for (size_t i = 0; i < ARRAY_SIZE(using); i++)
		assert_false(frames_is_lock_work(using[i]));
}

RUN_TESTS(cmocka_unit_test(wrappers_of_locks_are_locking_code_and_their_users_are_not))
