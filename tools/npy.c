/* A .npy file is a magic string, a version, a header's length, the header as a Python dictionary, and the
 * elements. */
#include "tools/npy.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl_dynamic.h"
#include "tools/tool.h"

#define MAGIC "\x93NUMPY"
#define OWN_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>')

enum { MAGIC_SIZE = sizeof MAGIC - 1, LONGEST_HEADER = 4096, ALIGNMENT = 64 };

static const struct {
    const char *code, *name;
    size_t size;
} DTYPES[] = {
    [sidl_bool_array] = {"b1", "bool", 1},          [sidl_char_array] = {"S1", "S1", 1},
    [sidl_int_array] = {"i4", "int32", 4},          [sidl_long_array] = {"i8", "int64", 8},
    [sidl_float_array] = {"f4", "float32", 4},      [sidl_double_array] = {"f8", "float64", 8},
    [sidl_fcomplex_array] = {"c8", "complex64", 8}, [sidl_dcomplex_array] = {"c16", "complex128", 16},
};

struct header {
    char dtype[16];
    int32_t type, dimen; /* the type is 0 for one that SIDL lacks */
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    bool is_fortran;
};

bool npy_holds(int32_t type)
{
    return type >= sidl_bool_array && type <= sidl_long_array;
}

static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), ": ") : "";
}

static bool parse_header(const char *text, struct header *header)
{
    if (sscanf(value_of(text, "'descr'"), "'%15[^']'", header->dtype) != 1)
        return false;
    for (int32_t type = sidl_bool_array; npy_holds(type); type++)
        if ((*header->dtype == '|' || *header->dtype == OWN_ORDER) &&
            strcmp(header->dtype + 1, DTYPES[type].code) == 0)
            header->type = type;
    header->is_fortran = *value_of(text, "'fortran_order'") == 'T';
    const char *at = value_of(text, "'shape'");
    if (*at++ != '(')
        return false;
    while (*at != ')') {
        char *end;
        const long length = strtol(at, &end, 10);
        if (end == at || length < 0 || length > INT32_MAX || header->dimen == SIDL_MAX_ARRAY_DIMENSION)
            return false;
        header->upper[header->dimen++] = (int32_t)length - 1;
        at = end + strspn(end, ", ");
    }
    return header->dimen > 0;
}

static bool read_header(FILE *file, struct header *header)
{
    unsigned char start[MAGIC_SIZE + 2];
    uint32_t length = 0;
    char text[LONGEST_HEADER + 1] = "";
    return fread(start, sizeof start, 1, file) == 1 && memcmp(start, MAGIC, MAGIC_SIZE) == 0 &&
           fread(&length, start[MAGIC_SIZE] == 1 ? 2 : 4, 1, file) == 1 &&
           le32toh(length) <= LONGEST_HEADER && fread(text, le32toh(length), 1, file) == 1 &&
           parse_header(text, header);
}

static struct sidl__array *read_elements(FILE *file, const char *path, const struct header *header)
{
    static const int32_t zeros[SIDL_MAX_ARRAY_DIMENSION];
    size_t bytes = DTYPES[header->type].size;
    struct stat about;
    bool is_short = false;
    for (int32_t dim = 0; dim < header->dimen; dim++)
        is_short |= __builtin_mul_overflow(bytes, header->upper[dim] + 1, &bytes);
    is_short |= fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode) && bytes > (size_t)about.st_size;
    struct sidl__array *array =
        is_short ? NULL
                 : sidl_array_create(header->type, header->dimen, zeros, header->upper,
                                     header->is_fortran ? sidl_column_major_order : sidl_row_major_order);
    unsigned char *first = array ? sidl_array_first(array) : NULL;
    if (!array || fread(first, 1, bytes, file) != bytes) {
        tool_fail(TOOL_FAILED, "%s %s", path,
                  array || is_short ? "is shorter than its shape says" : "is too large for memory");
        sidl__array_deleteRef(array);
        return NULL;
    }
    /* A sidl_bool is wider, so this goes backwards. */
    for (size_t i = bytes; header->type == sidl_bool_array && i-- > 0;)
        ((sidl_bool *)(void *)first)[i] = first[i] != 0;
    return array;
}

struct sidl__array *npy_read(const char *path, int32_t type, int32_t dimen)
{
    FILE *file = fopen(path, "rbe");
    struct header header = {0};
    struct sidl__array *array = NULL;
    if (!file)
        tool_fail(TOOL_FAILED, "cannot read %s: %m", path);
    else if (!read_header(file, &header))
        tool_fail(TOOL_FAILED, "%s is not a .npy file with an array of 1 to 7 dimensions", path);
    else if (type ? header.type != type : !header.type)
        tool_fail(TOOL_FAILED, "%s holds '%s'; save it with .astype('%s')", path, header.dtype,
                  DTYPES[type ? type : sidl_double_array].name);
    else if (dimen && header.dimen != dimen)
        tool_fail(TOOL_FAILED, "%s has %d dimensions, but the argument has %d", path, header.dimen, dimen);
    else
        array = read_elements(file, path, &header);
    if (file)
        fclose(file);
    return array;
}

static void write_header(FILE *file, const struct sidl__array *array)
{
    const int32_t type = sidl__array_type(array);
    struct sidl_buffer text = {0};
    sidl_buffer_printf(&text, "{'descr': '%c%s', 'fortran_order': %s, 'shape': (",
                       DTYPES[type].size == 1 ? '|' : OWN_ORDER, DTYPES[type].code,
                       sidl__array_isRowOrder(array) ? "False" : "True");
    for (int32_t dim = 0; dim < sidlArrayDim(array); dim++)
        sidl_buffer_printf(&text, "%d,", sidl__array_length(array, dim));
    sidl_buffer_printf(&text, "), }");
    const size_t start = MAGIC_SIZE + 4;
    const int length = (int)((start + text.size + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start);
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1,
            sidl_buffer_text(&text));
    sidl_buffer_free(&text);
}

bool npy_write(const char *path, struct sidl__array *array)
{
    const int32_t type = sidl__array_type(array);
    sidl_BaseInterface ex = NULL;
    struct sidl__array *dense = sidl_ordered_array(
        array, 0, sidl__array_isRowOrder(array) ? sidl_row_major_order : sidl_column_major_order, &ex);
    sidl_release(ex);
    FILE *file = dense ? fopen(path, "wbe") : NULL;
    bool is_written = false;
    if (file) {
        size_t count = 1;
        for (int32_t dim = 0; dim < sidlArrayDim(dense); dim++)
            count *= (size_t)sidl__array_length(dense, dim);
        write_header(file, dense);
        for (size_t i = 0; type == sidl_bool_array && i < count; i++)
            fputc(((const sidl_bool *)sidl_array_first(dense))[i] != 0, file);
        if (type != sidl_bool_array && count > 0)
            fwrite(sidl_array_first(dense), DTYPES[type].size, count, file);
        is_written = !ferror(file);
        is_written &= fclose(file) == 0;
    }
    if (!is_written)
        tool_fail(TOOL_FAILED, "cannot write %s: %m", path);
    sidl__array_deleteRef(dense);
    return is_written;
}
