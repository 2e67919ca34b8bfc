#include "show/draw/widgets.h"

#include "analysis/verdict.h"
#include "util/text.h"
#include "util/units.h"

/* Any real use shows as at least one cell. */
static int cells_for(double pct, int width)
{
    if (!(pct >= 1))
        return 0;
    int cells = (int)lround(fmin(pct, 100) * width / 100);
    return MIN_OF(MAX_OF(cells, 1), width);
}

void widget_bar(struct page *page, enum style style, int width, double pct)
{
    int end = page->column + width;
    page_repeat(page, style, "|", cells_for(pct, width));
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
        page_repeat(page, parts[i].style, "|", until - drawn);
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

void widget_finding(struct page *page, const struct finding *finding)
{
    enum severity alarm = finding_alarm(finding);
    page_printf(page, severity_style(alarm), "%s ", severity_mark(alarm));
    page_wrap(page, alarm == SEVERITY_INFO ? STYLE_PLAIN : severity_style(alarm), finding->message);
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
