#include "show/pages/why_page.h"

#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "show/pages/answer_page.h"
#include "util/i18n.h"
#include "util/sentences.h"
#include "util/str.h"
#include "util/text.h"
#include <limits.h>
#include <string.h>

enum { FIELD_COLUMN = 16, WIDEST_BAR = 76 };

static const struct {
    enum style style;
    const char *text;
} outlooks[] = {
    [OUTLOOK_UNKNOWN] = {STYLE_INFO, N_("It may or may not start by waiting")},
    [OUTLOOK_WILL_START] = {STYLE_GOOD, N_("It will start by waiting")},
    [OUTLOOK_NEEDS_ACTION] = {STYLE_WARNING, N_("It will not start until someone acts")},
    [OUTLOOK_NEVER] = {STYLE_CRITICAL, N_("It will never start as it is")},
};

/* Each has a mark of its own, so that the bar reads without colour. */
static const struct {
    const char *name, *mark;
    enum style style;
} factor_looks[FACTOR_COUNT] = {
    [FACTOR_SITE] = {N_("site"), "*", STYLE_SYSTEM},
    [FACTOR_AGE] = {N_("age"), "=", STYLE_CPU},
    [FACTOR_ASSOCIATION] = {N_("association"), "~", STYLE_IOWAIT},
    [FACTOR_FAIRSHARE] = {N_("fair share"), "#", STYLE_MEMORY},
    [FACTOR_SIZE] = {N_("size"), "+", STYLE_CACHE},
    [FACTOR_PARTITION] = {N_("partition"), "%", STYLE_INFO},
    [FACTOR_QOS] = {N_("QOS"), "@", STYLE_GPU},
    [FACTOR_TRES] = {N_("resources"), ":", STYLE_PLAIN},
    [FACTOR_NICE] = {N_("nice"), "-", STYLE_BOLD},
};

static void draw_chain(struct page *page, const struct why *why)
{
    if (!why->chain.len)
        return;
    widget_heading(page, _("Waits for"));
    struct grid grid = {0};
    grid_column(&grid, _("JOB"), 0);
    grid_column(&grid, _("CONDITION"), 0);
    grid_column(&grid, _("NAME"), GRID_SHRINK);
    grid_column(&grid, _("STATE"), 0);
    grid_column(&grid, _("NOTE"), GRID_SHRINK);
    VEC_EACH (link, &why->chain) {
        const struct job *job = link->job;
        grid_printf(&grid, STYLE_PLAIN, "%*s%s", 2 * link->depth, "", link->id);
        grid_printf(&grid, STYLE_PLAIN, "%s%s%s", link->type, link->delay_s ? " +" : "",
                    link->delay_s ? format_span(link->delay_s).text : "");
        grid_put(&grid, STYLE_PLAIN, job ? job->name : NULL);
        grid_put(&grid, job ? state_style(job->state) : STYLE_DIM, job ? state_name(job->state) : NULL);
        if (link->failed)
            grid_put(&grid, STYLE_CRITICAL, _("can never be met"));
        else if (link->met_at > 0)
            grid_printf(&grid, STYLE_PLAIN, _("met at %s"), format_time_near(link->met_at, why->now).text);
        else if (job && job_phase(job) == PHASE_WAITING)
            grid_put(&grid, STYLE_PLAIN, reason_brief(job->reason).text);
        else if (job && job_phase(job) == PHASE_RUNNING && job->limit_s > 0 && job->limit_s != UNLIMITED)
            grid_printf(&grid, STYLE_PLAIN, _("ends by %s"),
                        format_time_near(job->start + job->limit_s, why->now).text);
        else
            grid_put(&grid, STYLE_PLAIN, "");
    }
    grid_draw(&grid, page);
}

static void draw_suggestions(struct page *page, const struct why *why)
{
    if (why->suggestions.len && why->outlook < OUTLOOK_NEEDS_ACTION)
        widget_heading(page, _("To start it sooner"));
    else if (why->suggestions.len)
        page_newline(page);
    VEC_EACH (suggestion, &why->suggestions) {
        page_put(page, STYLE_PLAIN, why->suggestions.len > 1 ? "- " : "");
        page_wrap(page, STYLE_PLAIN, suggestion->message);
        if (!suggestion->command)
            continue;
        page_pad(page, 4);
        if (page->height) {
            page_wrap(page, STYLE_BOLD, suggestion->command);
        } else { /* on one line, to be pasted */
            page_put(page, STYLE_BOLD, suggestion->command);
            page_newline(page);
        }
    }
}

static void draw_factors(struct page *page, const struct factors *factors)
{
    double sum = 0;
    for (size_t i = 0; i < FACTOR_COUNT; i++)
        sum += isnan(factors->points[i]) ? 0 : fabs(factors->points[i]);
    if (sum <= 0)
        return;
    int width = MAX_OF(MIN_OF(page->width - FIELD_COLUMN - 2, WIDEST_BAR), 1);
    double so_far = 0;
    page_pad(page, FIELD_COLUMN);
    page_put(page, STYLE_DIM, "[");
    for (size_t i = 0; i < FACTOR_COUNT; i++) {
        so_far += isnan(factors->points[i]) ? 0 : fabs(factors->points[i]);
        page_repeat(page, factor_looks[i].style, factor_looks[i].mark,
                    FIELD_COLUMN + 1 + (int)lround(so_far / sum * width) - page->column);
    }
    page_put(page, STYLE_DIM, "]");
    page_newline(page);
    for (size_t i = 0; i < FACTOR_COUNT; i++) {
        double points = i == FACTOR_NICE ? -factors->points[i] : factors->points[i];
        if (isnan(points) || points == 0)
            continue;
        char *text = xasprintf(" %s %.0f  ", _(factor_looks[i].name), points);
        if (page->column > FIELD_COLUMN && page->column + text_width(text) > page->width)
            page_newline(page);
        page_pad(page, FIELD_COLUMN);
        page_put(page, factor_looks[i].style, factor_looks[i].mark);
        page_put(page, STYLE_PLAIN, text);
        free(text);
    }
    page_newline(page);
}

static void draw_field(struct page *page, const char *label, char *value)
{
    widget_field(page, label, FIELD_COLUMN, STYLE_PLAIN, value);
    free(value);
}

static void draw_queue_info(struct page *page, const struct why *why, const char *reader)
{
    const struct job *job = why->job;
    page_newline(page);
    if (job->user && !str_eq(job->user, reader))
        draw_field(page, _("Owner"), xasprintf(_("%s, who is \"you\" here"), job->user));
    char *resources = resource_request_describe(&why->request);
    draw_field(page, _("Asks for"),
               xasprintf(_("%s for %s in %s"), resources, format_clock(job->limit_s).text,
                         str_or(job->partition, "-")));
    free(resources);
    if (job->submit > 0)
        draw_field(page, _("Waiting for"), xstrdup(format_span(MAX_OF(why->now - job->submit, 0)).text));
    if (why->place > 0)
        draw_field(page, _("Place"),
                   xasprintf(_("%s of %s in line for partition %s"), format_count(why->place).text,
                             format_count(why->rivals).text, why->partitions.at[0]));
    if (why->start_estimate > 0)
        draw_field(page, _("Start"),
                   xasprintf(_("about %s, by Slurm's changing estimate"),
                             format_time_near(why->start_estimate, why->now).text));
    else if (why->outlook == OUTLOOK_WILL_START)
        draw_field(page, _("Start"), xstrdup(_("Slurm has no estimate yet")));
    if (!str_eq(why->reason.name, "Priority") && !page_wants_more(page))
        return;
    if (job->priority > 0)
        draw_field(page, _("Priority"), xstrdup(format_count(job->priority).text));
    if (why->factors)
        draw_factors(page, why->factors);
    VEC_EACH (note, &why->queue_info_notes)
        page_wrap(page, STYLE_DIM, *note);
}

/* The figures of this case say more than what its reason means in general, which the brief sums up. */
static void draw_explanation(struct page *page, const struct why *why)
{
    const char *text = buf_str(&why->explanation);
    const char *meaning = why->reason.meaning;
    bool has_figures = !str_eq(text, meaning);
    bool is_above = page->note_above && why->reason.brief && strstr(page->note_above, why->reason.brief);
    page_printf(page, outlooks[why->outlook].style, "%s", _(outlooks[why->outlook].text));
    if (has_figures && why->reason.brief && !is_above && !page->verbose)
        page_printf(page, outlooks[why->outlook].style, ": %s", why->reason.brief);
    page_put(page, STYLE_PLAIN, " ");
    page_wrapf(page, STYLE_DIM, "(%s)", why->reason.name);
    if (!page_wants_more(page) && has_figures && str_starts(text, meaning))
        text += strlen(meaning) + 1;
    int sentences = sentences_within(text, i18n_limit(ANSWER_WORDS) - page_words(page));
    page_wrapf(page, STYLE_PLAIN, "%.*s",
               (int)sentences_len(text, page->verbose ? INT_MAX : MAX_OF(sentences, 1)), text);
}

/* Whether the answer stays short with them in it. */
static bool has_room_for_suggestions(const struct page *page, const struct why *why)
{
    struct page trial;
    page_init_part(&trial, page, page->width, 0);
    draw_suggestions(&trial, why);
    int words = page_words(&trial);
    page_free(&trial);
    return page_words(page) + words <= i18n_limit(ANSWER_WORDS);
}

void why_page(struct page *page, const struct why *why, const char *reader)
{
    draw_explanation(page, why);
    VEC_EACH (finding, &why->findings)
        widget_finding_cut(
            page, finding,
            MIN_OF(sentences_within(finding->message, i18n_limit(ANSWER_WORDS) - page_words(page) - 1), 2));
    bool suggests_first = !why->chain.len && has_room_for_suggestions(page, why);
    if (suggests_first)
        draw_suggestions(page, why);
    draw_chain(page, why);
    draw_queue_info(page, why, reader);
    if (!suggests_first)
        draw_suggestions(page, why);
    if (!why->fairshare.len || !page_wants_more(page))
        return;
    widget_heading(page, _("Fair share"));
    VEC_EACH (sentence, &why->fairshare)
        page_wrap(page, STYLE_PLAIN, *sentence);
}
