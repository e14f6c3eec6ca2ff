/* Converts scalars, enums and structs. */
#include "values.h"

#include <math.h>
#include <sidlType.h>

#include "arrays_in.h"
#include "arrays_out.h"
#include "errors.h"
#include "objects.h"
#include "types.h"

static bool is_numpy(PyObject *value, const char *class_name)
{
    PyObject *class = PyObject_GetAttrString(shared.numpy, class_name);
    const bool is = class && PyObject_IsInstance(value, class) == 1;
    Py_XDECREF(class);
    return is;
}

static bool read_integer(PyObject *value, int64_t least, int64_t most, int64_t *number)
{
    if (!PyIndex_Check(value))
        return expected("an integer", value);
    int overflow;
    *number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (*number == -1 && PyErr_Occurred())
        return false;
    if (overflow || *number < least || *number > most)
        PyErr_Format(PyExc_TypeError, "%S is not within %lld..%lld", value, (long long)least,
                     (long long)most);
    return !overflow && *number >= least && *number <= most;
}

static bool read_bool(PyObject *value, sidl_bool *truth)
{
    if (!PyBool_Check(value) && !is_numpy(value, "bool_"))
        return expected("a bool", value);
    *truth = PyObject_IsTrue(value);
    return true;
}

static bool read_char(PyObject *value, char *letter)
{
    if (PyBytes_Check(value) && PyBytes_Size(value) == 1)
        *letter = PyBytes_AsString(value)[0];
    else if (PyUnicode_Check(value) && PyUnicode_GetLength(value) == 1 &&
             PyUnicode_ReadChar(value, 0) <= 0xff)
        *letter = (char)PyUnicode_ReadChar(value, 0);
    else
        return expected("one Latin-1 character", value);
    return true;
}

/* NumPy would give the real part of a complex number, and the element of an array that has one. */
static bool is_number(PyObject *value, bool may_be_complex)
{
    if (PyFloat_Check(value) || PyLong_Check(value) || PyComplex_Check(value))
        return may_be_complex || !PyComplex_Check(value);
    PyObject *dimensions =
        PyNumber_Check(value) ? PyObject_CallMethod(shared.numpy, "ndim", "(O)", value) : NULL;
    PyObject *is_complex =
        dimensions ? PyObject_CallMethod(shared.numpy, "iscomplexobj", "(O)", value) : NULL;
    const bool is = is_complex && PyObject_Not(dimensions) && (may_be_complex || PyObject_Not(is_complex)) &&
                    !PyUnicode_Check(value) && !PyBytes_Check(value);
    Py_XDECREF(dimensions);
    Py_XDECREF(is_complex);
    return is;
}

static bool read_real(PyObject *value, double *number)
{
    if (!is_number(value, false))
        return expected("a real number", value);
    *number = PyFloat_AsDouble(value);
    return *number != -1 || !PyErr_Occurred();
}

static bool read_complex(PyObject *value, struct sidl_dcomplex *number)
{
    if (!is_number(value, true))
        return expected("a complex number", value);
    PyObject *complex = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, value, NULL);
    if (complex)
        *number = (struct sidl_dcomplex){PyComplex_RealAsDouble(complex), PyComplex_ImagAsDouble(complex)};
    Py_XDECREF(complex);
    return complex != NULL;
}

static bool narrow(double wide, float *number)
{
    *number = (float)wide;
    if (isinf(*number) && !isinf(wide))
        PyErr_SetString(PyExc_TypeError, "the number is too large for a float of 32 bits");
    return !isinf(*number) || isinf(wide);
}

static bool read_opaque(PyObject *value, void **address)
{
    if (value != Py_None && !PyIndex_Check(value))
        return expected("an address as an integer", value);
    PyObject *number = value == Py_None ? PyLong_FromLong(0) : PyNumber_Index(value);
    *address = number ? PyLong_AsVoidPtr(number) : NULL;
    Py_XDECREF(number);
    return *address || !PyErr_Occurred();
}

/* A string as C has it, from malloc. */
static char *string_from_python(PyObject *value)
{
    if (!PyUnicode_Check(value) && !expected("a str", value))
        return NULL;
    PyObject *bytes = PyUnicode_AsEncodedString(value, "utf-8", "surrogateescape");
    const char *text = bytes ? PyBytes_AsString(bytes) : NULL;
    char *copy = NULL;
    if (text && strlen(text) != (size_t)PyBytes_Size(bytes))
        PyErr_SetString(PyExc_TypeError, "a string cannot have a null character");
    else if (text && !(copy = strdup(text)))
        PyErr_NoMemory();
    Py_XDECREF(bytes);
    return copy;
}

static bool has_enumerator(const struct sidl_type *type, int64_t number)
{
    for (uint32_t i = 0; i < type->enumerator_count; i++)
        if (type->enumerators[i].value == number)
            return true;
    return false;
}

static bool read_enum(const struct sidl_type *type, PyObject *value, int64_t *number)
{
    if (!PyIndex_Check(value))
        return expected(type->name, value);
    if (!read_integer(value, INT32_MIN, INT32_MAX, number))
        return false;
    if (!has_enumerator(type, *number))
        PyErr_Format(PyExc_TypeError, "%s has no value %lld", type->name, (long long)*number);
    return has_enumerator(type, *number);
}

static void *elements_of(const struct sidl_param *rarray, void *field)
{
    return sidl_rarray_is_inline(rarray) ? field : *(void **)field;
}

/* Gives an rarray field elements of its own. */
static bool make_room(const struct sidl_param *rarray, const struct sidl__array *model, void *field,
                      PyObject **keep)
{
    Py_ssize_t size = (Py_ssize_t)sidl_array_element_size(rarray->element);
    for (int dim = 0; dim < rarray->dimen; dim++)
        size *= sidlLength(model, dim);
    *keep = *keep ? *keep : PyList_New(0);
    PyObject *memory = *keep ? PyByteArray_FromStringAndSize(NULL, size) : NULL;
    const bool is_kept = memory && PyList_Append(*keep, memory) == 0;
    if (is_kept)
        *(void **)field = PyByteArray_AsString(memory);
    Py_XDECREF(memory);
    return is_kept;
}

static bool read_rarray_field(const struct sidl_type *type, uint32_t index, PyObject *value,
                              void *const fields[], PyObject **keep)
{
    const struct sidl_param *field = &type->fields[index];
    struct sidl__array *array = rarray_from_python(field, value, fields);
    const bool is_read = array &&
                         (sidl_rarray_is_inline(field) || make_room(field, array, fields[index], keep)) &&
                         copy_to_rarray(array, field, elements_of(field, fields[index]), fields);
    sidl__array_deleteRef(array);
    return is_read;
}

static bool read_value(const struct sidl_param *param, bool is_field, PyObject *value, void *storage,
                       PyObject **keep);

static bool read_field(const struct sidl_type *type, uint32_t index, PyObject *whole, void *const fields[],
                       PyObject **keep)
{
    const struct sidl_param *field = &type->fields[index];
    PyObject *name = python_name(field->name);
    PyObject *value = name ? PyObject_GetAttr(whole, name) : NULL;
    Py_XDECREF(name);
    if (!value && PyErr_ExceptionMatches(PyExc_AttributeError)) {
        PyErr_Clear();
        return expected(type->name, whole);
    }
    const bool is_read =
        value && (field->kind == SIDL_KIND_RARRAY ? read_rarray_field(type, index, value, fields, keep)
                                                  : read_value(field, true, value, fields[index], keep));
    Py_XDECREF(value);
    return is_read || blame("field '%s'", field->name);
}

/* The rarrays come last, when their extents are known. */
static bool read_struct(const struct sidl_type *type, PyObject *value, void *storage, PyObject **keep)
{
    void *fields[type->field_count + 1];
    sidl_struct_fields(type, storage, fields);
    for (int wants_rarrays = false; wants_rarrays <= true; wants_rarrays++)
        for (uint32_t i = 0; i < type->field_count; i++)
            if ((type->fields[i].kind == SIDL_KIND_RARRAY) == wants_rarrays &&
                !read_field(type, i, value, fields, keep))
                return false;
    return true;
}

static bool read_value(const struct sidl_param *param, bool is_field, PyObject *value, void *storage,
                       PyObject **keep)
{
    int64_t integer = 0;
    struct sidl_dcomplex complex = {0};
    struct sidl_fcomplex *narrow_complex = storage;
    bool is_read;
    switch (param->kind) {
    case SIDL_KIND_BOOL:
        return read_bool(value, storage);
    case SIDL_KIND_CHAR:
        return read_char(value, storage);
    case SIDL_KIND_INT:
        is_read = read_integer(value, INT32_MIN, INT32_MAX, &integer);
        *(int32_t *)storage = (int32_t)integer;
        return is_read;
    case SIDL_KIND_LONG:
        return read_integer(value, INT64_MIN, INT64_MAX, storage);
    case SIDL_KIND_FLOAT:
        return read_real(value, &complex.real) && narrow(complex.real, storage);
    case SIDL_KIND_DOUBLE:
        return read_real(value, storage);
    case SIDL_KIND_FCOMPLEX:
        return read_complex(value, &complex) && narrow(complex.real, &narrow_complex->real) &&
               narrow(complex.imaginary, &narrow_complex->imaginary);
    case SIDL_KIND_DCOMPLEX:
        return read_complex(value, storage);
    case SIDL_KIND_OPAQUE:
        return read_opaque(value, (void **)storage);
    case SIDL_KIND_STRING:
        return value == Py_None || (*(char **)storage = string_from_python(value));
    case SIDL_KIND_OBJECT:
        return value == Py_None || (*(void **)storage = object_from_python(value, param->type));
    case SIDL_KIND_ENUM:
        is_read = read_enum(param->type, value, is_field ? storage : &integer);
        if (!is_field)
            *(int *)storage = (int)integer;
        return is_read;
    case SIDL_KIND_STRUCT:
        return read_struct(param->type, value, storage, keep);
    default:
        return value == Py_None ||
               (*(struct sidl__array **)storage = array_from_python(param, value, &(struct array_terms){0}));
    }
}

bool value_from_python(const struct sidl_param *param, PyObject *value, void *storage, PyObject **keep)
{
    return read_value(param, false, value, storage, keep);
}

/* Takes what `fresh` holds, unless it fails. */
static bool move_value(const struct sidl_param *param, void *fresh, void *storage)
{
    if (param->kind != SIDL_KIND_STRUCT) {
        sidl_discard(param->kind, param->type, storage);
        memcpy(storage, fresh, sidl_value_size(param, false));
        return true;
    }
    const struct sidl_param *grown = sidl_struct_replace(param->type, storage, fresh);
    if (grown)
        PyErr_Format(PyExc_TypeError, "field '%s': an rarray cannot grow", grown->name);
    return !grown;
}

bool replace_value(const struct sidl_param *param, PyObject *value, void *storage)
{
    void *fresh = PyMem_Calloc(1, sidl_value_size(param, false));
    if (!fresh)
        return PyErr_NoMemory();
    PyObject *keep = NULL;
    const bool is_read = read_value(param, false, value, fresh, &keep) && move_value(param, fresh, storage);
    if (!is_read)
        sidl_discard(param->kind, param->type, fresh);
    Py_XDECREF(keep);
    PyMem_Free(fresh);
    return is_read;
}

bool detach_arrays(const struct sidl_param *param, void *storage)
{
    for (uint32_t i = 0; param->kind == SIDL_KIND_STRUCT && i < param->type->field_count; i++)
        if (!detach_arrays(&param->type->fields[i], (char *)storage + param->type->fields[i].offset))
            return false;
    struct sidl__array *array = param->kind == SIDL_KIND_ARRAY ? *(struct sidl__array **)storage : NULL;
    if (!array)
        return true;
    struct sidl__array *copy = sidl_array_clone(array, sidl_general_order);
    if (!copy)
        return PyErr_NoMemory();
    *(struct sidl__array **)storage = copy;
    sidl__array_deleteRef(array);
    return true;
}

/* Compiled code may give any number. */
static PyObject *enum_to_python(const struct sidl_type *type, int64_t number)
{
    if (!has_enumerator(type, number))
        return PyLong_FromLongLong(number);
    PyObject *class = class_of(type);
    return class ? PyObject_CallFunction(class, "L", (long long)number) : NULL;
}

struct fields {
    const struct sidl_type *type;
    void *const *addresses;
};

static PyObject *make_field(const void *context, size_t index)
{
    const struct fields *fields = context;
    const struct sidl_param *field = &fields->type->fields[index];
    void *address = fields->addresses[index];
    if (field->kind == SIDL_KIND_RARRAY)
        return rarray_to_python(field, elements_of(field, address), fields->addresses);
    if (field->kind == SIDL_KIND_ENUM)
        return enum_to_python(field->type, *(const int64_t *)address);
    return value_to_python(field, address);
}

static PyObject *struct_to_python(const struct sidl_type *type, const void *storage)
{
    void *addresses[type->field_count + 1];
    sidl_struct_fields(type, storage, addresses);
    PyObject *class = class_of(type);
    PyObject *values =
        class ? tuple_of(type->field_count, make_field, &(struct fields){type, addresses}) : NULL;
    PyObject *value = values ? PyObject_CallObject(class, values) : NULL;
    Py_XDECREF(values);
    return value;
}

PyObject *value_to_python(const struct sidl_param *param, const void *storage)
{
    const struct sidl_fcomplex *narrow_complex = storage;
    const struct sidl_dcomplex *complex = storage;
    switch (param->kind) {
    case SIDL_KIND_BOOL:
        return PyBool_FromLong(*(const sidl_bool *)storage);
    case SIDL_KIND_CHAR:
        return PyUnicode_FromOrdinal(*(const unsigned char *)storage);
    case SIDL_KIND_INT:
        return PyLong_FromLong(*(const int32_t *)storage);
    case SIDL_KIND_LONG:
        return PyLong_FromLongLong(*(const int64_t *)storage);
    case SIDL_KIND_FLOAT:
        return PyFloat_FromDouble(*(const float *)storage);
    case SIDL_KIND_DOUBLE:
        return PyFloat_FromDouble(*(const double *)storage);
    case SIDL_KIND_FCOMPLEX:
        return PyComplex_FromDoubles(narrow_complex->real, narrow_complex->imaginary);
    case SIDL_KIND_DCOMPLEX:
        return PyComplex_FromDoubles(complex->real, complex->imaginary);
    case SIDL_KIND_OPAQUE:
        return PyLong_FromVoidPtr(*(void *const *)storage);
    case SIDL_KIND_STRING:
        return text_or_none(*(char *const *)storage ? *(char *const *)storage : "");
    case SIDL_KIND_OBJECT:
        return object_to_python(*(void *const *)storage, param->type);
    case SIDL_KIND_ENUM:
        return enum_to_python(param->type, *(const int *)storage);
    case SIDL_KIND_STRUCT:
        return struct_to_python(param->type, storage);
    default:
        return array_to_python(*(struct sidl__array *const *)storage, param);
    }
}
