// Work that may wait on a disk, done on libuv's pool.
//
// Jobs run in lanes, so that long loads never hold up the start of music. Within a lane clients
// take turns, so that one with a long queue slows only itself.
#ifndef FFSND_JOB_H
#define FFSND_JOB_H

#include <uv.h>

#include "common/fault.h"
#include "common/list.h"

enum job_kind {
	JOB_LOAD,   // decoding whole sounds
	JOB_OPEN,   // opening music, banks and game folders
	JOB_UPKEEP, // the daemon's own: saving, tracing, closing and freeing
	JOB_KINDS,
};

#define JOB_WORKERS 3
#define JOB_POOL_SIZE (JOB_KINDS * JOB_WORKERS)

struct client;
struct server;

// Embed it, and fill in the first two members.
struct job {
	// On a worker. If it fails for lack of budget, idle sounds are evicted and it runs again.
	bool (*work)(struct job *job, struct fault *fault);
	// On the control thread; `fault` is NULL after success. It may free the job.
	// A job whose client has left before its turn fails without being run.
	void (*done)(struct job *job, const struct fault *fault);

	struct server *server;
	struct client *client;
	enum job_kind kind;
	bool succeeded, cancelled;
	bool alone; // the last try, with no other job holding memory for a moment
	struct list link;
	uv_work_t request;
	struct fault fault;
};

struct job_queue {
	struct list jobs;
	struct list link; // in its lane, while it has jobs
	unsigned running;
};

struct jobs {
	struct {
		struct list queues;
		unsigned running;
		bool exclusive;
	} kinds[JOB_KINDS];
	struct job_queue own[JOB_KINDS]; // for jobs that are no client's
	unsigned count;
};

void jobs_init(struct jobs *jobs);
void job_queue_init(struct job_queue *queue);
bool jobs_are_busy(const struct jobs *jobs);

// `client` may be NULL.
void job_start(struct job *job, struct server *server, struct client *client, enum job_kind kind);
// Calls `dispose` on a worker, for what may block or take long to free.
void job_dispose(struct server *server, void (*dispose)(void *), void *what);

#endif
