#include "show/pages/cause_page.h"

#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { INDENT = 2, NUMBER_WIDTH = 6 };

static void paragraph(struct page *page, enum style style, const char *text)
{
    page_pad(page, INDENT);
    page_wrap(page, style, text);
}

static void quote(struct page *page, int64_t number, enum style style, const char *text)
{
    page_pad(page, INDENT);
    page_printf(page, STYLE_DIM, "%*s | ", NUMBER_WIDTH, format_count(number).text);
    page_wrap(page, style, text + strspn(text, " "));
}

void cause_page(struct page *page, const struct cause *cause, const char *reason)
{
    if (!cause) {
        page_wrapf(page, STYLE_PLAIN, "%s %s", _("No cause was found."), str_or(reason, ""));
        return;
    }
    page_wrapf(page, cause->code == CAUSE_CANCELLED ? STYLE_BOLD : STYLE_CRITICAL, _("Cause: %s"),
               cause->brief);
    const char *side = cause->side == SIDE_SITE   ? _("This is on the cluster's side, not yours.")
                       : cause->side == SIDE_USER ? _("The fix is on your side.")
                                                  : "";
    page_pad(page, INDENT);
    page_wrapf(page, STYLE_PLAIN, "%s%s%s", cause->message, *side ? " " : "", side);
    const char *file = NULL;
    VEC_EACH (line, &cause->evidence) {
        if (!str_eq(file, line->file))
            paragraph(page, STYLE_DIM, str_eq(line->file, "-") ? _("standard input") : line->file);
        file = line->file;
        quote(page, line->line, line->is_main ? STYLE_BOLD : STYLE_PLAIN, line->text);
    }
    if (cause->script_text) {
        paragraph(page, STYLE_DIM, _("the batch script"));
        quote(page, cause->script_line, STYLE_PLAIN, cause->script_text);
    }
    if (*cause->remedy) {
        page_pad(page, INDENT);
        page_printf(page, STYLE_GOOD, "%s ", _("To do:"));
        page_wrap(page, STYLE_PLAIN, cause->remedy);
    }
    if (cause->link) {
        page_pad(page, INDENT);
        page_printf(page, STYLE_INFO, _("See %s"), cause->link);
        page_newline(page);
    }
}
