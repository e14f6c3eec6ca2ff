/* What libsidl and the protocols need from the library above them. libprmi fills the table as it loads. */
#ifndef SIDL_RUNTIME_OBJECT_UPCALLS_H
#define SIDL_RUNTIME_OBJECT_UPCALLS_H

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/channel.h"
#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

struct sidl_string__array;
struct sidl_prmi_ParallelArrayPart__array;

/* A call that arrived for this process alone. A serve loop runs it, or a thread that waits in one of the
 * calls of its cause or on its sidl_origin; jobs start in the order submitted. */
struct sidl_job {
    struct sidl_cause cause;
    /* Runs without the loop's lock, and brackets the method with the cause. If the library ends first,
     * `cancelled` is set and the job only answers and frees itself. */
    void (*run)(struct sidl_job *job, bool cancelled);
    struct sidl_job *prev, *next;
};

struct sidl_wait {
    bool (*done)(void *context);
    /* Called once the wait has lasted PRMI_STALL_SECONDS, with the lock. May be NULL. */
    void (*stalled)(void *context, double seconds);
    void *context;
    uint64_t call;   /* whose callbacks run meanwhile; 0 for none */
    bool collective; /* the whole cohort waits in it */
    double seconds;  /* the limit, or INFINITY */
    uint64_t origin; /* of the proxy that is waited on, or 0 */
    uint64_t place; /* the same on ranks that wait at the same place in their program; 0 if they wait alone */
};

/* How a reference has reached this process; all zero for a URL that the program connects to. */
struct sidl_arrival {
    /* Of the call that this thread runs. Nothing waits for the owner but that call's outcome. */
    bool is_argument;
    bool is_callers;     /* and the object is that caller's own */
    const void *replier; /* for a result: the state of the native proxy that made the call */
};

struct sidl_upcalls {
    /* The executor; these need the loop's lock. `wait` is false if its limit passed, or if
     * sidl_is_interrupted. */
    void (*submit)(struct sidl_job *job);
    bool (*wait)(const struct sidl_wait *wait);
    /* A collective wait has ended by a loss or a timeout. This runs the callbacks that rank 0 had begun. */
    void (*abandon_wait)(uint64_t call);

    /* The native protocol: sidl_channel_open for prmi://, and the server for a process that registers none.
     */
    struct sidl_channel *(*open_channel)(const char *url, enum sidl_service service,
                                         const struct sidl_channel_handler *handler, void *context);
    /* The URL of an object id; starts to listen if need be. */
    char *(*native_url)(const char *id, sidl_BaseInterface *ex);
    /* The id in a native URL of this very process, else NULL. */
    char *(*native_id)(const char *url);

    /* Starts the library on its default cohort. Collective. */
    void (*start)(sidl_BaseInterface *ex);
    /* Has an exit with status 0 end the library before the exit handlers that there are now. */
    void (*watch_exit)(void);
    /* The same, and MPI_Finalize too, unless they do already. */
    void (*note_link)(void);

    /* The generated functions of a type with collective methods. */
    void *(*connect_named)(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex);
    void *(*connect_parallel)(const struct sidl_type *type, struct sidl_string__array *urls,
                              sidl_BaseInterface *ex);
    void *(*create_parallel)(const struct sidl_type *type, struct sidl_string__array *urls,
                             sidl_BaseInterface *ex);
    struct sidl_string__array *(*parallel_urls)(void *object, sidl_BaseInterface *ex);
    void (*set_parts)(void *object, bool proxy, const char *argument,
                      struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex);

    /* The direct proxy of a prmi:// URL; NULL with no exception if the object is of another type. It takes
     * over the count that `was_given` with the URL. */
    void *(*connect_ordinary)(const struct sidl_type *type, const char *url, bool was_given,
                              struct sidl_arrival arrival, sidl_BaseInterface *ex);
    /* An ordinary proxy of a new instance of the class `name`, on the server at a prmi:// URL. */
    void *(*create_ordinary)(const struct sidl_type *type, const char *name, const char *url,
                             sidl_BaseInterface *ex);
    /* A parallel proxy of this process alone to the object of a direct one. NULL with no exception if the
     * server knows nothing of collective calls. */
    void *(*connect_companion)(void *direct, double time_limit, sidl_BaseInterface *ex);

    /* ProtocolFactory's and InstanceRegistry's parallel methods. `types` is NULL to connect. The first two
     * give a ParallelInstanceHandle and an InstanceHandle. */
    void *(*parallel_instance)(struct sidl_string__array *urls, struct sidl_string__array *types,
                               sidl_BaseInterface *ex);
    void *(*independent_instance)(struct sidl_string__array *urls, struct sidl_string__array *types,
                                  bool add_reference, sidl_BaseInterface *ex);
    char *(*register_parallel)(void *object, sidl_BaseInterface *ex);
};

SIDL_SHARED void sidl_upcalls_fill(const struct sidl_upcalls *upcalls);
/* The table, or NULL if libprmi is not loaded. Needs no lock. */
SIDL_SHARED const struct sidl_upcalls *sidl_upcalls_loaded(void);
/* The same, but loads libprmi if the linker left it out, and raises if it cannot. */
const struct sidl_upcalls *sidl_upcalls(sidl_BaseInterface *ex);

#endif
