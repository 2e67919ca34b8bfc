#include "ui/history.h"

void history_list_draw(struct history_list *list, const struct survey *survey, struct page *page)
{
    survey_page_job_titles(page);
    size_t end = cursor_place(&list->cursor, list->rows.len, page, 0);
    for (size_t at = list->cursor.top; at < end; at++) {
        struct history_memo *memo = &list->memos[at % COUNT_OF(list->memos)];
        if (!memo->row.id || memo->index != list->rows.at[at]) {
            survey_row_free(&memo->row);
            memo->index = list->rows.at[at];
            survey_row_of(survey, memo->index, list->rows.folded, &memo->row);
        }
        survey_page_job(page, &memo->row);
        if (at == list->cursor.at)
            page_select_line(page);
    }
}

void history_list_open(struct history_list *list, const struct survey *survey, struct app *app,
                       const struct view *tab)
{
    if (list->cursor.at >= list->rows.len)
        return;
    uint32_t index = list->rows.at[list->cursor.at];
    const struct group *group = list->rows.folded ? survey_fold(survey, index) : NULL;
    if (group)
        history_open_group(app, survey, group);
    else
        app_open_job(app, ledger_peek(survey->ledger, index), tab);
}

void history_list_clear(struct history_list *list)
{
    for (size_t i = 0; i < COUNT_OF(list->memos); i++)
        survey_row_free(&list->memos[i].row);
    VEC_FREE(&list->rows);
}
