// SPDX-License-Identifier: MIT
#include "bpf/kernel/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "bpf/kernel/load_log.h"
#include "bpf/kernel/type_subset.h"

/* Descriptors for the ring buffer, the poller, the task iterator, the terminal and other files. */
#define SPARE_DESCRIPTORS 8

/* A lack of memory is blamed on the maps only above this size. Smaller ones hardly matter. */
#define LARGE_MAP_BYTES (32 << 20)

#define PLEASE_REPORT "Please report that, with the output of locktop --check --debug."

/* If @err is a lack of memory or descriptors, keeps it for tracer_check_resources(). */
static bool record_shortage(struct tracer *tracer, int err)
{
	if (error_is_shortage(err))
		tracer->shortage = err;
	return error_is_shortage(err);
}

int tracer_check_resources(const struct tracer *tracer, struct error *error)
{
	uint64_t bytes = tracer->programs ? tracer_map_bytes(tracer) : 0;

	if (tracer->shortage == -ENOMEM && bytes > LARGE_MAP_BYTES)
		return error_system(error, -ENOMEM,
				    "cannot start tracing with %" PRIu64
				    " MiB of BPF maps (-M sets their rows)",
				    bytes >> 20);
	return tracer->shortage ? error_system(error, tracer->shortage, "cannot start tracing") : 0;
}

/* Loads and closes a minimal tracing program, to see whether the kernel permits it. */
static int try_program(bool reads_memory)
{
	const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, 0, 0, 8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, 0 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0,
		  reads_memory ? BPF_FUNC_probe_read_kernel : BPF_FUNC_ktime_get_ns },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "Dual MIT/GPL", code,
			       ARRAY_SIZE(code), NULL);

	return fd < 0 ? fd : close(fd);
}

bool tracer_has_tracepoint(const struct tracer *tracer, const char *name)
{
	char type[96];
	bool found;

	snprintf(type, sizeof(type), "btf_trace_%s", name);
	found = btf__find_by_name_kind(tracer->types.btf, type, BTF_KIND_TYPEDEF) > 0;
	load_log_debug("locktop: tracepoint %s: %s\n", name, found ? "found" : "missing");
	return found;
}

static void probe_privileges(struct tracer *tracer, struct machine *machine)
{
	int err = try_program(false);

	if (record_shortage(tracer, err))
		return;
	if (err == -EPERM || err == -EACCES) {
		machine_feature(
			machine, "privileges", SUPPORT_FATAL,
			"Tracing needs root, or CAP_BPF and CAP_PERFMON, and CAP_SYSLOG for names. Try sudo; in a container, ask for those capabilities.");
		return;
	}
	if (err) {
		machine_feature(
			machine, "privileges", SUPPORT_FATAL,
			"The kernel runs no BPF tracing programs (%s). It needs CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS.",
			strerror(-err));
		return;
	}
	machine_feature(machine, "privileges", SUPPORT_FULL, "BPF tracing programs may be loaded.");
	err = try_program(true);
	if (record_shortage(tracer, err))
		return;
	tracer->can_read = !err;
	if (tracer->can_read)
		machine_feature(machine, "lockdown", SUPPORT_FULL, "Kernel memory may be read.");
	else
		machine_feature(
			machine, "lockdown", SUPPORT_MISSING,
			"Lockdown forbids reading kernel memory, so holders, most lock names and waits older than locktop are unknown. Boot with lockdown=integrity to see them.");
}

static void probe_btf(struct tracer *tracer, struct machine *machine)
{
	const struct load_failure *failure = load_log_begin();
	int err = kernel_types_open(&tracer->types);

	if (err && record_shortage(tracer, failure->shortage ?: err))
		return;
	if (err)
		machine_feature(
			machine, "BTF", SUPPORT_FATAL,
			"The kernel does not describe its types in /sys/kernel/btf/vmlinux. It needs CONFIG_DEBUG_INFO_BTF, and sysfs mounted.");
	else
		machine_feature(machine, "BTF", SUPPORT_FULL, "The kernel describes its types.");
}

void tracer_probe(struct tracer *tracer, struct machine *machine)
{
	probe_privileges(tracer, machine);
	probe_btf(tracer, machine);
}

/* Returns 0 if sysfs hides some CPUs that are online, as it can in a container. */
static unsigned int online_end(const struct machine *machine)
{
	unsigned int end = 0, count = 0;

	for (unsigned int cpu = 0; cpu < machine->cpus.count; cpu++) {
		if (machine->cpus.items[cpu].online) {
			end = cpu + 1;
			count++;
		}
	}
	return count < machine->online_cpus ? 0 : end;
}

int tracer_check_features(struct tracer *tracer, const struct machine *machine, struct error *error)
{
	int cpus;

	array_for_each(feature, &machine->features)
		if (feature->support == SUPPORT_FATAL)
			return error_set(error, -EOPNOTSUPP, "%s", feature->text);
	if (tracer->shortage)
		return tracer_check_resources(tracer, error);

	cpus = libbpf_num_possible_cpus();
	if (cpus < 0)
		return error_system(error, cpus,
				    "cannot count the CPUs in /sys/devices/system/cpu");
	tracer->cpus = (unsigned int)MAX((size_t)cpus, machine->cpus.count);
	tracer->online_end = online_end(machine) ?: tracer->cpus;
	return 0;
}

static void close_subset(struct tracer *tracer)
{
	if (tracer->has_subset)
		close(tracer->subset_fd);
	tracer->has_subset = false;
}

/* Returns NULL if that fails, as it does without /proc or under a small limit on file size. */
static struct programs *open_with_subset(struct tracer *tracer)
{
	char path[32];
	LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = path);
	struct programs *programs;

	tracer->subset_fd = tracer->types.btf ? memfd_create("types", MFD_CLOEXEC) : -1;
	tracer->has_subset = tracer->subset_fd >= 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", tracer->subset_fd);
	programs = access(path, R_OK) ? NULL : programs__open_opts(&options);
	if (programs && !type_subset_write(tracer->subset_fd, tracer->types.btf,
					   bpf_object__btf(programs->obj)))
		return programs;
	programs__destroy(programs);
	close_subset(tracer);
	return NULL;
}

int tracer_open(struct tracer *tracer, struct error *error)
{
	struct bpf_program *program;

	close_subset(tracer);
	programs__destroy(tracer->programs);
	tracer->programs = open_with_subset(tracer) ?: programs__open();
	if (!tracer->programs)
		return error_system(error, -errno, "cannot open the BPF programs");
	tracer->programs->rodata->can_read = tracer->can_read;
	/* At level 0, libbpf asks for the verifier's log only after a refusal. */
	bpf_object__for_each_program(program, tracer->programs->obj)
		bpf_program__set_log_level(program, load_log_is_debug() ? 1 : 0);
	return 0;
}

static uint64_t bit_of(const struct tracer *tracer, const struct bpf_program *wanted)
{
	struct bpf_program *program;
	uint64_t bit = 1;

	bpf_object__for_each_program(program, tracer->programs->obj) {
		if (program == wanted)
			break;
		bit <<= 1;
	}
	return bit;
}

void tracer_want(struct tracer *tracer, struct bpf_program *program)
{
	const char *section = bpf_program__section_name(program), *prefix = "tp_btf/";

	if (tracer->refused & bit_of(tracer, program))
		return;
	if (strncmp(section, prefix, strlen(prefix)) != 0 ||
	    tracer_has_tracepoint(tracer, section + strlen(prefix))) {
		bpf_program__set_autoload(program, true);
		tracer->optional |= bit_of(tracer, program);
	}
}

/* The BTF, each map, each program and each link of an attached program take one descriptor. */
static unsigned int descriptors_needed(const struct tracer *tracer)
{
	unsigned int count = 1 + SPARE_DESCRIPTORS + tracer->other_descriptors;
	struct bpf_program *program;
	const struct bpf_map *map;

	bpf_object__for_each_map(map, tracer->programs->obj)
		count++;
	bpf_object__for_each_program(program, tracer->programs->obj) {
		if (bpf_program__autoload(program))
			count += bpf_program__expected_attach_type(program) == BPF_TRACE_RAW_TP ?
					 2 :
					 1;
	}
	return count;
}

/*
 * When libbpf has no descriptor to probe a feature with, it concludes that the feature is missing,
 * and so would the optional parts of locktop. So a limit that is too low is refused before loading.
 */
static int check_descriptors(const struct tracer *tracer, struct error *error)
{
	struct rlimit limit;
	int end = 0;

	for (unsigned int left = descriptors_needed(tracer); left; end++)
		left -= fcntl(end, F_GETFD) < 0;
	if (getrlimit(RLIMIT_NOFILE, &limit) || (rlim_t)end <= limit.rlim_cur)
		return 0;
	/* Advise two more, which the thread that reads symbols may hold in the next run. */
	return error_system(error, -EMFILE, "tracing needs up to %d descriptors", end + 2);
}

int tracer_load(struct tracer *tracer, struct error *error)
{
	const struct load_failure *failure;
	const struct bpf_program *program;
	const char *reason;
	int err = check_descriptors(tracer, error);

	if (err)
		return err;
	failure = load_log_begin();
	err = programs__load(tracer->programs);
	close_subset(tracer);
	if (!err)
		return 0;
	if (record_shortage(tracer, failure->shortage ?: err))
		return tracer_check_resources(tracer, error);
	program = bpf_object__find_program_by_name(tracer->programs->obj, failure->program);
	if (!program)
		return error_system(error, err == -EINVAL || err == -EAGAIN ? -EIO : err,
				    "cannot make the BPF maps");
	reason = failure->reason[0] ? failure->reason : strerror(-err);
	if (tracer->optional & ~tracer->refused & bit_of(tracer, program)) {
		tracer->refused |= bit_of(tracer, program);
		return error_set(&tracer->refusal, -EAGAIN,
				 "The kernel refused the optional program %s: %s. " PLEASE_REPORT,
				 failure->program, reason);
	}
	return error_set(
		error, -EOPNOTSUPP,
		"This kernel has all that locktop needs, but refused its program %s: %s. " PLEASE_REPORT,
		failure->program, reason);
}

void tracer_close(struct tracer *tracer)
{
	array_for_each(mapping, &tracer->mappings)
		munmap(mapping->start, mapping->bytes);
	array_free(&tracer->mappings);
	close_subset(tracer);
	programs__destroy(tracer->programs);
	symbols_free(tracer->symbols);
	kernel_types_close(&tracer->types);
}

bool tracer_attach(struct tracer *tracer, struct bpf_program *program, struct bpf_link **link)
{
	if (bpf_program__fd(program) < 0)
		return false;
	*link = bpf_program__attach(program);
	if (!*link)
		record_shortage(tracer, -errno);
	return *link;
}

uint64_t tracer_skipped_runs(const struct bpf_program *program)
{
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size);
	return info.recursion_misses;
}

bool tracer_run(const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);

	return !bpf_prog_test_run_opts(bpf_program__fd(program), &run);
}

void *tracer_map(struct tracer *tracer, const struct bpf_map *map)
{
	return tracer_map_first(tracer, map, bpf_map__max_entries(map));
}

void *tracer_map_first(struct tracer *tracer, const struct bpf_map *map, size_t count)
{
	struct mapping mapping = { .bytes = count * bpf_map__value_size(map) };

	mapping.start = array_reserve(&tracer->mappings, 1) ?
				MAP_FAILED :
				mmap(NULL, mapping.bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				     bpf_map__fd(map), 0);
	if (mapping.start == MAP_FAILED) {
		record_shortage(tracer, -errno);
		return NULL;
	}
	tracer->mappings.items[tracer->mappings.count++] = mapping;
	return mapping.start;
}

uint64_t tracer_map_bytes(const struct tracer *tracer)
{
	const struct bpf_map *map;
	uint64_t bytes = 0;

	bpf_object__for_each_map(map, tracer->programs->obj) {
		if (bpf_map__autocreate(map))
			bytes += (uint64_t)bpf_map__max_entries(map) *
				 (bpf_map__value_size(map) ?: 1);
	}
	return bytes;
}
