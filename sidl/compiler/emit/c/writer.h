/* The C file that is being generated, and what all such files have: comments, includes, long lists. */
#ifndef SIDL_COMPILER_EMIT_C_WRITER_H
#define SIDL_COMPILER_EMIT_C_WRITER_H

#include "sidl/compiler/emit/output.h"

/* A symbol's files. */
enum file_role {
    FILE_IMPL_HEADER,
    FILE_IMPL_SOURCE,
    FILE_IOR_HEADER,
    FILE_IOR_SOURCE,
    FILE_SKEL_SOURCE,
    FILE_STUB_HEADER,
    FILE_STUB_SOURCE
};
extern const struct file_kind c_files[]; /* by role */

struct writer {
    struct output *output;
    struct arena *arena; /* lasts until the symbol's files are written */
    const struct symbol *symbol;
    const char *name; /* the symbol's C name */
    struct text text;
    struct table *positions; /* for each symbol of the model: where its methods stand in its descriptor */
    bool is_below;           /* another language implements the classes: see emit_c_below */
    void (*put_bridge)(struct writer *writer);
};

#define put(writer, ...) text_format(&(writer)->text, __VA_ARGS__)
#define spell(writer, ...) arena_format((writer)->arena, __VA_ARGS__)

void add_item(struct writer *writer, string_list *list, const char *item);

/* Writes `head`, the items with commas between them, and `tail`, and breaks the line where it grows long. */
void put_list(struct writer *writer, const char *head, string_list items, const char *tail);

/* Any text as a doc comment behind `indent`. Nothing for NULL. */
void put_doc(struct writer *writer, const char *indent, const char *doc);

/* The first lines of a file: what it holds, and that it is generated. A header also opens its guard. */
void begin_file(struct writer *writer, enum file_role role, const char *contents);
/* Closes a header's guard. */
void end_guard(struct writer *writer);
/* Closes a header's guard, and writes the file. */
void end_file(struct writer *writer, enum file_role role);

void begin_extern_c(struct writer *writer);
void end_extern_c(struct writer *writer);

void put_include(struct writer *writer, const struct symbol *symbol, enum file_role role);
/* The same in the header of a package. */
void put_member_include(struct writer *writer, const struct symbol *member, const struct file_kind *kind);

/* The types that a type's signatures or fields name, and its ancestors; sorted, and without itself. */
symbol_list used_types(struct writer *writer, const struct symbol *type);

/* The method's index in its owner's descriptor. */
size_t method_position(struct writer *writer, const struct method *method);

/* Whether the implementation is a plain C file and not a generated one. */
bool is_by_hand(const struct writer *writer);

#endif
