/* The classes Method and BoundMethod. */
#include "method.h"

#include "call.h"
#include "errors.h"
#include "types.h"

struct bound {
    PyObject head;
    PyObject *self;
    struct method *method;
};

/* Python calls an instance method with its object as the first argument, and so need not bind it. */
static PyTypeObject *method_type, *instance_method_type, *bound_type;
static PyObject *methods; /* by descriptor */

static PyObject *make_keyword(const void *context, size_t index)
{
    const struct method *method = context;
    return python_name(method->descriptor->params[method->inputs[index]].name);
}

static void list_parameters(struct method *method)
{
    const struct sidl_method *descriptor = method->descriptor;
    if (descriptor->params[descriptor->count].kind != SIDL_KIND_VOID)
        method->outputs[method->output_count++] = descriptor->count;
    for (uint16_t i = 0; i < descriptor->count; i++) {
        const struct sidl_param *param = &descriptor->params[i];
        if (param->mode & SIDL_MODE_IN && !(param->flags & SIDL_PARAM_EXTENT))
            method->inputs[method->input_count++] = i;
        if (param->mode & SIDL_MODE_OUT)
            method->outputs[method->output_count++] = i;
        method->changes_arrays |= param->mode == SIDL_MODE_INOUT && is_array(param);
    }
}

static struct method *new_method(const struct sidl_type *declarer, const struct sidl_method *descriptor)
{
    struct method *method =
        new_instance(descriptor->flags & SIDL_METHOD_STATIC ? method_type : instance_method_type);
    if (!method)
        return NULL;
    method->descriptor = descriptor;
    method->declarer = declarer;
    method->has_any_rank =
        sidl_type_is(declarer, "sidl.io.Serializer") || sidl_type_is(declarer, "sidl.io.Deserializer");
    method->inputs = PyMem_Calloc(2 * (descriptor->count + (size_t)1), sizeof *method->inputs);
    if (method->inputs || PyErr_NoMemory()) {
        method->outputs = method->inputs + descriptor->count;
        list_parameters(method);
        method->name = python_name(descriptor->name);
    }
    if (!method->name || !(method->keywords = tuple_of(method->input_count, make_keyword, method)))
        Py_CLEAR(method);
    return method;
}

static void destroy_method(PyObject *self)
{
    struct method *method = (struct method *)self;
    Py_XDECREF(method->owner);
    Py_XDECREF(method->name);
    Py_XDECREF(method->doc);
    Py_XDECREF(method->keywords);
    PyMem_Free(method->inputs);
    free_instance(self);
}

const struct method *method_for(const struct sidl_type *declarer, const struct sidl_method *descriptor)
{
    enum { RECENT = 64 };
    static const struct method *recent[RECENT];
    const struct method **place = &recent[(uintptr_t)descriptor / sizeof *descriptor % RECENT];
    if (*place && (*place)->descriptor == descriptor)
        return *place;
    struct method *method = (struct method *)find_at(methods, descriptor);
    if (method || !(method = new_method(declarer, descriptor)))
        return *place = method;
    const bool is_stored = store_at(methods, descriptor, &method->head);
    Py_DECREF(&method->head);
    return is_stored ? method : NULL;
}

const struct method *method_in(PyObject *value)
{
    if (Py_TYPE(value) == bound_type)
        return ((struct bound *)value)->method;
    return Py_TYPE(value) == method_type || Py_TYPE(value) == instance_method_type ? (struct method *)value
                                                                                   : NULL;
}

static PyObject *make_method(SIDL_UNUSED PyObject *module, PyObject *args)
{
    const struct sidl_type *type;
    PyObject *owner, *doc;
    unsigned index;
    int is_virtual;
    if (!PyArg_ParseTuple(args, "O&IO!Op", read_type, &type, &index, &PyType_Type, &owner, &doc, &is_virtual))
        return NULL;
    if (index >= type->method_count)
        return PyErr_Format(PyExc_IndexError, "%s has no method number %u", type->name, index);
    struct method *method = new_method(type, &type->methods[index]);
    if (method) {
        method->owner = Py_NewRef(owner);
        method->doc = Py_NewRef(doc);
        method->is_virtual = is_virtual;
    }
    return (PyObject *)method;
}

static bool is_static(const struct method *method)
{
    return method->descriptor->flags & SIDL_METHOD_STATIC;
}

/* A stub trusts the type of its object. */
static bool check_self(const struct method *method, PyObject *instance)
{
    return PyObject_TypeCheck(instance, (PyTypeObject *)method->owner) ||
           expected(method->declarer->name, instance);
}

static PyObject *bind(PyObject *self, PyObject *instance, SIDL_UNUSED PyObject *class)
{
    struct method *method = (struct method *)self;
    if (!instance || Py_TYPE(self) == bound_type || is_static(method))
        return Py_NewRef(self);
    if (!check_self(method, instance))
        return NULL;
    struct bound *bound = new_instance(bound_type);
    if (bound) {
        bound->self = Py_NewRef(instance);
        bound->method = (struct method *)Py_NewRef(self);
    }
    return (PyObject *)bound;
}

static PyObject *call_unbound(PyObject *self, PyObject *args, PyObject *kwargs)
{
    const struct method *method = (struct method *)self;
    if (is_static(method))
        return call_method(method, NULL, &(struct given_arguments){args, 0, kwargs});
    if (Py_SIZE(args) == 0)
        return PyErr_Format(PyExc_TypeError, "%s.%U needs an object", method->declarer->name, method->name);
    PyObject *instance = PyTuple_GetItem(args, 0);
    return check_self(method, instance)
               ? call_method(method, instance, &(struct given_arguments){args, 1, kwargs})
               : NULL;
}

static PyObject *call_bound(PyObject *self, PyObject *args, PyObject *kwargs)
{
    const struct bound *bound = (struct bound *)self;
    return call_method(bound->method, bound->self, &(struct given_arguments){args, 0, kwargs});
}

static PyObject *send_bound(PyObject *self, PyObject *args, PyObject *kwargs)
{
    const struct bound *bound = (struct bound *)self;
    return send_method(bound->method, bound->self, &(struct given_arguments){args, 0, kwargs});
}

static int traverse_bound(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((struct bound *)self)->self);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void destroy_bound(PyObject *self)
{
    struct bound *bound = (struct bound *)self;
    PyObject_GC_UnTrack(self);
    Py_DECREF(bound->self);
    Py_DECREF(&bound->method->head);
    free_instance(self);
}

static PyObject *make_input(const void *context, size_t index)
{
    const struct method *method = context;
    return parameter_to_python(method->descriptor->params, method->inputs[index]);
}

static PyObject *make_output(const void *context, size_t index)
{
    const struct method *method = context;
    return parameter_to_python(method->descriptor->params, method->outputs[index]);
}

#define GETTER(name, value)                                                                                  \
    static PyObject *get_##name(PyObject *self, SIDL_UNUSED void *unused)                                    \
    {                                                                                                        \
        const struct method *method = method_in(self);                                                       \
        return value;                                                                                        \
    }

GETTER(python_name, Py_NewRef(method->name))
GETTER(name, text_or_none(method->descriptor->name))
GETTER(signature, text_or_none(method->descriptor->signature))
GETTER(doc, Py_NewRef(method->doc))
GETTER(owner, Py_NewRef(method->owner))
GETTER(function, Py_NewRef((PyObject *)&method->head))
GETTER(is_static, PyBool_FromLong(is_static(method)))
GETTER(inputs, tuple_of(method->input_count, make_input, method))
GETTER(outputs, tuple_of(method->output_count, make_output, method))
GETTER(python_signature,
       PyObject_CallMethod(shared.hooks, "signature_of", "Oi", method, Py_TYPE(self) == instance_method_type))

static PyObject *get_self(PyObject *self, SIDL_UNUSED void *unused)
{
    return Py_NewRef(((struct bound *)self)->self);
}

static PyObject *show(PyObject *self)
{
    const struct method *method = method_in(self);
    return PyUnicode_FromFormat("<method of %s: %s>", method->declarer->name, method->descriptor->signature);
}

bool add_methods(PyObject *module)
{
    static PyGetSetDef members[] = {{"__name__", .get = get_python_name},
                                    {"__doc__", .get = get_doc},
                                    {"__signature__", .get = get_python_signature},
                                    {"__objclass__", .get = get_owner},
                                    {"name", .get = get_name},
                                    {"signature", .get = get_signature},
                                    {"is_static", .get = get_is_static},
                                    {"inputs", .get = get_inputs},
                                    {"outputs", .get = get_outputs},
                                    {0}};
    static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_method), SLOT(tp_call, call_unbound),
                                  SLOT(tp_descr_get, bind),         SLOT(tp_repr, show),
                                  {Py_tp_getset, members},          {0}};
    static PyType_Spec spec = {"prmi._core.Method", sizeof(struct method), 0,
                               FINAL_TYPE | Py_TPFLAGS_BASETYPE, slots};
    static PyType_Spec instance_spec = {"prmi._core.InstanceMethod", sizeof(struct method), 0,
                                        FINAL_TYPE | Py_TPFLAGS_METHOD_DESCRIPTOR, slots};

    static PyGetSetDef bound_members[] = {{"__name__", .get = get_python_name},
                                          {"__doc__", .get = get_doc},
                                          {"__signature__", .get = get_python_signature},
                                          {"__func__", .get = get_function},
                                          {"__self__", .get = get_self},
                                          {0}};
    static PyMethodDef bound_methods[] = {{"send", WITH_KEYWORDS(send_bound), METH_VARARGS | METH_KEYWORDS,
                                           "Starts a nonblocking call, and gives a Future."},
                                          {0}};
    /* With tp_descr_get, help() takes it for a routine. */
    static PyType_Slot bound_slots[] = {SLOT(tp_dealloc, destroy_bound),
                                        SLOT(tp_traverse, traverse_bound),
                                        SLOT(tp_call, call_bound),
                                        SLOT(tp_descr_get, bind),
                                        SLOT(tp_repr, show),
                                        {Py_tp_getset, bound_members},
                                        {Py_tp_methods, bound_methods},
                                        {0}};
    static PyType_Spec bound_spec = {"prmi._core.BoundMethod", sizeof(struct bound), 0,
                                     FINAL_TYPE | Py_TPFLAGS_HAVE_GC, bound_slots};

    static PyMethodDef functions[] = {{"method", make_method, METH_VARARGS, NULL}, {0}};
    return (methods = PyDict_New()) && add_type(module, &spec, &method_type) &&
           (instance_method_type =
                (PyTypeObject *)PyType_FromSpecWithBases(&instance_spec, (PyObject *)method_type)) &&
           add_type(module, &bound_spec, &bound_type) && PyModule_AddFunctions(module, functions) == 0;
}
