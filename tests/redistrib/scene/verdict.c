/* Looks each wanted element up among all offers, and holds a refusal or the plans against that. */
#include "tests/redistrib/scene/verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/redistrib/scene/transfer.h"
#include "tests/support/require.h"

static int compare_offers(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : (a->position > b->position) - (a->position < b->position);
}

void verdict_start(struct verdict *verdict, const struct scene *scene)
{
    const struct side *givers = &scene->sides[REDIST_GIVER];
    size_t most = 1;
    for (int32_t rank = 0; rank < givers->common.ranks; rank++)
        most += (size_t)givers->holders[rank].count;
    *verdict = (struct verdict){scene, malloc(most * sizeof *verdict->offers), 0};
    for (int32_t rank = 0; rank < givers->common.ranks; rank++) {
        const struct holder *holder = &givers->holders[rank];
        for (int64_t k = 0; k < holder->count; k++)
            if (takes_part(&holder->elements[k], REDIST_GIVER))
                verdict->offers[verdict->count++] =
                    (struct offer){holder->elements[k].address, k, rank, false};
    }
    qsort(verdict->offers, verdict->count, sizeof *verdict->offers, compare_offers);
}

void verdict_clear(struct verdict *verdict)
{
    free(verdict->offers);
}

static struct offer *offers_of(const struct verdict *verdict, int64_t address, size_t *count)
{
    size_t first = 0;
    for (size_t end = verdict->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (verdict->offers[middle].address < address)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < verdict->count && verdict->offers[first + *count].address == address;)
        ++*count;
    return &verdict->offers[first];
}

static double rounded(enum reduce_type type, double value)
{
    if (type == REDUCE_FLOAT || type == REDUCE_FCOMPLEX)
        return (float)value;
    return type == REDUCE_DOUBLE || type == REDUCE_DCOMPLEX ? value : (double)(int64_t)value;
}

double verdict_value(const struct scene *scene, int64_t position, int32_t rank, int half)
{
    struct random random = {(uint64_t)position * 32 + (uint64_t)(rank * 2 + half)};
    return rounded(scene->type,
                   (double)random_between(&random, 7, scene->type == REDUCE_CHAR ? 560 : 350000) / 7);
}

static struct outcome combined(const struct verdict *verdict, int64_t address)
{
    const enum redist_combination how = verdict->scene->combination;
    size_t count;
    const struct offer *offers = offers_of(verdict, address, &count);
    struct outcome outcome = {.fate = count ? FILLED : GAP};
    for (size_t i = 0; i < 2 * count; i++) {
        const double value =
            verdict_value(verdict->scene, offers[i / 2].position, offers[i / 2].rank, (int)(i % 2));
        double *held = &outcome.value[i % 2];
        if (how == REDIST_SUM)
            *held = rounded(verdict->scene->type, *held + value);
        else if (i < 2 || (how == REDIST_MIN && value < *held) || (how == REDIST_MAX && value > *held))
            *held = value;
    }
    return outcome;
}

/* The links of one element of the target array. */
struct row {
    const struct redist_link *first, *end;
    int64_t base, pitch; /* of the sources' addresses in their whole array */
};

static int64_t grid_cells(const struct scene *scene, enum redist_role role)
{
    int64_t cells = 1;
    for (int32_t dim = scene->weighted.first; dim < scene->weighted.end; dim++)
        cells *= scene->sides[role].scales[dim].extent;
    return cells;
}

static struct row row_of(const struct scene *scene, int64_t address)
{
    const int64_t pitch = scene->sides[REDIST_RECEIVER].scales[scene->weighted.first].pitch;
    const int64_t targets = grid_cells(scene, REDIST_RECEIVER), target = address / pitch % targets;
    struct row row = {scene->links, scene->links + scene->link_count,
                      address % pitch + address / pitch / targets * grid_cells(scene, REDIST_GIVER) * pitch,
                      pitch};
    while (row.first < row.end) {
        const struct redist_link *middle = row.first + (row.end - row.first) / 2;
        if (middle->target < target)
            row.first = middle + 1;
        else
            row.end = middle;
    }
    while (row.end < scene->links + scene->link_count && row.end->target == target)
        row.end++;
    return row;
}

/* One order of sums for all layouts, so the bits must be equal. */
struct outcome verdict_on(const struct verdict *verdict, int64_t address)
{
    const struct scene *scene = verdict->scene;
    if (!redist_has_dims(scene->weighted))
        return combined(verdict, address);
    const struct row row = row_of(scene, address);
    struct outcome outcome = {.fate = FILLED};
    double total = 0;
    for (const struct redist_link *link = row.first; link < row.end; link++) {
        const struct outcome source = combined(verdict, row.base + link->source * row.pitch);
        if (source.fate == GAP && !scene->renormalizes)
            return (struct outcome){.fate = SOURCE_MISSING};
        for (int half = 0; source.fate == FILLED && half < 2; half++)
            outcome.value[half] += link->weight * source.value[half];
        total += source.fate == FILLED ? link->weight : 0;
    }
    if (scene->renormalizes ? total == 0 : row.first == row.end)
        return (struct outcome){.fate = GAP};
    for (int half = 0; scene->renormalizes && half < 2; half++)
        outcome.value[half] /= total;
    return outcome;
}

static bool has_overlap(const struct verdict *verdict)
{
    for (size_t i = 1; i < verdict->count && verdict->scene->combination == REDIST_REFUSE; i++)
        if (verdict->offers[i].address == verdict->offers[i - 1].address)
            return true;
    return false;
}

/* The number after that word; -1 if there is none. */
static int32_t number_after(const char *text, const char *word)
{
    const char *at = strstr(text, word);
    return at ? (int32_t)strtol(at + strlen(word), NULL, 10) : -1;
}

/* The address of the indices after that word; -1 if there are none, or they are outside the bounds. */
static int64_t address_after(const char *text, const char *word, const struct side *side)
{
    char *at = strstr(text, word);
    int64_t address = 0;
    for (int32_t dim = 0; at && dim < side->common.dims; dim++) {
        const struct scale *scale = &side->scales[dim];
        const int64_t index = strtoll(at + (dim ? 1 : strlen(word)), &at, 10);
        if (index < scale->lower || index >= scale->lower + scale->extent)
            return -1;
        address += (index - scale->lower) * scale->pitch;
    }
    return at ? address : -1;
}

static int count_held(const struct scene *scene, enum redist_role role, int32_t rank, int64_t address)
{
    const struct side *side = &scene->sides[role];
    int count = 0;
    for (int64_t k = 0; rank >= 0 && rank < side->common.ranks && k < side->holders[rank].count; k++)
        count += takes_part(&side->holders[rank].elements[k], role) &&
                 side->holders[rank].elements[k].address == address;
    return count;
}

static bool names_overlap(const struct scene *scene, const char *refusal)
{
    const int64_t address = address_after(refusal, "element (", &scene->sides[REDIST_GIVER]);
    if (strstr(refusal, ") twice"))
        return count_held(scene, REDIST_GIVER, number_after(refusal, "rank "), address) > 1;
    return strstr(refusal, "both offer") &&
           count_held(scene, REDIST_GIVER, number_after(refusal, "ranks "), address) &&
           count_held(scene, REDIST_GIVER, number_after(refusal, " and "), address);
}

static bool names_gap(const struct verdict *verdict, const char *refusal)
{
    const struct scene *scene = verdict->scene;
    const int64_t address = address_after(refusal, "element (", &scene->sides[REDIST_RECEIVER]);
    const int64_t source = address_after(refusal, "source (", &scene->sides[REDIST_GIVER]);
    if (!count_held(scene, REDIST_RECEIVER, number_after(refusal, "rank "), address))
        return false;
    if (!strstr(refusal, "has a link to"))
        return strstr(refusal, "wants element") && strstr(refusal, ", which ") &&
               scene->gaps == REDIST_GAPS_REFUSED && verdict_on(verdict, address).fate == GAP;
    const struct row row = row_of(scene, address);
    for (const struct redist_link *link = row.first; link < row.end; link++)
        if (row.base + link->source * row.pitch == source)
            return !scene->renormalizes && combined(verdict, source).fate == GAP;
    return false;
}

/* An address that a receiver needs, for one of its positions in the dimensions that pass through. */
struct need {
    int64_t address, position;
};

static int compare_needs(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct need));
}

/* A mask that reaches beyond the weighted dimensions saves no sources. */
static size_t find_needs(const struct scene *scene, const struct holder *holder, struct need **needs)
{
    const struct redist_dims weighted = scene->weighted;
    const bool has_weights = redist_has_dims(weighted);
    const bool mask_counts =
        !has_weights || (holder->masked.first >= weighted.first && holder->masked.end <= weighted.end);
    const int64_t inner = redist_volume(holder->shape.length, (struct redist_dims){0, weighted.first});
    const int64_t rows = redist_volume(holder->shape.length, weighted);
    size_t count = 0, capacity = 0;
    for (int64_t k = 0; k < holder->count; k++) {
        const struct element *element = &holder->elements[k];
        const struct redist_link itself = {0};
        if (element->address < 0 || (element->is_masked && mask_counts))
            continue;
        const struct row row = has_weights ? row_of(scene, element->address)
                                           : (struct row){&itself, &itself + 1, element->address, 0};
        REQUIRE(redist_reserve(needs, &capacity, count + (size_t)(row.end - row.first), sizeof **needs));
        for (const struct redist_link *link = row.first; link < row.end; link++)
            (*needs)[count++] =
                (struct need){row.base + link->source * row.pitch, k % inner + k / inner / rows * inner};
    }
    if (has_weights && count > 1)
        qsort(*needs, count, sizeof **needs, compare_needs);
    return count;
}

/* Each offer of what it needs crosses once, and nothing else does. */
static bool has_right_pieces(const struct verdict *verdict, int32_t rank, const struct redist_plan *plan)
{
    struct need *needs = NULL;
    const size_t count =
        find_needs(verdict->scene, &verdict->scene->sides[REDIST_RECEIVER].holders[rank], &needs);
    int64_t from[SCENE_RANKS] = {0};
    bool combines = false, is_right = true;
    for (size_t i = 0, offered; i < count; i++) {
        if (i > 0 && compare_needs(&needs[i - 1], &needs[i]) == 0)
            continue;
        struct offer *offers = offers_of(verdict, needs[i].address, &offered);
        combines |= offered > 1;
        for (size_t k = 0; k < offered; k++) {
            offers[k].is_sent = true;
            from[offers[k].rank]++;
        }
    }
    free(needs);
    for (size_t i = 0; i < redist_plan_pieces(plan); i++)
        from[redist_piece_peer(redist_plan_piece(plan, i))] -=
            redist_piece_elements(redist_plan_piece(plan, i));
    for (int32_t giver = 0; giver < SCENE_RANKS; giver++)
        is_right &= from[giver] == 0;
    return is_right && combines == redist_plan_combines(plan);
}

static bool sends_all(const struct verdict *verdict, int32_t rank)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->offers[i].rank == rank && !verdict->offers[i].is_sent)
            return false;
    return true;
}

/* NULL if nothing is. */
static const char *find_wrong(const struct verdict *verdict, const struct redist_rehearsal *rehearsal,
                              struct random *random)
{
    const struct side *sides = verdict->scene->sides;
    if (has_overlap(verdict))
        return "an overlap was not found";
    for (int32_t rank = 0; rank < sides[REDIST_RECEIVER].common.ranks; rank++)
        if (!has_right_pieces(verdict, rank, rehearsal->plans[REDIST_RECEIVER][rank]))
            return "a receiver has the wrong pieces";
    for (int32_t rank = 0; rank < sides[REDIST_GIVER].common.ranks && !sides[REDIST_GIVER].common.callee;
         rank++)
        if (sends_all(verdict, rank) != redist_plan_sends_all(rehearsal->plans[REDIST_GIVER][rank]))
            return "a giver is wrong about whether it sends all";
    return transfer_all(verdict, rehearsal, random);
}

bool verdict_holds(const struct scene *scene, const struct redist_rehearsal *rehearsal, const char *refusal,
                   struct random *random)
{
    struct verdict verdict;
    verdict_start(&verdict, scene);
    const char *wrong = refusal;
    if (!refusal)
        wrong = find_wrong(&verdict, rehearsal, random);
    else if (has_overlap(&verdict) ? names_overlap(scene, refusal) : names_gap(&verdict, refusal))
        wrong = NULL;
    verdict_clear(&verdict);
    if (wrong) {
        printf("wrong: %s\n", wrong);
        scene_print(scene);
    }
    return !wrong;
}
