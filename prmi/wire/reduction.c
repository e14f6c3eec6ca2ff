/* A method's reduced results travel as entries: a head, values, and perhaps derivatives. */
#include "prmi/wire/reduction.h"

#include "prmi/cohort/fault.h"
#include "prmi/wire/operators.h"
#include "sidl/runtime/object/raise.h"

/* The values follow in column order, and then the derivatives, each padded to the head's alignment. */
struct head {
    uint64_t count;
    uint8_t op, kind, has_tangent;
    uint8_t dimen;   /* 0 for a scalar */
    uint32_t absent; /* a NULL array */
    uint64_t source; /* once it is folded, one more than the first rank that gave values */
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION];
    char name[32];
};

struct entry {
    struct head head;
    struct sidl_reader whole;
    struct reduce_row numbers;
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

static void keep_memory(SIDL_UNUSED void *memory)
{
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
    if (!prmi_can_reduce(head->op, head->kind) || head->dimen > SIDL_MAX_ARRAY_DIMENSION)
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

/* What is left to read of one rank's block. */
struct share {
    uint32_t rank;
    struct sidl_reader entries;
};

/* One entry while the ranks' are folded into it. It lies at the end of `to`, from `start` on. */
struct total {
    struct sidl_buffer *to;
    size_t start;
    struct entry entry;
    struct reduce_overflow overflow;
};

static void say_damaged(struct sidl_buffer *faults, uint32_t rank)
{
    prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "callee rank %u sent a damaged result.", rank);
}

static void begin_total(struct total *total, const struct entry *first, struct sidl_buffer *faults)
{
    total->to->size = total->start;
    unsigned char *copy = sidl_buffer_extend(total->to, first->whole.left);
    if (!copy) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "argument '%s': out of memory for its reduction.",
                       first->head.name);
        return;
    }
    unsigned char *values = copy + sizeof first->head;
    memcpy(copy, &first->head, sizeof first->head);
    memcpy(values, first->whole.at + sizeof first->head, first->whole.left - sizeof first->head);
    total->entry.head = first->head;
    total->entry.numbers =
        (struct reduce_row){values, first->numbers.tangents ? values + row_size(&first->head) : NULL};
    total->overflow.count = first->head.count;
}

static void fold_share(struct total *total, struct share *share, struct sidl_buffer *faults)
{
    const struct head *head = &total->entry.head;
    struct entry next;
    if (!read_entry(&share->entries, &next)) {
        say_damaged(faults, share->rank);
        return;
    }
    if (!next.head.source && !next.head.absent)
        next.head.source = (uint64_t)share->rank + 1;
    if (head->absent)
        begin_total(total, &next, faults);
    else if (!next.head.absent && same_lengths(head, &next.head))
        prmi_reduce_numbers(head->op, head->kind, total->entry.numbers, next.numbers, &total->overflow);
    else if (!next.head.absent)
        prmi_fault_say(
            faults, PRMI_FAULT_MISMATCH,
            "argument '%s': callee rank %u gives other lengths than rank %u, so the arrays cannot be "
            "reduced. Give them the same lengths, or NULL.",
            head->name, (unsigned)(next.head.source - 1), (unsigned)(head->source - 1));
}

/* Folds the next entry of each share. */
static void fold_entry(struct share shares[], size_t count, struct sidl_buffer *to,
                       struct sidl_buffer *faults)
{
    struct total total = {.to = to, .start = to->size, .entry.head.absent = true};
    const struct head *head = &total.entry.head;
    for (size_t i = 0; i < count && !prmi_faulty(faults); i++)
        fold_share(&total, &shares[i], faults);
    if (prmi_faulty(faults))
        reduce_overflow_free(&total.overflow);
    else
        prmi_reduce_end(head->op, head->kind, head->name, &total.overflow, faults);
}

static void list_shares(struct sidl_reader from, struct sidl_buffer *list, struct sidl_buffer *faults)
{
    while (from.left > 0) {
        struct share share = {.rank = sidl_get_u32(&from)};
        share.entries = sidl_get_block(&from);
        if (from.failed)
            say_damaged(faults, share.rank);
        sidl_put(list, &share, sizeof share);
    }
    if (list->failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "the callee has no memory to reduce its results.");
}

void prmi_reductions_fold(struct sidl_reader shares, struct sidl_buffer *to, struct sidl_buffer *faults)
{
    const size_t start = to->size;
    struct sidl_buffer list = {0};
    list_shares(shares, &list, faults);
    struct share *listed = (struct share *)(void *)list.data;
    const size_t count = list.size / sizeof *listed;
    while (count > 0 && listed[0].entries.left > 0 && !prmi_faulty(faults))
        fold_entry(listed, count, to, faults);
    for (size_t i = 1; i < count && !prmi_faulty(faults); i++)
        if (listed[i].entries.left > 0)
            say_damaged(faults, listed[i].rank);
    if (prmi_faulty(faults))
        to->size = start;
    sidl_buffer_free(&list);
}

bool prmi_reductions_can_group(const struct sidl_method *method)
{
    for (size_t i = 0; i <= method->count; i++) {
        const enum sidl_reduce op = method->params[i].reduce;
        if (op == SIDL_REDUCE_SUM || op == SIDL_REDUCE_PROD)
            return false;
    }
    return true;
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
