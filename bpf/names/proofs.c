// SPDX-License-Identifier: MIT
#include "bpf/names/proofs.h"

#include <linux/magic.h>
#include <stdio.h>

/*
 * The fields are those of struct proof. A chain is a list of steps, and NULL has none:
 *
 *	file.f_inode		follows that pointer
 *	+xfs_inode.i_vnode	goes to that member
 *	-xfs_inode.i_vnode	goes from that member to its struct
 *	a.b|c.d			takes the first of these members that the kernel has
 *
 * The first proof that holds is used. One that names a member which the kernel lacks is left out.
 */
struct known_struct {
	const char *type, *module;
	enum object_kind kind;
	bool from_file;
	bool is_base; /* larger structs start with it */
	const char *forth, *back, *object, *mark, *still;
	uint64_t magic;	      /* the mark is this number, */
	const char *function; /* or the address of this function */
};

#define RELEASE "file.f_op file_operations.release"

/* The private data of an open file, whose operations have this function to release it. */
#define PRIVATE_DATA(release)                                                       \
	.kind = OBJECT_DESCRIPTOR, .from_file = true, .forth = "file.private_data", \
	.mark = RELEASE, .function = (release)

#define OF_FILE_SYSTEM(number, to_super)                                                 \
	.kind = OBJECT_FILE_SYSTEM, .object = (to_super), .mark = "super_block.s_magic", \
	.magic = (number)

#define OF_FILE(number, to_inode)                                                            \
	.kind = OBJECT_FILE, .object = (to_inode), .mark = "inode.i_sb super_block.s_magic", \
	.magic = (number)

/* A file system's own struct, whose @member is the inode. */
#define AROUND_INODE(name, member, number)                                  \
	.type = #name, .forth = "+" #name "." #member " inode.i_data.host", \
	.back = "+" #name "." #member, OF_FILE(number, "+" #name "." #member)

/* An inode that was freed keeps its i_flctx, but has no dentry. */
#define LOCK_LIST                                         \
	.type = "file_lock_context", .kind = OBJECT_FILE, \
	.still = "inode.i_dentry -dentry.d_alias|dentry.d_u.d_alias dentry.d_inode inode.i_flctx"

/* The inode of the first lock on @list. */
#define LOCKED_INODE(list)                                                       \
	"file_lock_context." list " -file_lock_core.flc_list|file_lock.fl_list " \
	"file_lock_core.flc_file|file_lock.fl_file file.f_inode"

#define XFS_LOG_SUPER "xlog.l_mp xfs_mount.m_super"

static const struct known_struct known[] = {
	/* In other inodes, i_pipe is another pointer, so the mark is needed. */
	{ "pipe_inode_info", .kind = OBJECT_FILE, .from_file = true,
	  .forth = "file.f_inode inode.i_pipe", .object = "file.f_inode",
	  .mark = "inode.i_fop file_operations.release", .function = "pipe_release",
	  .still = "inode.i_pipe" },
	{ "eventfd_ctx", PRIVATE_DATA("eventfd_release") },
	{ "eventpoll", PRIVATE_DATA("ep_eventpoll_release") },
	{ "eventpoll", .forth = "eventpoll.file file.private_data", .object = "eventpoll.file",
	  .mark = RELEASE, .function = "ep_eventpoll_release" },

	{ LOCK_LIST, .from_file = true, .forth = "file.f_inode inode.i_flctx",
	  .object = "file.f_inode" },
	/* A task in close() has no descriptor left. */
	{ LOCK_LIST, .forth = LOCKED_INODE("flc_flock") " inode.i_flctx",
	  .object = LOCKED_INODE("flc_flock") },
	{ LOCK_LIST, .forth = LOCKED_INODE("flc_posix") " inode.i_flctx",
	  .object = LOCKED_INODE("flc_posix") },

	{ "dentry", .kind = OBJECT_DENTRY, .back = "dentry.d_sb",
	  .forth = "dentry.d_parent dentry.d_sb super_block.s_root dentry.d_sb" },
	{ "super_block", .kind = OBJECT_FILE_SYSTEM,
	  .forth = "super_block.s_root dentry.d_inode inode.i_sb" },
	/* An unmount lets go of the root before it writes the files out. */
	{ "super_block", .kind = OBJECT_FILE_SYSTEM,
	  .forth = "super_block.s_inodes -inode.i_sb_list inode.i_data.host inode.i_sb" },

	{ "sock", .kind = OBJECT_SOCKET, .is_base = true, .forth = "sock.sk_socket socket.sk",
	  .object = "sock.sk_socket socket.file file.f_inode",
	  .mark = "inode.i_sb super_block.s_magic", .magic = SOCKFS_MAGIC },

	{ AROUND_INODE(ext4_inode_info, vfs_inode, EXT4_SUPER_MAGIC), .module = "ext4" },
	{ "ext4_sb_info", "ext4", .forth = "ext4_sb_info.s_sb super_block.s_fs_info",
	  OF_FILE_SYSTEM(EXT4_SUPER_MAGIC, "ext4_sb_info.s_sb") },
	{ "journal_s", "ext4",
	  .forth = "journal_s.j_private super_block.s_fs_info ext4_sb_info.s_journal",
	  OF_FILE_SYSTEM(EXT4_SUPER_MAGIC, "journal_s.j_private") },

	{ AROUND_INODE(xfs_inode, i_vnode, XFS_SUPER_MAGIC), .module = "xfs" },
	{ "xfs_mount", "xfs", .forth = "xfs_mount.m_super super_block.s_fs_info",
	  OF_FILE_SYSTEM(XFS_SUPER_MAGIC, "xfs_mount.m_super") },
	{ "xfs_buf", "xfs", .forth = "xfs_buf.b_maps", .back = "+xfs_buf.__b_map",
	  OF_FILE_SYSTEM(XFS_SUPER_MAGIC, "xfs_buf.b_mount xfs_mount.m_super") },
	{ "xlog", "xfs", .forth = "xlog.l_mp xfs_mount.m_log",
	  OF_FILE_SYSTEM(XFS_SUPER_MAGIC, XFS_LOG_SUPER) },
	{ "xfs_cil", "xfs", .forth = "xfs_cil.xc_log xlog.l_cilp",
	  OF_FILE_SYSTEM(XFS_SUPER_MAGIC, "xfs_cil.xc_log " XFS_LOG_SUPER) },
	{ "xfs_ail", "xfs", .forth = "xfs_ail.ail_log xlog.l_ailp",
	  OF_FILE_SYSTEM(XFS_SUPER_MAGIC, "xfs_ail.ail_log " XFS_LOG_SUPER) },
};

_Static_assert(ARRAY_SIZE(known) <= PROOFS_MAX, "The hooks have no room for so many proofs.");

/* The arguments of inode_instance_id() and its like. */
static const struct instance_members {
	const char *type, *members[2];
	uint16_t bytes[2];
} instance_members[OBJECT_KINDS] = {
	[OBJECT_FILE] = { "inode", { "i_ino", "i_generation" }, { 8, 4 } },
	[OBJECT_SOCKET] = { "inode", { "i_ino" }, { 8 } },
	[OBJECT_FILE_SYSTEM] = { "super_block", { "s_dev", "s_uuid" }, { 4, 8 } },
	[OBJECT_DENTRY] = { "dentry", { "d_parent", "d_name.hash_len" }, { 8, 8 } },
};

static bool find_instance_members(const struct kernel_types *types, struct proof *proof)
{
	const struct instance_members *wanted = &instance_members[proof->kind];

	for (size_t i = 0; i < ARRAY_SIZE(wanted->members) && wanted->members[i]; i++) {
		long offset = kernel_types_offset(types, wanted->type, wanted->members[i]);

		if (offset < 0)
			return false;
		proof->instance[i] = (struct proof_field){ (uint16_t)offset, wanted->bytes[i] };
	}
	return true;
}

static long offset_of_any(const struct kernel_types *types, char *choices)
{
	long offset = -1;

	while (choices && offset < 0) {
		char *member = strsep(&choices, "|");
		const char *type = strsep(&member, ".");

		offset = kernel_types_offset(types, type, member);
	}
	return offset;
}

static bool add_step(const struct kernel_types *types, char *step, struct chain *chain)
{
	int sign = *step == '+' ? 1 : *step == '-' ? -1 : 0;
	long offset = offset_of_any(types, step + !!sign);
	long sum = chain->last + (sign ?: 1) * offset;

	if (offset < 0 || sum != (int16_t)sum || (!sign && chain->reads == CHAIN_READS_MAX))
		return false;
	if (!sign)
		chain->offsets[chain->reads++] = (int16_t)sum;
	chain->last = (int16_t)(sign ? sum : 0);
	return true;
}

static bool make_chain(const struct kernel_types *types, const char *steps, struct chain *chain)
{
	char copy[256], *rest = steps ? copy : NULL;

	snprintf(copy, sizeof(copy), "%s", steps ?: "");
	while (rest)
		if (!add_step(types, strsep(&rest, " "), chain))
			return false;
	return true;
}

static const struct kernel_types *types_of(struct module_types *modules,
					   const struct known_struct *entry)
{
	return entry->module ? module_types_of(modules, entry->module) : modules->kernel;
}

/* The proof's size is 0 if the kernel lacks a part of it. */
static struct proof make_proof(const struct tracer *tracer, const struct kernel_types *types,
			       const struct known_struct *entry)
{
	struct proof proof = { .kind = (uint8_t)entry->kind,
			       .from_file = entry->from_file,
			       .mark_value = entry->magic };
	long size = kernel_types_size(types, entry->type);

	while (strcmp(known[proof.type].type, entry->type) != 0)
		proof.type++;
	if (entry->function)
		proof.mark_value = symbols_address(tracer->symbols, entry->function);
	if (size > 0 && (!entry->mark || proof.mark_value) &&
	    find_instance_members(types, &proof) && make_chain(types, entry->forth, &proof.forth) &&
	    make_chain(types, entry->back, &proof.back) &&
	    make_chain(types, entry->object, &proof.object) &&
	    make_chain(types, entry->still, &proof.still) &&
	    make_chain(types, entry->mark, &proof.mark)) {
		proof.size = (uint32_t)size;
		proof.room_max = entry->is_base ? UINT32_MAX : 2 * proof.size;
	}
	return proof;
}

void proofs_install(struct tracer *tracer, struct module_types *modules)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		struct proof proof = make_proof(tracer, types_of(modules, &known[i]), &known[i]);
		struct proof *installed = &tracer->programs->bss->proofs[i];
		uint32_t size = proof.size;

		/* The hooks may be running, and use a proof as soon as it has a size. */
		proof.size = size ? installed->size : 0;
		if (size)
			*installed = proof;
		__atomic_store_n(&installed->size, size, __ATOMIC_RELEASE);
	}
}

const struct kernel_types *proofs_struct(struct module_types *modules,
					 const struct lock_label *lock, const char **name)
{
	const struct known_struct *entry = &known[lock->proven_type];

	*name = entry->type;
	return types_of(modules, entry);
}
