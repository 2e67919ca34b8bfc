/* A usage report as a web page, and as a mail with that page attached. */
#include <math.h>

#include "show/export/html.h"
#include "show/export/mail.h"
#include "show/export/usage_export.h"
#include "show/pages/storage_page.h"
#include "show/pages/usage_page.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAIL_WIDTH = 78 };

/* Frees TEXT. */
static void put_own(struct buf *out, const char *opening, char *text)
{
    html_element(out, opening, text);
    buf_putc(out, '\n');
    free(text);
}

/* Frees the grid. */
static void put_grid(struct buf *out, struct grid *grid)
{
    buf_puts(out, "<p></p><table style=\"white-space:nowrap\"><tr>");
    VEC_EACH (column, &grid->columns)
        html_element(out, column->flags & GRID_RIGHT ? "th" : "th class=text", column->title);
    for (size_t i = 0; i < grid->cells.len; i++) {
        size_t column = i % grid->columns.len;
        buf_puts(out, column ? "" : "</tr>\n<tr>");
        html_element(out, grid->columns.at[column].flags & GRID_RIGHT ? "td" : "td class=text",
                     grid->cells.at[i].text);
    }
    buf_puts(out, "</tr>\n</table>\n");
    grid_free(grid);
}

static void put_balance(struct buf *out, const struct usage_report *report, const struct balance *balance)
{
    double limit = (double)MAX_OF(balance->limit, 1);
    double used = fmin(fmax(percent_of((double)balance->used, limit), 0), 100);
    double committed = fmin(fmax(percent_of(balance_committed(balance), limit), 0), 100 - used);
    buf_puts(out, "<figure>");
    put_own(out, "b", usage_balance_title(balance));
    buf_printf(out,
               "<svg class=%s height=12><rect class=peaks width=100%% height=12 /><rect class=area "
               "width=%.1f%% height=12 /><rect class=bar width=%.1f%% height=12 /></svg>",
               balance_left(balance) == 0 ? "critical" : "cpu", used + committed, used);
    put_own(out, "figcaption", usage_balance_text(report, balance));
    buf_puts(out, "</figure>\n");
}

static void put_history(struct buf *out, const struct usage_report *report)
{
    const struct usage_history *history = &report->history;
    struct grid grid = {0};
    if (history->jobs) {
        html_element(out, "h2", _("By member and by week"));
        usage_member_grid(&grid, report);
        put_grid(out, &grid);
        usage_week_grid(&grid, report);
        put_grid(out, &grid);
        html_element(out, "p class=dim", usage_legend());
    } else if (report->accounted && !history->error) {
        html_element(out, "p", _("No job ran then."));
    }
    if (history->savings.best.len)
        html_element(out, "h2", _("Changes that would save most"));
    VEC_EACH (saving, &history->savings.best)
        put_own(out, "p", usage_saving_text(report, saving));
}

static void put_storage(struct buf *out, const struct storage *storage)
{
    struct grid grid = {0};
    char *unanswered = storage_unanswered(storage);
    storage_grid(&grid, storage);
    if (grid.cells.len || unanswered)
        html_element(out, "h2", _("Storage"));
    if (grid.cells.len)
        put_grid(out, &grid);
    else
        grid_free(&grid);
    if (unanswered)
        put_own(out, "p", unanswered);
}

/* The caller frees it. */
static char *page_of(const struct usage_report *report, const char *title)
{
    struct buf body = {0};
    html_element(&body, "h1", title);
    VEC_EACH (note, &report->notes) {
        buf_puts(&body, "<p class=\"finding info\">");
        html_element(&body, "span", note->message);
        buf_puts(&body, "</p>\n");
    }
    html_element(&body, "h2", _("Budgets"));
    VEC_EACH (balance, &report->balances)
        put_balance(&body, report, balance);
    if (usage_without_budgets(report))
        html_element(&body, "p", usage_without_budgets(report));
    put_history(&body, report);
    put_storage(&body, report->storage);
    if (report->queue_info.shares.len)
        html_element(&body, "h2", _("Fair share"));
    VEC_EACH (share, &report->queue_info.shares)
        put_own(&body, "p", usage_share_text(share));
    struct buf page = {0};
    html_page(&page, title, buf_str(&body));
    buf_free(&body);
    return buf_take(&page);
}

void usage_html(FILE *out, const struct usage_report *report)
{
    char *title = usage_span_title(report);
    char *html = page_of(report, title);
    fputs(html, out);
    free(html);
    free(title);
}

char *usage_mail(const struct usage_report *report, const char *to)
{
    struct page page;
    page_init(&page, MAIL_WIDTH, 0, true);
    usage_page(&page, report, NULL, NULL);
    char *body = page_text(&page);
    char *title = usage_span_title(report);
    char *html = page_of(report, title);
    char *error =
        mail_send(report->source->config,
                  &(struct mail){.to = to,
                                 .subject = title,
                                 .body = body,
                                 .attachments = &(struct attachment){"sjtop-usage.html", "text/html", html},
                                 .attachment_count = 1});
    free(html);
    free(title);
    free(body);
    page_free(&page);
    return error;
}
