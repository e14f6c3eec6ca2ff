/* Where generated files go, and how they get there: whole or not at all, and only if they changed. */
#ifndef SIDL_COMPILER_EMIT_OUTPUT_H
#define SIDL_COMPILER_EMIT_OUTPUT_H

#include "sidl/compiler/base/diagnostics.h"
#include "sidl/compiler/base/text.h"

struct output;

enum action { ACTION_CHECK, ACTION_CLIENT, ACTION_SERVER, ACTION_TEXT };

/* A back end. `emit` generates every symbol of output->model that is_selected, packages included. */
struct language {
    const char *name;    /* on the command line, and of its folder with --language-subdirs */
    const char *aliases; /* other names, such as Babel's, with a blank on each side of each; or NULL */
    bool is_text;        /* it answers --text, and not --client and --server */
    void (*emit)(struct output *output);
};

/* One thing to generate. A run has several with --multi. */
struct target {
    enum action action;
    const struct language *language; /* NULL for ACTION_CHECK */
    const char *output_directory;    /* or NULL */
    const char *vpath;               /* or NULL */
    const char *make_prefix;         /* or NULL */
    string_list excludes;
    bool update_vpath; /* Impl files are written there too */
    bool include_referenced;
    bool hooks;            /* --generate-hooks */
    bool cca_mode;         /* fresh method bodies throw sidl.NotImplementedException */
    bool package_folders;  /* --generate-subdirs */
    bool language_folders; /* --language-subdirs */
    bool hide_glue;
    bool short_file_names;
    bool suppress_ior, suppress_stubs, suppress_contracts;
    bool makefile;
    bool by_hand; /* the implementation is plain C that includes a generated X_Impl.h */
    bool builtin; /* the inputs are the built-in declarations */
};

/* The options treat the files of a group alike. */
enum file_group { GROUP_IMPL, GROUP_IOR, GROUP_SKELETON, GROUP_STUB, GROUP_TEXT };

/* Fortran files must be compiled in the order in which they are written, and babel.make lists them so. */
enum syntax { SYNTAX_C, SYNTAX_CXX, SYNTAX_FORTRAN };

/* One of the files that a back end writes for a symbol. */
struct file_kind {
    const char *ending;   /* "_Stub.c" */
    const char *variable; /* that lists such files in babel.make */
    enum file_group group;
    enum syntax syntax;
};

/* A file that was written, or found to be up to date. */
struct output_file {
    const char *path;
    const char *folder, *name;   /* the two halves of the path; the folder is empty or ends in a slash */
    const struct symbol *symbol; /* or NULL, and then it has no kind */
    const struct file_kind *kind;
    size_t position; /* among the target's files */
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
void output_write(struct output *output, const struct symbol *symbol, const struct file_kind *kind,
                  struct text *text);

/* The same for a file that belongs to no symbol; `name` is relative to the output directory. */
void output_write_named(struct output *output, const char *name, struct text *text);

/* What to put between the quotes of an #include of that file: "geo_Mesh_IOR.h", unless --short-file-names. */
const char *output_include_name(const struct output *output, const struct symbol *symbol,
                                const struct file_kind *kind);

/* The path of that file below `root`, which is an output directory or NULL. */
const char *output_path(const struct output *output, const char *root, const struct symbol *symbol,
                        const struct file_kind *kind);

/* The folder that holds all of the target's files: empty, or ending in a slash. */
const char *output_folder(const struct output *output);

/* As output_write_named, for a whole path. */
void output_write_path(struct output *output, const char *path, struct text *text);

/* Does file_replace, and reports a failure. Returns whether it went well. */
bool output_replace(struct diagnostics *diagnostics, const char *path, const struct text *text,
                    bool is_precious);

#endif
