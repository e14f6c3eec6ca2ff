/* Carries users' code from an Impl file into its next generation.
 *
 *     struct splicer *splicer = splicer_open(output, class, kind);
 *     ... splicer_block(splicer, &text, "        ", "geo.Mesh.refine", "        (fresh body)\n"); ...
 *     splicer_write(splicer, &text);
 */
#ifndef SIDL_COMPILER_SPLICE_SPLICER_H
#define SIDL_COMPILER_SPLICE_SPLICER_H

#include "sidl/compiler/emit/output.h"

/* What a new block holds. One that still does is dropped with its method. */
#define FRESH_METHOD "        /* Write the method here. */\n"
#define FRESH_HOOK "        /* Write the hook here. */\n"
#define FRESH_CXX_METHOD "    // Write the method here.\n"
#define FRESH_CXX_HOOK "    // Write the hook here.\n"
#define FRESH_FORTRAN_LOCALS "    ! Declare local variables here.\n"
#define FRESH_FORTRAN_METHOD "    ! Write the method here.\n"

/* Reads the blocks of the class's existing Impl file, if there is one. Never NULL: if the file is damaged or
 * unreadable that is reported, and splicer_write leaves it alone. Old block names are understood. */
struct splicer *splicer_open(struct output *output, const struct symbol *symbol,
                             const struct file_kind *kind);

/* Adds a block: its two markers behind `indent`, and between them the user's lines or, for a new block,
 * `fresh` (whole lines, with their own indentation; may be empty). */
void splicer_block(struct splicer *splicer, struct text *text, const char *indent, const char *name,
                   const char *fresh);

/* For C++ and Fortran: says that the next block stands behind this generated text, which no other place has.
 * An old file that has the text and lacks the block has lost its markers. Blanks and line breaks do not
 * count, nor in Fortran does case. */
void splicer_expect(struct splicer *splicer, const char *text);

/* Adds the blocks that nothing asked for, behind a line that does not compile, and a checksum of the text
 * outside the blocks. Then does output_write, unless a block has lost its markers. An old file with other
 * text of the user's is kept beside the new. Frees the text. */
void splicer_write(struct splicer *splicer, struct text *text);

#endif
