/* Learns whether a holder lives by asking it for its entry's token, which no later owner of its port has.
 *
 * Only proof makes it dead: a "no", a host that says that nobody listens, or the system's word that a process
 * of this machine has ended. */
#include "bos/names/life.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "bos/names/listening.h"
#include "prmi/cohort/fault.h"
#include "protocols/native/connect/interfaces.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/process.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"

/* A holder answers from the library's own thread, whatever its program is doing. */
static const double LONGEST_ASKING_SECONDS = 2;

static struct bos_claim *held;

static struct {
    pthread_once_t once;
    struct bos_holder holder; /* but for what a fork changes */
    char host[HOST_NAME_MAX + 1];
} here = {.once = PTHREAD_ONCE_INIT};

/* A time namespace shifts the births that /proc shows. */
static void look_around(void)
{
    here.holder = (struct bos_holder){.processes = sidl_proc_is_own() ? sidl_place("pid") : 0,
                                      .network = sidl_place("net"),
                                      .boot = sidl_boot(),
                                      .machine = sidl_machine()};
    if (here.holder.processes)
        here.holder.processes += sidl_place("time") << 32;
    gethostname(here.host, sizeof here.host - 1);
}

static const struct bos_holder *this_place(void)
{
    pthread_once(&here.once, look_around);
    return &here.holder;
}

bool bos_holder_describe(struct bos_holder *holder, sidl_BaseInterface *ex)
{
    *holder = *this_place();
    holder->pid = (uint64_t)getpid();
    holder->birth = sidl_process_birth(getpid());
    holder->url = (char *)bos_listen(false, ex);
    return holder->url;
}

void bos_life_begin(struct bos_claim *claim)
{
    sidl_loop_lock();
    DL_APPEND(held, claim);
    sidl_loop_unlock();
}

void bos_life_end(struct bos_claim *claim)
{
    sidl_loop_lock();
    DL_DELETE(held, claim);
    sidl_loop_unlock();
}

bool bos_life_holds(uint64_t token)
{
    const struct bos_claim *claim;
    DL_SEARCH_SCALAR(held, claim, token, token);
    return claim && claim->process == sidl_process_id();
}

static bool is_elsewhere(const struct bos_name *entry)
{
    if (this_place()->network && entry->holder.network)
        return this_place()->network != entry->holder.network;
    return strcmp(here.host, entry->hosts[0]) != 0;
}

static bool addresses_in(const char *url, struct addresses *addresses)
{
    char native[sizeof NATIVE_SCHEME + HOST_SIZE + sizeof ":65535/"];
    struct url parts;
    const char *server = strstr(url, "://");
    if (!server)
        return false;
    snprintf(native, sizeof native, "prmi%s", server);
    return url_parse(native, &parts) && addresses_parse(parts.host, addresses);
}

bool bos_is_out_of_reach(const struct bos_name *entry, const char *url)
{
    struct addresses addresses;
    if (!is_elsewhere(entry) || !addresses_in(url, &addresses))
        return false;
    for (size_t i = 0; i < addresses.count; i++)
        if (!address_is_local(&addresses.list[i]))
            return false;
    return true;
}

/* Containers and clones share host names, and have one machine id or none. */
static bool is_of_this_machine(const struct bos_name *entry)
{
    struct addresses addresses;
    return entry->holder.machine && entry->holder.machine == this_place()->machine &&
           strcmp(here.host, entry->hosts[0]) == 0 && addresses_in(entry->holder.url, &addresses) &&
           address_is_local(&addresses.list[0]);
}

/* What this machine knows of the holder's process; BOS_SILENT if nothing. */
static enum bos_life look_up_process(const struct bos_name *entry)
{
    const struct bos_holder *own = this_place(), *holder = &entry->holder;
    if (own->boot && holder->boot && own->boot != holder->boot)
        return is_of_this_machine(entry) ? BOS_DEAD : BOS_SILENT;
    if (!own->processes || own->processes != holder->processes || holder->birth == SIDL_BIRTH_UNKNOWN)
        return BOS_SILENT;
    const uint64_t birth = sidl_process_birth((long)holder->pid);
    if (birth == SIDL_BIRTH_UNKNOWN)
        return BOS_SILENT;
    return birth == holder->birth ? BOS_ALIVE : BOS_DEAD;
}

bool bos_life_has_ended(const struct bos_name *entry)
{
    return look_up_process(entry) == BOS_DEAD;
}

/* Sets the life that holds unless the holder answers. */
static void begin_to_judge(struct bos_name *entry, struct bos_question *question)
{
    entry->life = look_up_process(entry);
    if (entry->life == BOS_DEAD)
        return;
    if (bos_is_out_of_reach(entry, entry->holder.url)) {
        if (entry->life == BOS_SILENT && bos_is_out_of_reach(entry, entry->urls[0]))
            entry->life = BOS_HIDDEN;
        return;
    }
    sidl_loop_lock();
    if (native_own_id(entry->holder.url))
        entry->life = bos_life_holds(entry->token) ? BOS_ALIVE : BOS_DEAD;
    else
        bos_question_ask(question, entry->holder.url, BOS_HOLDS, &entry->token, sizeof entry->token);
    sidl_loop_unlock();
}

void bos_life_judge(struct bos_names *names, double seconds, sidl_BaseInterface *ex)
{
    if (names->count == 0)
        return;
    const unsigned mark = sidl_interrupt_mark();
    struct bos_question *questions = calloc(names->count, sizeof *questions);
    if (!questions) {
        bos_names_free(names);
        sidl_raise_memory(ex, "questions about names");
        return;
    }
    for (size_t i = 0; i < names->count; i++)
        begin_to_judge(&names->items[i], &questions[i]);
    sidl_loop_lock();
    bos_questions_await(questions, names->count, fmin(seconds, LONGEST_ASKING_SECONDS));
    for (size_t i = 0; i < names->count; i++) {
        const struct bos_question *question = &questions[i];
        if (question->answer == BOS_YES)
            names->items[i].life = BOS_ALIVE;
        else if (question->answer == BOS_NO || (question->is_lost && question->loss == SIDL_LOSS_VACANT))
            names->items[i].life = BOS_DEAD;
        bos_question_end(&questions[i]);
    }
    sidl_loop_unlock();
    free(questions);
    if (sidl_is_interrupted(mark))
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION, "prmi_interrupt has ended the wait for '%s'.",
                   names->items[0].name);
}
