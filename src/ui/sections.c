#include "ui/sections.h"

#include "util/i18n.h"
#include "util/text.h"
#include "util/units.h"

void sections_find(struct sections *sections, const struct job_rows *rows, bool titled)
{
    sections->titled = titled;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        sections->places[i].count = 0;
    for (size_t i = rows->len; i-- > 0;) {
        struct section_place *place = &sections->places[titled ? rows->at[i].section : 0];
        place->first = i;
        place->count++;
    }
}

size_t sections_height(const struct sections *sections)
{
    size_t lines = 0;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        lines += sections->places[i].count + (sections->titled && sections->places[i].count);
    return lines;
}

static bool holds(const struct section_place *place, size_t row)
{
    return row >= place->first && row - place->first < place->count;
}

void sections_fit(struct sections *sections, size_t lines, size_t at)
{
    static const enum section turns[] = {SECTION_RUNNING, SECTION_ENDED, SECTION_WAITING, SECTION_RUNNING,
                                         SECTION_ENDED};
    struct section_place *places = sections->places;
    size_t spent = !sections->titled && places[0].count > lines;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        places[i].shown = holds(&places[i], at);
        spent += places[i].shown + (sections->titled && places[i].count);
    }
    /* The one with the cursor has had its first turn, so that moving the cursor moves no border. */
    bool skips[SECTION_COUNT] = {places[0].shown, places[1].shown, places[2].shown};
    for (size_t turn = 0, refused = 0; spent < lines && refused <= 2 * COUNT_OF(turns); turn++) {
        enum section section = turns[turn % COUNT_OF(turns)];
        bool takes = !skips[section] && places[section].shown < places[section].count;
        skips[section] = false;
        places[section].shown += takes;
        spent += takes;
        refused = takes ? 0 : refused + 1;
    }
    for (struct section_place *place = places; place < places + SECTION_COUNT; place++) {
        size_t own = holds(place, at) ? at - place->first : 0;
        place->top = MIN_OF(MIN_OF(place->top, own), place->count - place->shown);
        if (holds(place, at) && own >= place->top + place->shown)
            place->top = own + 1 - place->shown;
    }
}

static void draw_hidden(const struct section_place *place, struct page *page)
{
    struct buf words = {0};
    size_t below = place->count - place->top - place->shown;
    if (place->top)
        buf_printf(&words, _("%zu more above"), place->top);
    if (below) {
        buf_join(&words, ", ", "");
        buf_printf(&words, _("%zu more below"), below);
    }
    if (words.len)
        page_cell(page, STYLE_INFO, page->width - page->column - 1, ALIGN_RIGHT, words.data);
    page_newline(page);
    buf_free(&words);
}

void sections_draw_title(const struct sections *sections, enum section section, struct page *page)
{
    static const char *const titles[] = {N_("Running"), N_("Waiting"), N_("Ended")};
    const struct section_place *place = &sections->places[section];
    if (sections->titled && place->count) {
        page_printf(page, STYLE_HEADING, " %s", _(titles[section]));
        draw_hidden(place, page);
    }
}

void sections_draw_end(const struct sections *sections, struct page *page)
{
    if (!sections->titled && sections->places[0].shown < sections->places[0].count)
        draw_hidden(&sections->places[0], page);
}
