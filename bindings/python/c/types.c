/* The classes Type and Parameter, and the reading of SIDL. */
#include "types.h"

#include <sidl_load.h>

#include "errors.h"
#include "threads.h"

struct type {
    PyObject head;
    const struct sidl_type *descriptor;
    PyObject *class;
};

static PyTypeObject *type_type, *parameter_type;
static PyObject *types; /* by descriptor */

PyObject *type_to_python(const struct sidl_type *descriptor)
{
    PyObject *known = descriptor ? find_at(types, descriptor) : Py_None;
    if (known)
        return Py_NewRef(known);
    struct type *type = new_instance(type_type);
    if (type)
        type->descriptor = descriptor;
    if (type && !store_at(types, descriptor, &type->head))
        Py_CLEAR(type);
    return (PyObject *)type;
}

int read_type(PyObject *value, void *descriptor)
{
    if (Py_TYPE(value) != type_type)
        return expected("a SIDL type", value);
    *(const struct sidl_type **)descriptor = ((struct type *)value)->descriptor;
    return true;
}

PyObject *class_of(const struct sidl_type *descriptor)
{
    struct type *type = (struct type *)type_to_python(descriptor);
    if (!type)
        return NULL;
    if (!type->class)
        type->class = PyObject_CallMethod(shared.hooks, "class_of", "O", type);
    Py_DECREF(&type->head);
    return type->class;
}

PyObject *parameter_to_python(const struct sidl_param params[], size_t index)
{
    static const char *const modes[] = {NULL, "in", "out", "inout"};
    const struct sidl_param *param = &params[index];
    const char *primal = param->flags & SIDL_PARAM_TANGENT ? params[param->primal].name : NULL;
    const Py_ssize_t layout_size = param->layout ? param->dimen * (Py_ssize_t)sizeof *param->layout : 0;
    const Py_ssize_t extents_size = param->extents ? param->dimen * (Py_ssize_t)sizeof *param->extents : 0;
    const int rest = param->flags << 16 | param->reduce << 8 | param->ordering;
    return PyObject_CallFunction(
        (PyObject *)parameter_type, "((sNsssiNzN(iy#y#)))", param->name, python_name(param->name),
        modes[param->mode], sidl_kind_word(param->kind), sidl_kind_word(param->element), param->dimen,
        PyBool_FromLong(param->flags & SIDL_PARAM_PARALLEL), primal, type_to_python(param->type), rest,
        param->layout, layout_size, param->extents, extents_size);
}

static PyObject *make_parameter(const void *params, size_t index)
{
    return parameter_to_python(params, index);
}

static PyObject *make_ancestor(const void *ancestors, size_t index)
{
    return type_to_python(((const struct sidl_type *const *)ancestors)[index]);
}

static PyObject *make_method(const void *methods, size_t index)
{
    const struct sidl_method *method = (const struct sidl_method *)methods + index;
    return Py_BuildValue("ssN", method->name, method->signature,
                         tuple_of(method->count + 1U, make_parameter, method->params));
}

static PyObject *make_rename(const void *renames, size_t index)
{
    const struct sidl_rename *rename = (const struct sidl_rename *)renames + index;
    return Py_BuildValue("sss", rename->ancestor->name, rename->name, rename->new_name);
}

static PyObject *make_enumerator(const void *enumerators, size_t index)
{
    const struct sidl_enumerator *enumerator = (const struct sidl_enumerator *)enumerators + index;
    return Py_BuildValue("si", enumerator->name, enumerator->value);
}

#define GETTER(name, value)                                                                                  \
    static PyObject *get_##name(PyObject *self, SIDL_UNUSED void *unused)                                    \
    {                                                                                                        \
        const struct sidl_type *type = ((struct type *)self)->descriptor;                                    \
        return value;                                                                                        \
    }

static const char *const categories[] = {"class", "interface", "enum", "struct"};

GETTER(name, text_or_none(type->name))
GETTER(category, text_or_none(categories[type->category]))
GETTER(attributes, Py_BuildValue("zz", type->ranks, type->grid))
GETTER(is_described, PyBool_FromLong(type->category <= SIDL_CATEGORY_INTERFACE && !type->link))
GETTER(ancestors, tuple_of(type->ancestor_count, make_ancestor, (const void *)type->ancestors))
GETTER(methods, tuple_of(type->method_count, make_method, type->methods))
GETTER(renames, tuple_of(type->rename_count, make_rename, type->renames))
GETTER(fields, tuple_of(type->field_count, make_parameter, type->fields))
GETTER(enumerators, tuple_of(type->enumerator_count, make_enumerator, type->enumerators))

static PyObject *type_named(SIDL_UNUSED PyObject *module, PyObject *args)
{
    const char *name;
    return PyArg_ParseTuple(args, "s", &name) ? type_to_python(sidl_type_by_name(name)) : NULL;
}

static PyObject *make_doc(const void *docs, size_t index)
{
    return text_or_none(docs ? ((const char *const *)docs)[index] : NULL);
}

static PyObject *make_declaration(const void *items, size_t index)
{
    const struct sidl_declaration *item = (const struct sidl_declaration *)items + index;
    const struct sidl_type *type = item->type;
    const size_t members = type ? type->method_count + type->field_count + type->enumerator_count : 0;
    return Py_BuildValue("sNNN", item->name, type_to_python(type), text_or_none(item->doc),
                         tuple_of(members, make_doc, (const void *)item->member_docs));
}

/* The paths in a tuple of bytes. They live as long as it does. */
static const char **read_paths(PyObject *tuple, size_t *count)
{
    *count = (size_t)PyTuple_Size(tuple);
    const char **paths = (const char **)PyMem_Calloc(*count + 1, sizeof *paths);
    bool is_sound = paths || PyErr_NoMemory();
    for (size_t i = 0; is_sound && i < *count; i++)
        is_sound = PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "y", &paths[i]);
    if (is_sound)
        return paths;
    PyMem_Free((void *)paths);
    return NULL;
}

static PyObject *load(SIDL_UNUSED PyObject *module, PyObject *args)
{
    PyObject *paths, *repositories;
    struct sidl_sources sources = {0};
    const struct sidl_declarations *loaded = NULL;
    if (PyArg_ParseTuple(args, "O!zO!", &PyTuple_Type, &paths, &sources.text, &PyTuple_Type, &repositories) &&
        (sources.paths = read_paths(paths, &sources.path_count)) &&
        (sources.repositories = read_paths(repositories, &sources.repository_count))) {
        sidl_BaseInterface ex = NULL;
        const struct wait wait = begin_wait();
        loaded = sidl_load(&sources, &ex);
        loaded = end_wait(wait, ex) ? loaded : NULL;
    }
    PyMem_Free((void *)sources.paths);
    PyMem_Free((void *)sources.repositories);
    return loaded ? tuple_of(loaded->count, make_declaration, loaded->items) : NULL;
}

bool add_types(PyObject *module)
{
    static PyGetSetDef members[] = {{"name", .get = get_name},
                                    {"category", .get = get_category},
                                    {"attributes", .get = get_attributes},
                                    {"is_described", .get = get_is_described},
                                    {"ancestors", .get = get_ancestors},
                                    {"methods", .get = get_methods},
                                    {"renames", .get = get_renames},
                                    {"fields", .get = get_fields},
                                    {"enumerators", .get = get_enumerators},
                                    {0}};
    static PyType_Slot slots[] = {{Py_tp_getset, members}, {0}};
    static PyType_Spec spec = {"prmi._core.Type", sizeof(struct type), 0, FINAL_TYPE, slots};
    static PyStructSequence_Field fields[] = {{.name = "name"},
                                              {.name = "keyword"},
                                              {.name = "mode"},
                                              {.name = "kind"},
                                              {.name = "element"},
                                              {.name = "dimen"},
                                              {.name = "is_parallel"},
                                              {.name = "primal"},
                                              {.name = "type"},
                                              {.name = "rest"},
                                              {0}};
    static PyStructSequence_Desc parameter = {"prmi._core.Parameter", NULL, fields,
                                              sizeof fields / sizeof *fields - 1};
    static PyMethodDef functions[] = {
        {"load", load, METH_VARARGS, NULL}, {"type_named", type_named, METH_VARARGS, NULL}, {0}};
    return (types = PyDict_New()) && (parameter_type = PyStructSequence_NewType(&parameter)) &&
           PyModule_AddType(module, parameter_type) == 0 && add_type(module, &spec, &type_type) &&
           PyModule_AddFunctions(module, functions) == 0;
}
