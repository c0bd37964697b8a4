// SPDX-License-Identifier: MIT
#include "model/symbols/sleeps.h"

#include "model/symbols/frames.h"

/* A function that is further out than this says little about what the task sleeps for. */
#define NEAR_FRAMES 6

#define FUNCTIONS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/*
 * The first rule that has a function on the stack decides. So a specific wait comes before those
 * that it is part of, except that many waits flush a workqueue on their way.
 */
/* clang-format off */
static const struct rule {
	enum wait_type type;
	bool has_object;
	size_t frames; /* how many are searched */
	const char *const *functions;
} rules[] = {
	{ TYPE_WRITEBACK, true, NEAR_FRAMES, FUNCTIONS(
		"folio_wait_writeback*", "wait_on_page_writeback*", "wb_wait_for_completion",
		"inode_wait_for_writeback", "inode_sleep_on_writeback") },
	{ TYPE_PAGE, true, NEAR_FRAMES, FUNCTIONS(
		"folio_wait_bit*", "folio_lock*", "folio_put_wait_locked", "migration_entry_wait*",
		"softleaf_entry_wait*") },
	{ TYPE_BUFFER, true, NEAR_FRAMES, FUNCTIONS(
		"wait_on_buffer", "lock_buffer", "sync_dirty_buffer", "bh_read", "xfs_buf_iowait") },
	{ TYPE_SOCKET, true, 1, FUNCTIONS("lock_sock*") },
	{ TYPE_VMA_LOCK, false, 2, FUNCTIONS(
		"vma_start_write*", "vma_enter_locked", "vma_start_exclude_readers",
		"vma_exclude_readers*", "vma_mark_detached") },
	{ TYPE_RCU, false, NEAR_FRAMES, FUNCTIONS(
		"wait_rcu_gp", "synchronize_rcu*", "synchronize_srcu*", "rcu_barrier*",
		"srcu_barrier", "rcu_sync_enter", "exp_funnel_lock") },
	{ TYPE_DIRTY, true, 1, FUNCTIONS("balance_dirty_pages*") },
	{ TYPE_RECLAIM, false, 2, FUNCTIONS(
		"reclaim_throttle", "throttle_direct_reclaim", "mem_cgroup_handle_over_high") },
	{ TYPE_JOURNAL, true, NEAR_FRAMES, FUNCTIONS(
		"jbd2_log_wait_*", "jbd2_journal_commit_transaction", "jbd2_journal_lock_updates",
		"jbd2_journal_wait_updates", "jbd2_journal_stop", "jbd2_fc_begin_commit",
		"wait_transaction_*", "add_transaction_credits", "start_this_handle",
		"do_get_write_access",
		"xlog_wait*", "xlog_grant_head_wait", "xlog_cil_*", "xlog_state_get_iclog_space",
		"xfs_log_force*", "xfs_iunpin_wait", "xfs_buf_wait_unpin",
		"wait_current_trans", "wait_for_commit", "wait_log_commit", "wait_for_writer",
		"btrfs_commit_transaction", "btrfs_sync_log") },
	{ TYPE_IO, true, 2, FUNCTIONS(
		"iomap_dio_rw", "blockdev_direct_IO", "blkdev_direct_IO*", "inode_dio_wait",
		"submit_bio_wait", "submit_dio_bio_wait", "bio_await*",
		"blk_io_schedule", "blk_execute_rq",
		"blk_mq_get_tag", "rq_qos_wait", "bio_queue_enter", "blk_queue_enter",
		"blk_mq_freeze_queue_wait", "blkcg_maybe_throttle_*") },
	{ TYPE_SERVER, true, 2, FUNCTIONS(
		"request_wait_answer", "fuse_simple_request", "fuse_get_req", "rpc_wait_bit_killable",
		"rpc_execute", "nfs_wait_*", "wait_for_response", "ceph_mdsc_wait_request",
		"p9_client_rpc", "p9_virtio_zc_request") },
	{ TYPE_WORKQUEUE, false, 1, FUNCTIONS("flush_work", "flush_workqueue", "kthread_flush_work*") },
	{ TYPE_VFORK, false, 1, FUNCTIONS("kernel_clone", "wait_for_vfork_done") },
};
/* clang-format on */

enum wait_type sleeps_type(const struct symbols *symbols, const uint64_t *addresses, size_t count)
{
	const char *functions[NEAR_FRAMES];
	struct symbol symbol;

	for (size_t at = 0; at < NEAR_FRAMES; at++)
		functions[at] =
			at < count && symbols_function(symbols, addresses[at] - 1, &symbol) ?
				symbol.name :
				"";
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		for (size_t at = 0; at < rule->frames; at++)
			if (frames_is_one_of(functions[at], rule->functions))
				return rule->type;
	return TYPE_SLEEP;
}

bool sleeps_have_object(enum wait_type type)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if (rule->type == type)
			return rule->has_object;
	return false;
}
