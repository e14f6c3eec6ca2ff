/* The text of an Impl file outside its blocks, in a form that reformatting does not change. */
#ifndef SIDL_COMPILER_SPLICE_OUTSIDE_H
#define SIDL_COMPILER_SPLICE_OUTSIDE_H

#include "sidl/compiler/base/text.h"
#include "sidl/compiler/splice/blocks.h"

enum phrase_kind {
    PHRASE_CODE,      /* up to a semicolon or a brace, with blanks only between two words */
    PHRASE_DIRECTIVE, /* a preprocessor line, spelled likewise */
    PHRASE_COMMENT    /* the words of one paragraph, or of one @param */
};

struct phrase {
    enum phrase_kind kind;
    const char *text;
    const char *function; /* the impl_ function that this code declares or is part of; else "" */
    struct place place;
    bool is_stray; /* see strays.h */
};

/* Markers, the checksum, __FUNC__ lines and what wraps a block without a method are not among the phrases. */
struct outside {
    LIST_OF(struct phrase) phrases;
    uint64_t checksum; /* of the phrases, in any order */
    bool is_sealed;    /* the file states a checksum */
    bool is_intact;    /* and that is the right one */
};

/* Reads blocks->source, less the blocks' lines. */
struct outside outside_read(struct arena *arena, const struct blocks *blocks);

/* Adds the line that states the checksum. */
void outside_add_seal(const struct outside *outside, struct text *text);

#endif
