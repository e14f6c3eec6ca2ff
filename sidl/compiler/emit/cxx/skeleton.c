/* Generates the way from C into an X_impl. In X_Skel.c each impl_ function makes an argument vector, and
 * passes it to an entry in X_Skeleton.cxx. So the C++ needs no C header, and knows C's types by the
 * descriptors alone. Calls of the parent's methods go the other way. */
#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/cxx/files.h"
#include "sidl/compiler/emit/cxx/names.h"

static const char *entry_of(struct writer *writer, const struct piece *piece)
{
    return spell(writer, "%s__cxx_%s%s", writer->name, piece->method->name, piece->hook);
}

static const char *parent_thunk(struct writer *writer, const struct method *method)
{
    return spell(writer, "%s__parent_%s", writer->name, method->name);
}

/* m_post is given everything as an in argument, and the result last. */
static const struct method *as_post_hook(struct writer *writer, const struct method *method)
{
    struct method *hook = arena_alloc(writer->arena, sizeof *hook);
    *hook = (struct method){.flags = method->flags};
    for (size_t i = 0; i < method->params.count + has_result(method); i++) {
        struct param *param = arena_alloc(writer->arena, sizeof *param);
        *param = i < method->params.count ? *method->params.items[i] : method->result;
        param->mode = SIDL_MODE_IN;
        LIST_ADD(writer->arena, hook->params, param);
    }
    return hook;
}

static void put_bridge_function(struct writer *writer, const struct piece *piece)
{
    const struct method *method =
        piece->form == FORM_POST ? as_post_hook(writer, piece->method) : piece->method;
    const struct function function = {
        .name = spell(writer, "impl_%s_%s%s", writer->name, piece->method->name, piece->hook),
        .method = method,
        .form = piece->form,
        .result = *piece->hook ? "void" : NULL};
    put(writer, "\nsidl_thunk %s;\n", entry_of(writer, piece));
    put_function(writer, &function, "\n");
    begin_vector_body(writer, method, piece->form);
    put(writer, "    %s(%s, _args, _ex);\n", entry_of(writer, piece), is_static(method) ? "NULL" : "self");
    if (*piece->hook)
        put(writer, "}\n");
    else
        end_vector_body(writer, method);
}

void cxx_put_bridge(struct writer *writer)
{
    piece_list pieces = cxx_pieces(writer);
    FOR_EACH (piece, pieces)
        put_bridge_function(writer, piece);
    method_list overriding = cxx_overriding(writer);
    FOR_EACH (method, overriding)
        put_thunk(writer, method, spell(writer, "void %s", parent_thunk(writer, method)),
                  spell(writer, "%s__super_%s", writer->name, method->name));
}

static void put_parent_call(struct writer *writer, const char *impl, const struct method *method)
{
    const char *name = spell(writer, "%s::_parent::%s", impl, cxx_name(writer->arena, method->name));
    put(writer, "\nextern \"C\" sidl_thunk %s;\n", parent_thunk(writer, method));
    put_list(writer,
             spell(writer, "%s(", declare(writer, cxx_value_type(writer, &method->result.type), name)),
             cxx_parameters(writer, method, FORM_CALL, SIDE_CALLEE), ") const\n{\n");
    cxx_put_call(writer, method, "_self", spell(writer, ", %s", parent_thunk(writer, method)));
    put(writer, "}\n");
}

void cxx_emit_skeleton(struct writer *writer)
{
    const char *impl = spell(writer, "%s_impl", cxx_full_name(writer->arena, writer->symbol));
    cxx_begin_file(writer, CXX_SKELETON, "What C calls of the C++ that implements");
    cxx_put_include(writer, writer->symbol, CXX_IMPL_HEADER);
    put(writer, "\nSIDL_CXX_LIFE_CYCLE(%s, %s)\n", impl, writer->name);
    piece_list pieces = cxx_pieces(writer);
    FOR_EACH (piece, pieces) {
        string_list arguments = {0};
        add_item(writer, &arguments, entry_of(writer, piece));
        add_item(writer, &arguments,
                 spell(writer, "%s::%s", impl, cxx_impl_name(writer->arena, piece->method, piece->hook)));
        add_item(writer, &arguments, cxx_descriptor(writer, piece->method));
        put_list(writer, *piece->hook ? "SIDL_CXX_HOOK(" : "SIDL_CXX_METHOD(", arguments, ")\n");
    }
    method_list overriding = cxx_overriding(writer);
    FOR_EACH (method, overriding)
        put_parent_call(writer, impl, method);
    cxx_end_file(writer, CXX_SKELETON);
}
