/* What the sub-commands of `prmi` share: exit codes, messages and JSON. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include <jansson.h>
#include <stdbool.h>

#include "bos/names/names.h"

enum tool_status {
    TOOL_OK,
    TOOL_FAILED,      /* a damaged file, a failed check, or an error of the system */
    TOOL_USAGE,       /* a bad command line */
    TOOL_NO_NAME,     /* nothing is published under that name */
    TOOL_UNREACHABLE, /* the server is dead, does not answer, or holds another key */
    TOOL_THROWN       /* the call raised an exception */
};

/* Prints "prmi COMMAND: message" to stderr, and returns `status`. */
int tool_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same with a pointer to --help; returns TOOL_USAGE. */
int tool_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints the exception, releases it, and gives the status for its class, or else `status`. */
int tool_report(sidl_BaseInterface thrown, int status);
/* Prints the value to stdout, releases it, and returns the exit status. */
int tool_print_json(json_t *value);
/* Prints URLs, one on each line, or writes them to a file that appears whole, so that a client can wait for
 * it. */
int tool_tell_urls(const char *urls, const char *path);
/* A JSON string; the bytes of text that is not UTF-8 become '?'. NULL gives null. */
json_t *tool_json_text(const char *text);

/* For a sub-command whose only option is --json (or none, with `json` NULL) and that takes `count` words,
 * which then begin at argv[optind]. */
int tool_parse(int argc, char **argv, bool *json, int count);
/* For an option that getopt_long has refused. */
int tool_bad_option(char **argv);
/* The entry of a live server; it is to be freed whatever the status. */
int tool_find(const char *name, struct bos_name *entry);
/* A proxy of the object with that name, and its description. */
int tool_connect(const char *name, sidl_BaseInterface *proxy, const struct sidl_type **type);

/* How long a rank may take to answer a question. */
enum { TOOL_ANSWER_SECONDS = 3 };
/* The running sub-command's name, for messages. */
extern const char *tool_name;

/* The sub-commands. argv[0] is the sub-command's name. */
int tool_call(int argc, char **argv);
int tool_describe(int argc, char **argv);
int tool_doctor(int argc, char **argv);
int tool_ls(int argc, char **argv);
int tool_names(int argc, char **argv);
int tool_new(int argc, char **argv);
int tool_plan(int argc, char **argv);
int tool_run(int argc, char **argv);
int tool_serve(int argc, char **argv);
int tool_status(int argc, char **argv);
int tool_stop(int argc, char **argv);
int tool_trace(int argc, char **argv);

#endif
