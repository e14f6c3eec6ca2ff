/* What the two kinds of place have in common. */
#ifndef BOS_NAMES_STORE_H
#define BOS_NAMES_STORE_H

#include "bos/names/names.h"
#include "bos/names/question.h"
#include "sidl/runtime/io/loop.h"

/* An entry that this process holds in PRMI_NAMES, or is about to. */
struct bos_claim {
    char name[BOS_NAME_SIZE];
    bool is_member;
    uint64_t token;
    uint64_t process; /* by sidl_process_id, which a forked child does not share */
    struct sidl_buffer text;
    struct bos_claim *prev, *next;

    /* At a names server. */
    struct bos_question question;
    struct sidl_timer renewal;
};

struct bos_store {
    /* False with no exception if another has the name, whose entry is then the `rival`. */
    bool (*claim)(struct bos_claim *claim, struct bos_name *rival, sidl_BaseInterface *ex);
    void (*withdraw)(struct bos_claim *claim);
    void (*expel)(const struct bos_name *member, sidl_BaseInterface *ex);
    /* In any order. */
    void (*find)(const struct bos_query *query, struct bos_names *found, sidl_BaseInterface *ex);
};

extern const struct bos_store bos_folder_store, bos_remote_store;

static inline bool bos_query_matches(const struct bos_query *query, const struct bos_name *entry)
{
    return entry->is_member == query->is_for_members &&
           (!query->name || strcmp(query->name, entry->name) == 0) &&
           (!query->url || strcmp(query->url, entry->urls[0]) == 0);
}

#endif
