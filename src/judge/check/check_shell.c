/* Whether the script's interpreter would start, and could read it. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

/* Away from the cluster, only a slip in one of the usual lines is sure. */
static bool is_slip(const char *path)
{
    const char *name = str_base_name(path);
    char *directory = xstrndup(path, (size_t)(name - path));
    bool is_usual = str_listed("/bin/ /usr/bin/ /usr/local/bin/", directory);
    bool slipped = is_usual ? !str_listed("bash sh dash ash ksh csh tcsh zsh fish rbash env", name) &&
                                  str_distance(name, "bash") <= 2
                            : str_listed("bash sh env", name) && (str_listed("/ /usr/", directory) ||
                                                                  str_distance(directory, "/usr/bin/") == 1 ||
                                                                  str_distance(directory, "/bin/") == 1);
    free(directory);
    return *path != '/' || slipped;
}

static void check_interpreter(struct checker *checker, const struct strings *words)
{
    const struct check_setup *setup = checker->setup;
    const char *path = words->len ? words->at[0] : "";
    const char *name = str_base_name(path);
    bool missing = setup->lacks && *path == '/' ? setup->lacks(SOUGHT_FILE, path) : is_slip(path);
    if (missing && (setup->on_cluster || is_slip(path)))
        checker_report(
            checker, 1, "script-format", SEVERITY_CRITICAL,
            _("The first line names the interpreter \"%s\", which does not exist, so the job fails at "
              "once. The usual line is #!/bin/bash."),
            path);
    else if (words->len > 2 && (str_eq(name, "env") ? *words->at[1] != '-' : str_listed("bash sh", name)))
        checker_report(
            checker, 1, "script-format", SEVERITY_CRITICAL,
            _("Linux hands all that follows %s to it as one word, so the job fails at once. Keep one "
              "word there, as in #!/bin/bash -le."),
            path);
}

/* The shell reads a command at a time, so it never gets to data that follows an exit. */
static bool is_reached(const struct checker *checker, int line)
{
    VEC_EACH (command, &checker->body.commands)
        if (command->line < line && !command->conditional && str_eq(command->words.at[0], "exit"))
            return false;
    return true;
}

static void check_syntax(struct checker *checker)
{
    int line = checker->setup->complaint_line;
    const char *complaint = checker->setup->complaint;
    int last = 1; /* of what is left open, bash names the line after it */
    for (const char *at = checker->script; (at = strchr(at, '\n')) && *++at;)
        last++;
    if (complaint && is_reached(checker, line))
        checker_report(checker, MIN_OF(line, last), "script-syntax", SEVERITY_CRITICAL,
                       _("The shell cannot read the script from here on. bash says: %s"), complaint);
}

/* Lines that the shell reads, but not as they were meant. */
static void check_slips(struct checker *checker)
{
    VEC_EACH (command, &checker->body.commands) {
        char *const *word = command->words.at + str_eq(command->words.at[0], "export");
        if (*word && **word && !(*word)[strspn(*word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] &&
            str_starts(word[1], "="))
            checker_report(
                checker, command->line, "script-syntax", SEVERITY_WARNING,
                _("With a space before the =, the shell does not set %s. Remove the spaces around it."),
                *word);
        else if (command->cut_short)
            checker_report(
                checker, command->line, "script-syntax", SEVERITY_WARNING, "%s",
                _("A space follows a \\ in this command, so it does not go on in the next line. Make the "
                  "\\ the last character of its line."));
    }
}

void check_shell(struct checker *checker)
{
    const char *script = checker->script;
    if (!str_starts(script, "#!") || strchr(script, '\r'))
        return; /* which is reported already */
    char *first_line = xstrndup(script + 2, strcspn(script + 2, "\n"));
    struct strings words = {0};
    strings_split(&words, first_line, " \t");
    if (!check_is_submitted(checker->setup))
        check_interpreter(checker, &words);
    bool is_bourne = false;
    VEC_EACH (word, &words)
        is_bourne |= str_listed("bash sh dash", str_base_name(*word));
    if (is_bourne) {
        check_syntax(checker);
        check_slips(checker);
    }
    if (is_bourne && checker->setup->on_cluster && checker->setup->lacks)
        check_paths(checker, words.len > 1 && strchr(words.at[words.len - 1], 'l'));
    strings_free(&words);
    free(first_line);
}
