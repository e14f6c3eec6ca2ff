/* Carries users' code from an Impl file into its next generation. */
#include "sidl/compiler/splice/splicer.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/files.h"
#include "sidl/compiler/emit/backup.h"
#include "sidl/compiler/splice/shadow.h"
#include "sidl/compiler/splice/strays.h"

#include <errno.h>
#include <string.h>

struct missing {
    const char *name;
    const char *expected; /* see splicer_expect; or NULL */
};

struct splicer {
    struct output *output;
    const struct symbol *symbol;
    const struct file_kind *kind;
    const char *path;     /* in the output folder; NULL if the file has no blocks or is not written */
    const char *original; /* in the --vpath folder, if that is another file; or NULL */
    struct blocks blocks; /* of the user's file; without a source if there is none */
    struct shadow shadow; /* without a path if the user's file is the one in the output folder */
    LIST_OF(struct missing) missing; /* the blocks that the user's file lacks */
    const char *expected;            /* of the next block */
    struct text frame;               /* the new text, less what is in its blocks */
    size_t framed;                   /* how much of the new text that covers */
    bool is_refused;
};

static bool refuse(struct splicer *splicer, const char *path, const char *reason)
{
    report_error(splicer->output->diagnostics, NOWHERE, "%s %s; the file is left as it is", path, reason);
    splicer->is_refused = true;
    return true;
}

/* Whether the file exists. */
static bool read_file(struct splicer *splicer, const char *path, struct blocks *blocks)
{
    struct arena *arena = splicer->output->arena;
    struct text text = {0};
    int error = file_read(path, MAX_IMPL_BYTES, &text);
    const char *encoding = error ? NULL : wide_encoding(text.data, text.length);
    const struct source *source = error ? NULL : source_from_c(arena, path, text.data, text.length);
    text_free(&text);
    if (error == ENOENT || error == ENOTDIR)
        return false;
    if (!source)
        return refuse(splicer, path, arena_format(arena, "cannot be read: %s", strerror(error)));
    if (encoding)
        return refuse(splicer, path, arena_format(arena, "is in %s: save it as UTF-8", encoding));
    if (!blocks_read(blocks, source, splicer->output->diagnostics))
        splicer->is_refused = true;
    else if (!blocks->list.count && strspn(source->text, " \t\n") < source->length)
        return refuse(splicer, path, "has no splicer markers, so none of its code could be kept");
    return true;
}

struct splicer *splicer_open(struct output *output, const struct symbol *symbol, const struct file_kind *kind)
{
    const struct target *target = output->target;
    struct splicer *splicer = arena_alloc(output->arena, sizeof *splicer);
    *splicer = (struct splicer){.output = output, .symbol = symbol, .kind = kind};
    if (output->names_only || target->builtin || target->by_hand)
        return splicer;
    splicer->path = output_path(output, target->output_directory, symbol, kind);
    const char *original = target->vpath ? output_path(output, target->vpath, symbol, kind) : NULL;
    splicer->original = original && !file_is_same(original, splicer->path) ? original : NULL;
    if (!splicer->original || !read_file(splicer, original, &splicer->blocks)) {
        read_file(splicer, splicer->path, &splicer->blocks);
    } else if (!splicer->is_refused) {
        splicer->shadow.path = splicer->path;
        splicer->is_refused = !shadow_open(&splicer->shadow, &splicer->blocks, output->diagnostics);
    }
    return splicer;
}

/* The name that older releases of Babel gave the block, or NULL. */
static const char *old_name(const struct splicer *splicer, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *last = dot ? dot + 1 : name;
    if (strcmp(last, "_hincludes") == 0)
        return arena_format(splicer->output->arena, "%s._includes", splicer->symbol->name);
    if (strcmp(last, "_hmisc") == 0 || strcmp(last, "_misc") == 0)
        return arena_format(splicer->output->arena, "%s._misc", splicer->symbol->name);
    return NULL;
}

static void extend_frame(struct splicer *splicer, const struct text *text)
{
    text_add_bytes(&splicer->frame, text->data + splicer->framed, text->length - splicer->framed);
    splicer->framed = text->length;
}

static const char *marker_of(const struct splicer *splicer, const char *end, const char *name)
{
    struct arena *arena = splicer->output->arena;
    return outside_comment(arena, splicer->kind->syntax,
                           arena_format(arena, "DO-NOT-DELETE splicer.%s(%s)", end, name));
}

static void add_block(struct splicer *splicer, struct text *text, const char *indent, const char *name,
                      const char *code, size_t length)
{
    text_format(text, "%s%s\n", indent, marker_of(splicer, "begin", name));
    extend_frame(splicer, text);
    text_add_bytes(text, code, length);
    splicer->framed = text->length;
    text_format(text, "%s%s\n", indent, marker_of(splicer, "end", name));
}

void splicer_expect(struct splicer *splicer, const char *text)
{
    splicer->expected = arena_format(splicer->output->arena, "%s", text);
}

void splicer_block(struct splicer *splicer, struct text *text, const char *indent, const char *name,
                   const char *fresh)
{
    struct arena *arena = splicer->output->arena;
    struct block *block = table_find(&splicer->blocks.by_name, name);
    if (!block && old_name(splicer, name))
        block = table_find(&splicer->blocks.by_name, old_name(splicer, name));
    if (block) {
        block->is_taken = true;
    } else if (splicer->blocks.source) {
        struct missing *missing = arena_alloc(arena, sizeof *missing);
        *missing = (struct missing){arena_format(arena, "%s", name), splicer->expected};
        LIST_ADD(arena, splicer->missing, missing);
    }
    splicer->expected = NULL;
    struct block *shadow = table_find(&splicer->shadow.blocks.by_name, name);
    if (shadow)
        shadow->is_taken |= block_is_just(shadow, fresh) || block_equals(shadow, block);
    add_block(splicer, text, indent, name, block ? block->text : fresh,
              block ? block->length : strlen(fresh));
}

static bool is_untouched(const struct block *block)
{
    static const char *const fresh[] = {"",
                                        FRESH_METHOD,
                                        FRESH_HOOK,
                                        FRESH_CXX_METHOD,
                                        FRESH_CXX_HOOK,
                                        FRESH_FORTRAN_LOCALS,
                                        FRESH_FORTRAN_METHOD};
    for (size_t i = 0; i < sizeof fresh / sizeof *fresh; i++)
        if (block_is_just(block, fresh[i]))
            return true;
    return false;
}

static void add_orphans(struct splicer *splicer, struct text *text)
{
    FOR_EACH (block, splicer->blocks.list) {
        if (block->is_taken || is_untouched(block))
            continue;
        report_warning(splicer->output->diagnostics, block->place,
                       "the block '%s' matches nothing any more; it is kept at the end of the file",
                       block->name);
        bool is_fortran = splicer->kind->syntax == SYNTAX_FORTRAN;
        if (is_fortran)
            text_add(text, "\n" FORTRAN_ORPHAN "\n");
        else
            text_format(text,
                        "\n#error \"The block %s matches nothing. Move its code, then delete it.\"\n#if 0\n",
                        block->name);
        add_block(splicer, text, "", block->name, block->text, block->length);
        text_add(text, is_fortran ? "" : "#endif\n");
    }
    FOR_EACH (block, splicer->shadow.blocks.list)
        block->is_taken |= is_untouched(block);
}

/* Where the old file shows that it had this block, which it lacks; or NOWHERE. */
static struct place trace_of(const struct splicer *splicer, struct arena *scratch, const struct outside *old,
                             const struct missing *block)
{
    if (splicer->kind->syntax != SYNTAX_C) {
        const struct phrase *found = block->expected ? outside_find(scratch, old, block->expected) : NULL;
        return found ? found->place : NOWHERE;
    }
    const char *name = block->name;
    const struct phrase *code = strays_unmarked_block(scratch, old, splicer->symbol->c_name, name);
    const struct source *source = splicer->blocks.source;
    const char *dot = strrchr(name, '.');
    if (code || !dot)
        return code ? code->place : NOWHERE;
    const char *line =
        arena_format(scratch, "\n#define __FUNC__ \"impl_%s_%s\"", splicer->symbol->c_name, dot + 1);
    const char *found = memmem(source->text, source->length, line, strlen(line));
    return found ? (struct place){source, (uint32_t)(found + 1 - source->text), 1} : NOWHERE;
}

static bool has_all_markers(const struct splicer *splicer, struct arena *scratch, const struct outside *old)
{
    bool has_all = true;
    FOR_EACH (block, splicer->missing) {
        struct place place = trace_of(splicer, scratch, old, block);
        if (!place.source)
            continue;
        report_error(
            splicer->output->diagnostics, place,
            "the block '%s' has lost both splicer markers, so the file is left as it is. Put its code "
            "between the lines %s and %s",
            block->name, marker_of(splicer, "begin", block->name), marker_of(splicer, "end", block->name));
        has_all = false;
    }
    return has_all;
}

/* Whether the files may be written: all of the user's text is then in the new one, or in a copy. */
static bool make_way(struct splicer *splicer, struct arena *scratch, const struct outside *successor,
                     const struct text *text)
{
    struct output *output = splicer->output;
    const struct source *source = splicer->blocks.source;
    if (source && (source->length != text->length || memcmp(source->text, text->data, text->length) != 0)) {
        struct outside old = strays_mark(scratch, &splicer->blocks, successor);
        if (!has_all_markers(splicer, scratch, &old))
            return false;
        const struct phrase *stray = strays_first(&old);
        bool is_replaced = !splicer->shadow.path || output->target->update_vpath;
        if (stray && is_replaced &&
            !backup_file(output->diagnostics, source->path, stray->place,
                         "this and any other text outside the splicer markers is not carried over"))
            return false;
    }
    return shadow_make_way(&splicer->shadow, successor, output->diagnostics);
}

/* Completes the text. Returns whether it may be written. */
static bool finish(struct splicer *splicer, struct text *text)
{
    struct arena scratch = {0};
    add_orphans(splicer, text);
    extend_frame(splicer, text);
    const struct source frame = {splicer->path, splicer->frame.data, splicer->frame.length};
    struct outside successor =
        outside_read(&scratch, &(struct blocks){.source = &frame}, splicer->kind->syntax);
    outside_add_seal(&scratch, &successor, text);
    bool is_free = make_way(splicer, &scratch, &successor, text);
    arena_free(&scratch);
    return is_free;
}

void splicer_write(struct splicer *splicer, struct text *text)
{
    struct output *output = splicer->output;
    bool is_refused = splicer->is_refused || (splicer->path && !finish(splicer, text));
    text_free(&splicer->frame);
    if (is_refused) {
        text_free(text);
        return;
    }
    if (splicer->original && output->target->update_vpath &&
        !file_holds(splicer->original, text->data, text->length))
        output_replace(output->diagnostics, splicer->original, text, true);
    if (splicer->path)
        shadow_record(output->arena, splicer->path, splicer->shadow.path ? text : NULL);
    output_write(output, splicer->symbol, splicer->kind, text);
}
