#include "cli/options.h"

#include "cli/submit.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"

#include <getopt.h>

const struct command *const all_commands[] = {
    &command_dashboard, &command_list,   &command_live,  &command_report, &command_advise, &command_compare,
    &command_resubmit,  &command_stacks, &command_why,   &command_nodes,  &command_usage,  &command_check,
    &command_submit,    &command_record, &command_watch, &command_link,   &command_doctor, NULL,
};

const struct option_spec common_options[] = {
    {"json", 0, NULL, N_("write JSON, for scripts")},
    {"verbose", 'v', NULL, N_("with every reason, caveat and table")},
    {"user", 'u', N_("USER"), N_("that user's jobs instead of yours; commas separate several")},
    {"me", 0, NULL, N_("your own jobs, which is the default")},
    {"job", 'j', N_("JOB"), N_("another way to name jobs; commas separate several")},
    {"all", 'a', NULL, N_("every user's jobs")},
    {"partition", 'p', N_("PARTITION"), N_("only that partition")},
    {"cluster", 'M', N_("CLUSTER"), N_("another cluster of the site; a,b or all for several")},
    {"source", 0, "libslurm|cli", N_("ask Slurm through its library or its commands")},
    {"config", 0, N_("FILE"), N_("read these settings last")},
    {"color", 0, "auto|always|never", N_("when to use colour")},
    {"ascii", 0, NULL, N_("draw with ASCII only")},
    {"readonly", 0, NULL, N_("remove the keys that act on jobs")},
    {"help", 'h', NULL, N_("show this help")},
    {"man", 0, NULL, N_("write the man page, for man -l -")},
    {"version", 'V', NULL, N_("show the version")},
    {0},
};

/* How squeue and sacct spell an option, which then holds for every command that has it. */
static const struct spelling {
    const char *name, *slurm_name;
    char letter;
} spellings[] = {
    {"since", "starttime", 'S'},  {"until", "endtime", 'E'}, {"state", "states", 't'},
    {"account", "accounts", 'A'}, {"job", "jobs", 'j'},      {"user", "users", 'u'},
    {"cluster", "clusters", 'M'},
};

static struct spelling spelling_of(const struct option_spec *option)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (str_eq(spellings[i].name, option->name))
            return spellings[i];
    return (struct spelling){option->name, NULL, option->letter};
}

/* What getopt_long needs. Options may come before the command, so it has those of every command. */
struct known_options {
    VEC(const struct option_spec *) specs;
    VEC(struct option) longs; /* beside the specs */
    struct buf letters;
};

enum { WORD = 1, FIRST_LONG = 256 };

static void add_long(struct known_options *known, const char *name, const struct option_spec *option)
{
    VEC_PUSH(&known->longs, ((struct option){name, option->value ? required_argument : no_argument, NULL,
                                             FIRST_LONG + (int)known->specs.len}));
    VEC_PUSH(&known->specs, option);
}

static void add_known(struct known_options *known, const struct option_spec *option)
{
    for (; option && option->name; option++) {
        struct spelling spelling = spelling_of(option);
        add_long(known, option->name, option);
        if (spelling.slurm_name)
            add_long(known, spelling.slurm_name, option);
        if (spelling.letter)
            buf_printf(&known->letters, "%c%s", spelling.letter, option->value ? ":" : "");
    }
}

static const struct option_spec *spec_for(const struct known_options *known, int code, const char *word)
{
    if (code >= FIRST_LONG) {
        /* No abbreviations: a new option would break the scripts that used one. */
        const struct option_spec *option = known->specs.at[code - FIRST_LONG];
        return str_starts(word + 2, known->longs.at[code - FIRST_LONG].name) ? option : NULL;
    }
    VEC_EACH (option, &known->specs)
        if (code && spelling_of(*option).letter == code)
            return *option;
    return NULL;
}

/* CODE is getopt_long's answer for WORD. */
static int take_option(struct invocation *call, const struct known_options *known, int code, const char *word)
{
    const struct option_spec *option = spec_for(known, code == ':' ? optopt : code, word);
    if (!option)
        return cli_misuse(_("There is no option %s; see sjtop --help."), word);
    if (option->value && (code == ':' || !*optarg))
        return cli_misuse(_("--%s needs a value: --%s %s."), option->name, option->name, _(option->value));
    VEC_PUSH(&call->options, ((struct given_option){option->name, option->value ? optarg : ""}));
    return EXIT_DONE;
}

static int take_word(struct invocation *call, const char *word)
{
    if (call->command != &command_dashboard || call->arguments.len || strpbrk(word, "0123456789")) {
        strings_add(&call->arguments, word);
        return EXIT_DONE;
    }
    if (str_eq(word, "help")) {
        VEC_PUSH(&call->options, ((struct given_option){"help", ""}));
        return EXIT_DONE;
    }
    for (size_t i = 1; all_commands[i]; i++)
        if (str_eq(word, all_commands[i]->name))
            call->command = all_commands[i];
    if (call->command != &command_dashboard)
        return EXIT_DONE;
    for (size_t i = 1; all_commands[i]; i++)
        if (str_distance(word, all_commands[i]->name) <= 2)
            return cli_misuse(_("There is no command \"%s\"; did you mean %s?"), word, all_commands[i]->name);
    return cli_misuse(_("\"%s\" is neither a command nor a job; see sjtop --help."), word);
}

static bool lists(const struct option_spec *options, const char *name)
{
    while (options && options->name && !str_eq(options->name, name))
        options++;
    return options && options->name;
}

char *options_usage_of(const struct command *command)
{
    struct buf usage = {0};
    buf_puts(&usage, "sjtop");
    if (command != &command_dashboard)
        buf_join(&usage, " ", command->name);
    if (command->usage)
        buf_join(&usage, " ", _(command->usage));
    return buf_take(&usage);
}

static bool takes(const struct command *command, const char *name)
{
    if (str_eq(name, "job"))
        return command_job_count(command) > 0;
    return lists(common_options, name) || lists(command->options, name);
}

/* The jobs of -j go before the other arguments. Returns their number. */
static size_t take_job_options(struct invocation *call)
{
    struct strings arguments = {0};
    VEC_EACH (option, &call->options) {
        size_t before = arguments.len;
        if (!str_eq(option->name, "job"))
            continue;
        job_id_list_split(option->value, &arguments);
        if (arguments.len == before) /* to be refused as no job, and not to mean all */
            strings_add(&arguments, option->value);
    }
    size_t count = arguments.len;
    VEC_EACH (argument, &call->arguments)
        strings_add(&arguments, *argument);
    strings_free(&call->arguments);
    call->arguments = arguments;
    return count;
}

/* A command without arguments may still take jobs through -j. */
static bool count_fits(const struct invocation *call, size_t jobs)
{
    const struct command *command = call->command;
    size_t most = command->max_arguments ? command->max_arguments : jobs;
    return call->arguments.len >= command->min_arguments && call->arguments.len <= most &&
           jobs <= command_job_count(command);
}

static int check(const struct invocation *call, size_t jobs)
{
    const struct command *command = call->command;
    char *usage = options_usage_of(command);
    int status = EXIT_DONE;
    VEC_EACH (option, &call->options)
        if (!status && !takes(command, option->name))
            status = cli_misuse(_("--%s does not go with \"%s\"; add --help to see what does."), option->name,
                                usage);
    if (!status && !count_fits(call, jobs))
        status = cli_misuse(_("Wrong number of arguments; write: %s"), usage);
    free(usage);
    return status;
}

int options_parse(struct invocation *call, int argc, char *const *argv)
{
    call->command = &command_dashboard;
    struct known_options known = {0};
    buf_puts(&known.letters, "-:"); /* words come in their order, and the messages are ours */
    add_known(&known, common_options);
    for (size_t i = 0; all_commands[i]; i++)
        add_known(&known, all_commands[i]->options);
    VEC_PUSH(&known.longs, (struct option){0});
    int status = EXIT_DONE;
    while (status == EXIT_DONE && optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, known.letters.data, known.longs.at, NULL);
        if (code == -1)
            break;
        status = code == WORD ? take_word(call, word) : take_option(call, &known, code, word);
    }
    while (status == EXIT_DONE && optind < argc) /* after "--" */
        status = take_word(call, argv[optind++]);
    size_t jobs = take_job_options(call);
    VEC_FREE(&known.specs);
    VEC_FREE(&known.longs);
    buf_free(&known.letters);
    return status || cli_option(call, "help") || cli_option(call, "version") || cli_option(call, "man")
               ? status
               : check(call, jobs);
}

enum { HELP_COLUMN = 32 };

static void explain(struct page *page, const char *what, const char *help)
{
    page_printf(page, STYLE_PLAIN, "  %s ", what);
    if (page->column > HELP_COLUMN)
        page_newline(page);
    page_pad(page, HELP_COLUMN);
    page_wrap(page, STYLE_PLAIN, _(help));
}

char *options_spell(const struct option_spec *option)
{
    struct buf text = {0};
    if (spelling_of(option).letter)
        buf_printf(&text, "-%c, ", spelling_of(option).letter);
    buf_printf(&text, "--%s", option->name);
    if (option->value)
        buf_join(&text, " ", _(option->value));
    return buf_take(&text);
}

static void explain_options(struct page *page, const char *title, const struct option_spec *options)
{
    if (options)
        widget_heading(page, title);
    for (; options && options->name; options++) {
        char *spelt = options_spell(options);
        explain(page, spelt, options->help);
        free(spelt);
    }
}

const char *options_purpose(void)
{
    return _("sjtop shows whether your Slurm jobs use what they reserved, why they wait, and what to ask for "
             "next time.");
}

const char *options_notes(void)
{
    return _("JOB is 123, 123_4, 123+1 or a log's name such as slurm-123.out. WHEN is 7d, 12h, today, "
             "now-1day or a date. Exit status: 0 done, 1 failed, 2 wrong usage, 3 findings.");
}

void options_help(const struct command *command, struct page *page)
{
    if (command == &command_dashboard)
        page_wrap(page, STYLE_PLAIN, options_purpose());
    widget_heading(page, _("Usage:"));
    for (size_t i = 0; all_commands[i]; i++) {
        if (command == &command_dashboard || command == all_commands[i]) {
            char *usage = options_usage_of(all_commands[i]);
            explain(page, usage, all_commands[i]->summary);
            free(usage);
        }
    }
    explain_options(page, _("Options:"), command->options);
    explain_options(page, _("Common options:"), common_options);
    page_newline(page);
    page_wrapf(page, STYLE_PLAIN, "%s %s", options_notes(), _("More: sjtop COMMAND --help, and man sjtop."));
}
