/* Spells SIDL's types as annotations. */
#include "sidl/compiler/emit/python/annotations.h"

static const struct {
    const char *received, *given, *dtype;
} kinds[SIDL_KIND_STRUCT + 1] = {
    [SIDL_KIND_VOID] = {NULL, "_t.Unchecked", "_t.Unchecked"}, /* the elements of array<> */
    [SIDL_KIND_BOOL] = {"_b.bool", "_t.Bool", "_np.bool_"},
    [SIDL_KIND_CHAR] = {"_b.str", "_t.Char", "_np.bytes_"},
    [SIDL_KIND_DCOMPLEX] = {"_b.complex", "_t.Complex", "_np.complex128"},
    [SIDL_KIND_DOUBLE] = {"_b.float", "_t.Real", "_np.float64"},
    [SIDL_KIND_FCOMPLEX] = {"_b.complex", "_t.Complex", "_np.complex64"},
    [SIDL_KIND_FLOAT] = {"_b.float", "_t.Real", "_np.float32"},
    [SIDL_KIND_INT] = {"_b.int", "_t.Int", "_np.int32"},
    [SIDL_KIND_LONG] = {"_b.int", "_t.Int", "_np.int64"},
    [SIDL_KIND_OPAQUE] = {"_b.int", "_t.Opaque", "_np.uintp"},
    [SIDL_KIND_STRING] = {"_b.str", "_t.String", "_np.object_"},
    [SIDL_KIND_OBJECT] = {.dtype = "_np.object_"},
    [SIDL_KIND_ENUM] = {.dtype = "_np.int64"},
};

const char *received_annotation(struct stub *stub, const struct type *type)
{
    if (type->kind >= SIDL_KIND_ARRAY)
        return arena_format(stub->arena, "_t.NDArray[%s]", kinds[type->element].dtype);
    return type->symbol ? type_reference(stub, type->symbol) : kinds[type->kind].received;
}

static const char *given_element(struct stub *stub, enum sidl_kind kind, const struct symbol *symbol)
{
    if (!symbol)
        return kinds[kind].given;
    return arena_format(stub->arena, "%s%s", type_reference(stub, symbol),
                        kind == SIDL_KIND_OBJECT ? " | None" : "");
}

const char *given_annotation(struct stub *stub, const struct type *type)
{
    if (type->kind < SIDL_KIND_ARRAY)
        return given_element(stub, type->kind, type->symbol);
    const bool takes_bytes = type->element == SIDL_KIND_CHAR || type->element == SIDL_KIND_VOID;
    return arena_format(stub->arena, "_t.%sArray[%s]%s", type->kind == SIDL_KIND_RARRAY ? "Raw" : "",
                        given_element(stub, type->element, type->symbol), takes_bytes ? " | _b.bytes" : "");
}

const char *argument_annotation(struct stub *stub, const struct param *param)
{
    if (param->mode != SIDL_MODE_INOUT || param->type.kind < SIDL_KIND_ARRAY)
        return given_annotation(stub, &param->type);
    return param->type.kind == SIDL_KIND_RARRAY ? "_t.RawTarget" : "_t.Target";
}
