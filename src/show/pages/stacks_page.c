#include "show/pages/stacks_page.h"

#include <stdlib.h>

#include "model/hostlist.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/ranges.h"
#include "util/str.h"
#include "util/units.h"

enum { VALUES_AT = 12, MAX_PIDS = 4 };

static void draw_field(struct page *page, const char *label, struct buf *value)
{
    if (value->len) {
        page_put(page, STYLE_PLAIN, "  ");
        widget_field(page, label, VALUES_AT, STYLE_PLAIN, value->data);
    }
    buf_free(value);
}

static void draw_members(struct page *page, const struct stack_group *group)
{
    struct buf ranks = {0};
    struct buf nodes = {0};
    struct buf processes = {0};
    VEC_EACH (member, &group->members) {
        if (group->members.len > 1 && (*member)->rank >= 0)
            ranges_add(&ranks, format_count((*member)->rank).text);
        if (group->members.len <= MAX_PIDS)
            buf_join(&processes, ", ", format_count((*member)->pid).text);
    }
    if (group->members.len > 1)
        hostlist_fold(&group->nodes, &nodes);
    buf_say(&processes, processes.len ? "(%s)" : "%s", group->members.at[0]->program);
    draw_field(page, _("ranks"), &ranks);
    draw_field(page, _("nodes"), &nodes);
    draw_field(page, _("process"), &processes);
}

static void draw_frames(struct page *page, const struct stack *stack)
{
    VEC_EACH (frame, &stack->frames) {
        if (frame == stack->frames.at)
            page_printf(page, STYLE_DIM, "  %s", stack->method);
        page_pad(page, VALUES_AT);
        page_wrap(page, STYLE_PLAIN, *frame);
    }
}

void stacks_page(struct page *page, const struct stack_look *look)
{
    char *summary = stack_groups_summary(&look->groups);
    page_wrap(page, STYLE_BOLD, summary);
    free(summary);
    VEC_EACH (note, &look->notes)
        page_wrap(page, STYLE_INFO, *note);
    VEC_EACH (group, &look->groups) {
        page_newline(page);
        page_wrapf(page, STYLE_HEADING, "%s %s", group->who, group->where);
        draw_members(page, group);
        draw_frames(page, group->members.at[0]);
    }
}
