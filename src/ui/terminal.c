#include "ui/terminal.h"

#include "ui/curses_include.h"
#include "util/base64.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#ifdef BUTTON5_PRESSED
#define WHEEL_DOWN BUTTON5_PRESSED
#else
#define WHEEL_DOWN REPORT_MOUSE_POSITION /* what ncurses 5 makes of it */
#endif

#define BRACKETED_PASTE_ON "\033[?2004h"
#define BRACKETED_PASTE_OFF "\033[?2004l"

enum {
    ESCAPE_WAIT_MS = 25,
    MAX_KEYS_AT_ONCE = 256,
    BURST_GAP_MS = 3,
    PASTE_TIMEOUT_MS = 2000,          /* of silence, which ends a paste whose closing mark was lost */
    KEY_PASTE_BEGIN = KEY_MAX + 1000, /* curses numbers terminfo's extra keys from KEY_MAX */
    KEY_PASTE_END,
};

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static struct {
    struct terminal_setup setup;
    SCREEN *screen;
    volatile sig_atomic_t ours;
    bool wants_paint, quitting;
    bool suspended; /* it gave the terminal up for Ctrl-Z, and has yet to take it back */
    struct termios settings;
    char reset_sequence[256]; /* what a crash writes, prepared while it is safe to ask terminfo */
    struct sigaction before_crash[COUNT_OF(crashes)];
} terminal;

static struct {
    struct key next; /* read ahead, if it has a name */
    int64_t last_ms; /* when curses last gave something */
    bool in_burst, in_paste;
} keyboard;

static const struct {
    int code;
    bool is_function;
    const char *name;
} key_names[] = {
    {KEY_UP, true, "Up"},
    {KEY_DOWN, true, "Down"},
    {KEY_LEFT, true, "Left"},
    {KEY_RIGHT, true, "Right"},
    {KEY_PPAGE, true, "PgUp"},
    {KEY_NPAGE, true, "PgDn"},
    {KEY_HOME, true, "Home"},
    {KEY_END, true, "End"},
    {KEY_BTAB, true, "Shift-Tab"},
    {KEY_ENTER, true, "Enter"},
    {KEY_BACKSPACE, true, "Backspace"},
    {'\r', false, "Enter"},
    {'\n', false, "Enter"},
    {'\t', false, "Tab"},
    {033, false, "Esc"},
    {0177, false, "Backspace"},
    {'\b', false, "Backspace"},
    {' ', false, "Space"},
};

static void name_mouse(struct key *key)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return;
    key->x = event.x;
    key->y = event.y;
    if (event.bstate & BUTTON1_PRESSED)
        str_copy(key->name, sizeof key->name, "Click");
    else if (event.bstate & BUTTON4_PRESSED)
        str_copy(key->name, sizeof key->name, "WheelUp");
    else if (event.bstate & WHEEL_DOWN)
        str_copy(key->name, sizeof key->name, "WheelDown");
}

static void name_key(struct key *key, int code, bool is_function)
{
    char bytes[MB_LEN_MAX + 1] = "";
    mbstate_t state = {0};
    if (is_function && code == KEY_MOUSE)
        name_mouse(key);
    else if (is_function && code > KEY_F0 && code <= KEY_F(24))
        snprintf(key->name, sizeof key->name, "F%d", code - KEY_F0);
    else if (!is_function && code < ' ')
        snprintf(key->name, sizeof key->name, "Ctrl-%c", code + '@');
    else if (!is_function && code != 0177 && wcrtomb(bytes, (wchar_t)code, &state) != (size_t)-1)
        str_copy(key->text, sizeof key->text, bytes);
    if (*key->text)
        str_copy(key->name, sizeof key->name, key->text);
    for (size_t i = 0; i < COUNT_OF(key_names); i++)
        if (key_names[i].code == code && key_names[i].is_function == is_function)
            str_copy(key->name, sizeof key->name, key_names[i].name);
}

/* Line ends and tabs become spaces, so that a paste never presses Enter. Other controls are dropped. */
static void keep_only_text(struct key *key)
{
    if (str_listed("Enter Tab", key->name))
        str_copy(key->text, sizeof key->text, " ");
    str_copy(key->name, sizeof key->name, key->text);
}

/* Fills keyboard.next, if a key is waiting. */
static bool read_ahead(void)
{
    struct key *key = &keyboard.next;
    while (!*key->name) {
        wint_t code = 0;
        int kind = wget_wch(stdscr, &code);
        if (kind == ERR) {
            keyboard.in_burst = false;
            return false;
        }
        int64_t gap_ms = clock_ms() - keyboard.last_ms;
        bool is_function = kind == KEY_CODE_YES;
        if (is_function && (code == KEY_PASTE_BEGIN || code == KEY_PASTE_END))
            keyboard.in_paste = code == KEY_PASTE_BEGIN;
        else if (gap_ms > PASTE_TIMEOUT_MS)
            keyboard.in_paste = false;
        *key =
            (struct key){.pasted = keyboard.in_paste, .in_burst = keyboard.in_burst || gap_ms < BURST_GAP_MS};
        keyboard.in_burst = true;
        keyboard.last_ms += gap_ms;
        name_key(key, (int)code, is_function);
        if (key->pasted)
            keep_only_text(key);
    }
    return true;
}

static bool has_input(int wait_ms)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms) > 0;
}

const struct key *terminal_next_key(int wait_ms)
{
    return read_ahead() || (has_input(wait_ms) && read_ahead()) ? &keyboard.next : NULL;
}

void terminal_mark_typeahead(void)
{
    keyboard.in_burst |= has_input(0);
}

static void read_keys(void *unused)
{
    (void)unused;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, 0) > 0 && input.revents & (POLLHUP | POLLERR | POLLNVAL)) {
        terminal.setup.on_quit(terminal.setup.context, SIGHUP);
        return;
    }
    /* A key that was read ahead would not wake the loop again, so it never waits for the next turn. */
    for (int count = 0; terminal.ours && (count < MAX_KEYS_AT_ONCE ? read_ahead() : *keyboard.next.name);
         count++) {
        struct key key = keyboard.next;
        keyboard.next = (struct key){0};
        terminal.setup.on_key(terminal.setup.context, &key);
    }
}

static void send_sequence(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

static void follow_size(void *unused)
{
    (void)unused;
    struct winsize size;
    if (terminal.ours && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        resize_term(size.ws_row, size.ws_col);
        terminal_repaint_all();
    }
}

void terminal_lend(void)
{
    if (!terminal.ours)
        return;
    terminal.ours = false;
    loop_unwatch(STDIN_FILENO);
    memset(&keyboard, 0, sizeof keyboard);
    send_sequence(BRACKETED_PASTE_OFF);
    endwin();
}

void terminal_reclaim(void)
{
    if (terminal.ours || !terminal.screen)
        return;
    terminal.ours = true;
    loop_watch(STDIN_FILENO, read_keys, NULL);
    follow_size(NULL);
    doupdate();
    send_sequence(BRACKETED_PASTE_ON);
    curs_set(0);
}

/* Reading or setting the terminal from there would stop the process. */
static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void write_reset_sequence(void)
{
    ssize_t written = write(STDOUT_FILENO, terminal.reset_sequence, strlen(terminal.reset_sequence));
    (void)written;
}

static void suspend(void *unused)
{
    terminal.suspended |= terminal.ours;
    terminal_lend();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    loop_on_signal(SIGTSTP, suspend, unused);
    raise(SIGCONT); /* without a shell above it, it was not stopped, and nobody else sends this */
}

/* The shell's kill sends SIGTERM and then SIGCONT, and the loop serves them in that order. */
static void resume(void *unused)
{
    if (terminal.quitting || !(terminal.ours || terminal.suspended))
        return;
    if (is_in_background()) {
        raise(SIGTTOU);
    } else if (terminal.suspended) {
        terminal.suspended = false;
        terminal_reclaim();
    } else { /* after SIGSTOP, which cannot be caught, the shell has put its own settings back */
        reset_prog_mode();
        send_sequence(BRACKETED_PASTE_ON);
        follow_size(unused);
    }
}

static void quit(void *number)
{
    int signal = *(const int *)number;
    bool is_lent = !terminal.ours && !terminal.suspended;
    /* While another program has the terminal, Ctrl-C is meant for that one. */
    if (!terminal.screen || (is_lent && (signal == SIGINT || signal == SIGQUIT)))
        return;
    terminal.quitting = true;
    if (terminal.ours && is_in_background()) {
        terminal.ours = false;
        loop_unwatch(STDIN_FILENO);
        write_reset_sequence();
    }
    terminal.setup.on_quit(terminal.setup.context, signal);
}

static void crash(int signal)
{
    if (terminal.ours) {
        write_reset_sequence();
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal.settings);
    }
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &terminal.before_crash[i], NULL);
    raise(signal);
}

static void prepare_for_crash(void)
{
    static char capabilities[][8] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    struct buf reset_sequence = {0};
    buf_puts(&reset_sequence, BRACKETED_PASTE_OFF);
    if (has_mouse())
        buf_puts(&reset_sequence, "\033[?1006;1000l");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        buf_puts(&reset_sequence, str_or(tigetstr(capabilities[i]), ""));
    str_copy(terminal.reset_sequence, sizeof terminal.reset_sequence, buf_str(&reset_sequence));
    buf_free(&reset_sequence);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = crash}, &terminal.before_crash[i]);
    alloc_on_failure(terminal_close);
}

static SCREEN *start_curses(void)
{
    static char cursor_address[] = "cup";
    static char fallback[] = "xterm-256color";
    /* A stale size in the environment would win over the real one. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    SCREEN *screen = newterm(NULL, stdout, stdin);
    /* Login nodes often lack the description of a new terminal, and those all speak xterm's language. */
    if (!screen && !str_empty(getenv("TERM")) && !str_listed("dumb unknown", getenv("TERM")))
        screen = newterm(fallback, stdout, stdin);
    if (screen && !tigetstr(cursor_address)) {
        endwin();
        delscreen(screen);
        return NULL;
    }
    return screen;
}

char *terminal_open(const struct terminal_setup *setup)
{
    static int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    terminal.setup = *setup;
    tcdrain(STDIN_FILENO); /* started with &, it stops here, where a signal still ends it */
    if (tcgetattr(STDIN_FILENO, &terminal.settings) != 0)
        return xstrdup(_("The dashboard needs a terminal for its keys; use sjtop list, or ssh -t."));
    /* Before curses starts, so that it installs no handlers of its own. */
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        loop_on_signal(endings[i], quit, &endings[i]);
    loop_on_signal(SIGWINCH, follow_size, NULL);
    loop_on_signal(SIGTSTP, suspend, NULL);
    loop_on_signal(SIGCONT, resume, NULL);
    terminal.screen = start_curses();
    if (!terminal.screen)
        return xasprintf(
            _("The terminal type \"%s\" cannot show the dashboard; set TERM=xterm, or use sjtop list."),
            str_or(getenv("TERM"), ""));
    terminal.ours = true;
    cbreak();
    noecho();
    nonl();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    leaveok(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_WAIT_MS);
    define_key("\033[200~", KEY_PASTE_BEGIN);
    define_key("\033[201~", KEY_PASTE_END);
    send_sequence(BRACKETED_PASTE_ON);
    mouseinterval(0);
    if (setup->mouse)
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | WHEEL_DOWN, NULL);
    theme_start(setup->theme, setup->color);
    prepare_for_crash();
    loop_watch(STDIN_FILENO, read_keys, NULL);
    return NULL;
}

void terminal_close(void)
{
    terminal_lend();
    if (terminal.screen)
        delscreen(terminal.screen);
    terminal.screen = NULL;
}

bool terminal_is_ours(void)
{
    return terminal.ours;
}

int terminal_width(void)
{
    return COLS;
}

int terminal_height(void)
{
    return LINES;
}

void terminal_begin(void)
{
    werase(stdscr);
}

void terminal_put(const struct page *page, size_t first, int count, int y)
{
    for (size_t index = first; index < page->lines.len && count-- > 0; index++) {
        const struct page_line *line = &page->lines.at[index];
        wmove(stdscr, y, 0);
        if (line->selected) {
            theme_use(STYLE_PLAIN, true);
            whline(stdscr, ' ', MIN_OF(line->selected, COLS));
        }
        /* A narrower page keeps to the right, and a bar of titles reaches across the margin. */
        bool titles = line->span_count && page->spans.at[line->first_span].style == STYLE_HEADER;
        theme_use(titles ? STYLE_HEADER : STYLE_PLAIN, line->selected > 0);
        for (int x = page->width; x < COLS; x++)
            waddch(stdscr, ' ');
        for (size_t i = line->first_span; i < line->first_span + line->span_count; i++) {
            const struct page_span *span = &page->spans.at[i];
            theme_use(span->style, getcurx(stdscr) < line->selected);
            waddnstr(stdscr, page->text.data + span->start, (int)span->len);
        }
        if (line->is_tagged) {
            theme_use(STYLE_MATCH, false);
            wmove(stdscr, y, 0);
            waddch(stdscr, '*');
        }
        y++;
    }
    theme_use(STYLE_PLAIN, false);
}

void terminal_flush(void)
{
    wrefresh(stdscr);
    terminal.wants_paint = false;
}

void terminal_repaint_all(void)
{
    clearok(curscr, true);
    terminal.wants_paint = true;
}

bool terminal_wants_paint(void)
{
    return terminal.wants_paint;
}

void terminal_bell(void)
{
    if (terminal.ours)
        beep();
}

void terminal_copy(const char *text)
{
    struct buf coded = {0};
    base64_put(&coded, text, strlen(text));
    printf("\033]52;c;%s\a", buf_str(&coded));
    fflush(stdout);
    buf_free(&coded);
}
