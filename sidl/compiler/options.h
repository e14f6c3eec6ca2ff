/* The command line of sidlc. */
#ifndef SIDL_COMPILER_OPTIONS_H
#define SIDL_COMPILER_OPTIONS_H

#include "sidl/compiler/base/arena.h"

typedef LIST_OF(const char) string_list;

enum action { ACTION_NONE, ACTION_CHECK, ACTION_CLIENT, ACTION_SERVER, ACTION_TEXT };

/* One thing to generate. A run has several with --multi. */
struct target {
    enum action action;
    const char *output_directory; /* or NULL */
    const char *vpath;            /* or NULL */
    const char *make_prefix;      /* or NULL */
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

struct options {
    LIST_OF(struct target) targets;
    string_list inputs, repositories;
    const char *depfile; /* or NULL */
    bool list_outputs;
    bool builtin;
    bool quiet; /* no warnings */
};

enum options_result { OPTIONS_RUN, OPTIONS_DONE, OPTIONS_WRONG };

/* Fills zeroed options. Prints the help, the version or what is wrong. */
enum options_result options_parse(struct options *options, struct arena *arena, int count, char **arguments);

#endif
