/* Takes any buffer in place, and has NumPy turn all else into one. */
#include "arrays_in.h"

#include <structmember.h>

#include "arrays_out.h"
#include "errors.h"
#include "threads.h"
#include "types.h"
#include "values.h"

/* What prmi.at gives. */
struct at {
    PyObject head;
    PyObject *array, *lower;
};

static PyTypeObject *at_type;

/* NumPy's name for each type of array, and the letter of its kind. */
static const struct dtype {
    const char *name;
    char kind;
} dtypes[] = {[sidl_bool_array] = {"bool", 'b'},           [sidl_char_array] = {"S1", 'S'},
              [sidl_dcomplex_array] = {"complex128", 'c'}, [sidl_double_array] = {"float64", 'f'},
              [sidl_fcomplex_array] = {"complex64", 'c'},  [sidl_float_array] = {"float32", 'f'},
              [sidl_int_array] = {"int32", 'i'},           [sidl_long_array] = {"int64", 'i'},
              [sidl_opaque_array] = {"uintp", 'u'},        [sidl_string_array] = {"object", 'O'},
              [sidl_interface_array] = {"object", 'O'}};

/* One array on its way. */
struct intake {
    const struct sidl_param *param;
    struct array_terms *terms;
    int32_t type;    /* 0 for array<>, until the elements tell */
    PyObject *lower; /* of prmi.at, or NULL */
    int32_t first[SIDL_MAX_ARRAY_DIMENSION], last[SIDL_MAX_ARRAY_DIMENSION];
};

static bool refuse(const char *format, ...)
{
    if (PyErr_Occurred())
        return false;
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(PyExc_TypeError, format, arguments);
    va_end(arguments);
    return false;
}

/* Takes a result, which may be NULL. 1 if it is true, and -1 after an exception. */
static int truth_of(PyObject *result)
{
    const int truth = result ? PyObject_IsTrue(result) : -1;
    Py_XDECREF(result);
    return truth;
}

static bool find_bounds(struct intake *intake, Py_ssize_t dimen, const Py_ssize_t shape[])
{
    const int declared = intake->terms->has_any_rank ? 0 : intake->param->dimen;
    if (declared && dimen != declared)
        return refuse("expected an array of %d dimension%s, got one of %zd", declared,
                      declared == 1 ? "" : "s", dimen);
    if (dimen < 1 || dimen > SIDL_MAX_ARRAY_DIMENSION)
        return refuse("expected an array of 1 to %d dimensions, got one of %zd", SIDL_MAX_ARRAY_DIMENSION,
                      dimen);
    if (intake->lower && PyTuple_Size(intake->lower) != dimen)
        return refuse("prmi.at has the indices %R, for an array of %zd dimension%s", intake->lower, dimen,
                      dimen == 1 ? "" : "s");
    for (Py_ssize_t dim = 0; dim < dimen; dim++) {
        const int64_t first = intake->lower          ? PyLong_AsLongLong(PyTuple_GetItem(intake->lower, dim))
                              : intake->terms->lower ? intake->terms->lower[dim]
                                                     : 0;
        if (first == -1 && PyErr_Occurred())
            return false;
        if (first <= INT32_MIN || first > INT32_MAX || shape[dim] > INT32_MAX ||
            first + shape[dim] - 1 > INT32_MAX)
            return refuse(
                "an array's lengths and indices must fit in 32 bits; a part can have larger indices");
        intake->first[dim] = (int32_t)first;
        intake->last[dim] = (int32_t)(first + shape[dim] - 1);
    }
    return true;
}

/* The type of array that has just those elements, or 0. */
static int32_t type_of_format(const Py_buffer *view)
{
    const char *format = view->format ? view->format : "B";
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>'))
        format++;
    if (format[0] == 'Z' && format[1] && !format[2])
        return format[1] == 'd' ? sidl_dcomplex_array : format[1] == 'f' ? sidl_fcomplex_array : 0;
    if (strcmp(format, "1s") == 0)
        return sidl_char_array;
    if (!format[0] || format[1])
        return 0;
    if (*format == 'd' || *format == 'f')
        return *format == 'd' ? sidl_double_array : sidl_float_array;
    if (strchr("ilqn", *format))
        return view->itemsize == sizeof(int32_t) ? sidl_int_array : sidl_long_array;
    if (strchr("LQNP", *format))
        return view->itemsize == sizeof(void *) ? sidl_opaque_array : 0;
    return strchr("csbB", *format) ? sidl_char_array : 0;
}

/* For array<>, small and unsigned integers are numbers, and so are converted. */
static bool has_elements(const Py_buffer *view, int32_t wanted)
{
    const int32_t type = type_of_format(view);
    if (wanted)
        return type == wanted;
    const bool is_text = PyBytes_Check(view->obj) || (view->format && strpbrk(view->format, "cs"));
    return type && type != sidl_opaque_array && (type != sidl_char_array || is_text);
}

/* False if SIDL cannot say them. Those that lead nowhere become a dense array's. */
static bool find_strides(const Py_buffer *view, int32_t strides[])
{
    const Py_ssize_t alignment = view->itemsize < 8 ? view->itemsize : 8;
    bool fits = view->ndim <= SIDL_MAX_ARRAY_DIMENSION && (uintptr_t)view->buf % (size_t)alignment == 0;
    Py_ssize_t dense = view->itemsize;
    for (int dim = view->ndim - 1; fits && dim >= 0; dim--) {
        const Py_ssize_t step =
            view->strides && view->shape[dim] > 1 && view->len ? view->strides[dim] : dense;
        fits = step % view->itemsize == 0 && labs(step / view->itemsize) <= INT32_MAX;
        strides[dim] = (int32_t)(step / view->itemsize);
        dense = view->len && view->shape[dim] <= INT32_MAX / (dense / view->itemsize)
                    ? dense * view->shape[dim]
                    : dense;
    }
    return fits;
}

static bool check_writable(const Py_buffer *view)
{
    if (view->readonly)
        return refuse("the array is read-only, and the answer must go into it");
    for (int dim = 0; view->strides && view->len && dim < view->ndim; dim++)
        if (view->strides[dim] == 0 && view->shape[dim] > 1)
            return refuse("the array is a broadcast view, and the answer must go into it");
    return true;
}

/* NULL with no exception unless the value is a buffer of such elements, in strides that SIDL can say. */
static struct sidl__array *wrap(struct intake *intake, PyObject *value, int32_t elements)
{
    if (!PyObject_CheckBuffer(value))
        return NULL;
    struct held_buffer *held = PyMem_Malloc(sizeof *held);
    if (!held || PyObject_GetBuffer(value, &held->view, PyBUF_RECORDS_RO) < 0) {
        forget_error();
        PyMem_Free(held);
        return NULL;
    }
    const Py_buffer *view = &held->view;
    int32_t strides[SIDL_MAX_ARRAY_DIMENSION];
    struct sidl__array *array = NULL;
    if (view->ndim > 0 && has_elements(view, elements) && find_strides(view, strides) &&
        find_bounds(intake, view->ndim, view->shape) &&
        (!intake->terms->is_written || check_writable(view))) {
        array = sidl_array_wrap(intake->type ? intake->type : type_of_format(view), view->buf, view->ndim,
                                intake->first, intake->last, strides, held, give_buffer_back);
        if (!array)
            PyErr_NoMemory();
    }
    if (!array)
        give_buffer_back(held);
    return array;
}

/* A NumPy array of the value, on the same memory if the value has any. */
static PyObject *as_numpy(PyObject *value, int32_t type, bool is_written)
{
    const bool has_buffer = PyObject_CheckBuffer(value);
    if (!has_buffer && PyObject_HasAttrString(value, "__dlpack__"))
        return PyObject_CallMethod(shared.numpy, "from_dlpack", "(O)", value);
    if (is_written && !has_buffer)
        return expected("an array that the answer can go into", value), NULL;
    if (type >= sidl_string_array && !is_written)
        return PyObject_CallFunction(shared.asarray, "Os", value, "object");
    return PyObject_CallFunctionObjArgs(shared.asarray, value, NULL);
}

/* What there is to know of a NumPy array. */
struct facts {
    PyObject *array, *dtype;
    char kind;
    Py_ssize_t item_size, count, dimen, shape[SIDL_MAX_ARRAY_DIMENSION];
};

static Py_ssize_t size_attribute(PyObject *object, const char *name)
{
    PyObject *number = PyObject_GetAttrString(object, name);
    const Py_ssize_t size = number ? PyLong_AsSsize_t(number) : -1;
    Py_XDECREF(number);
    return size;
}

static bool find_facts(struct facts *facts)
{
    facts->dtype = PyObject_GetAttrString(facts->array, "dtype");
    PyObject *kind = facts->dtype ? PyObject_GetAttrString(facts->dtype, "kind") : NULL;
    PyObject *shape = kind ? PyObject_GetAttrString(facts->array, "shape") : NULL;
    if (shape) {
        facts->kind = (char)PyUnicode_ReadChar(kind, 0);
        facts->item_size = size_attribute(facts->array, "itemsize");
        facts->count = size_attribute(facts->array, "size");
        facts->dimen = PyTuple_Size(shape);
        for (Py_ssize_t dim = 0; dim < facts->dimen && dim < SIDL_MAX_ARRAY_DIMENSION; dim++)
            facts->shape[dim] = PyLong_AsSsize_t(PyTuple_GetItem(shape, dim));
    }
    Py_XDECREF(shape);
    Py_XDECREF(kind);
    return !PyErr_Occurred();
}

/* The type of an array<> with those elements. */
static int32_t nearest_type(const struct facts *facts)
{
    switch (facts->kind) {
    case 'b':
        return sidl_bool_array;
    case 'S':
        return sidl_char_array;
    case 'i':
    case 'u':
        return facts->item_size < 4 || (facts->item_size == 4 && facts->kind == 'i') ? sidl_int_array
                                                                                     : sidl_long_array;
    case 'f':
        return facts->item_size <= 4 ? sidl_float_array : sidl_double_array;
    case 'c':
        return facts->item_size <= 8 ? sidl_fcomplex_array : sidl_dcomplex_array;
    default:
        break;
    }
    PyObject *first = facts->count ? PyObject_CallMethod(facts->array, "item", "i", 0) : NULL;
    const bool has_objects = first && PyObject_HasAttrString(first, "_prmi_type");
    Py_XDECREF(first);
    return has_objects ? sidl_interface_array : sidl_string_array;
}

static bool is_integer(char kind)
{
    return kind == 'i' || kind == 'u';
}

static bool check_cast(const struct facts *facts, const struct intake *intake)
{
    const struct dtype *wanted = &dtypes[intake->type];
    if (facts->count == 0)
        return true;
    int allows = is_integer(facts->kind) && is_integer(wanted->kind);
    if (wanted->kind == 'S')
        allows = facts->item_size == 1 ? facts->kind != 'b' : facts->kind == 'U' && facts->item_size == 4;
    else if (!allows)
        allows =
            wanted->kind == 'O' || truth_of(PyObject_CallMethod(shared.numpy, "can_cast", "Oss", facts->dtype,
                                                                wanted->name, "same_kind")) > 0;
    if (!allows)
        return refuse("expected an array of %s, got one of %S", wanted->name, facts->dtype);
    if (intake->terms->is_written &&
        truth_of(PyObject_CallMethod(shared.numpy, "can_cast", "sOs", wanted->name, facts->dtype,
                                     strchr("fc", facts->kind) ? "same_kind" : "safe")) <= 0)
        return refuse("an array of %S cannot hold the answer, which is of %s", facts->dtype, wanted->name);
    return true;
}

static bool check_target(PyObject *array)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_STRIDED_RO) < 0)
        return false;
    const bool is_writable = check_writable(&view);
    PyBuffer_Release(&view);
    return is_writable;
}

/* A comparison of two dtypes rounds as the conversion did, and the way back wraps as it did. So both are
 * made. */
static bool check_integers(const struct facts *facts, PyObject *converted, const char *name)
{
    PyObject *real = PyObject_GetAttrString(converted, "real");
    int are_same =
        real ? truth_of(PyObject_CallMethod(shared.numpy, "array_equal", "OO", real, facts->array)) : -1;
    if (are_same > 0)
        are_same = truth_of(PyObject_CallMethod(shared.numpy, "array_equal", "NO",
                                                PyObject_CallMethod(real, "astype", "(O)", facts->dtype),
                                                facts->array));
    Py_XDECREF(real);
    return are_same > 0 || (are_same == 0 &&
                            refuse("the array of %S has an integer that %s cannot hold", facts->dtype, name));
}

/* For an array that is to be filled, and may hold anything until then. */
static PyObject *convert_quietly(PyObject *array, const char *name)
{
    PyObject *set = PyObject_GetAttrString(shared.numpy, "seterr");
    PyObject *before = set ? PyObject_CallFunction(set, "s", "ignore") : NULL;
    PyObject *converted = before ? PyObject_CallMethod(array, "astype", "s", name) : NULL;
    PyObject *error = take_error();
    Py_XDECREF(before ? PyObject_Call(set, shared.no_arguments, before) : NULL);
    if (error)
        raise_instead(error);
    Py_XDECREF(before);
    Py_XDECREF(set);
    return converted;
}

static struct sidl__array *convert_numbers(struct intake *intake, const struct facts *facts)
{
    const int32_t elements = intake->type == sidl_bool_array ? sidl_int_array : intake->type;
    const char *name = dtypes[elements].name;
    const bool is_scratch = intake->terms->is_written && intake->param->mode == SIDL_MODE_OUT;
    PyObject *converted = is_scratch ? convert_quietly(facts->array, name)
                                     : PyObject_CallMethod(facts->array, "astype", "s", name);
    struct sidl__array *array = NULL;
    if (converted && (is_scratch || !is_integer(facts->kind) || check_integers(facts, converted, name)) &&
        !(array = wrap(intake, converted, elements)) && !PyErr_Occurred())
        refuse("the array is too large: its strides must fit in 32 bits");
    Py_XDECREF(converted);
    return array;
}

static struct sidl__array *convert_references(struct intake *intake, const struct facts *facts)
{
    const struct sidl_param element = {.kind = (uint8_t)intake->type, .type = intake->param->type};
    PyObject *flat = PyObject_CallMethod(facts->array, "ravel", "s", "F");
    struct sidl__array *array = flat ? sidl_array_create(intake->type, (int32_t)facts->dimen, intake->first,
                                                         intake->last, sidl_column_major_order)
                                     : NULL;
    bool is_read = array || (flat && PyErr_NoMemory());
    for (Py_ssize_t i = 0; is_read && i < facts->count; i++) {
        PyObject *item = PySequence_GetItem(flat, i);
        is_read = (item &&
                   value_from_python(&element, item, (void *)((void **)sidl_array_first(array) + i), NULL)) ||
                  blame("element %zd", i);
        Py_XDECREF(item);
    }
    Py_XDECREF(flat);
    if (is_read)
        return array;
    sidl__array_deleteRef(array);
    return NULL;
}

static struct sidl__array *convert(struct intake *intake, PyObject *value, struct facts *facts)
{
    if (!find_facts(facts) || (facts->dimen == 0 && !expected("an array", value)) ||
        !find_bounds(intake, facts->dimen, facts->shape))
        return NULL;
    intake->type = intake->type ? intake->type : nearest_type(facts);
    if (!check_cast(facts, intake) || (intake->terms->is_written && !check_target(facts->array)))
        return NULL;
    intake->terms->is_copy = true;
    return intake->type < sidl_string_array ? convert_numbers(intake, facts)
                                            : convert_references(intake, facts);
}

/* Its buffer has whatever lies under the mask. */
static bool check_unmasked(PyObject *value)
{
    if ((PyObject *)Py_TYPE(value) == shared.ndarray ||
        !PyType_IsSubtype(Py_TYPE(value), (PyTypeObject *)shared.ndarray))
        return true;
    PyObject *masks = PyImport_ImportModule("numpy.ma");
    const int is_masked = masks ? truth_of(PyObject_CallMethod(masks, "is_masked", "(O)", value)) : -1;
    Py_XDECREF(masks);
    return !is_masked ||
           refuse(
               "the array has masked elements: give its filled(value), or its data and a prmi.Part(mask=)");
}

struct sidl__array *array_from_python(const struct sidl_param *param, PyObject *value,
                                      struct array_terms *terms)
{
    struct intake intake = {param, terms, sidl_param_array_type(param), NULL, {0}, {0}};
    terms->has_indices = Py_TYPE(value) == at_type;
    intake.lower = terms->has_indices ? ((struct at *)value)->lower : NULL;
    value = without_indices(value);
    struct sidl__array *array = check_unmasked(value) ? wrap(&intake, value, intake.type) : NULL;
    if (array || PyErr_Occurred())
        return array;
    struct facts facts = {.array = as_numpy(value, intake.type, terms->is_written)};
    if (facts.array && facts.array != value)
        array = wrap(&intake, facts.array, intake.type);
    if (facts.array && !array && !PyErr_Occurred())
        array = convert(&intake, value, &facts);
    Py_XDECREF(facts.dtype);
    Py_XDECREF(facts.array);
    return array;
}

struct sidl__array *rarray_from_python(const struct sidl_param *param, PyObject *value, void *const extents[])
{
    struct sidl__array *array = array_from_python(param, without_indices(value), &(struct array_terms){0});
    for (size_t dim = 0; array && dim < param->dimen; dim++) {
        const int64_t length = sidl_rarray_length(param, dim, extents);
        if (sidlLength(array, dim) == length)
            continue;
        refuse("dimension %zu has %d elements, but its extent comes to %lld", dim, sidlLength(array, dim),
               (long long)length);
        sidl__array_deleteRef(array);
        return NULL;
    }
    return array;
}

PyObject *without_indices(PyObject *value)
{
    return Py_TYPE(value) == at_type ? ((struct at *)value)->array : value;
}

bool write_back(struct sidl__array *array, const struct sidl_param *param, PyObject *value)
{
    PyObject *target = as_numpy(value, array->d_type, true);
    PyObject *done = target ? PyObject_CallMethod(shared.numpy, "copyto", "ONs", target,
                                                  array_to_python(array, param), "unsafe")
                            : NULL;
    Py_XDECREF(target);
    Py_XDECREF(done);
    return done != NULL;
}

static PyObject *new_at(PyObject *array, PyObject *lower)
{
    struct at *at = new_instance(at_type);
    if (at) {
        at->array = Py_NewRef(array);
        at->lower = Py_NewRef(lower);
    }
    return (PyObject *)at;
}

PyObject *copy_of_array(PyObject *value)
{
    PyObject *copy =
        PyObject_CallMethod(shared.numpy, "array", "(N)", as_numpy(without_indices(value), 0, false));
    if (!copy || Py_TYPE(value) != at_type)
        return copy;
    PyObject *placed = new_at(copy, ((struct at *)value)->lower);
    Py_DECREF(copy);
    return placed;
}

/* The indices are read with the array, in the call, where the other ranks hear of a wrong one. */
static PyObject *at(SIDL_UNUSED PyObject *module, PyObject *args)
{
    PyObject *array, *lower;
    if (!PyArg_ParseTuple(args, "OO:at", &array, &lower))
        return NULL;
    PyObject *indices = PySequence_Check(lower) ? PySequence_Tuple(lower) : PyTuple_Pack(1, lower);
    PyObject *placed = indices ? new_at(without_indices(array), indices) : NULL;
    Py_XDECREF(indices);
    return placed;
}

static void destroy_at(PyObject *self)
{
    Py_DECREF(((struct at *)self)->array);
    Py_DECREF(((struct at *)self)->lower);
    free_instance(self);
}

static PyObject *show_at(PyObject *self)
{
    return PyUnicode_FromFormat("prmi.at(%R, %R)", ((struct at *)self)->array, ((struct at *)self)->lower);
}

bool add_arrays_in(PyObject *module)
{
    static PyMemberDef members[] = {{"array", T_OBJECT, offsetof(struct at, array), READONLY, NULL},
                                    {"lower", T_OBJECT, offsetof(struct at, lower), READONLY, NULL},
                                    {0}};
    static PyType_Slot slots[] = {
        SLOT(tp_dealloc, destroy_at),
        SLOT(tp_repr, show_at),
        {Py_tp_members, members},
        {Py_tp_doc, "An array with the global index of its first element: see prmi.at."},
        {0}};
    static PyType_Spec spec = {"prmi.At", sizeof(struct at), 0, FINAL_TYPE, slots};
    static PyMethodDef functions[] = {
        {"at", at, METH_VARARGS,
         "at($module, array, lower, /)\n--\n\n"
         "The array as an argument or result whose first element has these global indices."},
        {0}};
    return add_type(module, &spec, &at_type) && PyModule_AddFunctions(module, functions) == 0;
}
