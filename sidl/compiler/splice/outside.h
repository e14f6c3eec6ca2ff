/* The text of an Impl file outside its blocks, in a form that reformatting does not change. */
#ifndef SIDL_COMPILER_SPLICE_OUTSIDE_H
#define SIDL_COMPILER_SPLICE_OUTSIDE_H

#include "sidl/compiler/base/text.h"
#include "sidl/compiler/emit/output.h"
#include "sidl/compiler/splice/blocks.h"

/* Fortran has no #error, so this stands before a block without a method. */
#define FORTRAN_ORPHAN "ERROR: The next block matches nothing. Move its code, then delete it and this line."

enum phrase_kind {
    PHRASE_CODE, /* up to a semicolon or a brace, or a Fortran statement; with blanks only between two words
                  */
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
    enum syntax syntax;
    LIST_OF(struct phrase) phrases;
    uint64_t checksum; /* of the phrases, in any order */
    bool is_sealed;    /* the file states a checksum */
    bool is_intact;    /* and that is the right one */
};

/* Reads blocks->source, less the blocks' lines. */
struct outside outside_read(struct arena *arena, const struct blocks *blocks, enum syntax syntax);

/* The first statement in which this code stands as whole words, however it is laid out; or NULL. */
const struct phrase *outside_find(struct arena *arena, const struct outside *outside, const char *code);

/* A comment of one line, without its line end. */
const char *outside_comment(struct arena *arena, enum syntax syntax, const char *words);

/* Adds the line that states the checksum. */
void outside_add_seal(struct arena *arena, const struct outside *outside, struct text *text);

#endif
