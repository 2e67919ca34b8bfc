/* The reader of saved sacct output, and all that is worked out from what it read. */
#include "show/export/job_seff.h"
#include "show/pages/array_page.h"
#include "show/pages/job_page.h"
#include "source/saved/sacct_saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void report_on(const struct survey *survey, size_t index, struct page *page, FILE *out)
{
    struct trial trial;
    struct assessment assessment;
    struct sizing sizing;
    survey_trial(survey, index, &trial);
    survey_assess(survey, index, &trial, &assessment);
    survey_size(survey, index, &trial, NULL, &sizing);
    job_page_gauges(page, trial.job, &assessment);
    job_page_advice(page, &trial, &sizing);
    job_page_steps(page, trial.job);
    job_seff(out, trial.job);
    assessment_free(&assessment);
    const struct group *group = survey_fold(survey, index);
    if (group && group->last == index) {
        struct array_report whole;
        array_report_of(survey, group, &whole);
        array_page(page, &whole);
        array_report_free(&whole);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct config config;
    static FILE *nowhere;
    if (!nowhere) {
        config_init(&config);
        nowhere = fopen("/dev/null", "we");
    }
    struct ledger ledger = {0};
    struct saved_outcome outcome;
    struct saved_reader *reader = saved_reader_new(&ledger);
    saved_reader_feed(reader, (const char *)data, size / 2);
    saved_reader_feed(reader, (const char *)data + size / 2, size - size / 2);
    saved_reader_end(reader, &outcome);
    struct survey survey;
    struct page page;
    survey_build(&survey, &ledger, NULL, &config, NULL);
    page_init(&page, 80, 0, true);
    for (size_t i = 0; i < ledger.len; i++)
        report_on(&survey, i, &page, nowhere);
    page_free(&page);
    survey_free(&survey);
    saved_outcome_free(&outcome);
    ledger_free(&ledger);
    return 0;
}
