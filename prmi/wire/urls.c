/* Converts lists of URLs. */
#include "prmi/wire/urls.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/wire/messages.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/references.h"

bool prmi_urls_split(struct prmi_urls *urls, const char *text, sidl_BaseInterface *ex)
{
    size_t count = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        count++;
    *urls = (struct prmi_urls){0};
    if (count == 0 || count > PRMI_MOST_RANKS) {
        sidl_raise(ex, PRMI_RANK_EXCEPTION,
                   "the list of URLs has %zu entries. It needs one for each rank of the object.", count);
        return false;
    }
    urls->items = malloc(count * sizeof(char *) + strlen(text) + 1);
    if (!urls->items) {
        sidl_raise_memory(ex, "a list of URLs");
        return false;
    }
    char *rest = memcpy((void *)(urls->items + count), text, strlen(text) + 1);
    while ((size_t)urls->count < count)
        urls->items[urls->count++] = strsep(&rest, "\n");
    return true;
}

char *prmi_urls_join(const struct prmi_urls *urls, sidl_BaseInterface *ex)
{
    struct sidl_buffer text = {0};
    for (int32_t i = 0; i < urls->count; i++)
        sidl_buffer_printf(&text, "%s\n", urls->items[i]);
    if (text.failed) {
        sidl_buffer_free(&text);
        sidl_raise_memory(ex, "a list of URLs");
    }
    return (char *)text.data;
}

bool prmi_urls_from_array(struct prmi_urls *urls, const struct sidl_string__array *array, const char *suffix,
                          sidl_BaseInterface *ex)
{
    struct sidl_buffer text = {0};
    *urls = (struct prmi_urls){0};
    for (int32_t i = 0; i < sidl_string__array_length(array, 0) && !*ex; i++) {
        char *url = sidl_string__array_get1(array, sidlLower(array, 0) + i);
        if (!url || !strstr(url, "://") || strchr(url, '\n'))
            sidl_raise(ex, "sidl.rmi.MalformedURLException", "entry %d of the list, '%.200s', is no URL.", i,
                       url ? url : "NULL");
        else
            sidl_buffer_printf(&text, "%.*s%s\n", (int)strlen(url) - (*suffix && url[strlen(url) - 1] == '/'),
                               url, suffix);
        free(url);
    }
    if (text.failed)
        sidl_raise_memory(ex, "a list of URLs");
    if (!*ex)
        prmi_urls_split(urls, sidl_buffer_text(&text), ex);
    sidl_buffer_free(&text);
    return !*ex;
}

struct sidl_string__array *prmi_urls_to_array(const struct prmi_urls *urls, sidl_BaseInterface *ex)
{
    struct sidl_string__array *array = sidl_string__array_create1d(urls->count);
    for (int32_t i = 0; array && i < urls->count; i++)
        sidl_string__array_set1(array, i, urls->items[i]);
    if (!array)
        sidl_raise_memory(ex, "a list of URLs");
    return array;
}

void prmi_urls_free(struct prmi_urls *urls)
{
    free((void *)urls->items);
    *urls = (struct prmi_urls){0};
}

/* A native id may have slashes; another protocol may have them before its id. */
const char *prmi_id_in_url(const char *url)
{
    const char *server = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    const char *slash = sidl_url_is_native(url) ? strchr(server, '/') : strrchr(server, '/');
    return slash ? slash + 1 : "";
}
