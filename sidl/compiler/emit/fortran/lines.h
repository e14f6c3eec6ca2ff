/* The Fortran file that is being generated: statements, comments, and the limits of a line. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_LINES_H
#define SIDL_COMPILER_EMIT_FORTRAN_LINES_H

#include "sidl/compiler/emit/c/spelling.h"

extern const struct file_kind fortran_module_file, fortran_impl_file, fortran_skeleton_file;

/* The state of one target. */
struct fortran {
    struct writer writer; /* its symbol is the type that is being written */
    int depth;            /* of the indentation */
    struct place place;   /* of the declaration that is being written */
    struct table globals; /* the places of the names that modules have */
    struct table refused; /* what has been reported */
    size_t private_names; /* how many had to be numbered */
};

#define words(fortran, ...) spell(&(fortran)->writer, __VA_ARGS__)

/* A statement, continued where it grows long. The second opens a block, and the third closes one. */
void put_statement(struct fortran *fortran, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define open_block(fortran, ...) (put_statement(fortran, __VA_ARGS__), (fortran)->depth++)
#define close_block(fortran, ...) ((fortran)->depth--, put_statement(fortran, __VA_ARGS__))
/* `contains`, which stands to the left. */
void put_contains(struct fortran *fortran);
void put_blank_line(struct fortran *fortran);
/* Any text; nothing for NULL. */
void put_comment(struct fortran *fortran, const char *comment);
/* A file's first lines: "<contents> class heat.Solver, version 1.0", and whether it may be edited. */
void put_banner(struct fortran *fortran, const char *contents, const struct symbol *symbol, bool is_edited);

const char *joined(struct fortran *fortran, string_list items);

/* Reports an error, and the same words only once. */
void refuse(struct fortran *fortran, struct place place, const char *message);

#endif
