/* Generates X_IOR.hxx, which defines a type, and X.hxx, which defines its member functions.
 *
 * Headers include each other in cycles. That works because X.hxx includes X_IOR.hxx before anything else, and
 * because that one includes only those of its bases or its fields. */
#include <string.h>

#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/cxx/files.h"
#include "sidl/compiler/emit/cxx/names.h"

static bool is_exception(const struct symbol *type)
{
    return symbol_is_a(type, "sidl.BaseException");
}

/* An enum's arrays and fields have 64 bits in C. */
static void put_enum(struct writer *writer)
{
    put(writer, "enum class %s : int64_t {\n", cxx_short_name(writer->arena, writer->symbol));
    FOR_EACH (enumerator, writer->symbol->enumerators) {
        put_doc(writer, "    ", enumerator->doc);
        put(writer, "    %s = %d,\n", cxx_name(writer->arena, enumerator->name), (int)enumerator->value);
    }
    put(writer, "};\n");
}

static void put_struct(struct writer *writer)
{
    string_list names = {0};
    put(writer, "struct %s {\n", cxx_short_name(writer->arena, writer->symbol));
    FOR_EACH (field, writer->symbol->fields) {
        const char *name = cxx_name(writer->arena, field->name);
        add_item(writer, &names, name);
        put_doc(writer, "    ", field->doc);
        put(writer, "    %s{};\n", declare(writer, cxx_value_type(writer, &field->type), name));
    }
    put(writer, "%s    static const ::sidl_type &_type() noexcept { return ::%s__type; }\n",
        names.count ? "\n" : "", writer->name);
    put_list(writer, "    void _fields(const sidl::glue::fields &_visit) { _visit({", names, "}); }\n};\n");
}

static const char *future_type(struct writer *writer, const struct method *method)
{
    const char *outs = "";
    FOR_EACH (param, method->params)
        if (param->mode != SIDL_MODE_IN)
            outs = spell(writer, "%s%s%s", outs, *outs ? ", " : "",
                         cxx_passed_type(writer, &param->type, param->mode, SIDE_CALLER));
    return spell(writer, "sidl::future<%s(%s)>", cxx_value_type(writer, &method->result.type), outs);
}

/* `prefix` stands before its result, and `scope` before its name. */
static void put_member_head(struct writer *writer, const struct member *member, const char *prefix,
                            const char *scope, const char *tail)
{
    const struct method *method = member->method;
    const char *result = member->form == FORM_SEND ? future_type(writer, method)
                                                   : cxx_value_type(writer, &method->result.type);
    const string_list parameters = cxx_parameters(writer, method, member->form, SIDE_CALLER);
    for (size_t i = 0; i < parameters.count; i++)
        if (member_takes_literal(member, i))
            parameters.items[i] = spell(writer, "const char *_literal%zu", i);
    put_list(
        writer,
        spell(writer, "%s%s(", prefix, declare(writer, result, spell(writer, "%s%s", scope, member->name))),
        parameters, spell(writer, ")%s%s", is_static(method) ? "" : " const", tail));
}

static symbol_list bases_of(struct writer *writer)
{
    symbol_list bases = {0};
    if (writer->symbol->parent)
        LIST_ADD(writer->arena, bases, writer->symbol->parent);
    FOR_EACH (interface, writer->symbol->interfaces) {
        bool is_repeated = false;
        FOR_EACH (base, bases)
            is_repeated |= base == interface;
        if (!is_repeated)
            LIST_ADD(writer->arena, bases, interface);
    }
    return bases;
}

static void put_class_head(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    string_list spelled = {0};
    symbol_list bases = bases_of(writer);
    FOR_EACH (base, bases)
        add_item(writer, &spelled,
                 spell(writer, "public virtual %s",
                       cxx_value_type(writer, &(struct type){.kind = SIDL_KIND_OBJECT, .symbol = base})));
    if (strcmp(type->name, "sidl.BaseException") == 0)
        add_item(writer, &spelled, "public virtual sidl::glue::exception_handle");
    if (!spelled.count)
        add_item(writer, &spelled, "public virtual sidl::StubBase");
    put_list(writer, spell(writer, "class %s : ", cxx_short_name(writer->arena, type)), spelled,
             " {\n  public:\n");
}

static void put_builtin_members(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    const char *name = cxx_short_name(writer->arena, type);
    struct builtins has = builtins_of(type);
    const struct {
        bool is_wanted;
        const char *macro;
    } groups[] = {
        {has.create, "CONCRETE"},
        {type->kind == SYMBOL_CLASS && !has.create, "ABSTRACT"},
        {has.create && is_exception(type), "EXCEPTION"},
        {has.statics, "STATICS"},
        {has.parallel, "PARALLEL"},
        {has.parallel && has.create, "PARALLEL_CONCRETE"},
    };
    put(writer, "    SIDL_CXX_HANDLE(%s, %s)\n", name, writer->name);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if (groups[i].is_wanted)
            put(writer, "    SIDL_CXX_%s(%s)\n", groups[i].macro, name);
}

static void put_class(struct writer *writer, member_list members)
{
    put_class_head(writer);
    put_builtin_members(writer);
    if (is_exception(writer->symbol) && symbol_find_slot(writer->symbol, "what"))
        put(writer, "    using ::sidl::glue::exception_handle::what;\n");
    const struct method *documented = NULL;
    FOR_EACH (member, members) {
        if (member->method != documented) {
            put(writer, "\n");
            cxx_put_member_doc(writer, documented = member->method);
        }
        put_member_head(writer, member, is_static(member->method) ? "    static " : "    ", "", ";\n");
    }
    put(writer, "};\n");
}

static void put_forward_declarations(struct writer *writer, symbol_list used)
{
    FOR_EACH (other, used) {
        if (symbol_is_a(writer->symbol, other->name))
            continue;
        const char *name = cxx_short_name(writer->arena, other);
        const char *declaration = other->kind == SYMBOL_ENUM ? spell(writer, "enum class %s : int64_t", name)
                                  : other->kind == SYMBOL_STRUCT ? spell(writer, "struct %s", name)
                                                                 : spell(writer, "class %s", name);
        put(writer, "namespace %s { %s; }\n", cxx_full_name(writer->arena, other->package), declaration);
    }
}

static void emit_type_header(struct writer *writer, member_list members, symbol_list used)
{
    const struct symbol *type = writer->symbol;
    bool is_handle = type->kind == SYMBOL_CLASS || type->kind == SYMBOL_INTERFACE;
    cxx_begin_file(writer, CXX_TYPE_HEADER, "The C++ type of");
    put(writer, "#include \"sidl_cxx_values.hxx\"\n");
    symbol_list needed = is_handle ? bases_of(writer) : used;
    FOR_EACH (other, needed)
        cxx_put_include(writer, other, CXX_TYPE_HEADER);
    if (type->kind != SYMBOL_ENUM)
        put(writer, "\nextern \"C\" const sidl_type %s__type;\n", writer->name);
    if (is_handle) {
        put(writer, "struct %s__object;\n", writer->name);
        put_forward_declarations(writer, used);
    }
    cxx_open_namespace(writer);
    put_doc(writer, "", type->doc);
    if (is_handle)
        put_class(writer, members);
    else if (type->kind == SYMBOL_STRUCT)
        put_struct(writer);
    else
        put_enum(writer);
    cxx_close_namespace(writer);
    cxx_end_file(writer, CXX_TYPE_HEADER);
}

static void put_member_definition(struct writer *writer, const struct member *member)
{
    const struct method *method = member->method;
    put(writer, "\n");
    put_member_head(writer, member, "inline ",
                    spell(writer, "%s::", cxx_full_name(writer->arena, writer->symbol)), "\n{\n");
    const string_list arguments = cxx_arguments(writer, method, member->form);
    for (size_t i = 0; i < arguments.count; i++)
        if (member_takes_literal(member, i))
            put(writer, "    const ::std::string %s(_literal%zu);\n", arguments.items[i], i);
    if (member->form == FORM_SEND)
        put_list(writer, spell(writer, "    return {this, %s, {", cxx_descriptor(writer, method)), arguments,
                 "}};\n");
    else
        cxx_put_call(writer, method, is_static(method) ? "nullptr" : "this", "");
    put(writer, "}\n");
}

/* An exception is thrown as one known type. If its class were unknown, that might be a parent class, and a
 * handler for this interface would miss it. */
static void put_implementers(struct writer *writer)
{
    const struct symbol *interface = writer->symbol;
    if (interface->kind != SYMBOL_INTERFACE || interface->is_builtin || !is_exception(interface))
        return;
    FOR_EACH (other, writer->output->model->symbols)
        if (other->kind == SYMBOL_CLASS && other->is_selected && symbol_is_a(other, interface->name))
            cxx_put_include(writer, other, CXX_HEADER);
}

static void emit_header(struct writer *writer, member_list members, symbol_list used)
{
    const struct symbol *type = writer->symbol;
    cxx_begin_file(writer, CXX_HEADER, "The C++ binding of");
    cxx_put_include(writer, type, CXX_TYPE_HEADER);
    put(writer, "\n#include \"sidl_cxx%s.hxx\"\n",
        symbol_has_method_with(type, SIDL_METHOD_NONBLOCKING) ? "_future" : "");
    FOR_EACH (other, used)
        cxx_put_include(writer, other, CXX_HEADER);
    put_implementers(writer);
    if (is_exception(type))
        put(writer,
            "\ninline sidl::glue::thrower %s__thrower(%s__type,\n        sidl::glue::throw_as<%s>);\n",
            writer->name, writer->name, cxx_full_name(writer->arena, type));
    FOR_EACH (member, members)
        put_member_definition(writer, member);
    cxx_end_file(writer, CXX_HEADER);
}

static void emit_package_header(struct writer *writer)
{
    cxx_begin_file(writer, CXX_HEADER, "All of");
    put_doc(writer, "", writer->symbol->doc);
    put(writer, "#include \"sidl_cxx.hxx\"\n");
    FOR_EACH (member, writer->symbol->members)
        put_member_include(writer, member, &cxx_files[CXX_HEADER]);
    cxx_end_file(writer, CXX_HEADER);
}

void cxx_emit_headers(struct writer *writer, struct members *members)
{
    if (writer->symbol->kind == SYMBOL_PACKAGE) {
        emit_package_header(writer);
        return;
    }
    member_list declared = members_declared(members, writer->symbol);
    symbol_list used = used_types(writer, writer->symbol);
    emit_type_header(writer, declared, used);
    emit_header(writer, declared, used);
}
