/* The helpers of sidlOps.h: handlers at exit, and allocation that throws. */
#include "sidlOps.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "sidl_Exception.h"
#include "sidl_dynamic.h"

struct handler {
    sidl_atexit_func run;
    void *data;
    struct handler *next;
};

static struct {
    pthread_mutex_t lock;
    struct handler *newest;
    bool scheduled; /* atexit knows of run_handlers */
} handlers = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct handler *take_newest(void)
{
    pthread_mutex_lock(&handlers.lock);
    struct handler *handler = handlers.newest;
    if (handler)
        handlers.newest = handler->next;
    else
        handlers.scheduled = false;
    pthread_mutex_unlock(&handlers.lock);
    return handler;
}

/* A handler may add another, so each runs without the lock. */
static void run_handlers(void)
{
    for (struct handler *handler = take_newest(); handler; handler = take_newest()) {
        handler->run(handler->data);
        free(handler);
    }
}

void sidl_atexit(sidl_atexit_func handler, void *data)
{
    struct handler *entry = handler ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    *entry = (struct handler){.run = handler, .data = data};
    pthread_mutex_lock(&handlers.lock);
    LL_PREPEND(handlers.newest, entry);
    if (!handlers.scheduled)
        handlers.scheduled = atexit(run_handlers) == 0;
    pthread_mutex_unlock(&handlers.lock);
}

void sidl_deleteRef_atexit(void *handle_address)
{
    void **handle = handle_address;
    if (!handle)
        return;
    void *object = *handle;
    *handle = NULL;
    sidl_release(object);
}

void *sidl_malloc(size_t size, const char *note, const char *file, int line, const char *function,
                  sidl_BaseInterface *ex)
{
    *ex = NULL;
    void *memory = malloc(size > 0 ? size : 1);
    if (!memory) {
        sidl_raise(ex, "sidl.MemAllocException", "%s", note ? note : "out of memory");
        sidl_update_exception(*ex, file, line, function);
    }
    return memory;
}
