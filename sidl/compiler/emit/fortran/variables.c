/* Declares Fortran's variables, and moves their values. */
#include "sidl/compiler/emit/fortran/variables.h"

bool is_shaped(const struct type *type)
{
    return type->kind >= SIDL_KIND_ARRAY && type->element != SIDL_KIND_VOID;
}

bool has_plain_elements(const struct type *type)
{
    return type->element >= SIDL_KIND_CHAR && type->element <= SIDL_KIND_OPAQUE;
}

enum holding owning(const struct type *type)
{
    if (type->kind == SIDL_KIND_STRING)
        return HOLD_STRING;
    if (is_shaped(type))
        return HOLD_ALLOCATABLE;
    return type->kind >= SIDL_KIND_STRUCT ? HOLD_STRUCT : HOLD_VALUE;
}

const char *element_type(struct fortran *fortran, struct variable variable, bool is_polymorphic)
{
    static const char *const names[] = {[SIDL_KIND_BOOL] = "logical",
                                        [SIDL_KIND_CHAR] = "character",
                                        [SIDL_KIND_DCOMPLEX] = "complex(c_double_complex)",
                                        [SIDL_KIND_DOUBLE] = "real(c_double)",
                                        [SIDL_KIND_FCOMPLEX] = "complex(c_float_complex)",
                                        [SIDL_KIND_FLOAT] = "real(c_float)",
                                        [SIDL_KIND_INT] = "integer(c_int32_t)",
                                        [SIDL_KIND_LONG] = "integer(c_int64_t)",
                                        [SIDL_KIND_OPAQUE] = "type(c_ptr)",
                                        [SIDL_KIND_ENUM] = "integer(c_int32_t)"};
    const struct type *type = &variable.param->type;
    const enum sidl_kind kind = variable.holding == HOLD_ANY    ? variable.element
                                : type->kind >= SIDL_KIND_ARRAY ? type->element
                                                                : type->kind;
    is_polymorphic &= type->kind == SIDL_KIND_OBJECT;
    const bool is_deferred = variable.holding == HOLD_STRING || variable.holding == HOLD_ALLOCATABLE;
    switch (kind) {
    case SIDL_KIND_VOID:
        return "type(sidl_array_t)";
    case SIDL_KIND_STRING:
        return is_deferred ? "character(:)" : "character(*)";
    case SIDL_KIND_OBJECT:
        /* A type can extend only one other, so whether a handle has an interface is checked at the call. */
        if (is_polymorphic && type->symbol->kind == SYMBOL_INTERFACE)
            return "class(sidl_object_t)";
        return words(fortran, "%s(%s)", is_polymorphic ? "class" : "type", type_name(fortran, type->symbol));
    case SIDL_KIND_STRUCT:
        return words(fortran, "type(%s)", type_name(fortran, type->symbol));
    default:
        return names[kind];
    }
}

const char *deferred_shape(struct fortran *fortran, const struct type *type)
{
    return is_shaped(type) ? words(fortran, "(:%.*s)", 3 * (type->dimen - 1), ", :, :, :, :, :, :") : "";
}

void declare_variable(struct fortran *fortran, struct variable variable, const char *attributes,
                      bool is_polymorphic)
{
    static const char *const own[] = {[HOLD_EXTENT] = ", optional",
                                      [HOLD_STRING] = ", allocatable",
                                      [HOLD_ALLOCATABLE] = ", allocatable",
                                      [HOLD_POINTER] = ", pointer, contiguous"};
    put_statement(fortran, "%s%s%s :: %s%s", element_type(fortran, variable, is_polymorphic),
                  own[variable.holding] ? own[variable.holding] : "", attributes, variable.name,
                  variable.holding == HOLD_ANY ? "(..)" : deferred_shape(fortran, &variable.param->type));
}

const char *zero_of(const struct type *type)
{
    switch (type->kind == SIDL_KIND_RARRAY ? type->element : type->kind) {
    case SIDL_KIND_BOOL:
        return ".false.";
    case SIDL_KIND_CHAR:
        return "\" \"";
    case SIDL_KIND_OPAQUE:
        return "c_null_ptr";
    case SIDL_KIND_VOID:
    case SIDL_KIND_STRING:
    case SIDL_KIND_OBJECT:
    case SIDL_KIND_STRUCT:
    case SIDL_KIND_ARRAY:
        return NULL;
    default:
        return "0";
    }
}

bool needs_bounds(struct variable variable)
{
    return variable.holding == HOLD_ALLOCATABLE || variable.holding == HOLD_POINTER;
}

const char *view_of(struct fortran *fortran, struct variable variable)
{
    if (variable.param->type.kind == SIDL_KIND_OPAQUE)
        return words(fortran, "sidl_view_pointer(%s)", variable.name);
    if (variable.holding == HOLD_ALLOCATABLE)
        return words(fortran, "sidl_view(%s, lbound(%s))", variable.name, variable.name);
    return words(fortran, "sidl_view(%s%s%s)", variable.name, variable.lower ? ", " : "",
                 variable.lower ? variable.lower : "");
}

void put_putting(struct fortran *fortran, struct variable variable, bool may_be_set)
{
    const char *name = variable.name;
    const size_t index = variable.index;
    switch (variable.holding) {
    case HOLD_EXTENT:
    case HOLD_STRING:
        put_statement(fortran, "call sidl_put_%s(call_, %zu, %s)",
                      variable.holding == HOLD_EXTENT ? "extent" : "string", index, name);
        break;
    case HOLD_STRUCT:
        put_statement(fortran, "call %s%%sidl_put(call_, %zu)", name, index);
        break;
    case HOLD_ALLOCATABLE:
        put_statement(fortran, "if (allocated(%s)) call sidl_put_copy(call_, %zu, %s)", name, index,
                      view_of(fortran, variable));
        if (may_be_set)
            put_statement(fortran, "if (.not. allocated(%s)) call sidl_put(call_, %zu)", name, index);
        break;
    case HOLD_POINTER:
        break;
    default:
        put_statement(fortran, "call sidl_put(call_, %zu, %s)", index, view_of(fortran, variable));
    }
}

static void put_allocation(struct fortran *fortran, struct variable variable)
{
    const struct type *type = &variable.param->type;
    string_list bounds = {0};
    for (int dim = 1; dim <= type->dimen; dim++)
        add_item(&fortran->writer, &bounds,
                 words(fortran, "bounds_%%lower(%d):bounds_%%upper(%d)", dim, dim));
    put_statement(fortran, "allocate (%s%s(%s))",
                  type->element == SIDL_KIND_STRING ? "character(bounds_%width) :: " : "", variable.name,
                  joined(fortran, bounds));
}

void put_getting(struct fortran *fortran, struct variable variable, bool may_be_set)
{
    const char *name = variable.name;
    const size_t index = variable.index;
    const int dimen = variable.param->type.dimen;
    if (needs_bounds(variable))
        put_statement(fortran, "bounds_ = sidl_bounds(call_, %zu)", index);
    if (needs_bounds(variable) && variable.lower)
        put_statement(fortran, "%s = bounds_%%lower(:%d)", variable.lower, dimen);
    if (variable.holding == HOLD_ALLOCATABLE && may_be_set)
        put_statement(fortran, "if (allocated(%s)) deallocate (%s)", name, name);
    if (variable.holding == HOLD_ALLOCATABLE)
        put_allocation(fortran, variable);
    if (variable.holding == HOLD_STRING)
        put_statement(fortran, "call sidl_get_string(call_, %zu, %s)", index, name);
    else if (variable.holding == HOLD_STRUCT)
        put_statement(fortran, "call %s%%sidl_get(call_, %zu)", name, index);
    else if (variable.holding == HOLD_POINTER)
        put_statement(fortran, "call c_f_pointer(sidl_elements(call_, %zu), %s, bounds_%%length(:%d))", index,
                      name, dimen);
    else
        put_statement(fortran, "call sidl_get(call_, %zu, %s)", index,
                      view_of(fortran, (struct variable){.param = variable.param, .name = name}));
}
