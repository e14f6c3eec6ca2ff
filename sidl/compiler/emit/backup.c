/* Keeps a file before it is replaced, and tells the user. */
#include "sidl/compiler/emit/backup.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/files.h"

#include <ctype.h>
#include <string.h>

bool backup_file(struct diagnostics *diagnostics, const char *path, struct place place, const char *reason)
{
    struct text copy = {0};
    int error = file_keep(path, MAX_IMPL_BYTES, &copy);
    if (error)
        report_error(diagnostics, place, "%s, and no copy of the file can be kept: %s; it is left as it is",
                     reason, strerror(error));
    else
        report_notice(diagnostics, place, "%s; the old file is kept as %s", reason, copy.data);
    text_free(&copy);
    return !error;
}

static void squeeze(struct text *text)
{
    size_t length = 0;
    for (size_t i = 0; i < text->length; i++)
        if (!isspace((unsigned char)text->data[i]) && text->data[i] != '*')
            text->data[length++] = text->data[i];
    text->length = length;
}

static bool has_sign(const struct text *squeezed, const char *sign)
{
    struct text wanted = {0};
    text_add(&wanted, sign);
    squeeze(&wanted);
    bool is_found = memmem(squeezed->data, squeezed->length, wanted.data, wanted.length) != NULL;
    text_free(&wanted);
    return is_found;
}

bool backup_unless_signed(struct diagnostics *diagnostics, const char *path, const char *const signs[])
{
    if (!file_is_regular(path))
        return true;
    struct text old = {0};
    bool is_read = file_read(path, MAX_IMPL_BYTES, &old) == 0;
    squeeze(&old);
    bool is_dispensable = is_read && !old.length;
    for (size_t i = 0; is_read && !is_dispensable && signs[i]; i++)
        is_dispensable = has_sign(&old, signs[i]);
    text_free(&old);
    return is_dispensable ||
           backup_file(
               diagnostics, path, NOWHERE,
               arena_format(diagnostics->arena, "%s is not a generated file, but has the name of one", path));
}
