/* The functions with which a program serves: each checks its arguments, and describes a loop. */
#include "bos/server/serve.h"

#include <prmi.h>

#include "bos/server/factory.h"
#include "bos/server/serve_thread.h"
#include "bos/thread/exit.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"

/* A loop in the background must have ended first. */
static bool prepare(struct bos_loop *loop, int count, sidl_BaseInterface *ex)
{
    *ex = NULL;
    loop->mark = sidl_interrupt_mark();
    if (bos_is_in_method())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s cannot be called from a method: each rank runs one method at a time.", loop->function);
    else if (count < 0)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s was given the count %d.", loop->function, count);
    else if (prmi_world_check_transport(ex) && bos_loop_is_in_background())
        bos_loop_await(ex);
    loop->count = (size_t)count;
    loop->order = *ex ? NULL : prmi_orders_open(ex);
    return loop->order && bos_factory_open(false, ex);
}

static bool find_counted(struct bos_loop *loop, const char *method, sidl_BaseInterface *ex)
{
    void *object = loop->object;
    sidl_loop_lock();
    loop->target = object && !sidl_proxy_remote(object) ? prmi_target_of(object) : NULL;
    sidl_loop_unlock();
    if (!loop->target || (loop->order->tree.size > 1 && !loop->target->urls)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s needs a local object that has been published or handed out.",
                   loop->function);
        return false;
    }
    loop->method = method ? sidl_type_method(sidl_object_type(object), method) : NULL;
    if (method && !(loop->method && (loop->method->flags & SIDL_METHOD_COLLECTIVE)))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s: %s has no collective method '%s'.", loop->function,
                   sidl_object_type(object)->name, method);
    return !*ex;
}

static int serve(struct bos_loop loop, int count, const char *method, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    if (prepare(&loop, count, ex) && (loop.kind != BOS_LOOP_CALLS || find_counted(&loop, method, ex))) {
        sidl_retain(loop.object);
        bos_loop_run(&loop, ex);
        bos_exit_give_way();
        sidl_release(loop.object);
    }
    sidl_library_leave();
    return loop.ran;
}

void prmi_serve(sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve", .kind = BOS_LOOP_UNTIL_STOPPED}, 0, NULL, ex);
}

void prmi_serve_clients(int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_clients", .kind = BOS_LOOP_CLIENTS}, n, NULL, ex);
}

void prmi_serve_calls(void *object, int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_calls", BOS_LOOP_CALLS, .object = object}, n, NULL, ex);
}

void prmi_serve_method(void *object, const char *method, int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_method", BOS_LOOP_CALLS, .object = object}, n, method ? method : "",
          ex);
}

int prmi_poll(sidl_BaseInterface *ex)
{
    return serve((struct bos_loop){"prmi_poll", .kind = BOS_LOOP_POLL}, 0, NULL, ex);
}

void prmi_serve_in_background(sidl_BaseInterface *ex)
{
    struct bos_loop loop = {"prmi_serve_in_background", BOS_LOOP_UNTIL_STOPPED, .is_in_background = true};
    sidl_library_enter();
    if (prepare(&loop, 0, ex))
        bos_loop_start_in_background(&loop, ex);
    sidl_library_leave();
}

bool bos_serve_finish(sidl_BaseInterface *ex)
{
    prmi_stop();
    bos_loop_await(ex);
    return bos_loops_finish();
}
