/* Gathers and keeps the ranks' addresses. */
#include "prmi/tree/addresses.h"

#include <stdlib.h>

#include "prmi/wire/messages.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/references.h"

/* Stands for an id in a URL. */
#define ANY_ID "_any"

/* For each rank a block of two texts: its native address and its usual one. */
static struct sidl_buffer addresses;

static void put_address(struct sidl_buffer *to, bool is_native, sidl_BaseInterface *ex)
{
    char *url = *ex ? NULL : sidl_url_of_id(ANY_ID, is_native, ex);
    char *end = url ? strstr(url, ANY_ID) : NULL;
    if (end && strcmp(end, ANY_ID) == 0)
        *end = '\0';
    else if (url)
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "for collective calls, a server's URLs must end in the object's id; '%s' does not.", url);
    sidl_put_text(to, url ? url : "");
    free(url);
}

bool prmi_addresses_gather(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer mine = {0};
    struct sidl_buffer all = {0};
    put_address(&mine, true, ex);
    put_address(&mine, false, ex);
    if (prmi_cohort_gather(cohort, mine.data, mine.size, &all, ex)) {
        sidl_loop_lock();
        const struct sidl_buffer old = addresses;
        addresses = all;
        all = old;
        sidl_loop_unlock();
    }
    sidl_buffer_free(&mine);
    sidl_buffer_free(&all);
    return !*ex;
}

/* Reads the next rank's. */
static const char *next_address(struct sidl_reader *each, bool is_native)
{
    struct sidl_reader both = sidl_get_block(each);
    const char *native = sidl_get_text(&both);
    return is_native ? native : sidl_get_text(&both);
}

const char *prmi_address_of(int32_t rank)
{
    struct sidl_reader each = prmi_bytes_of(&addresses);
    for (; rank > 0; rank--)
        sidl_get_block(&each);
    return next_address(&each, true);
}

void prmi_addresses_put_urls(struct sidl_buffer *urls, const char *id, bool is_native)
{
    for (struct sidl_reader each = prmi_bytes_of(&addresses); each.left > 0;)
        sidl_buffer_printf(urls, "%s%s\n", next_address(&each, is_native), id);
}

void prmi_addresses_forget(void)
{
    sidl_buffer_free(&addresses);
}
