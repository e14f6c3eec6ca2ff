/* The life of an array of any element type: creation, views, counting, and what its descriptor says. */
#include "sidl/runtime/array/array.h"

#include <stdlib.h>
#include <string.h>

#include "sidl_header.h"

/* Who owns the descriptor and the elements. */
enum storage {
    STORAGE_CALLER,   /* both are the user's */
    STORAGE_BORROWED, /* the elements are the user's */
    STORAGE_OWNED,
    STORAGE_VIEW /* the elements are another array's */
};

/* Every array but those of STORAGE_CALLER. It begins as each typed array does. */
struct record {
    struct sidl__array head;
    void *first;
    struct sidl__array *source; /* of a view */
    void *memory;               /* the owned elements */
    size_t count;               /* and their number */
    void (*release)(void *memory);
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION];
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    int32_t stride[SIDL_MAX_ARRAY_DIMENSION];
    max_align_t elements[];
};

_Static_assert(offsetof(struct record, first) == offsetof(struct sidl_double__array, d_firstElement),
               "a record must begin as a typed array does");

size_t sidl_array_element_size(int32_t type)
{
    static const size_t sizes[] = {
        [sidl_bool_array] = sizeof(sidl_bool),
        [sidl_char_array] = sizeof(char),
        [sidl_dcomplex_array] = sizeof(struct sidl_dcomplex),
        [sidl_double_array] = sizeof(double),
        [sidl_fcomplex_array] = sizeof(struct sidl_fcomplex),
        [sidl_float_array] = sizeof(float),
        [sidl_int_array] = sizeof(int32_t),
        [sidl_long_array] = sizeof(int64_t),
        [sidl_opaque_array] = sizeof(void *),
        [sidl_string_array] = sizeof(char *),
        [sidl_interface_array] = sizeof(void *),
    };
    return type >= 0 && type <= sidl_interface_array ? sizes[type] : 0;
}

/* The typed arrays give this pointer different types, so it is moved as bytes. */
void *sidl_array_first(const struct sidl__array *array)
{
    void *first = NULL;
    if (array)
        memcpy(&first, (const char *)array + offsetof(struct record, first), sizeof first);
    return first;
}

static void set_first(struct sidl__array *array, const void *first)
{
    memcpy((char *)array + offsetof(struct record, first), &first, sizeof first);
}

static bool fits_32_bits(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

static int64_t length_between(int32_t lower, int32_t upper)
{
    return (int64_t)upper - lower + 1;
}

static bool bounds_are_valid(int32_t dimen, const int32_t lower[], const int32_t upper[])
{
    if (dimen < 1 || dimen > SIDL_MAX_ARRAY_DIMENSION || !lower || !upper)
        return false;
    for (int32_t dim = 0; dim < dimen; dim++) {
        const int64_t length = length_between(lower[dim], upper[dim]);
        if (length < 0 || length > INT32_MAX)
            return false;
    }
    return true;
}

/* Fills in the strides of a dense array, and gives its number of elements; -1 if a stride does not fit. */
static int64_t dense_strides(int32_t dimen, const int32_t lower[], const int32_t upper[], int ordering,
                             int32_t stride[])
{
    int64_t count = 1;
    for (int32_t step = 0; step < dimen; step++) {
        const int32_t dim = ordering == sidl_row_major_order ? dimen - 1 - step : step;
        if (!fits_32_bits(count))
            return -1;
        stride[dim] = (int32_t)count;
        count *= length_between(lower[dim], upper[dim]);
    }
    return count;
}

static bool holds_references(int32_t type)
{
    return type == sidl_string_array || type == sidl_interface_array;
}

/* A record with one reference, and room for `bytes` of elements behind it. The bounds must be valid. */
static struct record *new_record(int32_t type, enum storage storage, int32_t dimen, const int32_t lower[],
                                 const int32_t upper[], const int32_t stride[], size_t bytes)
{
    const size_t size = sizeof(struct record) + bytes;
    struct record *record = holds_references(type) ? calloc(1, size) : malloc(size);
    if (!record)
        return NULL;
    *record = (struct record){.head = {.d_lower = record->lower,
                                       .d_upper = record->upper,
                                       .d_stride = record->stride,
                                       .d_dimen = dimen,
                                       .d_refcount = 1,
                                       .d_type = type,
                                       .d_storage = (int32_t)storage}};
    for (int32_t dim = 0; dim < dimen; dim++) {
        record->lower[dim] = lower[dim];
        record->upper[dim] = upper[dim];
        record->stride[dim] = stride[dim];
    }
    return record;
}

/* A dense array on `memory`, or with its elements behind the record if that is NULL. */
static struct record *new_dense(int32_t type, int32_t dimen, const int32_t lower[], const int32_t upper[],
                                int ordering, void *memory)
{
    const size_t size = sidl_array_element_size(type);
    if (size == 0 || !bounds_are_valid(dimen, lower, upper))
        return NULL;
    int32_t stride[SIDL_MAX_ARRAY_DIMENSION];
    const int64_t count = dense_strides(dimen, lower, upper, ordering, stride);
    if (count < 0 || (uint64_t)count > (PTRDIFF_MAX - sizeof(struct record)) / size)
        return NULL;
    const size_t bytes = memory ? 0 : (size_t)count * size;
    struct record *record = new_record(type, STORAGE_OWNED, dimen, lower, upper, stride, bytes);
    if (!record)
        return NULL;
    record->memory = memory ? memory : record->elements;
    record->count = (size_t)count;
    set_first(&record->head, record->memory);
    return record;
}

struct sidl__array *sidl_array_create(int32_t type, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], int ordering)
{
    return (struct sidl__array *)new_dense(type, dimen, lower, upper, ordering, NULL);
}

struct sidl__array *sidl_array_adopt(int32_t type, int32_t dimen, const int32_t lower[],
                                     const int32_t upper[], int ordering, void *memory,
                                     void (*release)(void *memory))
{
    struct record *record = new_dense(type, dimen, lower, upper, ordering, memory);
    if (record && memory)
        record->release = release;
    return (struct sidl__array *)record;
}

struct sidl__array *sidl_array_borrow(int32_t type, void *first, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], const int32_t stride[])
{
    if (!stride || !bounds_are_valid(dimen, lower, upper))
        return NULL;
    struct record *record = new_record(type, STORAGE_BORROWED, dimen, lower, upper, stride, 0);
    if (record)
        set_first(&record->head, first);
    return (struct sidl__array *)record;
}

struct sidl__array *sidl_array_wrap(int32_t type, void *first, int32_t dimen, const int32_t lower[],
                                    const int32_t upper[], const int32_t stride[], void *owner,
                                    void (*release)(void *owner))
{
    struct record *record = (struct record *)sidl_array_borrow(type, first, dimen, lower, upper, stride);
    if (!record)
        return NULL;
    record->head.d_storage = STORAGE_OWNED;
    record->memory = owner;
    record->release = release;
    return &record->head;
}

void sidl_array_init(int32_t type, const void *first, struct sidl__array *storage, int32_t dimen,
                     int32_t lower[], int32_t upper[], int32_t stride[])
{
    for (int32_t dim = 0; dim < dimen; dim++) {
        lower[dim] = 0;
        stride[dim] = 0;
    }
    dense_strides(dimen, lower, upper, sidl_column_major_order, stride);
    *storage = (struct sidl__array){.d_lower = lower,
                                    .d_upper = upper,
                                    .d_stride = stride,
                                    .d_dimen = dimen,
                                    .d_refcount = 1,
                                    .d_type = type,
                                    .d_storage = STORAGE_CALLER};
    set_first(storage, first);
}

struct sidl__array *sidl_array_clone(const struct sidl__array *array, int ordering)
{
    if (ordering == sidl_general_order)
        ordering = sidl__array_isColumnOrder(array) ? sidl_column_major_order : sidl_row_major_order;
    struct sidl__array *copy =
        sidl_array_create(array->d_type, array->d_dimen, array->d_lower, array->d_upper, ordering);
    if (sidl_array_copy(array, copy))
        return copy;
    sidl__array_deleteRef(copy);
    return NULL;
}

struct sidl__array *sidl_array_create_from(int32_t type, int32_t length, const void *data)
{
    if (length < 0)
        return NULL;
    int32_t lower = 0;
    int32_t upper = length - 1;
    if (!data)
        return sidl_array_create(type, 1, &lower, &upper, sidl_column_major_order);
    int32_t stride;
    struct sidl_opaque__array source;
    sidl_array_init(type, data, &source.d_metadata, 1, &lower, &upper, &stride);
    return sidl_array_clone(&source.d_metadata, sidl_column_major_order);
}

static struct sidl__array *new_view(struct sidl__array *source, const void *first, int32_t dimen,
                                    const int32_t lower[], const int32_t upper[], const int32_t stride[])
{
    struct record *view = new_record(source->d_type, STORAGE_VIEW, dimen, lower, upper, stride, 0);
    if (!view)
        return NULL;
    set_first(&view->head, first);
    sidl__array_addRef(source);
    view->source = source;
    return &view->head;
}

static bool is_within(const struct sidl__array *array, int32_t dim, int64_t index)
{
    return index >= array->d_lower[dim] && index <= array->d_upper[dim];
}

struct sidl__array *sidl_array_slice(struct sidl__array *source, int32_t dimen, const int32_t counts[],
                                     const int32_t starts[], const int32_t steps[], const int32_t lower[])
{
    if (!source || !counts || dimen < 1 || dimen > source->d_dimen)
        return NULL;
    starts = starts ? starts : source->d_lower;
    lower = lower ? lower : starts;

    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    int32_t stride[SIDL_MAX_ARRAY_DIMENSION];
    int32_t kept = 0;
    int64_t offset = 0;
    for (int32_t dim = 0; dim < source->d_dimen; dim++) {
        if (counts[dim] < 0 || !is_within(source, dim, starts[dim]))
            return NULL;
        offset += ((int64_t)starts[dim] - source->d_lower[dim]) * source->d_stride[dim];
        if (counts[dim] == 0)
            continue;
        const int64_t step = steps ? steps[dim] : 1;
        if (kept == dimen || !is_within(source, dim, starts[dim] + (counts[dim] - 1) * step))
            return NULL;
        const int64_t new_upper = (int64_t)lower[kept] + counts[dim] - 1;
        const int64_t new_stride = step * source->d_stride[dim];
        if (!fits_32_bits(new_upper) || !fits_32_bits(new_stride))
            return NULL;
        upper[kept] = (int32_t)new_upper;
        stride[kept] = (int32_t)new_stride;
        kept++;
    }
    if (kept != dimen)
        return NULL;

    const int64_t size = (int64_t)sidl_array_element_size(source->d_type);
    return new_view(source, (char *)sidl_array_first(source) + offset * size, dimen, lower, upper, stride);
}

struct sidl__array *sidl_array_alias(struct sidl__array *array, const int32_t lower[])
{
    if (!array)
        return NULL;
    lower = lower ? lower : array->d_lower;
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    for (int32_t dim = 0; dim < array->d_dimen; dim++) {
        const int64_t bound = lower[dim] + length_between(array->d_lower[dim], array->d_upper[dim]) - 1;
        if (!fits_32_bits(bound))
            return NULL;
        upper[dim] = (int32_t)bound;
    }
    return new_view(array, sidl_array_first(array), array->d_dimen, lower, upper, array->d_stride);
}

void sidl__array_addRef(struct sidl__array *array)
{
    if (array)
        __atomic_add_fetch(&array->d_refcount, 1, __ATOMIC_RELAXED);
}

static void release_elements(struct record *record)
{
    if (record->head.d_type == sidl_string_array) {
        char **strings = record->memory;
        for (size_t i = 0; i < record->count; i++)
            free(strings[i]);
    } else if (record->head.d_type == sidl_interface_array) {
        sidl_BaseInterface *objects = record->memory;
        for (size_t i = 0; i < record->count; i++)
            sidl_release(objects[i]);
    }
    if (record->release)
        record->release(record->memory);
}

void sidl__array_deleteRef(struct sidl__array *array)
{
    /* A loop, because a view of a view may be nested to any depth. */
    while (array && __atomic_sub_fetch(&array->d_refcount, 1, __ATOMIC_ACQ_REL) == 0 &&
           array->d_storage != STORAGE_CALLER) {
        struct record *record = (struct record *)array;
        array = record->source;
        release_elements(record);
        free(record);
    }
}

bool sidl_array_is_exclusive(const struct sidl__array *array)
{
    return array && array->d_storage == STORAGE_OWNED &&
           __atomic_load_n(&array->d_refcount, __ATOMIC_ACQUIRE) == 1;
}

static bool is_borrowed(const struct sidl__array *array)
{
    while (array->d_storage == STORAGE_VIEW)
        array = ((const struct record *)array)->source;
    return array->d_storage != STORAGE_OWNED;
}

struct sidl__array *sidl__array_smartCopy(struct sidl__array *array)
{
    if (array && is_borrowed(array))
        return sidl_array_clone(array, sidl_general_order);
    sidl__array_addRef(array);
    return array;
}

static bool is_dense(const struct sidl__array *array, int ordering)
{
    int32_t stride[SIDL_MAX_ARRAY_DIMENSION];
    return array && dense_strides(array->d_dimen, array->d_lower, array->d_upper, ordering, stride) >= 0 &&
           memcmp(stride, array->d_stride, (size_t)array->d_dimen * sizeof *stride) == 0;
}

struct sidl__array *sidl_array_ensure(struct sidl__array *array, int32_t dimen, int ordering)
{
    if (!array || array->d_dimen != dimen)
        return NULL;
    const bool ordered = ordering == sidl_column_major_order || ordering == sidl_row_major_order;
    if (ordered && !is_dense(array, ordering))
        return sidl_array_clone(array, ordering);
    sidl__array_addRef(array);
    return array;
}

sidl_bool sidl__array_isColumnOrder(const struct sidl__array *array)
{
    return is_dense(array, sidl_column_major_order);
}

sidl_bool sidl__array_isRowOrder(const struct sidl__array *array)
{
    return is_dense(array, sidl_row_major_order);
}

static bool has_dimension(const struct sidl__array *array, int32_t dim)
{
    return array && dim >= 0 && dim < array->d_dimen;
}

int32_t sidl__array_dimen(const struct sidl__array *array)
{
    return array ? array->d_dimen : 0;
}

int32_t sidl__array_lower(const struct sidl__array *array, int32_t dim)
{
    return has_dimension(array, dim) ? array->d_lower[dim] : 0;
}

int32_t sidl__array_upper(const struct sidl__array *array, int32_t dim)
{
    return has_dimension(array, dim) ? array->d_upper[dim] : -1;
}

int32_t sidl__array_length(const struct sidl__array *array, int32_t dim)
{
    return has_dimension(array, dim) ? (int32_t)length_between(array->d_lower[dim], array->d_upper[dim]) : 0;
}

int32_t sidl__array_stride(const struct sidl__array *array, int32_t dim)
{
    return has_dimension(array, dim) ? array->d_stride[dim] : -1;
}

int32_t sidl__array_type(const struct sidl__array *array)
{
    return array ? array->d_type : sidl_undefined_array;
}
