/* Carries users' code from an Impl file into its next generation. */
#include "sidl/compiler/splicer.h"

#include "sidl/compiler/blocks.h"
#include "sidl/compiler/bounds.h"
#include "sidl/compiler/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct splicer {
    struct output *output;
    const struct symbol *symbol;
    enum file_role role;
    struct blocks blocks; /* without a source if there was no file */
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

static bool is_newer(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                 : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec);
}

/* With --vpath, the file in the output folder is replaced. If it is the one that was edited last, it stays.
 */
static void protect_output(struct splicer *splicer, const char *path, const char *original)
{
    struct blocks copy = {0};
    if (!is_newer(path, original) || !read_file(splicer, path, &copy) || splicer->is_refused)
        return;
    FOR_EACH (block, copy.list) {
        const struct block *kept = table_find(&splicer->blocks.by_name, block->name);
        if (kept && (kept->length != block->length || memcmp(kept->text, block->text, block->length) != 0)) {
            refuse(splicer, path,
                   arena_format(splicer->output->arena,
                                "is newer than %s, and differs in the block '%s': remove one of the two",
                                original, block->name));
            return;
        }
    }
}

struct splicer *splicer_open(struct output *output, const struct symbol *symbol, enum file_role role)
{
    const struct target *target = output->target;
    struct splicer *splicer = arena_alloc(output->arena, sizeof *splicer);
    *splicer = (struct splicer){.output = output, .symbol = symbol, .role = role};
    if (output->names_only || target->builtin || target->by_hand)
        return splicer;
    const char *path = output_path(output, target->output_directory, symbol, role);
    const char *original = target->vpath ? output_path(output, target->vpath, symbol, role) : NULL;
    if (original && read_file(splicer, original, &splicer->blocks))
        protect_output(splicer, path, original);
    else
        read_file(splicer, path, &splicer->blocks);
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

/* A function that stands in the old file without its block has lost both markers. */
static void check_is_new(struct splicer *splicer, const char *name)
{
    const struct source *source = splicer->blocks.source;
    const char *dot = strrchr(name, '.');
    if (!source || !dot || splicer->is_refused)
        return;
    struct arena *arena = splicer->output->arena;
    const char *sign =
        splicer->role == FILE_IMPL_SOURCE
            ? arena_format(arena, "\n#define __FUNC__ \"impl_%s_%s\"", splicer->symbol->c_name, dot + 1)
            : arena_format(arena, "\nstruct %s_%s {", splicer->symbol->c_name, dot + 1);
    if (memmem(source->text, source->length, sign, strlen(sign)))
        refuse(splicer, source->path, arena_format(arena, "has lost the splicer markers of '%s'", name));
}

static void add_block(struct text *text, const char *indent, const char *name, const char *code,
                      size_t length)
{
    text_format(text, "%s/* DO-NOT-DELETE splicer.begin(%s) */\n", indent, name);
    text_add_bytes(text, code, length);
    text_format(text, "%s/* DO-NOT-DELETE splicer.end(%s) */\n", indent, name);
}

void splicer_block(struct splicer *splicer, struct text *text, const char *indent, const char *name,
                   const char *fresh)
{
    struct block *block = table_find(&splicer->blocks.by_name, name);
    if (!block && old_name(splicer, name))
        block = table_find(&splicer->blocks.by_name, old_name(splicer, name));
    if (block)
        block->is_taken = true;
    else
        check_is_new(splicer, name);
    add_block(text, indent, name, block ? block->text : fresh, block ? block->length : strlen(fresh));
}

static bool is_untouched(const struct block *block)
{
    static const char *const fresh[] = {"", FRESH_METHOD, FRESH_HOOK};
    for (size_t i = 0; i < sizeof fresh / sizeof *fresh; i++)
        if (block->length == strlen(fresh[i]) && memcmp(block->text, fresh[i], block->length) == 0)
            return true;
    return false;
}

void splicer_write(struct splicer *splicer, struct text *text)
{
    if (splicer->is_refused) {
        text_free(text);
        return;
    }
    FOR_EACH (block, splicer->blocks.list) {
        if (block->is_taken || is_untouched(block))
            continue;
        report_warning(splicer->output->diagnostics, block->place,
                       "the block '%s' matches nothing any more; it is kept at the end of the file",
                       block->name);
        text_format(text,
                    "\n#error \"The block %s matches nothing. Move its code, then delete it.\"\n#if 0\n",
                    block->name);
        add_block(text, "", block->name, block->text, block->length);
        text_add(text, "#endif\n");
    }
    output_write(splicer->output, splicer->symbol, splicer->role, text);
}
