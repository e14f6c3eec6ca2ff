/* Generates X_Skel.c, the table of a class's implementation, and X_IOR.c, which hands that to libsidl.
 *
 * The table holds the user's functions themselves, except where a wrapper is needed. From the inside out
 * these are: for hooks, for the order of arrays, and for the activation of a method with parallel arrays. */
#include <stdlib.h>
#include <string.h>

#include "sidl/compiler/emit/c/files.h"

static bool has_layout(const struct param *param)
{
    return param->type.kind == SIDL_KIND_ARRAY && param->type.ordering != ORDERING_ANY;
}

static bool has_layouts(const struct method *method)
{
    FOR_EACH (param, method->params)
        if (has_layout(param))
            return true;
    return has_layout(&method->result);
}

static bool has_parallel_arrays(const struct method *method)
{
    FOR_EACH (param, method->params)
        if (param->flags & SIDL_PARAM_PARALLEL)
            return true;
    return method->result.flags & SIDL_PARAM_PARALLEL;
}

/* The function that answers a method once the layers outside it have done their work. */
static const char *inside_layouts(struct writer *writer, const struct method *method)
{
    if (has_hooks(writer))
        return spell(writer, "%s__hooked_%s", writer->name, method->name);
    return spell(writer, "impl_%s_%s", writer->name, method->name);
}

static const char *inside_activation(struct writer *writer, const struct method *method)
{
    if (has_layouts(method))
        return spell(writer, "%s__ordered_%s", writer->name, method->name);
    return inside_layouts(writer, method);
}

static const char *outermost(struct writer *writer, const struct method *method)
{
    if (has_parallel_arrays(method))
        return spell(writer, "%s__activated_%s", writer->name, method->name);
    return inside_activation(writer, method);
}

static const char *own_thunk(struct writer *writer, const struct method *method)
{
    return spell(writer, "%s__own_%s", writer->name, method->name);
}

static void begin_wrapper(struct writer *writer, const char *name, const struct method *method)
{
    put(writer, "\n");
    put_function(writer, &(struct function){.prefix = "static ", .name = name, .method = method}, "\n{\n");
    if (has_result(method))
        put(writer, "    %s = %s;\n", declare(writer, value_type(writer, &method->result.type), "_retval"),
            zero_value(writer, &method->result.type));
}

static void put_call(struct writer *writer, const char *indent, const char *callee,
                     const struct method *method, enum form form)
{
    bool keeps_result = form == FORM_CALL && has_result(method);
    put_list(writer, spell(writer, "%s%s%s(", indent, keeps_result ? "_retval = " : "", callee),
             forwarded_arguments(writer, method, form), ");\n");
}

static const char *return_statement(const struct method *method)
{
    return has_result(method) ? "return _retval;" : "return;";
}

static void end_wrapper(struct writer *writer, const struct method *method)
{
    put(writer, "%s}\n", has_result(method) ? "    return _retval;\n" : "");
}

static const char *address_of(struct writer *writer, const struct method *method, const struct param *param)
{
    return param == &method->result ? "&_retval" : glue_name(writer, param->name);
}

static void put_discard(struct writer *writer, const struct method *method, const struct param *param)
{
    static const char *const kinds[SIDL_KIND_RARRAY + 1] = {[SIDL_KIND_STRING] = "STRING",
                                                            [SIDL_KIND_OBJECT] = "OBJECT",
                                                            [SIDL_KIND_STRUCT] = "STRUCT",
                                                            [SIDL_KIND_ARRAY] = "ARRAY"};
    const struct type *type = &param->type;
    if (param->mode != SIDL_MODE_OUT || !kinds[type->kind])
        return;
    put(writer, "        sidl_discard(SIDL_KIND_%s, %s, %s);\n", kinds[type->kind],
        type->kind == SIDL_KIND_STRUCT ? spell(writer, "&%s__type", type->symbol->c_name) : "NULL",
        address_of(writer, method, param));
}

/* After an exception the caller takes no results, so a wrapper that raises one must release them. */
static void put_discards(struct writer *writer, const struct method *method)
{
    size_t start = writer->text.length;
    put(writer, "    if (*_ex) {\n");
    size_t opened = writer->text.length;
    FOR_EACH (param, method->params)
        put_discard(writer, method, param);
    put_discard(writer, method, &method->result);
    if (writer->text.length == opened)
        writer->text.length = start;
    else
        put(writer, "    }\n");
}

static void put_hook_wrapper(struct writer *writer, const struct method *method)
{
    const char *impl = spell(writer, "impl_%s_%s", writer->name, method->name);
    begin_wrapper(writer, inside_layouts(writer, method), method);
    put(writer, "    int _hooks = SIDL_HOOKS_ON(%s);\n    if (_hooks)\n",
        is_static(method) ? spell(writer, "%s__class.static_hooks", writer->name)
                          : "((struct sidl_object *)self)->hooks");
    put_call(writer, "        ", spell(writer, "%s_pre", impl), method, FORM_SEND);
    put(writer, "    if (!*_ex)\n");
    put_call(writer, "        ", impl, method, FORM_CALL);
    put(writer, "    if (*_ex || !_hooks)\n        %s\n", return_statement(method));
    put_call(writer, "    ", spell(writer, "%s_post", impl), method, FORM_POST);
    put_discards(writer, method);
    end_wrapper(writer, method);
}

static const char *layout_arguments(struct writer *writer, const struct param *param)
{
    return spell(writer, "%d, %s, _ex", param->type.dimen, ordering_constant(param->type.ordering));
}

static void put_reorder(struct writer *writer, const struct method *method, const struct param *param)
{
    put(writer, "    sidl_reorder_array(%s, %s);\n", address_of(writer, method, param),
        layout_arguments(writer, param));
}

static void put_layouts_going_out(struct writer *writer, const struct method *method)
{
    bool has_any = has_layout(&method->result);
    FOR_EACH (param, method->params)
        has_any = has_any || (has_layout(param) && param->mode != SIDL_MODE_IN);
    if (!has_any)
        return;
    put(writer, "    if (*_ex)\n        %s\n", return_statement(method));
    FOR_EACH (param, method->params)
        if (has_layout(param) && param->mode != SIDL_MODE_IN)
            put_reorder(writer, method, param);
    if (has_layout(&method->result))
        put_reorder(writer, method, &method->result);
    put_discards(writer, method);
}

static void put_layout_wrapper(struct writer *writer, const struct method *method)
{
    begin_wrapper(writer, inside_activation(writer, method), method);
    FOR_EACH (param, method->params) {
        if (!has_layout(param))
            continue;
        const char *name = glue_name(writer, param->name);
        if (param->mode == SIDL_MODE_IN)
            put(writer, "    %s = sidl_ordered_array(%s, %s);\n", name, name,
                layout_arguments(writer, param));
        else if (param->mode == SIDL_MODE_INOUT)
            put_reorder(writer, method, param);
        else
            put(writer, "    *%s = NULL;\n", name);
    }
    put(writer, "    if (!*_ex)\n");
    put_call(writer, "        ", inside_layouts(writer, method), method, FORM_CALL);
    FOR_EACH (param, method->params)
        if (has_layout(param) && param->mode == SIDL_MODE_IN)
            put(writer, "    sidl__array_deleteRef((struct sidl__array *)%s);\n",
                glue_name(writer, param->name));
    put_layouts_going_out(writer, method);
    end_wrapper(writer, method);
}

static bool is_like_result(const struct param *param)
{
    for (int dim = 0; (param->mode & SIDL_MODE_OUT) && param->layout && dim < param->type.dimen; dim++)
        if (param->layout[dim] <= SIDL_DEAL_LIKE)
            return true;
    return false;
}

static void put_activation_wrapper(struct writer *writer, const struct method *method)
{
    bool needs_arguments = is_like_result(&method->result);
    FOR_EACH (param, method->params)
        needs_arguments |= is_like_result(param);
    if (needs_arguments) {
        put(writer, "\n");
        put_function(
            writer,
            &(struct function){.prefix = "static ", .name = outermost(writer, method), .method = method},
            "\n");
        begin_vector_body(writer, method, FORM_CALL);
    } else {
        begin_wrapper(writer, outermost(writer, method), method);
    }
    put(writer, "    struct sidl_activation _activation%s;\n", needs_arguments ? " = {.args = _args}" : "");
    put(writer, "    sidl_activation_enter(&_activation, self, &%s__type.methods[%zu]);\n", writer->name,
        method_position(writer, method));
    put_call(writer, "    ", inside_activation(writer, method), method, FORM_CALL);
    put(writer, "    sidl_activation_leave(&_activation);\n");
    end_wrapper(writer, method);
}

static int compare_methods(const void *left, const void *right)
{
    return strcmp((*(struct method *const *)left)->name, (*(struct method *const *)right)->name);
}

static void put_class(struct writer *writer, method_list methods)
{
    static const char *const stages[] = {"load", "ctor", "ctor2", "dtor"};
    const char *name = writer->name;
    put(writer, "\n");
    if (methods.count) {
        qsort((void *)methods.items, methods.count, sizeof *methods.items, compare_methods);
        put(writer, "static const struct sidl_implementation %s__functions[] = {\n", name);
        FOR_EACH (method, methods) {
            put(writer, "    {\"%s\", (sidl_function)%s},\n", method->name, outermost(writer, method));
            put(writer, "    {\"%s*\", (sidl_function)%s},\n", method->name, own_thunk(writer, method));
        }
        put(writer, "};\n");
    }
    put(writer, "struct sidl_class %s__class = {\n    .type = &%s__type,\n", name, name);
    if (methods.count)
        put(writer, "    .methods = %s__functions,\n    .method_count = %zu,\n", name, 2 * methods.count);
    if (writer->symbol->is_abstract)
        put(writer, "    .is_abstract = 1,\n");
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        put(writer, "    .%s = (sidl_function)impl_%s__%s,\n", stages[i], name, stages[i]);
    if (has_parent_table(writer->symbol))
        put(writer, "    .inherit = %s__inherit,\n", name);
    put(writer, "};\n");
}

static void emit_registration(struct writer *writer)
{
    const char *name = writer->name;
    begin_file(writer, FILE_IOR_SOURCE, "Tells libsidl of the implementation of");
    put_include(writer, writer->symbol, FILE_IOR_HEADER);
    /* gcc takes a constructor's priority only from the first declaration. */
    put(writer, "\nextern struct sidl_class %s__class;\nSIDL_AT_LOAD void %s__set_epv(void);\n", name, name);
    put(writer, "\nvoid %s__set_epv(void)\n{\n    sidl_register_class(&%s__class);\n}\n", name, name);
    end_file(writer, FILE_IOR_SOURCE);
}

void emit_skeleton(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    size_t depth = 0;
    for (const struct symbol *parent = type->parent; parent; parent = parent->parent)
        depth++;
    begin_file(writer, FILE_SKEL_SOURCE, "The table of the functions that implement");
    put_include(writer, type, FILE_STUB_HEADER);
    if (writer->is_below) {
        put(writer, "\nstruct %s__data;", writer->name);
        put_impl_prototypes(writer);
        put_super_functions(writer, spell(writer, "%s__", writer->name));
    } else {
        put_include(writer, type, FILE_IMPL_HEADER);
    }
    put(writer, "\nextern struct sidl_class %s__class;\n", writer->name);
    put(writer, "SIDL_DEFINE_DATA_FUNCTIONS(%s, %zu)\n", writer->name, depth);
    if (writer->put_bridge)
        writer->put_bridge(writer);
    if (is_by_hand(writer))
        put(writer, "SIDL_OPTIONAL_LIFE_CYCLE(%s)\n", writer->name);

    method_list implemented = {0};
    FOR_EACH (method, type->methods) {
        if (method->is_abstract)
            continue;
        LIST_ADD(writer->arena, implemented, method);
        if (writer->output->target->builtin)
            put(writer, "SIDL_OPTIONAL(impl_%s_%s)\n", writer->name, method->name);
        if (has_hooks(writer))
            put_hook_wrapper(writer, method);
        if (has_layouts(method))
            put_layout_wrapper(writer, method);
        if (has_parallel_arrays(method))
            put_activation_wrapper(writer, method);
        put_thunk(writer, method, spell(writer, "static void %s", own_thunk(writer, method)),
                  outermost(writer, method));
    }
    if (has_parent_table(type))
        put_parent_table(writer);
    put_class(writer, implemented);
    end_file(writer, FILE_SKEL_SOURCE);
    emit_registration(writer);
}
