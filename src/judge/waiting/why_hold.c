/* A job that is not in the line for nodes yet: it depends on others, is throttled, held, or not due. */
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

enum { DEEPEST_CHAIN = 10, MAX_CHAIN = 40 };

static const struct job *find_job(const struct jobs *jobs, const char *id, const struct job *found)
{
    /* Of an array, a task that has not ended, or else one that failed, says the most. */
    VEC_EACH (job, jobs)
        if (job_id_selects(id, (*job)->id) &&
            (!found || found->state == STATE_COMPLETED ||
             (job_phase(found) == PHASE_ENDED && job_phase(*job) != PHASE_ENDED)))
            found = *job;
    return found;
}

static const struct job *find_same_name(const struct why *why, const struct job *of)
{
    VEC_EACH (job, &why->queue_info->queue)
        if (str_eq((*job)->name, of->name) && str_eq((*job)->user, of->user) &&
            job_phase(*job) != PHASE_ENDED && (*job)->key.base < of->key.base)
            return *job;
    return NULL;
}

/* ITEM is "afterok:12(failed)", "afterany:15_*(unfulfilled)", "after:3+10(unfulfilled)" or "singleton(...)".
 */
static struct awaited read_link(const struct why *why, const struct job *of, const char *item, int depth)
{
    struct awaited link = {.depth = depth, .failed = strstr(item, "(failed)") != NULL, .met_at = UNKNOWN};
    size_t len = strcspn(item, ":(");
    str_copy(link.type, MIN_OF(sizeof link.type, len + 1), item);
    if (item[len] != ':') {
        link.job = find_same_name(why, of);
        str_copy(link.id, sizeof link.id, link.job ? link.job->id : "-");
        return link;
    }
    str_copy(link.id, MIN_OF(sizeof link.id, strspn(item + len + 1, "0123456789_") + 1), item + len + 1);
    if (str_ends(link.id, "_"))
        link.id[strlen(link.id) - 1] = '\0';
    link.job = find_job(&why->queue_info->queue, link.id, NULL);
    if (!link.job)
        link.job = find_job(&why->queue_info->awaited, link.id, NULL);
    const char *delay = strchr(item, '+');
    long minutes = delay ? strtol(delay + 1, NULL, 10) : 0;
    link.delay_s = minutes > 0 && minutes < INT32_MAX ? minutes * MINUTE : 0;
    /* Of a whole array, the last task to start counts, and that may not be the one found. */
    if (link.delay_s && link.job && job_phase(link.job) != PHASE_WAITING && link.job->start > 0 &&
        str_eq(link.job->id, link.id))
        link.met_at = link.job->start + link.delay_s;
    return link;
}

static void note_stuck(struct why *why, const struct job *job)
{
    enum outlook outlook = reason_parse(job->reason).outlook;
    if (outlook <= why->outlook)
        return;
    why->outlook = outlook;
    why_say(why, _("Job %s in its chain is stuck (%s); `sjtop why %u` explains it."), job->id,
            reason_brief(job->reason).text, job->key.base);
}

/* NEEDED is false below a "?", where another branch may do. */
static void follow(struct why *why, const struct job *of, int depth,
                   bool needed) /* NOLINT(misc-no-recursion): bounded */
{
    struct strings items = {0};
    strings_split(&items, str_or(of->dependency, ""), ",?");
    needed = needed && !strchr(str_or(of->dependency, ""), '?');
    VEC_EACH (item, &items) {
        if (why->chain.len == MAX_CHAIN)
            break;
        struct awaited link = read_link(why, of, *item, depth);
        bool seen = false;
        VEC_EACH (earlier, &why->chain)
            seen = seen || earlier->job == link.job;
        VEC_PUSH(&why->chain, link);
        if (seen || !link.job || job_phase(link.job) != PHASE_WAITING)
            continue;
        if (needed)
            note_stuck(why, link.job);
        if (depth + 1 < DEEPEST_CHAIN)
            follow(why, link.job, depth + 1, needed);
    }
    strings_free(&items);
}

static bool has_unfinished(const struct jobs *jobs, const char *id)
{
    VEC_EACH (job, jobs)
        if (job_answers_to(*job, id) && job_phase(*job) != PHASE_ENDED)
            return true;
    return false;
}

/* Only what has failed is dropped: the job still waits for all that runs, such as an array's other tasks. */
static void suggest_dropping(struct why *why)
{
    struct strings items = {0};
    struct buf kept = {0};
    strings_split(&items, str_or(why->job->dependency, ""), ",?");
    VEC_EACH (item, &items) {
        struct awaited link = read_link(why, why->job, *item, 0);
        bool goes_on = has_unfinished(&why->queue_info->queue, link.id) ||
                       has_unfinished(&why->queue_info->awaited, link.id);
        const char *separator = strchr(why->job->dependency, '?') ? "?" : ",";
        const char *delay = strchrnul(*item, '+');
        if (str_eq(link.type, "singleton"))
            buf_join(&kept, separator, link.type);
        else if (goes_on || (link.delay_s && !link.failed))
            buf_printf(&kept, "%s%s:%s%.*s", kept.len ? separator : "", link.failed ? "afterany" : link.type,
                       link.id, (int)strcspn(delay, "("), delay);
    }
    char *change = xasprintf("Dependency=%s", buf_str(&kept));
    why_suggest(why, "drop-dependency", why_command(why->job, "update", change), "%s",
                _("Cancel it, or if it can do without the other job's results, drop the dependency."));
    free(change);
    buf_free(&kept);
    strings_free(&items);
}

void why_dependency(struct why *why)
{
    if (strchr(str_or(why->job->dependency, ""), '?'))
        why_say(why, "%s", _("Any one of its conditions is enough."));
    follow(why, why->job, 0, true);
    VEC_EACH (link, &why->chain) {
        if (link->depth || !link->delay_s)
            continue;
        if (link->met_at > 0)
            why_say(why, _("It waits for %s from the start of job %s, which is until %s."),
                    format_span(link->delay_s).text, link->id, format_time_near(link->met_at, why->now).text);
        else
            why_say(why, _("It waits for %s from when job %s starts or is cancelled."),
                    format_span(link->delay_s).text, link->id);
    }
    if (why->chain.len == MAX_CHAIN)
        why_say(why, _("Only the first %d jobs of its chain are shown."), MAX_CHAIN);
    if (why->reason.outlook == OUTLOOK_NEVER)
        suggest_dropping(why);
}

void why_throttle(struct why *why)
{
    const char *mark = strchr(why->job->id, '%');
    int64_t throttle = mark ? strtol(mark + 1, NULL, 10) : UNKNOWN;
    const struct job *next = NULL;
    VEC_EACH (task, &why->queue_info->queue)
        if ((*task)->key.base == why->job->key.base && job_phase(*task) == PHASE_RUNNING &&
            (!next || why_end_of(*task) < why_end_of(next)))
            next = *task;
    if (throttle > 0)
        why_say(why, _("The throttle is %s at a time, and the tasks still to start number %s."),
                format_count(throttle).text, format_count(job_id_count(why->job->id)).text);
    if (next && why_end_of(next) != UNLIMITED)
        why_say(why, _("Task %s ends by %s."), next->id, format_time_near(why_end_of(next), why->now).text);
    if (throttle <= 0 || throttle >= INT32_MAX)
        return;
    struct strings argv = {0};
    strings_add_all(&argv, "scontrol", "update", NULL);
    strings_addf(&argv, "JobId=%u", why->job->key.base);
    strings_addf(&argv, "ArrayTaskThrottle=%s", format_count(throttle * 2).text);
    why_suggest(why, "raise-throttle", argv, "%s",
                _("If its tasks can run side by side, raise the throttle; 0 removes it."));
}

void why_hold(struct why *why)
{
    const struct job *job = why->job;
    if (str_eq(why->reason.name, "JobHeldAdmin")) {
        why_say(why, "%s", _("Slurm does not record which one."));
        if (job->detail && job->detail->comment)
            why_say(why, _("The job's comment reads: %s"), job->detail->comment);
        why_suggest(why, "ask-support", NO_COMMAND, "%s", _("Ask the site's support why it is held."));
    } else if (str_starts(why->reason.name, "Reservation")) {
        why_suggest(why, "release", why_command(job, "update", "Reservation="), "%s",
                    _("Take it out of the reservation, and release it if it stays held."));
    } else {
        why_suggest(why, "release", why_command(job, "release", NULL), "%s", _("Release it."));
    }
}

void why_begin(struct why *why)
{
    int64_t due = why->job->eligible > why->now ? why->job->eligible : why->job->start;
    if (due > why->now)
        why_say(why, _("It joins the line at %s."), format_time_near(due, why->now).text);
    why_suggest(why, "begin-now", why_command(why->job, "update", "StartTime=now"), "%s",
                _("Let it begin now."));
}
