// SPDX-License-Identifier: MIT
#include "model/data/unseen.h"

const struct unseen_info unseen_kinds[UNSEEN_KINDS] = {
	[UNSEEN_GO] = { "go", "Go's mutexes" },
	[UNSEEN_JAVA] = { "java", "Java's ReentrantLock" },
	[UNSEEN_PYTHON] = { "python", "Python's threading.Lock" },
	[UNSEEN_DATABASE] = { "database", "a database's row and table locks" },
};
