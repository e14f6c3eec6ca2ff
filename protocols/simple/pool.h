/* The threads of a server. Idle ones wait in accept, and each serves the connection that it gets. */
#ifndef PROTOCOLS_SIMPLE_POOL_H
#define PROTOCOLS_SIMPLE_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "sidl_BaseInterface.h"

enum sidlx_phase { SIDLX_POOL_IDLE, SIDLX_POOL_RUNNING, SIDLX_POOL_STOPPING };

struct sidlx_pool {
    void *owner; /* an object, which the pool holds a reference to unless it is idle */
    /* Both run on a thread of the pool, and take what they are given. */
    void (*serve)(void *owner, int descriptor);
    void (*report)(void *owner, sidl_BaseInterface failure);

    pthread_mutex_t lock;
    pthread_cond_t changed, slot_freed;
    enum sidlx_phase phase;
    pid_t process;
    int listener;
    int stop;       /* becomes readable when the pool stops */
    size_t threads; /* the workers, and the thread that sidlx_pool_start gives */
    size_t workers, accepting, serving;
    size_t stoppers; /* workers that wait in sidlx_pool_stop */
    size_t slots, slots_taken;
};

/* The owner fills in the first three members. */
void sidlx_pool_init(struct sidlx_pool *pool);
void sidlx_pool_destroy(struct sidlx_pool *pool);

/* Starts an idle pool, which takes the listener whatever happens. `thread` is joinable, and ends after the
 * last connection; cancelling it stops the pool. */
bool sidlx_pool_start(struct sidlx_pool *pool, int listener, pthread_t *thread, sidl_BaseInterface *ex);
/* Stops accepting. With `wait` it returns once all connections are over, but for those that are in here. */
void sidlx_pool_stop(struct sidlx_pool *pool, bool wait);
enum sidlx_phase sidlx_pool_phase(struct sidlx_pool *pool);

/* Slots limit how many calls run at once. Taking one waits, and is false if the pool stops meanwhile. */
void sidlx_pool_set_slots(struct sidlx_pool *pool, size_t slots);
bool sidlx_pool_take_slot(struct sidlx_pool *pool);
void sidlx_pool_return_slot(struct sidlx_pool *pool);

#endif
