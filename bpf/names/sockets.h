/* SPDX-License-Identifier: MIT */
/* Makes text from what a hook noted about a socket. */
#ifndef LOCKTOP_BPF_NAMES_SOCKETS_H
#define LOCKTOP_BPF_NAMES_SOCKETS_H

#include <stddef.h>

#include "bpf/progs/shared/labels.h"

/* As in "TCP 10.0.0.1:80 to port 4711" or "sockfs:[1234]". It may leave @text as it is. */
void sockets_name(const struct socket_label *socket, char *text, size_t size);

#endif
