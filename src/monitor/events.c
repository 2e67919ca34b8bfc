#include "monitor/events.h"

#include "monitor/digest.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    ACCOUNTING_TIMEOUT_S = 45,
    ARRAY_DELAY_S = 2, /* the rest of one answer about an array's tasks may still be on its way */
    FORGET_S = 3600,   /* long after the controller, which would otherwise bring it back as news */
};

static const struct {
    enum event_kind kind;
    int pct;
} marks[] = {{EVENT_TIME_50, 50}, {EVENT_TIME_80, 80}, {EVENT_TIME_90, 90}};

/* A job, or a whole array. */
struct subject {
    char id[32];
    char *name;
    bool is_array, recalled;
    bool ran, over, told, final;
    int64_t submit, changed_at;
    size_t marks_passed;
    struct buf codes; /* of the warnings that were told */
    struct event end;
    struct digest digest;
};

struct events {
    int64_t since;
    bool every_end;
    struct map by_id;
    VEC(struct subject *) subjects;
    VEC(struct event) due;
};

const char *event_kind_name(enum event_kind kind)
{
    static const char *const names[] = {
#define X(kind, name) name,
        EVENT_KINDS(X)
#undef X
    };
    return names[kind];
}

void event_free(struct event *event)
{
    free(event->id);
    free(event->name);
    free(event->headline);
    free(event->details);
    *event = (struct event){0};
}

static struct event event_on(const struct subject *subject, enum event_kind kind, enum job_state state)
{
    struct event event = {
        .kind = kind, .id = xstrdup(subject->id), .name = xstrdup(subject->name), .state = state};
    event.exit_code = event.exit_signal = UNKNOWN;
    event.tasks = event.failed_tasks = UNKNOWN;
    return event;
}

/* Takes over HEADLINE. */
static struct event *tell(struct events *events, const struct subject *subject, enum event_kind kind,
                          const struct job *job, char *headline)
{
    VEC_PUSH(&events->due, event_on(subject, kind, job->state));
    events->due.at[events->due.len - 1].headline = headline;
    return &events->due.at[events->due.len - 1];
}

static void see_running(struct events *events, struct subject *subject, const struct observation *observation)
{
    const struct job *job = observation->job;
    size_t passed = 0;
    double used_pct = percent_of((double)observation->elapsed_s, (double)job->limit_s);
    while (passed < COUNT_OF(marks) && used_pct >= marks[passed].pct)
        passed++;
    /* Only the highest is told, and not one that was passed before anyone looked. */
    if (passed > subject->marks_passed) {
        int64_t mark_s = job->limit_s * marks[passed - 1].pct / 100;
        if (observation->now - observation->elapsed_s + mark_s >= events->since)
            tell(events, subject, marks[passed - 1].kind, job,
                 xasprintf(_("Job %s (%s) has used %d%% of its time limit; %s are left."), subject->id,
                           subject->name, marks[passed - 1].pct,
                           format_span(MAX_OF(job->limit_s - observation->elapsed_s, 0)).text));
    }
    subject->marks_passed = passed; /* a longer limit arms them again */

    for (size_t i = 0; observation->findings && i < observation->findings->len; i++) {
        const struct finding *finding = &observation->findings->at[i];
        if (finding->severity < SEVERITY_WARNING || str_listed(buf_str(&subject->codes), finding->code))
            continue;
        buf_join(&subject->codes, " ", finding->code);
        struct event *event = tell(events, subject, EVENT_WARNING, job,
                                   xasprintf(_("Job %s (%s) needs a look: %s."), subject->id, subject->name,
                                             str_or(finding->brief, finding->code)));
        event->code = finding->code;
        event->details = xasprintf("%s\n", finding->message);
    }
}

static void see_end(struct subject *subject, const struct observation *observation)
{
    const struct job *job = observation->job;
    event_free(&subject->end);
    struct event *end = &subject->end;
    *end = event_on(subject,
                    observation->ending == ENDING_FAILED && !job->work.superseded_by ? EVENT_FAIL : EVENT_END,
                    job->state);
    end->is_carried_on = job->work.kind == WORK_CHAIN && job->work.superseded_by;
    end->exit_code = job->exit_code;
    end->exit_signal = job->exit_signal;
    if (job->state == STATE_UNKNOWN)
        end->headline = xasprintf(_("Job %s (%s) has left the queue; Slurm does not say how it ended."),
                                  end->id, end->name);
    else
        end->headline = xasprintf(_("Job %s (%s) has ended as %s after %s."), end->id, end->name,
                                  state_name(job->state), format_span(job->elapsed_s).text);
    struct buf details = {0};
    if (job->work.superseded_by) {
        buf_printf(&details, _("Job %u has since taken over."), job->work.superseded_by);
        buf_putc(&details, '\n');
    }
    for (size_t i = 0; observation->findings && i < observation->findings->len; i++)
        if (observation->findings->at[i].severity >= SEVERITY_WARNING)
            buf_printf(&details, "%s\n", observation->findings->at[i].message);
    end->details = buf_take(&details);
    subject->final = observation->final;
}

static void see_job(struct events *events, struct subject *subject, const struct observation *observation)
{
    const struct job *job = observation->job;
    bool over = state_is_over(job->state);
    bool running = job_phase(job) == PHASE_RUNNING;
    /* Requeueing sets a new submit time, which gives it away even when the wait went unseen. */
    bool resubmitted = job->submit > subject->submit && subject->submit > 0;
    if (subject->ran && (resubmitted || job_phase(job) == PHASE_WAITING || job->state == STATE_REQUEUED)) {
        tell(events, subject, EVENT_REQUEUE, job,
             xasprintf(_("Job %s (%s) was requeued."), subject->id, subject->name));
        subject->ran = subject->over = subject->told = false;
        subject->marks_passed = 0;
        buf_truncate(&subject->codes, 0);
    }
    subject->submit = job->submit;
    /* A requeued job is COMPLETING with its new submit time and its old start. */
    bool began =
        (running || over) && job->nodes && job->start >= job->submit && job->state != STATE_CONFIGURING;
    if (!subject->ran && began && !(resubmitted && job->state == STATE_COMPLETING)) {
        subject->ran = true;
        if (job->start >= events->since)
            tell(events, subject, EVENT_BEGIN, job,
                 xasprintf(_("Job %s (%s) has begun on %.200s."), subject->id, subject->name, job->nodes));
    }
    if (job->state == STATE_RUNNING)
        see_running(events, subject, observation);
    if (over && !subject->told)
        see_end(subject, observation);
    if (over && !subject->over)
        subject->changed_at = observation->now;
    subject->told &= over;
    subject->over = over;
}

static bool is_in_array(const struct job *job)
{
    return job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
}

void events_see(struct events *events, const struct observation *observation)
{
    const struct job *job = observation->job;
    bool is_array = is_in_array(job) && !observation->alone;
    struct label base = format_count(job->key.base);
    char id[sizeof events->subjects.at[0]->id];
    str_copy(id, sizeof id, is_array ? base.text : job->id);
    struct subject *subject = map_get(&events->by_id, id);
    if (!subject) {
        subject = xmalloc(sizeof *subject);
        *subject =
            (struct subject){.name = xstrdup(str_or(job->name, "-")), .is_array = is_array, .told = true};
        memcpy(subject->id, id, sizeof id);
        VEC_PUSH(&events->subjects, subject);
        map_put(&events->by_id, subject->id, subject);
    }
    bool is_news = !state_is_over(job->state) || job->end >= events->since || events->every_end;
    if (!is_array) {
        subject->told &= subject->over || !is_news;
        see_job(events, subject, observation);
        return;
    }
    size_t known = subject->digest.fates.len;
    size_t unfinished = subject->digest.unfinished;
    digest_see(&subject->digest, observation, false);
    if (known != subject->digest.fates.len || unfinished != subject->digest.unfinished) {
        subject->changed_at = observation->now;
        subject->told &= !is_news;
    }
    subject->over = !subject->digest.unfinished;
    subject->recalled &= subject->over;
    subject->final = !subject->digest.unaccounted;
}

static bool is_ready_to_report(const struct subject *subject, int64_t now)
{
    int64_t wait_s = subject->is_array ? ARRAY_DELAY_S : 0;
    return subject->over && !subject->told &&
           now - subject->changed_at >= (subject->final ? wait_s : ACCOUNTING_TIMEOUT_S);
}

void events_restart_waits(struct events *events, int64_t now)
{
    VEC_EACH (each, &events->subjects)
        if ((*each)->over && !(*each)->told && !(*each)->final)
            (*each)->changed_at = now;
}

uint32_t events_ending_array(struct events *events, int64_t now)
{
    VEC_EACH (each, &events->subjects) {
        if ((*each)->is_array && !(*each)->recalled && is_ready_to_report(*each, now)) {
            (*each)->recalled = true;
            return (uint32_t)parse_count((*each)->id);
        }
    }
    return 0;
}

void events_recall(struct events *events, const struct observation *observation)
{
    const struct job *job = observation->job;
    struct subject *subject = map_get(&events->by_id, format_count(job->key.base).text);
    if (subject && subject->is_array && subject->over && is_in_array(job) && state_is_over(job->state))
        digest_see(&subject->digest, observation, true);
}

static void subject_free(struct subject *subject)
{
    digest_free(&subject->digest);
    event_free(&subject->end);
    buf_free(&subject->codes);
    free(subject->name);
    free(subject);
}

bool events_take(struct events *events, int64_t now, struct event *event)
{
    size_t kept = 0;
    VEC_EACH (each, &events->subjects) {
        struct subject *subject = *each;
        if (is_ready_to_report(subject, now)) {
            if (subject->is_array) {
                subject->end = event_on(subject, EVENT_DIGEST, STATE_UNKNOWN);
                digest_tell(&subject->digest, &subject->end);
            }
            VEC_PUSH(&events->due, subject->end);
            subject->end = (struct event){0};
            subject->told = true;
        }
        if (subject->over && subject->told && !events->every_end && now - subject->changed_at > FORGET_S) {
            /* A site may keep ended jobs in the queue for longer still. */
            events->since = MAX_OF(events->since, subject->changed_at + 1);
            map_remove(&events->by_id, subject->id);
            subject_free(subject);
        } else {
            events->subjects.at[kept++] = subject;
        }
    }
    events->subjects.len = kept;
    if (!events->due.len)
        return false;
    *event = events->due.at[0];
    event->details = event->details ? event->details : xstrdup("");
    VEC_REMOVE(&events->due, 0);
    return true;
}

bool events_owe_end(const struct events *events, const struct job *job)
{
    const struct subject *subject =
        map_get(&events->by_id, is_in_array(job) ? format_count(job->key.base).text : job->id);
    return subject && subject->over && !subject->told;
}

bool events_are_over(const struct events *events)
{
    VEC_EACH (subject, &events->subjects)
        if (!(*subject)->over || !(*subject)->told)
            return false;
    return !events->due.len;
}

struct events *events_new(int64_t since, bool every_end)
{
    struct events *events = xcalloc(1, sizeof *events);
    events->since = since;
    events->every_end = every_end;
    return events;
}

void events_free(struct events *events)
{
    if (!events)
        return;
    VEC_EACH (subject, &events->subjects)
        subject_free(*subject);
    VEC_EACH (event, &events->due)
        event_free(event);
    VEC_FREE(&events->subjects);
    VEC_FREE(&events->due);
    map_free(&events->by_id);
    free(events);
}
