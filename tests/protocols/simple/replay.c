/* Babel's recorded exchanges, against our server and our client; and the same calls on the native protocol.
 */
#include <fnmatch.h>
#include <prmi.h>
#include <signal.h>
#include <sys/wait.h>

#include "sidlx_rmi.h"
#include "tests/protocols/simple/recording.h"
#include "tests/protocols/simple/script.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"
#include "wire_Probe.h"

enum role { AS_SERVER = 1, AS_CLIENT = 2, NATIVE = 4 };

/* Where we differ on purpose. If `end` is set, only the exchanges before that one must take place. */
static const struct difference {
    const char *names;
    unsigned roles;
    int end;     /* -1 leaves the case out */
    int surplus; /* deleteRefs that we send and Babel does not */
    const char *reason;
} DIFFERENCES[] = {
    {"call-early-close", AS_SERVER, 2, 0, "Babel's server dies of SIGPIPE; ours goes on"},
    {"call-early-close", AS_CLIENT | NATIVE, -1, 0, "the request is hand-made, and the server then dead"},
    {"copy-array-null-element", AS_SERVER | AS_CLIENT | NATIVE, -1, 0,
     "Babel's client crashes; ours sends the NULL"},
    {"struct-rarray-inout", AS_SERVER | NATIVE, -1, 0, "Babel's server crashes; ours answers"},
    {"array-wrong-rank", AS_SERVER | AS_CLIENT | NATIVE, -1, 0,
     "Babel lets an array of the wrong rank through; our receiver refuses it"},
    {"life-connect-wrong-type", AS_CLIENT, 2, 0, "Babel releases a count that it never took"},
    {"life-istype", AS_CLIENT, 1, 0, "our proxy knows its own ancestors without asking"},
    {"life-cast", AS_CLIENT, 0, 1, "Babel's interface proxies never release their objects"},
    {"life-classinfo", AS_CLIENT, 0, 1, "likewise"},
    {"ref-in-interface", AS_SERVER, 0, 1, "likewise"},
    {"life-set-hooks", AS_SERVER | NATIVE, -1, 0, "Babel's server does not know _set_hooks; ours does"},
    {"string-null-empty", NATIVE, -1, 0, "the native protocol keeps \"\" and NULL apart"},
    {"array-string", NATIVE, -1, 0, "likewise"},
    {"ref-in-no-server", NATIVE, -1, 0, "a native process listens when it needs to"},
    {"@(cookie-*|error-*|life-create-*|life-object-ids|life-connect*|life-cast)", NATIVE, -1, 0,
     "they name simhandle:// URLs, or are hand-made"},
};

static enum role role;
static struct recording recording;
static sidl_BaseInterface ex;

static bool begins_by_creating(void)
{
    return strstr(recording.calls[0], "createRemote");
}

static void start_orb(enum party party, const char *name, bool is_registered)
{
    sidlx_rmi_SimpleOrb orb = sidlx_rmi_SimpleOrb__create(&ex);
    sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex);
    if (strncmp(name, "cookie", 6) == 0) {
        sidlx_rmi_SimpleOrb_setCookie(orb, "c0:ky", 5, &ex);
        sidlx_rmi_SimpleOrb_setNumSecurityRetries(orb, 5, &ex);
        sidlx_rmi_SimHandle_setCookie("c0:ky", 5, &ex);
    }
    REQUIRE(sidlx_rmi_SimpleOrb_requestLocalPortInRange(orb, 2000 + getpid() % 6000, 8999, &ex));
    recording.ports[party] = sidlx_rmi_SimpleOrb_getPort(orb, &ex);
    if (is_registered)
        sidl_rmi_ServerRegistry_registerServer((sidl_rmi_ServerInfo)orb, &ex);
    sidlx_rmi_SimpleOrb_run(orb, &ex);
    REQUIRE(!ex);
}

/* The recordings leave out the exchange that creates p. */
static struct exchange *add_creation(const char *name)
{
    static const char plain[] = "CREATE:\0\x0a\0\0\0wire.Probe",
                      with_cookie[] = "c0:kyCREATE:\x0a\0\0\0wire.Probe";
    static const char response[] = "\0\0\0\x24RESP:objid:1000:method:CREATE:args:";
    const bool has_cookie = strncmp(name, "cookie", 6) == 0;
    const size_t size = has_cookie ? sizeof with_cookie - 1 : sizeof plain - 1;
    struct exchange *exchange = &recording.exchanges[recording.exchange_count++];
    exchange->from = CLIENT;
    sidl_put(&exchange->request, (char[]){0, 0, 0, (char)size}, 4);
    sidl_put(&exchange->request, has_cookie ? with_cookie : plain, size);
    sidl_put(&exchange->response, response, sizeof response);
    return exchange;
}

static void be_server(const char *name, const char *text, int end)
{
    recording_listen(&recording, CLIENT);
    start_orb(SERVER, name, true);
    recording_parse(&recording, text);
    if (!begins_by_creating())
        recording_send(&recording, add_creation(name));
    for (int i = 0; i < (end ? end - 1 : recording.exchange_count); i++)
        if (recording.exchanges[i].from == CLIENT && !recording.exchanges[i].is_played)
            recording_send(&recording, &recording.exchanges[i]);
}

static void be_client(const char *name, const char *text, int end)
{
    recording_listen(&recording, SERVER);
    start_orb(CLIENT, name, strcmp(name, "ref-in-no-server") != 0);
    recording_parse(&recording, text);
    char url[64];
    snprintf(url, sizeof url, "simhandle://127.0.0.1:%d", recording.ports[SERVER]);
    if (!begins_by_creating() && add_creation(name))
        REQUIRE((script_objects['p'] = wire_Probe__createRemote(url, &ex)));
    for (int i = 0; i < recording.exchange_count; i++)
        recording.exchanges[i].is_played |= recording.exchanges[i].request.size == 0;
    for (int i = 0; i < (end == 2 ? 1 : recording.call_count); i++) {
        if (strstr(recording.calls[i], "hand-made") || strstr(recording.calls[i], "connect and close"))
            recording.exchanges[i].is_played = true;
        else
            script_run(recording.calls[i], recording.results[i], true);
    }
}

static void call_natively(const char *text)
{
    sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
    int urls[2];
    char url[256] = "";
    REQUIRE(pipe(urls) == 0);
    const pid_t server = fork();
    prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    if (server == 0) {
        alarm(30);
        dprintf(urls[1], "%s", wire_Probe__getURL(wire_Probe__create(&ex), &ex));
        prmi_serve(&ex);
        _exit(1);
    }
    REQUIRE(read(urls[0], url, sizeof url - 1) > 0 && (script_objects['p'] = wire_Probe__connect(url, &ex)));
    recording_parse(&recording, text);
    for (int i = 0; i < recording.call_count; i++)
        script_run(recording.calls[i], recording.results[i], false);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
}

static _Noreturn void play(const char *name, const char *text, struct difference difference)
{
    alarm(30);
    if (role == NATIVE)
        call_natively(text);
    else
        (role == AS_SERVER ? be_server : be_client)(name, text, difference.end);
    /* What Babel's server asks of itself, ours does without a message. A oneway call may still be on its way.
     */
    for (int i = 0; role != NATIVE && i < (difference.end ? difference.end - 1 : recording.exchange_count);
         i++)
        for (int tries = 0;
             !recording.exchanges[i].is_played && recording.exchanges[i].from != recording.exchanges[i].to;
             usleep(1000))
            REQUIRE(++tries < 5000);
    REQUIRE(recording.surplus == difference.surplus);
    _exit(0);
}

/* Each has a new process, since ids count from 1000. */
static void play_apart(const char *name, const char *text)
{
    struct difference difference = {0};
    for (size_t i = 0; i < sizeof DIFFERENCES / sizeof *DIFFERENCES; i++)
        if ((DIFFERENCES[i].roles & role) && fnmatch(DIFFERENCES[i].names, name, FNM_EXTMATCH) == 0)
            difference = DIFFERENCES[i];
    if (difference.end < 0)
        return;
    fflush(stdout);
    int status;
    const pid_t child = fork();
    if (child == 0)
        play(name, text, difference);
    CU_ASSERT(waitpid(child, &status, 0) == child && status == 0);
    if (status != 0)
        printf("that was %s\n", name);
}

TEST(our_server_answers_as_babels_did)
{
    role = AS_SERVER;
    recordings_visit(play_apart);
}

TEST(our_client_asks_as_babels_did)
{
    role = AS_CLIENT;
    recordings_visit(play_apart);
}

TEST(the_same_calls_give_the_same_results_natively)
{
    role = NATIVE;
    recordings_visit(play_apart);
}
