/* The reader of saved sacct output, and all that is worked out from what it read. */
#include "show/export/job_seff.h"
#include "show/pages/array_page.h"
#include "show/pages/job_page.h"
#include "source/saved/sacct_saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void report_on(const struct analysis *analysis, size_t index, struct page *page, FILE *out)
{
    const struct job_set *set = &analysis->set;
    struct job_facts facts;
    struct assessment assessment;
    struct sizing sizing;
    job_set_facts(set, index, &facts);
    job_set_assess(set, index, &facts, &assessment);
    job_set_size(set, index, &facts, &sizing);
    job_page_gauges(page, facts.job, &assessment);
    job_page_advice(page, &facts, &sizing);
    job_page_steps(page, facts.job);
    job_seff(out, facts.job);
    assessment_free(&assessment);
    const struct group *group = job_set_fold(set, index);
    if (group && group->last == index) {
        struct array_report whole;
        analysis_group(analysis, group, &whole);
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
    struct job_store store = {0};
    struct saved_outcome outcome;
    struct saved_reader *reader = saved_reader_new(&store);
    saved_reader_feed(reader, (const char *)data, size / 2);
    saved_reader_feed(reader, (const char *)data + size / 2, size - size / 2);
    saved_reader_end(reader, &outcome);
    struct analysis analysis = {.depth = DEPTH_ADVICE};
    struct page page;
    job_set_build(&analysis.set, &store, NULL, &config, NULL);
    page_init(&page, 80, 0, true);
    for (size_t i = 0; i < store.len; i++)
        report_on(&analysis, i, &page, nowhere);
    page_free(&page);
    job_set_free(&analysis.set);
    saved_outcome_free(&outcome);
    job_store_free(&store);
    return 0;
}
