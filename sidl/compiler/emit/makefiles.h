/* The files that tell make what was generated. */
#ifndef SIDL_COMPILER_EMIT_MAKEFILES_H
#define SIDL_COMPILER_EMIT_MAKEFILES_H

#include "sidl/compiler/emit/output.h"

/* Writes babel.make and its companions into each folder that got files. */
void write_makefiles(struct output *output);

/* A GNUmakefile with these rules for $(LIBRARY). It is the user's to edit, so one that exists is left alone.
 */
void write_sample_makefile(struct output *output, const char *rules);

/* Adds a path as one word of a makefile. */
void text_add_make_word(struct text *text, const char *path);

#endif
