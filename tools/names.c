/* prmi names: keeps the names of programs that share no folder. */
#include <getopt.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "bos/names/server.h"
#include "protocols/native/connect/listen.h"
#include "tools/tool.h"

static int choose_port(const char *text)
{
    char *end;
    const long port = strtol(text, &end, 10);
    if (*end || port < 1 || port > UINT16_MAX)
        return tool_usage("'%s' is no port, which is a number from 1 to %d", text, UINT16_MAX);
    native_choose_port((unsigned)port);
    return TOOL_OK;
}

/* A blocked signal arrives even if it is ignored, as nohup has SIGHUP. */
static void block_endings(sigset_t *endings)
{
    struct sigaction hang_up;
    sigemptyset(endings);
    sigaddset(endings, SIGINT);
    sigaddset(endings, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, endings, NULL);
}

int tool_names(int argc, char **argv)
{
    static const struct option options[] = {
        {"url", required_argument, NULL, 'u'}, {"port", required_argument, NULL, 'p'}, {0}};
    const char *path = NULL;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'u')
            path = optarg;
        else if (option != 'p')
            return tool_bad_option(argv);
        else if (choose_port(optarg))
            return TOOL_USAGE;
    }
    if (optind < argc)
        return tool_usage("it takes no argument");
    sigset_t endings;
    block_endings(&endings);
    sidl_BaseInterface ex;
    const char *url = bos_names_serve(true, &ex);
    if (!url) {
        tool_report(ex, TOOL_FAILED);
        return TOOL_FAILED;
    }
    if (tool_tell_urls(url, path))
        return TOOL_FAILED;
    int number;
    sigwait(&endings, &number);
    if (path)
        unlink(path);
    return TOOL_OK;
}
