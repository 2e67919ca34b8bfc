#include "show/pages/job_rows.h"

#include "judge/groups/array_pace.h"
#include "monitor/dismissed.h"
#include "show/pages/job_columns.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

struct sortable {
    uint64_t lead[2]; /* the start of the key's text, so that most comparisons need not follow its pointer */
    struct sort_key key;
    uint64_t id;
    uint32_t fold_key;
    struct job_row row;
};

struct sortables {
    VEC_OF(struct sortable);
};

bool job_matches(const struct job *job, const char *note, const struct strings *words)
{
    const char *const fields[] = {job->name,  job->id,     state_name(job->state), job->user, job->partition,
                                  job->nodes, job->reason, job->account,           note,      job->cluster};
    VEC_EACH (word, words) {
        size_t i = 0;
        while (i < COUNT_OF(fields) && !(fields[i] && strcasestr(fields[i], *word)))
            i++;
        if (i == COUNT_OF(fields) && !job_has_word(job, *word) &&
            strcasecmp(*word, state_short_name(job->state)) != 0)
            return false;
    }
    return true;
}

/* Trouble that can still be acted on, trouble that is over, then the running, the waiting, and the latest to
 * end. */
static enum section section_of(const struct entry *entry)
{
    enum job_phase phase = job_phase(entry->job);
    return phase == PHASE_RUNNING   ? SECTION_RUNNING
           : phase == PHASE_WAITING ? SECTION_WAITING
                                    : SECTION_ENDED;
}

/* By section; there the loudest first, and of those that have ended the latest. */
static double urgency_of(const struct job_row *row)
{
    const double tier_size = 1e11;
    enum severity severity = job_row_severity(row);
    int tier = 3 * row->section + (severity == SEVERITY_CRITICAL ? 0 : severity == SEVERITY_WARNING ? 1 : 2);
    return tier * tier_size - (row->section == SECTION_ENDED ? (double)row->entry->job->end : 0);
}

uint32_t entry_fold_key(const struct entry *entry, bool by_work)
{
    const struct job *job = entry->job;
    if (by_work && job->work.kind)
        return job->work.id;
    return job->key.kind == ID_TASK || job->key.kind == ID_RANGE ? job->key.base : 0;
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
    item->key = options->sort ? options->sort->sort_key(&row) : (struct sort_key){.number = urgency_of(&row)};
    if (item->key.text)
        set_lead(item);
}

static int by_id(const void *a, const void *b)
{
    const struct sortable *one = a;
    const struct sortable *other = b;
    return one->id != other->id
               ? COMPARE(one->id, other->id)
               : strcmp(str_or(one->row.entry->job->cluster, ""), str_or(other->row.entry->job->cluster, ""));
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

static void count_member(struct fold *fold, const struct entry *entry)
{
    int64_t *const by_section[] = {&fold->running, &fold->waiting, &fold->done};
    int64_t *count = by_section[section_of(entry)];
    if (entry->job->work.superseded_by || (entry->ending == ENDING_FAILED && !entry_is_failure(entry)))
        return;
    if (entry->ending == ENDING_FAILED)
        count = entry->job->state == STATE_TIMEOUT ? &fold->timed_out : &fold->failed;
    else if (entry->ending == ENDING_CANCELLED)
        count = &fold->cancelled;
    *count += job_id_count(entry->job->id);
}

static struct job_row fold_of_work(struct fold *fold)
{
    struct work_row work = {0};
    struct job_row row = {.entry = fold->members.at[0], .fold = fold, .section = SECTION_ENDED};
    VEC_EACH (each, &fold->members) {
        struct entry *entry = *each;
        struct row_verdict own = {(char *)entry->note, entry->dismissed ? SEVERITY_NONE : entry->severity,
                                  entry->cpu_pct, entry->mem_pct};
        if (work_row_add(&work, entry->job, &own))
            row.entry = entry;
        row.section = MIN_OF(row.section, (uint8_t)section_of(entry));
    }
    work_row_finish(&work, clock_now());
    fold->dismissed = row.entry->dismissed;
    fold->ends_in_s = UNKNOWN;
    fold->id = work.id;
    fold->title = work.name;
    fold->verdict = work.verdict;
    work.name = work.verdict.note = NULL;
    work_row_free(&work);
    return row;
}

static struct job_row fold_of(const struct sortable *items, size_t count, const struct row_options *options)
{
    struct fold *fold = xcalloc(1, sizeof *fold);
    const struct job_row *lead = &items->row;
    struct jobs jobs = {0};
    bool warns = false;
    fold->key = items->fold_key;
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = items[i].row.entry;
        VEC_PUSH(&fold->members, entry);
        jobs_add(&jobs, entry->job);
        count_member(fold, entry);
        fold->dismissed |= entry->dismissed;
        warns |= entry->severity >= SEVERITY_WARNING && !entry->dismissed;
        lead = urgency_of(&items[i].row) < urgency_of(lead) ? &items[i].row : lead;
    }
    for (size_t i = 0; options->open && i < options->open->len; i++)
        fold->open |= options->open->at[i] == fold->key;
    if (options->by_work && lead->entry->job->work.kind) {
        VEC_FREE(&jobs);
        return fold_of_work(fold);
    }
    fold->verdict = row_verdict_of_jobs(monitor_source(lead->entry->monitor), &jobs);
    fold->dismissed = !warns && (fold->dismissed || dismissed_has(lead->entry->job));
    fold->ends_in_s = array_remaining_s(&jobs);
    VEC_FREE(&jobs);
    return (struct job_row){.entry = lead->entry, .fold = fold, .section = lead->section};
}

static int by_fold(const void *left, const void *right)
{
    const struct sortable *a = left;
    const struct sortable *b = right;
    if (a->fold_key != b->fold_key)
        return COMPARE(a->fold_key, b->fold_key);
    const struct job *one = a->row.entry->job;
    const struct job *other = b->row.entry->job;
    /* Both are interned. */
    return one->user != other->user ? COMPARE((uintptr_t)one->user, (uintptr_t)other->user)
                                    : COMPARE((uintptr_t)one->cluster, (uintptr_t)other->cluster);
}

static int by_fold_and_id(const void *a, const void *b)
{
    int order = by_fold(a, b);
    return order ? order : by_id(a, b);
}

static void add_folds(struct sortables *top, struct sortables *tasks, const struct row_options *options)
{
    VEC_SORT(tasks, by_fold_and_id);
    for (size_t first = 0, end = 0; first < tasks->len; first = end) {
        while (end < tasks->len && by_fold(&tasks->at[end], &tasks->at[first]) == 0)
            end++;
        const struct sortable *task = &tasks->at[first];
        bool alone = end - first == 1 && job_id_count(task->row.entry->job->id) == 1 &&
                     !(options->by_work && task->row.entry->job->work.count > 1);
        add(top, alone ? task->row : fold_of(task, end - first, options), options);
    }
}

static void add_members(struct job_rows *rows, struct job_row row, const struct row_options *options)
{
    struct sortables tasks = {0};
    VEC_EACH (entry, &row.fold->members)
        add(&tasks, (struct job_row){.entry = *entry, .nested = true, .section = (uint8_t)section_of(*entry)},
            options);
    sort(&tasks, options->reverse);
    VEC_EACH (task, &tasks) {
        task->row.section = row.section;
        VEC_PUSH(rows, task->row);
    }
    VEC_FREE(&tasks);
}

static void add_entry(struct sortables *top, struct sortables *tasks, struct entry *entry,
                      const struct strings *words, const struct row_options *options)
{
    enum job_phase phase = job_phase(entry->job);
    bool too_old = phase == PHASE_ENDED &&
                   (options->active_only || (entry->job->end > 0 && entry->job->end < options->ended_since));
    if (!entry_is_listed(entry) || !job_has_words(entry->job, options->match) || too_old ||
        !job_matches(entry->job, entry->note, words))
        return;
    uint32_t key = options->flat ? 0 : entry_fold_key(entry, options->by_work);
    struct sortables *list = key ? tasks : top;
    add(list, (struct job_row){.entry = entry, .section = (uint8_t)section_of(entry)}, options);
    list->at[list->len - 1].fold_key = key;
}

void job_rows_build(struct job_rows *rows, const struct monitors *monitors, const struct row_options *options)
{
    job_rows_free(rows);
    struct strings words = {0};
    strings_split(&words, options->filter ? options->filter : "", " ");
    struct sortables top = {0};
    struct sortables tasks = {0};
    VEC_EACH (monitor, monitors)
        VEC_EACH (entry, monitor_entries(*monitor))
            add_entry(&top, &tasks, *entry, &words, options);
    add_folds(&top, &tasks, options);
    sort(&top, options->reverse);
    VEC_RESERVE(rows, top.len);
    VEC_EACH (item, &top) {
        VEC_PUSH(rows, item->row);
        if (item->row.fold && item->row.fold->open)
            add_members(rows, item->row, options);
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
            free(row->fold->title);
        }
        free(row->fold);
    }
    VEC_FREE(rows);
}

/* The row's fold where its verdict is the one to show; else NULL. */
static const struct fold *judged_whole(const struct job_row *row)
{
    const struct fold *fold = row->fold;
    bool outweighs =
        fold && fold->verdict.note && (fold->title || fold->verdict.severity >= row->entry->severity);
    return outweighs || job_phase(row->entry->job) == PHASE_ENDED ? fold : NULL;
}

bool job_row_is_dismissed(const struct job_row *row)
{
    const struct fold *whole = judged_whole(row);
    return whole ? whole->dismissed : row->entry->dismissed;
}

enum severity job_row_severity(const struct job_row *row)
{
    if (job_row_is_dismissed(row))
        return SEVERITY_NONE;
    const struct fold *whole = judged_whole(row);
    return whole ? whole->verdict.severity : row->entry->severity;
}

const char *job_row_note(const struct job_row *row)
{
    const struct fold *whole = judged_whole(row);
    return whole ? whole->verdict.note : row->entry->note;
}
