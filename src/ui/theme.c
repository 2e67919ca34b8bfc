#include "ui/theme.h"

#include "ui/curses_include.h"
#include "util/str.h"

enum { OWN = -1, SELECTED = STYLE_COUNT, LOG_COLOURS = STYLE_LOG_BOLD - STYLE_LOG };
enum palette { BASIC, BASIC_LIGHT, BASIC_COLORBLIND, RICH, RICH_LIGHT, RICH_COLORBLIND, PALETTES };

#define BLK COLOR_BLACK
#define RED COLOR_RED
#define GRN COLOR_GREEN
#define YEL COLOR_YELLOW
#define BLU COLOR_BLUE
#define MAG COLOR_MAGENTA
#define CYN COLOR_CYAN

/* The default 256 colours are mid-tones, which read on a dark and on a light background alike. */
static const struct look {
    attr_t without_colour, with_colour;
    bool is_background; /* under black text */
    short colours[PALETTES];
} looks[STYLE_COUNT + 1] = {
    [STYLE_DIM] = {A_DIM, A_NORMAL, false, {OWN, OWN, OWN, 244, 241, 244}},
    [STYLE_BOLD] = {A_BOLD, A_BOLD, false, {OWN, OWN, OWN, OWN, OWN, OWN}},
    [STYLE_HEADING] = {A_BOLD, A_BOLD, false, {CYN, BLU, CYN, 38, 24, 39}},
    [STYLE_GOOD] = {A_NORMAL, A_NORMAL, false, {GRN, GRN, CYN, 35, 28, 33}},
    [STYLE_INFO] = {A_NORMAL, A_NORMAL, false, {CYN, BLU, OWN, 38, 25, 74}},
    [STYLE_WARNING] = {A_BOLD, A_NORMAL, false, {YEL, MAG, YEL, 172, 130, 178}},
    [STYLE_CRITICAL] = {A_BOLD, A_NORMAL, false, {RED, RED, MAG, 203, 160, 202}},
    [STYLE_CPU] = {A_NORMAL, A_NORMAL, false, {GRN, GRN, CYN, 35, 28, 33}},
    [STYLE_SYSTEM] = {A_BOLD, A_NORMAL, false, {BLU, BLU, BLU, 69, 27, 69}},
    [STYLE_IOWAIT] = {A_DIM, A_NORMAL, false, {MAG, MAG, MAG, 170, 127, 175}},
    [STYLE_MEMORY] = {A_NORMAL, A_NORMAL, false, {CYN, BLU, CYN, 38, 25, 74}},
    [STYLE_CACHE] = {A_DIM, A_NORMAL, false, {OWN, OWN, OWN, 103, 60, 103}},
    [STYLE_GPU] = {A_NORMAL, A_NORMAL, false, {MAG, MAG, MAG, 135, 91, 175}},
    [STYLE_HEADER] = {A_BOLD | A_UNDERLINE, A_NORMAL, true, {GRN, GRN, COLOR_WHITE, 108, 151, 250}},
    [STYLE_MATCH] = {A_REVERSE, A_NORMAL, true, {CYN, CYN, YEL, 80, 117, 221}},
    [SELECTED] = {A_REVERSE, A_NORMAL, true, {CYN, CYN, CYN, 116, 153, 153}},
};

static struct {
    attr_t attributes;
    short pair;
} ready[STYLE_COUNT + 1];

static void prepare(int style, attr_t attributes, short front, short back)
{
    bool plain = (front == OWN && back == OWN) || style + 1 >= COLOR_PAIRS;
    ready[style].attributes = attributes;
    ready[style].pair = (short)(plain ? 0 : style + 1);
    if (!plain)
        init_pair(ready[style].pair, front, back);
}

void theme_start(const char *name, bool color)
{
    color =
        color && !str_eq(name, "mono") && has_colors() && start_color() == OK && use_default_colors() == OK;
    int palette = COLORS >= 256 ? RICH : BASIC;
    palette += str_eq(name, "light") ? BASIC_LIGHT : 0;
    palette += str_eq(name, "colorblind") ? BASIC_COLORBLIND : 0;
    for (int style = STYLE_PLAIN + 1; style <= SELECTED; style++) {
        const struct look *look = &looks[style];
        short colour = look->colours[palette];
        if (style >= STYLE_LOG && style < STYLE_COUNT) {
            int own = (style - STYLE_LOG) % LOG_COLOURS;
            /* Black and white would vanish on one background or the other. */
            bool visible = color && own > BLK && own < COLOR_WHITE;
            prepare(style, style >= STYLE_LOG_BOLD ? A_BOLD : A_NORMAL, (short)(visible ? own : OWN), OWN);
        } else if (!color || colour == OWN) {
            prepare(style, look->without_colour, OWN, OWN);
        } else if (look->is_background) {
            prepare(style, look->with_colour, palette >= RICH ? 16 : BLK, colour);
        } else {
            prepare(style, look->with_colour, colour, OWN);
        }
    }
}

void theme_use(enum style style, bool selected)
{
    int index = selected ? SELECTED : (int)style;
    wattr_set(stdscr, ready[index].attributes, ready[index].pair, NULL);
}
