#include "show/pages/usage_page.h"

#include <math.h>
#include <string.h>

#include "judge/usage/job_cost.h"
#include "show/draw/widgets.h"
#include "show/pages/storage_page.h"
#include "util/i18n.h"
#include "util/str.h"

#define JOULES_IN_KWH 3.6e6
#define SOON_S (14 * DAY)
enum { METER_WIDTH = 24 };

struct label format_day(int64_t epoch)
{
    struct label label = format_time(epoch);
    label.text[strcspn(label.text, " ")] = '\0';
    return label;
}

char *usage_balance_title(const struct balance *balance)
{
    char *owner = balance_owner(balance);
    char *unit = balance_unit(balance);
    char *title = xasprintf("%s: %s", owner, unit);
    free(owner);
    free(unit);
    return title;
}

static void say_outlook(struct buf *text, const struct balance *balance)
{
    struct label reset = format_day(balance->decay.next_reset);
    switch (balance->forecast.outlook) {
    case FORECAST_SPENT:
        buf_say(text, "%s", _("It is spent."));
        break;
    case FORECAST_RUNS_OUT:
        buf_say(text, _("At the recent pace it runs out on %s."),
                format_day(balance->forecast.runs_out).text);
        break;
    case FORECAST_RESET:
        buf_say(text, _("At the recent pace it lasts until its use is reset on %s."), reset.text);
        return;
    case FORECAST_DECAYS:
        buf_say(text, "%s", _("At the recent pace it does not run out, since old use decays."));
        return;
    case FORECAST_IDLE:
        buf_say(text, "%s", _("Next to nothing was spent lately, so it does not run out."));
        return;
    default:
        buf_say(text, "%s", _("When it runs out is unknown."));
    }
    if (balance->decay.next_reset != UNKNOWN)
        buf_say(text, _("Its use is reset on %s."), reset.text);
    else if (balance->forecast.outlook == FORECAST_SPENT && balance->decay.half_life_s > 0)
        buf_say(text, _("Its use halves every %s."), format_span((int64_t)balance->decay.half_life_s).text);
}

char *usage_balance_text(const struct usage_report *report, const struct balance *balance)
{
    const struct config *config = report->source->config;
    struct buf text = {0};
    double left = balance_left(balance);
    buf_printf(&text, _("%s of %s used, %s committed, %s left."),
               balance_hours(balance, (double)balance->used).text,
               balance_hours(balance, (double)balance->limit).text,
               balance_hours(balance, balance_committed(balance)).text, balance_hours(balance, left).text);
    if (str_eq(balance->tres, "billing") && money_for(config, left * MINUTE) > 0)
        buf_say(&text, _("That is worth %s."), format_money(config, left * MINUTE).text);
    if (left == 0 && balance->used < balance->limit)
        buf_say(&text, "%s", _("The jobs in the queue could spend all the rest."));
    if (!report->pace.query)
        say_outlook(&text, balance);
    return buf_take(&text);
}

const char *usage_without_budgets(const struct usage_report *report)
{
    if (report->balances.len)
        return NULL;
    return report->knows_budgets ? _("There is no budget: Slurm sets no limit on the hours that may be used.")
                                 : _("No budget can be shown.");
}

char *usage_share_text(const struct share *share)
{
    struct buf text = {0};
    if (isnan(share->fairshare))
        buf_printf(&text, _("In account %s the factor is unknown."), share->account);
    else
        buf_printf(&text, _("In account %s the factor is %.2f, where 1 puts jobs first."), share->account,
                   share->fairshare);
    if (!isnan(share->account_share) && !isnan(share->account_usage) && !str_eq(share->account, "root"))
        buf_say(&text, _("The account has %s of the shares and %s of the recent use."),
                format_pct(100 * share->account_share).text, format_pct(100 * share->account_usage).text);
    return buf_take(&text);
}

char *usage_saving_text(const struct usage_report *report, const struct saving *saving)
{
    const struct config *config = report->source->config;
    struct buf text = {0};
    struct label hours = format_hours(saving->billing_s);
    if (saving->billing_s < HOUR / 100.0)
        return xstrdup(saving->message);
    if (config->usage_price > 0)
        buf_printf(&text, _("Up to %s billing hours (%s):"), hours.text,
                   format_money(config, saving->billing_s).text);
    else
        buf_printf(&text, _("Up to %s billing hours:"), hours.text);
    buf_say(&text, "%s", saving->message);
    return buf_take(&text);
}

char *usage_span_title(const struct usage_report *report)
{
    const struct usage_choice *choice = &report->choice;
    struct label since = format_day(choice->since);
    struct label until = format_day(choice->until - 1);
    return choice->account
               ? xasprintf(_("Use of account %s from %s to %s"), choice->account, since.text, until.text)
               : xasprintf(_("Use from %s to %s"), since.text, until.text);
}

/* Adds the titles if SUMS is NULL, and else a row's figures. A column that would be empty is left out. */
static void put_figures(struct grid *grid, const struct usage_report *report, const struct usage_sums *sums,
                        enum style style)
{
    const struct config *config = report->source->config;
    const struct usage_sums *all = &report->history.tally.sums;
    const struct usage_sums *row = sums ? sums : all;
    const struct {
        const char *title;
        struct label figure;
        bool shown, optional;
    } columns[] = {
        {_("JOBS"), format_count(row->jobs), true, true},
        {_("CORE-H"), format_hours(row->cpu.reserved), true, false},
        {_("CPU"), format_pct(spending_pct(&row->cpu)), true, false},
        {_("GPU-H"), format_hours(row->gpu.reserved), all->gpu.reserved > 0, false},
        {_("GPU"), format_pct(spending_pct(&row->gpu)), all->gpu.measured > 0, true},
        /* TRANSLATORS: the titles of billing hours, and of those among them that failed jobs took. */
        {_("BILLED-H"), format_hours(row->billing_s), true, false},
        {_("FAILED"), format_hours(row->failed_billing_s), true, true},
        {_("COST"), format_money(config, row->billing_s), config->usage_price > 0, false},
        {"kWh", format_hours(row->energy_j > 0 ? row->energy_j / JOULES_IN_KWH * HOUR : NAN),
         all->energy_j > 0, true},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (columns[i].shown && sums)
            grid_put(grid, style, columns[i].figure.text);
        else if (columns[i].shown)
            grid_column(grid, columns[i].title, GRID_RIGHT | (columns[i].optional ? GRID_OPTIONAL : 0));
    }
}

const char *usage_legend(void)
{
    return _("CPU is the use of the jobs that Slurm measured. FAILED is the part of BILLED-H that failed "
             "jobs took.");
}

void usage_member_grid(struct grid *grid, const struct usage_report *report)
{
    const struct tally *tally = &report->history.tally;
    bool with_account = tally->many_accounts || !report->choice.account;
    grid_column(grid, _("USER"), GRID_SHRINK);
    if (with_account)
        grid_column(grid, _("ACCOUNT"), GRID_SHRINK);
    put_figures(grid, report, NULL, STYLE_PLAIN);
    VEC_EACH (member, &tally->members) {
        grid_put(grid, STYLE_PLAIN, (*member)->user);
        if (with_account)
            grid_put(grid, STYLE_PLAIN, (*member)->account);
        put_figures(grid, report, &(*member)->sums, STYLE_PLAIN);
    }
    if (tally->members.len < 2)
        return;
    grid_put(grid, STYLE_BOLD, _("Total"));
    if (with_account)
        grid_put(grid, STYLE_BOLD, "");
    put_figures(grid, report, &tally->sums, STYLE_BOLD);
}

void usage_week_grid(struct grid *grid, const struct usage_report *report)
{
    grid_column(grid, _("WEEK OF"), 0);
    put_figures(grid, report, NULL, STYLE_PLAIN);
    VEC_EACH (week, &report->history.tally.weeks) {
        grid_put(grid, STYLE_PLAIN, format_day(week->start).text);
        put_figures(grid, report, &week->sums, STYLE_PLAIN);
    }
}

/* Frees TEXT. */
static void wrap_at(struct page *page, int column, enum style style, char *text)
{
    page_pad(page, column);
    page_wrap(page, style, text);
    free(text);
}

static void draw_balance(struct page *page, const struct usage_report *report, const struct balance *balance)
{
    const struct forecast *forecast = &balance->forecast;
    double limit = (double)balance->limit;
    bool spent = balance->used >= balance->limit;
    bool soon = balance_left(balance) == 0 ||
                (forecast->runs_out != UNKNOWN && forecast->runs_out - report->now < SOON_S);
    enum style style = spent ? STYLE_CRITICAL : soon ? STYLE_WARNING : STYLE_PLAIN;
    const struct meter_part parts[] = {{spent && limit == 0 ? 100 : percent_of((double)balance->used, limit),
                                        spent ? STYLE_CRITICAL : STYLE_CPU},
                                       {percent_of(balance_committed(balance), limit), STYLE_CACHE}};
    widget_meter(page, MIN_OF(METER_WIDTH, page->width / 3), parts, COUNT_OF(parts),
                 format_pct(parts[0].pct).text);
    wrap_at(page, page->column + 1, STYLE_BOLD, usage_balance_title(balance));
    wrap_at(page, 2, style, usage_balance_text(report, balance));
}

static void draw_history(struct page *page, const struct usage_report *report, grid_drawer *draw_members,
                         void *context)
{
    const struct usage_history *history = &report->history;
    if (!report->accounted || (history->error && !history->jobs))
        return;
    char *title = usage_span_title(report);
    widget_heading(page, title);
    free(title);
    if (usage_history_is_reading(history)) {
        page_wrapf(page, STYLE_DIM, _("Adding up the jobs: %zu so far, %s of the time."), history->jobs,
                   format_pct(usage_history_pct(history)).text);
    } else if (!history->jobs) {
        page_wrap(page, STYLE_PLAIN, _("No job ran then."));
    } else {
        struct grid grid = {0};
        usage_member_grid(&grid, report);
        if (draw_members)
            draw_members(context, &grid, page);
        else
            grid_draw(&grid, page);
        if (history->tally.weeks.len > 1) { /* one would repeat the total */
            page_newline(page);
            usage_week_grid(&grid, report);
            grid_draw(&grid, page);
        }
        if (page_wants_more(page))
            page_wrap(page, STYLE_DIM, usage_legend());
    }
    if (history->savings.best.len)
        widget_heading(page, _("Changes that would save most"));
    VEC_EACH (saving, &history->savings.best) {
        page_printf(page, STYLE_BOLD, "%td. ", saving - history->savings.best.at + 1);
        wrap_at(page, 0, STYLE_PLAIN, usage_saving_text(report, saving));
    }
}

static void draw_storage(struct page *page, const struct storage *storage)
{
    struct grid grid = {0};
    char *unanswered = storage_unanswered(storage);
    storage_grid(&grid, storage);
    if (grid.cells.len || unanswered)
        widget_heading(page, _("Storage"));
    if (grid.cells.len)
        grid_draw(&grid, page);
    else
        grid_free(&grid);
    if (unanswered)
        wrap_at(page, 0, STYLE_INFO, unanswered);
}

void usage_page(struct page *page, const struct usage_report *report, grid_drawer *draw_members,
                void *context)
{
    if (report->error || report->stage < USAGE_JOBS) {
        page_wrap(page, report->error ? STYLE_WARNING : STYLE_DIM,
                  str_or(report->error, _("Asking Slurm...")));
        return;
    }
    if (report->balances.len)
        widget_heading(page, _("Budgets"));
    VEC_EACH (balance, &report->balances)
        draw_balance(page, report, balance);
    if (usage_without_budgets(report))
        page_wrap(page, STYLE_PLAIN, usage_without_budgets(report));
    VEC_EACH (note, &report->notes) {
        page_printf(page, STYLE_INFO, "%s ", severity_mark(SEVERITY_INFO));
        page_wrap(page, STYLE_INFO, note->message);
    }
    draw_history(page, report, draw_members, context);
    draw_storage(page, report->storage);
    if (report->queue_info.shares.len)
        widget_heading(page, _("Fair share"));
    VEC_EACH (share, &report->queue_info.shares)
        wrap_at(page, 0, STYLE_PLAIN, usage_share_text(share));
}
