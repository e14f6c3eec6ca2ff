/* Finds the blocks of users' code in an Impl file. */
#ifndef SIDL_COMPILER_SPLICE_BLOCKS_H
#define SIDL_COMPILER_SPLICE_BLOCKS_H

#include "sidl/compiler/base/diagnostics.h"
#include "sidl/compiler/base/source.h"

struct block {
    const char *name;
    const char *text; /* whole lines, not terminated */
    size_t length;
    struct place place; /* of the opening marker */
    bool is_taken;      /* the next generation has it, or need not */
};

struct blocks {
    const struct source *source;
    LIST_OF(struct block) list;
    struct table by_name;
};

/* Fills zeroed blocks. False, with an error reported, if a marker is damaged, so that code could be lost. */
bool blocks_read(struct blocks *blocks, const struct source *source, struct diagnostics *diagnostics);

/* Whether the block has that text, however it is laid out. */
bool block_is_just(const struct block *block, const char *text);
/* Whether both have the same bytes. `other` may be NULL. */
bool block_equals(const struct block *block, const struct block *other);

#endif
