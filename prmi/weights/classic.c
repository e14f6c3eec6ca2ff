/* Walks the header of a CDF-1, CDF-2 or CDF-5 file. libnetcdf reads what is past the end of such a file as
 * zeros, and does not tell where a variable lies. The rules are those of NetCDF's format specification. */
#include "prmi/weights/classic.h"

#include <netcdf.h>
#include <sys/param.h>

#include "sidl/runtime/base/buffer.h"

enum { WORD = 4, DIMENSION_TAG = 10, VARIABLE_TAG = 11, ATTRIBUTE_TAG = 12 };

struct walk {
    FILE *file;
    uint64_t left; /* bytes of the file */
    bool failed;   /* stays set, and numbers are then 0 */
    size_t count_size, offset_size;
    struct sidl_buffer lengths; /* a u64 for each dimension; 0 for that of the records */
    uint64_t fixed_end, first_record_end, record_size, record_variables, last_record_padding;
};

/* Sums and products stop at a size that no file has. */
static uint64_t plus(uint64_t a, uint64_t b)
{
    return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}

static uint64_t times(uint64_t a, uint64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

static uint64_t padded(uint64_t size)
{
    return plus(size, -size % WORD);
}

static bool require(struct walk *walk, bool holds)
{
    walk->failed = walk->failed || !holds;
    return !walk->failed;
}

static uint64_t number(struct walk *walk, size_t size)
{
    unsigned char bytes[sizeof(uint64_t)];
    if (!require(walk, size <= walk->left && fread(bytes, size, 1, walk->file) == 1))
        return 0;
    walk->left -= size;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static uint64_t count(struct walk *walk)
{
    return number(walk, walk->count_size);
}

static void skip(struct walk *walk, uint64_t size)
{
    if (require(walk, padded(size) <= walk->left && fseeko(walk->file, (off_t)padded(size), SEEK_CUR) == 0))
        walk->left -= padded(size);
}

/* name = count characters */
static void name(struct walk *walk)
{
    const uint64_t length = count(walk);
    require(walk, length > 0 && length <= NC_MAX_NAME);
    skip(walk, length);
}

/* Gives the size of one value. */
static uint64_t type(struct walk *walk)
{
    static const uint8_t sizes[] = {
        [NC_BYTE] = 1,  [NC_CHAR] = 1,   [NC_SHORT] = 2, [NC_INT] = 4,   [NC_FLOAT] = 4, [NC_DOUBLE] = 8,
        [NC_UBYTE] = 1, [NC_USHORT] = 2, [NC_UINT] = 4,  [NC_INT64] = 8, [NC_UINT64] = 8};
    const uint64_t code = number(walk, WORD);
    return require(walk, code >= NC_BYTE && code <= NC_UINT64) ? sizes[code] : 0;
}

/* list = tag count item... | 0 0 */
static void list(struct walk *walk, uint64_t tag, void (*item)(struct walk *))
{
    const uint64_t found = number(walk, WORD);
    const uint64_t items = count(walk);
    require(walk, found == tag || (found == 0 && items == 0));
    for (uint64_t i = 0; i < items && !walk->failed; i++)
        item(walk);
}

/* dimension = name count */
static void dimension(struct walk *walk)
{
    name(walk);
    sidl_put_u64(&walk->lengths, count(walk));
    require(walk, !walk->lengths.failed);
}

/* attribute = name type count value... */
static void attribute(struct walk *walk)
{
    name(walk);
    const uint64_t value_size = type(walk);
    skip(walk, times(count(walk), value_size));
}

/* Gives the length of the dimension. */
static uint64_t dimension_id(struct walk *walk)
{
    const uint64_t id = count(walk);
    uint64_t length = 0;
    if (require(walk, id < walk->lengths.size / sizeof length))
        memcpy(&length, walk->lengths.data + id * sizeof length, sizeof length);
    return length;
}

/* variable = name count dimension_id... list(attribute) type count offset */
static void variable(struct walk *walk)
{
    name(walk);
    const uint64_t dims = count(walk);
    require(walk, dims <= NC_MAX_VAR_DIMS);
    uint64_t values = 1;
    bool has_records = false;
    for (uint64_t dim = 0; dim < dims && !walk->failed; dim++) {
        const uint64_t length = dimension_id(walk);
        if (dim == 0 && length == 0)
            has_records = true;
        else
            values = times(values, length);
    }
    list(walk, ATTRIBUTE_TAG, attribute);
    const uint64_t size = times(values, type(walk));
    count(walk); /* the size again, but cut to 32 bits in the older formats */
    const uint64_t end = plus(number(walk, walk->offset_size), size);
    if (!has_records) {
        walk->fixed_end = MAX(walk->fixed_end, end);
        return;
    }
    walk->first_record_end = MAX(walk->first_record_end, end);
    walk->record_size = plus(walk->record_size, padded(size));
    walk->last_record_padding = padded(size) - size;
    walk->record_variables++;
}

/* header = "CDF" version count list(dimension) list(attribute) list(variable) */
bool prmi_classic_size(FILE *file, uint64_t size, uint64_t *needed)
{
    struct walk walk = {.file = file, .left = size};
    *needed = 0;
    if (number(&walk, 3) != ('C' << 16 | 'D' << 8 | 'F'))
        return true;
    const uint64_t version = number(&walk, 1);
    require(&walk, version == 1 || version == 2 || version == 5);
    walk.count_size = version == 5 ? 2 * WORD : WORD;
    walk.offset_size = version == 1 ? WORD : 2 * WORD;
    const uint64_t records = count(&walk);
    list(&walk, DIMENSION_TAG, dimension);
    list(&walk, ATTRIBUTE_TAG, attribute);
    list(&walk, VARIABLE_TAG, variable);
    sidl_buffer_free(&walk.lengths);

    /* Records of a single variable are not padded. */
    const uint64_t step = walk.record_size - (walk.record_variables == 1 ? walk.last_record_padding : 0);
    const uint64_t records_end = records ? plus(walk.first_record_end, times(records - 1, step)) : 0;
    *needed = MAX(walk.fixed_end, records_end);
    return !walk.failed;
}
