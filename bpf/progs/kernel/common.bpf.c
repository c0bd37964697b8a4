// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/common.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile bool can_read;
