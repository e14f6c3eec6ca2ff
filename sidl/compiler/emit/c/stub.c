/* Generates X_Stub.c: a type's stubs and its descriptor.
 *
 * A stub jumps through the object's view. For a method that the type declares there are also a thunk, which
 * makes a call of an argument vector, and a fallback, which makes an argument vector of a call. */
#include "sidl/compiler/emit/c/files.h"

bool has_send(const struct method *method)
{
    return (method->flags & SIDL_METHOD_NONBLOCKING) && !is_static(method);
}

struct function send_function(struct writer *writer, const struct method *method)
{
    return (struct function){.name = spell(writer, "%s_%s_send", writer->name, method->name),
                             .method = method,
                             .form = FORM_SEND,
                             .result = "sidl_rmi_Ticket"};
}

struct function receive_function(struct writer *writer, const struct method *method)
{
    return (struct function){.name = spell(writer, "%s_%s_recv", writer->name, method->name),
                             .method = method,
                             .form = FORM_RECEIVE};
}

static const char *vector_entry(struct writer *writer, const struct param *param, enum sidl_mode mode)
{
    const char *name = glue_name(writer, param->name);
    if (mode != SIDL_MODE_IN && param->type.kind != SIDL_KIND_RARRAY)
        return name;
    return spell(writer, param->type.kind == SIDL_KIND_STRUCT ? "(void *)%s" : "&%s", name);
}

void begin_vector_body(struct writer *writer, const struct method *method, enum form form)
{
    bool keeps_result = has_result(method) && form != FORM_SEND;
    string_list entries = {0};
    FOR_EACH (param, method->params)
        add_item(writer, &entries,
                 form_takes(form, method, param) ? vector_entry(writer, param, form_mode(form, param))
                                                 : "NULL");
    add_item(writer, &entries, keeps_result ? "&_retval" : "NULL");
    put(writer, "{\n");
    if (keeps_result)
        put(writer, "    %s = %s;\n", declare(writer, value_type(writer, &method->result.type), "_retval"),
            zero_value(writer, &method->result.type));
    put_list(writer, "    void *_args[] = {", entries, "};\n");
}

void end_vector_body(struct writer *writer, const struct method *method)
{
    put(writer, "%s}\n", has_result(method) ? "    return _retval;\n" : "");
}

const char *descriptor_of(struct writer *writer, const struct method *method)
{
    return spell(writer, "&%s__type.methods[%zu]", method->owner->c_name, method_position(writer, method));
}

static void put_stubs(struct writer *writer, const struct method *method)
{
    const char *name = spell(writer, "%s_%s", writer->name, method->name);
    put(writer, "\n");
    put_function(writer, &(struct function){.name = name, .method = method}, "\n");
    put_stub_body(writer, method);
    if (!has_send(method))
        return;

    struct function send = send_function(writer, method);
    put(writer, "\n");
    put_function(writer, &send, "\n");
    begin_vector_body(writer, method, FORM_SEND);
    put(writer, "    return sidl_send(self, %s, _args, _ex);\n}\n\n", descriptor_of(writer, method));

    struct function receive = receive_function(writer, method);
    put_function(writer, &receive, "\n");
    begin_vector_body(writer, method, FORM_RECEIVE);
    put(writer, "    sidl_receive(self, %s, _ticket, _args, _ex);\n", descriptor_of(writer, method));
    end_vector_body(writer, method);
}

static const char *vector_argument(struct writer *writer, const struct param *param, size_t index)
{
    const char *pointer = pointer_to(writer, value_type(writer, &param->type));
    bool is_by_value = param->type.kind == SIDL_KIND_RARRAY ||
                       (param->mode == SIDL_MODE_IN && param->type.kind != SIDL_KIND_STRUCT);
    return spell(writer, "%s(%s)_args[%zu]", is_by_value ? "*" : "", pointer, index);
}

void put_thunk(struct writer *writer, const struct method *method, const char *head, const char *callee)
{
    string_list parameters = {0};
    add_item(writer, &parameters, is_static(method) ? "SIDL_UNUSED void *self" : "void *self");
    add_item(writer, &parameters,
             method->params.count || has_result(method) ? "void *const _args[]"
                                                        : "SIDL_UNUSED void *const _args[]");
    add_item(writer, &parameters, "sidl_BaseInterface *_ex");
    put(writer, "\n");
    put_list(writer, spell(writer, "%s(", head), parameters, ")\n{\n");

    string_list arguments = {0};
    if (!is_static(method))
        add_item(writer, &arguments, spell(writer, "(%s)self", writer->name));
    for (size_t i = 0; i < method->params.count; i++)
        add_item(writer, &arguments, vector_argument(writer, method->params.items[i], i));
    add_item(writer, &arguments, "_ex");
    const char *store =
        has_result(method)
            ? spell(writer, "*%s = ", vector_argument(writer, &method->result, method->params.count))
            : "";
    put_list(writer, spell(writer, "    %s%s(", store, callee), arguments, ");\n}\n");
}

static void put_fallback(struct writer *writer, const struct method *method)
{
    const char *name = spell(writer, "%s__fallback_%s", writer->name, method->name);
    put(writer, "\n");
    put_function(writer, &(struct function){.prefix = "static ", .name = name, .method = method}, "\n");
    begin_vector_body(writer, method, FORM_CALL);
    if (is_static(method)) {
        put(writer,
            "    sidl_function _loaded = sidl_call_static(&%s__type, %zu, _args, _ex);\n    if (_loaded)\n",
            writer->name, method_position(writer, method));
        put_list(writer,
                 spell(writer, "        %s((__typeof__(&%s_%s))_loaded)(",
                       has_result(method) ? "_retval = " : "", writer->name, method->name),
                 forwarded_arguments(writer, method, FORM_CALL), ");\n");
    } else {
        put(writer, "    sidl_call(self, %s, _args, _ex);\n", descriptor_of(writer, method));
    }
    end_vector_body(writer, method);
}

static void put_link(struct writer *writer)
{
    const char *name = writer->name;
    put(writer, "\nstatic const sidl_function %s__fallbacks[] = {\n", name);
    FOR_EACH (method, writer->symbol->methods)
        put(writer, "    (sidl_function)%s__fallback_%s,\n", name, method->name);
    put(writer, "    NULL,\n};\n");
    put(writer, "struct sidl_link %s__link = {.statics = %s__fallbacks, .fallbacks = %s__fallbacks};\n", name,
        name, name);
}

static void put_builtin_definitions(struct writer *writer)
{
    struct builtins has = builtins_of(writer->symbol);
    const struct {
        bool is_wanted;
        const char *macro;
    } groups[] = {
        {true, "SIDL_DEFINE_REFERENCE_FUNCTIONS"},
        {has.create, "SIDL_DEFINE_CREATE_FUNCTIONS"},
        {has.wrap, "SIDL_DEFINE_WRAP_FUNCTION"},
        {has.statics, "SIDL_DEFINE_STATIC_HOOKS_FUNCTION"},
        {has.contracts, "SIDL_DEFINE_CONTRACT_FUNCTIONS"},
        {has.contracts && has.statics, "SIDL_DEFINE_STATIC_CONTRACT_FUNCTIONS"},
        {has.parallel, "SIDL_DEFINE_PARALLEL_FUNCTIONS"},
        {has.parallel && has.create, "SIDL_DEFINE_PARALLEL_CREATE_FUNCTION"},
        {writer->symbol->kind == SYMBOL_CLASS && !writer->symbol->is_builtin, "SIDL_WANT_IMPLEMENTATION"},
    };
    put(writer, "\n");
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if (groups[i].is_wanted)
            put(writer, "%s(%s)\n", groups[i].macro, writer->name);
}

static void put_object_stubs(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    FOR_EACH (slot, type->slots)
        put_stubs(writer, slot->method);
    FOR_EACH (method, type->methods) {
        put_thunk(writer, method, spell(writer, "static void %s__thunk_%s", writer->name, method->name),
                  spell(writer, "%s_%s", writer->name, method->name));
        put_fallback(writer, method);
    }
    if (type->methods.count)
        put_method_descriptors(writer);
    put_link(writer);
    put_type_descriptor(writer);
    put_builtin_definitions(writer);
}

void emit_stub(struct writer *writer)
{
    enum symbol_kind kind = writer->symbol->kind;
    begin_file(writer, FILE_STUB_SOURCE, "The stubs and the descriptor of");
    put_include(writer, writer->symbol, FILE_STUB_HEADER);
    if (kind == SYMBOL_CLASS || kind == SYMBOL_INTERFACE)
        put_object_stubs(writer);
    else
        put_type_descriptor(writer);
    if (kind == SYMBOL_STRUCT)
        put(writer, "\nSIDL_DEFINE_STRUCT_FUNCTIONS(%s)\n", writer->name);
    end_file(writer, FILE_STUB_SOURCE);
}
