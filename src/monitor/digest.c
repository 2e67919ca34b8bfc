#include "monitor/digest.h"

#include "model/task_list.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/ranges.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdio.h>

#define WAITING_KEY "["

struct task_fate {
    char key[16]; /* the task's number; WAITING_KEY for the waiting range, and "[" with its first for an ended
                     one */
    uint32_t index;
    int64_t count, end;
    enum job_state state;
    enum ending ending;
    char *id;
    bool is_range, final;
    VEC(const char *) codes; /* of its warnings */
};

static void set_state(struct digest *digest, struct task_fate *fate, enum job_state state, bool final)
{
    digest->unfinished = digest->unfinished - !state_is_over(fate->state) + !state_is_over(state);
    digest->unaccounted = digest->unaccounted - !fate->final + !final;
    fate->state = state;
    fate->final = final;
}

static struct task_fate *fate_of(struct digest *digest, const char *key)
{
    struct task_fate *fate = map_get(&digest->by_key, key);
    if (fate)
        return fate;
    fate = xmalloc(sizeof *fate);
    *fate = (struct task_fate){.is_range = true, .final = true, .end = UNKNOWN};
    str_copy(fate->key, sizeof fate->key, key);
    VEC_PUSH(&digest->fates, fate);
    map_put(&digest->by_key, fate->key, fate);
    return fate;
}

void digest_see(struct digest *digest, const struct observation *observation, bool recalled)
{
    const struct job *job = observation->job;
    const struct findings *findings = observation->findings;
    bool is_range = job->key.kind == ID_RANGE;
    bool over = state_is_over(job->state);
    /* The last task to start takes over the record of the waiting ones. */
    if (is_range ? over : job->raw_id == job->key.base) {
        struct task_fate *waiting = fate_of(digest, WAITING_KEY);
        set_state(digest, waiting, STATE_UNKNOWN, true);
        waiting->count = 0;
        waiting->ending = ENDING_NONE;
    }
    if (is_range && job->state == STATE_UNKNOWN)
        return;
    char key[sizeof digest->fates.at[0]->key];
    snprintf(key, sizeof key, "%s%" PRIu32, is_range ? "[" : "", job->key.index);
    struct task_fate *fate = fate_of(digest, is_range && !over ? WAITING_KEY : key);
    if (recalled && job->end < fate->end)
        return;
    set_state(digest, fate, job->state, over && (observation->final || is_range));
    fate->index = job->key.index;
    fate->is_range = is_range;
    fate->count = job_id_count(job->id);
    fate->end = job->end;
    fate->ending = observation->ending;
    free(fate->id);
    fate->id = xstrdup(job->id);
    fate->codes.len = 0;
    for (size_t i = 0; findings && i < findings->len; i++)
        if (findings->at[i].severity >= SEVERITY_WARNING)
            VEC_PUSH(&fate->codes, findings->at[i].code);
}

static void list_warnings(const struct digest *digest, struct buf *details)
{
    struct warned {
        const char *code;
        size_t tasks;
    };
    VEC(struct warned) counts = {0};
    VEC_EACH (fate, &digest->fates) {
        VEC_EACH (code, &(*fate)->codes) {
            size_t i = 0;
            while (i < counts.len && !str_eq(counts.at[i].code, *code))
                i++;
            if (i == counts.len)
                VEC_PUSH(&counts, ((struct warned){*code, 0}));
            counts.at[i].tasks++;
        }
    }
    VEC_EACH (count, &counts) {
        buf_printf(details,
                   ngettext("%zu task has the warning %s.", "%zu tasks have the warning %s.", count->tasks),
                   count->tasks, count->code);
        buf_putc(details, '\n');
    }
    VEC_FREE(&counts);
}

char *digest_list_states(const int64_t by_state[STATE_COUNT])
{
    struct buf states = {0};
    for (enum job_state state = STATE_UNKNOWN; state < STATE_COUNT; state++)
        if (by_state[state])
            buf_printf(&states, "%s%" PRId64 " %s", states.len ? ", " : "", by_state[state],
                       state_name(state));
    return buf_take(&states);
}

void digest_tell(struct digest *digest, struct event *event)
{
    struct strings redo = {0};
    event->tasks = event->failed_tasks = 0;
    int64_t by_state[STATE_COUNT] = {0};
    VEC_EACH (each, &digest->fates) {
        const struct task_fate *fate = *each;
        by_state[fate->state] += fate->count;
        event->tasks += fate->count;
        event->failed_tasks += fate->ending == ENDING_FAILED ? fate->count : 0;
        if (ending_needs_redoing(fate->ending))
            strings_add(&redo, fate->id);
    }
    char *states = digest_list_states(by_state);
    event->state = by_state[STATE_CANCELLED] ? STATE_CANCELLED : STATE_COMPLETED;
    event->state = by_state[STATE_UNKNOWN] ? STATE_UNKNOWN : event->state;
    event->state = event->failed_tasks ? STATE_FAILED : event->state;
    event->headline = xasprintf(_("Array %s (%s) has ended: %s."), event->id, event->name, states);

    char *tasks = task_list_of(&redo);
    struct buf details = {0};
    if (tasks) {
        buf_printf(&details, _("To run the tasks that did not complete, submit with --array=%s"), tasks);
        buf_putc(&details, '\n');
    }
    list_warnings(digest, &details);
    event->details = buf_take(&details);
    free(tasks);
    strings_free(&redo);
    free(states);
}

void digest_free(struct digest *digest)
{
    VEC_EACH (fate, &digest->fates) {
        VEC_FREE(&(*fate)->codes);
        free((*fate)->id);
        free(*fate);
    }
    VEC_FREE(&digest->fates);
    map_free(&digest->by_key);
    digest->unfinished = digest->unaccounted = 0;
}
