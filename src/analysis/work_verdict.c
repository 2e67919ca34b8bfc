#include "analysis/work_verdict.h"

#include "judge/resubmit/dependencies.h"
#include "judge/work/work.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include <string.h>

enum { MAX_RULES = 500 };

static bool is_unfinished(const struct job *job)
{
    return job_phase(job) == PHASE_RUNNING || job_phase(job) == PHASE_WAITING;
}

static int rank_of(const struct job *job, enum severity severity)
{
    return 1 + 4 * (severity >= SEVERITY_WARNING ? (int)severity : 0) + 2 * job->work.leads +
           (job_phase(job) == PHASE_RUNNING);
}

bool work_row_add(struct work_row *row, const struct job *job, const struct row_verdict *verdict)
{
    struct work_end end = {job->name, job->work.position};
    row->first = !row->lead || end.position < row->first.position ? end : row->first;
    row->last = end.position > row->last.position ? end : row->last;
    row->driver_name = job->work.is_driver ? job->name : row->driver_name;
    row->has_unfinished |= is_unfinished(job);
    row->longest_s = MAX_OF(row->longest_s, job->elapsed_s);
    row->core_s += job->cpus > 0 && job->elapsed_s > 0 ? (double)job->cpus * (double)job->elapsed_s : 0;
    if (rank_of(job, verdict->severity) <= row->rank)
        return false;
    row->rank = rank_of(job, verdict->severity);
    job_free(row->lead);
    free(row->verdict.note);
    row->lead = job_copy(job);
    row->verdict = *verdict;
    row->verdict.note = verdict->note ? xstrdup(verdict->note) : NULL;
    return true;
}

static char *retry_note(const struct work_row *row, const char *trouble)
{
    static const char *const done[] = {N_("done, on the second try"), N_("done, on the third try"),
                                       N_("done, on the fourth try"), N_("done, on the fifth try")};
    int try = row->lead->work.position;
    if (trouble)
        return xasprintf(_("try %d: %s"), try, trouble);
    if (row->lead->state != STATE_COMPLETED || row->has_unfinished)
        return xasprintf(_("try %d"), try);
    return (size_t)try - 2 < COUNT_OF(done) ? xstrdup(_(done[try - 2]))
                                            : xasprintf(_("done, on try %d"), try);
}

static char *chain_note(const struct work_row *row, const char *trouble, int64_t now)
{
    const struct work_place *work = &row->lead->work;
    unsigned long later = (unsigned long)(work->count - work->position);
    if (trouble && job_phase(row->lead) == PHASE_WAITING)
        return xasprintf(_("link %d will never start"), work->position);
    if (trouble || work->count == 1)
        return trouble ? xstrdup(trouble) : NULL;
    if (row->lead->state == STATE_COMPLETED && !row->has_unfinished)
        return work->is_partial ? xstrdup(_("chain done")) : xasprintf(_("done, at link %d"), work->position);
    struct buf note = {0};
    if (work->is_partial)
        buf_printf(&note, ngettext("%lu link to go", "%lu links to go", later), later);
    else
        buf_printf(&note, _("link %d of %d"), work->position, work->count);
    if (work->ends_at > now)
        buf_printf(&note, _(", ends ~%s"), format_time_soon(work->ends_at, now).text);
    else if (work->done_pct)
        buf_printf(&note, _(", %d%% done"), work->done_pct);
    return buf_take(&note);
}

static char *pipeline_note(const struct work_row *row, const char *trouble)
{
    const struct job *job = row->lead;
    if (trouble)
        return xasprintf("%s: %s", str_or(job->name, "-"), trouble);
    if (job->state == STATE_COMPLETED && !row->has_unfinished && job->work.position == job->work.count)
        return xasprintf(_("all %d stages done"), job->work.count);
    return xasprintf(_("stage %d of %d: %s"), job->work.position, job->work.count, str_or(job->name, "-"));
}

static char *workflow_note(const struct work_row *row, const char *trouble)
{
    char *rule = trouble ? work_rule_of(row->lead) : NULL;
    char *note = rule ? xasprintf("%s: %s", rule, trouble) : trouble ? xstrdup(trouble) : NULL;
    free(rule);
    return note;
}

/* Takes NOTE, which may be NULL. In "merge: no Python package 'kelp'" the last word says the most. */
static char *fitted_note(char *note)
{
    int width = i18n_limit(MAX_NOTE_WIDTH);
    char *first = note && str_ends(note, "'") ? strstr(note, ": ") : NULL;
    char *second = first ? strchr(first + 2, ' ') : NULL;
    for (char *third; second && text_width(note) > width && (third = strchr(second + 1, ' '));)
        memmove(second, third, strlen(third) + 1);
    char *cut = note ? text_cut(note, width) : NULL;
    free(note);
    return cut;
}

void work_row_finish(struct work_row *row, int64_t now)
{
    static const char *const engines[] = {"-", "nextflow", "snakemake", "cromwell"};
    const struct job *job = row->lead;
    char *own = row->verdict.note;
    const char *trouble =
        row->verdict.severity >= SEVERITY_WARNING ? str_or(own, _("will never start")) : NULL;
    row->id = job->work.kind >= WORK_PIPELINE ? job->work.id : job->key.base;
    if (job->work.kind == WORK_WORKFLOW)
        row->name = xstrdup(str_or(row->driver_name, engines[job_name_engine(job->name)]));
    else if (job->work.kind == WORK_PIPELINE && row->first.name != row->last.name)
        row->name = xasprintf("%s>%s", str_or(row->first.name, "-"), str_or(row->last.name, "-"));
    else
        row->name = xstrdup(str_or(job->name, "-"));
    row->verdict.note = job->work.kind == WORK_RETRY      ? retry_note(row, trouble)
                        : job->work.kind == WORK_CHAIN    ? chain_note(row, trouble, now)
                        : job->work.kind == WORK_PIPELINE ? pipeline_note(row, trouble)
                                                          : workflow_note(row, trouble);
    row->verdict.note = fitted_note(row->verdict.note);
    row->verdict.severity = trouble ? row->verdict.severity : SEVERITY_NONE;
    free(own);
}

void work_row_free(struct work_row *row)
{
    job_free(row->lead);
    free(row->verdict.note);
    free(row->name);
    *row = (struct work_row){0};
}

void work_row_in_set(const struct job_set *set, size_t index, int64_t now, struct work_row *out)
{
    struct numbers members = {0};
    *out = (struct work_row){0};
    job_set_work_members(set, index, &members);
    VEC_EACH (member, &members) {
        struct job_facts facts;
        job_set_facts(set, *member, &facts);
        struct row_verdict verdict = row_verdict_in_set(set, *member, &facts);
        work_row_add(out, job_set_get(set, *member), &verdict);
        free(verdict.note);
    }
    VEC_FREE(&members);
    work_row_finish(out, now);
}

static struct row_verdict own_row_of(const struct source *source, const struct job *job, enum ending *ending)
{
    struct verdict verdict;
    verdict_of_job(source, job, &verdict);
    struct row_verdict row = row_verdict_of(&verdict);
    *ending = verdict.facts.ending;
    verdict_free(&verdict);
    if (job_phase(job) == PHASE_WAITING && str_eq(job->reason, "DependencyNeverSatisfied"))
        row.severity = SEVERITY_WARNING;
    return row;
}

static void add_to_part(const struct source *source, struct work_report *report, struct work_part *part,
                        struct job *job)
{
    enum ending ending;
    struct row_verdict verdict = own_row_of(source, job, &ending);
    work_row_add(&report->row, job, &verdict);
    jobs_add(&part->jobs, job);
    int64_t *count = job_phase(job) == PHASE_RUNNING             ? &part->running
                     : job_phase(job) == PHASE_WAITING           ? &part->waiting
                     : job->work.superseded_by || job->ran_again ? &part->retried
                     : ending == ENDING_DONE                     ? &part->done
                                                                 : &part->failed;
    *count += job_id_count(job->id);
    if (!part->lead || part->lead->ran_again ||
        rank_of(job, verdict.severity) > rank_of(part->lead, part->verdict.severity)) {
        part->lead = job;
        free(part->verdict.note);
        part->verdict = verdict;
    } else {
        free(verdict.note);
    }
}

static struct work_part *part_for(struct work_report *report, const struct job *job)
{
    bool by_rule = job->work.kind == WORK_WORKFLOW && !job->work.is_driver;
    char *name = by_rule ? work_rule_of(job) : NULL;
    name = name ? name : xstrdup(by_rule ? "-" : str_or(job->name, "-"));
    for (size_t i = report->parts.len; i-- > 0;) {
        struct work_part *part = &report->parts.at[i];
        if (by_rule
                ? !part->lead->work.is_driver && (str_eq(part->name, name) || report->parts.len > MAX_RULES)
                : part->lead->key.base == job->key.base) {
            free(name);
            return part;
        }
        if (!by_rule)
            break;
    }
    struct work_part *part = VEC_ADD(&report->parts);
    *part = (struct work_part){.name = name, .advice = {UNKNOWN, UNKNOWN, UNKNOWN, 0}};
    return part;
}

static void size_rule(const struct source *source, struct work_part *part)
{
    struct group group = {.kind = GROUP_NAME};
    struct job_facts facts;
    for (uint32_t i = 0; i < part->jobs.len; i++) {
        verdict_facts(source, part->jobs.at[i], &facts);
        peak_use_add_run(&group.peak, &facts);
        group_add(&group, i, &facts);
    }
    verdict_facts(source, part->jobs.at[group.example], &facts);
    part->given = group.example_shape;
    part->used_s = group.peak.runs ? group.peak.elapsed_s : UNKNOWN;
    part->used_bytes = group.peak.mem_bytes > 0 ? group.peak.mem_bytes : UNKNOWN;
    part->used_cpus = group.peak.cores > 0 ? group.peak.cores : NAN;
    if (!part->lead->work.is_driver && !str_eq(part->name, "-"))
        part->advice = group_resources(&group, &facts, source->site);
    int64_t *const advised[] = {&part->advice.cpus, &part->advice.mem_bytes, &part->advice.limit_s};
    const int64_t given[] = {part->given.cpus, part->given.mem_bytes, part->given.limit_s};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        *advised[i] = *advised[i] == given[i] ? UNKNOWN : *advised[i];
    group_clear(&group);
}

static void name_awaited(const struct work_report *report, struct work_part *part)
{
    struct strings ids = {0};
    const struct work_part *first_try = part;
    while (first_try > report->parts.at && first_try[-1].lead->work.position == part->lead->work.position)
        first_try--;
    char *list = work_dependency_of(first_try->lead);
    dependencies_ids(list, &ids);
    VEC_EACH (id, &ids) {
        int64_t base = parse_count(*id);
        VEC_EACH (other, &report->parts)
            if (other->lead->key.base == base)
                strings_add(&part->awaited, other->name);
    }
    strings_free(&ids);
    free(list);
}

static int by_position(const void *a, const void *b)
{
    const struct job *one = *(struct job *const *)a;
    const struct job *other = *(struct job *const *)b;
    int order = COMPARE(one->work.position, other->work.position);
    order = order ? order : job_id_compare(&one->key, &other->key);
    return order ? order : COMPARE(one->submit, other->submit);
}

void work_report_of(const struct source *source, const struct jobs *jobs, int64_t now,
                    struct work_report *out)
{
    struct jobs sorted = {0};
    *out = (struct work_report){0};
    VEC_EACH (job, jobs)
        jobs_add(&sorted, *job);
    VEC_SORT(&sorted, by_position);
    VEC_EACH (job, &sorted)
        add_to_part(source, out, part_for(out, *job), *job);
    VEC_FREE(&sorted);
    work_row_finish(&out->row, now);
    verdict_of_job(source, out->row.lead, &out->verdict);
    VEC_EACH (part, &out->parts) {
        if (part->lead->work.kind == WORK_WORKFLOW)
            size_rule(source, part);
        else if (part->lead->work.kind == WORK_PIPELINE)
            name_awaited(out, part);
    }
}

void work_report_free(struct work_report *report)
{
    VEC_EACH (part, &report->parts) {
        free(part->name);
        free(part->verdict.note);
        VEC_FREE(&part->jobs);
        strings_free(&part->awaited);
    }
    VEC_FREE(&report->parts);
    verdict_free(&report->verdict);
    work_row_free(&report->row);
}
