/* Notices edits to the Impl file that --vpath replaces. */
#include "sidl/compiler/splice/shadow.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/files.h"
#include "sidl/compiler/emit/backup.h"
#include "sidl/compiler/splice/strays.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *record_path(struct arena *arena, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return arena_format(arena, "%.*s.%s.sum", (int)(name - path), path, name);
}

static const char *record_of(struct arena *arena, const struct text *text)
{
    return arena_format(arena, "%016" PRIx64 "\n", text_hash(0, text->data, text->length));
}

static bool is_recorded(struct arena *arena, const char *path, const struct text *text)
{
    const char *record = record_of(arena, text);
    return file_holds(record_path(arena, path), record, strlen(record));
}

static bool is_newer(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                 : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec);
}

static void read_shadow(struct shadow *shadow, struct arena *arena)
{
    if (!file_is_regular(shadow->path))
        return;
    struct text text = {0};
    struct diagnostics unprinted = {.arena = arena};
    bool is_read = file_read(shadow->path, MAX_IMPL_BYTES, &text) == 0;
    shadow->is_suspect = !is_read || !is_recorded(arena, shadow->path, &text);
    if (is_read && shadow->is_suspect &&
        !blocks_read(&shadow->blocks, source_from_c(arena, shadow->path, text.data, text.length), &unprinted))
        shadow->blocks = (struct blocks){0};
    text_free(&text);
}

bool shadow_open(struct shadow *shadow, const struct blocks *original, struct diagnostics *diagnostics)
{
    read_shadow(shadow, diagnostics->arena);
    FOR_EACH (block, shadow->blocks.list) {
        const struct block *kept = table_find(&original->by_name, block->name);
        block->is_taken = block_equals(block, kept);
        if (kept && !block->is_taken && is_newer(shadow->path, original->source->path)) {
            report_error(diagnostics, NOWHERE,
                         "%s is newer than %s, and differs in the block '%s': remove one of the two; the "
                         "file is left as it is",
                         shadow->path, original->source->path, block->name);
            return false;
        }
    }
    return true;
}

bool shadow_make_way(const struct shadow *shadow, const struct outside *successor,
                     struct diagnostics *diagnostics)
{
    if (!shadow->is_suspect)
        return true;
    bool has_own_text = !shadow->blocks.source;
    FOR_EACH (block, shadow->blocks.list)
        has_own_text |= !block->is_taken;
    if (!has_own_text) {
        struct outside outside = strays_mark(diagnostics->arena, &shadow->blocks, successor);
        has_own_text = strays_first(&outside) != NULL;
    }
    return !has_own_text ||
           backup_file(diagnostics, shadow->path, NOWHERE,
                       arena_format(diagnostics->arena,
                                    "%s has text that the file in the --vpath folder lacks", shadow->path));
}

/* Without its record a shadow is only a suspect, so a failure here does no harm. */
void shadow_record(struct arena *arena, const char *path, const struct text *text)
{
    if (!text) {
        unlink(record_path(arena, path));
    } else if (!is_recorded(arena, path, text)) {
        const char *record = record_of(arena, text);
        file_replace(record_path(arena, path), record, strlen(record), false);
    }
}
