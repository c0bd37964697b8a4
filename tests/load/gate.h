/* SPDX-License-Identifier: MIT */
/*
 * A gate is memory that stops whoever touches it, inside the kernel, until another thread lets
 * them through. A system call that touches it with a lock held keeps that lock for as long as
 * we like. A gate lasts until the process ends.
 */
#ifndef TESTS_LOAD_GATE_H
#define TESTS_LOAD_GATE_H

#include <stddef.h>

struct gate {
	char *memory;
	size_t page_size;
	int fd;

	/* Makes the next touch of a page stop. */
	void (*shut)(const struct gate *gate, char *page);
	/* Waits until a thread has stopped, and returns the page that it touched. */
	char *(*await)(const struct gate *gate);
	void (*open)(const struct gate *gate, char *page);
};

/* Pages registered with userfaultfd. The kernel drops mmap_lock while it waits for one. */
struct gate gate_userfault(unsigned int pages);

/* One page of a FUSE file. Faulted in by madvise, it is awaited with mmap_lock held. */
struct gate gate_fuse(void);

#endif
