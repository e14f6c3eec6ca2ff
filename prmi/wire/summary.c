/* Merges digests, and words their differences. */
#include "prmi/wire/summary.h"

#include <xxhash.h>

#include "prmi/wire/method.h"

void prmi_marks_add(struct prmi_marks *marks, size_t index, const void *bytes, size_t size)
{
    const uint64_t hash = XXH3_64bits(bytes, size);
    marks->each[index % PRMI_MARKS] ^= (uint16_t)hash;
    marks->all = XXH3_64bits_withSeed(&hash, sizeof hash, marks->all);
}

static bool is_same_call(const struct prmi_digest *a, const struct prmi_digest *b)
{
    return a->key == b->key && a->mode == b->mode && a->marks.all == b->marks.all;
}

static bool is_before(int32_t rank, int32_t other)
{
    return rank != PRMI_NO_RANK && (other == PRMI_NO_RANK || rank < other);
}

void prmi_summary_merge(struct prmi_summary *into, const struct prmi_summary *from)
{
    const struct prmi_summary low = is_before(from->first.rank, into->first.rank) ? *from : *into;
    const struct prmi_summary high = is_before(from->first.rank, into->first.rank) ? *into : *from;
    const struct prmi_digest *rival = is_same_call(&low.first, &high.first) ? &high.other : &high.first;
    *into = low;
    if (is_before(rival->rank, low.other.rank))
        into->other = *rival;
    if (is_before(high.failed, low.failed))
        into->failed = high.failed;
    into->split |= high.split || low.first.plan != high.first.plan;
    into->has_odd_objects |= high.has_odd_objects || low.first.key != high.first.key ||
                             low.first.marks.objects != high.first.marks.objects;
}

static void say_call(struct sidl_buffer *text, const struct prmi_digest *digest, const struct sidl_type *type)
{
    const struct sidl_method *method = prmi_method_by_key(type, digest->key);
    sidl_buffer_printf(text, "caller rank %d ", digest->rank);
    if (digest->mode == PRMI_CLOSE)
        sidl_buffer_printf(text, "released the proxy");
    else
        sidl_buffer_printf(text, "called %s%s", method ? method->name : "an unknown method",
                           digest->mode == PRMI_NONBLOCKING ? "_send" : "");
}

static const char *differing_argument(const struct prmi_summary *summary, const struct sidl_method *method)
{
    for (size_t i = 0; method && i < method->count; i++)
        if (sidl_is_in_request(method, i, &(struct sidl_rules){.is_collective = true}) &&
            summary->first.marks.each[i % PRMI_MARKS] != summary->other.marks.each[i % PRMI_MARKS])
            return method->params[i].name;
    return NULL;
}

void prmi_summary_explain(const struct prmi_summary *summary, const struct sidl_type *type,
                          struct sidl_buffer *faults)
{
    const struct prmi_digest *first = &summary->first;
    const struct prmi_digest *other = &summary->other;
    struct sidl_buffer text = {0};
    if (first->key != other->key || first->mode != other->mode) {
        say_call(&text, first, type);
        sidl_buffer_printf(&text, ", but ");
        say_call(&text, other, type);
        sidl_buffer_printf(&text, ". All ranks must make the same collective calls, in the same order.");
    } else {
        const char *argument = differing_argument(summary, prmi_method_by_key(type, first->key));
        if (argument)
            sidl_buffer_printf(&text, "argument '%s': ", argument);
        sidl_buffer_printf(
            &text,
            "caller ranks %d and %d give different values. An argument that is not parallel must be the "
            "same on all ranks.",
            first->rank, other->rank);
    }
    prmi_fault_say(faults, PRMI_FAULT_MISMATCH, "%s", sidl_buffer_text(&text));
    sidl_buffer_free(&text);
}

void prmi_summary_explain_results(const struct prmi_summary *summary, const struct sidl_method *method,
                                  struct sidl_buffer *faults)
{
    const char *argument = NULL;
    for (size_t i = 0; !argument && i <= method->count; i++)
        if (prmi_is_compared(&method->params[i]) &&
            summary->first.marks.each[i % PRMI_MARKS] != summary->other.marks.each[i % PRMI_MARKS])
            argument = method->params[i].name;
    prmi_fault_say(
        faults, PRMI_FAULT_MISMATCH,
        "%s%s%sthe method ran, but callee ranks %d and %d return different values. Mark it in the SIDL "
        "with reduce[sum] or the like to combine them, or with reduce[first] to take rank 0's.",
        argument ? "argument '" : "", argument ? argument : "", argument ? "': " : "", summary->first.rank,
        summary->other.rank);
}
