#include "server/state/job.h"

#include <stdlib.h>

#include "server/server.h"
#include "server/state/banks.h"
#include "server/state/client.h"

// One worker of each lane is always left for someone else.
#define CLIENT_WORKERS (JOB_WORKERS - 1)

void job_queue_init(struct job_queue *queue) {
	list_init(&queue->jobs);
	list_init(&queue->link);
}

void jobs_init(struct jobs *jobs) {
	for (enum job_kind kind = 0; kind < JOB_KINDS; kind++) {
		list_init(&jobs->kinds[kind].queues);
		job_queue_init(&jobs->own[kind]);
	}
}

bool jobs_are_busy(const struct jobs *jobs) {
	return jobs->count > 0;
}

static struct job_queue *queue_of(struct job *job) {
	return &(job->client ? job->client->job_queues : job->server->jobs.own)[job->kind];
}

static void enqueue(struct job *job, bool first) {
	struct job_queue *queue = queue_of(job);
	if (list_empty(&queue->jobs)) {
		list_append(&job->server->jobs.kinds[job->kind].queues, &queue->link);
	}
	list_append(first ? queue->jobs.next : &queue->jobs, &job->link);
}

static void run(uv_work_t *request) {
	struct job *job = CONTAINER_OF(request, struct job, request);
	job->succeeded = job->cancelled ? fault_set(&job->fault, FAULT_BUSY, "the client has left")
					: job->work(job, &job->fault);
}

static void after_run(uv_work_t *request, int status);

static struct job *next_job(struct jobs *jobs, enum job_kind kind) {
	if (jobs->kinds[kind].running == JOB_WORKERS || jobs->kinds[kind].exclusive) {
		return NULL;
	}
	list_for_each(link, &jobs->kinds[kind].queues) {
		struct job_queue *queue = CONTAINER_OF(link, struct job_queue, link);
		struct job *job = CONTAINER_OF(queue->jobs.next, struct job, link);
		if (job->alone) {
			return jobs->kinds[kind].running == 0 ? job : NULL;
		}
		if (!job->client || queue->running < CLIENT_WORKERS) {
			return job;
		}
	}
	return NULL;
}

static void start_queued(struct server *server, enum job_kind kind) {
	struct jobs *jobs = &server->jobs;
	for (struct job *job = NULL; (job = next_job(jobs, kind));) {
		struct job_queue *queue = queue_of(job);
		list_remove(&job->link);
		list_remove(&queue->link);
		if (!list_empty(&queue->jobs)) {
			list_append(&jobs->kinds[kind].queues, &queue->link);
		}
		queue->running++;
		jobs->kinds[kind].running++;
		jobs->kinds[kind].exclusive = job->alone;
		job->cancelled = job->client && job->client->has_left;
		uv_queue_work(server->loop, &job->request, run, after_run);
	}
}

static bool deserves_retry(struct job *job) {
	if (job->succeeded || job->fault.shortfall == 0) {
		return false;
	}
	if (banks_evict(job->server, job->fault.shortfall) > 0 ||
	    music_evict(job->server->music) > 0) {
		return true;
	}
	job->alone = !job->alone && job->kind == JOB_LOAD;
	return job->alone;
}

static void after_run(uv_work_t *request, int status) {
	(void)status;
	struct job *job = CONTAINER_OF(request, struct job, request);
	struct server *server = job->server;
	struct client *client = job->client;
	enum job_kind kind = job->kind;
	queue_of(job)->running--;
	server->jobs.kinds[kind].running--;
	server->jobs.kinds[kind].exclusive = false;

	if (deserves_retry(job)) {
		enqueue(job, true);
	} else {
		struct fault fault = job->fault;
		job->done(job, job->succeeded ? NULL : &fault);
		server->jobs.count--;
		if (client) {
			client->job_count--;
			client_release(client);
		}
	}
	start_queued(server, kind);
}

void job_start(struct job *job, struct server *server, struct client *client, enum job_kind kind) {
	job->server = server;
	job->client = client ? client_hold(client) : NULL;
	job->kind = kind;
	job->alone = false;
	job->fault = (struct fault){0};
	server->jobs.count++;
	if (client) {
		client->job_count++;
	}
	enqueue(job, false);
	start_queued(server, kind);
}

struct disposal {
	struct job job;
	void (*dispose)(void *);
	void *what;
};

static bool dispose_work(struct job *job, struct fault *fault) {
	(void)fault;
	struct disposal *disposal = CONTAINER_OF(job, struct disposal, job);
	disposal->dispose(disposal->what);
	return true;
}

static void dispose_done(struct job *job, const struct fault *fault) {
	(void)fault;
	free(CONTAINER_OF(job, struct disposal, job));
}

void job_dispose(struct server *server, void (*dispose)(void *), void *what) {
	struct disposal *disposal = malloc(sizeof(*disposal));
	if (!disposal) {
		dispose(what);
		return;
	}
	*disposal = (struct disposal){{dispose_work, dispose_done}, dispose, what};
	job_start(&disposal->job, server, NULL, JOB_UPKEEP);
}
