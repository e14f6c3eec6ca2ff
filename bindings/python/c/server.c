/* Runs a Python method for the library, and hands over what it returns. */
#include "server.h"

#include <prmi.h>

#include "arrays_in.h"
#include "arrays_out.h"
#include "errors.h"
#include "method.h"
#include "objects.h"
#include "types.h"
#include "values.h"

enum { FEW_INPUTS = 4 };

/* The arrays that Python has been given for one parameter. */
struct given {
    struct sidl__array *came; /* the argument, or a copy if that is borrowed */
    struct sidl__array *made; /* by prmi.new_array */
};

struct run {
    const struct method *method;
    void *const *args;
    struct given *given;
    struct run *outer;
};

static _Thread_local struct run *running;

static PyObject *make_input(const struct run *run, size_t input)
{
    const size_t index = run->method->inputs[input];
    const struct sidl_param *param = &run->method->descriptor->params[index];
    if (param->kind == SIDL_KIND_RARRAY)
        return rarray_to_python(param, *(void **)run->args[index], run->args);
    if (param->kind != SIDL_KIND_ARRAY)
        return value_to_python(param, run->args[index]);
    struct sidl__array *array = *(struct sidl__array **)run->args[index];
    run->given[index].came = sidl__array_smartCopy(array);
    return array && !run->given[index].came ? PyErr_NoMemory()
                                            : array_to_python(run->given[index].came, param);
}

/* An inout array starts where it did, and a dimension that is like an argument's where that one does. */
static void find_lower(const struct run *run, size_t index, int32_t lower[])
{
    const struct sidl_param *param = &run->method->descriptor->params[index];
    for (int32_t dim = 0; dim < SIDL_MAX_ARRAY_DIMENSION; dim++) {
        const bool is_like = param->layout && dim < param->dimen && param->layout[dim] <= SIDL_DEAL_LIKE;
        const struct sidl__array *model = run->given[index].came;
        const bool goes_by_other = is_like && !model;
        if (goes_by_other)
            model = run->given[SIDL_DEAL_LIKE - param->layout[dim]].came;
        lower[dim] = sidl__array_lower(model, goes_by_other && sidl__array_dimen(model) == 1 ? 0 : dim);
    }
}

static bool are_one(const struct sidl__array *one, const struct sidl__array *other)
{
    bool are = have_same_lengths(one, other) && sidl_array_first(one) == sidl_array_first(other);
    for (int32_t dim = 0; are && dim < one->d_dimen; dim++)
        are = sidlLower(one, dim) == sidlLower(other, dim) &&
              (sidlLength(one, dim) <= 1 || sidlStride(one, dim) == sidlStride(other, dim));
    return are;
}

/* Takes the array. */
static struct sidl__array *alias_of(struct sidl__array *array, const int32_t lower[])
{
    struct sidl__array *alias = sidl_array_alias(array, lower);
    sidl__array_deleteRef(array);
    return alias ? alias : (void *)PyErr_NoMemory();
}

/* The library may send an array that it holds alone after the next call has begun. So its own arrays go back
 * as themselves, whose users it counts. Any other may be the method's state, and goes as an alias. */
static struct sidl__array *read_result(const struct run *run, size_t index, PyObject *value)
{
    const struct sidl_param *param = &run->method->descriptor->params[index];
    const struct given *given = &run->given[index];
    const struct sidl__array *share =
        given->made || !(param->flags & SIDL_PARAM_TANGENT) ? given->made : run->given[param->primal].made;

    int32_t lower[SIDL_MAX_ARRAY_DIMENSION];
    find_lower(run, index, lower);
    struct array_terms terms = {.has_any_rank = run->method->has_any_rank, .lower = lower};
    struct sidl__array *array = array_from_python(param, value, &terms);
    if (!terms.has_indices && have_same_lengths(array, share))
        array = alias_of(array, share->d_lower);
    struct sidl__array *own = are_one(array, given->made)   ? given->made
                              : are_one(array, given->came) ? given->came
                                                            : NULL;
    if (!own)
        return array && param->flags & SIDL_PARAM_PARALLEL && !terms.is_copy ? alias_of(array, NULL) : array;
    sidl__array_deleteRef(array);
    sidl__array_addRef(own);
    return own;
}

static bool store_array(const struct run *run, size_t index, PyObject *value)
{
    struct sidl__array **storage = run->args[index];
    /* Far more often a forgotten `return` than an empty share, and the caller would just get less. */
    if (value == Py_None && run->method->descriptor->params[index].flags & SIDL_PARAM_PARALLEL)
        return expected("an array, which may be empty", value);
    struct sidl__array *array = value == Py_None ? NULL : read_result(run, index, value);
    if (!array && value != Py_None)
        return false;
    struct sidl__array *old = *storage;
    /* Python has worked on a copy, and the caller may count on its own memory. */
    const bool was_copied = old && (old != run->given[index].came || old->d_type == sidl_bool_array);
    if (was_copied && have_same_lengths(array, old) &&
        memcmp(array->d_lower, old->d_lower, (size_t)old->d_dimen * sizeof *old->d_lower) == 0) {
        const bool is_copied = copy_elements(array, old);
        sidl__array_deleteRef(array);
        return is_copied;
    }
    *storage = array;
    sidl__array_deleteRef(old);
    return true;
}

static bool store_rarray(const struct run *run, size_t index, PyObject *value)
{
    const struct sidl_param *param = &run->method->descriptor->params[index];
    struct sidl__array *array = rarray_from_python(param, value, run->args);
    const bool is_stored = array && copy_to_rarray(array, param, *(void **)run->args[index], run->args);
    sidl__array_deleteRef(array);
    return is_stored;
}

static bool store(const struct run *run, size_t index, PyObject *value)
{
    const struct method *method = run->method;
    const struct sidl_param *param = &method->descriptor->params[index];
    const bool is_stored = param->kind == SIDL_KIND_ARRAY    ? store_array(run, index, value)
                           : param->kind == SIDL_KIND_RARRAY ? store_rarray(run, index, value)
                           : param->mode == SIDL_MODE_INOUT
                               ? replace_value(param, value, run->args[index])
                               : value_from_python(param, value, run->args[index], NULL);
    return is_stored ||
           blame("%s.%U has returned a wrong '%s'", method->declarer->name, method->name, param->name);
}

static bool has_only_inout_arrays(const struct method *method)
{
    for (size_t i = 0; i < method->output_count; i++) {
        const struct sidl_param *param = &method->descriptor->params[method->outputs[i]];
        if (param->mode != SIDL_MODE_INOUT || !is_array(param))
            return false;
    }
    return true;
}

static bool store_inputs(const struct run *run, PyObject *const inputs[])
{
    const struct method *method = run->method;
    for (Py_ssize_t i = 0; i < method->input_count; i++)
        if (method->descriptor->params[method->inputs[i]].mode == SIDL_MODE_INOUT &&
            !store(run, method->inputs[i], inputs[i]))
            return false;
    return true;
}

static PyObject *make_output_name(const void *context, size_t output)
{
    const struct method *method = context;
    return text_or_none(method->descriptor->params[method->outputs[output]].name);
}

static bool store_outputs(const struct run *run, PyObject *returned, PyObject *const inputs[])
{
    const struct method *method = run->method;
    if (method->output_count == 0)
        return true;
    if (returned == Py_None && has_only_inout_arrays(method))
        return store_inputs(run, inputs);
    if (method->output_count == 1)
        return store(run, method->outputs[0], returned);
    if (!PyTuple_Check(returned) || PyTuple_Size(returned) != method->output_count) {
        PyObject *names = tuple_of(method->output_count, make_output_name, method);
        if (names)
            PyErr_Format(PyExc_TypeError, "%s.%U must return a tuple of %R, not %.80R",
                         method->declarer->name, method->name, names, returned);
        Py_XDECREF(names);
        return false;
    }
    for (Py_ssize_t i = 0; i < method->output_count; i++)
        if (!store(run, method->outputs[i], PyTuple_GetItem(returned, i)))
            return false;
    return true;
}

static PyObject *share_input(const void *inputs, size_t input)
{
    return Py_NewRef(((PyObject *const *)inputs)[input]);
}

/* `inputs` has FEW_INPUTS at least, and NULL after the last. */
static PyObject *call_function(const struct method *method, void *self, PyObject *const inputs[])
{
    PyObject *instance = self ? implementation_of(self) : NULL;
    if (self && !instance)
        return PyErr_Format(PyExc_RuntimeError,
                            "%s.%U was called before its Python object was made, or after its end",
                            method->declarer->name, method->name);
    const bool is_plain = self && !has_compiled_child(self);
    /* Of the stable ABI's calls, this alone makes neither a bound method nor a tuple. */
    if (is_plain && method->input_count <= FEW_INPUTS)
        return PyObject_CallMethodObjArgs(instance, method->name, inputs[0], inputs[1], inputs[2], inputs[3],
                                          NULL);
    PyObject *function = is_plain ? PyObject_GetAttr(instance, method->name)
                         : self
                             ? PyObject_CallMethod(shared.hooks, "overridden", "OO", instance, method->name)
                             : PyObject_CallMethod(shared.hooks, "static_function", "NO",
                                                   type_to_python(method->declarer), method->name);
    PyObject *args = function ? tuple_of(method->input_count, share_input, (const void *)inputs) : NULL;
    PyObject *returned = args ? PyObject_Call(function, args, NULL) : NULL;
    Py_XDECREF(args);
    Py_XDECREF(function);
    return returned;
}

static bool run_method(const struct method *method, void *self, void *const args[])
{
    const size_t count = method->descriptor->count + 1U;
    struct given given[count];
    PyObject *inputs[count + FEW_INPUTS];
    memset(given, 0, sizeof given);
    memset((void *)inputs, 0, sizeof inputs);
    struct run **innermost = &running;
    struct run run = {method, args, given, *innermost};
    size_t made = 0;
    while (made < method->input_count && (inputs[made] = make_input(&run, made)))
        made++;
    *innermost = &run;
    PyObject *returned = made == method->input_count ? call_function(method, self, inputs) : NULL;
    *innermost = run.outer;
    const bool has_run = returned && store_outputs(&run, returned, inputs);
    Py_XDECREF(returned);
    while (made > 0)
        Py_DECREF(inputs[--made]);
    for (size_t i = 0; i < count; i++) {
        if (given[i].came || given[i].made) {
            sidl__array_deleteRef(given[i].came);
            sidl__array_deleteRef(given[i].made);
        }
    }
    return has_run;
}

void throw_from(struct visit *visit, sidl_BaseInterface *ex)
{
    PyObject *error = take_error();
    if (!throw_error(error, ex)) {
        Py_DECREF(error);
        error = take_error();
    }
    if (is_interrupt(error))
        end_wait_with(visit, error);
    else
        Py_DECREF(error);
}

void dispatch(void *self, const struct sidl_method *descriptor, void *const args[], sidl_BaseInterface *ex)
{
    struct visit visit;
    if (!enter_python(&visit)) {
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException", "%s cannot run: its Python program has ended.",
                   descriptor->name);
        return;
    }
    PyObject *earlier = PyErr_Occurred() ? take_error() : NULL; /* as when a release runs a destructor */
    release_buffers();
    const struct method *method =
        method_for(self ? sidl_object_type(self) : &sidl_BaseClass__type, descriptor);
    if (!method || !run_method(method, self, args))
        throw_from(&visit, ex);
    if (earlier)
        raise_instead(earlier);
    leave_python(&visit);
}

/* The index of the running method's array "u" or "load.u". */
static bool find_array(const char *name, size_t *index)
{
    const struct sidl_method *descriptor = running ? running->method->descriptor : NULL;
    const char *own = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    for (*index = 0; descriptor && *index <= descriptor->count; ++*index)
        if (is_array(&descriptor->params[*index]) && strcmp(descriptor->params[*index].name, own) == 0)
            return true;
    if (descriptor)
        PyErr_Format(PyExc_ValueError, "%s.%U has no array '%s'", running->method->declarer->name,
                     running->method->name, name);
    else
        PyErr_Format(
            PyExc_RuntimeError,
            "there is no argument '%s', as no method is running for the library. To call your own object "
            "through it, use prmi.cast.",
            name);
    return false;
}

static PyObject *part(SIDL_UNUSED PyObject *module, PyObject *args)
{
    const char *name;
    size_t index;
    if (!PyArg_ParseTuple(args, "s:part", &name) || !find_array(name, &index))
        return NULL;
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    void *found = prmi_get_part(name, &ex);
    PyObject *value = end_wait(wait, ex) ? object_to_python(found, NULL) : NULL;
    sidl_release(found);
    return value ? Py_BuildValue("Ni", value, running->method->descriptor->params[index].dimen) : NULL;
}

static bool read_bounds(PyObject *sequence, const struct sidl_param *param, int64_t bounds[])
{
    const Py_ssize_t count = PySequence_Size(sequence);
    if (count >= 0 && count != param->dimen)
        PyErr_Format(PyExc_ValueError, "'%s' has %d dimensions, not %zd", param->name, param->dimen, count);
    for (Py_ssize_t dim = 0; !PyErr_Occurred() && dim < count; dim++) {
        PyObject *item = PySequence_GetItem(sequence, dim);
        bounds[dim] = item ? PyLong_AsLongLong(item) : 0;
        Py_XDECREF(item);
    }
    return !PyErr_Occurred();
}

static PyObject *new_array(SIDL_UNUSED PyObject *module, PyObject *args)
{
    const char *name;
    PyObject *first, *last;
    size_t index;
    if (!PyArg_ParseTuple(args, "sOO:new_array", &name, &first, &last) || !find_array(name, &index))
        return NULL;
    const struct sidl_param *param = &running->method->descriptor->params[index];
    int64_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION];
    if (!read_bounds(first, param, lower) || !read_bounds(last, param, upper))
        return NULL;
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    struct sidl__array *array = prmi_new_array(name, lower, upper, &ex);
    const bool is_made = end_wait(wait, ex);
    sidl__array_deleteRef(is_made ? running->given[index].made : array);
    if (is_made)
        running->given[index].made = array;
    return is_made ? array_to_python(array, param) : NULL;
}

bool add_server(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"part", part, METH_VARARGS, NULL}, {"new_array", new_array, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
