/* Generates X_Impl.h and X_Impl.c, the two files that users fill in. */
#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/splice/splicer.h"

/* The functions that run as a class is loaded, and as an object comes and goes. */
static const struct stage {
    const char *name;
    bool has_self, has_data;
    const char *doc;
    const char *hint;
} stages[] = {
    {"_load", false, false, "Runs once, before the first object or static call.", "Set the class up here."},
    {"_ctor", true, false, "Runs as an object is created, after its parent's constructor.",
     "Allocate the private data here, and store it with the __set_data function."},
    {"_ctor2", true, true, "Runs in place of the constructor when __wrapObj is given the private data.",
     "The private data is stored already."},
    {"_dtor", true, false, "Runs when the last reference goes, before its parent's destructor.",
     "Free the private data here."},
};
enum { STAGE_COUNT = sizeof stages / sizeof *stages };

/* The functions that implement one method, in the order of the file. */
static const struct piece {
    const char *suffix;
    enum form form;
    const char *doc;
} pieces[] = {
    {"_pre", FORM_SEND, "Runs before the method while hooks are on. An exception skips it."},
    {"", FORM_CALL, NULL},
    {"_post", FORM_POST, "Runs after the method while hooks are on, unless that has thrown."},
};
enum { PIECE_COUNT = sizeof pieces / sizeof *pieces };

bool has_hooks(const struct writer *writer)
{
    return writer->output->target->hooks && !writer->symbol->is_builtin &&
           !symbol_is_a(writer->symbol, "sidl.BaseException");
}

static bool has_piece(const struct writer *writer, const struct method *method, const struct piece *piece)
{
    return !method->is_abstract && (piece->form == FORM_CALL || has_hooks(writer));
}

static struct function piece_function(struct writer *writer, const struct method *method,
                                      const struct piece *piece)
{
    return (struct function){.name = spell(writer, "impl_%s_%s%s", writer->name, method->name, piece->suffix),
                             .method = method,
                             .form = piece->form,
                             .result = piece->form == FORM_CALL ? NULL : "void"};
}

static void put_stage_head(struct writer *writer, const struct stage *stage, const char *tail)
{
    string_list parameters = {0};
    if (stage->has_self)
        add_item(writer, &parameters, declare(writer, writer->name, "self"));
    if (stage->has_data)
        add_item(writer, &parameters, "void *private_data");
    add_item(writer, &parameters, "sidl_BaseInterface *_ex");
    put_list(writer, spell(writer, "void impl_%s_%s(", writer->name, stage->name), parameters, tail);
}

/* A block whose name begins with the class's. */
static void put_block(struct writer *writer, struct splicer *splicer, const char *indent, const char *name,
                      const char *fresh)
{
    splicer_block(splicer, &writer->text, indent, spell(writer, "%s.%s", writer->symbol->name, name), fresh);
}

void put_impl_prototypes(struct writer *writer)
{
    const char *name = writer->name;
    put(writer, "\n/* This class's private data in an object; NULL until it is set. */\n");
    put(writer, "struct %s__data *%s__get_data(%s self);\n", name, name, name);
    put(writer, "void %s__set_data(%s self, struct %s__data *data);\n\n", name, name, name);
    for (size_t i = 0; i < STAGE_COUNT; i++)
        put_stage_head(writer, &stages[i], ");\n");
    FOR_EACH (method, writer->symbol->methods) {
        for (size_t i = 0; i < PIECE_COUNT; i++) {
            if (!has_piece(writer, method, &pieces[i]))
                continue;
            struct function function = piece_function(writer, method, &pieces[i]);
            put_function(writer, &function, ";\n");
        }
    }
}

static void emit_impl_header(struct writer *writer)
{
    struct splicer *splicer = splicer_open(writer->output, writer->symbol, &c_files[FILE_IMPL_HEADER]);
    bool by_hand = is_by_hand(writer);
    begin_file(writer, FILE_IMPL_HEADER, "The private data and the functions that implement");
    put_include(writer, writer->symbol, FILE_STUB_HEADER);
    put(writer, "\n");
    if (by_hand) {
        put(writer, "struct %s__data;\n", writer->name);
    } else {
        put_block(writer, splicer, "", "_hincludes", "/* Include what the private data needs here. */\n");
        put(writer, "\nstruct %s__data {\n", writer->name);
        put_block(writer, splicer, "    ", "_data",
                  "    int ignore; /* Replace this by the private data. */\n");
        put(writer, "};\n");
    }
    begin_extern_c(writer);
    put_impl_prototypes(writer);
    if (by_hand)
        put_super_functions(writer, spell(writer, "%s__", writer->name));
    end_extern_c(writer);
    if (!by_hand) {
        put(writer, "\n");
        splicer_block(splicer, &writer->text, "", "_hmisc", "/* Put any other declarations here. */\n");
    }
    end_guard(writer);
    splicer_write(splicer, &writer->text);
}

static void put_function_name(struct writer *writer, const char *name)
{
    put(writer, "#undef __FUNC__\n#define __FUNC__ \"%s\"\n", name);
}

/* A function's body up to its last statement. The casts spare users the warnings for what they do not use. */
static void put_body(struct writer *writer, struct splicer *splicer, string_list parameters,
                     const char *block, const char *fresh)
{
    put(writer, "{\n    *_ex = 0;\n");
    FOR_EACH (parameter, parameters)
        put(writer, "    (void)%s;\n", parameter);
    put(writer, "    {\n");
    put_block(writer, splicer, "        ", block, fresh);
    put(writer, "    }\n");
}

static void put_stage(struct writer *writer, struct splicer *splicer, const struct stage *stage)
{
    string_list parameters = {0};
    if (stage->has_self)
        add_item(writer, &parameters, "self");
    if (stage->has_data)
        add_item(writer, &parameters, "private_data");
    put(writer, "\n");
    put_function_name(writer, spell(writer, "impl_%s_%s", writer->name, stage->name));
    put_doc(writer, "", stage->doc);
    put_stage_head(writer, stage, ")\n");
    put_body(writer, splicer, parameters, stage->name, spell(writer, "        /* %s */\n", stage->hint));
    put(writer, "}\n");
}

static const char *fresh_body(struct writer *writer, const struct method *method, const struct piece *piece)
{
    if (piece->form != FORM_CALL)
        return FRESH_HOOK;
    if (!writer->output->target->cca_mode)
        return FRESH_METHOD;
    return spell(
        writer,
        "        SIDL_THROW(*_ex, sidl_NotImplementedException, \"%s.%s has not been implemented\");\n"
        "    EXIT:;\n",
        writer->symbol->name, method->name);
}

static void put_piece(struct writer *writer, struct splicer *splicer, const struct method *method,
                      const struct piece *piece)
{
    struct function function = piece_function(writer, method, piece);
    function.has_users_names = true;
    string_list parameters = {0};
    if (!is_static(method))
        add_item(writer, &parameters, "self");
    FOR_EACH (param, method->params)
        if (form_takes(piece->form, method, param))
            add_item(writer, &parameters, parameter_name(writer, &function, param));
    if (piece->form == FORM_POST && has_result(method))
        add_item(writer, &parameters, "_retval");

    put(writer, "\n");
    put_function_name(writer, function.name);
    if (piece->doc)
        put_doc(writer, "", piece->doc);
    else
        put_method_doc(writer, method);
    put_function(writer, &function, "\n");
    put_body(writer, splicer, parameters, spell(writer, "%s%s", method->name, piece->suffix),
             fresh_body(writer, method, piece));
    if (piece->form == FORM_CALL && has_result(method))
        put(writer, "    return %s;\n", zero_value(writer, &method->result.type));
    put(writer, "}\n");
}

static void put_methods(struct writer *writer, struct splicer *splicer, bool statics)
{
    FOR_EACH (method, writer->symbol->methods)
        for (size_t i = 0; i < PIECE_COUNT; i++)
            if (is_static(method) == statics && has_piece(writer, method, &pieces[i]))
                put_piece(writer, splicer, method, &pieces[i]);
}

static void emit_impl_source(struct writer *writer)
{
    struct splicer *splicer = splicer_open(writer->output, writer->symbol, &c_files[FILE_IMPL_SOURCE]);
    begin_file(writer, FILE_IMPL_SOURCE, "The implementation of");
    put_doc(writer, "", writer->symbol->doc);
    put_include(writer, writer->symbol, FILE_IMPL_HEADER);
    put(writer, "#include \"sidl_Exception.h\"\n#include \"sidl_MemAllocException.h\"\n"
                "#include \"sidl_NotImplementedException.h\"\n\n");
    put_block(writer, splicer, "", "_includes", "/* Put includes and helper functions here. */\n");
    put(writer, "\n#define SIDL_IOR_MAJOR_VERSION 2\n#define SIDL_IOR_MINOR_VERSION 0\n");
    put_super_functions(writer, "");
    for (size_t i = 0; i < STAGE_COUNT; i++)
        put_stage(writer, splicer, &stages[i]);
    put_methods(writer, splicer, true);
    put_methods(writer, splicer, false);
    put(writer, "\n");
    splicer_block(splicer, &writer->text, "", "_misc", "/* Put any other code here. */\n");
    splicer_write(splicer, &writer->text);
}

void emit_impl(struct writer *writer)
{
    emit_impl_header(writer);
    if (!is_by_hand(writer))
        emit_impl_source(writer);
}
