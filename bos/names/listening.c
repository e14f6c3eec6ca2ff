/* Listens as widely as the cohort's hosts demand. */
#include "bos/names/listening.h"

#include <stdatomic.h>

#include "prmi/cohort/fault.h"
#include "protocols/native/carrier/host.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/raise.h"

static atomic_bool spans_hosts;

void bos_survey_hosts(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer first_host = {0};
    sidl_put(&first_host, native_host(), NATIVE_HOST_SIZE);
    const bool is_elsewhere = prmi_cohort_broadcast(cohort, &first_host, ex) &&
                              memcmp(first_host.data, native_host(), NATIVE_HOST_SIZE) != 0;
    spans_hosts = !*ex && prmi_cohort_any(cohort, is_elsewhere, ex);
    sidl_buffer_free(&first_host);
}

bool bos_cohort_spans_hosts(void)
{
    return spans_hosts;
}

const char *bos_listen(bool widely, sidl_BaseInterface *ex)
{
    struct native_failure failure;
    const char *url = sidl_settings()->error ? NULL : native_listen(widely || spans_hosts, &failure);
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    else if (!url)
        sidl_raise(ex, sidl_loss_class(failure.loss), "%s", failure.text);
    return url;
}
