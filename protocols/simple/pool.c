/* Starts, feeds and ends the threads of a server. */
#include "protocols/simple/pool.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/simple/connection.h"
#include "protocols/simple/retries.h"
#include "sidl/runtime/base/descriptors.h"
#include "sidl/runtime/base/settings.h"
#include "sidl_dynamic.h"

enum { USUAL_SLOTS = 1024, MOST_IDLE_WORKERS = 4 };
/* The rest after an accept has failed for good, as for lack of descriptors. */
static const double SECONDS_OF_REST = 0.05;

/* The pool that this thread works for. */
static _Thread_local struct sidlx_pool *own_pool;

void sidlx_pool_init(struct sidlx_pool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pthread_cond_init(&pool->slot_freed, NULL);
    pool->listener = pool->stop = -1;
    pool->slots = USUAL_SLOTS;
}

void sidlx_pool_destroy(struct sidlx_pool *pool)
{
    pthread_cond_destroy(&pool->slot_freed);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

/* Needs the lock. Shutting the listener down wakes all who wait in accept. */
static void begin_to_stop(struct sidlx_pool *pool)
{
    if (pool->phase != SIDLX_POOL_RUNNING)
        return;
    pool->phase = SIDLX_POOL_STOPPING;
    eventfd_write(pool->stop, 1);
    shutdown(pool->listener, SHUT_RDWR);
    pthread_cond_broadcast(&pool->changed);
    pthread_cond_broadcast(&pool->slot_freed);
}

/* Ends a thread's share in the pool, and gives up the lock. The last one makes the pool idle. */
static void leave(void *context)
{
    struct sidlx_pool *pool = context;
    void *owner = --pool->threads == 0 ? pool->owner : NULL;
    if (owner) {
        close(pool->listener);
        close(pool->stop);
        pool->listener = pool->stop = -1;
        pool->phase = SIDLX_POOL_IDLE;
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    sidl_release(owner);
}

static void report_error(struct sidlx_pool *pool, int error, const char *action, const char *object)
{
    sidl_BaseInterface failure = NULL;
    sidlx_raise_system(&failure, error, action, object);
    pool->report(pool->owner, failure);
}

/* A connection, or -1. */
static int accept_connection(struct sidlx_pool *pool)
{
    for (int32_t retries = 0;;) {
        sidl_keep_descriptors_free();
        const int descriptor = accept4(pool->listener, NULL, NULL, SOCK_CLOEXEC);
        if (descriptor >= 0) {
            sidlx_retry_count(SIDLX_ACCEPT, retries, true);
            return descriptor;
        }
        const int error = errno;
        if (sidlx_pool_phase(pool) != SIDLX_POOL_RUNNING)
            return -1;
        if (error == EINTR || error == ECONNABORTED)
            continue;
        const double delay = sidlx_retry_delay(SIDLX_ACCEPT, retries);
        if (delay < 0) {
            sidlx_retry_count(SIDLX_ACCEPT, retries, false);
            report_error(pool, error, "accept", "a connection");
            sidlx_wait_for(pool->stop, POLLIN, SECONDS_OF_REST);
            return -1;
        }
        sidlx_wait_for(pool->stop, POLLIN, delay);
        retries++;
    }
}

static void refuse_connection(struct sidlx_pool *pool, int descriptor)
{
    close(descriptor);
    sidl_BaseInterface failure = NULL;
    sidl_raise(&failure, "sidlx.rmi.RetryException",
               "a connection was refused, because %zu are open (PRMI_MAX_CONNECTIONS)",
               sidl_settings()->max_connections);
    pool->report(pool->owner, failure);
}

static void *work(void *context);

/* Needs the lock. Gives 0 or an errno. */
static int add_worker(struct sidlx_pool *pool)
{
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, work, pool);
    if (error)
        return error;
    pthread_detach(thread);
    pool->threads++;
    pool->workers++;
    pool->accepting++;
    return 0;
}

/* Starts and ends with the lock. */
static void serve_connection(struct sidlx_pool *pool, int descriptor)
{
    if (pool->serving >= sidl_settings()->max_connections) {
        pthread_mutex_unlock(&pool->lock);
        refuse_connection(pool, descriptor);
        pthread_mutex_lock(&pool->lock);
        return;
    }
    pool->accepting--;
    pool->serving++;
    /* This call may wait for a later one, so somebody must go on accepting. */
    const int error = pool->accepting == 0 && pool->phase == SIDLX_POOL_RUNNING ? add_worker(pool) : 0;
    pthread_mutex_unlock(&pool->lock);
    if (error)
        report_error(pool, error, "start", "one more thread");
    pool->serve(pool->owner, descriptor);
    pthread_mutex_lock(&pool->lock);
    pool->serving--;
    pool->accepting++;
}

static void *work(void *context)
{
    struct sidlx_pool *pool = own_pool = context;
    pthread_mutex_lock(&pool->lock);
    while (pool->phase == SIDLX_POOL_RUNNING && pool->accepting <= MOST_IDLE_WORKERS) {
        pthread_mutex_unlock(&pool->lock);
        const int descriptor = accept_connection(pool);
        pthread_mutex_lock(&pool->lock);
        if (descriptor >= 0)
            serve_connection(pool, descriptor);
    }
    pool->accepting--;
    pool->workers--;
    own_pool = NULL;
    leave(pool);
    return NULL;
}

static void stop_and_leave(void *context)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    begin_to_stop(context);
    leave(context);
}

/* The thread that the program may join or cancel. */
static void *supervise(void *context)
{
    struct sidlx_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    pthread_cleanup_push(stop_and_leave, pool);
    while (pool->workers > 0)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_cleanup_pop(1);
    return NULL;
}

bool sidlx_pool_start(struct sidlx_pool *pool, int listener, pthread_t *thread, sidl_BaseInterface *ex)
{
    const int stop = eventfd(0, EFD_CLOEXEC);
    if (stop < 0) {
        sidlx_raise_system(ex, errno, "start", "the server");
        close(listener);
        return false;
    }
    pthread_mutex_lock(&pool->lock);
    sidl_retain(pool->owner);
    pool->phase = SIDLX_POOL_RUNNING;
    pool->process = getpid();
    pool->listener = listener;
    pool->stop = stop;
    pool->threads = 1;
    int error = add_worker(pool);
    if (!error)
        error = pthread_create(thread, NULL, supervise, pool);
    if (!error) {
        pthread_mutex_unlock(&pool->lock);
        return true;
    }
    begin_to_stop(pool);
    leave(pool);
    sidlx_raise_system(ex, error, "start", "the threads of the server");
    return false;
}

void sidlx_pool_stop(struct sidlx_pool *pool, bool wait)
{
    pthread_mutex_lock(&pool->lock);
    /* The child of a fork shares the listener, but has none of the threads. */
    const bool ours = pool->process == getpid();
    if (ours)
        begin_to_stop(pool);
    if (ours && wait && own_pool == pool) {
        pool->stoppers++;
        pthread_cond_broadcast(&pool->changed);
        while (pool->workers > pool->stoppers)
            pthread_cond_wait(&pool->changed, &pool->lock);
        pool->stoppers--;
    } else if (ours && wait) {
        while (pool->phase == SIDLX_POOL_STOPPING)
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

enum sidlx_phase sidlx_pool_phase(struct sidlx_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    const enum sidlx_phase phase = pool->phase;
    pthread_mutex_unlock(&pool->lock);
    return phase;
}

void sidlx_pool_set_slots(struct sidlx_pool *pool, size_t slots)
{
    pthread_mutex_lock(&pool->lock);
    pool->slots = slots;
    pthread_cond_broadcast(&pool->slot_freed);
    pthread_mutex_unlock(&pool->lock);
}

bool sidlx_pool_take_slot(struct sidlx_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->slots_taken >= pool->slots && pool->phase == SIDLX_POOL_RUNNING)
        pthread_cond_wait(&pool->slot_freed, &pool->lock);
    const bool free = pool->slots_taken < pool->slots;
    pool->slots_taken += free;
    pthread_mutex_unlock(&pool->lock);
    return free;
}

void sidlx_pool_return_slot(struct sidlx_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->slots_taken--;
    pthread_cond_signal(&pool->slot_freed);
    pthread_mutex_unlock(&pool->lock);
}
