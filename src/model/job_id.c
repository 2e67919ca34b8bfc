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

static bool run_has(const struct run *run, uint64_t task)
{
    return task >= run->first && task <= run->last && (task - run->first) % run->step == 0;
}

static bool runs_meet(const struct run *sparse, const struct run *dense)
{
    uint64_t task = sparse->first;
    if (task < dense->first)
        task += (dense->first - task + sparse->step - 1) / sparse->step * sparse->step;
    /* After so many strides the pattern repeats. */
    for (uint32_t i = 0; i < dense->step && task <= MIN_OF(sparse->last, dense->last);
         i++, task += sparse->step)
        if (run_has(dense, task))
            return true;
    return false;
}

/* Whether a task of TEXT, the id of a task or a range, is in RUN. */
static bool has_task_in(const char *text, const struct job_id *id, const struct run *run)
{
    if (id->kind == ID_TASK)
        return run_has(run, id->index);
    struct run own;
    for (const char *at = strchr(text, '['); id->kind == ID_RANGE && next_run(&at, &own);)
        if (own.step > run->step ? runs_meet(&own, run) : runs_meet(run, &own))
            return true;
    return false;
}

bool job_id_selects(const char *asked, const char *text)
{
    struct job_id want;
    struct job_id have;
    if (!job_id_parse(asked, &want) || !job_id_parse(text, &have) || want.base != have.base)
        return false;
    if (want.kind == ID_PLAIN || (want.kind == have.kind && want.index == have.index))
        return true;
    struct run run = {want.index, want.index, 1};
    for (const char *at = strchr(asked, '['); want.kind == ID_RANGE && next_run(&at, &run);)
        if (has_task_in(text, &have, &run))
            return true;
    return want.kind == ID_TASK && has_task_in(text, &have, &run);
}

void job_id_list_split(const char *list, struct strings *ids)
{
    while (*list) {
        size_t len = strcspn(list, ",[");
        if (list[len] == '[') {
            len += strcspn(list + len, "]");
            len += strcspn(list + len, ",");
        }
        if (len)
            strings_addf(ids, "%.*s", (int)len, list);
        list += len + (list[len] == ',');
    }
}

bool job_id_without_commas(const char *text, struct strings *ids)
{
    const char *at = strchr(text, '[');
    int base_len = (int)strcspn(text, "_");
    if (!at || strstr(at, "...")) { /* Slurm has cut it, so only the whole array is sure to hold them */
        strings_addf(ids, "%.*s", at ? base_len : (int)strlen(text), text);
        return true;
    }
    do {
        const char *start = at + 1;
        struct run run;
        if (!next_run(&at, &run))
            return false;
        strings_addf(ids, "%.*s_[%.*s]", base_len, text, (int)(at - start), start);
    } while (*at == ',');
    return true;
}

void job_id_tasks(const char *text, struct strings *ids)
{
    struct run run;
    for (const char *at = strchr(text, '['); next_run(&at, &run);)
        for (uint64_t task = run.first; task <= run.last; task += run.step)
            strings_addf(ids, "%.*s_%u", (int)strcspn(text, "_"), text, (uint32_t)task);
}

static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"; /* Crockford's base 32 */

struct label sluid_format(uint64_t sluid)
{
    struct label label = {"s"};
    for (size_t i = SLUID_LEN - 1; i > 0; i--, sluid /= 32)
        label.text[i] = alphabet[sluid % 32];
    return label;
}

const char *sluid_in_argument(const char *argument)
{
    for (const char *at = str_base_name(argument); (at = strchr(at, 's')); at++)
        if (strspn(at + 1, alphabet) == SLUID_LEN - 1 && at[1] <= 'F')
            return at;
    return NULL;
}

/* The longest number in a log's name is the job's, and the last of equals: run2-48211_7.out. */
static char *id_in_file_name(const char *path)
{
    const char *name = str_base_name(path);
    const char *sluid = sluid_in_argument(name);
    const char *best = NULL;
    size_t best_len = 0;
    for (const char *at = name; *(at += strcspn(at, digits));) {
        size_t len = strspn(at, digits);
        if (len >= best_len && !(sluid && at > sluid && at < sluid + SLUID_LEN)) {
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
