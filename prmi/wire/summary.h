/* What the ranks of one side said of one call, condensed so that any number of them fit in a few bytes. */
#ifndef PRMI_WIRE_SUMMARY_H
#define PRMI_WIRE_SUMMARY_H

#include "prmi/cohort/fault.h"
#include "prmi/wire/messages.h"
#include "sidl_descriptor.h"

/* The digest of one rank's header. */
struct prmi_digest {
    uint64_t key, plan;
    struct prmi_marks marks;
    int32_t rank; /* PRMI_NO_RANK for none */
    uint32_t mode;
};

/* It does not depend on the order of merging. */
struct prmi_summary {
    struct prmi_digest first,
        other;                /* the lowest rank's, and that of the lowest rank that made another call */
    int32_t failed;           /* the lowest rank that could not make the call */
    uint16_t split;           /* the ranks do not all have one plan, or all need one */
    uint16_t has_odd_objects; /* they do not all pass the same objects to the same method */
};

static inline void prmi_summary_start(struct prmi_summary *summary)
{
    summary->first.rank = summary->other.rank = summary->failed = PRMI_NO_RANK;
    summary->split = summary->has_odd_objects = false;
}

/* Both have a first digest. */
void prmi_summary_merge(struct prmi_summary *into, const struct prmi_summary *from);
/* Says how `first` and `other` differ. */
void prmi_summary_explain(const struct prmi_summary *summary, const struct sidl_type *type,
                          struct sidl_buffer *faults);

/* The same for a summary of what the callee ranks have returned. */
void prmi_summary_explain_results(const struct prmi_summary *summary, const struct sidl_method *method,
                                  struct sidl_buffer *faults);

/* Adds the bytes of parameter `index`. */
void prmi_marks_add(struct prmi_marks *marks, size_t index, const void *bytes, size_t size);

#endif
