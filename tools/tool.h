/* What the sub-commands of `prmi` share: exit codes, messages and JSON. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include <jansson.h>
#include <stdbool.h>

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
/* Prints the value to stdout, releases it, and returns the exit status. */
int tool_print_json(json_t *value);

/* The sub-commands. argv[0] is the sub-command's name. */
int tool_call(int argc, char **argv);
int tool_describe(int argc, char **argv);
int tool_doctor(int argc, char **argv);
int tool_ls(int argc, char **argv);
int tool_new(int argc, char **argv);
int tool_plan(int argc, char **argv);
int tool_serve(int argc, char **argv);
int tool_status(int argc, char **argv);
int tool_stop(int argc, char **argv);
int tool_trace(int argc, char **argv);

#endif
