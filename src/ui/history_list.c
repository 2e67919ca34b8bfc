#include "ui/history.h"
#include "ui/view_work.h"

void history_list_draw(struct history_list *list, const struct job_set *set, struct page *page)
{
    job_set_page_job_titles(page);
    size_t end = cursor_place(&list->cursor, list->rows.len, page, 0);
    for (size_t at = list->cursor.top; at < end; at++) {
        struct history_memo *memo = &list->memos[at % COUNT_OF(list->memos)];
        if (!memo->row.id || memo->index != list->rows.at[at]) {
            job_set_row_free(&memo->row);
            memo->index = list->rows.at[at];
            job_set_row_of(set, memo->index, list->rows.folded, &memo->row);
        }
        job_set_page_job(page, &memo->row);
        if (at == list->cursor.at)
            page_select_line(page);
    }
}

void history_list_open(struct history_list *list, const struct job_set *set, struct app *app,
                       const struct view *tab)
{
    if (list->cursor.at >= list->rows.len)
        return;
    uint32_t index = list->rows.at[list->cursor.at];
    const struct group *group = list->rows.folded ? job_set_fold(set, index) : NULL;
    struct jobs work = {0};
    if (list->rows.folded && !tab)
        job_set_work_jobs(set, index, &work);
    if (work.len)
        view_work_open_jobs(app, &work);
    else if (group)
        history_open_group(app, set, group);
    else
        app_open_job(app, job_set_get(set, index), tab);
}

void history_list_clear(struct history_list *list)
{
    for (size_t i = 0; i < COUNT_OF(list->memos); i++)
        job_set_row_free(&list->memos[i].row);
    VEC_FREE(&list->rows);
}
