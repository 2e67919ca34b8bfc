/* Follows a job's stdout or stderr. */
#include "show/draw/log_text.h"
#include "ui/app.h"
#include "ui/foreground.h"
#include "util/i18n.h"
#include "util/path_text.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum { POLL_MS = 1000, IDLE_POLL_MS = 10000, MIN_AROUND = 150, SHIFT_COLUMNS = 16, LINES_BEFORE_CAUSE = 8 };

/* A row on screen: a line of the window, and one of the rows that it wraps into. */
struct place {
    size_t line;
    int row;
};

struct output {
    struct app *app;
    struct entry *entry;
    struct log_window window;
    struct timer poll;
    struct log_look look;
    char *needle;
    bool errors, following, searching;
    int64_t top_offset; /* of the first line shown, which outlasts the window */
    int top_row;
    int64_t match;
    int64_t marked; /* the offset of the line that shows why it failed, or -1 */
    int width, height;
};

static void poll_log(void *context);

static void after_read(void *context)
{
    struct output *output = context;
    const struct log_facts *facts = &output->window.facts;
    if (output->searching && facts->match >= 0) {
        output->match = output->top_offset = facts->match;
        output->top_row = 0;
        output->following = false;
    } else if (output->searching) {
        app_notify(output->app, STYLE_INFO, _("\"%s\" is not in the log."), output->needle);
    } else if (output->top_offset > facts->size) { /* truncated or replaced */
        output->following = true;
    }
    output->searching = false;
    bool idle = (double)monitor_idle_ms(app_monitor(output->app)) >
                app_config(output->app)->refresh_idle_after * 1000;
    timer_start(&output->poll, idle ? IDLE_POLL_MS : POLL_MS, poll_log, output);
}

static void read_log(struct output *output, int64_t anchor, const char *needle, bool backward)
{
    timer_stop(&output->poll);
    output->searching = needle != NULL;
    struct log_request request = {output->errors, anchor, MAX_OF(3 * output->height, MIN_AROUND), needle,
                                  backward};
    log_window_read(&output->window, output->entry->job, &request, after_read, output);
}

static void poll_log(void *context)
{
    struct output *output = context;
    if (output->entry->job->detail)
        read_log(output, output->following ? LOG_END : output->top_offset, NULL, false);
}

static void *open_output(struct app *app, struct entry *entry)
{
    struct output *output = xcalloc(1, sizeof *output);
    *output = (struct output){
        .app = app, .entry = entry, .look.wrap = true, .following = true, .match = -1, .marked = -1};
    const struct job *job = entry->job;
    const struct evidence *evidence =
        job_phase(job) == PHASE_ENDED && job->log ? cause_main_evidence(job->log->cause) : NULL;
    if (evidence) {
        output->errors = evidence->in_stderr;
        output->following = false;
        output->match = output->top_offset = output->marked = evidence->offset;
        output->top_row = -LINES_BEFORE_CAUSE;
    }
    return output;
}

static void close_output(void *self)
{
    struct output *output = self;
    timer_stop(&output->poll);
    log_window_close(&output->window);
    free(output->needle);
    free(output);
}

static int rows_of(const struct output *output, size_t line)
{
    return log_text_rows(&output->window.lines.at[line], &output->look, output->width);
}

/* Moves by ROWS, as far as the window goes. */
static struct place step(const struct output *output, struct place place, int rows)
{
    place.row += rows;
    while (place.row < 0 && place.line)
        place.row += rows_of(output, --place.line);
    while (place.line + 1 < output->window.lines.len && place.row >= rows_of(output, place.line))
        place.row -= rows_of(output, place.line++);
    int last_row = rows_of(output, place.line) - 1;
    place.row = MAX_OF(MIN_OF(place.row, last_row), 0);
    return place;
}

/* The top of the screen that shows the window's end. */
static struct place last_screen(const struct output *output)
{
    size_t last = output->window.lines.len - 1;
    return step(output, (struct place){last, rows_of(output, last) - 1}, 1 - output->height);
}

static bool is_before(struct place a, struct place b)
{
    return a.line != b.line ? a.line < b.line : a.row < b.row;
}

static struct place top_place(const struct output *output)
{
    struct place place = {0, output->top_row};
    while (place.line + 1 < output->window.lines.len &&
           output->window.lines.at[place.line + 1].offset <= output->top_offset)
        place.line++;
    struct place last = last_screen(output);
    place = step(output, place, 0);
    return output->following || is_before(last, place) ? last : place;
}

static void scroll_by(struct output *output, int rows)
{
    const struct log_window *window = &output->window;
    struct place place = step(output, top_place(output), rows);
    output->following = window->facts.end >= window->facts.size && !is_before(place, last_screen(output));
    output->top_offset = window->lines.at[place.line].offset;
    output->top_row = place.row;
    output->match = -1;
    size_t margin = (size_t)output->height * 2;
    bool near_start = place.line < margin && window->lines.at[0].offset > window->facts.start;
    bool near_end = place.line + margin >= window->lines.len && window->facts.end < window->facts.size;
    if (output->searching || ((near_start || near_end) && !window->asked_ms))
        poll_log(output);
}

static void search(struct output *output, bool backward)
{
    const struct log_window *window = &output->window;
    if (str_empty(output->needle) || !window->lines.len)
        return;
    int64_t from = window->lines.at[top_place(output).line].offset;
    if (output->match >= 0) { /* on from the line of the last match */
        size_t line = window->lines.len - 1;
        while (line && window->lines.at[line].offset > output->match)
            line--;
        int64_t next = line + 1 < window->lines.len ? window->lines.at[line + 1].offset : window->facts.end;
        from = backward ? window->lines.at[line].offset : next;
    }
    read_log(output, from, output->needle, backward);
}

static void take_needle(void *self, const char *text, int step)
{
    struct output *output = self;
    free(output->needle);
    output->look.needle = output->needle = xstrdup(text);
    output->match = step ? output->match : -1;
    search(output, step < 0);
}

static void draw_status(const struct output *output, struct page *page)
{
    enum { SLOW_MS = 3000 };
    const struct log_window *window = &output->window;
    int64_t size = window->facts.size - window->facts.start;
    struct label position =
        format_pct(percent_of((double)MAX_OF(output->top_offset - window->facts.start, 0), (double)size));
    const char *doing = output->following ? _("following") : position.text;
    if (output->searching)
        doing = _("searching...");
    else if (window->asked_ms && clock_ms() - window->asked_ms > SLOW_MS)
        doing = _("the filesystem is not answering");
    char *right =
        window->facts.status == LOG_READ ? xasprintf(" %s, %s ", format_size(size).text, doing) : xstrdup("");
    const struct job_detail *detail = output->entry->job->detail;
    const char *stream = output->errors ? "stderr" : "stdout";
    stream = detail && !detail->std_err && !detail->from_accounting ? "stdout+stderr" : stream;
    page_printf(page, STYLE_HEADER, " %s ",
                window->facts.owner == OWNER_EARLIER_RUN ? _("another run's log:") : stream);
    int room = page->width - page->column - text_width(right);
    char *relative =
        paths_made_relative(str_or(window->path, ""), detail && !page->verbose ? detail->work_dir : NULL);
    const char *path = relative;
    bool cut = text_width(path) > room;
    while (*path && text_width(path) > room - (cut ? 3 : 0)) /* the name matters more than the directory */
        text_decode(&path);
    page_printf(page, STYLE_HEADER, "%s%s", cut ? "..." : "", path);
    page_cell(page, STYLE_HEADER, page->width - page->column, ALIGN_RIGHT, right);
    page_newline(page);
    free(right);
    free(relative);
}

static void draw_reason(const struct output *output, struct page *page)
{
    const struct feed *feed = monitor_detail_feed(app_monitor(output->app));
    char *trouble = log_window_trouble(&output->window, output->entry->job);
    const char *reason =
        str_or(trouble, output->window.facts.status == LOG_READ ? _("The log is empty.") : _("Reading..."));
    if (!output->entry->job->detail)
        reason = str_or(feed->error, feed->answered_at
                                         ? _("Slurm no longer knows where this job wrote its output.")
                                         : _("Asking Slurm..."));
    page_newline(page);
    page_pad(page, 2);
    page_wrap(page, STYLE_PLAIN, reason);
    free(trouble);
}

static void update(void *self)
{
    struct output *output = self;
    if (!output->window.asked_ms && !output->poll.due_ms)
        poll_log(output);
}

static void draw(void *self, struct page *page)
{
    struct output *output = self;
    output->width = page->width;
    draw_status(output, page);
    if (output->window.lines.len && output->window.facts.owner == OWNER_ENDS_WITH_RUN)
        page_wrap(page, STYLE_WARNING, log_owner_note(output->window.facts.owner));
    output->height = MAX_OF(page_lines_left(page), 1);
    if (!output->window.lines.len) {
        draw_reason(output, page);
        return;
    }
    struct place top = top_place(output);
    for (size_t line = top.line; line < output->window.lines.len && page_lines_left(page); line++) {
        const struct log_line *text = &output->window.lines.at[line];
        log_text_draw(page, text, &output->look, line == top.line ? top.row : 0);
        if (text->offset <= output->marked &&
            output->marked <
                (line + 1 < output->window.lines.len ? text[1].offset : output->window.facts.end))
            page_select_line(page);
    }
}

static void open_pager(struct output *output)
{
    if (output->window.facts.status != LOG_READ || !app_slurm(output->app)) {
        app_notify(output->app, STYLE_INFO, "%s", _("There is no file to open."));
        return;
    }
    struct strings argv = {0};
    strings_split(&argv, str_or(getenv("PAGER"), ""), " \t");
    if (!argv.len)
        strings_add_all(&argv, "less", "-R", NULL);
    strings_add(&argv, output->window.path);
    foreground_run(output->app, argv.at, NULL, false);
    strings_free(&argv);
}

static bool move(struct output *output, int action)
{
    static const struct {
        int action, rows, screens;
    } moves[] = {{ACTION_UP, -1, 0}, {ACTION_DOWN, 1, 0}, {ACTION_PAGE_UP, 0, -1}, {ACTION_PAGE_DOWN, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].action == action && output->window.lines.len) {
            scroll_by(output, moves[i].rows + moves[i].screens * output->height);
            return true;
        }
    }
    if (output->look.wrap || (action != ACTION_LEFT && action != ACTION_RIGHT))
        return false;
    output->look.shift =
        MAX_OF(output->look.shift + (action == ACTION_LEFT ? -SHIFT_COLUMNS : SHIFT_COLUMNS), 0);
    return true;
}

static bool act(void *self, const struct input *input)
{
    struct output *output = self;
    switch (input->action) {
    case ACTION_STREAM:
        output->errors = !output->errors;
        output->marked = -1;
        log_window_close(&output->window);
        /* fall through */
    case ACTION_TOP:
    case ACTION_BOTTOM:
        output->following = input->action != ACTION_TOP;
        output->top_offset = output->top_row = 0;
        output->match = -1;
        poll_log(output);
        return true;
    case ACTION_WRAP:
        output->look.wrap = !output->look.wrap;
        return true;
    case ACTION_PAGER:
        open_pager(output);
        return true;
    default:
        return move(output, input->action);
    }
}

static const enum action actions[] = {ACTION_SEARCH, ACTION_STREAM, ACTION_WRAP,
                                      ACTION_PAGER,  ACTION_BOTTOM, ACTION_NONE};

const struct view view_output = {
    .title = N_("Output"),
    .actions = actions,
    .applies = tab_needs_files,
    .open = open_output,
    .update = update,
    .draw = draw,
    .act = act,
    .search = take_needle,
    .close = close_output,
    .paints_at_once = true,
};
