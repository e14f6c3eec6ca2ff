/* Lends SIDL arrays to NumPy through the buffer protocol, and remembers their lower bounds. */
#include "arrays_out.h"

#include "errors.h"
#include "values.h"

/* What a NumPy array's memory belongs to. */
struct block {
    PyObject head;
    struct sidl__array *array;
    Py_ssize_t shape[SIDL_MAX_ARRAY_DIMENSION], strides[SIDL_MAX_ARRAY_DIMENSION];
};

static PyTypeObject *block_type;
/* By the address of each NumPy array that came with lower bounds other than 0: a weak reference, and those.
 */
static PyObject *lower_bounds;

static size_t count_of(const struct sidl__array *array)
{
    size_t count = 1;
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        count *= (size_t)sidlLength(array, dim);
    return count;
}

static int get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    static char *const formats[] = {
        [sidl_bool_array] = "i",      [sidl_char_array] = "1s",
        [sidl_dcomplex_array] = "Zd", [sidl_double_array] = "d",
        [sidl_fcomplex_array] = "Zf", [sidl_float_array] = "f",
        [sidl_int_array] = "i",       [sidl_long_array] = sizeof(long) == sizeof(int64_t) ? "l" : "q",
        [sidl_opaque_array] = "L"};
    static max_align_t nothing;
    struct block *block = (struct block *)self;
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES) {
        view->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "a SIDL array has strides");
        return -1;
    }
    const size_t size = sidl_array_element_size(block->array->d_type), count = count_of(block->array);
    *view = (Py_buffer){.buf = count ? sidl_array_first(block->array) : &nothing,
                        .obj = Py_NewRef(self),
                        .len = (Py_ssize_t)(count * size),
                        .itemsize = (Py_ssize_t)size,
                        .ndim = block->array->d_dimen,
                        .format = formats[block->array->d_type],
                        .shape = block->shape,
                        .strides = block->strides};
    return 0;
}

static void destroy_block(PyObject *self)
{
    sidl__array_deleteRef(((struct block *)self)->array);
    free_instance(self);
}

static PyObject *numbers_to_python(struct sidl__array *array)
{
    struct block *block = new_instance(block_type);
    if (!block)
        return NULL;
    block->array = sidl__array_smartCopy(array);
    for (int32_t dim = 0; block->array && dim < array->d_dimen; dim++) {
        block->shape[dim] = sidlLength(array, dim);
        block->strides[dim] =
            sidlStride(block->array, dim) * (Py_ssize_t)sidl_array_element_size(array->d_type);
    }
    PyObject *numbers =
        block->array ? PyObject_CallFunctionObjArgs(shared.asarray, block, NULL) : PyErr_NoMemory();
    Py_DECREF(&block->head);
    if (!numbers || array->d_type != sidl_bool_array)
        return numbers;
    PyObject *truths = PyObject_CallMethod(numbers, "astype", "s", "bool");
    Py_DECREF(numbers);
    return truths;
}

static PyObject *make_length(const void *array, size_t dim)
{
    return PyLong_FromLong(sidlLength(array, dim));
}

static PyObject *make_lower(const void *array, size_t dim)
{
    return PyLong_FromLong(sidlLower(array, dim));
}

/* The element at that position in column-major order. */
static void *const *pointer_at(const struct sidl__array *array, size_t position)
{
    ptrdiff_t offset = 0;
    for (int32_t dim = 0; dim < array->d_dimen; dim++) {
        offset += (ptrdiff_t)(position % (size_t)sidlLength(array, dim)) * sidlStride(array, dim);
        position /= (size_t)sidlLength(array, dim);
    }
    return (void *const *)sidl_array_first(array) + offset;
}

static PyObject *references_to_python(const struct sidl__array *array, const struct sidl_type *type)
{
    const struct sidl_param element = {.kind = (uint8_t)array->d_type, .type = type};
    const size_t count = count_of(array);
    PyObject *flat = PyObject_CallMethod(shared.numpy, "empty", "ns", (Py_ssize_t)count, "O");
    for (size_t i = 0; flat && i < count; i++) {
        PyObject *item = value_to_python(&element, (const void *)pointer_at(array, i));
        if (!item || PySequence_SetItem(flat, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(flat);
        Py_XDECREF(item);
    }
    PyObject *shape = flat ? tuple_of((size_t)array->d_dimen, make_length, array) : NULL;
    PyObject *shaped = shape ? PyObject_CallMethod(shared.numpy, "reshape", "OOs", flat, shape, "F") : NULL;
    Py_XDECREF(shape);
    Py_XDECREF(flat);
    return shaped;
}

static PyObject *forget_bounds(PyObject *address, SIDL_UNUSED PyObject *reference)
{
    return PyDict_DelItem(lower_bounds, address) < 0 ? NULL : Py_NewRef(Py_None);
}

static bool remember_bounds(PyObject *value, const struct sidl__array *array)
{
    static const int32_t zeros[SIDL_MAX_ARRAY_DIMENSION];
    static PyMethodDef forget = {"forget_bounds", forget_bounds, METH_O, NULL};
    if (memcmp(array->d_lower, zeros, (size_t)array->d_dimen * sizeof *zeros) == 0)
        return true;
    PyObject *address = PyLong_FromVoidPtr(value);
    PyObject *callback = address ? PyCFunction_NewEx(&forget, address, NULL) : NULL;
    PyObject *entry = callback ? Py_BuildValue("NN", PyWeakref_NewRef(value, callback),
                                               tuple_of((size_t)array->d_dimen, make_lower, array))
                               : NULL;
    const bool is_stored = entry && PyDict_SetItem(lower_bounds, address, entry) == 0;
    Py_XDECREF(entry);
    Py_XDECREF(callback);
    Py_XDECREF(address);
    return is_stored;
}

static PyObject *lower(SIDL_UNUSED PyObject *module, PyObject *value)
{
    PyObject *entry = find_at(lower_bounds, value);
    return Py_NewRef(entry ? PyTuple_GetItem(entry, 1) : Py_None);
}

static PyObject *empty_array(const struct sidl_param *param)
{
    static const int32_t first[SIDL_MAX_ARRAY_DIMENSION], last[] = {-1, -1, -1, -1, -1, -1, -1};
    struct sidl__array *array = sidl_array_create(sidl_param_array_type(param), param->dimen, first, last, 0);
    PyObject *value = array ? numbers_to_python(array) : PyErr_NoMemory();
    sidl__array_deleteRef(array);
    return value;
}

PyObject *array_to_python(struct sidl__array *array, const struct sidl_param *param)
{
    if (!array)
        return param && param->flags & SIDL_PARAM_PARALLEL ? empty_array(param) : Py_NewRef(Py_None);
    PyObject *value = array->d_type < sidl_string_array
                          ? numbers_to_python(array)
                          : references_to_python(array, param ? param->type : NULL);
    if (value && !remember_bounds(value, array))
        Py_CLEAR(value);
    return value;
}

static struct sidl__array *view_rarray(const struct sidl_param *param, void *elements, void *const extents[])
{
    sidl_BaseInterface ex = NULL;
    struct sidl__array *view = sidl_rarray_view(param, elements, extents, &ex);
    if (ex)
        raise_thrown(ex);
    return view;
}

PyObject *rarray_to_python(const struct sidl_param *param, void *elements, void *const extents[])
{
    struct sidl__array *view = view_rarray(param, elements, extents);
    PyObject *value = view ? numbers_to_python(view) : NULL;
    sidl__array_deleteRef(view);
    return value;
}

bool copy_to_rarray(const struct sidl__array *from, const struct sidl_param *param, void *elements,
                    void *const extents[])
{
    struct sidl__array *view = view_rarray(param, elements, extents);
    if (view)
        sidl_array_copy(from, view);
    sidl__array_deleteRef(view);
    return view != NULL;
}

bool have_same_lengths(const struct sidl__array *one, const struct sidl__array *other)
{
    bool are_same = one && other && one->d_type == other->d_type && one->d_dimen == other->d_dimen;
    for (int32_t dim = 0; are_same && dim < one->d_dimen; dim++)
        are_same = sidlLength(one, dim) == sidlLength(other, dim);
    return are_same;
}

bool copy_elements(struct sidl__array *from, struct sidl__array *to)
{
    struct sidl__array *aligned = sidl_array_alias(from, to->d_lower);
    const bool is_copied = aligned && sidl_array_copy(aligned, to);
    sidl__array_deleteRef(aligned);
    return is_copied || PyErr_NoMemory();
}

bool add_arrays_out(PyObject *module)
{
    static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_block), SLOT(bf_getbuffer, get_buffer), {0}};
    static PyType_Spec spec = {"prmi._core.Block", sizeof(struct block), 0, FINAL_TYPE, slots};
    static PyMethodDef functions[] = {{"lower", lower, METH_O, NULL}, {0}};
    return (lower_bounds = PyDict_New()) && add_type(module, &spec, &block_type) &&
           PyModule_AddFunctions(module, functions) == 0;
}
