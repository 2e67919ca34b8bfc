#include "judge/usage/savings.h"

#include <math.h>
#include <string.h>

#include "judge/findings/assess.h"
#include "judge/groups/job_name.h"
#include "judge/sizing/sizing.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/str.h"

enum { MAX_NAMES = 5000, MAX_REQUESTS = 8, MAX_SIZED_NAMES = 200, MIN_SAVED_PCT = 5 };

/* The completed runs of a name that asked for the same. */
struct like_runs {
    struct job *latest;
    int64_t jobs;
    double billing_s;
};

struct waste {
    int64_t jobs, latest_end;
    double billing_s;
    const char *latest; /* its id, interned */
};

struct named_jobs {
    char *key, *user, *stem;
    double billing_s;
    struct peak_use peak;
    VEC(struct like_runs) requests;
    struct waste wastes[SAVING_KINDS];
    struct shape asked, enough; /* of the request that would save most */
};

static void named_jobs_free(struct named_jobs *named)
{
    VEC_EACH (runs, &named->requests)
        job_free(runs->latest);
    for (size_t i = 0; i < SAVING_KINDS; i++)
        intern_release(named->wastes[i].latest);
    VEC_FREE(&named->requests);
    free(named->key);
    free(named->user);
    free(named->stem);
    free(named);
}

static int by_bill(const void *a, const void *b)
{
    const struct named_jobs *first = *(struct named_jobs *const *)a;
    const struct named_jobs *second = *(struct named_jobs *const *)b;
    int order = COMPARE(second->billing_s, first->billing_s);
    return order ? order : strcmp(first->key, second->key);
}

static void keep_dearest(struct savings *savings, size_t count)
{
    VEC_SORT(&savings->names, by_bill);
    while (savings->names.len > count) {
        struct named_jobs *named = savings->names.at[--savings->names.len];
        map_remove(&savings->by_key, named->key);
        named_jobs_free(named);
    }
}

static struct named_jobs *named_for(struct savings *savings, const struct job *job)
{
    struct buf key = {0};
    job_name_key(job, MATCH_STEM, &key);
    struct named_jobs *named = map_get(&savings->by_key, key.data);
    if (named) {
        buf_free(&key);
        return named;
    }
    if (savings->names.len >= MAX_NAMES)
        keep_dearest(savings, MAX_NAMES / 2);
    named = xcalloc(1, sizeof *named);
    char stem[STEM_SIZE];
    job_name_stem(job->name, stem);
    named->key = buf_take(&key);
    named->user = xstrdup(str_or(job->user, "-"));
    named->stem = xstrdup(stem);
    VEC_PUSH(&savings->names, named);
    map_put(&savings->by_key, named->key, named);
    return named;
}

static void add_waste(struct waste *waste, const struct job *job, double billing_s)
{
    waste->jobs++;
    waste->billing_s += billing_s;
    if (!waste->latest || job->end > waste->latest_end) {
        waste->latest_end = job->end;
        intern_set(&waste->latest, job->id);
    }
}

static bool ask_the_same(const struct job *a, const struct job *b)
{
    return a->cpus == b->cpus && a->mem_alloc_bytes == b->mem_alloc_bytes && a->gpus == b->gpus &&
           a->node_count == b->node_count && a->partition == b->partition;
}

/* Returns the job that is no longer needed, or NULL. */
static struct job *add_run(struct named_jobs *named, struct job *job, double billing_s)
{
    VEC_EACH (runs, &named->requests) {
        struct job *latest = runs->latest;
        if (!ask_the_same(latest, job))
            continue;
        runs->jobs++;
        runs->billing_s += billing_s;
        runs->latest = job->end > latest->end ? job : latest;
        return runs->latest == job ? latest : job;
    }
    if (named->requests.len >= MAX_REQUESTS)
        return job;
    VEC_PUSH(&named->requests, ((struct like_runs){job, 1, billing_s}));
    return NULL;
}

void savings_add(struct savings *savings, struct job *job, const struct job_facts *facts,
                 const struct usage_sums *part)
{
    /* A notebook is meant to idle, and to run into its limit. */
    if (part->billing_s > 0 && job_phase(job) == PHASE_ENDED && !facts->figures.stale &&
        !facts->context.idles_on_purpose) {
        struct named_jobs *named = named_for(savings, job);
        bool gpus_idle =
            MAX_OF(facts->verdicts[RULE_gpu_idle], facts->verdicts[RULE_gpu_low]) >= SEVERITY_WARNING;
        named->billing_s += part->billing_s;
        peak_use_add_run(&named->peak, facts);
        if (part->failed_jobs)
            add_waste(&named->wastes[SAVING_FAILURES], job, part->billing_s);
        else if (gpus_idle && facts->figures.gpu_pct < 100)
            add_waste(&named->wastes[SAVING_GPUS], job, part->billing_s * (1 - facts->figures.gpu_pct / 100));
        else if (facts->figures.basis == BASIS_FINAL &&
                 (double)job->elapsed_s >= facts->config->findings_min_runtime)
            job = add_run(named, job, part->billing_s);
    }
    job_free(job);
}

/* By the rules of `sjtop advise`, so that the request suits every run of the name. */
static void size_requests(struct named_jobs *named, const struct site *site, const struct config *config)
{
    struct waste *waste = &named->wastes[SAVING_REQUEST];
    double most = 0;
    VEC_EACH (runs, &named->requests) {
        const struct job *job = runs->latest;
        struct job_facts facts;
        struct peak_use peak = {0};
        struct submission submission;
        struct sizing sizing;
        job_facts_of(job, site, config, &facts);
        peak_use_add_run(&peak, &facts);
        peak_use_cover(&peak, &named->peak);
        submission_of(job, NULL, &submission);
        sizing_of(&facts, &peak, &submission, site, &sizing);
        double pct = isnan(sizing.saved_bill_pct) ? 100 - percent_of(sizing.after.cpus, job->cpus)
                                                  : sizing.saved_bill_pct;
        if (!sizing_changes(&sizing) || !(pct >= MIN_SAVED_PCT))
            continue;
        double saved = runs->billing_s * pct / 100;
        waste->jobs += runs->jobs;
        waste->billing_s += saved;
        if (saved > most) {
            most = saved;
            intern_set(&waste->latest, job->id);
            named->asked = (struct shape){job->node_count, job->cpus, job->mem_alloc_bytes, job->limit_s};
            named->enough = sizing.after;
        }
    }
}

static char *describe(const struct named_jobs *named, const struct saving *saving)
{
    struct buf text = {0};
    unsigned long many = (unsigned long)saving->jobs;
    struct label count = format_count(saving->jobs);
    const struct shape *asked = &named->asked;
    const struct shape *enough = &named->enough;
    if (saving->kind == SAVING_FAILURES) {
        buf_printf(&text,
                   ngettext("%s job of %s named \"%s\" failed or ran out of time.",
                            "%s jobs of %s named \"%s\" failed or ran out of time.", many),
                   count.text, saving->user, saving->name);
        buf_say(&text, _("sjtop why %s looks for the cause."), saving->job);
    } else if (saving->kind == SAVING_GPUS) {
        buf_printf(&text,
                   ngettext("%s job of %s named \"%s\" left its GPUs mostly idle.",
                            "%s jobs of %s named \"%s\" left their GPUs mostly idle.", many),
                   count.text, saving->user, saving->name);
        buf_say(&text, _("sjtop report %s has the figures."), saving->job);
    } else {
        buf_printf(&text,
                   ngettext("%s job of %s named \"%s\" reserved more than it used.",
                            "%s jobs of %s named \"%s\" reserved more than they used.", many),
                   count.text, saving->user, saving->name);
        if (enough->cpus < asked->cpus)
            buf_say(&text,
                    ngettext("%d CPU would do in place of %d.", "%d CPUs would do in place of %d.",
                             (unsigned long)enough->cpus),
                    enough->cpus, asked->cpus);
        if (enough->mem_bytes > 0 && enough->mem_bytes <= asked->mem_bytes / 4 * 3)
            buf_say(&text, _("%s of memory would do in place of %s."), format_size(enough->mem_bytes).text,
                    format_size(asked->mem_bytes).text);
        buf_say(&text, _("sjtop advise %s gives the change."), saving->job);
    }
    return buf_take(&text);
}

static void take_best(struct savings *savings)
{
    struct named_jobs *named = NULL;
    struct waste *best = NULL;
    VEC_EACH (each, &savings->names)
        for (struct waste *waste = (*each)->wastes; waste < (*each)->wastes + SAVING_KINDS; waste++)
            if (waste->billing_s > (best ? best->billing_s : 0)) {
                best = waste;
                named = *each;
            }
    if (!best || (savings->best.len && best->billing_s < savings->best.at[0].billing_s / 100))
        return;
    struct saving saving = {.kind = (enum saving_kind)(best - named->wastes),
                            .user = xstrdup(named->user),
                            .name = xstrdup(named->stem),
                            .job = xstrdup(best->latest),
                            .jobs = best->jobs,
                            .billing_s = best->billing_s};
    saving.message = describe(named, &saving);
    VEC_PUSH(&savings->best, saving);
    best->billing_s = 0;
}

void savings_end(struct savings *savings, const struct site *site, const struct config *config)
{
    VEC_SORT(&savings->names, by_bill);
    for (size_t i = 0; i < MIN_OF(savings->names.len, (size_t)MAX_SIZED_NAMES); i++)
        size_requests(savings->names.at[i], site, config);
    for (size_t i = 0; i < SAVINGS_SHOWN; i++)
        take_best(savings);
    keep_dearest(savings, 0);
}

void savings_free(struct savings *savings)
{
    keep_dearest(savings, 0);
    VEC_EACH (saving, &savings->best) {
        free(saving->user);
        free(saving->name);
        free(saving->job);
        free(saving->message);
    }
    VEC_FREE(&savings->best);
    VEC_FREE(&savings->names);
    map_free(&savings->by_key);
}

const char *saving_kind_name(enum saving_kind kind)
{
    static const char *const names[SAVING_KINDS] = {"smaller-request", "idle-gpus", "failures"};
    return names[kind];
}
