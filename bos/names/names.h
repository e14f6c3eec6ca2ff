/* Published names, and the members of collections. They are kept in a place: a folder, or the URL of a names
 * server. All of this is called without the loop's lock, and may wait. */
#ifndef BOS_NAMES_NAMES_H
#define BOS_NAMES_NAMES_H

#include "bos/names/entry.h"
#include "sidl_BaseInterface.h"

/* The place that PRMI_NAMES gives. A relative folder is taken from the directory of the first use. */
SIDL_SHARED const char *bos_names_place(void);

/* A new string without the blanks at both ends; NULL counts as empty. */
char *bos_trim(const char *text, sidl_BaseInterface *ex);
/* The name that a user means by `text`, which is trimmed. Raises if it cannot be one, alike on every rank. */
SIDL_SHARED bool bos_name_take(const char *text, char name[BOS_NAME_SIZE], sidl_BaseInterface *ex);

/* Keeps an entry in PRMI_NAMES until it is withdrawn or this process ends; one rank calls it. It gives the
 * name, the type, `is_member` and the ranks, whose `hosts` are as gethostname gives them. A dead server's
 * name is taken over, and another's holder is named in the exception. */
struct bos_claim *bos_name_claim(const struct bos_name *entry, sidl_BaseInterface *ex);
/* Removes the entry and frees the claim. Ignores NULL. */
void bos_name_withdraw(struct bos_claim *claim);
uint64_t bos_claim_token(const struct bos_claim *claim);
/* Removes a member from its collection in PRMI_NAMES, whoever holds it. */
void bos_member_expel(const struct bos_name *member, sidl_BaseInterface *ex);

struct bos_query {
    const char *place;
    const char *name; /* NULL for all */
    bool is_for_members;
    const char *url; /* NULL, or the first URL of those that are wanted */
    double seconds;  /* how long an answer may take */
    double wait;     /* how long a names server may stay for a name that is still missing */
};

/* The entries that match, dead ones too, by name and then by age. A missing folder has none. Those that could
 * be read are given also with an exception. */
SIDL_SHARED void bos_names_find(const struct bos_query *query, struct bos_names *found,
                                sidl_BaseInterface *ex);
/* The one that a client would take, whatever its life. False, maybe with an exception, if there is none. */
SIDL_SHARED bool bos_name_find(const struct bos_query *query, struct bos_name *entry, sidl_BaseInterface *ex);
/* Raises if its server listens only on the loopback interface of another host. */
SIDL_SHARED bool bos_name_check_reach(const struct bos_name *entry, sidl_BaseInterface *ex);

/* Publishes a name of no use in PRMI_NAMES, finds it and withdraws it, and raises what fails. */
SIDL_SHARED bool bos_names_try(sidl_BaseInterface *ex);

/* Has this process's objects leave the collections of sidl.prmi.Naming. */
void bos_naming_finish(void);

#endif
