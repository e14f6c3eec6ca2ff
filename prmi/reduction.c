/* The six reductions. A method's reduced results travel as entries: a head, values, and perhaps derivatives.
 */
#include "prmi/reduction.h"

#include <complex.h>
#include <math.h>

#include "prmi/fault.h"
#include "sidl/runtime/array.h"
#include "sidl/runtime/raise.h"

#define DEFINE_INTEGER(name, T, UNSIGNED)                                                                    \
    static void name(enum sidl_reduce op, T *a, const T *b, size_t count)                                    \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                 \
            if (op == SIDL_REDUCE_SUM)                                                                       \
                a[i] = (T)((UNSIGNED)a[i] + (UNSIGNED)b[i]);                                                 \
            else if (op == SIDL_REDUCE_PROD)                                                                 \
                a[i] = (T)((UNSIGNED)a[i] * (UNSIGNED)b[i]);                                                 \
            else if (op == SIDL_REDUCE_AND)                                                                  \
                a[i] &= b[i];                                                                                \
            else if (op == SIDL_REDUCE_OR)                                                                   \
                a[i] |= b[i];                                                                                \
            else if (op == SIDL_REDUCE_MIN ? b[i] < a[i] : b[i] > a[i])                                      \
                a[i] = b[i];                                                                                 \
        }                                                                                                    \
    }

#define DEFINE_ARITHMETIC(name, T)                                                                           \
    static void name(enum sidl_reduce op, T *a, T *da, const T *b, const T *db, size_t count)                \
    {                                                                                                        \
        for (size_t i = 0; da && i < count; i++)                                                             \
            da[i] = op == SIDL_REDUCE_SUM ? da[i] + db[i] : da[i] * b[i] + a[i] * db[i];                     \
        for (size_t i = 0; i < count; i++)                                                                   \
            a[i] = op == SIDL_REDUCE_SUM ? a[i] + b[i] : a[i] * b[i];                                        \
    }

#define DEFINE_EXTREME(name, T)                                                                              \
    static void name(enum sidl_reduce op, T *a, T *da, const T *b, const T *db, size_t count)                \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                 \
            const bool keep = op == SIDL_REDUCE_MIN ? a[i] <= b[i] : a[i] >= b[i];                           \
            if (keep || isnan(a[i]))                                                                         \
                continue;                                                                                    \
            a[i] = b[i];                                                                                     \
            if (da)                                                                                          \
                da[i] = db[i];                                                                               \
        }                                                                                                    \
    }

DEFINE_INTEGER(reduce_ints, int32_t, uint32_t)
DEFINE_INTEGER(reduce_longs, int64_t, uint64_t)
DEFINE_ARITHMETIC(reduce_floats, float)
DEFINE_ARITHMETIC(reduce_doubles, double)
DEFINE_ARITHMETIC(reduce_fcomplexes, float complex)
DEFINE_ARITHMETIC(reduce_dcomplexes, double complex)
DEFINE_EXTREME(choose_floats, float)
DEFINE_EXTREME(choose_doubles, double)

static void reduce_bools(enum sidl_reduce op, sidl_bool *a, const sidl_bool *b, size_t count)
{
    const bool any = op == SIDL_REDUCE_OR || op == SIDL_REDUCE_SUM || op == SIDL_REDUCE_MAX;
    for (size_t i = 0; i < count; i++)
        a[i] = any ? a[i] || b[i] : a[i] && b[i];
}

bool prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct prmi_numbers into,
                         struct prmi_numbers from, size_t count)
{
    const bool arithmetic = op == SIDL_REDUCE_SUM || op == SIDL_REDUCE_PROD;
    const bool extreme = op == SIDL_REDUCE_MIN || op == SIDL_REDUCE_MAX;
    if (kind == SIDL_KIND_BOOL)
        reduce_bools(op, into.values, from.values, count);
    else if (kind == SIDL_KIND_INT)
        reduce_ints(op, into.values, from.values, count);
    else if (kind == SIDL_KIND_LONG)
        reduce_longs(op, into.values, from.values, count);
    else if (kind == SIDL_KIND_FLOAT && arithmetic)
        reduce_floats(op, into.values, into.tangents, from.values, from.tangents, count);
    else if (kind == SIDL_KIND_DOUBLE && arithmetic)
        reduce_doubles(op, into.values, into.tangents, from.values, from.tangents, count);
    else if (kind == SIDL_KIND_FCOMPLEX && arithmetic)
        reduce_fcomplexes(op, into.values, into.tangents, from.values, from.tangents, count);
    else if (kind == SIDL_KIND_DCOMPLEX && arithmetic)
        reduce_dcomplexes(op, into.values, into.tangents, from.values, from.tangents, count);
    else if (kind == SIDL_KIND_FLOAT && extreme)
        choose_floats(op, into.values, into.tangents, from.values, from.tangents, count);
    else if (kind == SIDL_KIND_DOUBLE && extreme)
        choose_doubles(op, into.values, into.tangents, from.values, from.tangents, count);
    else
        return false;
    return true;
}

/* The values follow in column order, and then the derivatives, each padded to the head's alignment. */
struct head {
    uint64_t count;
    uint8_t op, kind, has_tangent;
    uint8_t dimen;   /* 0 for a scalar */
    uint32_t absent; /* a NULL array */
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION];
    char name[32];
};

struct entry {
    struct head head;
    struct sidl_reader whole;
    struct prmi_numbers numbers;
};

static size_t row_size(const struct head *head)
{
    return (head->count * sidl_array_element_size(head->kind) + 7) / 8 * 8;
}

static bool is_reduced(const struct sidl_param *param)
{
    return param->reduce != SIDL_REDUCE_NONE && !(param->flags & SIDL_PARAM_TANGENT);
}

/* The index of a parameter's derivative, or 0 if it has none. */
static size_t tangent_of(const struct sidl_method *method, size_t primal)
{
    for (size_t i = 0; i < method->count; i++) {
        if ((method->params[i].flags & SIDL_PARAM_TANGENT) && method->params[i].primal == primal)
            return i + 1;
    }
    return 0;
}

static void keep_memory(void *memory)
{
    (void)memory;
}

static struct sidl__array *wrap_row(const struct head *head, void *row)
{
    return sidl_array_adopt(head->kind, head->dimen, head->lower, head->upper, sidl_column_major_order, row,
                            keep_memory);
}

static void put_row(const struct head *head, const void *value, struct sidl_buffer *to)
{
    void *row = sidl_buffer_extend(to, row_size(head));
    if (!row)
        return;
    memset(row, 0, row_size(head));
    if (head->dimen == 0) {
        memcpy(row, value, sidl_array_element_size(head->kind));
        return;
    }
    struct sidl__array *dense = wrap_row(head, row);
    if (dense)
        sidl_array_copy(*(struct sidl__array *const *)value, dense);
    to->failed |= !dense;
    sidl__array_deleteRef(dense);
}

static struct head head_of(const struct sidl_param *param, const void *value)
{
    struct head head = {.count = 1, .op = param->reduce, .kind = param->kind};
    strncpy(head.name, param->name, sizeof head.name - 1);
    if (param->kind != SIDL_KIND_ARRAY)
        return head;
    const struct sidl__array *array = *(struct sidl__array *const *)value;
    head.kind = param->element;
    head.absent = !array;
    head.dimen = array ? (uint8_t)sidlArrayDim(array) : 0;
    for (int d = 0; d < head.dimen; d++) {
        head.lower[d] = sidlLower(array, d);
        head.upper[d] = sidlUpper(array, d);
        head.count *= (uint64_t)sidlLength(array, d);
    }
    return head;
}

static bool same_bounds(const struct head *a, const struct head *b)
{
    return a->dimen == b->dimen && memcmp(a->lower, b->lower, sizeof a->lower) == 0 &&
           memcmp(a->upper, b->upper, sizeof a->upper) == 0;
}

void prmi_reductions_put(const struct sidl_method *method, void *const args[], struct sidl_buffer *to,
                         sidl_BaseInterface *ex)
{
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (!is_reduced(param))
            continue;
        const size_t tangent = tangent_of(method, i);
        struct head head = head_of(param, args[i]);
        head.has_tangent = tangent > 0;
        const struct head tangent_head = tangent ? head_of(param, args[tangent - 1]) : head;
        if (!same_bounds(&head, &tangent_head)) {
            sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "%s: '%s' must have the bounds of '%s'.", method->name,
                       method->params[tangent - 1].name, param->name);
            return;
        }
        sidl_put(to, &head, sizeof head);
        if (!head.absent)
            put_row(&head, args[i], to);
        if (!head.absent && tangent)
            put_row(&head, args[tangent - 1], to);
    }
    if (to->failed)
        sidl_raise_memory(ex, "a reduction");
}

static bool read_entry(struct sidl_reader *from, struct entry *entry)
{
    *entry = (struct entry){.whole = *from};
    struct head *head = &entry->head;
    sidl_get(from, head, sizeof *head);
    head->name[sizeof head->name - 1] = '\0';
    if (head->kind < SIDL_KIND_BOOL || head->kind > SIDL_KIND_LONG || head->dimen > SIDL_MAX_ARRAY_DIMENSION)
        return false;
    uint64_t count = 1;
    for (int d = 0; d < head->dimen; d++) {
        const int64_t length = (int64_t)head->upper[d] - head->lower[d] + 1;
        if (length < 0 || __builtin_mul_overflow(count, (uint64_t)length, &count))
            return false;
    }
    if (count != head->count || (!head->absent && count > from->left))
        return false;
    if (!head->absent)
        entry->numbers.values = (void *)sidl_take(from, row_size(head));
    if (!head->absent && head->has_tangent)
        entry->numbers.tangents = (void *)sidl_take(from, row_size(head));
    entry->whole.left -= from->left;
    return !from->failed;
}

static bool same_lengths(const struct head *a, const struct head *b)
{
    for (int d = 0; d < a->dimen; d++) {
        if ((int64_t)a->upper[d] - a->lower[d] != (int64_t)b->upper[d] - b->lower[d])
            return false;
    }
    return a->dimen == b->dimen && a->kind == b->kind && a->has_tangent == b->has_tangent;
}

void prmi_reductions_merge(struct sidl_buffer *into, const struct sidl_buffer *from, int32_t from_rank,
                           struct sidl_buffer *faults)
{
    struct sidl_reader low = sidl_reader_of(into->data, into->size);
    struct sidl_reader high = sidl_reader_of(from->data, from->size);
    struct sidl_buffer merged = {0};
    while (low.left > 0 && !prmi_faulty(faults)) {
        struct entry a;
        struct entry b;
        if (!read_entry(&low, &a) || !read_entry(&high, &b)) {
            prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "callee rank %d sent a damaged result.", from_rank);
            break;
        }
        const bool both = !a.head.absent && !b.head.absent;
        if (both && !same_lengths(&a.head, &b.head))
            prmi_fault_say(
                faults, PRMI_FAULT_MISMATCH,
                "argument '%s': callee rank %d gives other lengths than the ranks before it, so the "
                "arrays cannot be reduced.",
                a.head.name, from_rank);
        else if (both)
            prmi_reduce_numbers(a.head.op, a.head.kind, a.numbers, b.numbers, a.head.count);
        const struct entry *kept = a.head.absent ? &b : &a;
        sidl_put(&merged, kept->whole.at, kept->whole.left);
    }
    faults->failed |= merged.failed;
    sidl_buffer_free(into);
    *into = merged;
}

static void get_row(const struct sidl_param *param, const struct head *head, const void *row, void *value,
                    sidl_BaseInterface *ex)
{
    const size_t size = head->count * sidl_array_element_size(head->kind);
    if (param->kind != SIDL_KIND_ARRAY) {
        memcpy(value, row, size);
        return;
    }
    struct sidl__array **array = value;
    *array = NULL;
    if (head->absent)
        return;
    struct sidl__array *columns =
        sidl_array_create(head->kind, head->dimen, head->lower, head->upper, sidl_column_major_order);
    if (columns && size)
        memcpy(sidl_array_first(columns), row, size);
    *array = columns;
    if (columns && param->ordering == sidl_row_major_order) {
        *array = sidl_array_create(head->kind, head->dimen, head->lower, head->upper, sidl_row_major_order);
        sidl_array_copy(columns, *array);
        sidl__array_deleteRef(columns);
    }
    if (!*array)
        sidl_raise_memory(ex, "a reduced array");
}

static bool fits(const struct sidl_param *param, const struct head *head, bool has_tangent)
{
    if (head->has_tangent != has_tangent)
        return false;
    if (param->kind == SIDL_KIND_ARRAY)
        return head->kind == param->element && (head->absent || head->dimen > 0);
    return head->kind == param->kind && head->dimen == 0 && !head->absent;
}

void prmi_reductions_get(const struct sidl_method *method, void *const args[], struct sidl_reader from,
                         sidl_BaseInterface *ex)
{
    for (size_t i = 0; i <= method->count && !*ex; i++) {
        const struct sidl_param *param = &method->params[i];
        if (!is_reduced(param))
            continue;
        const size_t tangent = tangent_of(method, i);
        struct entry entry;
        if (!read_entry(&from, &entry) || !fits(param, &entry.head, tangent > 0)) {
            sidl_raise(ex, "sidl.rmi.ProtocolException", "%s: the reduced '%s' is damaged.", method->name,
                       param->name);
            return;
        }
        get_row(param, &entry.head, entry.numbers.values, args[i], ex);
        if (tangent)
            get_row(&method->params[tangent - 1], &entry.head, entry.numbers.tangents, args[tangent - 1], ex);
    }
}
