/* Writes reports, and merges them. */
#include "prmi/planning/report.h"

#include <stdlib.h>
#include <sys/param.h>

#include "prmi/wire/messages.h"

bool prmi_report_start(struct prmi_report *report, size_t arguments)
{
    *report = (struct prmi_report){.tidings = {.fault_order = UINT64_MAX, .parts = UINT64_MAX}};
    report->surveys = arguments ? malloc(2 * arguments * sizeof *report->surveys) : NULL;
    report->arguments = report->surveys ? arguments : 0;
    for (size_t i = 0; i < 2 * report->arguments; i++)
        report->surveys[i].ranks = 0;
    return report->arguments == arguments;
}

void prmi_report_clear(struct prmi_report *report)
{
    sidl_buffer_free(&report->faults);
    free(report->surveys);
    prmi_report_start(report, 0);
}

struct sidl_buffer *prmi_report_fault(struct prmi_report *report, uint64_t order)
{
    if (order >= report->tidings.fault_order)
        return NULL;
    report->tidings.fault_order = order;
    sidl_buffer_free(&report->faults);
    return &report->faults;
}

void prmi_report_put(struct sidl_buffer *to, const struct prmi_report *report)
{
    sidl_put(to, &report->tidings, sizeof report->tidings);
    prmi_put_faults(to, &report->faults);
    for (size_t i = 0; i < 2 * report->arguments; i++)
        sidl_put_block(to, &report->surveys[i], report->surveys[i].ranks ? sizeof *report->surveys : 0);
}

bool prmi_report_add(struct prmi_report *report, struct sidl_reader from, int64_t records[])
{
    struct prmi_tidings *into = &report->tidings;
    struct prmi_tidings tidings;
    sidl_get(&from, &tidings, sizeof tidings);
    const struct sidl_reader faults = sidl_get_block(&from);
    struct sidl_buffer *first = prmi_report_fault(report, tidings.fault_order);
    if (first)
        sidl_put(first, faults.at, faults.left);
    into->largest = MAX(into->largest, tidings.largest);
    into->parts = MIN(into->parts, tidings.parts);
    into->other_parts = MAX(into->other_parts, tidings.other_parts);
    into->lacks_plan |= tidings.lacks_plan;
    for (size_t i = 0; i < 2 * report->arguments; i++) {
        struct sidl_reader bytes = sidl_get_block(&from);
        struct redist_survey survey;
        if (bytes.left == 0)
            continue;
        sidl_get(&bytes, &survey, sizeof survey);
        from.failed |= bytes.failed || survey.dims < 1 || survey.dims > REDIST_MAX_DIMS;
        records[i] = survey.records;
        if (!from.failed)
            redist_survey_merge(&report->surveys[i], &survey);
    }
    return !from.failed;
}
