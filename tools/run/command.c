/* prmi run: starts each program as an MPI job of its own, with names that only these jobs share. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bos/names/server.h"
#include "sidl/runtime/base/settings.h"
#include "sidl_Exception.h"
#include "sidl_dynamic.h"
#include "tools/run/front.h"
#include "tools/run/rank/lifeline.h"
#include "tools/run/supervise.h"
#include "tools/tool.h"

/* A sidl.prmi.Job reads the lines that bos/job/launch.c lists. */
static void tell_starter(const struct request *request, char *line)
{
    for (char *newline = line; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    line = run_text("%s\n", line);
    send(request->control, line, strlen(line), MSG_NOSIGNAL);
}

static int refuse(const struct request *request, int status, const char *refusal)
{
    if (request->control < 0)
        return status == TOOL_USAGE ? tool_usage("%s", refusal) : tool_fail(status, "%s", refusal);
    tell_starter(request, run_text("error %s", refusal));
    return status;
}

static int show_commands(const struct launch *launch)
{
    const size_t count = launch->request->count;
    for (size_t i = 0; i < count; i++) {
        if (launch->changes.count)
            printf("env %s ", words_quoted(launch->changes));
        printf("%s%s\n", words_quoted(launch_command(launch, i, NULL)), count > 1 ? " </dev/null &" : "");
        if (count > 1)
            puts(i == 0 ? "set -- $!" : "set -- \"$@\" $!");
    }
    if (count > 1)
        puts("failed=0; for job; do wait $job || failed=$?; done; (exit $failed)");
    const char *refusal = launch_check(launch);
    return refusal ? tool_fail(TOOL_OK, "this would be refused here: %s", refusal) : TOOL_OK;
}

static const char *serve_names(const struct launch *launch, const char **names)
{
    sidl_BaseInterface ex = NULL, ignored;
    *names = bos_names_serve(launch->spans_hosts, &ex);
    if (!ex)
        return NULL;
    char *note = sidl_BaseException_getNote((sidl_BaseException)ex, &ignored);
    const char *refusal = run_text("cannot serve the programs' names: %s", note ? note : "");
    free(note);
    sidl_release(ex);
    return refusal;
}

/* Otherwise a pipe or a socket would take the place of one that is closed. */
static void open_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int tool_run(int argc, char **argv)
{
    open_standard_descriptors();
    struct request request;
    const char *refusal = request_parse(&request, argc, argv);
    if (refusal)
        return refuse(&request, TOOL_USAGE, refusal);
    struct launch launch;
    refusal = sidl_settings()->error ? sidl_settings()->error : launch_prepare(&launch, &request);
    if (!refusal && request.is_dry)
        return show_commands(&launch);
    if (!refusal)
        refusal = launch_check(&launch);

    const bool has_input = !refusal && request.control < 0,
               is_aside = has_input && launch_takes_input_aside(&launch);
    const int input = has_input ? front_input(is_aside) : -1;
    if (!refusal && !front_fork())
        refusal = run_text("cannot start a process: %m");
    const char *chosen = getenv("PRMI_NAMES"), *names = NULL;
    if (!refusal && (request.control >= 0 || !chosen || !*chosen))
        refusal = serve_names(&launch, &names);
    if (refusal)
        return refuse(&request, TOOL_FAILED, refusal);
    if (request.control >= 0)
        tell_starter(&request, run_text("names %s %s", launch.spans_hosts ? "anywhere" : "here", names));
    else if (names)
        fprintf(stderr, "prmi run: other commands find this run with PRMI_NAMES=%s\n", names);

    launch.lifeline = launch.allocation.job ? lifeline_offer() : 0;
    launch.input = is_aside ? run_text("/proc/%d/fd/%d", getpid(), input) : NULL;
    const struct ending ending = supervise(&launch, names, is_aside ? -1 : input);
    if (request.control >= 0)
        tell_starter(&request, run_text("ended %d %s", ending.status, ending.text));
    else if (ending.signal)
        front_die(ending.signal);
    return ending.status;
}
