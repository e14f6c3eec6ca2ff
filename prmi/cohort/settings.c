/* Compares each rank's settings with rank 0's. Only those that choose how links are made must be alike: any
 * other is rank 0's to decide, is negotiated, or concerns one process. */
#include "prmi/cohort/settings.h"

#include "prmi/cohort/fault.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/raise.h"

struct setting {
    const char *name, *value;
};

/* `odd` is NULL on a rank that has all of rank 0's values. */
static void raise_difference(const struct prmi_cohort *cohort, const struct setting *odd, const char *first,
                             sidl_BaseInterface *ex)
{
    /* A bad value has been replaced by the default, and is the better thing to name. */
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    if (!prmi_cohort_agree(cohort, ex))
        return;
    if (odd)
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "%s is %s on rank 0 of this cohort, but %s on rank %d. All its ranks must have the "
                   "same. " PRMI_FORWARDING_ADVICE,
                   odd->name, first, odd->value, cohort->rank);
    prmi_cohort_agree(cohort, ex);
}

bool prmi_cohort_compare_settings(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    const struct setting own[] = {{"PRMI_TRANSPORT", sidl_transport_name(sidl_settings()->transport)},
                                  {"PRMI_ENCRYPT", sidl_encrypt_name(sidl_settings()->encrypt)}};
    const size_t count = sizeof own / sizeof *own;
    struct sidl_buffer values = {0};
    for (size_t i = 0; i < count; i++)
        sidl_put_text(&values, own[i].value);
    prmi_cohort_broadcast(cohort, &values, ex);
    struct sidl_reader firsts = sidl_reader_of(values.data, values.size);
    const struct setting *odd = NULL;
    const char *first = NULL;
    for (size_t i = 0; i < count && !odd; i++) {
        first = sidl_get_text(&firsts);
        odd = strcmp(first, own[i].value) != 0 ? &own[i] : NULL;
    }
    if (!*ex && prmi_cohort_any(cohort, odd != NULL, ex))
        raise_difference(cohort, odd, first, ex);
    sidl_buffer_free(&values);
    return !*ex;
}
