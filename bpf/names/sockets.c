// SPDX-License-Identifier: MIT
#include "bpf/names/sockets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

void sockets_name(const struct socket_label *socket, char *text, size_t size)
{
	const char *protocol = socket->protocol == IPPROTO_TCP ? "TCP" :
			       socket->protocol == IPPROTO_UDP ? "UDP" :
								 "IP";
	char address[INET6_ADDRSTRLEN];
	int length;

	if (!inet_ntop(socket->family, socket->address, address, sizeof(address))) {
		if (socket->inode)
			snprintf(text, size, "sockfs:[%" PRIu64 "]", socket->inode);
		return;
	}
	length = snprintf(text, size, socket->family == AF_INET6 ? "%s [%s]:%u" : "%s %s:%u",
			  protocol, address, socket->port);
	if (socket->peer_port)
		snprintf(text + length, size - (size_t)length, " to port %u",
			 ntohs(socket->peer_port));
}
