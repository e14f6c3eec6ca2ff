/* Spells SIDL's types and methods in C++, and writes what all generated C++ files have. */
#include "sidl/compiler/emit/cxx/spelling.h"

#include <string.h>

#include "sidl/compiler/emit/cxx/names.h"

/* X_Skel.c is generated too, and its object would have the name of X_Skel.cxx's. */
const struct file_kind cxx_files[] = {
    [CXX_IMPL_HEADER] = {"_Impl.hxx", "IMPLHDRS", GROUP_IMPL, SYNTAX_CXX},
    [CXX_IMPL_SOURCE] = {"_Impl.cxx", "IMPLSRCS", GROUP_IMPL, SYNTAX_CXX},
    [CXX_TYPE_HEADER] = {"_IOR.hxx", "STUBHDRS", GROUP_STUB, SYNTAX_CXX},
    [CXX_SKELETON] = {"_Skeleton.cxx", "SKELSRCS", GROUP_SKELETON, SYNTAX_CXX},
    [CXX_HEADER] = {".hxx", "STUBHDRS", GROUP_STUB, SYNTAX_CXX},
};

/* What follows the C name in a header's guard; NULL for a source file. */
static const char *const guards[] = {
    [CXX_IMPL_HEADER] = "_Impl_hxx", [CXX_TYPE_HEADER] = "_IOR_hxx", [CXX_HEADER] = "_hxx"};

void cxx_begin_file(struct writer *writer, enum cxx_role role, const char *contents)
{
    /* A source file's first lines are the same in C. */
    begin_file(writer, cxx_files[role].group == GROUP_IMPL ? FILE_IMPL_SOURCE : FILE_STUB_SOURCE, contents);
    if (!guards[role])
        return;
    writer->text.length--;
    put(writer, "#ifndef included_%s%s\n#define included_%s%s\n\n", writer->name, guards[role], writer->name,
        guards[role]);
}

void cxx_end_file(struct writer *writer, enum cxx_role role)
{
    if (guards[role])
        end_guard(writer);
    output_write(writer->output, writer->symbol, &cxx_files[role], &writer->text);
}

void cxx_put_include(struct writer *writer, const struct symbol *symbol, enum cxx_role role)
{
    put(writer, "#include \"%s\"\n", output_include_name(writer->output, symbol, &cxx_files[role]));
}

void cxx_open_namespace(struct writer *writer)
{
    put(writer, "\nnamespace %s {\n\n", cxx_full_name(writer->arena, writer->symbol->package));
}

void cxx_close_namespace(struct writer *writer)
{
    put(writer, "\n} // namespace %s\n", cxx_full_name(writer->arena, writer->symbol->package));
}

/* Of a value that is no array, or of the elements of one. */
static const char *item_type(struct writer *writer, enum sidl_kind kind, const struct symbol *symbol)
{
    static const char *const names[] = {[SIDL_KIND_BOOL] = "bool",
                                        [SIDL_KIND_DCOMPLEX] = "std::complex<double>",
                                        [SIDL_KIND_FCOMPLEX] = "std::complex<float>",
                                        [SIDL_KIND_STRING] = "std::string"};
    if (symbol)
        return spell(writer, "%s%s", symbol->is_builtin ? "" : "::", cxx_full_name(writer->arena, symbol));
    return names[kind] ? names[kind] : basic_type(kind);
}

/* A field that is an rarray. */
static const char *container_type(struct writer *writer, const struct type *type)
{
    const char *element = item_type(writer, type->element, NULL);
    long long length = 1;
    for (int dim = 0; dim < type->dimen; dim++) {
        if (type->extents[dim].value.variable >= 0)
            return spell(writer, "std::vector<%s>", element);
        if (__builtin_mul_overflow(length, type->extents[dim].value.offset, &length))
            length = INT64_MAX;
    }
    return spell(writer, "std::array<%s, %lld>", element, length);
}

const char *cxx_value_type(struct writer *writer, const struct type *type)
{
    if (type->kind == SIDL_KIND_RARRAY)
        return container_type(writer, type);
    if (type->kind != SIDL_KIND_ARRAY)
        return item_type(writer, type->kind, type->symbol);
    if (type->element == SIDL_KIND_VOID)
        return "sidl::basearray";
    return spell(writer, "sidl::array<%s>", item_type(writer, type->element, type->symbol));
}

const char *cxx_passed_type(struct writer *writer, const struct type *type, enum sidl_mode mode,
                            enum side side)
{
    const char *constness = mode == SIDL_MODE_IN ? "const " : "";
    if (type->kind == SIDL_KIND_RARRAY)
        return spell(writer, "%s%s *", constness, item_type(writer, type->element, NULL));
    if (type->kind == SIDL_KIND_ARRAY && side == SIDE_CALLER)
        return spell(writer, "sidl::%s_array<%s>", mode_word(mode),
                     type->element == SIDL_KIND_VOID ? "" : item_type(writer, type->element, type->symbol));
    const char *value = cxx_value_type(writer, type);
    bool is_small = type->kind < SIDL_KIND_STRING || type->kind == SIDL_KIND_ENUM;
    if (mode == SIDL_MODE_IN && is_small)
        return value;
    return spell(writer, "%s%s", constness, declare(writer, value, "&"));
}

static const char *parameter(struct writer *writer, const struct param *param, enum form form, enum side side)
{
    const char *type = cxx_passed_type(writer, &param->type, form_mode(form, param), side);
    const char *name = cxx_name(writer->arena, param->name);
    return type[strlen(type) - 1] == '&' ? spell(writer, "%s%s", type, name) : declare(writer, type, name);
}

string_list cxx_parameters(struct writer *writer, const struct method *method, enum form form, enum side side)
{
    string_list parameters = {0};
    FOR_EACH (param, method->params)
        if (form_takes(form, method, param))
            add_item(writer, &parameters, parameter(writer, param, form, side));
    if (form == FORM_POST && has_result(method))
        add_item(writer, &parameters, parameter(writer, &method->result, form, side));
    return parameters;
}

string_list cxx_arguments(struct writer *writer, const struct method *method, enum form form)
{
    string_list arguments = {0};
    FOR_EACH (param, method->params)
        if (form_takes(form, method, param))
            add_item(writer, &arguments, cxx_name(writer->arena, param->name));
    return arguments;
}

const char *cxx_descriptor(struct writer *writer, const struct method *method)
{
    return spell(writer, "::%s__type.methods[%zu]", method->owner->c_name, method_position(writer, method));
}

void cxx_put_call(struct writer *writer, const struct method *method, const char *self, const char *more)
{
    const char *function = has_result(method) ? spell(writer, "return sidl::glue::call<%s>",
                                                      cxx_value_type(writer, &method->result.type))
                                              : "sidl::glue::call";
    put_list(writer, spell(writer, "    %s(%s, %s, {", function, self, cxx_descriptor(writer, method)),
             cxx_arguments(writer, method, FORM_CALL), spell(writer, "}%s);\n", more));
}

void cxx_put_member_doc(struct writer *writer, const struct method *method)
{
    struct text file = writer->text;
    writer->text = (struct text){0};
    put_method_doc(writer, method);
    for (const char *line = writer->text.data, *end; (end = strchr(line, '\n')); line = end + 1)
        text_format(&file, "    %.*s\n", (int)(end - line), line);
    text_free(&writer->text);
    writer->text = file;
}
