/* SIDL's words for the constants of sidl_descriptor.h, for all that read or write SIDL. */
#ifndef SIDL_COMPILER_BASE_WORDS_H
#define SIDL_COMPILER_BASE_WORDS_H

#include "sidl/runtime/include/sidl_descriptor.h"

/* A method has one modifier of each group at most. */
enum modifier_group {
    MODIFIER_ATTRIBUTE, /* no keyword: it is written %attrib{word} */
    MODIFIER_BINDING,
    MODIFIER_COLLECTIVE,
    MODIFIER_REMOTE,
    MODIFIER_GROUPS
};

struct modifier {
    const char *word;
    enum modifier_group group;
    unsigned flag; /* enum sidl_method_flag; 0 if descriptors do not have it */
};

/* The last has no word. */
extern const struct modifier method_modifiers[];

/* The modifiers that these flags stand for, each with a blank after it: "collective oneway ". */
struct modifier_words {
    char text[128];
} modifier_words(unsigned flags);

/* The word for one dimension of parallel[...], without what follows it: "cyclic", "like". */
const char *deal_word(int64_t deal);

/* "dcomplex" (void and basic kinds only), "inout", "max", and ",row-major" or nothing. */
const char *kind_word(enum sidl_kind kind);
const char *mode_word(enum sidl_mode mode);
const char *reduce_word(enum sidl_reduce reduce);
const char *ordering_suffix(unsigned ordering);

#endif
