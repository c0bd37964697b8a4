// SPDX-License-Identifier: MIT
#include "tui/session.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

int session_block_signals(struct session *session, struct error *error)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGWINCH };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	if (!session->options->batch)
		sigaddset(&set, SIGTSTP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	session->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return session->signal_fd < 0 ? error_system(error, -errno, "cannot receive signals") : 0;
}

int session_next_signal(struct session *session)
{
	struct signalfd_siginfo info;

	return read(session->signal_fd, &info, sizeof(info)) == sizeof(info) ? (int)info.ssi_signo :
									       0;
}

void session_finish(struct session *session)
{
	session->finishing = true;
	session->finish(session->source);
}

/* Unlike the kernel, a replay can wait for the recorder. Once it is to stop, it must not. */
static int room_fd(struct session *session)
{
	return session->replay && session->recorder && !session->finishing ?
		       recorder_room_fd(session->recorder) :
		       -1;
}

int session_fd(struct session *session)
{
	int fd = room_fd(session);

	return fd >= 0 ? fd : channel_fd(session->channel);
}

enum session_news session_receive(struct session *session, struct error *error)
{
	enum session_news news;
	struct sample *sample;
	int err;

	if (room_fd(session) >= 0)
		return SESSION_IDLE;
	sample = channel_receive(session->channel);
	if (!sample) {
		if (!channel_ended(session->channel, error))
			return SESSION_IDLE;
		return error->text[0] ? SESSION_FAILED : SESSION_ENDED;
	}
	news = sample->end ? SESSION_INTERVAL : SESSION_NAMES;
	err = store_add(&session->store, sample);
	if (err) {
		error_system(error, err, "cannot keep a sample");
		return SESSION_FAILED;
	}
	if (news == SESSION_INTERVAL && session->recorder)
		err = recorder_add(session->recorder, &session->store, error);
	/* A reader that has gone ends the run, as it does for reports. */
	if (err == -EPIPE)
		session_finish(session);
	return err && err != -EPIPE ? SESSION_FAILED : news;
}
