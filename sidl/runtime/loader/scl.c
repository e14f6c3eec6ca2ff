/* Reads .scl files with expat. */
#include "sidl/runtime/loader/scl.h"

#include <dirent.h>
#include <expat.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sidl/runtime/loader/loader.h"
#include "sidl_String.h"

struct reading {
    const struct sidl_scl_query *query;
    const char *path;
    char uri[PATH_MAX]; /* of the library element that is open, or "" */
    bool global, lazy;
    bool taken;
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    }
    return "";
}

/* A relative path means the file beside the .scl file, if there is one. */
static void set_uri(struct reading *reading, const char *uri)
{
    const char *slash = strrchr(reading->path, '/');
    if (slash && *uri && *uri != '/' && !sidl_uri_has_scheme(uri)) {
        snprintf(reading->uri, sizeof reading->uri, "%.*s/%s", (int)(slash - reading->path), reading->path,
                 uri);
        if (access(reading->uri, F_OK) == 0)
            return;
    }
    snprintf(reading->uri, sizeof reading->uri, "%s", uri);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct reading *reading = context;
    const struct sidl_scl_query *query = reading->query;
    if (strcmp(name, "library") == 0) {
        set_uri(reading, attribute(attributes, "uri"));
        reading->global = strcmp(attribute(attributes, "scope"), "global") == 0;
        reading->lazy = strcmp(attribute(attributes, "resolution"), "lazy") == 0;
    } else if (strcmp(name, "class") == 0 && reading->uri[0] && !reading->taken &&
               strcmp(attribute(attributes, "name"), query->class_name) == 0 &&
               strcmp(attribute(attributes, "desc"), query->target) == 0) {
        reading->taken = query->take(query->context, reading->uri, reading->global, reading->lazy);
    }
}

static void end_element(void *context, const char *name)
{
    struct reading *reading = context;
    if (strcmp(name, "library") == 0)
        reading->uri[0] = '\0';
}

static void parse(XML_Parser parser, FILE *file, struct reading *reading)
{
    XML_SetUserData(parser, reading);
    XML_SetElementHandler(parser, start_element, end_element);
    for (bool last = false; !last && !reading->taken;) {
        char chunk[4096];
        const size_t size = fread(chunk, 1, sizeof chunk, file);
        last = size < sizeof chunk;
        if (XML_Parse(parser, chunk, (int)size, last) == XML_STATUS_ERROR) {
            sidl_loader_set_problem("%s:%lu: %s", reading->path,
                                    (unsigned long)XML_GetCurrentLineNumber(parser),
                                    XML_ErrorString(XML_GetErrorCode(parser)));
            return;
        }
    }
}

static bool search_file(const char *path, const struct sidl_scl_query *query)
{
    struct reading reading = {.query = query, .path = path};
    FILE *file = fopen(path, "re");
    XML_Parser parser = file ? XML_ParserCreate(NULL) : NULL;
    if (parser) {
        parse(parser, file, &reading);
        XML_ParserFree(parser);
    } else {
        sidl_loader_set_problem("%s: %m", path);
    }
    if (file)
        fclose(file);
    return reading.taken;
}

static int is_scl(const struct dirent *entry)
{
    return sidl_String_endsWith(entry->d_name, ".scl");
}

static bool search_folder(const char *folder, const struct sidl_scl_query *query)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_scl, versionsort);
    if (count < 0)
        sidl_loader_set_problem("%s: %m", folder);
    bool taken = false;
    for (int i = 0; i < count; i++) {
        char *path = taken ? NULL : sidl_String_concat3(folder, "/", entries[i]->d_name);
        struct stat status;
        if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            taken = search_file(path, query);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return taken;
}

void sidl_scl_search(const char *search_path, const struct sidl_scl_query *query)
{
    bool taken = false;
    for (const char *at = search_path; *at && !taken; at += strspn(at, ";")) {
        const size_t length = strcspn(at, ";");
        char *entry = sidl_String_strndup(at, length);
        struct stat status;
        if (entry && stat(entry, &status) == 0)
            taken = S_ISDIR(status.st_mode) ? search_folder(entry, query) : search_file(entry, query);
        free(entry);
        at += length;
    }
}
