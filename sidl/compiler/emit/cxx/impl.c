/* Generates X_Impl.hxx and X_Impl.cxx, the two files that users fill in. Their blocks have Babel's names. */
#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/cxx/files.h"
#include "sidl/compiler/emit/cxx/names.h"
#include "sidl/compiler/splice/splicer.h"

/* The functions that run as a class is loaded, and as an object comes and goes. */
static const struct stage {
    const char *name, *doc, *hint;
} stages[] = {
    {"_load", "Runs once, before the first object or static call.", "Set the class up here."},
    {"_ctor", "Runs as _create makes an object, after its parent's constructor.", "Set the object up here."},
    {"_dtor", "Runs as the object ends, before its parent's destructor.",
     "The members are destroyed after this."},
};

piece_list cxx_pieces(struct writer *writer)
{
    static const struct piece kinds[] = {
        {NULL, "_pre", FORM_SEND}, {NULL, "", FORM_CALL}, {NULL, "_post", FORM_POST}};
    piece_list pieces = {0};
    FOR_EACH (method, writer->symbol->methods) {
        for (size_t i = 0; !method->is_abstract && i < sizeof kinds / sizeof *kinds; i++) {
            if (*kinds[i].hook && !has_hooks(writer))
                continue;
            struct piece *piece = arena_alloc(writer->arena, sizeof *piece);
            *piece = (struct piece){method, kinds[i].hook, kinds[i].form};
            LIST_ADD(writer->arena, pieces, piece);
        }
    }
    return pieces;
}

method_list cxx_overriding(struct writer *writer)
{
    method_list overriding = {0};
    FOR_EACH (method, writer->symbol->methods)
        if (symbol_find_slot(writer->symbol, method->name)->overridden)
            LIST_ADD(writer->arena, overriding, method);
    return overriding;
}

/* A block whose name begins with the class's. */
static void put_block(struct writer *writer, struct splicer *splicer, const char *indent, const char *name,
                      const char *fresh)
{
    splicer_block(splicer, &writer->text, indent, spell(writer, "%s.%s", writer->symbol->name, name), fresh);
}

/* `prefix` stands before its result, and `scope` before its name. */
static void put_piece_head(struct writer *writer, const struct piece *piece, const char *prefix,
                           const char *scope, const char *tail)
{
    const char *result = *piece->hook ? "void" : cxx_value_type(writer, &piece->method->result.type);
    const char *name = spell(writer, "%s%s", scope, cxx_impl_name(writer->arena, piece->method, piece->hook));
    put_list(writer, spell(writer, "%s%s(", prefix, declare(writer, result, name)),
             cxx_parameters(writer, piece->method, piece->form, SIDE_CALLEE), spell(writer, ")%s", tail));
}

static void put_super(struct writer *writer)
{
    method_list overriding = cxx_overriding(writer);
    if (!overriding.count)
        return;
    put(writer, "\n    /** The parent's versions of the methods that this class overrides. */\n"
                "    struct _parent {\n        const sidl::StubBase *_self;\n");
    FOR_EACH (method, overriding) {
        const char *name = cxx_name(writer->arena, method->name);
        put_list(
            writer,
            spell(writer, "        %s(", declare(writer, cxx_value_type(writer, &method->result.type), name)),
            cxx_parameters(writer, method, FORM_CALL, SIDE_CALLEE), ") const;\n");
    }
    put(writer, "    } const super{this};\n");
}

static void put_generated_members(struct writer *writer, const char *name)
{
    size_t depth = 0;
    for (const struct symbol *parent = writer->symbol->parent; parent; parent = parent->parent)
        depth++;
    put(writer, "\n  public:\n    SIDL_CXX_IMPLEMENTATION(%s, %zu)\n", name, depth);
    put(writer, "    %s();\n    static void _load();\n    void _ctor();\n    void _dtor();\n", name);
    piece_list pieces = cxx_pieces(writer);
    put(writer, "%s", pieces.count ? "\n" : "");
    FOR_EACH (piece, pieces)
        put_piece_head(writer, piece, is_static(piece->method) ? "    static " : "    ", "", ";\n");
    put_super(writer);
}

static void emit_impl_header(struct writer *writer, const char *name)
{
    struct splicer *splicer = splicer_open(writer->output, writer->symbol, &cxx_files[CXX_IMPL_HEADER]);
    cxx_begin_file(writer, CXX_IMPL_HEADER, "The C++ class that implements");
    cxx_put_include(writer, writer->symbol, CXX_HEADER);
    put(writer, "#include \"sidl_cxx_server.hxx\"\n\n");
    put_block(writer, splicer, "", "_hincludes", "// Include what the members need here.\n");
    cxx_open_namespace(writer);
    put(writer, "class %s : public virtual ::%s, public sidl::glue::implementation\n", name,
        cxx_full_name(writer->arena, writer->symbol));
    put_block(writer, splicer, "", "_inherits", "// Add other bases here, each after a comma.\n");
    put(writer, "{\n  public:\n");
    splicer_expect(splicer, spell(writer, "class %s", name));
    put_block(writer, splicer, "    ", "_implementation", "    // Add the object's data and helpers here.\n");
    put_generated_members(writer, name);
    put(writer, "};\n");
    cxx_close_namespace(writer);
    put(writer, "\n");
    put_block(writer, splicer, "", "_hmisc", "// Put any other declarations here.\n");
    end_guard(writer);
    splicer_write(splicer, &writer->text);
}

/* `function` is the qualified name in the head that stands above. */
static void put_body(struct writer *writer, struct splicer *splicer, const char *function, const char *block,
                     const char *fresh)
{
    splicer_expect(splicer, spell(writer, "%s(", function));
    put_block(writer, splicer, "    ", block, fresh);
}

static void put_stages(struct writer *writer, struct splicer *splicer, const char *scope, const char *name)
{
    put(writer, "\n/** Runs in place of _ctor when the program makes its own %s. */\n", name);
    put(writer, "%s%s()\n{\n    _wrap(this);\n", scope, name);
    put_body(writer, splicer, spell(writer, "%s::%s", name, name), "_ctor2",
             "    // Set such an object up here.\n");
    put(writer, "}\n");
    for (const struct stage *stage = stages; stage < stages + sizeof stages / sizeof *stages; stage++) {
        put(writer, "\n/** %s */\nvoid %s%s()\n{\n", stage->doc, scope, stage->name);
        put_body(writer, splicer, spell(writer, "%s%s", scope, stage->name), stage->name,
                 spell(writer, "    // %s\n", stage->hint));
        put(writer, "}\n");
    }
}

static const char *fresh_body(struct writer *writer, const struct piece *piece)
{
    if (*piece->hook)
        return FRESH_CXX_HOOK;
    if (!writer->output->target->cca_mode)
        return FRESH_CXX_METHOD;
    return spell(writer, "    throw sidl::NotImplementedException(\"%s.%s has not been implemented\");\n",
                 writer->symbol->name, piece->method->name);
}

static void put_piece(struct writer *writer, struct splicer *splicer, const char *scope,
                      const struct piece *piece)
{
    const struct method *method = piece->method;
    put(writer, "\n");
    if (piece->form == FORM_SEND)
        put_doc(writer, "", "Runs before the method while hooks are on. An exception skips it.");
    else if (piece->form == FORM_POST)
        put_doc(writer, "", "Runs after the method while hooks are on, unless that has thrown.");
    else
        put_method_doc(writer, method);
    put_piece_head(writer, piece, "", scope, "\n{\n");
    put_body(writer, splicer, spell(writer, "%s%s", scope, cxx_impl_name(writer->arena, method, piece->hook)),
             spell(writer, "%s%s", method->name, piece->hook), fresh_body(writer, piece));
    put(writer, "%s}\n", piece->form == FORM_CALL && has_result(method) ? "    return {};\n" : "");
}

static void emit_impl_source(struct writer *writer, const char *name)
{
    struct splicer *splicer = splicer_open(writer->output, writer->symbol, &cxx_files[CXX_IMPL_SOURCE]);
    const char *scope = spell(writer, "%s_impl::", cxx_full_name(writer->arena, writer->symbol));
    cxx_begin_file(writer, CXX_IMPL_SOURCE, "The implementation of");
    put_doc(writer, "", writer->symbol->doc);
    cxx_put_include(writer, writer->symbol, CXX_IMPL_HEADER);
    put(writer, "\n");
    put_block(writer, splicer, "", "_includes", "// Put includes and helper functions here.\n");
    put_stages(writer, splicer, scope, name);
    put(writer, "\n#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n");
    piece_list pieces = cxx_pieces(writer);
    FOR_EACH (piece, pieces)
        put_piece(writer, splicer, scope, piece);
    put(writer, "\n#pragma GCC diagnostic pop\n\n");
    put_block(writer, splicer, "", "_misc", "// Put any other code here.\n");
    splicer_write(splicer, &writer->text);
}

void cxx_emit_impl(struct writer *writer)
{
    const char *name = spell(writer, "%s_impl", cxx_short_name(writer->arena, writer->symbol));
    emit_impl_header(writer, name);
    emit_impl_source(writer, name);
}
