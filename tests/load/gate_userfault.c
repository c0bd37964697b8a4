// SPDX-License-Identifier: MIT
#include "tests/load/gate.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/load/task.h"

static void shut_page(const struct gate *gate, char *page)
{
	must(madvise(page, gate->page_size, MADV_DONTNEED));
}

static char *await_fault(const struct gate *gate)
{
	struct uffd_msg message;

	must(read(gate->fd, &message, sizeof(message)));
	return (char *)message.arg.pagefault.address;
}

static void supply_page(const struct gate *gate, char *page)
{
	struct uffdio_zeropage zeros = { .range = { (uintptr_t)page, gate->page_size } };

	must(ioctl(gate->fd, UFFDIO_ZEROPAGE, &zeros));
}

struct gate gate_userfault(unsigned int pages)
{
	struct gate gate = { .shut = shut_page, .await = await_fault, .open = supply_page };
	struct uffdio_register range = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { .api = UFFD_API };

	gate.page_size = (size_t)getpagesize();
	range.range.len = pages * gate.page_size;
	must(gate.memory = mmap(NULL, range.range.len, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	range.range.start = (uintptr_t)gate.memory;

	gate.fd = must(syscall(SYS_userfaultfd, O_CLOEXEC));
	must(ioctl(gate.fd, UFFDIO_API, &api));
	must(ioctl(gate.fd, UFFDIO_REGISTER, &range));
	return gate;
}
