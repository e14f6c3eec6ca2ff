/* The recordings' way to write values. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/array/array.h"
#include "tests/protocols/simple/script.h"
#include "tests/support/require.h"
#include "wire_Token.h"

bool notation_take(const char **at, const char *text)
{
    const bool is_there = strncmp(*at, text, strlen(text)) == 0;
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static int64_t read_integer(const char **at)
{
    return notation_take(at, "true") ? 1 : notation_take(at, "false") ? 0 : strtoll(*at, (char **)at, 0);
}

static char *read_string(const char **at)
{
    if (notation_take(at, "NULL"))
        return NULL;
    char *text = strndup(*at + 1, strcspn(*at + 1, "\""));
    *at += strlen(text) + 2;
    return text;
}

static void *read_object(const char **at)
{
    sidl_BaseInterface ex;
    if (notation_take(at, "NULL"))
        return NULL;
    if (notation_take(at, "local Token(")) {
        const int32_t x = (int32_t)read_integer(at);
        ++*at;
        char *label = read_string(at);
        ++*at;
        wire_Token token = wire_Token__create(&ex);
        wire_Token_set(token, x, label, &ex);
        free(label);
        return token;
    }
    void *object = script_objects[**at == 'p' ? 'p' : 't'];
    *at += strcspn(*at, ")]}");
    sidl_BaseInterface_addRef(object, &ex);
    return object;
}

static void read_elements(const char **at, struct sidl__array *array, int32_t dim, char *first)
{
    const struct sidl_param element = {.kind = (uint8_t)sidl__array_type(array)};
    const ptrdiff_t step = (ptrdiff_t)sidl_array_element_size(element.kind) * sidlStride(array, dim);
    REQUIRE(notation_take(at, "["));
    for (int32_t i = 0; i < sidlLength(array, dim); i++, notation_take(at, ",")) {
        if (dim + 1 < sidlArrayDim(array))
            read_elements(at, array, dim + 1, first + i * step);
        else
            notation_read(at, &element, first + i * step);
    }
    REQUIRE(notation_take(at, "]"));
}

/* An array that is not dense borrows memory that is never freed. */
static struct sidl__array *read_array(const char **at)
{
    static const char *const types[] = {"bool{", "char{", "dcomplex{", "double{", "fcomplex{", "float{",
                                        "int{",  "long{", "opaque{",   "string{", "object{"};
    static int64_t memory[64];
    int32_t type = 1, dimen = 0, lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION],
            stride[SIDL_MAX_ARRAY_DIMENSION];
    if (notation_take(at, "NULL"))
        return NULL;
    while (!notation_take(at, types[type - 1]))
        REQUIRE(++type <= sidl_interface_array);
    do {
        lower[dimen] = (int32_t)read_integer(at);
        *at += 2;
        upper[dimen++] = (int32_t)read_integer(at);
    } while (notation_take(at, ","));
    REQUIRE(notation_take(at, " strides "));
    for (int32_t dim = 0; dim < dimen; dim++, ++*at)
        stride[dim] = (int32_t)read_integer(at);
    struct sidl__array *array =
        stride[0] == 1 || stride[dimen - 1] == 1
            ? sidl_array_create(type, dimen, lower, upper,
                                stride[0] == 1 ? sidl_column_major_order : sidl_row_major_order)
            : sidl_array_borrow(type, memory, dimen, lower, upper, stride);
    read_elements(at, array, 0, sidl_array_first(array));
    return array;
}

/* As a flat array. */
static struct sidl__array *read_rarray(const char **at, const struct sidl_param *param)
{
    int32_t upper = (*at)[1] == ']' ? -1 : 0;
    for (const char *each = *at; *each != ']'; each++)
        upper += *each == ',';
    struct sidl__array *array =
        sidl_array_create(param->element, 1, &(int32_t){0}, &upper, sidl_column_major_order);
    read_elements(at, array, 0, sidl_array_first(array));
    return array;
}

static void read_struct(const char **at, const struct sidl_type *type, char *to)
{
    static int64_t open[8];
    for (const struct sidl_param *field = type->fields; field < type->fields + type->field_count; field++) {
        ++*at;
        if (field->kind != SIDL_KIND_RARRAY) {
            notation_read(
                at, field->kind == SIDL_KIND_ENUM ? &(struct sidl_param){.kind = SIDL_KIND_LONG} : field,
                to + field->offset);
            continue;
        }
        struct sidl__array *array = read_rarray(at, field);
        void *elements =
            field->extents->variable < 0 ? to + field->offset : (*(void **)(to + field->offset) = open);
        memcpy(elements, sidl_array_first(array),
               (size_t)sidlLength(array, 0) * sidl_array_element_size(field->element));
        sidl__array_deleteRef(array);
    }
    ++*at;
}

void notation_read(const char **at, const struct sidl_param *param, void *to)
{
    const bool is_complex = param->kind == SIDL_KIND_FCOMPLEX || param->kind == SIDL_KIND_DCOMPLEX;
    for (int part = 0; is_complex && part < 2; part++) {
        const double value = strtod(*at + 1, (char **)at);
        if (param->kind == SIDL_KIND_FCOMPLEX)
            ((float *)to)[part] = (float)value;
        else
            ((double *)to)[part] = value;
    }
    if (is_complex) {
        ++*at;
    } else if (param->kind == SIDL_KIND_CHAR) {
        *(char *)to = (*at)[1];
        *at += 3;
    } else if (param->kind == SIDL_KIND_FLOAT) {
        *(float *)to = strtof(*at, (char **)at);
    } else if (param->kind == SIDL_KIND_DOUBLE) {
        *(double *)to = strtod(*at, (char **)at);
    } else if (param->kind == SIDL_KIND_LONG || param->kind == SIDL_KIND_OPAQUE) {
        *(int64_t *)to = read_integer(at);
    } else if (param->kind == SIDL_KIND_STRING) {
        *(char **)to = read_string(at);
    } else if (param->kind == SIDL_KIND_OBJECT) {
        *(void **)to = read_object(at);
    } else if (param->kind == SIDL_KIND_STRUCT) {
        read_struct(at, param->type, to);
    } else if (param->kind >= SIDL_KIND_ARRAY) {
        *(struct sidl__array **)to = param->kind == SIDL_KIND_ARRAY ? read_array(at) : read_rarray(at, param);
    } else {
        *(int32_t *)to = (int32_t)read_integer(at);
    }
}
