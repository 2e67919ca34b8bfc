#include "ui/history.h"

#include "analysis/work_set.h"
#include "ui/view_work.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"

#include <math.h>
#include <string.h>

enum order { BY_ID, BY_NAME, BY_STATE, BY_END, BY_RUN_TIME, BY_CORE_HOURS, BY_CPU_USE, BY_MEM_USE, BY_IDLE };

static void titles(void *self, struct strings *out)
{
    (void)self;
    strings_add_all(out, _("JOB"), _("NAME"), _("STATE"), _("ENDED"), _("TIME"), _("CORE-H"), _("CPU"),
                    _("MEM"), _("Idle core-hours"), _("Unused memory"), _("Idle GPU-hours"), NULL);
}

static const struct group *fold_of(const struct history_list *list, size_t row)
{
    return list->rows.folded ? job_set_fold(list->set, list->rows.at[row]) : NULL;
}

static struct sort_key key(void *self, size_t row, size_t title)
{
    const struct history_list *list = self;
    const struct job *job = job_set_get(list->set, list->rows.at[row]);
    const struct group *group = fold_of(list, row);
    if (title == BY_NAME || title == BY_STATE)
        return (struct sort_key){0, title == BY_NAME ? job->name : state_name(job->state)};
    const int64_t counts[] = {[BY_ID] = job->key.base,
                              [BY_END] = job->end,
                              [BY_RUN_TIME] = group ? group->peak.elapsed_s : job->elapsed_s};
    if (title <= BY_RUN_TIME)
        return (struct sort_key){.number = counts[title] < 0 ? NAN : (double)-counts[title]};
    struct usage_totals own = {0};
    struct job_facts facts;
    job_set_facts(list->set, list->rows.at[row], &facts);
    usage_totals_add(&own, &facts);
    const struct spending *spent = (group ? &group->totals : &own)->spent;
    double value = title == BY_CORE_HOURS ? spending_reserved(&spent[RESOURCE_CPU])
                   : title < BY_IDLE      ? spending_pct(&spent[title - BY_CPU_USE])
                                     : spending_unused(&spent[MIN_OF(title - BY_IDLE, RESOURCE_COUNT - 1)]);
    return (struct sort_key){.number = -value};
}

/* A filter looks at every row after each key, and judging a job costs far more than matching it. */
static const char *note_of(struct history_list *list, size_t row)
{
    while (list->notes.len <= row) {
        uint32_t index = list->rows.at[list->notes.len];
        struct job_facts facts;
        job_set_facts(list->set, index, &facts);
        char *note = row_verdict_in_set(list->set, index, &facts).note;
        VEC_PUSH(&list->notes, intern(note));
        free(note);
    }
    return list->notes.at[row];
}

static bool matches(void *self, size_t row, const struct strings *words)
{
    struct history_list *list = self;
    const char *note = note_of(list, row);
    return job_matches(job_set_get(list->set, list->rows.at[row]), note, words);
}

static struct label name(void *self, size_t row)
{
    const struct history_list *list = self;
    const struct job *job = job_set_get(list->set, list->rows.at[row]);
    struct label label = format_count(job->key.base);
    if (!fold_of(list, row))
        str_copy(label.text, sizeof label.text, job->id);
    return label;
}

static void jobs(void *self, size_t row, struct jobs *out)
{
    const struct history_list *list = self;
    const struct group *group = fold_of(list, row);
    size_t before = out->len;
    struct jobs work = {0};
    if (list->rows.folded)
        job_set_work_jobs(list->set, list->rows.at[row], &work);
    VEC_EACH (job, &work)
        jobs_add(out, *job);
    for (uint32_t i = group && !work.len ? group->first : NO_JOB; i != NO_JOB;
         i = list->set->members[i].next[group->kind])
        jobs_add(out, job_copy(job_set_get(list->set, i)));
    if (out->len == before)
        jobs_add(out, job_copy(job_set_get(list->set, list->rows.at[row])));
    VEC_FREE(&work);
}

void history_list_show(struct history_list *list, const struct job_set *set)
{
    static const struct table_source source = {
        .titles = titles, .key = key, .matches = matches, .name = name, .jobs = jobs};
    list->set = set;
    list->table.source = &source;
    list->table.self = list;
    table_set_count(&list->table, list->rows.len);
}

void history_list_draw(struct history_list *list, struct page *page)
{
    struct table *table = &list->table;
    table_draw_status(table, page);
    if (page->column)
        page_newline(page);
    job_set_page_job_titles(page);
    table_note_titles(table, page);
    size_t end = cursor_place(&table->cursor, table->cursor.count, page_lines_left(page));
    for (size_t at = table->cursor.top; at < end; at++) {
        struct history_memo *memo = &list->memos[at % COUNT_OF(list->memos)];
        uint32_t index = list->rows.at[table_row_at(table, at)];
        if (!memo->row.id || memo->index != index) {
            job_set_row_free(&memo->row);
            memo->index = index;
            job_set_row_of(list->set, index, list->rows.folded, &memo->row);
        }
        job_set_page_job(page, &memo->row);
        table_note_row(table, page, at);
    }
}

void history_list_open(struct history_list *list, struct app *app, const struct view *tab)
{
    size_t row = table_selected(&list->table);
    if (row >= list->rows.len)
        return;
    struct jobs work = {0};
    if (list->rows.folded && !tab)
        job_set_work_jobs(list->set, list->rows.at[row], &work);
    if (work.len)
        view_work_open_jobs(app, &work);
    else if (fold_of(list, row))
        history_open_group(app, list->set, fold_of(list, row));
    else
        app_open_job(app, job_set_get(list->set, list->rows.at[row]), tab);
}

void history_list_forget(struct history_list *list)
{
    for (size_t i = 0; i < COUNT_OF(list->memos); i++)
        job_set_row_free(&list->memos[i].row);
    VEC_EACH (note, &list->notes)
        intern_release(*note);
    VEC_FREE(&list->notes);
    VEC_FREE(&list->rows);
    list->table.count = list->table.cursor.count = 0;
}

void history_list_clear(struct history_list *list)
{
    history_list_forget(list);
    table_clear(&list->table);
}
