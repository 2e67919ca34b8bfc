#include "show/pages/job_rows.h"

#include "show/pages/job_columns.h"
#include "util/units.h"

#include <ctype.h>

struct sortable {
    uint64_t lead[2]; /* the start of the key's text, so that most comparisons need not follow its pointer */
    struct sort_key key;
    uint64_t id;
    struct job_row row;
};

struct sortables {
    VEC_OF(struct sortable);
};

bool entry_matches(const struct entry *entry, const struct strings *words)
{
    const struct job *job = entry->job;
    const char *const fields[] = {job->name,  job->id,     state_name(job->state), job->user,  job->partition,
                                  job->nodes, job->reason, job->account,           entry->note};
    VEC_EACH (word, words) {
        size_t i = 0;
        while (i < COUNT_OF(fields) && !(fields[i] && strcasestr(fields[i], *word)))
            i++;
        if (i == COUNT_OF(fields) && strcasecmp(*word, state_short_name(job->state)) != 0)
            return false;
    }
    return true;
}

/* Trouble that can still be acted on, trouble that is over, then the running, the waiting, and the latest to
 * end. */
static double urgency_of(const struct entry *entry)
{
    static const int by_phase[] = {
        [PHASE_RUNNING] = 3, [PHASE_WAITING] = 4, [PHASE_ENDED] = 5, [PHASE_UNKNOWN] = 5};
    const double tier_size = 1e11;
    int tier = by_phase[job_phase(entry->job)];
    bool over = tier == by_phase[PHASE_ENDED];
    if (entry->severity >= SEVERITY_WARNING)
        tier = over ? 2 : entry->severity == SEVERITY_WARNING;
    return tier * tier_size - (over ? (double)entry->job->end : 0);
}

/* Lower case, and each number after a byte that grows with its length, so that run2 comes before run10. */
static void set_lead(struct sortable *item)
{
    size_t digits_left = 0;
    const char *text = item->key.text;
    for (size_t i = 0; *text && i < sizeof item->lead; i++) {
        unsigned char byte = (unsigned char)*text;
        if (!digits_left && isdigit(byte)) {
            digits_left = strspn(text, "0123456789");
            byte = (unsigned char)('0' + MIN_OF(digits_left, 9));
        } else {
            digits_left -= digits_left > 0;
            text++;
        }
        item->lead[i / 8] |= (uint64_t)(byte < 0x80 ? tolower(byte) : byte) << (56 - i % 8 * 8);
    }
}

static void add(struct sortables *list, struct job_row row, const struct row_options *options)
{
    struct sortable *item = VEC_ADD(list);
    item->row = row;
    item->id = (uint64_t)row.entry->job->key.base << 32 | row.entry->job->key.index;
    item->key =
        options->sort ? options->sort->sort_key(&row) : (struct sort_key){.number = urgency_of(row.entry)};
    if (item->key.text)
        set_lead(item);
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct sortable *)a)->id, ((const struct sortable *)b)->id);
}

static int by_key(const void *left, const void *right)
{
    const struct sortable *a = left;
    const struct sortable *b = right;
    size_t half = a->lead[0] == b->lead[0];
    if (a->lead[half] != b->lead[half])
        return COMPARE(a->lead[half], b->lead[half]);
    int order = a->key.text == b->key.text ? 0 : strverscmp(a->key.text, b->key.text);
    if (!order)
        order = COMPARE(a->key.number, b->key.number);
    return order ? order : by_id(a, b);
}

/* Rows without a value come last, whichever way the others go. */
static void sort(struct sortables *list, bool reverse)
{
    size_t known = 0;
    VEC_EACH (item, list) {
        if (!isnan(item->key.number)) {
            struct sortable other = list->at[known];
            list->at[known++] = *item;
            if (item != &list->at[known - 1])
                *item = other;
        }
    }
    if (!list->len)
        return;
    qsort(list->at, known, sizeof *list->at, by_key);
    qsort(list->at + known, list->len - known, sizeof *list->at, by_id);
    for (size_t i = 0; reverse && i < known / 2; i++) {
        struct sortable other = list->at[i];
        list->at[i] = list->at[known - 1 - i];
        list->at[known - 1 - i] = other;
    }
}

static struct job_row fold_of(const struct sortable *tasks, size_t count, const struct row_options *options)
{
    struct fold *fold = xcalloc(1, sizeof *fold);
    struct entry *lead = tasks->row.entry;
    struct jobs jobs = {0};
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = tasks[i].row.entry;
        VEC_PUSH(&fold->members, entry);
        fold->counts[entry->job->state] += job_id_count(entry->job->id);
        jobs_add(&jobs, entry->job);
        if (urgency_of(entry) < urgency_of(lead))
            lead = entry;
    }
    fold->verdict = row_verdict_of_tasks(options->source, &jobs);
    VEC_FREE(&jobs);
    for (size_t i = 0; options->open && i < options->open->len; i++)
        fold->open |= options->open->at[i] == lead->job->key.base;
    return (struct job_row){.entry = lead, .fold = fold};
}

static void add_arrays(struct sortables *top, struct sortables *tasks, const struct row_options *options)
{
    VEC_SORT(tasks, by_id);
    for (size_t first = 0, end = 0; first < tasks->len; first = end) {
        while (end < tasks->len && tasks->at[end].id >> 32 == tasks->at[first].id >> 32)
            end++;
        const struct sortable *task = &tasks->at[first];
        bool alone = end - first == 1 && job_id_count(task->row.entry->job->id) == 1;
        add(top, alone ? task->row : fold_of(task, end - first, options), options);
    }
}

static void add_tasks(struct job_rows *rows, const struct fold *fold, const struct row_options *options)
{
    struct sortables tasks = {0};
    VEC_EACH (entry, &fold->members)
        add(&tasks, (struct job_row){.entry = *entry, .nested = true}, options);
    sort(&tasks, options->reverse);
    VEC_EACH (task, &tasks)
        VEC_PUSH(rows, task->row);
    VEC_FREE(&tasks);
}

void job_rows_build(struct job_rows *rows, const struct entries *entries, const struct row_options *options)
{
    job_rows_free(rows);
    struct strings words = {0};
    strings_split(&words, options->filter ? options->filter : "", " ");
    struct sortables top = {0};
    struct sortables tasks = {0};
    VEC_EACH (each, entries) {
        struct entry *entry = *each;
        enum job_phase phase = job_phase(entry->job);
        bool too_old =
            phase == PHASE_ENDED &&
            (options->active_only || (entry->job->end > 0 && entry->job->end < options->ended_since));
        if (!entry->in_scope || too_old || !entry_matches(entry, &words))
            continue;
        bool in_array = entry->job->key.kind == ID_TASK || entry->job->key.kind == ID_RANGE;
        add(in_array && !options->flat ? &tasks : &top, (struct job_row){.entry = entry}, options);
    }
    add_arrays(&top, &tasks, options);
    sort(&top, options->reverse);
    VEC_RESERVE(rows, top.len);
    VEC_EACH (item, &top) {
        VEC_PUSH(rows, item->row);
        if (item->row.fold && item->row.fold->open)
            add_tasks(rows, item->row.fold, options);
    }
    VEC_FREE(&top);
    VEC_FREE(&tasks);
    strings_free(&words);
}

void job_rows_free(struct job_rows *rows)
{
    VEC_EACH (row, rows) {
        if (row->fold) {
            VEC_FREE(&row->fold->members);
            free(row->fold->verdict.note);
        }
        free(row->fold);
    }
    VEC_FREE(rows);
}

static bool speaks_for_whole(const struct job_row *row)
{
    return row->fold && (job_phase(row->entry->job) == PHASE_ENDED ||
                         (row->fold->verdict.note && row->fold->verdict.severity >= row->entry->severity));
}

enum severity job_row_severity(const struct job_row *row)
{
    return speaks_for_whole(row) ? row->fold->verdict.severity : row->entry->severity;
}

const char *job_row_note(const struct job_row *row)
{
    return speaks_for_whole(row) ? row->fold->verdict.note : row->entry->note;
}
