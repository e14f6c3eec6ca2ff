/* Keeps names in a folder.
 *
 * Whoever wants to take a name, or to clear a dead server's, first writes a bid and then lists the folder. Of
 * two that do so at once, at least one sees the other's bid and steps back. A holder removes its own name
 * with no bid, since nobody else touches that while it answers.
 *
 * A hidden server may be alive, so its file stays. But it is of no use on this host, and may have been killed
 * with an earlier batch job, so it keeps nobody from the name: the next server writes a spare file. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "bos/names/file.h"
#include "bos/names/life.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/object/raise.h"

static const double BIDDING_SECONDS = 10, FIRST_PAUSE_SECONDS = 2e-3, LONGEST_PAUSE_SECONDS = 0.25;
enum { LOOKS_FOR_A_MARK = 3 };

static bool has_mark(const struct bos_files *files, const char *name, size_t before)
{
    for (size_t i = 0; i < before; i++)
        if (files->items[i].kind == BOS_FILE_MARK && strcmp(files->items[i].name, name) == 0)
            return true;
    return false;
}

static void add_entry(const struct bos_file *file, const struct bos_query *query, struct bos_names *found,
                      sidl_BaseInterface *ex)
{
    struct bos_name entry;
    if (bos_file_read(file, &entry, ex) && (!query || bos_query_matches(query, &entry)) &&
        !bos_names_add(found, &entry))
        sidl_raise_memory(ex, "a list of names");
    bos_name_free(&entry);
}

/* Raises if something that is not prmi's stands in the name's way. It may only seem so, if a server has come
 * or gone between the listing and the look. */
static struct bos_files list_for(const struct bos_query *query, sidl_BaseInterface *ex)
{
    for (int looks = 1;; looks++) {
        struct bos_files files = bos_files_list(query->place, query->name, ex);
        if (*ex || !query->name || query->is_for_members || has_mark(&files, query->name, files.count))
            return files;
        const struct bos_file file = bos_file_of(query->place, BOS_FILE_NAME, 0, query->name);
        if (!bos_file_exists(&file))
            return files;
        free(files.items);
        if (looks == LOOKS_FOR_A_MARK)
            break;
        usleep((useconds_t)(FIRST_PAUSE_SECONDS * 1e6));
    }
    sidl_raise(
        ex, "sidl.io.IOException",
        "%s/%s is not a name file, or another version of prmi wrote it. Move it, or choose another name "
        "or PRMI_NAMES.",
        query->place, query->name);
    return (struct bos_files){0};
}

/* Nobody else takes a dead member's path, and so its file goes at once. */
static void find(const struct bos_query *query, struct bos_names *found, sidl_BaseInterface *ex)
{
    const struct bos_files files = list_for(query, ex);
    for (size_t i = 0; i < files.count; i++) {
        struct bos_file file = files.items[i];
        if (file.kind == BOS_FILE_MARK && !query->is_for_members && !has_mark(&files, file.name, i))
            file.kind = BOS_FILE_NAME;
        else if (file.kind != (query->is_for_members ? BOS_FILE_MEMBER : BOS_FILE_SPARE))
            continue;
        add_entry(&file, query, found, ex);
    }
    free(files.items);
    bos_life_judge(found, query->seconds, ex);
    for (size_t i = 0; query->is_for_members && i < found->count; i++) {
        const struct bos_name *member = &found->items[i];
        const struct bos_file file = bos_file_of(query->place, BOS_FILE_MEMBER, member->token, member->name);
        if (member->life == BOS_DEAD)
            bos_file_remove(&file);
    }
}

static struct bos_file own_file(enum bos_file_kind kind, uint64_t token, const char *name)
{
    return bos_file_of(bos_names_place(), kind, token, name);
}

static void remove_file(enum bos_file_kind kind, uint64_t token, const char *name)
{
    const struct bos_file file = own_file(kind, token, name);
    bos_file_remove(&file);
}

/* Needs a bid, unless the entry is this process's. A file that lost its mark would block the name for good.
 */
static void remove_name(uint64_t token, const char *name)
{
    const struct bos_file file = own_file(BOS_FILE_NAME, token, name),
                          mark = own_file(BOS_FILE_MARK, token, name);
    if (bos_file_exists(&mark) && bos_file_remove_with_token(&file))
        bos_file_remove(&mark);
    remove_file(BOS_FILE_SPARE, token, name);
}

/* Moves the first of the entries with at least that much life to `rival`, and frees the others. */
static bool pick_rival(struct bos_names *names, enum bos_life least, struct bos_name *rival)
{
    size_t i = 0;
    while (i < names->count && names->items[i].life > least)
        i++;
    const bool is_found = i < names->count;
    if (is_found) {
        bos_name_free(rival);
        *rival = names->items[i];
        names->items[i] = (struct bos_name){0};
    }
    bos_names_free(names);
    return is_found;
}

/* True if this process has the only bid for the name, which it must then remove or move. */
static bool bid(const struct bos_claim *claim, const char *name, struct bos_name *rival,
                sidl_BaseInterface *ex)
{
    const struct bos_file own = own_file(BOS_FILE_BID, claim->token, name);
    struct bos_names others = {0};
    if (!bos_file_write(&own, &claim->text, ex))
        return false;
    const struct bos_files files = bos_files_list(own.folder, name, ex);
    for (size_t i = 0; i < files.count; i++)
        if (files.items[i].kind == BOS_FILE_BID && files.items[i].token != own.token)
            add_entry(&files.items[i], NULL, &others, ex);
    free(files.items);
    if (others.count == 0 && !*ex)
        return true;
    bos_file_remove(&own);
    bos_life_judge(&others, INFINITY, ex);
    for (size_t i = 0; i < others.count; i++)
        if (others.items[i].life == BOS_DEAD)
            remove_file(BOS_FILE_BID, others.items[i].token, name);
    pick_rival(&others, BOS_HIDDEN, rival);
    return false;
}

/* Removes what the ended processes of this machine have left. To ask all others would make every server wait
 * for any that is stopped. */
static void sweep(const struct bos_claim *claim)
{
    sidl_BaseInterface ignored = NULL;
    const struct bos_files files = bos_files_list(bos_names_place(), NULL, &ignored);
    for (size_t i = 0; i < files.count; i++) {
        const struct bos_file *file = &files.items[i];
        struct bos_name entry, rival = {0};
        const bool has_ended = bos_file_read(file, &entry, &ignored) && bos_life_has_ended(&entry);
        if (has_ended && file->kind != BOS_FILE_MARK) {
            bos_file_remove(file);
        } else if (has_ended && bid(claim, file->name, &rival, &ignored)) {
            remove_name(file->token, file->name);
            remove_file(BOS_FILE_BID, claim->token, file->name);
        }
        bos_name_free(&entry);
        bos_name_free(&rival);
    }
    free(files.items);
    sidl_release(ignored);
}

static void find_holders(const struct bos_claim *claim, struct bos_names *holders, sidl_BaseInterface *ex)
{
    find(&(struct bos_query){bos_names_place(), claim->name, .seconds = INFINITY}, holders, ex);
}

/* Makes the bid the name's file, or a spare one, unless a rival has come first. */
static bool take_name(const struct bos_claim *claim, struct bos_name *rival, sidl_BaseInterface *ex)
{
    const struct bos_file own = own_file(BOS_FILE_BID, claim->token, claim->name);
    const struct bos_file mark = own_file(BOS_FILE_MARK, claim->token, claim->name);
    struct bos_file file = own_file(BOS_FILE_NAME, claim->token, claim->name);
    struct bos_names holders = {0};
    find_holders(claim, &holders, ex);
    for (size_t i = 0; i < holders.count; i++)
        if (holders.items[i].life == BOS_DEAD)
            remove_name(holders.items[i].token, claim->name);
    const bool has_holders = holders.count > 0;
    if (!pick_rival(&holders, BOS_SILENT, rival) && !*ex) {
        if (has_holders && bos_file_exists(&file))
            file.kind = BOS_FILE_SPARE;
        if ((file.kind == BOS_FILE_SPARE || bos_file_write(&mark, &claim->text, ex)) &&
            bos_file_move(&own, &file, ex))
            return true;
        remove_name(claim->token, claim->name);
    }
    bos_file_remove(&own);
    return false;
}

/* The pauses grow, and differ between processes, so that one of a crowd soon bids alone. */
static bool claim_name(struct bos_claim *claim, struct bos_name *rival, sidl_BaseInterface *ex)
{
    const double deadline = sidl_now() + fmin(BIDDING_SECONDS, sidl_settings()->connect_seconds);
    unsigned seed = (unsigned)claim->token;
    double pause = FIRST_PAUSE_SECONDS;
    for (;;) {
        struct bos_names holders = {0};
        find_holders(claim, &holders, ex);
        if (pick_rival(&holders, BOS_SILENT, rival) || *ex)
            return false;
        if (bid(claim, claim->name, rival, ex))
            return take_name(claim, rival, ex);
        if (*ex || (rival->name && sidl_now() >= deadline))
            return false;
        bos_name_free(rival);
        usleep((useconds_t)(pause * 1e6 * rand_r(&seed) / RAND_MAX));
        pause = fmin(2 * pause, LONGEST_PAUSE_SECONDS);
    }
}

static bool make_claim(struct bos_claim *claim, struct bos_name *rival, sidl_BaseInterface *ex)
{
    const struct bos_file member = own_file(BOS_FILE_MEMBER, claim->token, claim->name);
    sweep(claim);
    return claim->is_member ? bos_file_write(&member, &claim->text, ex) : claim_name(claim, rival, ex);
}

static void withdraw(struct bos_claim *claim)
{
    if (claim->process != sidl_process_id())
        return;
    if (claim->is_member)
        remove_file(BOS_FILE_MEMBER, claim->token, claim->name);
    else
        remove_name(claim->token, claim->name);
}

static void expel(const struct bos_name *member, SIDL_UNUSED sidl_BaseInterface *ex)
{
    remove_file(BOS_FILE_MEMBER, member->token, member->name);
}

const struct bos_store bos_folder_store = {make_claim, withdraw, expel, find};
