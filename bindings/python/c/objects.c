/* References: handles, and the objects that Python implements. */
#include "objects.h"

#include <prmi.h>
#include <utlist.h>

#include "errors.h"
#include "threads.h"
#include "types.h"

struct reference {
    PyObject head;
    void *object; /* NULL once a handle is closed */
    bool is_kept; /* by one more reference, for clients */

    /* Of an implementation. Each loan holds the instance and this. */
    bool is_owner, has_compiled_child;
    PyObject *instance;
    int loans;
    struct reference *prev, *next; /* among those that are lent */
};

static PyTypeObject *reference_type;
static struct reference *lent;

static void begin_loan(struct reference *reference)
{
    if (reference->loans++ == 0)
        DL_APPEND(lent, reference);
    Py_INCREF(reference->instance);
    Py_INCREF(&reference->head);
}

static void end_loan(void *owner)
{
    struct reference *reference = owner;
    struct visit visit;
    if (!enter_python(&visit))
        return;
    if (reference->instance) {
        if (--reference->loans == 0)
            DL_DELETE(lent, reference);
        Py_DECREF(reference->instance);
        Py_DECREF(&reference->head);
    }
    leave_python(&visit);
}

bool has_loans(void)
{
    return lent != NULL;
}

/* The References stay, as the library still points to them. */
void end_loans(void)
{
    while (lent) {
        struct reference *reference = lent;
        PyObject *instance = reference->instance;
        DL_DELETE(lent, reference);
        reference->instance = NULL;
        for (int loans = reference->loans; loans > 0; loans--)
            Py_DECREF(instance);
    }
}

PyObject *new_reference(void *object)
{
    struct reference *reference = new_instance(reference_type);
    if (reference)
        reference->object = object;
    else
        sidl_release(object);
    return (PyObject *)reference;
}

bool adopt_object(PyObject *instance, void *object, bool has_compiled_child)
{
    struct reference *reference = new_instance(reference_type);
    const bool is_set =
        reference && PyObject_GenericSetAttr(instance, shared.reference_name, &reference->head) == 0;
    if (is_set) {
        *reference = (struct reference){reference->head, object, .is_owner = true,
                                        .has_compiled_child = has_compiled_child, .instance = instance};
        sidl_object_set_owner(object, reference, end_loan);
        begin_loan(reference);
    }
    Py_XDECREF((PyObject *)reference);
    return is_set;
}

PyObject *implementation_of(void *object)
{
    const struct reference *reference = sidl_object_owner(object);
    return reference ? reference->instance : NULL;
}

bool has_compiled_child(void *object)
{
    return ((const struct reference *)sidl_object_owner(object))->has_compiled_child;
}

/* Borrowed. NULL with no exception if it has none, as a copy of an implementation has. */
static struct reference *find_reference(PyObject *value)
{
    PyObject *found = PyObject_GenericGetAttr(value, shared.reference_name);
    if (!found) {
        PyErr_Clear();
        return NULL;
    }
    struct reference *reference = Py_TYPE(found) == reference_type ? (struct reference *)found : NULL;
    Py_DECREF(found);
    return reference && (!reference->is_owner || reference->instance == value) ? reference : NULL;
}

static void *create_for(PyObject *instance)
{
    const struct sidl_type *type;
    PyObject *found = PyObject_CallMethod(shared.hooks, "implemented_type", "(O)", instance);
    const bool is_found = found && read_type(found, (void *)&type);
    Py_XDECREF(found);
    if (!is_found)
        return NULL;
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    void *object = sidl_create(type, instance, &ex);
    const bool is_made = end_wait(wait, ex);
    const bool was_overtaken = is_made && find_reference(instance); /* by another thread */
    if (is_made && !was_overtaken && adopt_object(instance, object, false))
        return object;
    sidl_release(object);
    return was_overtaken ? object_from_python(instance, NULL) : NULL;
}

void *object_of(PyObject *value, bool *is_owner)
{
    struct reference *reference = find_reference(value);
    *is_owner = !reference || reference->is_owner;
    if (!reference)
        return create_for(value);
    if (!reference->object)
        PyErr_Format(PyExc_ValueError, "%R has been closed", value);
    else if (!reference->is_owner)
        sidl_retain(reference->object);
    else if (sidl_object_lend(reference->object))
        begin_loan(reference);
    return reference->object;
}

/* A proxy may have to ask its server. */
static bool check_type(void *object, const struct sidl_type *type, bool *fits)
{
    *fits = sidl_type_is(sidl_object_type(object), type->name);
    if (*fits)
        return true;
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    void *cast = sidl_cast_by_name(object, type->name, &ex);
    *fits = cast != NULL;
    sidl_release(cast);
    return end_wait(wait, ex);
}

void *object_from_python(PyObject *value, const struct sidl_type *type)
{
    bool is_owner, fits;
    void *object = object_of(value, &is_owner);
    if (!object || !type || (check_type(object, type, &fits) && (fits || expected(type->name, value))))
        return object;
    sidl_release(object);
    return NULL;
}

/* A server describes the types of its methods' objects by their names alone, and the root has nothing to
 * call. */
static bool says_little(const struct sidl_type *type)
{
    return type->ancestor_count == 0 || strcmp(type->name, "sidl.BaseClass") == 0;
}

static const struct sidl_type *type_of_proxy(void *proxy, const struct sidl_type *declared)
{
    const struct sidl_type *type = sidl_object_type(proxy);
    if (declared && !says_little(declared) && !sidl_type_is(type, declared->name))
        type = declared;
    if (!type->link && sidl_type_by_name(type->name))
        type = sidl_type_by_name(type->name);
    if (!says_little(type))
        return type;
    sidl_BaseInterface ignored = NULL;
    const struct wait wait = begin_wait();
    const struct sidl_type *real = sidl_object_class(proxy, &ignored);
    sidl_release(ignored);
    return !end_wait(wait, NULL) ? NULL : real ? real : type;
}

static PyObject *make_name(const void *type, size_t index)
{
    const struct sidl_type *own = type;
    return text_or_none(index ? own->ancestors[index - 1]->name : own->name);
}

static PyObject *class_for(void *object, const struct sidl_type *declared)
{
    sidl_BaseInterface ex = NULL;
    const struct sidl_type *type = sidl_object_type(object);
    if (sidl_is_remote(object, &ex))
        type = type_of_proxy(object, declared);
    else if (!type->link) /* an exception of a class that has no implementation here */
        return PyObject_CallMethod(shared.hooks, "class_by_names", "(N)",
                                   tuple_of(type->ancestor_count + 1U, make_name, type));
    return type ? Py_XNewRef(class_of(type)) : NULL;
}

/* It runs neither __new__ nor __init__ of the class. */
static PyObject *new_handle(PyObject *class, PyObject *reference)
{
    PyTypeObject *root = PyExceptionClass_Check(class) ? (PyTypeObject *)PyExc_Exception : &PyBaseObject_Type;
    const newfunc create = __extension__(newfunc) PyType_GetSlot(root, Py_tp_new);
    PyObject *handle = create((PyTypeObject *)class, shared.no_arguments, NULL);
    if (handle && PyObject_GenericSetAttr(handle, shared.reference_name, reference) < 0)
        Py_CLEAR(handle);
    return handle;
}

/* Takes the reference to the object. */
static PyObject *handle_of(PyObject *class, void *object)
{
    PyObject *reference = new_reference(object);
    PyObject *handle = reference ? new_handle(class, reference) : NULL;
    Py_XDECREF(reference);
    return handle;
}

PyObject *object_to_python(void *object, const struct sidl_type *declared)
{
    if (!object)
        return Py_NewRef(Py_None);
    PyObject *instance = implementation_of(object);
    /* A stand-in for one rank of a parallel object guards against collective calls, and so must stay. */
    if (instance && ((struct reference *)sidl_object_owner(object))->object == object)
        return Py_NewRef(instance);
    PyObject *class = class_for(object, declared);
    PyObject *handle = class ? handle_of(class, sidl_retain(object)) : NULL;
    Py_XDECREF(class);
    return handle;
}

bool keep_for_clients(PyObject *value)
{
    struct reference *reference = find_reference(value);
    sidl_BaseInterface ex = NULL;
    if (!reference || reference->is_kept || sidl_is_remote(reference->object, &ex))
        return true;
    reference->is_kept = object_from_python(value, NULL) != NULL;
    return reference->is_kept;
}

/* A proxy's release waits for nobody. Once Python ends, the library closes the rest in an order of its own.
 */
static void destroy_reference(PyObject *self)
{
    struct reference *reference = (struct reference *)self;
    sidl_BaseInterface ex = NULL;
    reference->instance = NULL;
    if (reference->object && !(python_is_ending() && sidl_is_remote(reference->object, &ex))) {
        PyObject *error = take_error();
        const struct wait wait = begin_wait();
        (reference->is_owner ? sidl_object_destroy : sidl_release)(reference->object);
        if (!end_wait(wait, NULL))
            PyErr_WriteUnraisable(NULL);
        if (error)
            raise_instead(error);
    }
    free_instance(self);
}

/* A copy of an implementation gets an object of its own. */
static PyObject *reduce_reference(PyObject *self, SIDL_UNUSED PyObject *unused)
{
    if (((struct reference *)self)->is_owner)
        return Py_BuildValue("O()", Py_TYPE(Py_None));
    PyErr_SetString(PyExc_TypeError,
                    "a proxy, or a handle of a SIDL object, cannot be pickled or deeply copied");
    return NULL;
}

/* Takes a reference to the object. */
static bool release(void *object, bool waits)
{
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    /* Whether this handle is the last may differ between ranks, and what they raise must not. */
    if (waits && sidl_is_remote(object, &ex))
        prmi_flush(object, &ex);
    if (waits && !ex)
        sidl_BaseInterface_deleteRef(object, &ex);
    else
        sidl_release(object);
    return end_wait(wait, ex);
}

static PyObject *close_object(SIDL_UNUSED PyObject *module, PyObject *args)
{
    PyObject *value;
    int waits;
    if (!PyArg_ParseTuple(args, "Op", &value, &waits))
        return NULL;
    PyObject *error = !waits || pass_barrier() ? NULL : take_error();
    struct reference *reference = find_reference(value);
    void *object = reference && (!reference->is_owner || reference->is_kept) ? reference->object : NULL;
    if (object) {
        sidl_release(reference->is_kept && !reference->is_owner ? object : NULL);
        reference->is_kept = false;
        reference->object = reference->is_owner ? object : NULL;
    }
    const bool is_released = !object || release(object, waits && !error);
    if (error)
        raise_instead(error);
    return is_released && !error ? Py_NewRef(Py_None) : NULL;
}

static PyObject *cast(SIDL_UNUSED PyObject *module, PyObject *args)
{
    PyObject *value;
    const struct sidl_type *type;
    bool fits = false;
    void *object =
        PyArg_ParseTuple(args, "OO&", &value, read_type, &type) ? object_from_python(value, NULL) : NULL;
    const bool is_known = object && check_type(object, type, &fits);
    if (is_known && fits)
        return new_reference(object);
    sidl_release(object);
    return is_known ? Py_NewRef(Py_None) : NULL;
}

static PyObject *make_handle(SIDL_UNUSED PyObject *module, PyObject *args)
{
    PyObject *class;
    struct reference *reference;
    if (!PyArg_ParseTuple(args, "OO!", &class, reference_type, &reference))
        return NULL;
    return class == Py_None ? object_to_python(reference->object, NULL) : new_handle(class, &reference->head);
}

static PyObject *state_of(SIDL_UNUSED PyObject *module, PyObject *value)
{
    const struct reference *reference = find_reference(value);
    sidl_BaseInterface ex = NULL;
    return PyUnicode_FromString(!reference || reference->is_owner        ? "implementation"
                                : !reference->object                     ? "closed"
                                : sidl_is_remote(reference->object, &ex) ? "remote"
                                                                         : "local");
}

static PyObject *causes(SIDL_UNUSED PyObject *module, PyObject *error)
{
    const struct reference *reference = find_reference(error);
    sidl_BaseInterface thrown = reference ? reference->object : NULL;
    PyObject *list = PyList_New(0);
    for (int i = 0, rank; list && i < prmi_cause_count(thrown); i++) {
        sidl_BaseInterface cause = prmi_cause(thrown, i, &rank);
        PyObject *pair =
            Py_BuildValue("iN", rank, cause == thrown ? Py_NewRef(error) : object_to_python(cause, NULL));
        if (!pair || PyList_Append(list, pair) < 0)
            Py_CLEAR(list);
        Py_XDECREF(pair);
    }
    return list;
}

bool add_objects(PyObject *module)
{
    static PyMethodDef methods[] = {{"__reduce__", reduce_reference, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_reference), {Py_tp_methods, methods}, {0}};
    static PyType_Spec spec = {"prmi._core.Reference", sizeof(struct reference), 0, FINAL_TYPE, slots};
    static PyMethodDef functions[] = {{"close", close_object, METH_VARARGS, NULL},
                                      {"cast", cast, METH_VARARGS, NULL},
                                      {"handle", make_handle, METH_VARARGS, NULL},
                                      {"state", state_of, METH_O, NULL},
                                      {"causes", causes, METH_O, NULL},
                                      {0}};
    return add_type(module, &spec, &reference_type) && PyModule_AddFunctions(module, functions) == 0;
}
