/* Plans for each caller rank, and adds up its pieces. */
#include "tools/plan/traffic.h"

#include <math.h>
#include <stdlib.h>

#include "redistrib/exchange/exchange.h"
#include "tools/plan/parts.h"

struct counting {
    struct plan_traffic *traffic;
    const struct plan_request *request;
    struct plan_peak *received; /* by each callee rank */
    struct redist_error *error;
};

static void add_piece(struct plan_peak *own, struct plan_peak *most, int64_t elements)
{
    own->peers++;
    own->elements += (double)elements;
    most->peers = redist_max(most->peers, own->peers);
    most->elements = fmax(most->elements, own->elements);
}

static void count_plan(struct counting *counting, int32_t caller, const struct redist_plan *plan)
{
    struct plan_traffic *traffic = counting->traffic;
    const struct plan_layout *layouts = counting->request->layouts;
    struct plan_peak sent = {0};
    for (size_t i = 0; i < redist_plan_pieces(plan); i++) {
        const int32_t callee = redist_piece_peer(redist_plan_piece(plan, i));
        const int64_t elements = redist_piece_elements(redist_plan_piece(plan, i));
        traffic->take(traffic, &(struct plan_piece){{caller, callee}, elements});
        traffic->pieces++;
        traffic->elements += (double)elements;
        traffic->between[caller / plan_group_size(&layouts[REDIST_GIVER])]
                        [callee / plan_group_size(&layouts[REDIST_RECEIVER])] += (double)elements;
        add_piece(&sent, &traffic->most[REDIST_GIVER], elements);
        add_piece(&counting->received[callee], &traffic->most[REDIST_RECEIVER], elements);
    }
}

/* Boxes and masks meet in the directory, which needs all ranks at once. */
static bool count_together(struct counting *counting)
{
    const struct plan_request *request = counting->request;
    struct plan_parts parts[2] = {0};
    struct redist_rehearsal rehearsal = {0};
    bool is_done = plan_parts_make(&parts[0], request, REDIST_GIVER, counting->error) &&
                   plan_parts_make(&parts[1], request, REDIST_RECEIVER, counting->error);
    const struct redist_side sides[] = {{request->layouts[0].common, parts[0].parts, parts[0].shapes},
                                        {request->layouts[1].common, parts[1].parts, NULL}};
    is_done = is_done && redist_rehearse(&rehearsal, sides, counting->error);
    for (int32_t rank = 0; is_done && rank < parts[REDIST_GIVER].ranks; rank++)
        count_plan(counting, rank, rehearsal.plans[REDIST_GIVER][rank]);
    counting->traffic->gaps = parts[REDIST_RECEIVER].elements - counting->traffic->elements;
    redist_rehearsal_clear(&rehearsal);
    plan_parts_clear(&parts[0]);
    plan_parts_clear(&parts[1]);
    return is_done;
}

static bool make_stand(const struct counting *counting, enum redist_role role, int32_t rank,
                       struct redist_stand *stand)
{
    struct redist_member member = counting->request->layouts[role].common;
    struct redist_shape shape;
    member.role = role;
    member.rank = rank;
    if (!plan_dealt_shape(counting->request, role, rank, &shape, counting->error))
        return false;
    if (role == REDIST_GIVER)
        member.shape = shape;
    return redist_stand_make(stand, &member, counting->error);
}

static bool make_terms(const struct counting *counting, struct redist_terms *terms)
{
    struct redist_survey surveys[2] = {0}, own;
    struct redist_stand stand;
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
        for (int32_t rank = 0; rank < counting->request->layouts[role].common.ranks; rank++) {
            if (!make_stand(counting, role, rank, &stand))
                return false;
            redist_survey_take(&own, &stand);
            redist_survey_merge(&surveys[role], &own);
        }
    }
    return redist_terms_make(terms, (const struct redist_survey *[]){&surveys[0], &surveys[1]}, NULL,
                             counting->error);
}

/* By rules a rank needs no word from any other, so one is kept at a time. */
static bool count_apart(struct counting *counting)
{
    struct redist_terms terms;
    if (!make_terms(counting, &terms))
        return false;
    if (terms.way != REDIST_WAY_RULES)
        return count_together(counting);
    bool is_done = true;
    for (int32_t rank = 0; is_done && rank < terms.ranks[REDIST_GIVER]; rank++) {
        struct redist_stand stand;
        struct redist_exchange exchange = {.stand = &stand, .terms = &terms};
        struct redist_mail none = {0};
        is_done = make_stand(counting, REDIST_GIVER, rank, &stand) &&
                  redist_exchange_step(&exchange, &none, &none, counting->error);
        if (is_done)
            count_plan(counting, rank, exchange.plan);
        redist_exchange_clear(&exchange);
    }
    return is_done;
}

bool plan_find_traffic(struct plan_traffic *traffic, const struct plan_request *request,
                       struct redist_error *error)
{
    const size_t callees = (size_t)request->layouts[REDIST_RECEIVER].common.ranks;
    struct counting counting = {traffic, request, calloc(callees, sizeof *counting.received), error};
    if (!counting.received)
        return redist_no_memory(error);
    const bool is_done = plan_is_regular(request) ? count_apart(&counting) : count_together(&counting);
    free(counting.received);
    return is_done;
}
