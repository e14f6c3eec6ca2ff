/* Parallel remote method invocation: starting the library, publishing and serving objects, and layouts.
 *
 * A function is collective over the calling cohort unless it is marked local. Each sets *ex to NULL or to an
 * exception that the caller owns. */
#ifndef included_prmi_h
#define included_prmi_h

#include <mpi.h>
#include <stdint.h>

#include "prmi_group.h"
#include "sidl.h"
#include "sidl_Exception.h"
#include "sidl_prmi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Optional. Without it the cohort is this program's ranks, and MPI is started if need be. */
void prmi_init(MPI_Comm cohort, sidl_BaseInterface *ex);
/* The same for a communicator's Fortran handle. */
void prmi_init_f(MPI_Fint cohort, sidl_BaseInterface *ex);
/* In place of prmi_init: a SerialParallelContext, or a class of your own. The library adds a reference. */
void prmi_init_context(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex);
/* Flushes and closes the proxies, withdraws the names, and ends MPI if the library started it. It waits for
 * no client. MPI_Finalize and an exit with status 0 do this too. */
void prmi_finalize(sidl_BaseInterface *ex);
/* The cohort, for your own messages inside methods; MPI_COMM_NULL without MPI. Local once started. */
MPI_Comm prmi_comm(void);
MPI_Fint prmi_comm_f(void);

/* Makes each rank's object one parallel object that clients find by `name`, and holds a reference. */
void prmi_publish(void *object, const char *name, sidl_BaseInterface *ex);
/* Withdraws the name. Proxies that exist go on working. */
void prmi_unpublish(const char *name, sidl_BaseInterface *ex);

/* Runs calls on this thread until prmi_stop. That ends the other loops too. */
void prmi_serve(sidl_BaseInterface *ex);
/* ... until `n` proxies made by _connectNamed or _connectParallel have closed or been lost. */
void prmi_serve_clients(int n, sidl_BaseInterface *ex);
/* ... until `object` has run `n` collective calls. Raises if its last proxy goes first. */
void prmi_serve_calls(void *object, int n, sidl_BaseInterface *ex);
/* ... until its collective method of that name has run `n` times. Its other methods run too. */
void prmi_serve_method(void *object, const char *method, int n, sidl_BaseInterface *ex);
/* ... that are ready now, without waiting for a client. Gives the number of collective calls, which is the
 * same on every rank. It leaves a stop in place, for prmi_take_stop or the next other loop. */
int prmi_poll(sidl_BaseInterface *ex);
/* Local, though all ranks call it or none: whether the last prmi_poll saw a stop, which this uses up. It is
 * the same on every rank. */
sidl_bool prmi_take_stop(void);
/* ... on a thread of the library's, until prmi_stop or prmi_finalize. The context must be thread-safe. */
void prmi_serve_in_background(sidl_BaseInterface *ex);
/* Local: ends the cohort's present serve loop, or else its next. Also from a method or a signal handler. */
void prmi_stop(void);
/* Local, also from a signal handler: ends the waits of the library calls that are under way in this process,
 * with sidl.prmi.InterruptedException. That breaks the proxy that was waited on. A serve loop raises it on
 * all ranks, and can be entered again. */
void prmi_interrupt(void);

/* Waits for all the proxy's earlier calls. If oneway calls or dropped tickets have failed, it raises the
 * first one's exception, which tells of the others. */
void prmi_flush(void *proxy, sidl_BaseInterface *ex);
/* Local: a wait longer than this raises sidl.rmi.TimeOutException and breaks the proxy. 0 is no limit. */
void prmi_set_timeout(void *proxy, double seconds);
/* Local: the number of ranks of the object behind a proxy; 0 if no connection to it can be made. */
int prmi_peer_size(void *proxy);

/* Says what this rank holds of the parallel arguments `arg`: "u", "load.u" or "fetch._retval". The part is
 * copied; NULL brings the default back. */
void prmi_set_part(void *proxy_or_object, const char *arg, sidl_prmi_ParallelArrayPart part,
                   sidl_BaseInterface *ex);
/* Local: the next call with the parallel out argument `arg`, or the result, fills this array and returns a
 * reference to it. It has any strides and bounds, and the lengths that a new one would have. NULL takes it
 * back. */
void prmi_receive_into(void *proxy, const char *arg, struct sidl__array *array, sidl_BaseInterface *ex);
/* Local, inside a method: what this rank got of the argument, as a new reference that a proxy can use. */
sidl_prmi_ParallelArrayPart prmi_get_part(const char *arg, sidl_BaseInterface *ex);
/* Local, inside a method: this rank's share of an out array, or of "_retval", with these global bounds. It is
 * filled with zeros. A dimension that is `like` an argument's has that one's bounds. */
struct sidl__array *prmi_new_array(const char *arg, const int64_t lower[], const int64_t upper[],
                                   sidl_BaseInterface *ex);

/* Local: how many callee ranks, or members of a group, threw. */
int prmi_cause_count(sidl_BaseInterface thrown);
/* Local: what the i-th of them threw, borrowed, or NULL. Ranks ascend; `rank` may be NULL. */
sidl_BaseInterface prmi_cause(sidl_BaseInterface thrown, int i, int *rank);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
