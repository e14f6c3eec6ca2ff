/* prmi serve: creates and serves objects of the classes in some libraries. */
#include <dlfcn.h>
#include <getopt.h>
#include <prmi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "bos/server/factory.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/object.h"
#include "tools/tool.h"

static int served;

static void serve_class(const char *name)
{
    if (strncmp(name, "sidl.", strlen("sidl.")) != 0 && strncmp(name, "sidlx.", strlen("sidlx.")) != 0 &&
        strncmp(name, "prmicheck.", strlen("prmicheck.")) != 0)
        served += bos_serve_class(name);
}

static int load(char **libraries)
{
    for (; *libraries; libraries++) {
        /* A bare name is a file here if there is one, and else for the dynamic linker to find. */
        char *path = realpath(*libraries, NULL);
        const bool is_loaded = dlopen(path ? path : *libraries, RTLD_NOW | RTLD_GLOBAL);
        free(path);
        if (!is_loaded)
            return tool_fail(TOOL_FAILED, "%s", dlerror());
    }
    sidl_classes_visit(serve_class);
    return served ? TOOL_OK
                  : tool_fail(
                        TOOL_FAILED,
                        "the libraries implement no class; link the _IOR, _Skel and _Impl files into them");
}

static int tell_urls(struct sidl_string__array *urls, const char *path)
{
    struct sidl_buffer lines = {0};
    for (int32_t rank = 0; rank < sidl_string__array_length(urls, 0); rank++) {
        char *url = sidl_string__array_get1(urls, rank);
        sidl_buffer_printf(&lines, "%s%s", rank ? "\n" : "", url);
        free(url);
    }
    const int status = lines.failed ? tool_fail(TOOL_FAILED, "out of memory")
                                    : tool_tell_urls(sidl_buffer_text(&lines), path);
    sidl_buffer_free(&lines);
    return status;
}

static void stop(SIDL_UNUSED int number)
{
    prmi_stop(); /* NOLINT(bugprone-signal-handler): it is made for handlers */
}

int tool_serve(int argc, char **argv)
{
    static const struct option options[] = {{"urls", required_argument, NULL, 'u'}, {0}};
    const char *path = NULL;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1; path = optarg)
        if (option != 'u')
            return tool_bad_option(argv);
    int status = optind < argc ? load(argv + optind) : tool_usage("it needs a library");
    if (status)
        return status;
    sidl_BaseInterface ex;
    struct sidl_string__array *urls = bos_open_object_server(&ex);
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    if (rank == 0 && (status = tell_urls(urls, path)))
        prmi_stop();
    sidl_string__array_deleteRef(urls);
    prmi_serve(&ex);
    if (rank == 0 && path && !status)
        unlink(path);
    if (!ex)
        prmi_finalize(&ex);
    return ex ? tool_report(ex, TOOL_FAILED) : status;
}
