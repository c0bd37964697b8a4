// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bpf/kernel/type_subset.h"
#include "tests/unit/fixture.h"

static void add_struct(struct btf *btf, const char *name, const char *member, int type)
{
	assert_true(btf__add_struct(btf, name, 64) > 0);
	assert_int_equal(btf__add_field(btf, member, type, 64, 0), 0);
}

static int last_id(const struct btf *btf)
{
	return (int)btf__type_cnt(btf) - 1;
}

/* struct task { const words_t words; }, two of struct file { struct inode *inode; }, and more. */
static struct btf *make_kernel(void)
{
	struct btf *btf = btf__new_empty();
	int word = btf__add_int(btf, "long", 8, 0), pointer;

	add_struct(btf, "inode", "number", word);
	pointer = btf__add_ptr(btf, last_id(btf));
	add_struct(btf, "file", "inode", pointer);
	add_struct(btf, "file", "other", pointer);
	btf__add_const(btf, btf__add_typedef(btf, "words_t", btf__add_array(btf, word, word, 3)));
	add_struct(btf, "task", "words", last_id(btf));
	add_struct(btf, "task_group", "number", word);
	return btf;
}

static struct btf *subset_for(const char *declared)
{
	struct btf *kernel = make_kernel(), *programs = btf__new_empty(), *subset;
	int fd = memfd_create("types", 0);
	char path[32];

	assert_true(btf__add_struct(programs, declared, 0) > 0);
	assert_int_equal(type_subset_write(fd, kernel, programs), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	subset = btf__parse(path, NULL);
	assert_non_null(subset);
	close(fd);
	btf__free(programs);
	btf__free(kernel);
	return subset;
}

static void a_struct_comes_with_all_that_it_contains(void **state UNUSED)
{
	struct btf *btf = subset_for("task___blocked");
	int task = btf__find_by_name(btf, "task");
	const struct btf_member *member;

	assert_true(task > 0);
	member = btf_members(btf__type_by_id(btf, (uint32_t)task));
	assert_string_equal(btf__name_by_offset(btf, member->name_off), "words");
	assert_int_equal(member->offset, 64);
	assert_int_equal(btf__resolve_size(btf, member->type), 24);
	assert_true(btf__find_by_name(btf, "task_group") < 0);
	btf__free(btf);
}

static void all_structs_of_a_name_come_without_what_they_point_to(void **state UNUSED)
{
	struct btf *btf = subset_for("file");
	int files = 0;

	for (uint32_t id = 1; id < btf__type_cnt(btf); id++)
		files += btf_is_struct(btf__type_by_id(btf, id));
	assert_int_equal(files, 2);
	assert_true(btf__find_by_name(btf, "inode") < 0);
	btf__free(btf);
}

RUN_TESTS(cmocka_unit_test(a_struct_comes_with_all_that_it_contains),
	  cmocka_unit_test(all_structs_of_a_name_come_without_what_they_point_to))
