#include "show/draw/widgets.h"

#include "analysis/verdict.h"
#include "util/alloc.h"
#include "util/sentences.h"
#include "util/text.h"
#include "util/units.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Any real use shows as at least one cell. */
static int cells_for(double pct, int width)
{
    if (!(pct >= 1))
        return 0;
    int cells = (int)lround(fmin(pct, 100) * width / 100);
    return MIN_OF(MAX_OF(cells, 1), width);
}

const char *widget_bar_cell(const struct page *page)
{
    return page->ascii ? "|" : "▇";
}

void widget_bar(struct page *page, enum style style, int width, double pct)
{
    int end = page->column + width;
    if (width == 1)
        widget_level(page, style, pct);
    else
        page_repeat(page, style, widget_bar_cell(page), cells_for(pct, width));
    if (!isnan(pct) && !page->ascii) /* a track, which ties a short bar to the figure at its end */
        page_repeat(page, STYLE_DIM, "▁", end - page->column);
    page_pad(page, end);
}

void widget_meter(struct page *page, int width, const struct meter_part *parts, size_t count,
                  const char *label)
{
    int inside = MAX_OF(width - 2, 0);
    int label_width = MIN_OF(text_width(label), inside);
    page_put(page, STYLE_DIM, "[");
    int start = page->column;
    int drawn = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += parts[i].pct > 0 ? parts[i].pct : 0;
        int until = MIN_OF(cells_for(total, inside), inside - label_width);
        page_repeat(page, parts[i].style, widget_bar_cell(page), until - drawn);
        drawn = until;
    }
    page_pad(page, start + inside - label_width);
    page_cell(page, STYLE_PLAIN, label_width, ALIGN_RIGHT, label);
    page_put(page, STYLE_DIM, "]");
}

void widget_level(struct page *page, enum style style, double pct)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    if (isnan(pct)) {
        page_put(page, style, " ");
        return;
    }
    int level = (int)fmin(fmax(pct * 8 / 100, 0), 7);
    page_put(page, style, (page->ascii ? letters : blocks)[level]);
}

void widget_heading(struct page *page, const char *title)
{
    if (page->lines.len)
        page_newline(page);
    page_wrap(page, STYLE_HEADING, title);
}

void widget_field(struct page *page, const char *label, int column, enum style style, const char *value)
{
    page_printf(page, STYLE_DIM, "%s ", label);
    page_pad(page, column);
    page_wrap(page, style, value);
}

void widget_finding_cut(struct page *page, const struct finding *finding, int sentences)
{
    enum severity alarm = finding_alarm(finding);
    const char *message = finding->message;
    size_t len = page->verbose ? strlen(message) : sentences_len(message, sentences);
    page->has_more |= message[len] != '\0';
    page_printf(page, severity_style(alarm), "%s ", severity_mark(alarm));
    page_wrapf(page, alarm == SEVERITY_INFO ? STYLE_PLAIN : severity_style(alarm), "%.*s",
               (int)(len ? len : strlen(finding->brief)), len ? message : finding->brief);
}

void widget_finding(struct page *page, const struct finding *finding)
{
    widget_finding_cut(page, finding, rule_of_code(finding->code) == RULE_COUNT ? INT_MAX : 2);
}

void widget_finding_line(struct page *page, const struct finding *finding)
{
    int sentences = 2;
    for (; sentences; sentences--) {
        char *text = xstrndup(finding->message, sentences_len(finding->message, sentences));
        bool fits = page->column + 3 + text_width(text) <= page->width;
        free(text);
        if (fits)
            break;
    }
    widget_finding_cut(page, finding, sentences);
}

enum style severity_style(enum severity severity)
{
    static const enum style styles[] = {STYLE_GOOD, STYLE_INFO, STYLE_WARNING, STYLE_CRITICAL};
    return styles[severity];
}

const char *severity_mark(enum severity severity)
{
    static const char *const marks[] = {"  ", " i", " !", "!!"};
    return marks[severity];
}

enum style state_style(enum job_state state)
{
    if (state == STATE_RUNNING)
        return STYLE_GOOD;
    if (state == STATE_COMPLETED || state == STATE_CANCELLED)
        return STYLE_DIM;
    return state_phase(state) == PHASE_ENDED ? STYLE_CRITICAL : STYLE_PLAIN;
}
