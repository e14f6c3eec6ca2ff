/* Matches and converts a caller's arguments, and gives the answers to its arrays. */
#include "arguments.h"

#include <sidl_BaseException.h>

#include "arrays_in.h"
#include "arrays_out.h"
#include "errors.h"
#include "threads.h"
#include "values.h"

static bool refuse_name(const struct method *method, const char *what, PyObject *name)
{
    PyErr_Format(PyExc_TypeError, "%s.%U %s %R", method->declarer->name, method->name, what, name);
    return false;
}

static bool match_keywords(const struct method *method, PyObject *kwargs, PyObject *values[], PyObject **out)
{
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(kwargs, &position, &name, &value);) {
        Py_ssize_t input = 0;
        while (input < method->input_count &&
               PyUnicode_Compare(name, PyTuple_GetItem(method->keywords, input)) != 0)
            input++;
        if (input < method->input_count && values[input])
            return refuse_name(method, "got two values for the argument", name);
        if (input < method->input_count)
            values[input] = value;
        else if (out && PyUnicode_CompareWithASCIIString(name, "out") == 0)
            *out = value == Py_None ? NULL : value;
        else
            return refuse_name(method, "takes no argument", name);
    }
    return true;
}

bool match_arguments(const struct method *method, const struct given_arguments *given, PyObject *values[],
                     PyObject **out)
{
    const Py_ssize_t count = Py_SIZE(given->tuple) - given->first;
    if (count > method->input_count) {
        PyErr_Format(PyExc_TypeError, "%s.%U takes the arguments %R, but got %zd%s", method->declarer->name,
                     method->name, method->keywords, count,
                     count <= method->descriptor->count
                         ? ". Leave out extents and out values; out={name: array} fills an array of yours"
                         : "");
        return false;
    }
    for (Py_ssize_t i = 0; i < method->input_count; i++)
        values[i] = i < count ? PyTuple_GetItem(given->tuple, given->first + i) : NULL;
    if (given->keywords && !match_keywords(method, given->keywords, values, out))
        return false;
    for (Py_ssize_t i = count; i < method->input_count; i++)
        if (!values[i])
            return refuse_name(method, "lacks the argument", PyTuple_GetItem(method->keywords, i));
    return true;
}

bool open_arguments(struct arguments *arguments, const struct method *method, bool copies)
{
    sidl_BaseInterface ex = NULL;
    arguments->method = method;
    arguments->targets = NULL;
    arguments->keep = NULL;
    arguments->copies = copies;
    if (!sidl_frame_open(&arguments->frame, method->descriptor, &ex))
        raise_thrown(ex);
    return !ex;
}

/* The array stays the target's. */
static struct sidl__array *read_target(struct arguments *arguments, size_t index, PyObject *value)
{
    const struct sidl_method *descriptor = arguments->method->descriptor;
    if (!arguments->targets &&
        !(arguments->targets = PyMem_Calloc(descriptor->count + 1U, sizeof(struct target))))
        return (void *)PyErr_NoMemory();
    struct array_terms terms = {.is_written = true, .has_any_rank = arguments->method->has_any_rank};
    struct sidl__array *array = array_from_python(&descriptor->params[index], value, &terms);
    if (array)
        arguments->targets[index] =
            (struct target){Py_NewRef(without_indices(value)), array, terms.is_copy, terms.has_indices};
    return array;
}

static bool raise_type_error(const struct method *method, sidl_BaseInterface thrown)
{
    sidl_BaseInterface ignored = NULL;
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &ignored);
    if (note && !sidl_type_is(sidl_object_type(thrown), "sidl.MemAllocException"))
        PyErr_Format(PyExc_TypeError, "%s.%s", method->declarer->name, note);
    else
        PyErr_NoMemory();
    free(note);
    sidl_release(ignored);
    sidl_release(thrown);
    return false;
}

static bool fill_array(struct arguments *arguments, size_t index, PyObject *value, sidl_BaseInterface *ex)
{
    const struct sidl_param *param = &arguments->method->descriptor->params[index];
    if (value == Py_None && param->kind == SIDL_KIND_ARRAY)
        return true;
    if (param->kind == SIDL_KIND_RARRAY && without_indices(value) != value) {
        PyErr_SetString(PyExc_TypeError, "an rarray starts at 0, so give it a part in place of prmi.at");
        return false;
    }
    struct sidl__array *array;
    if (param->mode == SIDL_MODE_IN)
        array = array_from_python(param, value,
                                  &(struct array_terms){.has_any_rank = arguments->method->has_any_rank});
    else
        sidl__array_addRef(array = read_target(arguments, index, value));
    if (array && param->kind == SIDL_KIND_RARRAY)
        sidl_frame_set_rarray(&arguments->frame, index, array, ex);
    else if (array)
        *(struct sidl__array **)arguments->frame.args[index] = array;
    return array != NULL;
}

static bool fill_place(struct arguments *arguments, PyObject *name, PyObject *value)
{
    const struct method *method = arguments->method;
    for (size_t i = 0; PyUnicode_Check(name) && i < method->output_count; i++) {
        const struct sidl_param *param = &method->descriptor->params[method->outputs[i]];
        PyObject *keyword = python_name(param->name);
        const bool is_named = keyword && PyUnicode_Compare(name, keyword) == 0;
        Py_XDECREF(keyword);
        if (is_named && param->mode == SIDL_MODE_OUT && is_array(param))
            return read_target(arguments, method->outputs[i], value) ||
                   blame("%s.%U, out[%R]", method->declarer->name, method->name, name);
    }
    return refuse_name(method, "has no out array", name);
}

static bool fill_places(struct arguments *arguments, PyObject *out)
{
    if (!PyDict_Check(out))
        return expected("a dict of names and arrays", out) ||
               blame("%s.%U, argument 'out'", arguments->method->declarer->name, arguments->method->name);
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(out, &position, &name, &value);)
        if (!fill_place(arguments, name, value))
            return false;
    return true;
}

bool fill_arguments(struct arguments *arguments, PyObject *const values[], PyObject *out)
{
    const struct method *method = arguments->method;
    sidl_BaseInterface ex = NULL;
    for (Py_ssize_t i = 0; i < method->input_count && !ex; i++) {
        const size_t index = method->inputs[i];
        const struct sidl_param *param = &method->descriptor->params[index];
        if (!(is_array(param)
                  ? fill_array(arguments, index, values[i], &ex)
                  : value_from_python(param, values[i], arguments->frame.args[index], &arguments->keep)))
            return blame("%s.%U, argument %R", method->declarer->name, method->name,
                         PyTuple_GetItem(method->keywords, i));
        if (arguments->copies && !detach_arrays(param, arguments->frame.args[index]))
            return false;
    }
    if (!ex)
        sidl_frame_check(&arguments->frame, &ex);
    return ex ? raise_type_error(method, ex) : !out || fill_places(arguments, out);
}

void drop_inputs(struct arguments *arguments)
{
    const struct sidl_method *descriptor = arguments->method->descriptor;
    for (size_t i = 0; i < descriptor->count; i++) {
        const struct sidl_param *param = &descriptor->params[i];
        if (param->mode == SIDL_MODE_IN && param->kind == SIDL_KIND_RARRAY)
            sidl_discard(SIDL_KIND_ARRAY, NULL, (void *)&arguments->frame.rarrays[i]);
        else if (param->mode == SIDL_MODE_IN)
            sidl_discard(param->kind, param->type, arguments->frame.args[i]);
    }
    release_buffers();
}

/* An inout array that is not parallel has none, since the method may give it other lengths. */
const struct prmi_place *find_places(const struct arguments *arguments, bool is_receiving,
                                     struct prmi_place places[])
{
    const struct sidl_method *descriptor = arguments->method->descriptor;
    bool has_any = false;
    for (size_t i = 0; arguments->targets && i <= descriptor->count; i++) {
        const struct sidl_param *param = &descriptor->params[i];
        const struct target *target = &arguments->targets[i];
        const bool is_out = param->mode == SIDL_MODE_OUT;
        const bool comes_back =
            is_receiving && param->kind == SIDL_KIND_ARRAY && param->flags & SIDL_PARAM_PARALLEL;
        places[i] =
            (struct prmi_place){is_out || comes_back ? target->array : NULL, is_out && target->has_indices};
        has_any |= places[i].array != NULL;
    }
    return has_any ? places : NULL;
}

PyObject *output_of(const struct arguments *arguments, size_t index)
{
    const struct sidl_param *param = &arguments->method->descriptor->params[index];
    void *storage = arguments->frame.args[index];
    const struct target *target = arguments->targets ? &arguments->targets[index] : NULL;
    if (!target || !target->value)
        return arguments->copies && !detach_arrays(param, storage) ? NULL : value_to_python(param, storage);
    struct sidl__array *answer =
        param->kind == SIDL_KIND_RARRAY ? arguments->frame.rarrays[index] : *(struct sidl__array **)storage;
    if (!have_same_lengths(answer, target->array))
        return array_to_python(answer, param);
    const bool is_there = target->is_copy ? write_back(answer, param, target->value)
                                          : answer == target->array || copy_elements(answer, target->array);
    return is_there ? Py_NewRef(target->value) : NULL;
}

PyObject *shape_outputs(const struct method *method, PyObject *(*make)(const void *context, size_t index),
                        const void *context)
{
    if (method->output_count == 0)
        return Py_NewRef(Py_None);
    return method->output_count == 1 ? make(context, 0) : tuple_of(method->output_count, make, context);
}

static PyObject *make_output(const void *context, size_t index)
{
    const struct arguments *arguments = context;
    return output_of(arguments, arguments->method->outputs[index]);
}

PyObject *outputs_of(const struct arguments *arguments)
{
    return shape_outputs(arguments->method, make_output, arguments);
}

void close_arguments(struct arguments *arguments)
{
    struct target *targets = arguments->targets;
    arguments->targets = NULL;
    sidl_frame_close(&arguments->frame);
    for (size_t i = 0; targets && i <= arguments->method->descriptor->count; i++) {
        sidl__array_deleteRef(targets[i].array);
        Py_XDECREF(targets[i].value);
    }
    PyMem_Free(targets);
    Py_CLEAR(arguments->keep);
    release_buffers();
}
