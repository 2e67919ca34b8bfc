/* The checks on single directives, and on lines that only look like one. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <ctype.h>

#define BLANKS " \t"

static bool is_odd_dash(uint32_t character)
{
    return (character >= 0x2010 && character <= 0x2015) || character == 0x2212;
}

/* Whether a comment goes on as a directive does, and not as a sentence about one. */
static bool has_option(const char *text)
{
    text += strspn(text, BLANKS ":");
    return *text == '-' || (*text && is_odd_dash(text_decode(&text)));
}

static void check_look_alike(struct checker *checker, int line, const char *text, bool late)
{
    const char *code = "directive-ignored";
    const char *mark = text + strspn(text, BLANKS);
    const char *word = mark + strspn(mark, "#!$");
    word += strspn(word, BLANKS);
    char name[12];
    size_t len = 0;
    while (isalpha((unsigned char)word[len]))
        len++;
    str_copy(name, MIN_OF(sizeof name, len + 1), word);
    bool exact = str_starts(mark, "#SBATCH");
    /* ##SBATCH is the usual way to switch a directive off. */
    if (str_starts(mark, "##") || len < 5 || str_distance(name, "SBATCH") > 2 || !has_option(word + len) ||
        (exact && mark == text && !late) || (late && !exact))
        return;
    if (late)
        checker_report(
            checker, line, code, SEVERITY_WARNING,
            _("sbatch ignores this directive, because it stops reading at the first command, on line "
              "%d. Move it above that line."),
            checker->directives.command_line);
    else if (exact)
        checker_report(checker, line, code, SEVERITY_WARNING, "%s",
                       _("sbatch ignores a directive that is indented. Remove the space before #SBATCH."));
    else if (!str_eq(name, "sbatch") || word == mark + 1) /* "# sbatch -p x job.sh" shows how to submit */
        checker_report(
            checker, line, code, SEVERITY_WARNING,
            _("sbatch ignores this line, because it begins with \"%.*s\". Write #SBATCH, or ##SBATCH to "
              "switch it off."),
            (int)(word + len - mark), mark);
}

void check_ignored_lines(struct checker *checker)
{
    const char *at = checker->script;
    int first_command = checker->directives.command_line;
    for (int line = 1; *at; line++) {
        size_t len = strcspn(at, "\n");
        char *text = xstrndup(at, len);
        bool late = first_command && line > first_command;
        /* What follows in a here-document or a new #! is another job's script. */
        bool nested = line > 1 && late && str_starts(text + strspn(text, BLANKS), "#!");
        nested = nested ||
                 (first_command && line >= first_command && strstr(text, "<<") && strstr(text, "sbatch"));
        check_look_alike(checker, line, text, late);
        free(text);
        if (nested)
            return;
        at += len + (at[len] == '\n');
    }
}

static void suggest(struct finding *finding, const char *written)
{
    char *name = xstrndup(written, strcspn(written, "="));
    const struct sbatch_option *meant = strlen(name) > 1 ? sbatch_option_nearest(name) : NULL;
    if (meant)
        finding_say(finding, _("Did you mean --%s?"), meant->name);
    else
        finding_say(finding, "%s", _("`man sbatch` lists the options."));
    free(name);
}

static void report_unknown(struct checker *checker, const struct directive *directive)
{
    const char *name = directive->word + strspn(directive->word, "-");
    char *bare = xstrndup(name, strcspn(name, "="));
    const struct sbatch_option *elsewhere = sbatch_option_named(bare, UNKNOWN);
    struct finding *finding =
        checker_report(checker, directive->line, "unknown-option", SEVERITY_CRITICAL,
                       _("sbatch has no option %.*s."), (int)strcspn(directive->word, "="), directive->word);
    if (elsewhere && !sbatch_option_exists(elsewhere, site_version(checker->setup->site)))
        finding_say(finding, _("Other releases of Slurm have it, but not this cluster's %s."),
                    site_setting(checker->setup->site, "SLURM_VERSION"));
    else
        suggest(finding, name);
    /* Sites add options of their own through SPANK plugins. */
    if (!elsewhere && str_starts(directive->word, "--") && !sbatch_option_nearest(bare)) {
        finding->severity = SEVERITY_WARNING;
        finding_say(finding, "%s", _("If your site adds this one, `sbatch --help` shows it."));
    }
    free(bare);
}

static void report_stray(struct checker *checker, const struct directive *directive,
                         const struct directive *before)
{
    const char *rest = directive->word;
    uint32_t first = *rest ? text_decode(&rest) : 0;
    rest += strspn(rest, "-");
    int line = directive->line;
    char *name = xstrndup(directive->word, strcspn(directive->word, "="));
    if (is_odd_dash(first))
        checker_report(
            checker, line, "unknown-option", SEVERITY_CRITICAL,
            _("This option begins with a typographic dash, as word processors make. Retype it as %s%s."),
            strcspn(rest, "=") > 1 ? "--" : "-", rest);
    else if (first == 0xA0)
        checker_report(checker, line, "unknown-option", SEVERITY_CRITICAL, "%s",
                       _("The space before this option is a no-break space, as web pages have. Retype it."));
    else if (before && before->line == line && before->fault)
        ; /* the rest of what was reported just now */
    else if (before && before->line == line)
        checker_report(
            checker, line, "bad-value", SEVERITY_CRITICAL,
            _("sbatch refuses the stray word \"%s\". Write --%s=VALUE with no spaces, or quote a value "
              "that has some."),
            directive->word, before->option->name);
    else
        suggest(checker_report(checker, line, "unknown-option", SEVERITY_CRITICAL,
                               _("sbatch refuses \"%s\", because an option begins with dashes."),
                               directive->word),
                name);
    free(name);
}

/* -time=10 is -t with the value "ime=10". */
static bool check_single_dash(struct checker *checker, const struct directive *directive)
{
    const char *word = directive->word;
    if (word[0] != '-' || word[1] == '-')
        return false;
    char *name = xstrndup(word + 1, strcspn(word + 1, "="));
    const struct sbatch_option *meant = strlen(name) > 2 ? sbatch_option_named(name, UNKNOWN) : NULL;
    bool slipped = meant && str_eq(meant->name, name);
    if (slipped)
        checker_report(checker, directive->line, "unknown-option", SEVERITY_CRITICAL,
                       _("With one dash sbatch reads this as -%c and the rest. Write -%s."), word[1], word);
    else if (word[1] && word[2] == '=' && directive->option)
        checker_report(checker, directive->line, "bad-value", SEVERITY_CRITICAL,
                       _("After -%c the = becomes part of the value. Write --%s%s."), word[1],
                       directive->option->name, word + 2);
    free(name);
    return slipped || (word[1] && word[2] == '=' && directive->option);
}

static void check_memory_unit(struct checker *checker, const struct directive *directive)
{
    int64_t bare = parse_count(directive->value);
    bool suspect = bare < 100 || (bare <= 512 && str_eq(directive->option->name, "mem") && bare % 50);
    if (bare <= 0 || !suspect || str_eq(directive->option->name, "tmp"))
        return;
    checker_report(checker, directive->line, "mem-no-unit", SEVERITY_WARNING,
                   _("Without a unit, --%s=%s means %s megabytes. Write %sM, or %sG if you mean gigabytes."),
                   directive->option->name, directive->value, directive->value, directive->value,
                   directive->value);
}

static void check_count_mark(struct checker *checker, const struct directive *directive, const char *value)
{
    int64_t version = site_version(checker->setup->site);
    if (strchr(value, '=') && version < 2311)
        checker_report(checker, directive->line, "bad-value",
                       version > 0 ? SEVERITY_CRITICAL : SEVERITY_WARNING, "%s",
                       _("Slurm before 23.11 refuses = before a count. Write a colon there."));
}

static bool is_placeholder(const char *value)
{
    const char *open = strchr(value, '<');
    return (open && strchr(open, '>')) || strstr(value, "{{") || strcasestr(value, "xxxx") ||
           strcasestr(value, "your_") == value || strcasestr(value, "your-") == value;
}

static void check_value(struct checker *checker, const struct directive *directive)
{
    const char *name = directive->option->name;
    const char *value = directive->value;
    const char *fault = sbatch_value_fault(directive->option, value);
    bool is_path = str_listed("output error input chdir", name);
    if (strpbrk(value, "$`") && !str_listed("wrap comment", name))
        checker_report(
            checker, directive->line, "bad-value", fault || is_path ? SEVERITY_CRITICAL : SEVERITY_WARNING,
            _("No shell reads a directive, so %s stays as it is written. Write the value out, or give --%s "
              "on sbatch's command line."),
            value, name);
    else if (is_path && *value == '~')
        checker_report(
            checker, directive->line, "bad-value", SEVERITY_CRITICAL, "%s",
            _("No shell reads a directive, so ~ is not your home directory. Write the whole path."));
    else if (strstr(value, "\xE2\x80\x9C") || strstr(value, "\xE2\x80\x98"))
        checker_report(checker, directive->line, "bad-value", SEVERITY_WARNING, "%s",
                       _("Typographic quotes become part of the value. Retype them as plain quotes."));
    else if (is_placeholder(value) && !str_listed("wrap comment extra job-name", name))
        checker_report(checker, directive->line, "bad-value", fault ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                       _("%s looks like a blank left from a template. Put in your own value for --%s."),
                       value, name);
    else if (fault)
        finding_say(checker_report(checker, directive->line, "bad-value", SEVERITY_CRITICAL,
                                   _("\"%s\" is no value for --%s."), value, name),
                    "%s", fault);
    else if (directive->option->kind == VALUE_MEMORY)
        check_memory_unit(checker, directive);
    else if (directive->option->kind == VALUE_GRES || directive->option->kind == VALUE_GPUS)
        check_count_mark(checker, directive, value);
}

/* SEEN maps each option to the latest directive that gave it. */
static void check_repeat(struct checker *checker, const struct directive *directive, struct map *seen)
{
    const char *name = directive->option->name;
    bool is_memory = str_listed("mem mem-per-cpu mem-per-gpu", name);
    const char *key = is_memory ? "mem" : name;
    const struct directive *earlier = map_get(seen, key);
    map_put(seen, key, checker->directives.at + (directive - checker->directives.at));
    /* Each -v says more, and before 25.05 mail types add up. */
    bool adds_up =
        str_eq(name, "verbose") || (str_eq(name, "mail-type") && site_version(checker->setup->site) < 2505);
    if (!earlier || earlier->component != directive->component || adds_up)
        return;
    if (earlier->option != directive->option) {
        checker_report(checker, directive->line, "duplicate-option", SEVERITY_CRITICAL,
                       _("sbatch refuses --%s together with --%s, on line %d. Keep one."), name,
                       earlier->option->name, earlier->line);
        return;
    }
    struct finding *finding =
        checker_report(checker, directive->line, "duplicate-option",
                       str_eq(earlier->value, directive->value) ? SEVERITY_INFO : SEVERITY_WARNING,
                       _("--%s is on line %d too, and only this last one counts."), name, earlier->line);
    finding_say(finding, "%s",
                str_eq(name, "output") && !checker_line(checker, "error")
                    ? _("Remove one, or change one to --error.")
                    : _("Remove one."));
}

void check_directives(struct checker *checker)
{
    struct map seen = {0};
    const struct directive *before = NULL;
    size_t slipped_at = 0;
    VEC_EACH (directive, &checker->directives) {
        int line = directive->line;
        if (directive->start == slipped_at || check_single_dash(checker, directive)) {
            slipped_at = directive->start;
            directive->fault = FAULT_UNKNOWN; /* so that no later check takes its value */
        } else if (directive->fault == FAULT_UNKNOWN) {
            report_unknown(checker, directive);
        } else if (directive->fault == FAULT_STRAY) {
            report_stray(checker, directive, before);
        } else if (directive->fault == FAULT_OPEN_QUOTE) {
            checker_report(checker, line, "bad-value", SEVERITY_CRITICAL, "%s",
                           _("A quote is not closed, and sbatch refuses the line. Close it or remove it."));
        } else if (directive->fault == FAULT_NO_VALUE) {
            checker_report(
                checker, line, "bad-value", SEVERITY_CRITICAL,
                _("--%s has no value, so sbatch takes the next option for one or refuses it. Give it one."),
                directive->option->name);
        } else if (directive->fault == FAULT_EXTRA_VALUE) {
            checker_report(checker, line, "bad-value", SEVERITY_CRITICAL,
                           _("--%s takes no value. Remove the = and what follows it."),
                           directive->option->name);
        } else {
            if (directive->value && !str_eq(directive->value, "="))
                check_value(checker, directive);
            check_repeat(checker, directive, &seen);
        }
        before = directive;
    }
    map_free(&seen);
}
