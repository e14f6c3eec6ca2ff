/* Draws a plan as SVG: the callers' layout, the traffic between the ranks, and the callees' layout. */
#include "tools/plan/picture.h"

#include <inttypes.h>
#include <math.h>

#include "tools/plan/panel.h"

enum {
    MARGIN = 30,
    SPAN = PLAN_PANEL - 2 * MARGIN,
    WIDTH = 3 * PLAN_PANEL + 4 * MARGIN,
    BOTTOM = PLAN_TOP + PLAN_PANEL
};

/* One side's column of dots. Each stands for `size` ranks. */
struct dots {
    enum redist_role role;
    int x;
    int32_t count, size;
};

static struct dots dots_of(const struct plan_request *request, enum redist_role role, int x)
{
    const int32_t size = plan_group_size(&request->layouts[role]);
    return (struct dots){role, x, (request->layouts[role].common.ranks - 1) / size + 1, size};
}

static double height_of(const struct dots *dots, int32_t dot)
{
    return PLAN_TOP + PLAN_PANEL * (dot + 0.5) / dots->count;
}

static const char *colour_of(const struct dots *dots, int32_t dot)
{
    return dots->size == 1 ? plan_colour(dots->role, dot) : "#8d99ae";
}

static void draw_dots(FILE *file, const struct dots *dots, double radius)
{
    for (int32_t dot = 0; dot < dots->count; dot++) {
        fprintf(file, "<circle cx=\"%d\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\"/>\n", dots->x,
                height_of(dots, dot), radius, colour_of(dots, dot));
        if (radius >= 8 && dots->size == 1)
            fprintf(file, "<text x=\"%d\" y=\"%.1f\">%d</text>\n", dots->x, height_of(dots, dot) + 4, dot);
    }
    if (dots->size > 1)
        fprintf(file, "<text x=\"%d\" y=\"%d\" font-size=\"10\">%d ranks a dot</text>\n", dots->x,
                PLAN_TOP - 4, dots->size);
}

static void draw_traffic(FILE *file, const struct plan_request *request, const struct plan_traffic *traffic,
                         int left)
{
    const struct dots from = dots_of(request, REDIST_GIVER, left),
                      to = dots_of(request, REDIST_RECEIVER, left + SPAN);
    const double radius = fmin(12, 0.45 * PLAN_PANEL / fmax(from.count, to.count));
    double most = 0;
    for (int32_t pair = 0; pair < from.count * to.count; pair++)
        most = fmax(most, traffic->between[pair / to.count][pair % to.count]);
    for (int32_t pair = 0; pair < from.count * to.count; pair++) {
        const int32_t caller = pair / to.count, callee = pair % to.count;
        const double elements = traffic->between[caller][callee];
        if (elements > 0)
            fprintf(file,
                    "<line x1=\"%d\" y1=\"%.1f\" x2=\"%d\" y2=\"%.1f\" stroke-width=\"%.2f\" opacity=\"0.8\" "
                    "stroke=\"%s\"><title>%.0f elements</title></line>\n",
                    from.x, height_of(&from, caller), to.x, height_of(&to, callee),
                    0.3 + radius * elements / most, colour_of(&from, caller), elements);
    }
    draw_dots(file, &from, radius);
    draw_dots(file, &to, radius);
    fprintf(file, "<text x=\"%d\" y=\"%d\" font-size=\"16\">%" PRId64 " piece%s</text>\n", left + SPAN / 2,
            PLAN_TOP - 20, traffic->pieces, traffic->pieces == 1 ? "" : "s");
    fprintf(file, "<text x=\"%d\" y=\"%d\">the widest line is %.0f elements</text>\n", left + SPAN / 2,
            BOTTOM + 22, most);
}

bool plan_draw(const struct plan_request *request, const struct plan_traffic *traffic, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
            "font-size=\"12\" text-anchor=\"middle\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, BOTTOM + (plan_is_regular(request) ? 40 : 70));
    if (!plan_is_regular(request))
        plan_draw_legend(file, WIDTH / 2, BOTTOM + 54);
    plan_draw_panel(file, request, REDIST_GIVER, MARGIN);
    draw_traffic(file, request, traffic, PLAN_PANEL + 3 * MARGIN);
    plan_draw_panel(file, request, REDIST_RECEIVER, 2 * PLAN_PANEL + 3 * MARGIN);
    fputs("</svg>\n", file);
    const bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}
