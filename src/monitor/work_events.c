#include "monitor/work_events.h"

#include "judge/groups/job_name.h"
#include "monitor/digest.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

enum {
    NEXT_LINK_S = 10,  /* a link that has just been submitted is known as one only by its files */
    NEXT_RULE_S = 120, /* a manager outside Slurm may yet submit more */
};

/* The monitor forgets ended jobs, and then numbers their work anew. So a job keeps the story that it joined.
 */
struct story_job {
    struct label number;
    struct work_story *story;
    struct event end; /* once it has come, and until the story's is told */
    int64_t turn;     /* of its end, among the story's */
    bool has_ended, ran, is_driver;
    enum job_state state;
    struct {
        bool is_taken_over, has_failed; /* of an array, some tasks may be each */
    } look;
};

struct work_story {
    struct label id;
    char *name;
    enum work_kind kind;
    size_t jobs;
    int64_t ends;
    struct story_look {
        bool is_seen, goes_on, awaits, is_blocked, is_held, has_driver;
    } look;
    uint32_t first; /* the job that began first since its last end, or 0 */
    int64_t first_start, told_at, changed_at;
    bool is_due;
    struct buf codes; /* of the warnings that were told */
};

static struct story_job *job_of(const struct work_events *work, uint32_t base)
{
    return map_get(&work->by_job, format_count(base).text);
}

static struct work_story *story_for(struct work_events *work, const struct job *job,
                                    const struct story_job *member)
{
    uint32_t id = job->work.kind ? job->work.id : job->key.base;
    const struct story_job *leader = job_of(work, id);
    struct work_story *story = leader ? leader->story : map_get(&work->by_work, format_count(id).text);
    if (story || member)
        return story ? story : member->story;
    story = xmalloc(sizeof *story);
    *story = (struct work_story){.id = format_count(id), .name = xstrdup(str_or(job->name, "-"))};
    VEC_PUSH(&work->stories, story);
    map_put(&work->by_work, story->id.text, story);
    return story;
}

/* NULL for a job that stands alone. */
static struct story_job *join(struct work_events *work, const struct job *job)
{
    char stem[STEM_SIZE];
    struct story_job *member = work->jobs.len ? job_of(work, job->key.base) : NULL;
    if (!job->work.kind && (member || work->jobs_were_named || !job_name_stem(job->name, stem)))
        return member;
    struct work_story *story = story_for(work, job, member);
    if (!member) {
        member = xmalloc(sizeof *member);
        *member = (struct story_job){.number = format_count(job->key.base), .story = story};
        story->jobs++;
        VEC_PUSH(&work->jobs, member);
        map_put(&work->by_job, member->number.text, member);
    }
    member->story->jobs--; /* two pieces may have turned out to be one */
    story->jobs++;
    story->is_due |= member->end.id != NULL;
    story->kind = MAX_OF(story->kind, job->work.kind ? (enum work_kind)job->work.kind : WORK_WORKFLOW);
    member->story = story;
    return member;
}

static void see_job(struct story_job *member, const struct job *job, const struct events *events)
{
    struct work_story *story = member->story;
    struct story_look *look = &story->look;
    const char *reason = job_phase(job) == PHASE_WAITING ? str_or(job->reason, "") : "";
    bool is_blocked = str_eq(reason, "DependencyNeverSatisfied");
    bool awaits = str_eq(reason, "Dependency");
    bool is_held = str_starts(reason, "JobHeld");
    look->is_seen = true;
    look->is_blocked |= is_blocked;
    look->awaits |= awaits;
    look->is_held |= is_held;
    look->goes_on |=
        state_is_over(job->state) ? events_owe_end(events, job) : !is_blocked && !awaits && !is_held;
    look->has_driver |= job->work.is_driver;
    member->is_driver |= job->work.is_driver;
    member->ran |= job->nodes != NULL;
    member->state = job->key.kind == ID_PLAIN || !member->has_ended ? job->state : member->state;
    member->look.is_taken_over |= job->work.superseded_by != 0;
    member->look.has_failed |= !job->work.superseded_by && job_phase(job) == PHASE_ENDED &&
                               job->state != STATE_COMPLETED && job->state != STATE_CANCELLED;
    if (job->name && str_eq(member->number.text, story->id.text) && !str_eq(story->name, job->name)) {
        free(story->name);
        story->name = xstrdup(job->name);
    }
    if (job->nodes && job->start >= story->told_at && !member->has_ended &&
        (!story->first || job->start < story->first_start)) {
        story->first = job->key.base;
        story->first_start = job->start;
    }
}

static void forget(struct work_events *work, bool all)
{
    size_t kept = 0;
    VEC_EACH (each, &work->jobs) {
        struct story_job *member = *each;
        if (!all && (member->story->look.is_seen || member->story->is_due)) {
            work->jobs.at[kept++] = member;
            continue;
        }
        map_remove(&work->by_job, member->number.text);
        event_free(&member->end);
        free(member);
    }
    work->jobs.len = kept;
    kept = 0;
    VEC_EACH (each, &work->stories) {
        struct work_story *story = *each;
        if (!all && story->jobs && (story->look.is_seen || story->is_due)) {
            work->stories.at[kept++] = story;
            continue;
        }
        map_remove(&work->by_work, story->id.text);
        buf_free(&story->codes);
        free(story->name);
        free(story);
    }
    work->stories.len = kept;
}

void work_events_see(struct work_events *work, const struct jobs *jobs, const struct events *events)
{
    VEC_EACH (story, &work->stories)
        (*story)->look = (struct story_look){0};
    VEC_EACH (member, &work->jobs)
        (*member)->look.has_failed = false;
    VEC_EACH (job, jobs) {
        struct story_job *member = join(work, *job);
        if (member)
            see_job(member, *job, events);
    }
    forget(work, false);
}

static bool is_failure(const struct story_job *member)
{
    return (member->end.kind == EVENT_FAIL || member->end.failed_tasks > 0) &&
           (member->look.has_failed || !member->look.is_taken_over);
}

/* Whether an event other than an end is news of the work as a whole. */
static bool is_news(struct work_story *story, const struct story_job *member, const struct event *event)
{
    if (event->kind == EVENT_BEGIN)
        return story->kind == WORK_RETRY || !story->first || story->first == parse_count(member->number.text);
    if (event->kind == EVENT_WARNING) {
        bool is_new = !str_listed(buf_str(&story->codes), event->code);
        if (is_new)
            buf_join(&story->codes, " ", event->code);
        return is_new;
    }
    /* A link is meant to use its time, and a manager sees to its own jobs. */
    return story->kind != WORK_CHAIN && (story->kind != WORK_WORKFLOW || member->is_driver);
}

bool work_events_fold(struct work_events *work, struct event *event, int64_t now)
{
    struct job_id key;
    struct story_job *member = job_id_parse(event->id, &key) ? job_of(work, key.base) : NULL;
    struct work_story *story = member ? member->story : NULL;
    if (!story || (story->jobs == 1 && (work->jobs_were_named || story->kind != WORK_WORKFLOW)))
        return false;
    event->work_kind = story->jobs > 1 ? story->kind : WORK_NONE;
    event->work_id = (uint32_t)parse_count(story->id.text);
    bool ends = event->kind == EVENT_END || event->kind == EVENT_FAIL || event->kind == EVENT_DIGEST;
    if (event->kind == EVENT_REQUEUE) {
        event_free(&member->end);
        member->has_ended = member->look.is_taken_over = false;
    }
    if (!ends && is_news(story, member, event))
        return false;
    member->has_ended |= ends;
    member->state = ends ? event->state : member->state;
    /* Clearing away the jobs that could never start adds nothing to an end that was told. */
    if (ends && !is_failure(member) && (member->ran || !story->told_at)) {
        event_free(&member->end);
        member->end = *event;
        *event = (struct event){0};
        member->turn = ++story->ends;
        story->is_due = true;
        story->changed_at = now;
    }
    event_free(event);
    return true;
}

/* The first failure speaks for it, or else the driver, or else the last job that ran. */
static struct story_job *speaker_of(const struct work_events *work, const struct work_story *story)
{
    struct story_job *best = NULL;
    int64_t best_claim = INT64_MIN;
    VEC_EACH (each, &work->jobs) {
        struct story_job *member = *each;
        if (member->story != story || !member->end.id)
            continue;
        const int64_t tier = INT64_C(1) << 40;
        int64_t claim = is_failure(member) ? (member->is_driver ? 4 : 5) * tier - member->turn
                                           : (member->is_driver ? 2 : member->ran) * tier + member->turn;
        best = claim > best_claim ? member : best;
        best_claim = MAX_OF(claim, best_claim);
    }
    return best;
}

/* Words EVENT, which was one job's, for all of STORY. */
static void reword(const struct work_events *work, const struct work_story *story, bool failed,
                   struct event *event)
{
    static const char *const kinds[] = {
        [WORK_CHAIN] = N_("Chain"), [WORK_PIPELINE] = N_("Pipeline"), [WORK_WORKFLOW] = N_("Workflow")};
    int64_t by_state[STATE_COUNT] = {0};
    VEC_EACH (member, &work->jobs)
        by_state[(*member)->state] +=
            (*member)->story == story && (story->kind == WORK_CHAIN || !(*member)->look.is_taken_over);
    char *states = digest_list_states(by_state);
    char *details = xasprintf("%s\n%s", event->headline, event->details);
    free(event->headline);
    free(event->details);
    event->details = details;
    event->headline = failed ? xasprintf(_("%s %s (%s) has failed at job %s (%s)."), _(kinds[story->kind]),
                                         story->id.text, story->name, event->id, event->name)
                             : xasprintf(_("%s %s (%s) has ended: %s."), _(kinds[story->kind]),
                                         story->id.text, story->name, states);
    free(states);
}

static bool has_come_to_rest(const struct work_events *work, const struct work_story *story, int64_t now)
{
    const struct story_look *look = &story->look;
    int64_t wait_s = work->jobs_were_named || look->is_blocked           ? 0
                     : story->kind == WORK_CHAIN                         ? NEXT_LINK_S
                     : story->kind == WORK_WORKFLOW && !look->has_driver ? NEXT_RULE_S
                                                                         : 0;
    return story->is_due && !look->goes_on && (!look->awaits || look->is_blocked || look->is_held) &&
           now - story->changed_at >= wait_s;
}

bool work_events_take(struct work_events *work, int64_t now, struct event *event)
{
    VEC_EACH (each, &work->stories) {
        struct work_story *story = *each;
        if (!has_come_to_rest(work, story, now))
            continue;
        struct story_job *speaker = speaker_of(work, story);
        bool failed = speaker && is_failure(speaker);
        story->is_due = speaker && story->look.is_held && !failed;
        if (!speaker || story->is_due)
            continue;
        *event = speaker->end;
        speaker->end = (struct event){0};
        event->kind = event->kind == EVENT_FAIL && !failed ? EVENT_END : event->kind;
        event->work_kind = story->jobs > 1 ? story->kind : WORK_NONE;
        event->work_id = (uint32_t)parse_count(story->id.text);
        if (event->work_kind > WORK_RETRY)
            reword(work, story, failed, event);
        VEC_EACH (member, &work->jobs)
            if ((*member)->story == story)
                event_free(&(*member)->end);
        story->first = 0;
        story->told_at = now;
        buf_truncate(&story->codes, 0);
        return true;
    }
    return false;
}

bool work_events_are_over(const struct work_events *work)
{
    VEC_EACH (story, &work->stories)
        if ((*story)->is_due)
            return false;
    return true;
}

void work_events_free(struct work_events *work)
{
    forget(work, true);
    VEC_FREE(&work->jobs);
    VEC_FREE(&work->stories);
    map_free(&work->by_job);
    map_free(&work->by_work);
}
