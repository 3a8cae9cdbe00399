#include "decode/flow/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define THREADS_MAX     32
#define JOBS_PER_THREAD 3
/* About as long as a piece takes. */
#define YIELDS_BEFORE_SLEEP 2000

struct job {
	struct piece piece;
	struct source_flow *source;
};

enum phase {
	WARMING_UP,
	DECODING_AHEAD, /* before its turn, from a state that is not confirmed yet */
	MUST_REDO,      /* has its turn, but started from the wrong state */
	DELIVERING,     /* has its turn */
};

struct worker {
	struct batch batch; /* first, so that at_batch_limit() finds the rest */
	struct workers *pool;
	pthread_t thread;
	struct block_cache cache;
	uint64_t job_number;
	struct job *job;
	enum phase phase;
	struct flow_decoder decoder;
	struct flow_state assumed;
};

struct workers {
	struct flow_sink sink;
	struct code_reader reader;
	/* The first is the caller's thread. The others start when there is enough to do. */
	struct worker *workers[THREADS_MAX];
	unsigned int count, wanted;
	struct job *jobs;
	size_t job_capacity;

	pthread_mutex_t lock;
	pthread_cond_t job_added, turn_passed;
	/* Jobs are numbered. Those before `turn` are done; before `taken`, they have a thread. */
	_Atomic uint64_t turn;
	uint64_t taken, submitted;
	bool stopping;
	atomic_int status;
};

static bool has_turn(const struct worker *worker)
{
	return atomic_load_explicit(&worker->pool->turn, memory_order_acquire) ==
	       worker->job_number;
}

static void wait_for_turn(struct worker *worker)
{
	struct workers *pool = worker->pool;

	/* The wait is usually shorter than waking a thread takes, and the sink idles until then. */
	for (int i = 0; i < YIELDS_BEFORE_SLEEP && !has_turn(worker); i++)
		sched_yield();
	pthread_mutex_lock(&pool->lock);
	while (!has_turn(worker))
		pthread_cond_wait(&pool->turn_passed, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}

static void confirm(struct worker *worker)
{
	wait_for_turn(worker);
	worker->phase = flow_state_equal(&worker->assumed, &worker->job->source->state) ?
				DELIVERING :
				MUST_REDO;
}

static void deliver(struct worker *worker)
{
	struct workers *pool = worker->pool;

	if (worker->phase == DELIVERING && !pool->status) {
		int status =
			batch_deliver(&worker->batch, &pool->sink, worker->job->source->source);

		if (status)
			pool->status = status;
	}
	batch_empty(&worker->batch);
}

static void at_batch_limit(struct batch *batch)
{
	struct worker *worker = (struct worker *)batch;

	if (worker->phase == DECODING_AHEAD) {
		if (!has_turn(worker) && batch_extend(batch))
			return;
		confirm(worker);
	}
	deliver(worker);
}

static void decode_bytes(struct worker *worker, enum phase phase, size_t start, size_t end)
{
	worker->phase = phase;
	batch_empty(&worker->batch);
	worker->decoder.walker.stats = (struct source_stats){ 0 };
	flow_decoder_run(&worker->decoder, &worker->job->piece, start, end);
}

static void decode_ahead(struct worker *worker)
{
	const struct piece *piece = &worker->job->piece;

	flow_state_init(&worker->decoder.state, worker->decoder.source->protocol);
	decode_bytes(worker, WARMING_UP, 0, piece->start);
	flow_state_copy(&worker->assumed, &worker->decoder.state);
	decode_bytes(worker, DECODING_AHEAD, piece->start, piece->end);
	if (worker->phase == DECODING_AHEAD)
		confirm(worker);
}

static void do_job(struct worker *worker)
{
	struct source_flow *source = worker->job->source;
	const struct piece *piece = &worker->job->piece;
	struct flow_decoder *decoder = &worker->decoder;

	decoder->source = source->source;
	worker->phase = MUST_REDO;
	if (piece->start_kind != PIECE_NEEDS_PREVIOUS && !has_turn(worker))
		decode_ahead(worker);
	if (worker->phase == MUST_REDO) {
		wait_for_turn(worker);
		flow_state_copy(&decoder->state, &source->state);
		decode_bytes(worker, DELIVERING, piece->start, piece->end);
	}
	if (piece->is_last)
		flow_decoder_finish(decoder, piece);
	deliver(worker);
	flow_state_copy(&source->state, &decoder->state);
	stats_add(source->stats, &decoder->walker.stats);
}

/* Called with the lock held; releases it while the job runs. */
static void run_next_job(struct worker *worker)
{
	struct workers *pool = worker->pool;

	worker->job_number = pool->taken++;
	worker->job = &pool->jobs[worker->job_number % pool->job_capacity];
	pthread_mutex_unlock(&pool->lock);
	do_job(worker);
	pthread_mutex_lock(&pool->lock);
	pool->turn++;
	pthread_cond_broadcast(&pool->turn_passed);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct workers *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->stopping) {
		if (pool->taken < pool->submitted)
			run_next_job(worker);
		else
			pthread_cond_wait(&pool->job_added, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void worker_free(struct worker *worker)
{
	batch_free(&worker->batch);
	block_cache_free(&worker->cache);
	free(worker);
}

static bool add_worker(struct workers *pool)
{
	struct worker *worker = calloc(1, sizeof(*worker));

	if (!worker)
		return false;
	worker->pool = pool;
	worker->decoder.walker.batch = &worker->batch;
	worker->decoder.walker.cache = &worker->cache;
	if (batch_init(&worker->batch, pool->wanted > 1, at_batch_limit) < 0 ||
	    block_cache_init(&worker->cache, &pool->reader) < 0 ||
	    (pool->count && pthread_create(&worker->thread, NULL, work, worker))) {
		worker_free(worker);
		return false;
	}
	pool->workers[pool->count++] = worker;
	return true;
}

struct workers *workers_new(const struct flow_sink *sink, const struct code_reader *reader,
			    unsigned int threads)
{
	struct workers *pool = calloc(1, sizeof(*pool));

	if (!pool)
		return NULL;
	pool->sink = *sink;
	pool->reader = *reader;
	pool->wanted = MIN(MAX(threads, 1), THREADS_MAX);
	pool->job_capacity = pool->wanted * JOBS_PER_THREAD;
	pool->jobs = calloc(pool->job_capacity, sizeof(*pool->jobs));
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->job_added, NULL);
	pthread_cond_init(&pool->turn_passed, NULL);
	if (!pool->jobs || !add_worker(pool)) {
		workers_free(pool);
		return NULL;
	}
	return pool;
}

void workers_free(struct workers *pool)
{
	if (!pool)
		return;
	pool->status = ERR_EMPTY; /* any error keeps the sink from being called */
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->job_added);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 0; i < pool->count; i++) {
		if (i)
			pthread_join(pool->workers[i]->thread, NULL);
		worker_free(pool->workers[i]);
	}
	for (size_t i = 0; pool->jobs && i < pool->job_capacity; i++)
		piece_free(&pool->jobs[i].piece);
	free(pool->jobs);
	pthread_mutex_destroy(&pool->lock);
	pthread_cond_destroy(&pool->job_added);
	pthread_cond_destroy(&pool->turn_passed);
	free(pool);
}

/* The caller's thread runs jobs too, until no more than `left` jobs are unfinished. */
static int work_down_to(struct workers *pool, size_t left)
{
	pthread_mutex_lock(&pool->lock);
	while (pool->submitted - pool->turn > left) {
		if (pool->taken < pool->submitted)
			run_next_job(pool->workers[0]);
		else
			pthread_cond_wait(&pool->turn_passed, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return pool->status;
}

static struct job *next_job(struct workers *pool)
{
	return &pool->jobs[pool->submitted % pool->job_capacity];
}

static void add_job(struct workers *pool, struct source_flow *source)
{
	next_job(pool)->source = source;
	pthread_mutex_lock(&pool->lock);
	pool->submitted++;
	pthread_cond_signal(&pool->job_added);
	pthread_mutex_unlock(&pool->lock);
}

int workers_submit(struct workers *pool, struct source_flow *source, struct piece *filling,
		   bool is_last)
{
	if (!piece_cut(filling, source->source->protocol, is_last, &next_job(pool)->piece))
		return ERR_MEMORY;
	/* Failing to start a thread only costs speed. */
	if (!is_last && pool->count < pool->wanted && !add_worker(pool))
		pool->wanted = pool->count;
	add_job(pool, source);
	return work_down_to(pool, pool->count > 1 ? pool->job_capacity - 1 : 0);
}

int workers_catch_up(struct workers *pool, struct source_flow *source, struct piece *filling)
{
	int status = workers_drain(pool);

	if (status)
		return status;

	size_t start = filling->start + source->state.overshoot;
	size_t size = packet_span(source->state.parser, source->source,
				  filling->bytes.items + start, filling->bytes.count - start);

	if (!size)
		return 0;
	if (!piece_cut_at(filling, start + size, &next_job(pool)->piece))
		return ERR_MEMORY;
	add_job(pool, source);
	return workers_drain(pool);
}

int workers_drain(struct workers *pool)
{
	return work_down_to(pool, 0);
}
