#include "server/state/job.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define WORKERS 3                    // for each kind, not counting those that are blocked
#define CLIENT_WORKERS (WORKERS - 1) // so that one is always left for someone else
#define CHECK_MS 50                  // a worker that gets no CPU time for this long is blocked
#define STALLED_MS 1000

struct worker {
	struct jobs *jobs;
	struct list link; // in `idle` or `busy`
	pthread_t thread;
	uv_sem_t has_job;
	struct job *job; // NULL tells the thread to end
	atomic_bool is_done;
	int64_t cpu_ns; // at the last check
	bool is_blocked;
};

struct jobs {
	struct engine *engine;
	size_t (*evict)(struct engine *engine, size_t bytes);
	struct list idle, busy; // workers
	struct list queues[JOB_KINDS];
	struct job_queue own[JOB_KINDS]; // for jobs that are no client's
	unsigned count;
	uint64_t progress_ms; // when a worker was last seen to run
	uv_async_t finished;
	uv_timer_t check;
};

#define worker_of(pointer) CONTAINER_OF(pointer, struct worker, link)

static void *work(void *context) {
	struct worker *worker = context;
	for (uv_sem_wait(&worker->has_job); worker->job; uv_sem_wait(&worker->has_job)) {
		struct job *job = worker->job;
		job->succeeded = job->cancelled
					 ? fault_set(&job->fault, FAULT_BUSY, "the client has left")
					 : job->work(job, &job->fault);
		worker->is_done = true;
		uv_async_send(&worker->jobs->finished);
	}
	return NULL;
}

// NULL if no thread can be made.
static struct worker *take_worker(struct jobs *jobs) {
	if (!list_empty(&jobs->idle)) {
		struct worker *worker = worker_of(jobs->idle.previous);
		list_remove(&worker->link);
		return worker;
	}
	struct worker *worker = calloc(1, sizeof(*worker));
	if (!worker) {
		return NULL;
	}
	worker->jobs = jobs;
	uv_sem_init(&worker->has_job, 0);
	if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
		free(worker);
		return NULL;
	}
	pthread_setname_np(worker->thread, "ffsnd-worker");
	return worker;
}

static struct job_queue *queue_of(const struct job *job) {
	return &(job->client ? job->client->job_queues : job->engine->jobs->own)[job->kind];
}

static void enqueue(struct job *job, bool first) {
	struct job_queue *queue = queue_of(job);
	if (list_empty(&queue->jobs)) {
		list_append(&job->engine->jobs->queues[job->kind], &queue->link);
	}
	list_append(first ? queue->jobs.next : &queue->jobs, &job->link);
}

static struct job *next_job(struct jobs *jobs, enum job_kind kind) {
	unsigned running = 0;
	list_for_each(link, &jobs->busy) {
		const struct worker *worker = worker_of(link);
		if (worker->job->kind == kind && !worker->is_blocked) {
			running += worker->job->alone ? WORKERS : 1;
		}
	}
	list_for_each(link, &jobs->queues[kind]) {
		struct job_queue *queue = CONTAINER_OF(link, struct job_queue, link);
		struct job *job = CONTAINER_OF(queue->jobs.next, struct job, link);
		if (!job->client || job->client->has_left || queue->running < CLIENT_WORKERS) {
			return running < (job->alone ? 1 : WORKERS) ? job : NULL;
		}
	}
	return NULL;
}

// What cannot start for want of a thread is tried again at the next check.
static void start_queued(struct jobs *jobs) {
	for (enum job_kind kind = 0; kind < JOB_KINDS; kind++) {
		struct worker *worker = NULL;
		for (struct job *job = NULL;
		     (job = next_job(jobs, kind)) && (worker = take_worker(jobs));) {
			struct job_queue *queue = queue_of(job);
			list_remove(&job->link);
			list_remove(&queue->link);
			if (!list_empty(&queue->jobs)) {
				list_append(&jobs->queues[kind], &queue->link);
			}
			queue->running++;
			job->cancelled |= job->client && job->client->has_left;
			worker->job = job;
			worker->is_blocked = false;
			worker->cpu_ns = -1;
			list_append(&jobs->busy, &worker->link);
			uv_sem_post(&worker->has_job);
		}
	}
}

static void on_check(uv_timer_t *timer) {
	struct jobs *jobs = timer->data;
	list_for_each(link, &jobs->busy) {
		struct worker *worker = worker_of(link);
		clockid_t clock = 0;
		struct timespec time = {0};
		pthread_getcpuclockid(worker->thread, &clock);
		clock_gettime(clock, &time);
		int64_t cpu_ns = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
		worker->is_blocked = cpu_ns == worker->cpu_ns;
		worker->cpu_ns = cpu_ns;
		jobs->progress_ms = worker->is_blocked ? jobs->progress_ms : uv_now(timer->loop);
	}
	start_queued(jobs);
}

static bool deserves_retry(struct job *job) {
	if (job->succeeded || job->fault.shortfall == 0) {
		return false;
	}
	if (job->engine->jobs->evict(job->engine, job->fault.shortfall) > 0) {
		return true;
	}
	job->alone = !job->alone && job->kind == JOB_LOAD;
	return job->alone;
}

static void finish(struct jobs *jobs, struct job *job) {
	struct client *client = job->client;
	queue_of(job)->running--;
	if (deserves_retry(job)) {
		enqueue(job, true);
		return;
	}
	struct fault fault = job->fault;
	job->done(job, job->succeeded ? NULL : &fault);
	if (--jobs->count == 0) {
		uv_timer_stop(&jobs->check);
	}
	if (client) {
		client->job_count--;
		client_release(client);
	}
}

static void on_finished(uv_async_t *handle) {
	struct jobs *jobs = handle->data;
	list_for_each(link, &jobs->busy) {
		struct worker *worker = worker_of(link);
		if (worker->is_done) {
			worker->is_done = false;
			list_remove(link);
			list_append(&jobs->idle, link);
			jobs->progress_ms = uv_now(handle->loop);
			finish(jobs, worker->job);
		}
	}
	start_queued(jobs);
}

struct jobs *jobs_create(struct engine *engine, size_t (*evict)(struct engine *, size_t bytes)) {
	struct jobs *jobs = calloc(1, sizeof(*jobs));
	if (!jobs) {
		return NULL;
	}
	jobs->engine = engine;
	jobs->evict = evict;
	list_init(&jobs->idle);
	list_init(&jobs->busy);
	for (enum job_kind kind = 0; kind < JOB_KINDS; kind++) {
		list_init(&jobs->queues[kind]);
		list_init(&jobs->own[kind].jobs);
		list_init(&jobs->own[kind].link);
	}
	uv_async_init(engine->loop, &jobs->finished, on_finished);
	uv_timer_init(engine->loop, &jobs->check);
	jobs->finished.data = jobs->check.data = jobs;
	return jobs;
}

static void free_jobs(uv_handle_t *handle) {
	free(handle->data);
}

static void close_timer(uv_handle_t *handle) {
	uv_close((uv_handle_t *)&((struct jobs *)handle->data)->check, free_jobs);
}

void jobs_destroy(struct jobs *jobs) {
	list_for_each(link, &jobs->idle) {
		struct worker *worker = worker_of(link);
		worker->job = NULL;
		uv_sem_post(&worker->has_job);
		pthread_join(worker->thread, NULL);
		uv_sem_destroy(&worker->has_job);
		free(worker);
	}
	uv_close((uv_handle_t *)&jobs->finished, close_timer);
}

bool jobs_are_busy(const struct jobs *jobs) {
	return jobs->count > 0;
}

bool jobs_are_stalled(const struct jobs *jobs) {
	return jobs->count > 0 && uv_now(jobs->engine->loop) - jobs->progress_ms >= STALLED_MS;
}

static void admit(struct blob_waiter *waiter) {
	struct job *job = CONTAINER_OF(waiter, struct job, waiter);
	struct jobs *jobs = job->engine->jobs;
	job->cancelled = job->client && job->input && job->input->is_abandoned;
	jobs->progress_ms = uv_now(job->engine->loop);
	if (jobs->count++ == 0) {
		uv_timer_start(&jobs->check, on_check, CHECK_MS, CHECK_MS);
	}
	if (job->client) {
		job->client->job_count++;
	}
	enqueue(job, false);
	start_queued(jobs);
}

void job_start(struct job *job, struct engine *engine, struct client *client, enum job_kind kind) {
	job->engine = engine;
	job->client = client ? client_hold(client) : NULL;
	job->kind = kind;
	job->alone = false;
	job->fault = (struct fault){0};
	job->waiter.resume = admit;
	blob_await(job->input, &job->waiter);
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

void job_dispose(struct engine *engine, void (*dispose)(void *), void *what) {
	struct disposal *disposal = malloc(sizeof(*disposal));
	if (!disposal) {
		dispose(what);
		return;
	}
	*disposal = (struct disposal){{dispose_work, dispose_done}, dispose, what};
	job_start(&disposal->job, engine, NULL, JOB_UPKEEP);
}
