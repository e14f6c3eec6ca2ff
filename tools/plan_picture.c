/* Draws a plan as SVG: the callers' layout, the traffic between the ranks, and the callees' layout. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "tools/plan.h"

enum { PANEL = 280, MARGIN = 30, TOP = 60, MOST_BANDS = 40, MOST_LINES = 1024 };

/* How one dimension is dealt: bands of `size` go to `ranks` places in turn. Only the first `shown` indices
 * are drawn. */
struct bands {
    int64_t size, shown;
    int32_t ranks, rank_stride;
};

static void put_colour(FILE *file, const char *attribute, enum redist_role role, int32_t rank)
{
    static const char *const colours[2][6] = {
        {"#8ecae6", "#ffd166", "#b5e48c", "#cdb4db", "#f4a261", "#99e2d0"},
        {"#f4978e", "#a2b9f5", "#d4d977", "#7fd1b9", "#e8b4e0", "#d9b99b"}};
    fprintf(file, " %s=\"%s\"", attribute, colours[role][(rank + rank / 6) % 6]);
}

static struct bands bands_of(const struct plan_report *report, const struct redist_side *side, int32_t dim)
{
    if (dim >= report->dims)
        return (struct bands){1, 1, 1, 0};
    const int64_t length = report->shape[dim];
    struct bands bands = {side->common.deal[dim], length, side->common.grid[dim] ? side->common.grid[dim] : 1,
                          1};
    if (bands.size <= 0)
        bands.size = (length - 1) / bands.ranks + 1;
    if ((length - 1) / bands.size >= MOST_BANDS)
        bands.shown = MOST_BANDS * bands.size;
    for (int32_t later = dim + 1; later < report->dims; later++)
        bands.rank_stride *= side->common.grid[later];
    return bands;
}

static void draw_layout(FILE *file, const struct plan_report *report, enum redist_role role, int left)
{
    const struct redist_side *side = &report->sides[role];
    const struct bands rows = bands_of(report, side, 0), columns = bands_of(report, side, 1);
    const double height = PANEL * fmin(1, (double)rows.size / (double)rows.shown);
    const double width = PANEL * fmin(1, (double)columns.size / (double)columns.shown);
    for (int32_t i = 0; i <= (rows.shown - 1) / rows.size; i++) {
        for (int32_t j = 0; j <= (columns.shown - 1) / columns.size; j++) {
            const int32_t rank = i % rows.ranks * rows.rank_stride + j % columns.ranks * columns.rank_stride;
            const double w = fmin(width, PANEL - j * width), h = fmin(height, PANEL - i * height);
            fprintf(file, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" stroke=\"white\"",
                    left + j * width, TOP + i * height, w, h);
            put_colour(file, "fill", role, rank);
            fputs("/>\n", file);
            if (w >= 14 && h >= 14)
                fprintf(file, "<text x=\"%.1f\" y=\"%.1f\">%d</text>\n", left + j * width + w / 2,
                        TOP + i * height + h / 2 + 4, rank);
        }
    }
    fprintf(file, "<text x=\"%d\" y=\"%d\" font-size=\"16\">%d %s ranks</text>\n", left + PANEL / 2, TOP - 20,
            side->common.ranks, side->common.callee ? "callee" : "caller");
    fprintf(file, "<text x=\"%d\" y=\"%d\">rows 0 to %" PRId64, left + PANEL / 2, TOP + PANEL + 22,
            rows.shown - 1);
    if (report->dims > 1)
        fprintf(file, ", columns 0 to %" PRId64 "%s", columns.shown - 1,
                report->dims > 2 ? ", first plane" : "");
    fputs("</text>\n", file);
}

static double height_of(const struct redist_side *side, int32_t rank)
{
    return TOP + PANEL * (rank + 0.5) / side->common.ranks;
}

static void draw_traffic(FILE *file, const struct plan_report *report, int left)
{
    const struct redist_side *sides = report->sides;
    const int32_t pairs = sides[0].common.ranks * sides[1].common.ranks;
    const double radius = fmin(12, 0.45 * PANEL / fmax(sides[0].common.ranks, sides[1].common.ranks));
    int64_t most = 1;
    int32_t count = 0;
    for (int32_t pair = 0; pair < pairs; pair++) {
        most = report->traffic[pair] > most ? report->traffic[pair] : most;
        count += report->traffic[pair] > 0;
    }
    for (int32_t pair = 0, drawn = 0; pair < pairs && drawn < MOST_LINES; pair++) {
        if (!report->traffic[pair])
            continue;
        drawn++;
        fprintf(file,
                "<line x1=\"%d\" y1=\"%.1f\" x2=\"%d\" y2=\"%.1f\" stroke-width=\"%.2f\" opacity=\"0.8\"",
                left, height_of(&sides[0], pair / sides[1].common.ranks), left + PANEL - 2 * MARGIN,
                height_of(&sides[1], pair % sides[1].common.ranks),
                0.3 + radius * (double)report->traffic[pair] / (double)most);
        put_colour(file, "stroke", REDIST_GIVER, pair / sides[1].common.ranks);
        fprintf(file, "><title>%" PRId64 " elements</title></line>\n", report->traffic[pair]);
    }
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
        const int x = left + (role == REDIST_GIVER ? 0 : PANEL - 2 * MARGIN);
        for (int32_t rank = 0; rank < sides[role].common.ranks; rank++) {
            fprintf(file, "<circle cx=\"%d\" cy=\"%.1f\" r=\"%.1f\"", x, height_of(&sides[role], rank),
                    radius);
            put_colour(file, "fill", role, rank);
            fputs("/>\n", file);
            if (radius >= 8)
                fprintf(file, "<text x=\"%d\" y=\"%.1f\">%d</text>\n", x, height_of(&sides[role], rank) + 4,
                        rank);
        }
    }
    const int middle = left + PANEL / 2 - MARGIN;
    fprintf(file, "<text x=\"%d\" y=\"%d\" font-size=\"16\">%d pieces%s</text>\n", middle, TOP - 20, count,
            count > MOST_LINES ? ", not all drawn" : "");
    fprintf(file, "<text x=\"%d\" y=\"%d\">the widest line is %" PRId64 " elements</text>\n", middle,
            TOP + PANEL + 22, most);
}

bool plan_draw(const struct plan_report *report, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
            "font-size=\"12\" text-anchor=\"middle\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            3 * PANEL + 4 * MARGIN, TOP + PANEL + 40);
    draw_layout(file, report, REDIST_GIVER, MARGIN);
    draw_traffic(file, report, PANEL + 3 * MARGIN);
    draw_layout(file, report, REDIST_RECEIVER, 2 * PANEL + 3 * MARGIN);
    fputs("</svg>\n", file);
    const bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}
