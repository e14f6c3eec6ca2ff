/* The tables of SIDL's words. */
#include "sidl/compiler/base/words.h"

#include <stdio.h>
#include <string.h>

/* Signatures have them in this order, and the two sides of a call compare signatures. */
const struct modifier method_modifiers[] = {
    {"relaxed", MODIFIER_ATTRIBUTE, SIDL_METHOD_RELAXED},
    {"static", MODIFIER_BINDING, SIDL_METHOD_STATIC},
    {"final", MODIFIER_BINDING, 0},
    {"abstract", MODIFIER_BINDING, 0},
    {"collective", MODIFIER_COLLECTIVE, SIDL_METHOD_COLLECTIVE},
    {"local", MODIFIER_REMOTE, SIDL_METHOD_LOCAL},
    {"oneway", MODIFIER_REMOTE, SIDL_METHOD_ONEWAY},
    {"nonblocking", MODIFIER_REMOTE, SIDL_METHOD_NONBLOCKING},
    {0},
};

struct modifier_words modifier_words(unsigned flags)
{
    struct modifier_words words = {""};
    for (const struct modifier *modifier = method_modifiers; modifier->word; modifier++) {
        size_t length = strlen(words.text);
        if (flags & modifier->flag)
            snprintf(words.text + length, sizeof words.text - length,
                     modifier->group == MODIFIER_ATTRIBUTE ? "%%attrib{%s} " : "%s ", modifier->word);
    }
    return words;
}

const char *deal_word(int64_t deal)
{
    static const char *const words[] = {"*", "block", "ragged", "routed"};
    if (deal > 0)
        return "cyclic";
    return deal <= SIDL_DEAL_LIKE ? "like" : words[-deal];
}

const char *kind_word(enum sidl_kind kind)
{
    static const char *const words[] = {"void",  "bool", "char", "dcomplex", "double", "fcomplex",
                                        "float", "int",  "long", "opaque",   "string"};
    return kind <= SIDL_KIND_STRING ? words[kind] : "";
}

const char *mode_word(enum sidl_mode mode)
{
    static const char *const words[] = {"", "in", "out", "inout"};
    return words[mode];
}

const char *reduce_word(enum sidl_reduce reduce)
{
    static const char *const words[] = {"", "sum", "prod", "min", "max", "and", "or"};
    return words[reduce];
}

const char *ordering_suffix(unsigned ordering)
{
    static const char *const suffixes[] = {"", ",column-major", ",row-major"};
    return suffixes[ordering];
}
