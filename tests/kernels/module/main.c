// SPDX-License-Identifier: MIT
/*
 * The module's files.
 *
 *   /proc/scenes/cast   each scene's name and number of parts
 *   /proc/scenes/NAME   takes "reset", "release", or the number of a part to play;
 *                       reads as one line of JSON for each part, with its waits
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "scene.h"

static struct scene *const lists[] = {
	sleeping_scenes,   spinning_scenes, nested_scenes,
	unfinished_scenes, stuck_scenes,    frequent_scenes,
};

static struct proc_dir_entry *folder;

static unsigned int cast_size(const struct scene *scene)
{
	unsigned int size = 0;

	while (size < MAX_PARTS && scene->script[size])
		size++;
	return size;
}

static int reset(struct scene *scene)
{
	for (int i = 0; i < MAX_PARTS; i++) {
		if (scene->parts[i].progress != ABSENT && scene->parts[i].progress != DONE)
			return -EBUSY;
	}
	memset(scene->parts, 0, sizeof(scene->parts));
	init_completion(&scene->released);
	return 0;
}

static int play(struct scene *scene, unsigned int number)
{
	struct part *me;
	int error;

	if (number >= cast_size(scene))
		return -EINVAL;
	me = &scene->parts[number];
	if (me->progress != ABSENT)
		return -EBUSY;
	error = set_cpus_allowed_ptr(current, cpumask_of(number));
	if (error)
		return error;

	/* A mutex stops spinning as soon as another task deserves the CPU. */
	sched_set_fifo(current);
	me->scene = scene;
	me->task = current;
	me->tid = current->pid;
	part_reach(me, ARRIVED);
	for (unsigned int i = 0; i < cast_size(scene); i++)
		part_await(&scene->parts[i], ARRIVED);
	scene->script[number](me);
	part_reach(me, DONE);
	sched_set_normal(current, 0);
	return 0;
}

static ssize_t scene_write(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	struct scene *scene = pde_data(file_inode(file));
	char word[16] = "";
	unsigned int number;
	int error = 0;

	if (size >= sizeof(word))
		return -EINVAL;
	if (copy_from_user(word, text, size))
		return -EFAULT;

	if (sysfs_streq(word, "reset"))
		error = reset(scene);
	else if (sysfs_streq(word, "release"))
		complete_all(&scene->released);
	else
		error = kstrtouint(word, 10, &number) ?: play(scene, number);
	return error ?: size;
}

static void show_wait(struct seq_file *out, const struct wait *wait)
{
	u64 end = READ_ONCE(wait->end);

	seq_printf(out,
		   "{\"caller\":\"%s\",\"lock\":\"%s\",\"address\":\"%px\",\"context\":\"%s\",",
		   wait->caller, wait->lock_name, wait->lock, wait->context);
	seq_printf(out, "\"open\":%s,\"length\":%llu,\"spin\":%llu}", end ? "false" : "true",
		   (end ?: ktime_get_mono_fast_ns()) - wait->begin, wait->spin);
}

static int scene_show(struct seq_file *out, void *unused)
{
	static const char *const names[] = { "absent", "arrived", "asking", "holding", "done" };
	const struct scene *scene = out->private;

	for (unsigned int i = 0; i < cast_size(scene); i++) {
		const struct part *part = &scene->parts[i];
		int count = smp_load_acquire(&part->wait_count);

		seq_printf(out, "{\"comm\":\"%s.%u\",\"tid\":%d,\"progress\":\"%s\",\"waits\":[",
			   scene->name, i, part->tid, names[part->progress]);
		for (int j = 0; j < count; j++) {
			seq_puts(out, j ? "," : "");
			show_wait(out, &part->waits[j]);
		}
		seq_puts(out, "]}\n");
	}
	return 0;
}

static int scene_open(struct inode *inode, struct file *file)
{
	return single_open(file, scene_show, pde_data(inode));
}

static const struct proc_ops scene_operations = {
	.proc_open = scene_open,
	.proc_read = seq_read,
	.proc_write = scene_write,
	.proc_release = single_release,
};

static int cast_show(struct seq_file *out, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct scene *scene = lists[i]; scene->name; scene++)
			seq_printf(out, "%s %u\n", scene->name, cast_size(scene));
	}
	return 0;
}

static int __init scenes_init(void)
{
	bool made;

	folder = proc_mkdir("scenes", NULL);
	made = folder && proc_create_single("cast", 0444, folder, cast_show);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (struct scene *scene = lists[i]; made && scene->name; scene++) {
			reset(scene);
			made = proc_create_data(scene->name, 0666, folder, &scene_operations,
						scene);
		}
	}
	if (!made)
		proc_remove(folder);
	return made ? 0 : -ENOMEM;
}

static void __exit scenes_exit(void)
{
	proc_remove(folder);
}

module_init(scenes_init);
module_exit(scenes_exit);
MODULE_DESCRIPTION("Lock waits of known length, for locktop's tests");
MODULE_LICENSE("Dual MIT/GPL");
