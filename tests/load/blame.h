/* SPDX-License-Identifier: MIT */
/*
 * Scenes in which the task to blame is not simply the lock's owner at the start of the wait. The
 * tasks' names tell their parts: "victim" waits in every scene, and "innocent" reads only briefly.
 */
#ifndef TESTS_LOAD_BLAME_H
#define TESTS_LOAD_BLAME_H

int blame_main(int argc, char **argv);

#endif
