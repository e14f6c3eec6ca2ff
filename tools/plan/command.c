/* prmi plan: shows what would move between two layouts. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tools/plan/picture.h"
#include "tools/tool.h"

enum { MOST_ROWS = 40 };

static void print_any_row(const struct plan_traffic *traffic, const struct plan_piece *piece)
{
    if (traffic->pieces == 0)
        printf("%6s %6s %14s\n", "CALLER", "CALLEE", "ELEMENTS");
    printf("%6d %6d %14" PRId64 "\n", piece->ranks[0], piece->ranks[1], piece->elements);
}

static void print_first_rows(const struct plan_traffic *traffic, const struct plan_piece *piece)
{
    if (traffic->pieces < MOST_ROWS)
        print_any_row(traffic, piece);
}

/* A list of millions is written as it comes. */
static void print_json(const struct plan_traffic *traffic, const struct plan_piece *piece)
{
    printf("%c\n  {\"caller\": %d, \"callee\": %d, \"elements\": %" PRId64 "}", traffic->pieces ? ',' : '[',
           piece->ranks[0], piece->ranks[1], piece->elements);
}

static void print_summary(const struct plan_request *request, const struct plan_traffic *traffic)
{
    if (traffic->take == print_first_rows && traffic->pieces > MOST_ROWS)
        printf("... and %" PRId64 " more; --all lists them.\n", traffic->pieces - MOST_ROWS);
    printf("%" PRId64 " of %" PRId64 " pairs exchange %.0f elements.\n", traffic->pieces,
           (int64_t)request->layouts[0].common.ranks * request->layouts[1].common.ranks, traffic->elements);
    for (int role = 0; role < 2; role++)
        printf("A %s rank has at most %" PRId64 " peer%s, and %s at most %.0f elements.\n",
               role ? "callee" : "caller", traffic->most[role].peers,
               traffic->most[role].peers == 1 ? "" : "s", role ? "receives" : "sends",
               traffic->most[role].elements);
    if (request->allows_gaps)
        printf("%.0f elements are gaps: wanted, and not offered.\n", traffic->gaps);
}

/* The planner's cure for a gap is one for programs. */
static int report(const struct redist_error *error)
{
    const char *cure = strstr(error->text, "setFill or allowGaps");
    if (!cure)
        return tool_fail(TOOL_FAILED, "%s", error->text);
    return tool_fail(TOOL_FAILED, "%.*s--gaps lets it be.", (int)(cure - error->text), error->text);
}

static int show(const struct plan_request *request, struct plan_traffic *traffic, const char *picture)
{
    struct redist_error error;
    if (!plan_find_traffic(traffic, request, &error))
        return report(&error);
    if (traffic->take == print_json)
        puts(traffic->pieces ? "\n]" : "[]");
    else
        print_summary(request, traffic);
    if (picture && !plan_draw(request, traffic, picture))
        return tool_fail(TOOL_FAILED, "cannot write %s: %m", picture);
    return TOOL_OK;
}

int tool_plan(int argc, char **argv)
{
    static const struct option options[] = {
        {"shape", required_argument, NULL, 's'},   {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},      {"from-mask", required_argument, NULL, 'F'},
        {"to-mask", required_argument, NULL, 'T'}, {"svg", required_argument, NULL, 'p'},
        {"gaps", no_argument, NULL, 'g'},          {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},          {0}};
    const char *given['z'] = {0};
    for (int option; (option = getopt_long(argc, argv, "m:n:", options, NULL)) != -1;
         given[option] = optarg ? optarg : "")
        if (option == '?')
            return tool_bad_option(argv);
    if (optind < argc || !given['s'] || !given['f'] || !given['t'])
        return tool_usage("it takes --shape, --from and --to, and no words but options");
    const struct plan_words words[] = {{given['f'], given['m'], given['F']},
                                       {given['t'], given['n'], given['T']}};
    struct plan_request request = {.layouts[REDIST_RECEIVER].common.callee = true, .allows_gaps = given['g']};
    struct plan_traffic traffic = {.take = given['j']   ? print_json
                                           : given['a'] ? print_any_row
                                                        : print_first_rows};
    int status = plan_parse_shape(given['s'], &request.shape);
    for (int role = 0; !status && role < 2; role++)
        status = plan_parse_layout(words[role], &request.shape, &request.layouts[role]);
    if (!status)
        status = show(&request, &traffic, given['p']);
    plan_layout_clear(&request.layouts[REDIST_GIVER]);
    plan_layout_clear(&request.layouts[REDIST_RECEIVER]);
    return status;
}
