// Work that may wait on a disk, done on worker threads.
//
// Each kind of job has workers of its own, so that long loads never hold up the start of music.
// Within a kind clients take turns, so that one with a long queue slows only itself. A worker that
// is blocked, as on a disk that has stalled, is replaced until it comes back.
#ifndef FFSND_STATE_JOB_H
#define FFSND_STATE_JOB_H

#include "server/state/blob.h"
#include "server/state/client.h"

// Embed it, and fill in the first two or three members.
struct job {
	// On a worker. If it fails for lack of budget, idle sounds are evicted and it runs again.
	bool (*work)(struct job *job, struct fault *fault);
	// On the control thread; `fault` is NULL after success. It may free the job.
	// A job whose client has left before its turn fails without being run.
	void (*done)(struct job *job, const struct fault *fault);
	struct blob *input; // or NULL; the job is queued only once that is whole

	struct blob_waiter waiter;
	struct engine *engine;
	struct client *client;
	enum job_kind kind;
	bool succeeded, cancelled;
	bool alone; // the last try, with no other job holding memory for a moment
	struct list link;
	struct fault fault;
};

// `evict` frees about that much of the budget, and gives how much it freed.
struct jobs *jobs_create(struct engine *engine, size_t (*evict)(struct engine *, size_t bytes));
// No job may be left. The loop must run once more.
void jobs_destroy(struct jobs *jobs);
bool jobs_are_busy(const struct jobs *jobs);
// True if jobs are left, but for a second none of them has made progress.
bool jobs_are_stalled(const struct jobs *jobs);

// `client` may be NULL.
void job_start(struct job *job, struct engine *engine, struct client *client, enum job_kind kind);
// Calls `dispose` on a worker, for what may block or take long to free.
void job_dispose(struct engine *engine, void (*dispose)(void *), void *what);

#endif
