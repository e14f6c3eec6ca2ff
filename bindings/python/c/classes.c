/* Gives classes their implementation, defines new ones, and makes Python objects for the library. */
#include "classes.h"

#include <sidl_BaseClass.h>

#include "errors.h"
#include "method.h"
#include "objects.h"
#include "server.h"
#include "types.h"

static PyObject *implemented; /* the Types, by the link that all copies of a descriptor share */

static const void *key_of(const struct sidl_type *type)
{
    return type->link->first;
}

bool is_pythons(const struct sidl_type *type)
{
    return type->link && find_at(implemented, key_of(type));
}

/* A class's lineage of classes, from itself; NULL after the last. */
static const struct sidl_type *next_class(const struct sidl_type *type, uint32_t *position)
{
    while (*position > 0 && *position <= type->ancestor_count &&
           type->ancestors[*position - 1]->category != SIDL_CATEGORY_CLASS)
        ++*position;
    const uint32_t found = (*position)++;
    return found == 0 ? type : found <= type->ancestor_count ? type->ancestors[found - 1] : NULL;
}

static const struct sidl_type *nearest_of_pythons(const struct sidl_type *type, uint32_t *position)
{
    const struct sidl_type *class;
    while ((class = next_class(type, position)) && !is_pythons(class))
        continue;
    return class;
}

const struct sidl_type *compiled_parent(const struct sidl_type *type)
{
    uint32_t position = 0;
    const struct sidl_type *class = nearest_of_pythons(type, &position);
    while (class && is_pythons(class))
        class = next_class(type, &position);
    return class ? class : &sidl_BaseClass__type;
}

/* The instance owns the object before its __init__ runs, which may call inherited methods. */
static bool make_instance(void *self, const struct sidl_type *type)
{
    PyObject *instance = PyObject_CallMethod(shared.hooks, "allocate", "NN", type_to_python(type),
                                             type_to_python(sidl_object_type(self)));
    PyObject *done = instance && adopt_object(instance, self, key_of(type) != key_of(sidl_object_type(self)))
                         ? PyObject_CallMethod(shared.hooks, "initialize", "(O)", instance)
                         : NULL;
    Py_XDECREF(done);
    Py_XDECREF(instance);
    return done != NULL;
}

/* One instance serves all of an object's classes that Python implements. With data, it is there already. */
static void construct(void *self, const struct sidl_type *type, void **data, sidl_BaseInterface *ex)
{
    struct visit visit;
    if (*data || !enter_python(&visit))
        return;
    const struct sidl_type *nearest = nearest_of_pythons(sidl_object_type(self), &(uint32_t){0});
    if (nearest && key_of(nearest) == key_of(type) && !make_instance(self, type))
        throw_from(&visit, ex);
    leave_python(&visit);
}

static PyObject *implement(SIDL_UNUSED PyObject *module, PyObject *value)
{
    const struct sidl_type *type;
    if (!read_type(value, (void *)&type))
        return NULL;
    /* A static method comes without an object to tell its class. */
    for (uint32_t i = 0; i < type->method_count; i++)
        if (!method_for(type, &type->methods[i]))
            return NULL;
    sidl_BaseInterface ex = NULL;
    if (!is_pythons(type))
        sidl_implement(
            &(struct sidl_dynamic_class){.type = type, .dispatch = dispatch, .construct = construct}, &ex);
    if (ex)
        raise_thrown(ex);
    return !ex && (is_pythons(type) || store_at(implemented, key_of(type), value)) ? Py_NewRef(Py_None)
                                                                                   : NULL;
}

static PyObject *implementer(SIDL_UNUSED PyObject *module, PyObject *value)
{
    const struct sidl_type *type;
    if (!read_type(value, (void *)&type))
        return NULL;
    const bool is_class = type->link && type->category == SIDL_CATEGORY_CLASS;
    return text_or_none(!is_class                   ? NULL
                        : is_pythons(type)          ? "python"
                        : sidl_is_implemented(type) ? "compiled"
                                                    : NULL);
}

static bool read_ancestors(struct sidl_type *type, PyObject *ancestors)
{
    const size_t count = (size_t)PyTuple_Size(ancestors);
    const struct sidl_type **list = (const struct sidl_type **)calloc(count + 1, sizeof *list);
    size_t rename_count = 0;
    type->ancestors = list;
    for (; list && type->ancestor_count < count; rename_count += list[type->ancestor_count++]->rename_count)
        if (!read_type(PyTuple_GetItem(ancestors, type->ancestor_count), (void *)&list[type->ancestor_count]))
            return false;
    struct sidl_rename *renames = list ? calloc(rename_count + 1, sizeof *renames) : NULL;
    type->renames = renames;
    for (size_t i = 0; renames && i < count; i++)
        for (uint32_t j = 0; j < list[i]->rename_count; j++)
            renames[type->rename_count++] = list[i]->renames[j];
    return renames || PyErr_NoMemory();
}

static bool define(struct sidl_type *type, PyObject *overridden)
{
    struct sidl_method methods[PyTuple_Size(overridden) + 1];
    for (; type->method_count < PyTuple_Size(overridden); type->method_count++) {
        PyObject *value = PyTuple_GetItem(overridden, type->method_count);
        if (!method_in(value))
            return expected("a method", value);
        methods[type->method_count] = *method_in(value)->descriptor;
    }
    sidl_BaseInterface ex = NULL;
    type->methods = methods;
    sidl_define_type(type, &ex);
    if (ex)
        raise_thrown(ex);
    return !ex;
}

/* A class for a Python class that no SIDL class stands for. */
static PyObject *derive(SIDL_UNUSED PyObject *module, PyObject *args)
{
    const char *name;
    PyObject *ancestors, *overridden;
    if (!PyArg_ParseTuple(args, "sO!O!", &name, &PyTuple_Type, &ancestors, &PyTuple_Type, &overridden))
        return NULL;
    struct sidl_type *type = calloc(1, sizeof *type + strlen(name) + 1);
    if (!type)
        return PyErr_NoMemory();
    *type =
        (struct sidl_type){memcpy(type + 1, name, strlen(name) + 1), "0", .category = SIDL_CATEGORY_CLASS};
    if (read_ancestors(type, ancestors) && define(type, overridden))
        return type_to_python(type);
    free((void *)type->ancestors);
    free((void *)type->renames);
    free(type);
    return NULL;
}

bool add_classes(PyObject *module)
{
    static PyMethodDef functions[] = {{"implement", implement, METH_O, NULL},
                                      {"implementer", implementer, METH_O, NULL},
                                      {"derive", derive, METH_VARARGS, NULL},
                                      {0}};
    return (implemented = PyDict_New()) && PyModule_AddFunctions(module, functions) == 0;
}
