#include "judge/failure/marked_log.h"

#include "judge/failure/english.h"
#include "judge/log_words.h"
#include "util/pattern.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

/* Past this many tries, which no real log needs, the lines farthest from the end stay unmarked. */
enum { MAX_TRIES = 6000, FIRST_LINES = 100, REMEMBERED = 1024 };

static struct patterns *known_forms(void)
{
    static struct patterns set;
    while (set.len < form_count)
        patterns_add(&set, forms[set.len].pattern);
    return &set;
}

struct marker {
    struct patterns own; /* the config's */
    const struct config_rules *rules;
    size_t tries;
    /* Lines that differ only in long or leading numbers are marked alike. */
    struct {
        uint64_t shape;
        const struct marked_line *line;
    } seen[REMEMBERED];
};

static bool is_general(const struct form *form)
{
    return form->problem == PROBLEM_ERROR && form->role >= ROLE_REFUSAL;
}

static void match_forms(struct marker *marker, struct marked_line *line)
{
    struct patterns *set = known_forms();
    patterns_aim(set, line->text);
    VEC_EACH (index, &set->likely) {
        const struct form *form = &forms[set->branches.at[*index].pattern];
        if (line->role && (!is_general(form) || form->role <= line->role))
            continue;
        marker->tries++;
        if (!patterns_match(set, *index, NULL))
            continue;
        if (!line->role) {
            line->problem = form->problem;
            line->pattern = set->branches.at[*index].source;
        }
        line->role = form->role;
        if (line->role > ROLE_ERROR || line->role < ROLE_HINT)
            return;
    }
    if (line->role && log_line_kind(line->text) == LINE_GOING_ON)
        line->role = ROLE_NONE;
}

static void mark(struct marker *marker, struct marked_line *line)
{
    size_t own = marker->own.len ? patterns_first(&marker->own, line->line->text, NULL) : 0;
    if (own < marker->own.len) {
        line->role = ROLE_FATAL;
        line->problem = PROBLEM_ERROR;
        line->rule = &marker->rules->at[marker->rules->len - 1 - own];
        line->pattern = line->rule->pattern;
        return;
    }
    /* The number of a signal or an exit code matters. */
    bool has_code = strcasestr(line->text, "signal") || strcasestr(line->text, "exit") ||
                    strstr(line->text, "STOP") || strstr(line->text, "rrno") || strstr(line->text, "forrtl");
    uint64_t shape = log_shape(line->text, has_code);
    const struct marked_line *like = marker->seen[shape % REMEMBERED].line;
    if (like && marker->seen[shape % REMEMBERED].shape == shape) {
        line->role = like->role;
        line->problem = like->problem;
        line->pattern = like->pattern;
    } else if (marker->tries < MAX_TRIES) {
        match_forms(marker, line);
        marker->seen[shape % REMEMBERED].shape = shape;
        marker->seen[shape % REMEMBERED].line = line;
    }
}

static void mark_all(struct marked_log *log, const struct config *config)
{
    struct marker *marker = xcalloc(1, sizeof *marker);
    marker->rules = &config->causes;
    for (size_t i = config->causes.len; i--;) /* the user's come before the site's; "a^" matches nothing */
        patterns_add(&marker->own, str_or(config->causes.at[i].pattern, "a^"));
    for (size_t i = 0; i < MIN_OF(log->len, FIRST_LINES); i++)
        mark(marker, &log->at[i]);
    for (size_t i = log->len; i > FIRST_LINES; i--)
        mark(marker, &log->at[i - 1]);
    patterns_free(&marker->own);
    free(marker);
}

static void unmark(struct marked_line *line)
{
    if (line->role != ROLE_STOP && !line->rule)
        line->role = ROLE_HARMLESS;
}

static bool is_python_frame(const char *text)
{
    return *text == ' ' && str_starts(text + strspn(text, " |"), "File \"") && strstr(text, "\", line ");
}

/* "KeyError: 'x'" or "pkg.Oops": a name alone, or before a colon. */
static bool names_exception(const char *text)
{
    size_t len = 0;
    bool capital = false;
    for (; isalnum((unsigned char)text[len]) || (text[len] && strchr("_.<>", text[len])); len++)
        capital |= isupper((unsigned char)text[len]) || text[len] == '.';
    return capital && !isdigit((unsigned char)*text) && (!text[len] || text[len] == ':');
}

/* A traceback quotes source code, which may hold any words, and ends with its exception, of any name. */
static void mark_tracebacks(struct marked_log *log)
{
    const struct marked_line *frame = NULL;
    bool inside = false;
    bool ignored = false;
    bool chained = false;
    enum role role = ROLE_FATAL;
    VEC_EACH (line, log) {
        const char *text = line->text;
        if (strstr(text, "Traceback (most recent call")) {
            const struct marked_line *before = line > log->at ? line - 1 : line;
            chained = str_starts(before->text, "During handling of") ||
                      str_starts(before->text, "The above exception");
            if (!chained) {
                ignored = str_starts(before->text, "Exception ignored") ||
                          strstr(before->text, "--- Logging error") ||
                          (str_starts(before->text, "Error processing line") && strstr(before->text, ".pth"));
                role = str_starts(before->text, "Exception in thread") ? ROLE_ERROR : ROLE_FATAL;
            }
            if (ignored && before < line)
                unmark(line - 1);
            frame = NULL;
            unmark(line);
        } else if (is_python_frame(text)) {
            inside = true;
            if (!frame || !(strstr(text, "-packages/") || strstr(text, "/lib/python") || strstr(text, "\"<")))
                frame = line;
            unmark(line);
        } else if (inside && *text == ' ' && line[-1].role == ROLE_HARMLESS && !line->line->after_blank) {
            unmark(line);
        } else if (inside && names_exception(text) && !str_starts(text, "srun:") && line->role != ROLE_STOP) {
            inside = false;
            line->ends_traceback = true;
            line->chained = chained;
            line->frame = frame;
            if (line->role <= ROLE_HARMLESS)
                line->problem = PROBLEM_ERROR;
            if (ignored)
                unmark(line);
            else if (line->role < ROLE_FATAL)
                line->role = role;
            ignored &= line + 1 < log->at + log->len && str_starts(line[1].text, "During handling of");
        } else if (line->role != ROLE_HARMLESS) {
            inside &= line > log->at && line[-1].role == ROLE_HARMLESS;
        }
    }
}

/* Indented under a warning is more of the warning, as R and Python print theirs. */
static void extend_warnings(struct marked_log *log)
{
    for (size_t i = 1; i < log->len; i++) {
        struct marked_line *line = &log->at[i];
        if (line[-1].role == ROLE_HARMLESS && strstr(line[-1].text, "Warning:") && *line->text == ' ' &&
            line->role < ROLE_FATAL && !line->line->after_blank)
            unmark(line);
    }
}

/* Option parsers print the usage and then say what was wrong, and stop. */
static void mark_usage_errors(struct marked_log *log)
{
    enum { MAX_USAGE_LINES = 4 };
    const struct marked_line *usage = NULL;
    VEC_EACH (line, log) {
        if (line->problem == PROBLEM_USAGE || (usage && usage + 1 == line && *line->text == ' '))
            usage = line;
        else if (usage && line - usage <= MAX_USAGE_LINES && line->role == ROLE_ERROR)
            line->role = ROLE_FATAL;
    }
}

static bool is_rule(const char *text)
{
    text += strspn(text, " ");
    return strspn(text, "-=*%#!") >= 20;
}

static bool repeats_with_other_numbers(const struct marked_log *log, const struct marked_line *line)
{
    uint64_t shape = log_shape(line->text, false);
    for (ptrdiff_t step = -3; step <= 3; step++) {
        ptrdiff_t at = line - log->at + step;
        if (step && at >= 0 && at < (ptrdiff_t)log->len && !str_eq(log->at[at].text, line->text) &&
            log_shape(log->at[at].text, false) == shape)
            return true;
    }
    return false;
}

static void weigh(struct marked_log *log)
{
    bool in_error = false; /* among the indented lines, or in the box, that belong to an error */
    bool in_box = false;
    bool in_epilogue = false;
    size_t since_error = SIZE_MAX / 2;
    VEC_EACH (line, log) {
        since_error = line->role >= ROLE_ERROR ? 0 : since_error + 1;
        if (!since_error) {
            in_box |= (line > log->at && is_rule(line[-1].text));
            in_error = true;
            in_epilogue = false;
        }
        in_box &= !is_rule(line->text) && since_error < 40;
        if (since_error > 200) { /* weighing is slow, and this far from an error it decides nothing */
            line->weight = WEIGHT_TEXT;
            continue;
        }
        if (line->role >= ROLE_ERROR || (line->role == ROLE_HARMLESS && !strpbrk(line->text, "0123456789")))
            continue;
        enum line_kind kind = log_line_kind(line->text);
        in_epilogue = (in_epilogue || kind == LINE_EPILOGUE) && kind != LINE_WORK;
        in_error &= *line->text == ' ' || kind == LINE_FILLER;
        if (kind == LINE_WORK || (kind == LINE_NUMBERS && !in_epilogue && !in_box))
            line->weight = WEIGHT_WORK;
        else if (kind == LINE_GOING_ON && !in_box)
            line->weight = 3 * WEIGHT_WORK - WEIGHT_TEXT;
        else if (kind == LINE_TEXT && !in_error && !in_box && !in_epilogue)
            line->weight = repeats_with_other_numbers(log, line) && line->role != ROLE_HARMLESS ? WEIGHT_WORK
                                                                                                : WEIGHT_TEXT;
    }
}

/* Quotes come curly in a UTF-8 locale, and a log pasted from a web page has no-break spaces. */
static void make_plain(char *text)
{
    char *to = strpbrk(text, "\xE2\xC2");
    for (const char *at = to; at && (*to = *at); to++, at++) {
        if (str_starts(at, "\xE2\x80\x98") || str_starts(at, "\xE2\x80\x99")) {
            *to = '\'';
            at += 2;
        } else if (str_starts(at, "\xC2\xA0")) {
            *to = ' ';
            at++;
        }
    }
}

void marked_log_read(struct marked_log *log, const struct excerpt_file *file, const struct config *config)
{
    *log = (struct marked_log){.file = file};
    excerpt_lines_of(file, &log->lines);
    VEC_EACH (line, &log->lines) {
        struct marked_line *marked = VEC_ADD(log);
        char *text = xstrdup(log_past_prefix(line->text));
        make_plain(text);
        marked->line = line;
        marked->text = in_english(text);
    }
    if (!log->len)
        return;
    mark_all(log, config);
    mark_tracebacks(log);
    extend_warnings(log);
    mark_usage_errors(log);
    weigh(log);
}

void marked_log_free(struct marked_log *log)
{
    VEC_EACH (line, log)
        free(line->text);
    VEC_FREE(log);
    excerpt_lines_free(&log->lines);
}

char *marked_subject(const struct marked_line *line)
{
    const char *marker = line->pattern && !line->rule ? strstr(line->pattern, "(()") : NULL;
    size_t group = 1;
    for (const char *at = line->pattern; marker && at < marker; at += 1 + (*at == '\\'))
        group += *at == '(';
    const char *text = line->rule ? line->line->text : line->text;
    struct patterns *set = xcalloc(1, sizeof *set);
    regmatch_t groups[PATTERN_GROUPS];
    char *subject = NULL;
    if (marker || line->rule)
        patterns_add(set, line->pattern);
    if (patterns_first(set, text, groups) < set->len && groups[group].rm_eo > groups[group].rm_so)
        subject = xstrndup(text + groups[group].rm_so, (size_t)(groups[group].rm_eo - groups[group].rm_so));
    patterns_free(set);
    free(set);
    return subject;
}
