/* Draws bands and boxes as rectangles. Masks and gaps, and rectangles that are too many, are sampled instead.
 */
#include "tools/plan/panel.h"

#include <inttypes.h>
#include <math.h>

#include "redistrib/part/support.h"

#define UNHELD "url(#unheld)"
#define MASKED "rgba(50,40,25,0.5)"
#define GAP "url(#gap)"

enum {
    COLOURS = 6,
    MOST_BANDS = 40,
    MOST_BOXES = MOST_BANDS * MOST_BANDS,
    FINE = 140,
    COARSE = 70,
    NOBODY = -1
};

struct panel {
    FILE *file;
    const struct plan_request *request;
    enum redist_role role;
    int left;
    int64_t shown[2]; /* the first rows and columns */
};

/* A value for each of some evenly spaced elements. */
struct samples {
    int count[2];
    int64_t index[2][FINE];
    int32_t value[FINE][FINE];
};

static int32_t colour_number(int32_t rank)
{
    return (rank % COLOURS + rank / COLOURS) % COLOURS;
}

const char *plan_colour(enum redist_role role, int32_t rank)
{
    static const char *const colours[2][COLOURS] = {
        {"#8ecae6", "#ffd166", "#b5e48c", "#cdb4db", "#f4a261", "#99e2d0"},
        {"#f4978e", "#a2b9f5", "#d4d977", "#7fd1b9", "#e8b4e0", "#d9b99b"}};
    return colours[role][colour_number(rank)];
}

void plan_draw_legend(FILE *file, int x, int y)
{
    static const char *const entries[][2] = {
        {UNHELD, "no rank has it"}, {MASKED, "masked"}, {GAP, "wanted, not offered"}};
    fputs("<defs>\n<pattern id=\"unheld\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">"
          "<path d=\"M0 0h6v6h-6z\" fill=\"#f2f2f2\"/><path d=\"M0 6L6 0\" stroke=\"#999\"/></pattern>\n"
          "<pattern id=\"gap\" width=\"4\" height=\"4\" patternUnits=\"userSpaceOnUse\">"
          "<path d=\"M0 0h4v4h-4z\" fill=\"white\" opacity=\"0.6\"/><circle cx=\"2\" cy=\"2\" r=\"0.7\" "
          "fill=\"#777\"/></pattern>\n</defs>\n",
          file);
    for (int i = 0, left = x - 190; i < 3; i++, left += i == 1 ? 140 : 105)
        fprintf(file,
                "<rect x=\"%d\" y=\"%d\" width=\"16\" height=\"16\" fill=\"%s\" stroke=\"#999\"/>\n"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"start\">%s</text>\n",
                left, y - 12, entries[i][0], left + 22, y, entries[i][1]);
}

static const struct plan_layout *layout_of(const struct panel *panel)
{
    return &panel->request->layouts[panel->role];
}

static bool is_in_first_plane(const struct plan_box *box)
{
    for (int32_t dim = 2; dim < REDIST_MAX_DIMS; dim++)
        if (box->lower[dim] > 0)
            return false;
    return true;
}

static int32_t rank_of_band(const struct plan_bands bands[2], int64_t row, int64_t column)
{
    return (int32_t)(row % bands[0].ranks * bands[0].apart + column % bands[1].ranks * bands[1].apart);
}

/* The first sample that is not before an index. */
static int sample_from(const struct samples *samples, int dim, int64_t index)
{
    int sample = 0;
    while (sample < samples->count[dim] && samples->index[dim][sample] < index)
        sample++;
    return sample;
}

/* Each value is a rank of that side which has the element, or NOBODY. */
static void sample_ranks(const struct panel *panel, enum redist_role role, int most, struct samples *samples)
{
    const struct plan_layout *layout = &panel->request->layouts[role];
    struct plan_bands bands[2] = {{1, 1, 1}, {1, 1, 1}};
    for (int dim = 0; dim < 2; dim++) {
        const int count = samples->count[dim] = (int)redist_min(panel->shown[dim], most);
        for (int i = 0; i < count; i++)
            samples->index[dim][i] = (int64_t)((i + 0.5) / count * (double)panel->shown[dim]);
        if (!layout->boxes)
            bands[dim] = plan_bands_of(&panel->request->shape, layout, dim);
    }
    for (int i = 0; i < samples->count[0]; i++)
        for (int j = 0; j < samples->count[1]; j++)
            samples->value[i][j] = layout->boxes ? NOBODY
                                                 : rank_of_band(bands, samples->index[0][i] / bands[0].size,
                                                                samples->index[1][j] / bands[1].size);
    for (size_t number = 0; layout->boxes && number < layout->box_count; number++) {
        const struct plan_box *box = &layout->boxes[number];
        const int bottom = is_in_first_plane(box) ? sample_from(samples, 0, box->upper[0] + 1) : 0;
        const int left = sample_from(samples, 1, box->lower[1]),
                  right = sample_from(samples, 1, box->upper[1] + 1);
        for (int i = sample_from(samples, 0, box->lower[0]); i < bottom; i++)
            for (int j = left; j < right; j++)
                samples->value[i][j] = box->rank;
    }
}

/* Paints the samples that have this value, as one path of runs. */
static void draw_samples(const struct panel *panel, const struct samples *samples, int32_t value,
                         const char *fill)
{
    const double width = (double)PLAN_PANEL / samples->count[1],
                 height = (double)PLAN_PANEL / samples->count[0];
    bool has_any = false;
    for (int i = 0; i < samples->count[0]; i++) {
        for (int j = 0; j < samples->count[1]; j++) {
            const int first = j;
            while (j < samples->count[1] && samples->value[i][j] == value)
                j++;
            if (j == first)
                continue;
            if (!has_any)
                fprintf(panel->file, "<path fill=\"%s\" shape-rendering=\"crispEdges\" d=\"", fill);
            has_any = true;
            const double x = panel->left + first * width, y = PLAN_TOP + i * height;
            fprintf(panel->file, "M%.4g %.4gH%.4gV%.4gH%.4gz", x, y, panel->left + j * width,
                    PLAN_TOP + (i + 1) * height, x);
        }
    }
    if (has_any)
        fputs("\"/>\n", panel->file);
}

static void draw_sampled_ranks(const struct panel *panel)
{
    struct samples samples;
    sample_ranks(panel, panel->role, COARSE, &samples);
    for (int i = 0; i < samples.count[0]; i++)
        for (int j = 0; j < samples.count[1]; j++)
            if (samples.value[i][j] != NOBODY)
                samples.value[i][j] = colour_number(samples.value[i][j]);
    for (int32_t colour = 0; colour < COLOURS; colour++)
        draw_samples(panel, &samples, colour, plan_colour(panel->role, colour));
}

/* Covers the elements that a rank has, but that do not move. */
static void draw_idle(const struct panel *panel)
{
    enum { OTHER, IS_MASKED, IS_GAP };
    struct samples own, givers;
    sample_ranks(panel, panel->role, FINE, &own);
    sample_ranks(panel, REDIST_GIVER, FINE, &givers);
    for (int i = 0; i < own.count[0]; i++) {
        for (int j = 0; j < own.count[1]; j++) {
            const int64_t element[REDIST_MAX_DIMS] = {own.index[0][i], own.index[1][j]};
            const bool is_offered = givers.value[i][j] != NOBODY &&
                                    !plan_is_masked(&panel->request->layouts[REDIST_GIVER], element);
            if (own.value[i][j] == NOBODY)
                own.value[i][j] = OTHER;
            else if (plan_is_masked(layout_of(panel), element))
                own.value[i][j] = IS_MASKED;
            else
                own.value[i][j] = is_offered ? OTHER : IS_GAP;
        }
    }
    draw_samples(panel, &own, IS_MASKED, MASKED);
    draw_samples(panel, &own, IS_GAP, GAP);
}

/* Its rectangle, or its rank's number if there is room for that. */
static void draw_box(const struct panel *panel, const struct plan_box *box, bool is_label)
{
    const double down = PLAN_PANEL / (double)panel->shown[0], across = PLAN_PANEL / (double)panel->shown[1];
    const double x = panel->left + (double)box->lower[1] * across,
                 y = PLAN_TOP + (double)box->lower[0] * down;
    const double width = (double)(box->upper[1] - box->lower[1] + 1) * across;
    const double height = (double)(box->upper[0] - box->lower[0] + 1) * down;
    if (!is_label)
        fprintf(panel->file, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"%s fill=\"%s\"/>\n",
                x, y, width, height, fmin(width, height) < 3 ? "" : " stroke=\"white\"",
                plan_colour(panel->role, box->rank));
    else if (height >= 14 && width >= 6 + 8 * snprintf(NULL, 0, "%d", box->rank))
        fprintf(panel->file, "<text x=\"%.1f\" y=\"%.1f\">%d</text>\n", x + width / 2, y + height / 2 + 4,
                box->rank);
}

/* Bands make boxes too. False if they are too many to draw. */
static bool draw_boxes(const struct panel *panel, bool are_labels)
{
    const struct plan_layout *layout = layout_of(panel);
    if (layout->boxes) {
        for (size_t i = 0; layout->box_count <= MOST_BOXES && i < layout->box_count; i++)
            if (is_in_first_plane(&layout->boxes[i]))
                draw_box(panel, &layout->boxes[i], are_labels);
        return layout->box_count <= MOST_BOXES;
    }
    const struct plan_bands bands[] = {plan_bands_of(&panel->request->shape, layout, 0),
                                       plan_bands_of(&panel->request->shape, layout, 1)};
    const int64_t rows = (panel->shown[0] - 1) / bands[0].size + 1,
                  columns = (panel->shown[1] - 1) / bands[1].size + 1;
    if (rows > MOST_BOXES / columns)
        return false;
    for (int64_t i = 0; i < rows * columns; i++) {
        const int64_t band[] = {i / columns, i % columns};
        struct plan_box box = {.rank = rank_of_band(bands, band[0], band[1])};
        for (int dim = 0; dim < 2; dim++) {
            box.lower[dim] = band[dim] * bands[dim].size;
            box.upper[dim] =
                box.lower[dim] + redist_min(bands[dim].size, panel->shown[dim] - box.lower[dim]) - 1;
        }
        draw_box(panel, &box, are_labels);
    }
    return true;
}

/* A regular plan repeats itself, so its first bands say it all. */
static int64_t count_shown(const struct panel *panel, int32_t dim)
{
    const struct plan_shape *shape = &panel->request->shape;
    const int64_t length = dim < shape->dims ? shape->length[dim] : 1;
    if (!plan_is_regular(panel->request))
        return length;
    const int64_t size = plan_bands_of(shape, layout_of(panel), dim).size;
    return (length - 1) / size < MOST_BANDS ? length : MOST_BANDS * size;
}

void plan_draw_panel(FILE *file, const struct plan_request *request, enum redist_role role, int left)
{
    struct panel panel = {file, request, role, .left = left};
    const struct redist_member *common = &layout_of(&panel)->common;
    for (int32_t dim = 0; dim < 2; dim++)
        panel.shown[dim] = count_shown(&panel, dim);
    if (layout_of(&panel)->boxes)
        fprintf(file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"" UNHELD "\"/>\n", left,
                PLAN_TOP, PLAN_PANEL, PLAN_PANEL);
    if (!draw_boxes(&panel, false))
        draw_sampled_ranks(&panel);
    draw_idle(&panel);
    draw_boxes(&panel, true);
    fprintf(file, "<text x=\"%d\" y=\"%d\" font-size=\"16\">%d %s rank%s</text>\n", left + PLAN_PANEL / 2,
            PLAN_TOP - 20, common->ranks, common->callee ? "callee" : "caller",
            common->ranks == 1 ? "" : "s");
    fprintf(file, "<text x=\"%d\" y=\"%d\">rows 0 to %" PRId64, left + PLAN_PANEL / 2,
            PLAN_TOP + PLAN_PANEL + 22, panel.shown[0] - 1);
    if (common->dims > 1)
        fprintf(file, ", columns 0 to %" PRId64 "%s", panel.shown[1] - 1,
                common->dims > 2 ? ", first plane" : "");
    fputs("</text>\n", file);
}
