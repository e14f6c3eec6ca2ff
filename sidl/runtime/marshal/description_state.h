/* What lies behind a decoded description. */
#ifndef SIDL_RUNTIME_MARSHAL_DESCRIPTION_STATE_H
#define SIDL_RUNTIME_MARSHAL_DESCRIPTION_STATE_H

#include "sidl/runtime/marshal/description.h"

enum { SIDL_MATCH_LISTS = 32 };

/* A method of ours that has been found to agree with one of theirs. */
struct sidl_match {
    const struct sidl_method *ours, *theirs;
    struct sidl_match *next;
};

struct sidl_description {
    struct sidl_type type; /* the described one */
    struct sidl_block *blocks;
    /* By the address of our method. They only grow, so any thread may read them without a lock. */
    _Atomic(struct sidl_match *) matches[SIDL_MATCH_LISTS];
};

#endif
