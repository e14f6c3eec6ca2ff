/* Generates X_IOR.h, which defines a type, and X.h, which declares its functions.
 *
 * Headers include each other in cycles. That works because X.h includes X_IOR.h before anything else, and
 * because the X_IOR.h of a struct includes only those of the structs that it contains. */
#include <string.h>

#include "sidl/compiler/emit/c/files.h"

struct builtins builtins_of(const struct symbol *type)
{
    bool is_concrete = type->kind == SYMBOL_CLASS && !type->is_abstract;
    return (struct builtins){
        .create = is_concrete,
        .wrap = is_concrete && strncmp(type->name, "sidl.", strlen("sidl.")) != 0,
        .contracts = !type->is_builtin && !symbol_is_a(type, "sidl.BaseException"),
        .statics = symbol_has_method_with(type, SIDL_METHOD_STATIC),
        .parallel = symbol_has_method_with(type, SIDL_METHOD_COLLECTIVE),
    };
}

/* prmi's libraries hide all that has no mark. A package within sidl.internal serves one library alone. */
static bool is_exported(const struct writer *writer)
{
    static const char hidden[] = "sidl.internal.";
    return writer->output->target->builtin &&
           strncmp(writer->symbol->package->name, hidden, strlen(hidden)) != 0;
}

static void begin_declarations(struct writer *writer)
{
    begin_extern_c(writer);
    if (is_exported(writer))
        put(writer, "#pragma GCC visibility push(default)\n");
}

static void end_declarations(struct writer *writer)
{
    if (is_exported(writer))
        put(writer, "\n#pragma GCC visibility pop");
    end_extern_c(writer);
}

static void put_enum_definition(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    put(writer, "enum %s__enum {\n", writer->name);
    FOR_EACH (enumerator, type->enumerators) {
        bool is_last = enumerator == type->enumerators.items[type->enumerators.count - 1];
        put_doc(writer, "    ", enumerator->doc);
        put(writer, "    %s_%s = %d%s\n", writer->name, enumerator->name, (int)enumerator->value,
            is_last ? "" : ",");
    }
    put(writer, "};\nstruct %s__array;\n", writer->name);
}

static const char *field_declaration(struct writer *writer, const struct type *type, const char *name)
{
    if (type->kind == SIDL_KIND_ENUM)
        return declare(writer, "int64_t", name);
    if (type->kind == SIDL_KIND_OBJECT)
        return spell(writer, "struct %s__object *%s", type->symbol->c_name, name);
    if (type->kind == SIDL_KIND_RARRAY && inline_length(type))
        return spell(writer, "%s %s[%lld]", basic_type(type->element), name, inline_length(type));
    return declare(writer, value_type(writer, type), name);
}

static void put_struct_definition(struct writer *writer)
{
    const struct function in_c = {.has_users_names = true};
    put(writer, "struct %s__data {\n", writer->name);
    FOR_EACH (field, writer->symbol->fields) {
        const char *name = parameter_name(writer, &in_c, field);
        const char *cxx_name = glue_name(writer, field->name);
        bool differs = strcmp(name, cxx_name) != 0;
        put_doc(writer, "    ", field->doc);
        if (differs)
            put(writer, "#ifdef __cplusplus\n    %s;\n#else\n",
                field_declaration(writer, &field->type, cxx_name));
        put(writer, "    %s;\n%s", field_declaration(writer, &field->type, name), differs ? "#endif\n" : "");
    }
    if (writer->symbol->fields.count == 0)
        put(writer, "    char _nothing; /* C has no empty structs */\n");
    put(writer, "};\n");
}

static void put_handle_definition(struct writer *writer)
{
    /* sidl_glue.h has that one, and C99 allows no second typedef. */
    if (strcmp(writer->symbol->name, "sidl.BaseInterface") != 0)
        put(writer, "typedef struct %s__object *%s;\n", writer->name, writer->name);
    put(writer, "struct %s__array;\nextern struct sidl_link %s__link;\n", writer->name, writer->name);
    put(writer,
        "const struct sidl_type *%s__descriptor(void); /* for languages that cannot name a C variable */\n",
        writer->name);
}

static void emit_type_definition(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    begin_file(writer, FILE_IOR_HEADER, "The C type of");
    put(writer, "#include \"sidl_glue.h\"\n#include \"sidl_header.h\"\n");
    if (type->kind == SYMBOL_STRUCT) {
        symbol_list used = used_types(writer, type);
        FOR_EACH (other, used)
            if (other->kind == SYMBOL_STRUCT || other->kind == SYMBOL_ENUM)
                put_include(writer, other, FILE_IOR_HEADER);
    }
    begin_declarations(writer);
    put(writer, "\n");
    if (type->kind == SYMBOL_ENUM || type->kind == SYMBOL_STRUCT)
        put_doc(writer, "", type->doc);
    if (type->kind == SYMBOL_ENUM)
        put_enum_definition(writer);
    else if (type->kind == SYMBOL_STRUCT)
        put_struct_definition(writer);
    else
        put_handle_definition(writer);
    put(writer, "extern const struct sidl_type %s__type;\n", writer->name);
    end_declarations(writer);
    if (has_parent_table(type))
        put_parent_table_type(writer);
    end_file(writer, FILE_IOR_HEADER);
}

/* Writes lines in which each @ stands for the type's C name. */
static void put_named(struct writer *writer, const char *lines)
{
    for (const char *at; (at = strchr(lines, '@')); lines = at + 1) {
        text_add_bytes(&writer->text, lines, (size_t)(at - lines));
        text_add(&writer->text, writer->name);
    }
    text_add(&writer->text, lines);
}

static void put_parallel_prototypes(struct writer *writer, bool create)
{
    put_named(writer, "\n/* Parallel proxies and layouts. All of these are collective. */\n"
                      "@ @__connectNamed(const char *name, sidl_BaseInterface *_ex);\n"
                      "@ @__connectParallel(struct sidl_string__array *objList, sidl_BaseInterface *_ex);\n");
    if (create)
        put_named(writer,
                  "@ @__createParallel(struct sidl_string__array *nodeList, sidl_BaseInterface *_ex);\n");
    put_named(writer,
              "struct sidl_string__array *@__getParallelURLs(@ self, sidl_BaseInterface *_ex);\n"
              "void @__setProxyArrayPart(@ self, const char *arg,\n"
              "        struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *_ex);\n"
              "void @__setObjectArrayPart(@ self, const char *arg,\n"
              "        struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *_ex);\n");
}

static void put_control_prototypes(struct writer *writer, struct builtins has)
{
    put(writer, "\n/* Hooks%s. */\n", has.contracts ? " and contracts" : "");
    put_named(writer, "void @__set_hooks(@ self, sidl_bool on, sidl_BaseInterface *_ex);\n");
    if (has.statics)
        put_named(writer, "void @__set_hooks_static(sidl_bool on, sidl_BaseInterface *_ex);\n");
    if (has.contracts)
        put_named(writer, "void @__set_contracts(@ self, sidl_bool on, const char *file, sidl_bool reset,\n"
                          "        sidl_BaseInterface *_ex);\n"
                          "void @__dump_stats(@ self, const char *file, const char *prefix, "
                          "sidl_BaseInterface *_ex);\n");
    if (has.contracts && has.statics)
        put_named(writer, "void @__set_contracts_static(sidl_bool on, const char *file, sidl_bool reset,\n"
                          "        sidl_BaseInterface *_ex);\n"
                          "void @__dump_stats_static(const char *file, const char *prefix, "
                          "sidl_BaseInterface *_ex);\n");
}

static void put_builtin_prototypes(struct writer *writer)
{
    struct builtins has = builtins_of(writer->symbol);
    put(writer,
        "\n/* Each of these gives a new reference. A cast of NULL or of another type gives NULL. */\n");
    if (has.create)
        put_named(writer, "@ @__create(sidl_BaseInterface *_ex);\n"
                          "@ @__createRemote(const char *url, sidl_BaseInterface *_ex);\n");
    if (has.wrap)
        put_named(writer, "@ @__wrapObj(void *data, sidl_BaseInterface *_ex);\n");
    put_named(writer, "@ @__connect(const char *url, sidl_BaseInterface *_ex);\n"
                      "@ @__cast(void *object, sidl_BaseInterface *_ex);\n"
                      "void *@__cast2(void *object, const char *type, sidl_BaseInterface *_ex);\n"
                      "\n/* Remote calls. The caller frees the URL. */\n"
                      "char *@__getURL(@ self, sidl_BaseInterface *_ex);\n"
                      "sidl_bool @__isRemote(@ self, sidl_BaseInterface *_ex);\n"
                      "sidl_bool @__isLocal(@ self, sidl_BaseInterface *_ex);\n"
                      "void @__raddRef(@ self, sidl_BaseInterface *_ex);\n"
                      "void @__exec(@ self, const char *method, struct sidl_rmi_Call__object *in,\n"
                      "        struct sidl_rmi_Return__object *out, sidl_BaseInterface *_ex);\n");
    if (has.parallel)
        put_parallel_prototypes(writer, has.create);
    put_control_prototypes(writer, has);
    put_named(writer, "\n/* @__array_create1d, @__array_get1 and the rest. */\nSIDL_OBJECT_ARRAY(@)\n");
}

static void put_method_prototypes(struct writer *writer, const struct method *method)
{
    const char *name = spell(writer, "%s_%s", writer->name, method->name);
    put(writer, "\n");
    put_method_doc(writer, method);
    put_function(writer, &(struct function){.name = name, .method = method}, ";\n");
    if (!has_send(method))
        return;
    struct function send = send_function(writer, method);
    struct function receive = receive_function(writer, method);
    put_function(writer, &send, ";\n");
    put_function(writer, &receive, ";\n");
}

/* The libraries' own types have none: every program reads their headers, and few call them in a loop. */
static void put_inline_stubs(struct writer *writer)
{
    put(writer, "\n/* The stubs again, so that a local call is one indirect jump. */\n#ifdef __OPTIMIZE__\n");
    FOR_EACH (slot, writer->symbol->slots) {
        const char *name = spell(writer, "%s_%s", writer->name, slot->method->name);
        put_function(
            writer, &(struct function){.prefix = "SIDL_INLINE ", .name = name, .method = slot->method}, "\n");
        put_stub_body(writer, slot->method);
    }
    put(writer, "#endif\n");
}

static void put_object_functions(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    FOR_EACH (method, type->methods)
        put_method_prototypes(writer, method);
    FOR_EACH (slot, type->slots)
        if (slot->method->owner != type)
            put_method_prototypes(writer, slot->method);
    put_builtin_prototypes(writer);
    if (!type->is_builtin)
        put_inline_stubs(writer);
}

static void put_struct_functions(struct writer *writer)
{
    put_named(writer,
              "\n/** Sets the pointer fields to NULL. */\n"
              "void @__init(struct @__data *value);\n"
              "/** Releases the strings, arrays and objects; not the rarrays, nor the struct itself. */\n"
              "void @__destroy(struct @__data *value, sidl_BaseInterface *_ex);\n"
              "/** Overwrites `to` with copies of the strings, and new references to arrays and objects. */\n"
              "void @__copy(const struct @__data *from, struct @__data *to, sidl_BaseInterface *_ex);\n"
              "void @__serialize(const struct @__data *value, struct sidl_io_Serializer__object *to,\n"
              "        const char *name, sidl_bool copy, sidl_BaseInterface *_ex);\n"
              "void @__deserialize(struct @__data *value, struct sidl_io_Deserializer__object *from,\n"
              "        const char *name, sidl_bool copy, sidl_BaseInterface *_ex);\n");
}

/* Programs written for Babel count on getting these with any class or interface. */
static void put_common_includes(struct writer *writer, symbol_list included)
{
    static const char *const names[] = {"sidl.BaseException", "sidl.RuntimeException", "sidl.SIDLException",
                                        "sidl.rmi.Call", "sidl.rmi.Return"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const struct symbol *common = model_find(writer->output->model, names[i]);
        bool is_needed = common && common != writer->symbol;
        FOR_EACH (other, included)
            is_needed = is_needed && other != common;
        if (is_needed)
            put_include(writer, common, FILE_STUB_HEADER);
    }
}

static void emit_type_functions(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    begin_file(writer, FILE_STUB_HEADER, "The C functions of");
    if (type->kind != SYMBOL_ENUM && type->kind != SYMBOL_STRUCT)
        put_doc(writer, "", type->doc);
    put_include(writer, type, FILE_IOR_HEADER);
    symbol_list used = used_types(writer, type);
    FOR_EACH (other, used)
        put_include(writer, other, FILE_STUB_HEADER);
    if (type->kind != SYMBOL_ENUM)
        put_common_includes(writer, used);
    begin_declarations(writer);
    if (type->kind == SYMBOL_ENUM)
        put_named(writer, "\n/* @__array_create1d, @__array_get1 and the rest. */\nSIDL_ENUM_ARRAY(@)\n");
    else if (type->kind == SYMBOL_STRUCT)
        put_struct_functions(writer);
    else
        put_object_functions(writer);
    end_declarations(writer);
    end_file(writer, FILE_STUB_HEADER);
}

static void emit_package_header(struct writer *writer, enum file_role role)
{
    begin_file(writer, role, role == FILE_IOR_HEADER ? "The C types of" : "All of");
    put_doc(writer, "", writer->symbol->doc);
    put(writer, "#include \"sidl_header.h\"\n");
    FOR_EACH (member, writer->symbol->members)
        if (strcmp(member->name, "sidl.internal") != 0)
            put_member_include(writer, member, &c_files[role]);
    end_file(writer, role);
}

void emit_headers(struct writer *writer)
{
    if (writer->symbol->kind == SYMBOL_PACKAGE) {
        emit_package_header(writer, FILE_IOR_HEADER);
        emit_package_header(writer, FILE_STUB_HEADER);
    } else {
        emit_type_definition(writer);
        emit_type_functions(writer);
    }
}
