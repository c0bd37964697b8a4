/* SPDX-License-Identifier: MIT */
/*
 * A proof says by which pointers a slab object shows that it is a certain struct, and what that
 * struct belongs to. bpf/names/proofs.c makes the proofs from BTF, and the hooks apply them.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_PROOF_H
#define LOCKTOP_BPF_PROGS_SHARED_PROOF_H

#include <stdbool.h>
#include <stdint.h>

#define PROOFS_MAX 32
#define CHAIN_READS_MAX 4

/* From an address: for each read, add its offset and take the word there. Then add `last`. */
struct chain {
	int16_t offsets[CHAIN_READS_MAX], last;
	uint16_t reads;
};

/* What a struct belongs to. Each comment says what the proof's chain to the object leads to. */
enum object_kind {
	OBJECT_NONE,
	OBJECT_FILE,	    /* an inode */
	OBJECT_FILE_SYSTEM, /* a super_block */
	OBJECT_DENTRY,	    /* a dentry */
	OBJECT_SOCKET,	    /* the inode of the socket, for a struct that starts with a sock */
	OBJECT_DESCRIPTOR,  /* a file, which is shown as a process's descriptor */
	OBJECT_KINDS
};

/* A number in a struct, of four or eight bytes. With none, it is 0. */
struct proof_field {
	uint16_t offset, bytes;
};

struct proof {
	uint32_t size;	   /* of the struct, or 0 if the proof is not in use */
	uint32_t room_max; /* the largest slab object that may hold it */
	uint8_t type;	   /* the index of the first proof for the same struct */
	uint8_t kind;	   /* enum object_kind */
	/* The struct points to nothing telling, so `forth` and `object` start at an open file. */
	bool from_file;
	struct chain forth, back; /* both must lead to one address; `back` starts at the struct */
	struct chain object;
	struct chain mark; /* leads from the object to mark_value, unless that is 0 */
	uint64_t mark_value;
	/* If it has reads, it leads from the object to the struct for as long as both live. */
	struct chain still;
	struct proof_field instance[2]; /* the members of the object that make its instance id */
};

#endif
