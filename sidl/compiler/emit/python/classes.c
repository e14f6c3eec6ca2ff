/* Writes the Python class of each SIDL type. _typing.pyi says why methods are declared twice. */
#include "sidl/compiler/emit/c/spelling.h"
#include "sidl/compiler/emit/python/annotations.h"
#include "sidl/compiler/emit/python/names.h"

#include <stdlib.h>
#include <string.h>

#define INDENT "    "

typedef const char *annotator(struct stub *stub, const struct type *type);

static void add_parameter(struct stub *stub, string_list *list, const struct param *param,
                          const char *annotation)
{
    LIST_ADD(stub->arena, *list,
             arena_format(stub->arena, "%s: %s", python_name(stub->arena, param->name), annotation));
}

static bool is_input(const struct param *param)
{
    return (param->mode & SIDL_MODE_IN) && !(param->flags & SIDL_PARAM_EXTENT);
}

static param_list outputs_of(struct stub *stub, const struct method *method)
{
    param_list outputs = {0};
    if (has_result(method))
        LIST_ADD(stub->arena, outputs, (struct param *)&method->result);
    FOR_EACH (param, method->params)
        if (param->mode & SIDL_MODE_OUT)
            LIST_ADD(stub->arena, outputs, param);
    return outputs;
}

static const char *result_annotation(struct stub *stub, param_list outputs, annotator *annotate)
{
    if (outputs.count <= 1)
        return outputs.count ? annotate(stub, &outputs.items[0]->type) : "None";
    struct text text = {0};
    for (size_t i = 0; i < outputs.count; i++)
        text_format(&text, "%s%s", i ? ", " : "", annotate(stub, &outputs.items[i]->type));
    const char *tuple = arena_format(stub->arena, "_b.tuple[%s]", text.data);
    text_free(&text);
    return tuple;
}

static void put_def(struct stub *stub, const char *name, string_list parameters, const char *result,
                    const char *doc)
{
    put_items(stub, INDENT, arena_format(stub->arena, "def %s(", python_name(stub->arena, name)), parameters,
              arena_format(stub->arena, ") -> %s:%s", result, doc ? "" : " ..."));
    put_docstring(stub, INDENT INDENT, doc);
}

static string_list begin_method(struct stub *stub, const struct method *method)
{
    string_list parameters = {0};
    if (is_static(method))
        text_add(&stub->text, INDENT "@_b.staticmethod\n");
    else
        LIST_ADD(stub->arena, parameters, "self");
    return parameters;
}

/* JAX runs such a method on arrays of its own, to find its twin. */
static bool may_be_traced(const struct method *method, const struct param *param)
{
    const enum sidl_kind kind = param->type.kind >= SIDL_KIND_ARRAY ? param->type.element : param->type.kind;
    if (kind < SIDL_KIND_DCOMPLEX || kind > SIDL_KIND_FLOAT)
        return false;
    FOR_EACH (attribute, method->attributes)
        if (strcmp(attribute->key, "tangent") == 0)
            return true;
    return false;
}

static bool may_answer_in_place(param_list outputs)
{
    FOR_EACH (output, outputs)
        if (output->mode != SIDL_MODE_INOUT || output->type.kind < SIDL_KIND_ARRAY)
            return false;
    return outputs.count > 0;
}

static void put_served_method(struct stub *stub, const struct method *method)
{
    string_list parameters = begin_method(stub, method);
    FOR_EACH (param, method->params)
        if (is_input(param))
            add_parameter(stub, &parameters, param,
                          may_be_traced(method, param) ? "_t.Unchecked"
                                                       : received_annotation(stub, &param->type));
    if (parameters.count > !is_static(method))
        LIST_ADD(stub->arena, parameters, "/"); /* a server may give them other names */
    const param_list outputs = outputs_of(stub, method);
    const char *result = result_annotation(stub, outputs, given_annotation);
    const bool lacks_none = outputs.count != 1 || outputs.items[0]->type.kind == SIDL_KIND_RARRAY;
    if (may_answer_in_place(outputs) && lacks_none)
        result = arena_format(stub->arena, "%s | None", result);
    put_def(stub, method->name, parameters, result, NULL);
}

/* An input of that name hides it. */
static bool takes_out(const struct method *method, param_list outputs)
{
    FOR_EACH (param, method->params)
        if (is_input(param) && strcmp(param->name, "out") == 0)
            return false;
    FOR_EACH (output, outputs)
        if (output->mode == SIDL_MODE_OUT && output->type.kind >= SIDL_KIND_ARRAY)
            return true;
    return false;
}

/* The method's doc comment and then those of its parameters; or NULL. */
static const char *whole_doc(struct stub *stub, const struct method *method)
{
    const char *doc = method_doc(method->owner, method);
    const char *gap = "\n\n";
    FOR_EACH (param, method->params) {
        if (!param->doc)
            continue;
        doc = arena_format(stub->arena, "%s%s%s: %s", doc ? doc : "", doc ? gap : "",
                           python_name(stub->arena, param->name), param->doc);
        gap = "\n";
    }
    return doc;
}

static void put_called_method(struct stub *stub, const struct method *method)
{
    const char *decorator = method->flags & SIDL_METHOD_NONBLOCKING ? "nonblocking" : "method";
    text_format(&stub->text, INDENT "@_t.%s\n", is_static(method) ? "static" : decorator);
    string_list parameters = begin_method(stub, method);
    FOR_EACH (param, method->params)
        if (is_input(param))
            add_parameter(stub, &parameters, param, argument_annotation(stub, param));
    const param_list outputs = outputs_of(stub, method);
    if (takes_out(method, outputs)) {
        LIST_ADD(stub->arena, parameters, "*");
        LIST_ADD(stub->arena, parameters, "out: _t.Out = None");
    }
    put_def(stub, method->name, parameters, result_annotation(stub, outputs, received_annotation),
            whole_doc(stub, method));
}

/* One order for all classes, so that Python can join any two. */
static int compare_bases(const void *left, const void *right)
{
    const struct symbol *a = *(struct symbol *const *)left;
    const struct symbol *b = *(struct symbol *const *)right;
    if (a->kind != b->kind)
        return a->kind == SYMBOL_CLASS ? -1 : 1;
    if (a->ancestors.count != b->ancestors.count)
        return a->ancestors.count > b->ancestors.count ? -1 : 1;
    return strcmp(a->name, b->name);
}

static string_list bases_of(struct stub *stub, const struct symbol *type)
{
    symbol_list ancestors = {0};
    FOR_EACH (ancestor, type->ancestors)
        LIST_ADD(stub->arena, ancestors, ancestor);
    if (ancestors.count > 1)
        qsort((void *)ancestors.items, ancestors.count, sizeof *ancestors.items, compare_bases);
    string_list bases = {0};
    FOR_EACH (ancestor, ancestors)
        LIST_ADD(stub->arena, bases, type_reference(stub, ancestor));
    if (!bases.count)
        LIST_ADD(stub->arena, bases, "_prmi.Object");
    if (strcmp(type->name, "sidl.BaseException") == 0)
        LIST_ADD(stub->arena, bases, "_prmi.Error");
    return bases;
}

static void begin_class(struct stub *stub, const char *name, string_list bases, const char *doc,
                        bool has_members)
{
    put_items(stub, "", arena_format(stub->arena, "class %s(", name), bases,
              doc || has_members ? "):" : "): ...");
    put_docstring(stub, INDENT, doc);
    if (doc && has_members)
        text_add(&stub->text, "\n");
}

static string_list only(struct stub *stub, const char *base)
{
    string_list bases = {0};
    LIST_ADD(stub->arena, bases, base);
    return bases;
}

static bool is_first_declaration(const struct method *method)
{
    const struct slot *slot = symbol_find_slot(method->owner, method->name);
    FOR_EACH (origin, slot->origins)
        if (origin == method)
            return true;
    return false;
}

static void put_object_class(struct stub *stub, const struct symbol *type, const char *name)
{
    method_list called = {0}, served = {0};
    FOR_EACH (method, type->methods) {
        if (counts_references(method->name))
            continue;
        LIST_ADD(stub->arena, called, method);
        if (is_first_declaration(method))
            LIST_ADD(stub->arena, served, method);
    }
    string_list bases = bases_of(stub, type);
    if (served.count) {
        const char *private_name = arena_format(stub->arena, "_%s_as_served", name);
        begin_class(stub, private_name, bases, NULL, true);
        FOR_EACH (method, served)
            put_served_method(stub, method);
        text_add(&stub->text, "\n");
        bases = only(stub, private_name);
    }
    begin_class(stub, name, bases, type->doc, called.count);
    FOR_EACH (method, called)
        put_called_method(stub, method);
}

static void put_enum(struct stub *stub, const struct symbol *type, const char *name)
{
    begin_class(stub, name, only(stub, "_enum.IntEnum"), type->doc, type->enumerators.count);
    FOR_EACH (enumerator, type->enumerators) {
        text_format(&stub->text, INDENT "%s = %d\n", python_enumerator(stub->arena, enumerator->name),
                    enumerator->value);
        put_docstring(stub, INDENT, enumerator->doc);
    }
}

static void put_struct(struct stub *stub, const struct symbol *type, const char *name)
{
    text_format(&stub->text, "@_dataclasses.dataclass\nclass %s:\n", name);
    put_docstring(stub, INDENT, type->doc);
    text_add(&stub->text, type->doc ? "\n" : "");
    string_list parameters = only(stub, "self");
    FOR_EACH (field, type->fields) {
        /* None, or a list, may be assigned to these. */
        const bool takes_more = field->type.kind == SIDL_KIND_OBJECT || field->type.kind >= SIDL_KIND_ARRAY;
        text_format(&stub->text, INDENT "%s: %s%s\n", python_name(stub->arena, field->name),
                    received_annotation(stub, &field->type), takes_more ? " | _t.Unchecked" : "");
        put_docstring(stub, INDENT, field->doc);
        add_parameter(stub, &parameters, field, given_annotation(stub, &field->type));
    }
    put_def(stub, "__init__", parameters, "None", NULL);
}

void put_python_class(struct stub *stub, const struct symbol *type)
{
    const char *name = python_name(stub->arena, type->short_name);
    if (type->kind == SYMBOL_ENUM)
        put_enum(stub, type, name);
    else if (type->kind == SYMBOL_STRUCT)
        put_struct(stub, type, name);
    else
        put_object_class(stub, type, name);
}
