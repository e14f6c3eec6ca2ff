/* Generates a class's ways to the methods that it overrides.
 *
 * Our Impl files call through the parent's views. Those that Babel wrote expect a table, struct P__epv, in
 * which enums are 64-bit integers, and an rarray with its extents is one array. */
#include <inttypes.h>

#include "sidl/compiler/emit/c/files.h"

static bool overrides(const struct symbol *type)
{
    FOR_EACH (slot, type->slots)
        if (slot->overridden && slot->method->owner == type)
            return true;
    return false;
}

/* The parent's version of a method; `stub` names a function of the same type. */
static const char *inherited_function(struct writer *writer, const char *stub, const struct method *method)
{
    return spell(writer, "SIDL_INHERITED(%s, %s, %s, %zu)", stub, writer->name, method->owner->c_name,
                 method_position(writer, method));
}

void put_super_functions(struct writer *writer, const char *name_prefix)
{
    if (!overrides(writer->symbol))
        return;
    put(writer, "\n/* The parent's versions of the methods that this class overrides. */\n");
    put(writer, "extern struct sidl_class %s__class;\n", writer->name);
    FOR_EACH (slot, writer->symbol->slots) {
        const struct method *method = slot->method;
        if (!slot->overridden || method->owner != writer->symbol)
            continue;
        const char *name = spell(writer, "%ssuper_%s", name_prefix, method->name);
        const char *stub = spell(writer, "%s_%s", writer->name, method->name);
        put(writer, "\n");
        const char *prefix = writer->is_below ? NULL : "SIDL_UNUSED static ";
        put_function(writer, &(struct function){.prefix = prefix, .name = name, .method = method}, "\n");
        put_forwarding_body(writer, method, inherited_function(writer, stub, slot->overridden));
    }
}

bool has_parent_table(const struct symbol *type)
{
    return !type->is_builtin && overrides(type);
}

static const char *entry_type(struct writer *writer, const struct param *param, enum sidl_mode mode)
{
    struct type type = param->type;
    if (type.kind == SIDL_KIND_ENUM)
        type.kind = SIDL_KIND_LONG;
    if (type.kind == SIDL_KIND_RARRAY)
        type.kind = SIDL_KIND_ARRAY;
    return mode ? passed_type(writer, &type, mode) : value_type(writer, &type);
}

/* The head of a table's entry for the method; `declarator` is a name, or "(*name)". */
static void put_entry_head(struct writer *writer, const char *prefix, const char *declarator,
                           const struct method *method, const char *tail)
{
    string_list parameters = {0};
    add_item(writer, &parameters, declare(writer, writer->symbol->parent->c_name, "self"));
    FOR_EACH (param, method->params)
        if (!(param->flags & SIDL_PARAM_EXTENT))
            add_item(writer, &parameters,
                     declare(writer, entry_type(writer, param, param->mode), glue_name(writer, param->name)));
    add_item(writer, &parameters, "sidl_BaseInterface *_ex");
    const char *result = entry_type(writer, &method->result, 0);
    put_list(writer, spell(writer, "%s%s(", prefix, declare(writer, result, declarator)), parameters, tail);
}

void put_parent_table_type(struct writer *writer)
{
    const struct symbol *parent = writer->symbol->parent;
    put(writer, "\n/* The parent's methods, as Impl files that Babel wrote call them. */\n");
    put_include(writer, parent, FILE_IOR_HEADER);
    symbol_list used = used_types(writer, parent);
    FOR_EACH (other, used)
        put_include(writer, other, FILE_IOR_HEADER);
    put(writer, "#ifndef included_%s__epv\n#define included_%s__epv\nstruct %s__epv {\n", parent->c_name,
        parent->c_name, parent->c_name);
    FOR_EACH (slot, parent->slots)
        if (!is_static(slot->method))
            put_entry_head(writer, "    ", spell(writer, "(*f_%s)", slot->method->name), slot->method,
                           ");\n");
    put(writer, "};\n#endif\n");
}

static bool needs_adapter(const struct method *method)
{
    FOR_EACH (param, method->params)
        if (param->type.kind == SIDL_KIND_ENUM || param->type.kind == SIDL_KIND_RARRAY)
            return true;
    return method->result.type.kind == SIDL_KIND_ENUM;
}

static const char *array_of(struct writer *writer, const struct param *rarray)
{
    return spell(writer, rarray->mode == SIDL_MODE_IN ? "%s" : "*%s", glue_name(writer, rarray->name));
}

/* The value of an extent's variable, from the length of an array. A division loses some of it, so an extent
 * without one is preferred. */
static const char *recovered_extent(struct writer *writer, const struct method *method, size_t variable)
{
    const char *value = "0";
    FOR_EACH (param, method->params) {
        for (int dim = 0; param->type.kind == SIDL_KIND_RARRAY && dim < param->type.dimen; dim++) {
            const struct sidl_extent *extent = &param->type.extents[dim].value;
            if (extent->variable != (int32_t)variable || extent->scale == 0)
                continue;
            value = spell(writer, "sidlLength(%s, %d)", array_of(writer, param), dim);
            if (extent->scale != 1 || extent->offset != 0 || extent->divisor != 1)
                value = spell(writer, "SIDL_SOLVE_EXTENT(%s, %" PRId32 ", %" PRId32 ", %" PRId32 ")", value,
                              extent->scale, extent->offset, extent->divisor);
            if (extent->divisor == 1)
                return value;
        }
    }
    return value;
}

static bool is_enum_going_out(const struct param *param)
{
    return param->type.kind == SIDL_KIND_ENUM && param->mode != SIDL_MODE_IN;
}

static const char *adapted_argument(struct writer *writer, const struct method *method, size_t index)
{
    const struct param *param = method->params.items[index];
    const char *name = glue_name(writer, param->name);
    if (param->flags & SIDL_PARAM_EXTENT)
        return recovered_extent(writer, method, index);
    if (param->type.kind == SIDL_KIND_RARRAY)
        return spell(writer, "(%s)->d_firstElement", array_of(writer, param));
    if (is_enum_going_out(param))
        return spell(writer, "&_enum_%s", name);
    return param->type.kind == SIDL_KIND_ENUM
               ? spell(writer, "(%s)%s", value_type(writer, &param->type), name)
               : name;
}

static void put_adapter(struct writer *writer, const struct method *method)
{
    put(writer, "\n");
    put_entry_head(writer, "static ", spell(writer, "%s__adapter_%s", writer->name, method->name), method,
                   ")\n{\n");
    string_list arguments = {0};
    add_item(writer, &arguments, "self");
    for (size_t i = 0; i < method->params.count; i++) {
        const struct param *param = method->params.items[i];
        add_item(writer, &arguments, adapted_argument(writer, method, i));
        if (!is_enum_going_out(param))
            continue;
        const char *type = value_type(writer, &param->type);
        const char *name = glue_name(writer, param->name);
        put(writer, "    %s _enum_%s = (%s)%s;\n", type, name, type,
            param->mode == SIDL_MODE_OUT ? "0" : spell(writer, "*%s", name));
    }
    add_item(writer, &arguments, "_ex");

    const char *stub = spell(writer, "%s_%s", writer->symbol->parent->c_name, method->name);
    const char *store =
        has_result(method) ? declare(writer, entry_type(writer, &method->result, 0), "_retval = ") : "";
    put_list(writer, spell(writer, "    %s%s(", store, inherited_function(writer, stub, method)), arguments,
             ");\n");
    FOR_EACH (param, method->params)
        if (is_enum_going_out(param))
            put(writer, "    *%s = _enum_%s;\n", glue_name(writer, param->name),
                glue_name(writer, param->name));
    put(writer, "%s}\n", has_result(method) ? "    return _retval;\n" : "");
}

void put_parent_table(struct writer *writer)
{
    const struct symbol *parent = writer->symbol->parent;
    const char *name = writer->name;
    FOR_EACH (slot, parent->slots)
        if (!is_static(slot->method) && needs_adapter(slot->method))
            put_adapter(writer, slot->method);
    put(writer, "\n/* Only an Impl file that Babel wrote defines this. */\n");
    put(writer, "SIDL_WEAK void %s__superEPV(struct %s__epv *parent);\n", name, parent->c_name);
    put(writer, "\nstatic void %s__inherit(void)\n{\n    static struct %s__epv parent;\n", name,
        parent->c_name);
    put(writer, "    if (!%s__superEPV)\n        return;\n", name);
    FOR_EACH (slot, parent->slots) {
        const struct method *method = slot->method;
        if (is_static(method))
            continue;
        if (needs_adapter(method))
            put(writer, "    parent.f_%s = %s__adapter_%s;\n", method->name, name, method->name);
        else
            put(writer, "    SIDL_INHERIT(parent.f_%s, %s, %s, %zu);\n", method->name, name,
                method->owner->c_name, method_position(writer, method));
    }
    put(writer, "    %s__superEPV(&parent);\n}\n", name);
}
