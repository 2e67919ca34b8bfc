/* A job file, from its lines to all that is said of it. Checksums are added here, or nothing would get past
 * them. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/saved_job.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "show/pages/why_page.h"
#include "wire/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_checksums(struct buf *text, const char *lines)
{
    int64_t count = 1;
    buf_puts(text, JOB_FILE_HEADING "1\n");
    for (size_t len = 0; *lines; lines += len + (lines[len] == '\n'), count++) {
        size_t start = text->len;
        len = strcspn(lines, "\n");
        buf_printf(text, "@sjtop %.*s", (int)len, lines);
        line_end(text, start);
    }
    line_end(text, line_begin(text, format_count(count).text, 'z'));
}

static void say_all(const struct saved_job *saved, struct source *source)
{
    struct analysis *analysis = analysis_new(source, &(struct job_filter){0}, DEPTH_ADVICE);
    analysis_wait(analysis);
    for (size_t i = 0; i < analysis->asked_len; i++) {
        struct verdict verdict;
        struct why why;
        struct page page;
        page_init(&page, 80, 0, false);
        analysis_verdict(analysis, i, &verdict);
        answer_page(&page, &verdict, &(struct answer_options){.max_words = ANSWER_WORDS, .with_info = true});
        job_page_progress(&page, verdict.facts.job, 0);
        job_page_gauges(&page, verdict.facts.job, &verdict.assessment);
        job_page_advice(&page, &verdict.facts, &verdict.sizing);
        job_page_steps(&page, verdict.facts.job);
        why_explain(&why, verdict.facts.job, source->site, &saved->file.queue_info, &saved->config,
                    saved->file.saved_at);
        if (job_phase(why.job) == PHASE_WAITING)
            why_page(&page, &why, saved->file.user);
        why_free(&why);
        verdict_free(&verdict);
        page_free(&page);
    }
    analysis_free(analysis);
}

/* What is written is read again, whatever the script holds. */
static void write_as_script(const struct buf *script)
{
    struct job_file file = {.asked_len = 1};
    struct job_file again;
    struct buf text = {0};
    buf_add(&job_file_add(&file, job_new("1"))->submitted_script, buf_str(script), script->len);
    job_file_write(&text, &file);
    if (job_file_read(&again, &text) ||
        job_saved_files(again.jobs.at[0])->submitted_script.len != script->len)
        abort();
    job_file_free(&again);
    job_file_free(&file);
    buf_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf lines = {0};
    struct buf text = {0};
    struct config config;
    struct saved_job saved;
    config_init(&config);
    buf_add(&lines, data, size);
    write_as_script(&lines);
    add_checksums(&text, buf_str(&lines));
    if (!saved_job_open(&saved, &text, &config))
        say_all(&saved, saved.source);
    saved_job_close(&saved);
    config_free(&config);
    buf_free(&text);
    buf_free(&lines);
    return 0;
}
