/* The URLs of a parallel object's ranks, in their three forms. */
#ifndef PRMI_WIRE_URLS_H
#define PRMI_WIRE_URLS_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* One block of memory. */
struct prmi_urls {
    char **items;
    int32_t count;
};

/* From a text in which a newline follows each. Raises unless there is at least one. */
bool prmi_urls_split(struct prmi_urls *urls, const char *text, sidl_BaseInterface *ex);
char *prmi_urls_join(const struct prmi_urls *urls, sidl_BaseInterface *ex);
/* From a user's array, with `suffix` behind each. */
bool prmi_urls_from_array(struct prmi_urls *urls, const struct sidl_string__array *array, const char *suffix,
                          sidl_BaseInterface *ex);
struct sidl_string__array *prmi_urls_to_array(const struct prmi_urls *urls, sidl_BaseInterface *ex);
void prmi_urls_free(struct prmi_urls *urls);

/* The object's id, in place; "" if the URL names only a server. */
const char *prmi_id_in_url(const char *url);

#endif
