/* Where generated files go, and how they get there: whole or not at all, and only if they changed. */
#ifndef SIDL_COMPILER_EMIT_OUTPUT_H
#define SIDL_COMPILER_EMIT_OUTPUT_H

#include "sidl/compiler/base/model.h"
#include "sidl/compiler/base/text.h"
#include "sidl/compiler/options.h"

/* A symbol's files, in the order of babel.make's variables. */
enum file_role {
    FILE_IMPL_HEADER, /* X_Impl.h */
    FILE_IMPL_SOURCE, /* X_Impl.c */
    FILE_IOR_HEADER,  /* X_IOR.h */
    FILE_IOR_SOURCE,  /* X_IOR.c */
    FILE_SKEL_SOURCE, /* X_Skel.c */
    FILE_STUB_HEADER, /* X.h */
    FILE_STUB_SOURCE, /* X_Stub.c */
    FILE_SIDL,        /* geo.sidl, from --text=sidl */
    FILE_ROLE_COUNT
};

/* A file that was written, or found to be up to date. */
struct output_file {
    const char *path;
    const char *folder, *name;   /* the two halves of the path; the folder is empty or ends in a slash */
    const struct symbol *symbol; /* or NULL, and then it has no role */
    enum file_role role;
};

/* One target's output. Emitters read the first three members. */
struct output {
    struct arena *arena;
    const struct model *model;
    const struct target *target;

    struct diagnostics *diagnostics;
    bool names_only; /* --list-outputs: nothing is read or written */
    LIST_OF(struct output_file) files;
    struct table files_by_path;
};

/* Writes a symbol's file, choosing its folder and name, leaving it out if an option says so, and listing it
 * for babel.make. Another's file of that name is kept, as backup.h says; for Impl files with blocks the
 * splicer sees to that. Frees the text. A failure is reported and makes sidlc fail; the caller just goes on.
 */
void output_write(struct output *output, const struct symbol *symbol, enum file_role role, struct text *text);

/* The same for a file that belongs to no symbol; `name` is relative to the output directory. */
void output_write_named(struct output *output, const char *name, struct text *text);

/* What to put between the quotes of an #include of that file: "geo_Mesh_IOR.h", unless --short-file-names. */
const char *output_include_name(const struct output *output, const struct symbol *symbol,
                                enum file_role role);

/* The path of that file below `root`, which is an output directory or NULL. */
const char *output_path(const struct output *output, const char *root, const struct symbol *symbol,
                        enum file_role role);

/* The folder that holds all of the target's files: empty, or ending in a slash. */
const char *output_folder(const struct output *output);

/* As output_write_named, for a whole path. */
void output_write_path(struct output *output, const char *path, struct text *text);

/* Does file_replace, and reports a failure. Returns whether it went well. */
bool output_replace(struct diagnostics *diagnostics, const char *path, const struct text *text,
                    bool is_precious);

#endif
