/* Each function here reads its arguments, and makes one call of the library. */
#include "library.h"

#include <prmi.h>
#include <signal.h>
#include <stdio.h>

#include "arrays_in.h"
#include "arrays_out.h"
#include "errors.h"
#include "objects.h"
#include "threads.h"
#include "types.h"

/* Runs a statement that may set `ex`, without the GIL. False after an exception. */
#define WAIT(statement)                                                                                      \
    __extension__({                                                                                          \
        sidl_BaseInterface ex = NULL;                                                                        \
        const struct wait wait = begin_wait();                                                               \
        statement;                                                                                           \
        end_wait(wait, ex);                                                                                  \
    })

#define FUNCTION(name) static PyObject *name(SIDL_UNUSED PyObject *module, SIDL_UNUSED PyObject *args)

static PyObject *none_if(bool has_succeeded)
{
    return has_succeeded ? Py_NewRef(Py_None) : NULL;
}

/* For PyArg_ParseTuple's "O&": a new reference. */
static int read_object(PyObject *value, void *storage)
{
    void **object = storage;
    if (!value)
        sidl_release(*object);
    *object = value ? object_from_python(value, NULL) : NULL;
    return *object ? Py_CLEANUP_SUPPORTED : 0;
}

/* Ends a function that has read an object. */
static PyObject *releasing(void *object, PyObject *result)
{
    sidl_release(object);
    return result;
}

static PyObject *reference_if(bool has_succeeded, void *object)
{
    if (!has_succeeded)
        return releasing(object, NULL);
    return object ? new_reference(object) : Py_NewRef(Py_None);
}

FUNCTION(connect_named)
{
    const struct sidl_type *type;
    const char *name;
    void *proxy = NULL;
    const bool is_made = PyArg_ParseTuple(args, "O&s:connect", read_type, &type, &name) &&
                         WAIT(proxy = sidl_parallel_connect_named(type, name, &ex));
    return reference_if(is_made, proxy);
}

/* `where` is one URL, for this process alone, or those of all ranks. */
static PyObject *reach(PyObject *args, __typeof__(sidl_rmi_connect) *alone,
                       __typeof__(sidl_parallel_connect) *together)
{
    static const struct sidl_param list = {.kind = SIDL_KIND_ARRAY, .element = SIDL_KIND_STRING, .dimen = 1};
    const struct sidl_type *type;
    PyObject *where;
    const char *url;
    void *proxy = NULL;
    if (!PyArg_ParseTuple(args, "O&O", read_type, &type, &where))
        return NULL;
    if (PyUnicode_Check(where)) {
        const bool is_made = PyArg_Parse(where, "s", &url) && WAIT(proxy = alone(type, url, &ex));
        return reference_if(is_made, proxy);
    }
    struct sidl__array *urls = array_from_python(&list, where, &(struct array_terms){0});
    const bool is_made =
        (urls || blame("the URLs")) && WAIT(proxy = together(type, (struct sidl_string__array *)urls, &ex));
    sidl__array_deleteRef(urls);
    return reference_if(is_made, proxy);
}

FUNCTION(connect_to)
{
    return reach(args, sidl_rmi_connect, sidl_parallel_connect);
}

FUNCTION(create_at)
{
    return reach(args, sidl_rmi_create, sidl_parallel_create);
}

FUNCTION(create)
{
    const struct sidl_type *type;
    void *object = NULL;
    const bool is_made =
        PyArg_ParseTuple(args, "O&", read_type, &type) && WAIT(object = sidl_create(type, NULL, &ex));
    return reference_if(is_made, object);
}

FUNCTION(url)
{
    void *object;
    char *text = NULL;
    if (!PyArg_ParseTuple(args, "O&:url", read_object, &object))
        return NULL;
    const bool has_url = WAIT(text = sidl_rmi_url(object, &ex)) && keep_for_clients(PyTuple_GetItem(args, 0));
    PyObject *result = has_url ? text_or_none(text) : NULL;
    free(text);
    return releasing(object, result);
}

FUNCTION(urls)
{
    void *object;
    struct sidl__array *list = NULL;
    if (!PyArg_ParseTuple(args, "O&:urls", read_object, &object))
        return NULL;
    const bool has_urls = WAIT(list = (struct sidl__array *)sidl_parallel_urls(object, &ex)) &&
                          keep_for_clients(PyTuple_GetItem(args, 0));
    PyObject *result = has_urls ? array_to_python(list, NULL) : NULL;
    sidl__array_deleteRef(list);
    return releasing(object, result);
}

FUNCTION(flush)
{
    void *proxy;
    if (!PyArg_ParseTuple(args, "O&:flush", read_object, &proxy))
        return NULL;
    return releasing(proxy, none_if(pass_barrier() && WAIT(prmi_flush(proxy, &ex))));
}

FUNCTION(set_timeout)
{
    void *proxy;
    double seconds;
    if (!PyArg_ParseTuple(args, "O&d:set_timeout", read_object, &proxy, &seconds))
        return NULL;
    return releasing(proxy, none_if(WAIT(prmi_set_timeout(proxy, seconds))));
}

FUNCTION(peer_size)
{
    void *proxy;
    int size = 0;
    if (!PyArg_ParseTuple(args, "O&:peer_size", read_object, &proxy))
        return NULL;
    return releasing(proxy, WAIT(size = prmi_peer_size(proxy)) ? PyLong_FromLong(size) : NULL);
}

FUNCTION(set_part)
{
    void *object, *part = NULL;
    const char *name;
    PyObject *value;
    if (!PyArg_ParseTuple(args, "O&sO:set_part", read_object, &object, &name, &value))
        return NULL;
    const bool is_set =
        (value == Py_None || (part = object_from_python(value, &sidl_prmi_ParallelArrayPart__type))) &&
        pass_barrier() && WAIT(prmi_set_part(object, name, part, &ex));
    sidl_release(part);
    return releasing(object, none_if(is_set));
}

FUNCTION(init)
{
    int comm;
    return none_if(PyArg_ParseTuple(args, "i", &comm) && WAIT(prmi_init_f(comm, &ex)));
}

FUNCTION(place)
{
    int rank = 0, size = 0;
    return WAIT(prmi_rank_and_size(&rank, &size, &ex)) ? Py_BuildValue("ii", rank, size) : NULL;
}

FUNCTION(comm)
{
    return PyLong_FromLong(prmi_comm_f());
}

/* Both may be asked at any time, and have the same signature in every MPI. */
FUNCTION(mpi_library)
{
    char text[1 << 14] = ""; /* room for any MPI's, as another may answer */
    int length, is_started;
    MPI_Get_library_version(text, &length);
    MPI_Initialized(&is_started);
    return Py_BuildValue("NN", text_or_none(text), PyBool_FromLong(is_started));
}

FUNCTION(finalize)
{
    return none_if(pass_barrier() && WAIT(prmi_finalize(&ex)));
}

FUNCTION(publish)
{
    void *object;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s:publish", read_object, &object, &name))
        return NULL;
    return releasing(object, none_if(WAIT(prmi_publish(object, name, &ex))));
}

FUNCTION(unpublish)
{
    const char *name;
    return none_if(PyArg_ParseTuple(args, "s:unpublish", &name) && WAIT(prmi_unpublish(name, &ex)));
}

FUNCTION(serve)
{
    return none_if(WAIT(prmi_serve(&ex)));
}

FUNCTION(serve_clients)
{
    int count;
    return none_if(PyArg_ParseTuple(args, "i:serve", &count) && WAIT(prmi_serve_clients(count, &ex)));
}

FUNCTION(serve_calls)
{
    void *object;
    const char *method;
    int count;
    if (!PyArg_ParseTuple(args, "O&zi:serve", read_object, &object, &method, &count))
        return NULL;
    return releasing(object, none_if(WAIT(method ? prmi_serve_method(object, method, count, &ex)
                                                 : prmi_serve_calls(object, count, &ex))));
}

FUNCTION(serve_in_background)
{
    return none_if(WAIT(prmi_serve_in_background(&ex)));
}

FUNCTION(poll_calls)
{
    int count = 0;
    return WAIT(count = prmi_poll(&ex)) ? PyLong_FromLong(count) : NULL;
}

FUNCTION(take_stop)
{
    return PyBool_FromLong(prmi_take_stop());
}

FUNCTION(stop)
{
    prmi_stop();
    return none_if(true);
}

FUNCTION(interrupt)
{
    prmi_interrupt();
    return none_if(true);
}

static void terminate_on_failure(int status, SIDL_UNUSED void *unused)
{
    if (status % 256 == 0)
        return;
    fflush(NULL);
    signal(SIGTERM, SIG_DFL);
    raise(SIGTERM);
}

/* Once Python has ended, and has closed its files. */
FUNCTION(fail_by_signal)
{
    on_exit(terminate_on_failure, NULL);
    return none_if(true);
}

FUNCTION(use_barrier)
{
    PyObject *function;
    const bool is_read = PyArg_ParseTuple(args, "O", &function);
    if (is_read)
        set_barrier(function);
    return none_if(is_read);
}

/* A failure that only the barrier knows of counts for the exit status, as a oneway call's does. */
static bool pass_last_barrier(void)
{
    if (pass_barrier() || is_interrupt(PyErr_Occurred()))
        return !PyErr_Occurred();
    sidl_BaseInterface thrown = NULL;
    PyObject *error = take_error();
    const bool is_undisturbed = throw_error(error, &thrown);
    Py_DECREF(error);
    sidl_keep_failure(&sidl_BaseInterface__type, "(deferred)", thrown);
    return is_undisturbed;
}

static bool settle(void)
{
    return pass_last_barrier() && WAIT(prmi_settle());
}

FUNCTION(settle_calls)
{
    return none_if(settle());
}

/* The library ends later, when the exit status is known. What it needs of Python is done here. */
FUNCTION(end)
{
    int is_orderly;
    if (!PyArg_ParseTuple(args, "p", &is_orderly))
        return NULL;
    const bool is_settled = !is_orderly || (has_loans() ? settle() : pass_last_barrier());
    end_visits(is_orderly && is_settled);
    end_loans();
    return none_if(!PyErr_Occurred());
}

#define ENTRY(name)                                                                                          \
    {                                                                                                        \
#name, name, METH_VARARGS, NULL                                                                      \
    }

bool add_library(PyObject *module)
{
    static PyMethodDef functions[] = {ENTRY(connect_named),
                                      ENTRY(connect_to),
                                      ENTRY(create_at),
                                      ENTRY(create),
                                      ENTRY(url),
                                      ENTRY(urls),
                                      ENTRY(flush),
                                      ENTRY(set_timeout),
                                      ENTRY(peer_size),
                                      ENTRY(set_part),
                                      ENTRY(init),
                                      ENTRY(place),
                                      ENTRY(comm),
                                      ENTRY(mpi_library),
                                      ENTRY(finalize),
                                      ENTRY(publish),
                                      ENTRY(unpublish),
                                      ENTRY(serve),
                                      ENTRY(serve_clients),
                                      ENTRY(serve_calls),
                                      ENTRY(serve_in_background),
                                      ENTRY(poll_calls),
                                      ENTRY(take_stop),
                                      ENTRY(stop),
                                      ENTRY(interrupt),
                                      ENTRY(fail_by_signal),
                                      ENTRY(settle_calls),
                                      ENTRY(end),
                                      {"set_barrier", use_barrier, METH_VARARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddStringConstant(module, "MPI_NAME", MPI_NAME) == 0;
}
