#include "judge/failure/describe.h"

#include "model/finding.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <ctype.h>

enum { GROUP_WIDTH = 40, MAX_QUOTE = 600 };

/* A copy of MOST characters at most, with "..." for the rest. */
static char *shortened(const char *text, size_t most)
{
    const char *at = text;
    const char *cut = text;
    for (size_t count = 0; *at && count < most; count++) {
        text_decode(&at);
        cut = count + 3 < most ? at : cut;
    }
    return *at ? xasprintf("%.*s...", (int)(cut - text), text) : xstrdup(text);
}

static char *without_numbers(const char *text)
{
    struct buf out = {0};
    for (; *text; text++)
        if (!isdigit((unsigned char)*text) || !isdigit((unsigned char)text[1]))
            buf_add(&out, isdigit((unsigned char)*text) ? "N" : text, 1);
    return buf_take(&out);
}

static void replace(char **text, char *by)
{
    free(*text);
    *text = by;
}

/* Those whose brief is too little to go by. */
static bool needs_message(enum problem problem)
{
    static const enum problem unclear[] = {PROBLEM_MEMORY_REFUSED, PROBLEM_MEMORY_SIGNAL, PROBLEM_CANCELLED,
                                           PROBLEM_INHERITED,      PROBLEM_SEGFAULT,      PROBLEM_KILLED,
                                           PROBLEM_SCRIPT_COPY,    PROBLEM_SUBMODULE,     PROBLEM_NO_NETWORK,
                                           PROBLEM_LAST_LINES};
    for (size_t i = 0; i < COUNT_OF(unclear); i++)
        if (unclear[i] == problem)
            return true;
    return false;
}

/* Takes WHOLE, a brief about SUBJECT. The name of what is missing matters more than its kind. */
static char *fitted_brief(char *whole, enum cause_code code, const char *subject)
{
    int width = i18n_limit(MAX_NOTE_WIDTH);
    if (text_width(whole) > width && (code == CAUSE_PACKAGE_MISSING || code == CAUSE_COMMAND_MISSING))
        replace(&whole,
                xasprintf(code == CAUSE_PACKAGE_MISSING ? _("no package '%s'") : _("no %s"), subject));
    replace(&whole, shortened(whole, (size_t)width));
    return whole;
}

struct cause *describe_problem(enum problem problem, char *subject)
{
    const struct problem_text *text = &problems[problem];
    struct cause *cause = xmalloc(sizeof *cause);
    *cause = (struct cause){.code = text->code,
                            .side = text->side,
                            .brief = xstrdup(_(text->brief)),
                            .group = xstrdup(_(text->brief)),
                            .message = xstrdup(_(text->message)),
                            .summary = xstrdup(needs_message(problem) ? _(text->message) : ""),
                            .remedy = xstrdup(text->remedy ? _(text->remedy) : ""),
                            .subject = subject};
    if (!subject || !text->brief_about)
        return cause;
    bool is_path = text->code == CAUSE_FILE_MISSING || text->code == CAUSE_PERMISSION ||
                   text->code == CAUSE_COMMAND_MISSING || text->code == CAUSE_LIBRARY_MISSING ||
                   text->code == CAUSE_CONDA_ERROR;
    const char *name = is_path ? str_or(str_base_name(subject), subject) : subject;
    char *whole = xasprintf(_(text->brief_about), name);
    replace(&cause->brief, fitted_brief(xstrdup(whole), text->code, name));
    if (problem == PROBLEM_LAST_LINES) {
        free(whole);
        return cause;
    }
    if (text->code == CAUSE_PROGRAM_ERROR) {
        /* Each task has its own key, index or file, which come after a colon or in quotes. */
        whole[strcspn(whole + 1, ":'\"/=") + 1] = '\0';
        char *plain = without_numbers(str_trim(whole));
        replace(&cause->group, shortened(plain, GROUP_WIDTH));
        free(plain);
    } else if (text->code != CAUSE_FILE_MISSING && text->code != CAUSE_PERMISSION) {
        replace(&cause->group, shortened(whole, 2 * (size_t)GROUP_WIDTH));
    }
    free(whole);
    return cause;
}

void cause_say(struct cause *cause, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *sentence = xvasprintf(format, args);
    va_end(args);
    replace(&cause->message, xasprintf("%s %s", cause->message, sentence));
    free(sentence);
}

void cause_summarize(struct cause *cause, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    replace(&cause->summary, xvasprintf(format, args));
    va_end(args);
}

void cause_quote(struct cause *cause, const struct marked_log *log, const struct marked_line *line,
                 bool in_stderr)
{
    if (!line)
        return;
    size_t at = 0;
    for (; at < cause->evidence.len; at++) {
        const struct evidence *other = &cause->evidence.at[at];
        if (other->in_stderr == in_stderr && other->offset == line->line->offset)
            return;
        if (other->in_stderr == in_stderr && other->offset > line->line->offset)
            break;
    }
    struct evidence quote = {.file = xstrdup(str_or(log->file->path, "-")),
                             .text = shortened(line->line->text, MAX_QUOTE),
                             .line = line->line->number,
                             .offset = line->line->offset,
                             .in_stderr = in_stderr,
                             .is_main = !cause->evidence.len};
    VEC_PUSH(&cause->evidence, quote);
    memmove(cause->evidence.at + at + 1, cause->evidence.at + at,
            (cause->evidence.len - 1 - at) * sizeof quote);
    cause->evidence.at[at] = quote;
}

/* The last thing in quotes, or else the last word that looks like a file and not like the place of an error.
 */
static char *path_in(const char *text)
{
    char *path = NULL;
    for (const char *at = text, *end; (at = strpbrk(at, "'\"`")); at++) {
        end = strchr(at + 1, *at == '`' ? '\'' : *at);
        if (!end || (at > text && isalpha((unsigned char)at[-1])))
            continue;
        size_t len = (size_t)(end - at - 1);
        if (len > 2 && !memmem(at, len, "o such file", 11) && !memmem(at, len, "denied", 6) &&
            (!path || strcspn(at, "/.") <= len))
            replace(&path, xstrndup(at + 1, len));
        at = end;
    }
    bool quoted = path != NULL;
    struct strings words = {0};
    strings_split(&words, text, " ,=");
    VEC_EACH (word, &words) {
        size_t len = strlen(*word);
        while (len && strchr(":.", (*word)[len - 1]))
            len--;
        (*word)[len] = '\0';
        if (!quoted && len > 2 && strpbrk(*word, "/.") && !strpbrk(*word, ":()[]") &&
            !str_ends(*word, "slurm_script") && !str_ends(*word, "Exception") &&
            !str_eq(word > words.at ? word[-1] : "", "at") &&
            (word > words.at || str_eq(word[1], "No") || str_eq(word[1], "Permission")))
            replace(&path, xstrdup(*word));
    }
    strings_free(&words);
    return path;
}

/* The message itself, without "ERROR:" or the package of an exception. */
static char *error_words(const char *text)
{
    static const char *const labels[] = {"exception in thread \"main\"",
                                         "what():",
                                         "fortran runtime error:",
                                         "fatal error",
                                         "error:",
                                         "error ",
                                         "fatal:",
                                         "loaderror:",
                                         "caused by:",
                                         "error]"};
    const char *call_end = str_starts(text, "Error in ") ? strstr(text, " : ") : NULL;
    text = call_end ? call_end + 3 : str_starts(text, "[E::") ? text + strcspn(text, " ") : text;
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        text += strspn(text, " *:!-#|[");
        if (strncasecmp(text, labels[i], strlen(labels[i])) == 0 &&
            !str_starts(text + strlen(labels[i]), "in "))
            text += strlen(labels[i]);
    }
    text += strspn(text, " *:!-#|");
    size_t name = strcspn(text, ": ");
    const char *dot = memrchr(text, '.', name);
    if (dot && isupper((unsigned char)dot[1]) && islower((unsigned char)dot[2]))
        text = dot + 1;
    return *text ? shortened(text, 200) : NULL;
}

static char *subject_of(enum problem problem, const struct first_error *found)
{
    const struct marked_line *error = found->error;
    const struct marked_line *named = found->detail && error->problem != problem ? found->detail : error;
    if (problem == PROBLEM_ERROR || problem == PROBLEM_BUILD)
        return error_words((found->detail ? found->detail : error)->text);
    char *subject = marked_subject(named);
    bool wants_path = problem == PROBLEM_FILE_MISSING || problem == PROBLEM_PERMISSION;
    if (!subject && !strstr(named->text, " rule ") &&
        (wants_path || (problem == PROBLEM_MODULE && strstr(error->text, "unknown"))))
        subject = path_in(named->text);
    if (!subject && problem == PROBLEM_MODULE && strstr(error->text, "unknown") && found->detail)
        subject = path_in(found->detail->text);
    return subject;
}

static struct cause *describe_rule(const struct marked_line *line)
{
    const struct config_rule *rule = line->rule;
    enum problem like = PROBLEM_ERROR;
    for (enum problem each = PROBLEM_ERROR; each > PROBLEM_NONE; each--)
        if (problems[each].code != CAUSE_PROGRAM_ERROR &&
            str_eq(cause_code_name(problems[each].code), rule->code))
            like = each;
    struct cause *cause = describe_problem(like, NULL);
    cause->subject = marked_subject(line);
    const char *name = strchr(rule->section, ' ');
    replace(&cause->brief, shortened(str_or(rule->brief, name ? name + 1 : cause->brief),
                                     (size_t)i18n_limit(MAX_NOTE_WIDTH)));
    replace(&cause->group, xstrdup(cause->brief));
    replace(&cause->message,
            xstrdup(str_or(rule->message, _("Its log has an error that the config describes."))));
    replace(&cause->summary, xstrdup(str_or(rule->message, "")));
    replace(&cause->remedy, xstrdup(str_or(rule->remedy, cause->remedy)));
    cause->link = rule->link ? xstrdup(rule->link) : NULL;
    for (enum cause_side side = SIDE_UNKNOWN; side <= SIDE_SITE; side++)
        if (str_eq(cause_side_name(side), rule->side))
            cause->side = side;
    return cause;
}

struct cause *describe_error(enum problem problem, const struct first_error *found,
                             const struct marked_log *log, bool in_stderr)
{
    const struct marked_line *error = found->error;
    struct cause *cause =
        error->rule ? describe_rule(error) : describe_problem(problem, subject_of(problem, found));
    bool by_detail = found->detail && (error->problem != problem || problem == PROBLEM_ERROR);
    cause_quote(cause, log, by_detail ? found->detail : error, in_stderr);
    cause_quote(cause, log, error, in_stderr);
    cause_quote(cause, log, found->detail, in_stderr);
    cause_quote(cause, log, error->frame, in_stderr);
    cause_quote(cause, log, found->sequel, in_stderr);
    cause_quote(cause, log, found->reason, in_stderr);
    /* A program that gives up has often said why in words of its own. */
    for (const struct marked_line *at = error;
         error->role == ROLE_SEQUEL && at > log->at && at > error - 3;) {
        if (strpbrk((--at)->text, "aeiouAEIOU") &&
            (problem == PROBLEM_UNEXPLAINED || problem == PROBLEM_ABORTED)) {
            cause_quote(cause, log, at, in_stderr);
            break;
        }
    }
    cause->ends_log = found->ends_log;
    return cause;
}
