/* Makes a call, at once or in two halves. One whose arguments fail is made all the same if other ranks join
 * in, so that they raise too. */
#include "call.h"

#include <sidl_rmi_Ticket.h>

#include "arguments.h"
#include "classes.h"
#include "errors.h"
#include "objects.h"
#include "threads.h"

struct future {
    PyObject head;
    void *object;
    sidl_rmi_Ticket ticket; /* NULL once it has been received */
    PyObject *result, *error;
    bool is_receiving;
    struct arguments arguments;
};

static PyTypeObject *future_type;

static bool read_arguments(struct arguments *arguments, const struct method *method, bool is_within_python,
                           const struct given_arguments *given)
{
    PyObject *values[method->input_count + 1], *out = NULL;
    return open_arguments(arguments, method, is_within_python) &&
           match_arguments(method, given, values, &out) && fill_arguments(arguments, values, out);
}

/* Takes the Python exception, and gives it. *ex is what the other ranks get. */
static PyObject *take_wrong_arguments(sidl_BaseInterface *ex)
{
    PyObject *error = take_error();
    PyObject *name = PyType_GetName(Py_TYPE(error));
    PyObject *text = name ? PyUnicode_FromFormat("%U: %S", name, error) : NULL;
    const char *note = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    if (!forget_error()) {
        Py_DECREF(error);
        error = take_error();
    }
    sidl_raise(ex, "sidl.PreViolation", "%s", note ? note : "the arguments are wrong.");
    Py_XDECREF(text);
    Py_XDECREF(name);
    return error;
}

static void fail_jointly(const struct method *method, void *object)
{
    sidl_BaseInterface ex = NULL;
    PyObject *error = take_wrong_arguments(&ex);
    const struct wait wait = begin_wait();
    prmi_invoke(object, method->descriptor, NULL, NULL, &ex);
    end_wait(wait, ex);
    /* In place of the library's echo of it. */
    if (forget_error())
        raise_instead(error);
    else
        Py_DECREF(error);
}

static bool invoke(struct arguments *arguments, void *object, const struct sidl_type *parent)
{
    const struct method *method = arguments->method;
    struct prmi_place places[method->descriptor->count + 1];
    const struct prmi_place *wanted = find_places(arguments, false, places);
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    if (parent)
        sidl_invoke_inherited(object, parent, method->descriptor, arguments->frame.args, &ex);
    else if (object)
        prmi_invoke(object, method->descriptor, arguments->frame.args, wanted, &ex);
    else
        sidl_invoke_static(method->declarer, method->descriptor, arguments->frame.args, &ex);
    return end_wait(wait, ex);
}

static PyObject *call_object(const struct method *method, void *object, const struct sidl_type *parent,
                             const struct given_arguments *given)
{
    struct arguments arguments;
    PyObject *result = NULL;
    const bool is_within_python =
        object ? !parent && sidl_object_owner(object) : is_pythons(method->declarer);
    if (read_arguments(&arguments, method, is_within_python, given))
        result = invoke(&arguments, object, parent) ? outputs_of(&arguments) : NULL;
    else if (object && prmi_is_joint_call(object, method->descriptor))
        fail_jointly(method, object);
    close_arguments(&arguments);
    return result;
}

/* Python's search has come this far, so the implementation has no such method of its own, or has asked
 * super().
 */
static PyObject *call_inherited(const struct method *method, PyObject *self, void *object,
                                const struct given_arguments *given)
{
    PyObject *next = PyObject_CallMethod(shared.hooks, "inherited", "OOO", self, method->owner, method->name);
    if (!next)
        return NULL;
    if (next == Py_None) {
        Py_DECREF(next);
        return call_object(method, object, compiled_parent(sidl_object_type(object)), given);
    }
    PyObject *args = PyTuple_GetSlice(given->tuple, given->first, PY_SSIZE_T_MAX);
    PyObject *result = args ? PyObject_Call(next, args, given->keywords) : NULL;
    Py_XDECREF(args);
    Py_DECREF(next);
    return result;
}

/* Takes an object, and gives it back once a call on it may begin; or else NULL. */
static void *in_turn(void *object)
{
    sidl_BaseInterface ex = NULL;
    if (!sidl_is_remote(object, &ex) || pass_barrier())
        return object;
    sidl_release(object);
    return NULL;
}

PyObject *call_method(const struct method *method, PyObject *self, const struct given_arguments *given)
{
    bool is_owner = false;
    void *object = self ? in_turn(object_of(self, &is_owner)) : NULL;
    if (self && !object)
        return NULL;
    PyObject *result = is_owner && !method->is_virtual ? call_inherited(method, self, object, given)
                                                       : call_object(method, object, NULL, given);
    sidl_release(object);
    return result;
}

static bool start(struct future *future, const struct method *method, const struct given_arguments *given)
{
    sidl_BaseInterface ex = NULL;
    const bool is_read = read_arguments(&future->arguments, method, sidl_object_owner(future->object), given);
    if (!is_read && !prmi_is_joint_call(future->object, method->descriptor))
        return false;
    future->error = is_read ? NULL : take_wrong_arguments(&ex);
    const struct wait wait = begin_wait();
    future->ticket =
        prmi_send(future->object, method->descriptor, is_read ? future->arguments.frame.args : NULL, &ex);
    if (!end_wait(wait, ex))
        return false;
    if (is_interrupt(future->error))
        return raise_instead(Py_NewRef(future->error)), false;
    if (future->arguments.frame.method)
        drop_inputs(&future->arguments);
    return true;
}

PyObject *send_method(const struct method *method, PyObject *self, const struct given_arguments *given)
{
    if (!(method->descriptor->flags & SIDL_METHOD_NONBLOCKING))
        return PyErr_Format(PyExc_TypeError, "%s.%U cannot be sent, as its SIDL does not say nonblocking",
                            method->declarer->name, method->name);
    struct future *future = new_instance(future_type);
    if (future &&
        !((future->object = in_turn(object_from_python(self, NULL))) && start(future, method, given)))
        Py_CLEAR(future);
    return (PyObject *)future;
}

static void let_go(struct future *future)
{
    void *ticket = future->ticket, *object = future->object;
    future->ticket = NULL;
    future->object = NULL;
    sidl_release(ticket);
    if (future->arguments.method)
        close_arguments(&future->arguments);
    sidl_release(object);
}

static PyObject *new_interruption(const struct method *method)
{
    sidl_BaseInterface thrown = NULL;
    sidl_raise(&thrown, "sidl.prmi.InterruptedException",
               "%s.%s: the wait for its result was interrupted. The call may have run.",
               method->declarer->name, method->descriptor->name);
    raise_thrown(thrown);
    return take_error();
}

/* An interrupt is raised once, and is not the call's outcome. */
static bool receive(struct future *future)
{
    struct arguments *arguments = &future->arguments;
    const struct sidl_method *descriptor = arguments->method->descriptor;
    struct prmi_place places[descriptor->count + 1];
    const struct prmi_place *wanted = future->error ? NULL : find_places(arguments, true, places);
    sidl_BaseInterface ex = NULL;
    future->is_receiving = true;
    const struct wait wait = begin_wait();
    prmi_receive(future->object, descriptor, future->ticket, arguments->frame.args, wanted, &ex);
    future->result = end_wait(wait, ex) && !future->error ? outputs_of(arguments) : NULL;
    future->is_receiving = false;
    PyObject *error = take_error();
    if (error && !future->error)
        future->error = is_interrupt(error) ? new_interruption(arguments->method) : Py_NewRef(error);
    let_go(future);
    if (is_interrupt(error))
        return raise_instead(error), false;
    Py_XDECREF(error);
    return true;
}

static PyObject *result(PyObject *self, SIDL_UNUSED PyObject *unused)
{
    struct future *future = (struct future *)self;
    if (future->is_receiving)
        return PyErr_Format(PyExc_RuntimeError, "result() of this future is under way already");
    if (future->ticket && !receive(future))
        return NULL;
    if (future->error)
        PyErr_SetObject((PyObject *)Py_TYPE(future->error), future->error);
    return Py_XNewRef(future->result);
}

static PyObject *ask_ticket(const struct future *future, bool waits)
{
    sidl_rmi_Ticket ticket = sidl_retain(future->ticket);
    sidl_BaseInterface ex = NULL;
    sidl_bool is_done = true;
    const struct wait wait = begin_wait();
    if (ticket && waits)
        sidl_rmi_Ticket_block(ticket, &ex);
    else if (ticket)
        is_done = sidl_rmi_Ticket_test(ticket, &ex);
    sidl_release(ticket);
    return !end_wait(wait, ex) ? NULL : waits ? Py_NewRef(Py_None) : PyBool_FromLong(is_done);
}

static PyObject *done(PyObject *self, SIDL_UNUSED PyObject *unused)
{
    return ask_ticket((struct future *)self, false);
}

static PyObject *await(PyObject *self, SIDL_UNUSED PyObject *unused)
{
    return ask_ticket((struct future *)self, true);
}

static int traverse_future(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((struct future *)self)->result);
    Py_VISIT(((struct future *)self)->error);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void destroy_future(PyObject *self)
{
    struct future *future = (struct future *)self;
    PyObject_GC_UnTrack(self);
    let_go(future);
    Py_XDECREF(future->result);
    Py_XDECREF(future->error);
    free_instance(self);
}

bool add_calls(PyObject *module)
{
    static PyMethodDef methods[] = {
        {"result", result, METH_NOARGS,
         "result($self, /)\n--\n\nWaits, and gives what the method gives, or raises."},
        {"done", done, METH_NOARGS, "done($self, /)\n--\n\nWhether the call is over."},
        {"wait", await, METH_NOARGS, "wait($self, /)\n--\n\nWaits until the call is over."},
        {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL},
        {0}};
    static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_future),
                                  SLOT(tp_traverse, traverse_future),
                                  {Py_tp_methods, methods},
                                  {Py_tp_doc, "A nonblocking call that is under way."},
                                  {0}};
    static PyType_Spec spec = {"prmi.Future", sizeof(struct future), 0, FINAL_TYPE | Py_TPFLAGS_HAVE_GC,
                               slots};
    return add_type(module, &spec, &future_type);
}
