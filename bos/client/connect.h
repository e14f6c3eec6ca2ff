/* The ways to get a proxy. They answer the upcalls of the same names, and run without the loop's
 * lock. */
#ifndef BOS_CLIENT_CONNECT_H
#define BOS_CLIENT_CONNECT_H

#include "prmi/wire/urls.h"
#include "sidl_descriptor.h"

void *bos_connect_named(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex);
void *bos_connect_parallel(const struct sidl_type *type, struct sidl_string__array *urls,
                           sidl_BaseInterface *ex);
void *bos_create_parallel(const struct sidl_type *type, struct sidl_string__array *urls,
                          sidl_BaseInterface *ex);
void *bos_create_ordinary(const struct sidl_type *type, const char *name, const char *url,
                          sidl_BaseInterface *ex);
void *bos_connect_companion(void *direct, double time_limit, sidl_BaseInterface *ex);
void *bos_parallel_instance(struct sidl_string__array *urls, struct sidl_string__array *types,
                            sidl_BaseInterface *ex);
void *bos_independent_instance(struct sidl_string__array *urls, struct sidl_string__array *types,
                               bool add_reference, sidl_BaseInterface *ex);

/* Where rank 0 seeks a name; the other ranks' is not read. */
struct bos_search {
    const char *place; /* a folder, or the URL of a names server */
    /* May be NULL. Called, without the lock, after each look that has failed or found nothing, and so several
     * times a second. What it raises ends the wait, on all ranks. */
    void (*check)(void *context, sidl_BaseInterface *ex);
    void *context;
};

/* bos_connect_named for a name in any place. Collective. */
void *bos_connect_at(const struct sidl_type *type, const char *name, const struct bos_search *search,
                     sidl_BaseInterface *ex);

/* Asks one rank of an object for the URLs of all. Local. */
bool bos_locate(const char *url, struct prmi_urls *urls, sidl_BaseInterface *ex);

#endif
