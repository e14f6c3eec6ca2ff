/* Published names: one file for each in the names folder. Nothing here needs the loop's lock. */
#ifndef BOS_NAMES_NAMES_H
#define BOS_NAMES_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

struct bos_name {
    char *name, *type;
    int32_t ranks;
    char **urls, **hosts; /* one for each rank */
    long pid;             /* of the rank that holds the name */
    bool alive;
    uint64_t network; /* sidl_place("net") of that rank */
};

/* The folder's full path. A relative PRMI_NAMES is taken from the directory of the first use. */
SIDL_SHARED const char *bos_names_folder(void);

/* Raises unless `name` can be published. It gives the same answer on every rank. */
bool bos_name_check(const char *name, sidl_BaseInterface *ex);

/* Publishes a name until it is withdrawn or this process ends; one rank calls it. A dead server's entry is
 * taken over, and a live one's holder is named in the exception. `hosts` are as gethostname gives them. */
struct bos_claim *bos_name_claim(const char *name, const char *type, int32_t ranks, char *const urls[],
                                 char *const hosts[], sidl_BaseInterface *ex);
/* Removes the entry and frees the claim. Ignores NULL. */
void bos_name_withdraw(struct bos_claim *claim);

/* False with no exception if the name is missing or its server is dead. Raises if the file is damaged or
 * another user's, or if the server listens only on the loopback interface of another host. */
SIDL_SHARED bool bos_name_read(const char *name, struct bos_name *entry, sidl_BaseInterface *ex);
/* The same, but gives a dead or unreachable server's entry too. */
SIDL_SHARED bool bos_name_inspect(const char *name, struct bos_name *entry, sidl_BaseInterface *ex);
/* Frees what the entry holds, and leaves it zero. */
SIDL_SHARED void bos_name_free(struct bos_name *entry);

/* Visits the names in the folder, dead ones too, in sorted order. A missing folder has none. */
SIDL_SHARED void bos_names_list(void (*visit)(const char *name, void *context), void *context,
                                sidl_BaseInterface *ex);

/* Has this process's objects leave the collections of sidl.prmi.Naming. */
void bos_naming_finish(void);

#endif
