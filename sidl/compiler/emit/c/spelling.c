/* Spells SIDL's types, parameters and methods in C. */
#include "sidl/compiler/emit/c/spelling.h"

#include <stdlib.h>
#include <string.h>

bool is_static(const struct method *method)
{
    return method->flags & SIDL_METHOD_STATIC;
}

bool has_result(const struct method *method)
{
    return method->result.type.kind != SIDL_KIND_VOID;
}

static bool sizes_inout_rarray(const struct method *method, const struct param *extent)
{
    FOR_EACH (param, method->params) {
        if (param->type.kind != SIDL_KIND_RARRAY || param->mode != SIDL_MODE_INOUT)
            continue;
        for (int dim = 0; dim < param->type.dimen; dim++) {
            int32_t variable = param->type.extents[dim].value.variable;
            if (variable >= 0 && method->params.items[variable] == extent)
                return true;
        }
    }
    return false;
}

bool counts_references(const char *name)
{
    return strcmp(name, "addRef") == 0 || strcmp(name, "deleteRef") == 0;
}

bool form_takes(enum form form, const struct method *method, const struct param *param)
{
    if (form == FORM_SEND)
        return param->mode != SIDL_MODE_OUT;
    if (form == FORM_RECEIVE)
        return param->mode != SIDL_MODE_IN ||
               ((param->flags & SIDL_PARAM_EXTENT) && sizes_inout_rarray(method, param));
    return true;
}

enum sidl_mode form_mode(enum form form, const struct param *param)
{
    return form == FORM_SEND || form == FORM_POST ? SIDL_MODE_IN : param->mode;
}

static int compare_words(const void *word, const void *entry)
{
    return strcmp(word, *(const char *const *)entry);
}

#define IS_AMONG(word, sorted)                                                                               \
    (bsearch(word, sorted, sizeof(sorted) / sizeof *(sorted), sizeof *(sorted), compare_words) != NULL)

/* Names that mean something else in every generated file. */
static bool is_taken_in_c(const char *name)
{
    static const char *const words[] = {"FALSE",     "NULL",  "TRUE",  "asm",  "int32_t",
                                        "int64_t",   "i386",  "linux", "unix", "sidl_BaseInterface",
                                        "sidl_bool", "typeof"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (name[0] == words[i][0] && strcmp(name, words[i]) == 0)
            return true;
    return false;
}

/* C++'s keywords, and the macros of the C library that are likely names. */
static bool is_taken_elsewhere(const char *name)
{
    /* clang-format off */
    static const char *const words[] = {
        "EOF", "I", "alignas", "alignof", "and", "and_eq", "bitand", "bitor", "bool", "catch", "char16_t",
        "char32_t", "char8_t", "class", "co_await", "co_return", "co_yield", "compl", "complex", "concept",
        "const_cast", "consteval", "constexpr", "constinit", "decltype", "delete", "dynamic_cast", "errno",
        "explicit", "export", "false", "friend", "mutable", "namespace", "new", "noexcept", "noreturn", "not",
        "not_eq", "nullptr", "operator", "or", "or_eq", "private", "protected", "public", "reinterpret_cast",
        "requires", "static_assert", "static_cast", "template", "this", "thread_local", "throw", "true", "try",
        "typeid", "typename", "using", "virtual", "wchar_t", "xor", "xor_eq"};
    /* clang-format on */
    return IS_AMONG(name, words);
}

const char *glue_name(struct writer *writer, const char *name)
{
    return is_taken_in_c(name) || is_taken_elsewhere(name) ? spell(writer, "%s_", name) : name;
}

const char *basic_type(enum sidl_kind kind)
{
    static const char *const names[] = {
        [SIDL_KIND_VOID] = "void",     [SIDL_KIND_BOOL] = "sidl_bool",
        [SIDL_KIND_CHAR] = "char",     [SIDL_KIND_DCOMPLEX] = "struct sidl_dcomplex",
        [SIDL_KIND_DOUBLE] = "double", [SIDL_KIND_FCOMPLEX] = "struct sidl_fcomplex",
        [SIDL_KIND_FLOAT] = "float",   [SIDL_KIND_INT] = "int32_t",
        [SIDL_KIND_LONG] = "int64_t",  [SIDL_KIND_OPAQUE] = "void *",
        [SIDL_KIND_STRING] = "char *"};
    return names[kind];
}

const char *value_type(struct writer *writer, const struct type *type)
{
    switch (type->kind) {
    case SIDL_KIND_OBJECT:
        return type->symbol->c_name;
    case SIDL_KIND_ENUM:
        return spell(writer, "enum %s__enum", type->symbol->c_name);
    case SIDL_KIND_STRUCT:
        return spell(writer, "struct %s__data", type->symbol->c_name);
    case SIDL_KIND_RARRAY:
        return pointer_to(writer, basic_type(type->element));
    case SIDL_KIND_ARRAY:
        if (type->symbol)
            return spell(writer, "struct %s__array *", type->symbol->c_name);
        if (type->element == SIDL_KIND_VOID)
            return "struct sidl__array *";
        return spell(writer, "struct sidl_%s__array *", kind_word(type->element));
    default:
        return basic_type(type->kind);
    }
}

const char *passed_type(struct writer *writer, const struct type *type, enum sidl_mode mode)
{
    const char *value = value_type(writer, type);
    if (type->kind == SIDL_KIND_RARRAY)
        return value;
    if (mode != SIDL_MODE_IN)
        return pointer_to(writer, value);
    if (type->kind == SIDL_KIND_STRUCT)
        return spell(writer, "const %s *", value);
    return type->kind == SIDL_KIND_STRING ? "const char *" : value;
}

const char *pointer_to(struct writer *writer, const char *c_type)
{
    return declare(writer, c_type, "*");
}

const char *declare(struct writer *writer, const char *c_type, const char *name)
{
    return spell(writer, "%s%s%s", c_type, c_type[strlen(c_type) - 1] == '*' ? "" : " ", name);
}

const char *zero_value(struct writer *writer, const struct type *type)
{
    switch (type->kind) {
    case SIDL_KIND_FCOMPLEX:
    case SIDL_KIND_DCOMPLEX:
    case SIDL_KIND_STRUCT:
        return spell(writer, "(%s){0}", value_type(writer, type));
    case SIDL_KIND_ENUM:
        return spell(writer, "(%s)0", value_type(writer, type));
    case SIDL_KIND_OPAQUE:
    case SIDL_KIND_STRING:
    case SIDL_KIND_OBJECT:
    case SIDL_KIND_ARRAY:
        return "NULL";
    default:
        return "0";
    }
}

const char *parameter_name(struct writer *writer, const struct function *function, const struct param *param)
{
    if (function->has_users_names && !is_taken_in_c(param->name))
        return param->name;
    return glue_name(writer, param->name);
}

void put_function(struct writer *writer, const struct function *function, const char *tail)
{
    const struct method *method = function->method;
    string_list parameters = {0};
    if (!is_static(method))
        add_item(writer, &parameters, declare(writer, writer->name, "self"));
    if (function->form == FORM_RECEIVE)
        add_item(writer, &parameters, "sidl_rmi_Ticket _ticket");
    FOR_EACH (param, method->params) {
        if (!form_takes(function->form, method, param))
            continue;
        const char *type = passed_type(writer, &param->type, form_mode(function->form, param));
        add_item(writer, &parameters, declare(writer, type, parameter_name(writer, function, param)));
    }
    if (function->form == FORM_POST && has_result(method))
        add_item(writer, &parameters,
                 declare(writer, passed_type(writer, &method->result.type, SIDL_MODE_IN), "_retval"));
    add_item(writer, &parameters, "sidl_BaseInterface *_ex");

    const char *result = function->result ? function->result : value_type(writer, &method->result.type);
    const char *head = spell(writer, "%s%s(", function->prefix ? function->prefix : "",
                             declare(writer, result, function->name));
    put_list(writer, head, parameters, spell(writer, ")%s", tail));
}

string_list forwarded_arguments(struct writer *writer, const struct method *method, enum form form)
{
    string_list arguments = {0};
    if (!is_static(method))
        add_item(writer, &arguments, "self");
    FOR_EACH (param, method->params) {
        if (!form_takes(form, method, param))
            continue;
        bool is_always_pointer = param->type.kind == SIDL_KIND_STRUCT || param->type.kind == SIDL_KIND_RARRAY;
        const char *name = glue_name(writer, param->name);
        bool is_read = form_mode(form, param) != param->mode && !is_always_pointer;
        add_item(writer, &arguments, is_read ? spell(writer, "*%s", name) : name);
    }
    if (form == FORM_POST && has_result(method))
        add_item(writer, &arguments, method->result.type.kind == SIDL_KIND_STRUCT ? "&_retval" : "_retval");
    add_item(writer, &arguments, "_ex");
    return arguments;
}

void put_forwarding_body(struct writer *writer, const struct method *method, const char *callee)
{
    put(writer, "{\n");
    put_list(writer, spell(writer, "    %s%s(", has_result(method) ? "return " : "", callee),
             forwarded_arguments(writer, method, FORM_CALL), ");\n}\n");
}

void put_stub_body(struct writer *writer, const struct method *method)
{
    put_forwarding_body(writer, method,
                        spell(writer, "%s(%s_%s, %s, %zu)",
                              is_static(method) ? "SIDL_STATIC" : "SIDL_VIRTUAL", writer->name, method->name,
                              method->owner->c_name, method_position(writer, method)));
}

/* What SIDL says before a parameter's name, its mode aside. */
static void add_sidl_type(struct writer *writer, struct text *text, const struct param *param)
{
    if (param->flags & SIDL_PARAM_PARALLEL)
        text_add(text, "parallel ");
    if (reduction_of(param))
        text_format(text, "reduce[%s] ", reduction_of(param));
    text_format(text, "%s ", type_spelling(writer->arena, &param->type));
}

static void add_sidl_declaration(struct writer *writer, struct text *text, const struct method *method)
{
    text_add(text, modifier_words(method->flags & ~(unsigned)SIDL_METHOD_RELAXED).text);
    add_sidl_type(writer, text, &method->result);
    text_format(text, "%s(", method->name);
    size_t line_start = text->length;
    FOR_EACH (param, method->params) {
        bool is_long = text->length - line_start > 56;
        if (param != method->params.items[0])
            text_add(text, is_long ? ",\n    " : ", ");
        line_start = is_long ? text->length : line_start;
        text_format(text, "%s%s ", param->flags & SIDL_PARAM_COPY ? "copy " : "", mode_word(param->mode));
        add_sidl_type(writer, text, param);
        text_add(text, param->name);
        for (int dim = 0; param->type.kind == SIDL_KIND_RARRAY && dim < param->type.dimen; dim++)
            text_format(text, "%s%s%s", dim ? ", " : "(", param->type.extents[dim].text,
                        dim + 1 == param->type.dimen ? ")" : "");
    }
    text_add(text, ")");
    FOR_EACH (thrown, method->throws)
        text_format(text, "%s%s", thrown == method->throws.items[0] ? " throws " : ", ",
                    thrown->symbol->name);
}

const char *method_comment(struct writer *writer, const struct method *method)
{
    struct text doc = {0};
    const char *written = method_doc(writer->symbol, method);
    if (written && *written)
        text_format(&doc, "%s\n\n", written);
    add_sidl_declaration(writer, &doc, method);
    FOR_EACH (param, method->params)
        if (param->doc && *param->doc)
            text_format(&doc, "\n@param %s %s", param->name, param->doc);
    const char *comment = arena_copy(writer->arena, doc.data, doc.length);
    text_free(&doc);
    return comment;
}

void put_method_doc(struct writer *writer, const struct method *method)
{
    put_doc(writer, "", method_comment(writer, method));
}

const char *ordering_constant(enum ordering ordering)
{
    return ordering == ORDERING_ROW_MAJOR ? "sidl_row_major_order" : "sidl_column_major_order";
}
