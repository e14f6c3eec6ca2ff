/* prmi new: writes a project to start from. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sidl/compiler/front/check/reserved.h"
#include "sidl/runtime/base/buffer.h"
#include "tools/tool.h"

#define PLACEHOLDER "NAME"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_NAME = 64 };

/* The files of tools/template. */
static const struct template
{
    const char *name, *text;
}
TEMPLATES[] = {
#include "tools/templates.inc"
};

static void expand(struct sidl_buffer *to, const char *text, const char *name)
{
    for (const char *at; (at = strstr(text, PLACEHOLDER)); text = at + strlen(PLACEHOLDER))
        sidl_buffer_printf(to, "%.*s%s", (int)(at - text), text, name);
    sidl_buffer_printf(to, "%s", text);
}

/* Without `writes`, only makes sure that the file is not there. */
static int put(const struct template *template, const char *name, bool writes)
{
    struct sidl_buffer path = {0}, text = {0};
    expand(&path, PLACEHOLDER "/", name);
    expand(&path, template->name, name);
    expand(&text, template->text, name);
    const char *file_name = sidl_buffer_text(&path);
    struct stat about;
    int status = TOOL_OK;
    FILE *file = writes ? fopen(file_name, "wxe") : NULL;
    if (!writes && lstat(file_name, &about) == 0)
        status = tool_fail(TOOL_FAILED, "%s exists, so nothing was written", file_name);
    else if (writes && (!file || (fputs(sidl_buffer_text(&text), file) < 0) + (fclose(file) != 0)))
        status = tool_fail(TOOL_FAILED, "cannot write %s: %m", file_name);
    sidl_buffer_free(&path);
    sidl_buffer_free(&text);
    return status;
}

int tool_new(int argc, char **argv)
{
    if (tool_parse(argc, argv, NULL, 1))
        return TOOL_USAGE;
    const char *name = argv[optind];
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789")] || strlen(name) > LONGEST_NAME)
        return tool_usage("'%s' cannot name a package: use up to %d letters and digits, a letter first", name,
                          LONGEST_NAME);
    if (is_reserved_name(name) || strcasecmp(name, "sidl") == 0 || strcasecmp(name, "sidlx") == 0)
        return tool_usage("'%s' cannot name a package: the word is reserved", name);
    if (mkdir(name, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST)
        return tool_fail(TOOL_FAILED, "cannot make the folder %s: %m", name);
    for (int writes = 0; writes < 2; writes++)
        for (size_t i = 0; i < sizeof TEMPLATES / sizeof *TEMPLATES; i++)
            if (put(&TEMPLATES[i], name, writes))
                return TOOL_FAILED;
    printf("Wrote %s/. Next: make -C %s run\n", name, name);
    return TOOL_OK;
}
