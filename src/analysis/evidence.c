#include "analysis/evidence.h"

#include "judge/findings/assess.h"
#include "judge/groups/job_name.h"
#include "source/slurm/sacct.h"
#include "source/slurm/stored.h"
#include "util/child.h"
#include "util/loop.h"
#include "util/str.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_PATIENCE_MS = 5000 };

bool evidence_matters(const struct job_facts *facts)
{
    if (job_phase(facts->job) != PHASE_ENDED || !facts->job->accounted)
        return false;
    struct peak_use peak = {0};
    struct submission submission;
    struct sizing sizing;
    peak_use_add_run(&peak, facts);
    submission_of(facts->job, NULL, &submission);
    sizing_of(facts, &peak, &submission, NULL, &sizing);
    return sizing_changes(&sizing) || facts->verdicts[RULE_cpu_low] || facts->verdicts[RULE_mem_low] ||
           facts->verdicts[RULE_timeout] || facts->verdicts[RULE_hyperthreads];
}

static void check_done(struct evidence *evidence)
{
    evidence->done =
        !evidence->array.query && !evidence->recent.query && !evidence->detail && !evidence->reader;
    if (evidence->done)
        submission_of(evidence->job, evidence->script, &evidence->submission);
}

/* The job itself is left out, since the caller's record of it may hold what a recording saw. */
static void take_run(void *context, struct job *job)
{
    struct kin *kin = context;
    const struct job *own = kin->evidence->job;
    char stem[STEM_SIZE];
    char own_stem[STEM_SIZE];
    bool alike = job->key.base == own->key.base;
    if (kin == &kin->evidence->recent && job_name_stem(own->name, own_stem))
        alike = job_name_stem(job->name, stem) && str_eq(stem, own_stem);
    else if (kin == &kin->evidence->recent)
        alike = job->name == own->name &&
                (job_name_kind(own->name) == NAME_OWN || job->work_dir == own->work_dir);
    if (own->key.kind == ID_HET)
        alike &= job->key.kind == ID_HET && job->key.index == own->key.index;
    if (alike && (job->id != own->id || job->start != own->start)) {
        struct job_facts facts;
        job->ran_again = job->state == STATE_REQUEUED || job->state == STATE_RESIZING;
        job_facts_of(job, NULL, kin->evidence->config, &facts);
        peak_use_add_run(&kin->peak, &facts);
    }
    job_free(job);
}

static void runs_done(void *context, const struct query_result *result)
{
    struct kin *kin = context;
    kin->query = NULL;
    if (result->message && !kin->evidence->error)
        kin->evidence->error = xstrdup(result->message);
    check_done(kin->evidence);
}

static void ask_runs(struct evidence *evidence, struct slurm *slurm)
{
    const struct job *job = evidence->job;
    evidence->array.evidence = evidence->recent.evidence = evidence;
    struct label base = format_count(job->key.base);
    if (job->key.kind == ID_TASK)
        evidence->array.query =
            sacct_jobs(slurm, &(struct job_filter){.ids = base.text}, take_run, runs_done, &evidence->array);
    char stem[STEM_SIZE];
    struct job_filter filter = {.user = job->user};
    if (job_name_stem(job->name, stem) && job->end > 0) {
        filter.since = job->end - job->elapsed_s - DAY;
        filter.until = job->end + DAY;
    } else if (job_name_kind(job->name) != NAME_GENERIC && evidence->config->advice_recent > 0) {
        filter.since = clock_now() - (int64_t)evidence->config->advice_recent;
        /* sacct reads these as separators. */
        filter.name = strpbrk(job->name, ",\"'\\") ? NULL : job->name;
    }
    if (filter.since > 0 && job->user)
        evidence->recent.query = sacct_jobs(slurm, &filter, take_run, runs_done, &evidence->recent);
}

/* In the child. */
static int write_script(void *context)
{
    const struct evidence *evidence = context;
    struct stat facts;
    struct buf text = {0};
    bool read = stat(evidence->script_path, &facts) == 0 && S_ISREG(facts.st_mode) &&
                buf_read_file(&text, evidence->script_path, EVIDENCE_LONGEST_SCRIPT) == 0;
    bool written = read && dprintf(STDOUT_FILENO, "%s", buf_str(&text)) >= 0;
    buf_free(&text);
    return !written;
}

static void take_text(void *context, const char *bytes, size_t len)
{
    buf_add(&((struct evidence *)context)->text, bytes, len);
}

static void script_done(void *context, const struct child_result *result)
{
    struct evidence *evidence = context;
    evidence->reader = NULL;
    if (result->status == 0 && str_starts(buf_str(&evidence->text), "#!"))
        evidence->script = buf_take(&evidence->text);
    check_done(evidence);
}

static void read_script(struct evidence *evidence)
{
    /* Another user chooses the path, and must not have it read with the caller's rights. */
    evidence->script_path =
        evidence->script || !evidence->is_own ? NULL : submission_script_path(evidence->job);
    if (evidence->script_path)
        evidence->reader = child_start(&(struct child_spec){.run = write_script,
                                                            .deadline_ms = READ_PATIENCE_MS,
                                                            .on_output = take_text,
                                                            .on_exit = script_done,
                                                            .context = evidence});
}

static void detail_done(void *context, const struct query_result *result)
{
    (void)result;
    struct evidence *evidence = context;
    evidence->detail = NULL;
    read_script(evidence);
    check_done(evidence);
}

void evidence_gather(struct evidence *evidence, struct slurm *slurm, const struct config *config,
                     const struct job *job, const char *script)
{
    *evidence =
        (struct evidence){.job = job_copy(job), .config = config, .script = script ? xstrdup(script) : NULL};
    evidence->is_own = str_eq(job->user, slurm->user);
    ask_runs(evidence, slurm);
    evidence->detail = stored_detail(slurm, evidence->job, detail_done, evidence);
}

void evidence_size(const struct evidence *evidence, const struct job_facts *facts,
                   const struct peak_use *tasks, const struct site *site, struct sizing *out)
{
    struct peak_use peak = evidence->array.peak;
    struct job_facts own;
    job_facts_of(evidence->job, site, evidence->config, &own);
    peak_use_add_run(&peak, str_eq(facts->job->id, evidence->job->id) ? facts : &own);
    if (tasks) {
        peak_use_cover(&peak, tasks);
        peak.unfinished += tasks->unfinished;
    }
    struct peak_use recent = evidence->recent.peak;
    recent.runs++;
    peak_use_cover(&peak, &recent);
    peak.unfinished += evidence->error != NULL;
    sizing_of(facts, &peak, &evidence->submission, site, out);
}

void evidence_close(struct evidence *evidence)
{
    query_cancel(evidence->array.query);
    query_cancel(evidence->recent.query);
    query_cancel(evidence->detail);
    child_abandon(evidence->reader);
    buf_free(&evidence->text);
    job_free(evidence->job);
    free(evidence->script);
    free(evidence->script_path);
    free(evidence->error);
    *evidence = (struct evidence){0};
}
