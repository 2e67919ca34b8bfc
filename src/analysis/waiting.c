#include "analysis/waiting.h"

#include "analysis/verdict.h"
#include "source/saved/job_file.h"
#include "source/storage/storage_watch.h"
#include "util/intern.h"

enum { EXPLAIN_EVERY_S = 15 };

/* What is worth asking depends on the job's reason and the site's settings, and both may be new. */
static void ask(struct waiting *waiting, const struct source *source, const struct job *job)
{
    struct site_watch *facts = &waiting->facts;
    if (waiting->reason != job->reason) {
        intern_set(&waiting->reason, job->reason);
        enum reason_family family = reason_parse(job->reason).family;
        if (family == REASON_LIMIT || family == REASON_NODES)
            site_watch_refresh(facts, family == REASON_LIMIT ? SITE_LIMITS : SITE_RESERVATIONS);
        if (family != REASON_TURN)
            site_watch_refresh(facts, WATCH_QUEUE);
    }
    storage_watch_add_job(source->storage, job);
    bool goes_on = !facts->for_command || site_knows(source->site, SITE_CONFIG);
    site_watch_start(facts, source, goes_on ? why_site_parts(job, source->site) : SITE_BIT(SITE_CONFIG),
                     job->user);
    if (goes_on || site_watch_is_done(facts))
        site_watch_queue(facts, source, why_queue_info_parts(job, source->site), job);
}

static void add_findings(struct why *why, const struct source *source)
{
    struct verdict verdict;
    verdict_of_job(source, why->job, &verdict);
    VEC_EACH (finding, &verdict.assessment.findings)
        findings_add_copy(&why->findings, finding);
    verdict_free(&verdict);
}

bool waiting_update(struct waiting *waiting, const struct source *source, const struct job *job,
                    uint64_t revision)
{
    const struct job_file *file = source->job_file;
    if (job_phase(job) == PHASE_WAITING)
        ask(waiting, source, job);
    bool done = site_watch_is_done(&waiting->facts) && storage_watch_is_done(source->storage);
    int64_t now = file ? file->saved_at : clock_now();
    revision += source->site->revision + waiting->facts.revision;
    if ((done || !waiting->facts.for_command) &&
        (!waiting->why.job || revision != waiting->revision || job->detail != waiting->detail ||
         now - waiting->why.now >= EXPLAIN_EVERY_S)) {
        why_free(&waiting->why);
        why_explain(&waiting->why, job, source->site, file ? &file->queue_info : &waiting->facts.queue_info,
                    source->config, now);
        if (job_phase(job) == PHASE_WAITING)
            add_findings(&waiting->why, source);
        waiting->viewer = file ? file->user : source->slurm ? source->slurm->user : NULL;
        waiting->revision = revision;
        waiting->detail = job->detail;
    }
    return done;
}

void waiting_load(struct waiting *waiting, const struct source *source, const struct job *job)
{
    *waiting = (struct waiting){.facts.for_command = true};
    while (!waiting_update(waiting, source, job, 0))
        loop_step();
}

void waiting_refresh(struct waiting *waiting)
{
    static const unsigned parts[] = {SITE_LIMITS, SITE_QOS_RULES, SITE_NODES, SITE_RESERVATIONS, WATCH_QUEUE};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        site_watch_refresh(&waiting->facts, parts[i]);
}

void waiting_clear(struct waiting *waiting)
{
    why_free(&waiting->why);
    site_watch_stop(&waiting->facts);
    intern_release(waiting->reason);
}
