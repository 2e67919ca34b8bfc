#include "model/job_id.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static const char *take_number(const char *text, uint32_t *number)
{
    uint64_t value = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && value <= UINT32_MAX; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *number = (uint32_t)value;
    return at > text && value <= UINT32_MAX ? at : NULL;
}

const char *job_id_parse(const char *text, struct job_id *id)
{
    *id = (struct job_id){0};
    text = text ? take_number(text, &id->base) : NULL;
    if (!text || (*text != '_' && *text != '+'))
        return text;
    id->kind = *text == '+' ? ID_HET : ID_TASK;
    if (*text != '_' || text[1] != '[')
        return take_number(text + 1, &id->index);
    id->kind = ID_RANGE;
    text = take_number(text + 2, &id->index);
    if (!text)
        return NULL;
    /* Slurm cuts a long range with "...", and then leaves out the bracket. */
    text += strspn(text, "0123456789,-:%.");
    return text + (*text == ']');
}

int job_id_compare(const struct job_id *a, const struct job_id *b)
{
    return a->base != b->base ? COMPARE(a->base, b->base) : COMPARE(a->index, b->index);
}

struct run {
    uint32_t first, last, step;
};

/* Reads the run after the '[' or ',' at *AT. */
static bool next_run(const char **at, struct run *run)
{
    if (!*at || (**at != '[' && **at != ',') || !(*at = take_number(*at + 1, &run->first)))
        return false;
    run->last = run->first;
    run->step = 1;
    if (**at == '-')
        *at = take_number(*at + 1, &run->last);
    if (*at && **at == ':')
        *at = take_number(*at + 1, &run->step);
    return *at && run->step && run->last >= run->first;
}

int64_t job_id_count(const char *text)
{
    int64_t count = 0;
    struct run run;
    for (const char *at = strchr(text, '['); next_run(&at, &run);)
        count += (int64_t)((run.last - run.first) / run.step) + 1;
    return MAX_OF(count, 1);
}

char *job_id_plain(const char *text)
{
    struct buf runs = {0};
    struct run run;
    for (const char *at = strchr(text, '['); next_run(&at, &run);) {
        if (run.step == 1 && run.last > run.first)
            buf_printf(&runs, ",%u-%u", run.first, run.last);
        else
            for (uint64_t task = run.first; task <= run.last; task += run.step)
                buf_printf(&runs, ",%u", (uint32_t)task);
    }
    char *id = runs.len ? xasprintf("%.*s[%s]", (int)strcspn(text, "["), text, runs.data + 1) : xstrdup(text);
    buf_free(&runs);
    return id;
}

bool job_id_selects(const char *asked, const char *text)
{
    struct job_id want;
    struct job_id have;
    if (!job_id_parse(asked, &want) || !job_id_parse(text, &have) || want.base != have.base)
        return false;
    if (want.kind == ID_PLAIN ||
        (want.kind == have.kind && (want.index == have.index || want.kind == ID_RANGE)))
        return true;
    struct run run;
    for (const char *at = strchr(text, '['); want.kind == ID_TASK && next_run(&at, &run);)
        if (want.index >= run.first && want.index <= run.last && (want.index - run.first) % run.step == 0)
            return true;
    return false;
}

/* The longest number in a log's name is the job's, and the last of equals: run2-48211_7.out. */
static char *id_in_file_name(const char *path)
{
    const char *name = str_base_name(path);
    const char *best = NULL;
    size_t best_len = 0;
    for (const char *at = name; *(at += strcspn(at, digits));) {
        size_t len = strspn(at, digits);
        if (len >= best_len) {
            best = at;
            best_len = len;
        }
        at += len;
        if (*at == '_' && best + best_len == at && at[1] >= '0' && at[1] <= '9')
            at += 1 + strspn(at + 1, digits);
    }
    struct job_id id;
    if (!best || !strchr(name, '.') || !take_number(best, &id.base) || !id.base)
        return NULL;
    const char *end = job_id_parse(best, &id);
    return xstrndup(best, end ? (size_t)(end - best) : best_len);
}

char *job_id_from_argument(const char *argument)
{
    struct job_id id;
    const char *end = job_id_parse(argument, &id);
    if (end && (!*end || *end == '.') && id.base)
        return xstrndup(argument, (size_t)(end - argument));
    size_t len = strspn(argument, digits);
    if (len && strcmp(argument + len, "_*") == 0) /* a folded array, as the list shows it */
        return xstrndup(argument, len);
    return id_in_file_name(argument);
}
