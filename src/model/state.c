#include "model/state.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *brief;
    enum job_phase phase;
} states[] = {
#define X(name, brief, phase) {#name, brief, PHASE_##phase},
    JOB_STATES(X)
#undef X
};

enum job_state state_parse(const char *text)
{
    if (text && strcmp(text, "COMPLETED") == 0) /* most of a million rows */
        return STATE_COMPLETED;
    size_t len = text ? strcspn(text, " +") : 0;
    for (int state = 1; len && state < STATE_COUNT; state++) {
        const char *name = states[state].name;
        if ((*name | ' ') == (*text | ' ') && strncasecmp(text, name, len) == 0 &&
            (!name[len] || text[len] == '+'))
            return (enum job_state)state;
    }
    for (int state = 1; len && state < STATE_COUNT; state++)
        if (strcasecmp(text, states[state].brief) == 0)
            return (enum job_state)state;
    return STATE_UNKNOWN;
}

const char *state_name(enum job_state state)
{
    return states[state].name;
}

const char *state_short_name(enum job_state state)
{
    return states[state].brief;
}

enum job_phase state_phase(enum job_state state)
{
    return states[state].phase;
}

bool state_is_over(enum job_state state)
{
    return state == STATE_UNKNOWN ||
           (state_phase(state) == PHASE_ENDED && state != STATE_REQUEUED && state != STATE_RESIZING);
}
