/* Converts each call's arguments as for a plain call, and lines them up for the markers of prmi_group_invoke.
 */
#include "group.h"

#include <prmi.h>

#include "arguments.h"
#include "arrays_in.h"
#include "errors.h"
#include "objects.h"
#include "threads.h"

/* What prmi.each gives. */
struct each {
    PyObject head;
    PyObject *values; /* a tuple */
};

struct round {
    sidl_prmi_Group group;
    const struct method *method;
    Py_ssize_t count, opened; /* of the calls */
    bool has_pythons;         /* a member that Python implements */
    struct arguments *calls;
    struct prmi_marker *markers; /* the last has no role */
};

static PyTypeObject *each_type;

static void survey_members(struct round *round, sidl_BaseInterface *ex)
{
    round->count = sidl_prmi_Group_getSize(round->group, ex);
    for (int32_t rank = 0; rank < round->count && !*ex; rank++) {
        void *member = sidl_prmi_Group_getMember(round->group, rank, ex);
        round->has_pythons |= sidl_object_owner(member) != NULL;
        sidl_release(member);
    }
}

static bool find_method(struct round *round, const char *name)
{
    sidl_BaseInterface ex = NULL;
    const struct wait wait = begin_wait();
    survey_members(round, &ex);
    const struct sidl_type *type = ex ? NULL : prmi_group_class(round->group, name, &ex);
    return end_wait(wait, ex) && (round->method = method_for(type, sidl_type_method(type, name)));
}

static bool count_calls(struct round *round, PyObject *const values[])
{
    const Py_ssize_t members = round->count;
    bool is_dealt = false;
    for (size_t i = 0; i < round->method->input_count; i++) {
        const Py_ssize_t count =
            Py_TYPE(values[i]) == each_type ? PyTuple_Size(((struct each *)values[i])->values) : -1;
        if (count >= 0 && (is_dealt ? count != round->count : count < members)) {
            PyErr_Format(PyExc_ValueError,
                         "%s.%U: prmi.each has %zd values for %R, and there are %zd calls to make",
                         round->method->declarer->name, round->method->name, count,
                         PyTuple_GetItem(round->method->keywords, (Py_ssize_t)i), round->count);
            return false;
        }
        is_dealt |= count >= 0;
        round->count = count >= 0 ? count : round->count;
    }
    return true;
}

/* An inout array that all calls share is copied for each. */
static PyObject *value_for(const struct sidl_param *param, PyObject *value, Py_ssize_t call)
{
    if (Py_TYPE(value) == each_type)
        return Py_NewRef(PyTuple_GetItem(((struct each *)value)->values, call));
    return param->mode == SIDL_MODE_INOUT && is_array(param) && value != Py_None ? copy_of_array(value)
                                                                                 : Py_NewRef(value);
}

static bool open_call(struct round *round, PyObject *const values[])
{
    const struct method *method = round->method;
    const Py_ssize_t call = round->opened++;
    PyObject *own[method->input_count + 1];
    size_t count = 0;
    bool is_open = open_arguments(&round->calls[call], method, round->has_pythons);
    while (is_open && count < method->input_count) {
        own[count] = value_for(&method->descriptor->params[method->inputs[count]], values[count], call);
        is_open = own[count++] != NULL;
    }
    is_open = is_open && fill_arguments(&round->calls[call], own, NULL);
    while (count > 0)
        Py_XDECREF(own[--count]);
    return is_open;
}

static size_t count_markers(const struct sidl_method *descriptor)
{
    return descriptor->count + (descriptor->params[descriptor->count].kind != SIDL_KIND_VOID ? 1U : 0U);
}

static bool read_operation(PyObject *word, int *operation)
{
    static const char *const words[] = {"sum", "prod", "min", "max", "and", "or"};
    for (*operation = PRMI_SUM; *operation <= PRMI_OR; ++*operation)
        if (PyUnicode_Check(word) &&
            PyUnicode_CompareWithASCIIString(word, words[*operation - PRMI_SUM]) == 0)
            return true;
    PyErr_Format(PyExc_ValueError, "reduce takes sum, prod, min, max, and or or, not %R", word);
    return false;
}

/* `reduce` is None, one word for all outputs, or a dict of words by name. */
static bool read_reductions(struct round *round, PyObject *reduce)
{
    const struct method *method = round->method;
    Py_ssize_t used = 0;
    for (size_t i = 0; reduce != Py_None && i < method->output_count; i++) {
        struct prmi_marker *marker = &round->markers[method->outputs[i]];
        PyObject *word =
            PyDict_Check(reduce)
                ? PyDict_GetItemString(reduce, method->descriptor->params[method->outputs[i]].name)
                : reduce;
        if (word && !read_operation(word, &marker->operation))
            return false;
        used += word != NULL;
    }
    if (!PyDict_Check(reduce) || used == PyDict_Size(reduce))
        return true;
    PyErr_Format(PyExc_ValueError, "%R names something that %s.%U does not give", reduce,
                 method->declarer->name, method->name);
    return false;
}

static bool mark(struct round *round)
{
    const struct sidl_method *descriptor = round->method->descriptor;
    for (size_t i = 0; i < count_markers(descriptor); i++) {
        const struct sidl_param *param = &descriptor->params[i];
        struct prmi_marker *marker = &round->markers[i];
        const int role = marker->operation            ? PRMI_ROLE_REDUCE
                         : param->mode & SIDL_MODE_IN ? PRMI_ROLE_EACH
                                                      : PRMI_ROLE_GATHER;
        *marker = prmi_marker_for(param, role, marker->operation, marker->operation ? 1 : round->count);
        marker->values = PyMem_Calloc((size_t)marker->count, marker->size);
        if (!marker->values)
            return PyErr_NoMemory();
    }
    return true;
}

static void exchange(const struct round *round, bool is_back)
{
    for (Py_ssize_t call = 0; call < round->count; call++)
        prmi_markers_exchange(round->markers, call, round->calls[call].frame.args, is_back);
}

static PyObject *make_output(const void *context, size_t output)
{
    const struct round *round = context;
    const size_t index = round->method->outputs[output];
    if (round->markers[index].role == PRMI_ROLE_REDUCE)
        return output_of(&round->calls[0], index);
    PyObject *list = PyList_New(round->count);
    for (Py_ssize_t call = 0; list && call < round->count; call++) {
        PyObject *item = output_of(&round->calls[call], index);
        if (!item || PyList_SetItem(list, call, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *run(struct round *round)
{
    sidl_BaseInterface ex = NULL;
    exchange(round, false);
    const struct wait wait = begin_wait();
    prmi_group_invoke(round->group, round->method->descriptor->name, &ex, round->markers);
    exchange(round, true);
    /* An exception without causes says that nobody was called. */
    const bool some_have_failed = prmi_cause_count(ex) > 0;
    if (end_wait(wait, ex))
        return shape_outputs(round->method, make_output, round);
    PyObject *error = take_error();
    PyObject *results = some_have_failed ? shape_outputs(round->method, make_output, round) : NULL;
    if (results)
        PyObject_SetAttrString(error, "results", results);
    Py_XDECREF(results);
    raise_instead(error);
    return NULL;
}

static PyObject *call_members(struct round *round, const struct given_arguments *given, PyObject *reduce)
{
    PyObject *values[round->method->input_count + 1];
    if (!match_arguments(round->method, given, values, NULL) || !count_calls(round, values))
        return NULL;
    round->calls = PyMem_Calloc((size_t)round->count, sizeof *round->calls);
    round->markers = PyMem_Calloc(round->method->descriptor->count + 2U, sizeof *round->markers);
    if (!round->calls || !round->markers)
        return PyErr_NoMemory();
    bool is_ready = read_reductions(round, reduce) && mark(round);
    for (size_t i = 0; is_ready && i < round->method->input_count; i++)
        if (round->markers[round->method->inputs[i]].operation && Py_TYPE(values[i]) == each_type)
            return PyErr_Format(PyExc_ValueError,
                                "an inout value that is reduced cannot come from prmi.each");
    while (is_ready && round->opened < round->count)
        is_ready = open_call(round, values);
    return is_ready ? run(round) : NULL;
}

static PyObject *group_call(SIDL_UNUSED PyObject *module, PyObject *given)
{
    PyObject *group, *args, *kwargs, *reduce;
    const char *name;
    struct round round = {0};
    if (!PyArg_ParseTuple(given, "OsO!O!O:call", &group, &name, &PyTuple_Type, &args, &PyDict_Type, &kwargs,
                          &reduce) ||
        !(round.group = object_from_python(group, &sidl_prmi_Group__type)))
        return NULL;
    PyObject *result = pass_barrier() && find_method(&round, name)
                           ? call_members(&round, &(struct given_arguments){args, 0, kwargs}, reduce)
                           : NULL;
    for (Py_ssize_t call = 0; call < round.opened; call++)
        close_arguments(&round.calls[call]);
    for (size_t i = 0; round.markers && round.markers[i].role; i++)
        PyMem_Free((void *)round.markers[i].values);
    PyMem_Free(round.markers);
    PyMem_Free(round.calls);
    sidl_release(round.group);
    return result;
}

static PyObject *each(SIDL_UNUSED PyObject *module, PyObject *values)
{
    struct each *dealt = new_instance(each_type);
    if (dealt && !(dealt->values = PySequence_Tuple(values)))
        Py_CLEAR(dealt);
    return (PyObject *)dealt;
}

static void destroy_each(PyObject *self)
{
    Py_XDECREF(((struct each *)self)->values);
    free_instance(self);
}

bool add_groups(PyObject *module)
{
    static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_each), {0}};
    static PyType_Spec spec = {"prmi._core.Each", sizeof(struct each), 0, FINAL_TYPE, slots};
    static PyMethodDef functions[] = {
        {"group_call", group_call, METH_VARARGS, NULL},
        {"each", each, METH_O, "each($module, values, /)\n--\n\nFor Group.call: call i gets values[i]."},
        {0}};
    return add_type(module, &spec, &each_type) && PyModule_AddFunctions(module, functions) == 0;
}
