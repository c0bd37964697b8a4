// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/socket.h"

#define FAMILY_INET 2
#define FAMILY_INET6 10

struct in6_addr___socket {
} RELOCATED;

struct sock_common___socket {
	uint32_t skc_rcv_saddr;
	uint16_t skc_dport, skc_num, skc_family;
	struct in6_addr___socket skc_v6_rcv_saddr;
} RELOCATED;

struct sock___socket {
	struct sock_common___socket __sk_common;
	uint16_t sk_protocol;
} RELOCATED;

__noinline uint64_t socket_describe(struct socket_label *label, uint64_t address)
{
	struct sock___socket *sock = (void *)address;
	uint64_t words[3];

	if (!can_read || !label)
		return 0;
	label->family = BPF_CORE_READ(sock, __sk_common.skc_family);
	label->protocol = BPF_CORE_READ(sock, sk_protocol);
	label->port = BPF_CORE_READ(sock, __sk_common.skc_num);
	label->peer_port = BPF_CORE_READ(sock, __sk_common.skc_dport);
	if (label->family == FAMILY_INET)
		bpf_core_read(label->address, sizeof(uint32_t), &sock->__sk_common.skc_rcv_saddr);
	else if (label->family == FAMILY_INET6 &&
		 bpf_core_field_exists(sock->__sk_common.skc_v6_rcv_saddr))
		bpf_core_read(label->address, sizeof(label->address),
			      &sock->__sk_common.skc_v6_rcv_saddr);
	__builtin_memcpy(words, label, sizeof(words));
	return hash_add(hash_pair(words[0], words[1]), words[2]);
}
