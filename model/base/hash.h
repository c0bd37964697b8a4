/* SPDX-License-Identifier: MIT */
/*
 * The 64-bit hash from which ids are made. The BPF programs include this too, so it uses no libc.
 *
 * Equal ids are taken to mean equal things. Among a million ids, a collision has a chance of
 * one in thirty million. A hash must start from HASH_SEED or from another hash, since hash_add()
 * gives 0 for any two equal arguments.
 */
#ifndef LOCKTOP_MODEL_BASE_HASH_H
#define LOCKTOP_MODEL_BASE_HASH_H

#define HASH_SEED 0x6c6f636b746f7021ULL

static inline unsigned long long hash_add(unsigned long long hash, unsigned long long word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 29);
}

static inline unsigned long long hash_pair(unsigned long long first, unsigned long long second)
{
	return hash_add(hash_add(HASH_SEED, first), second);
}

static inline unsigned long long hash_text(const char *text, unsigned long length)
{
	unsigned long long hash = HASH_SEED;

	for (unsigned long i = 0; i < length; i++)
		hash = hash_add(hash, (unsigned char)text[i]);
	return hash;
}

#endif
