/* prmi plan: shows what would move between two layouts. */
#include "tools/plan.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "redistrib/layout/grid.h"
#include "tools/tool.h"

enum { MOST_RANKS = 4096 };

/* Reads a positive number, and moves past it. 0 if there is none. */
static int64_t take_number(const char **at)
{
    char *end;
    errno = 0;
    const int64_t number = strtoll(*at, &end, 10);
    *at = end;
    return errno || number < 0 ? 0 : number;
}

static bool take_word(const char **at, const char *word)
{
    *at += strspn(*at, " ");
    const bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

static bool parse_shape(const char *at, struct plan_report *report)
{
    do
        if (report->dims == REDIST_MAX_DIMS || !(report->shape[report->dims++] = take_number(&at)))
            return false;
    while (take_word(&at, "x"));
    return !*at;
}

static bool parse_deal(const char **at, int64_t *deal)
{
    if (take_word(at, "cyclic")) {
        *deal = 1;
        return !take_word(at, "(") || ((*deal = take_number(at)) && take_word(at, ")"));
    }
    *deal = take_word(at, "block") ? REDIST_BLOCK : REDIST_WHOLE;
    return *deal == REDIST_BLOCK || take_word(at, "*");
}

static int parse_side(const char *layout, const char *ranks, int32_t dims, struct redist_side *side)
{
    const char *at = ranks;
    const int64_t count = take_number(&at);
    if (*at || count == 0 || count > MOST_RANKS)
        return tool_usage("a number of ranks is from 1 to %d, not '%s'", MOST_RANKS, ranks);
    side->common.ranks = (int32_t)count;
    side->common.dims = dims;
    side->common.otherwise = REDIST_DEALT;
    at = layout;
    for (int32_t dim = 0; dim < dims; dim++) {
        if (!parse_deal(&at, &side->common.deal[dim]) || take_word(&at, ",") != (dim < dims - 1) ||
            (dim == dims - 1 && *at))
            return tool_usage(
                "the layout '%s' must have block, cyclic, cyclic(k) or * for each of the %d dimensions",
                layout, dims);
        side->common.grid[dim] = side->common.deal[dim] == REDIST_WHOLE;
    }
    redist_fill_grid(side->common.ranks, dims, side->common.grid);
    return TOOL_OK;
}

static bool count_traffic(struct plan_report *report, struct redist_error *error)
{
    static struct redist_shape shapes[MOST_RANKS];
    const int64_t lower[REDIST_MAX_DIMS] = {0};
    int64_t upper[REDIST_MAX_DIMS];
    struct redist_side givers = report->sides[REDIST_GIVER];
    const struct redist_side *receivers = &report->sides[REDIST_RECEIVER];
    for (int32_t dim = 0; dim < report->dims; dim++)
        upper[dim] = report->shape[dim] - 1;
    for (int32_t rank = 0; rank < givers.common.ranks; rank++)
        if (!redist_rehearse_share(&givers, rank, lower, upper, &shapes[rank], NULL, error))
            return false;
    givers.shapes = shapes;
    struct redist_rehearsal rehearsal;
    const bool is_sound = redist_rehearse(&rehearsal, (struct redist_side[]){givers, *receivers}, error);
    for (int32_t rank = 0; is_sound && rank < givers.common.ranks; rank++) {
        const struct redist_plan *plan = rehearsal.plans[REDIST_GIVER][rank];
        for (size_t i = 0; plan && i < redist_plan_pieces(plan); i++) {
            const struct redist_piece *piece = redist_plan_piece(plan, i);
            report->traffic[rank * receivers->common.ranks + redist_piece_peer(piece)] =
                redist_piece_elements(piece);
        }
    }
    redist_rehearsal_clear(&rehearsal);
    return is_sound;
}

static int print_traffic(const struct plan_report *report, bool json)
{
    const int32_t callees = report->sides[REDIST_RECEIVER].common.ranks;
    const int32_t pairs = report->sides[REDIST_GIVER].common.ranks * callees;
    json_t *pieces = json ? json_array() : NULL;
    int32_t count = 0;
    double total = 0;
    if (!json)
        printf("%6s %6s %14s\n", "CALLER", "CALLEE", "ELEMENTS");
    for (int32_t pair = 0; pair < pairs; pair++) {
        const int64_t elements = report->traffic[pair];
        count += elements > 0;
        total += (double)elements;
        if (elements && json)
            json_array_append_new(pieces, json_pack("{si si sI}", "caller", pair / callees, "callee",
                                                    pair % callees, "elements", (json_int_t)elements));
        else if (elements)
            printf("%6d %6d %14" PRId64 "\n", pair / callees, pair % callees, elements);
    }
    if (json)
        return tool_print_json(pieces);
    printf("%d of %d pairs exchange %.0f elements.\n", count, pairs, total);
    return TOOL_OK;
}

int tool_plan(int argc, char **argv)
{
    static const struct option options[] = {
        {"shape", required_argument, NULL, 's'}, {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},    {"svg", required_argument, NULL, 'p'},
        {"json", no_argument, NULL, 'j'},        {0}};
    const char *given['z'] = {0};
    for (int option; (option = getopt_long(argc, argv, "m:n:", options, NULL)) != -1;
         given[option] = optarg ? optarg : "")
        if (option == '?')
            return tool_bad_option(argv);
    if (optind < argc || !given['s'] || !given['f'] || !given['t'] || !given['m'] || !given['n'])
        return tool_usage("it takes --shape, --from, -m, --to and -n, and no other words");
    struct plan_report report = {.sides[REDIST_RECEIVER].common.callee = true};
    if (!parse_shape(given['s'], &report))
        return tool_usage("a shape is one to seven lengths, as in 1000x800, not '%s'", given['s']);
    if (parse_side(given['f'], given['m'], report.dims, &report.sides[0]) ||
        parse_side(given['t'], given['n'], report.dims, &report.sides[1]))
        return TOOL_USAGE;
    struct redist_error error = {.text = "out of memory"};
    report.traffic = calloc((size_t)report.sides[0].common.ranks * (size_t)report.sides[1].common.ranks,
                            sizeof *report.traffic);
    int status = report.traffic && count_traffic(&report, &error) ? print_traffic(&report, given['j'])
                                                                  : tool_fail(TOOL_FAILED, "%s", error.text);
    if (!status && given['p'] && !plan_draw(&report, given['p']))
        status = tool_fail(TOOL_FAILED, "cannot write %s: %m", given['p']);
    free(report.traffic);
    return status;
}
