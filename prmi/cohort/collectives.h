/* The collective operations that a cohort's exchanges are made of. All ranks call the same one, with
 * the same sizes, which are under 2 GiB. Each is false after an exception, and may then have emptied `bytes`
 * without freeing it, because an interrupted operation still uses the memory. */
#ifndef PRMI_COHORT_COLLECTIVES_H
#define PRMI_COHORT_COLLECTIVES_H

#include "prmi/cohort/cohort.h"

struct prmi_collectives {
    /* Replaces each value by the greatest that any rank has in its place. */
    bool (*reduce)(const struct prmi_cohort *cohort, int64_t values[], int count, sidl_BaseInterface *ex);
    /* Replaces each value by the sum of those in its place, modulo 2^64. */
    bool (*sum)(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex);
    /* Overwrites the bytes with the root's. */
    bool (*broadcast)(const struct prmi_cohort *cohort, int32_t root, struct sidl_buffer *bytes,
                      sidl_BaseInterface *ex);
    /* Rank r has filled in the bytes from starts[r] up to starts[r + 1]. Fills in the other ranks'. */
    bool (*gather)(const struct prmi_cohort *cohort, const int32_t starts[], struct sidl_buffer *bytes,
                   sidl_BaseInterface *ex);
    /* Each rank has filled in its first `width` bytes. Rank 0 has as many for each rank, and gets the
     * others'. */
    bool (*collect)(const struct prmi_cohort *cohort, size_t width, struct sidl_buffer *bytes,
                    sidl_BaseInterface *ex);
};

/* Those for any context, made of its allGather. */
extern const struct prmi_collectives prmi_general_collectives;

#endif
