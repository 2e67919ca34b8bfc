#include "show/pages/cause_page.h"

#include "util/i18n.h"
#include "util/path_text.h"
#include "util/sentences.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The short form quotes so much: of the line that shows the error, and of all lines together. */
enum { INDENT = 2, NUMBER_WIDTH = 4, MAIN_QUOTE_WORDS = 20, MAIN_QUOTE_ROWS = 2, QUOTE_WORDS = 24 };

static void say(struct page *page, enum style style, const char *text, const char *directory)
{
    char *relative = paths_made_relative(text, page->verbose ? NULL : directory);
    page_wrap(page, style, relative);
    free(relative);
}

static void draw_headline(struct page *page, const struct cause *cause, const struct cause_options *options)
{
    struct buf rest = {0};
    const struct evidence *main = cause_main_evidence(cause);
    /* A program's own error is named by its words, which are quoted below. The brief may cut them. */
    size_t uncut = strlen(cause->brief) / 2;
    bool is_quoted = cause->code == CAUSE_PROGRAM_ERROR && main && cause->subject &&
                     strncmp(cause->subject, cause->brief, uncut) == 0;
    bool is_above = page->note_above && strstr(page->note_above, cause->brief);
    enum style style = options->is_over || cause->code == CAUSE_CANCELLED ? STYLE_BOLD : STYLE_CRITICAL;
    if (is_quoted)
        page_printf(page, style, "%s ", _("The program stopped on an error."));
    else if (!is_above)
        page_printf(page, style, "%c%s. ", toupper((unsigned char)*cause->brief),
                    cause->brief + !!*cause->brief);
    if (page->verbose ? !is_quoted : *cause->summary)
        buf_say(&rest, "%s", page->verbose ? cause->message : cause->summary);
    if (cause->side == SIDE_SITE)
        buf_say(&rest, "%s", _("That is not your doing."));
    const char *remedy =
        options->remedy && (*options->remedy || !page->verbose) ? options->remedy : cause->remedy;
    if (*remedy)
        buf_say(&rest, "%.*s", (int)(page->verbose ? strlen(remedy) : sentences_len(remedy, 1)), remedy);
    page->has_more = true;
    char *relative = paths_made_relative(buf_str(&rest), page->verbose ? NULL : options->directory);
    if (page->column || *relative)
        page_wrap_from(page, 0, STYLE_PLAIN, relative);
    free(relative);
    buf_free(&rest);
}

static void quote(struct page *page, int64_t number, enum style style, const char *text, int rows)
{
    text += strspn(text, " ");
    page_pad(page, INDENT);
    page_printf(page, STYLE_DIM, "%*s | ", NUMBER_WIDTH, format_count(number).text);
    size_t len = strlen(text);
    while (words_in(text, len) > MAIN_QUOTE_WORDS)
        len--;
    char *few = xasprintf("%.*s%s", (int)len, text, text[len] ? "..." : "");
    char *cut = text_cut(few, rows * MAX_OF(page->width - page->column, 20) - (rows - 1) * 10);
    page_wrap(page, style, page->verbose ? text : cut);
    free(cut);
    free(few);
}

/* With its number and its bar. */
static int quote_words(const char *text)
{
    return MIN_OF(words_in(text, strlen(text)), MAIN_QUOTE_WORDS) + 2;
}

static bool takes(const struct page *page, int *room, const char *text)
{
    bool fits = quote_words(text) <= *room;
    *room -= fits ? quote_words(text) : 0;
    return fits || page->verbose;
}

static void draw_quotes(struct page *page, const struct cause *cause, const char *directory)
{
    const struct evidence *main = cause_main_evidence(cause);
    int room = QUOTE_WORDS - (main ? quote_words(main->text) : 0);
    /* The line that asks for memory or time would only repeat the figure. */
    bool with_script =
        cause->script_text &&
        (str_starts(cause->script_text, "#SBATCH") ? page->verbose : takes(page, &room, cause->script_text));
    const char *file = NULL;
    VEC_EACH (line, &cause->evidence) {
        if (line != main && !takes(page, &room, line->text))
            continue;
        if (!str_eq(file, line->file)) {
            page_pad(page, INDENT);
            say(page, STYLE_DIM, str_eq(line->file, "-") ? _("standard input") : line->file, directory);
        }
        file = line->file;
        quote(page, line->line, line == main ? STYLE_BOLD : STYLE_PLAIN, line->text,
              line == main ? MAIN_QUOTE_ROWS : 1);
    }
    if (with_script) {
        page_pad(page, INDENT);
        page_wrap(page, STYLE_DIM, _("script"));
        quote(page, cause->script_line, STYLE_PLAIN, cause->script_text, 1);
    }
}

void cause_page(struct page *page, const struct cause *cause, const struct cause_options *options)
{
    draw_headline(page, cause, options);
    draw_quotes(page, cause, options->directory);
    if (cause->link) {
        page_printf(page, STYLE_INFO, _("See %s"), cause->link);
        page_newline(page);
    }
}

void cause_page_none(struct page *page, const char *reason, const char *directory)
{
    char *text = xasprintf("%s %s", _("No cause was found."), str_or(reason, ""));
    say(page, STYLE_PLAIN, text, directory);
    free(text);
}
