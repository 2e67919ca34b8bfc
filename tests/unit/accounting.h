/* Reads saved sacct output and judges it, as `sjtop report --from` does. One sitting is open at a time. */
#ifndef SJTOP_TESTS_ACCOUNTING_H
#define SJTOP_TESTS_ACCOUNTING_H

#include "judge/groups/job_set.h"
#include "model/site.h"
#include "source/saved/sacct_saved.h"
#include "testing.h"
#include "util/str.h"

/* Most tests give rows of these. */
#define HEAD "JobID|JobName|State|AllocCPUS|NNodes|NTasks|Elapsed|Timelimit|TotalCPU|ReqMem|MaxRSS"
#define assert_near(actual, expected) \
    assert_in_range(llround((actual)*100), llround((expected)*100) - 1, llround((expected)*100) + 1)

static struct {
    bool open;
    struct config config;
    struct site site;
    struct job_store store;
    struct saved_outcome outcome;
    struct job_set set;
    struct job_facts facts;
    struct sizing sizing;
    struct buf text;
} sitting;

static inline int close_sitting(void **state)
{
    (void)state;
    job_set_free(&sitting.set);
    job_store_free(&sitting.store);
    saved_outcome_free(&sitting.outcome);
    buf_free(&sitting.text);
    if (sitting.open)
        config_free(&sitting.config);
    sitting.open = false;
    return 0;
}

static inline void job_set_again(void)
{
    job_set_free(&sitting.set);
    job_set_build(&sitting.set, &sitting.store, &sitting.site, &sitting.config, NULL);
}

static inline void read_in_pieces(const char *text, size_t piece)
{
    close_sitting(NULL);
    sitting.open = true;
    config_init(&sitting.config);
    struct saved_reader *reader = saved_reader_new(&sitting.store);
    for (size_t at = 0, len = strlen(text); at < len; at += piece)
        saved_reader_feed(reader, text + at, MIN_OF(piece, len - at));
    saved_reader_end(reader, &sitting.outcome);
    job_set_again();
}

static inline void read_text(const char *text)
{
    read_in_pieces(text, 1 << 16);
}

/* For input that must be read without complaint. */
static inline void given(const char *text)
{
    read_text(text);
    assert_null(sitting.outcome.refusal);
    assert_string_equal(sitting.outcome.problems.len ? sitting.outcome.problems.at[0] : "", "");
}

static inline const struct job *job_at(size_t index)
{
    assert_true(index < sitting.store.len);
    job_set_facts(&sitting.set, index, &sitting.facts);
    return sitting.facts.job;
}

static inline const struct efficiency *figures_at(size_t index)
{
    job_at(index);
    return &sitting.facts.figures;
}

/* Each code with a mark for its severity: "oom!! mem-low! time-low". */
static inline const char *spell(struct findings *findings)
{
    static const char *const marks[] = {"?", "", "!", "!!"};
    buf_truncate(&sitting.text, 0);
    VEC_EACH (finding, findings) {
        assert_true(finding->brief && *finding->brief && str_ends(finding->message, "."));
        buf_join(&sitting.text, " ", finding->code);
        buf_puts(&sitting.text, marks[finding->severity]);
    }
    findings_free(findings);
    return buf_str(&sitting.text);
}

static inline const char *found_at(size_t index)
{
    struct assessment assessment;
    job_at(index);
    job_set_assess(&sitting.set, index, &sitting.facts, &assessment);
    const char *codes = spell(&assessment.findings);
    assessment_free(&assessment);
    return codes;
}

/* SCRIPT may be NULL. */
static inline const char *advice_at(size_t index, const char *script)
{

    struct strings options = {0};
    struct job job = *job_at(index);
    struct job_facts facts = sitting.facts;
    job.script = script;
    facts.job = &job;
    job_set_size(&sitting.set, index, &facts, &sitting.sizing);
    sizing_options(&sitting.sizing, &options);
    buf_truncate(&sitting.text, 0);
    VEC_EACH (option, &options)
        buf_join(&sitting.text, " ", *option);
    strings_free(&options);
    return buf_str(&sitting.text);
}

static inline struct resources resources_of(const struct group *group)
{
    job_at(group->example);
    return group_resources(group, &sitting.facts, &sitting.site);
}

#endif
