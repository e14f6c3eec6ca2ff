/* The markers of a group call: whether they fit a method, and how values pass between them and one call. */
#ifndef PRMI_BY_NAME_MARKERS_H
#define PRMI_BY_NAME_MARKERS_H

#include <prmi_group.h>

#include "reduce/overflow.h"
#include "sidl_dynamic.h"

/* How many calls the markers ask of `size` members. */
int64_t prmi_markers_calls(const struct prmi_marker markers[], const char *method, int32_t size,
                           sidl_BaseInterface *ex);
/* Raises unless there is a marker of a fitting role and C type for each parameter and the result. */
void prmi_markers_check(const struct prmi_marker markers[], const struct sidl_method *method,
                        sidl_BaseInterface *ex);

/* Fills the argument vector of call `index`. What no marker has a place for lies in the open frame. */
void prmi_markers_deal(const struct prmi_marker markers[], int64_t index, struct sidl_frame *frame,
                       void *args[], sidl_BaseInterface *ex);

/* The reductions of one group call. It begins as all zeros. */
struct prmi_totals {
    const struct sidl_method *method;
    struct reduce_overflow *excesses; /* for each marker */
};

/* Takes a finished call's values into the reductions. The first call's replace what the markers held. */
void prmi_markers_reduce(const struct prmi_marker markers[], struct sidl_frame *frame,
                         struct prmi_totals *totals, sidl_BaseInterface *ex);
/* Frees the totals. Raises if an integer result does not fit, and makes that one zero or NULL. */
void prmi_markers_end(const struct prmi_marker markers[], struct prmi_totals *totals, sidl_BaseInterface *ex);

#endif
