/* Names the generated files, and writes them. */
#include "sidl/compiler/output.h"

#include "sidl/compiler/diagnostics.h"
#include "sidl/compiler/files.h"

#include <string.h>

static const char *const endings[FILE_ROLE_COUNT] = {"_Impl.h", "_Impl.c", "_IOR.h",  "_IOR.c",
                                                     "_Skel.c", ".h",      "_Stub.c", ".sidl"};

static bool is_impl(enum file_role role)
{
    return role == FILE_IMPL_HEADER || role == FILE_IMPL_SOURCE;
}

static const char *as_folder(struct arena *arena, const char *path)
{
    if (!path || !*path)
        return "";
    return path[strlen(path) - 1] == '/' ? path : arena_format(arena, "%s/", path);
}

static const char *folder_below(const struct output *output, const char *root)
{
    const struct target *target = output->target;
    bool has_language = target->language_folders && target->action != ACTION_TEXT;
    return arena_format(output->arena, "%s%s", as_folder(output->arena, root), has_language ? "c/" : "");
}

const char *output_folder(const struct output *output)
{
    return folder_below(output, output->target->output_directory);
}

/* The file's name, behind the folders that the options give it. */
static const char *relative_path(const struct output *output, const struct symbol *symbol,
                                 enum file_role role)
{
    const struct target *target = output->target;
    if (role == FILE_SIDL)
        return arena_format(output->arena, "%s%s", symbol->name, endings[role]);
    bool has_packages = target->package_folders && symbol->package;
    char *packages = arena_format(output->arena, "%s%s", has_packages ? symbol->package->name : "",
                                  has_packages ? "/" : "");
    for (char *dot = packages; (dot = strchr(dot, '.'));)
        *dot = '/';
    return arena_format(output->arena, "%s%s%s%s", packages,
                        target->hide_glue && !is_impl(role) ? "glue/" : "",
                        target->short_file_names ? symbol->short_name : symbol->c_name, endings[role]);
}

const char *output_path(const struct output *output, const char *root, const struct symbol *symbol,
                        enum file_role role)
{
    return arena_format(output->arena, "%s%s", folder_below(output, root),
                        relative_path(output, symbol, role));
}

const char *output_include_name(const struct output *output, const struct symbol *symbol, enum file_role role)
{
    if (output->target->short_file_names && !symbol->is_builtin)
        return relative_path(output, symbol, role);
    return arena_format(output->arena, "%s%s", symbol->c_name, endings[role]);
}

static void write_file(struct output *output, struct output_file described, struct text *text)
{
    struct output_file *file = arena_alloc(output->arena, sizeof *file);
    *file = described;
    const char *slash = strrchr(file->path, '/');
    file->name = slash ? slash + 1 : file->path;
    file->folder = arena_copy(output->arena, file->path, (size_t)(file->name - file->path));
    int error = 0;
    if (table_add(output->arena, &output->files_by_path, file->path, file))
        report_error(output->diagnostics, NOWHERE, "two generated files would be called %s", file->path);
    else if (!output->names_only)
        error = file_replace(file->path, text->data, text->length, file->symbol && is_impl(file->role));
    if (error)
        report_error(output->diagnostics, NOWHERE, "cannot write %s: %s", file->path, strerror(error));
    LIST_ADD(output->arena, output->files, file);
    text_free(text);
}

void output_write(struct output *output, const struct symbol *symbol, enum file_role role, struct text *text)
{
    const struct target *target = output->target;
    if ((target->suppress_ior && (role == FILE_IOR_HEADER || role == FILE_IOR_SOURCE)) ||
        (target->suppress_stubs && (role == FILE_STUB_HEADER || role == FILE_STUB_SOURCE))) {
        text_free(text);
        return;
    }
    const char *path = output_path(output, target->output_directory, symbol, role);
    write_file(output, (struct output_file){.path = path, .symbol = symbol, .role = role}, text);
}

void output_write_path(struct output *output, const char *path, struct text *text)
{
    write_file(output, (struct output_file){.path = path}, text);
}

void output_write_named(struct output *output, const char *name, struct text *text)
{
    output_write_path(output, arena_format(output->arena, "%s%s", output_folder(output), name), text);
}
