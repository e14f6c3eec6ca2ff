/* The program of the tests of ordinary proxies:
 *
 *     desk serve NAME            publishes a clerk, and writes its URLs to NAME.RANK and NAME.simple
 *     desk play SERVER SCENE...  calls the clerk whose URL is in the file SERVER
 *     desk forget SERVER         drops a failing call's ticket, and never starts or ends the library
 *     desk cross NAME OTHER      leaves a call under way to another such program, and ends without serving
 *
 * With DESK_ALONE set it does without MPI. */
#include "tests/prmi/ordinary/desk.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sidlx_rmi.h"

sidl_BaseInterface ex;
static pthread_t orb_thread;

static char *describe(sidl_BaseInterface thrown)
{
    sidl_BaseInterface failure = NULL;
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &failure);
    char *trace = sidl_BaseException_getTrace((sidl_BaseException)thrown, &failure);
    char *text = NULL;
    REQUIRE(asprintf(&text, "%s\n%s", note ? note : "", trace ? trace : "") >= 0);
    free(note);
    free(trace);
    return text;
}

void require_success(const char *text, const char *file, int line)
{
    if (ex)
        fprintf(stderr, "raised: %s\n", describe(ex));
    require_at(!ex, text, file, line);
}

void require_raised(const char *class_name, const char *words, const char *file, int line)
{
    require_at(ex != NULL, "an exception", file, line);
    char *text = describe(ex);
    const bool fits = SIDL_CATCH(ex, class_name) && strstr(text, words);
    if (!fits)
        fprintf(stderr, "raised: %s\nexpected a %s with: %s\n", text, class_name, words);
    require_at(fits, "the right exception", file, line);
    free(text);
    SIDL_CLEAR(ex);
}

bool tells_of(const char *words)
{
    char *text = ex ? describe(ex) : NULL;
    const bool tells = text && strstr(text, words);
    free(text);
    return tells;
}

desk_Clerk connect_to(const char *server)
{
    char url[256];
    FILE *file = fopen(server, "r");
    REQUIRE(file && fgets(url, sizeof url, file));
    fclose(file);
    desk_Clerk clerk;
    MUST(clerk = desk_Clerk__connect(url, &ex));
    return clerk;
}

/* Takes the URL. */
static void announce(char *url, const char *name, const char *suffix)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%s", name, suffix);
    FILE *file = fopen(path, "w");
    REQUIRE(file && url && fputs(url, file) >= 0 && fclose(file) == 0);
    free(url);
}

static sidlx_rmi_SimpleOrb start_orb(desk_Clerk clerk, const char *name)
{
    sidlx_rmi_SimpleOrb orb = sidlx_rmi_SimpleOrb__create(&ex);
    REQUIRE(sidlx_rmi_SimpleOrb_requestLocalPortInRange(orb, 2000 + getpid() % 6000, 8999, &ex));
    MUST(orb_thread = (pthread_t)sidlx_rmi_SimpleOrb_run(orb, &ex));
    char *id = sidl_rmi_InstanceRegistry_registerInstance((sidl_BaseClass)clerk, &ex);
    announce(sidlx_rmi_SimpleOrb_getServerURL(orb, id, &ex), name, "simple");
    free(id);
    return orb;
}

static void serve(const char *name)
{
    int rank = 0;
    char suffix[16];
    desk_Clerk clerk = desk_Clerk__create(&ex);
    MUST(prmi_publish(clerk, name, &ex));
    if (prmi_comm() != MPI_COMM_NULL)
        MPI_Comm_rank(prmi_comm(), &rank);
    sidlx_rmi_SimpleOrb orb = getenv("DESK_ALONE") ? start_orb(clerk, name) : NULL;
    snprintf(suffix, sizeof suffix, "%d", rank);
    announce(desk_Clerk__getURL(clerk, &ex), name, suffix);
    MUST(prmi_serve(&ex));
    if (orb) {
        MUST(sidlx_rmi_SimpleOrb_shutdown(orb, &ex));
        REQUIRE(pthread_join(orb_thread, NULL) == 0);
        MUST(sidlx_rmi_SimpleOrb_deleteRef(orb, &ex));
    }
    MUST(desk_Clerk_deleteRef(clerk, &ex));
}

static void await_file(const char *name, const char *suffix, char path[64])
{
    struct stat status;
    snprintf(path, 64, "%s.%s", name, suffix);
    while (stat(path, &status) != 0 || status.st_size == 0)
        usleep(1000);
}

static _Noreturn void cross(const char *name, const char *other)
{
    char path[64];
    announce(desk_Clerk__getURL(desk_Clerk__create(&ex), &ex), name, "0");
    await_file(other, "0", path);
    MUST(desk_Clerk_post(connect_to(path), FALSE, &ex));
    announce(strdup("yes"), name, "posted");
    await_file(other, "posted", path);
    RAISES(prmi_finalize(&ex), "sidl.prmi.PeerLostException", "post (call 1)");
    fflush(NULL);
    _exit(0); /* what it has left unreleased is no leak */
}

int main(int count, char *words[])
{
    REQUIRE(count >= 3);
    MUST(sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex));
    if (strcmp(words[1], "forget") == 0) {
        static desk_Clerk volatile clerk;
        clerk = connect_to(words[2]);
        MUST(sidl_rmi_Ticket_deleteRef(desk_Clerk_work_send(clerk, TRUE, &ex), &ex));
        return 0;
    }
    if (getenv("DESK_ALONE")) {
        sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
        MUST(prmi_init_context((sidl_prmi_ParallelContext)context, &ex));
        MUST(sidl_prmi_SerialParallelContext_deleteRef(context, &ex));
    }
    if (strcmp(words[1], "cross") == 0)
        cross(words[2], words[3]);
    if (strcmp(words[1], "serve") == 0)
        serve(words[2]);
    for (int i = 3; i < count; i++)
        REQUIRE(play(words[i], words[2]));
    MUST(prmi_finalize(&ex));
    return 0;
}
