#include "cli/man_page.h"

#include "cli/options.h"
#include "util/actions.h"
#include "util/alloc.h"
#include "util/i18n.h"

#include <stdio.h>
#include <stdlib.h>

static void put_line(const char *prefix, const char *text)
{
    printf("%s\\&", prefix);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
    puts(*prefix == '\\' ? "\\fR" : "");
}

static void put_item(const char *term, const char *meaning)
{
    puts(".TP");
    put_line("\\fB", term);
    put_line("", meaning);
}

static void put_options(const struct option_spec *option)
{
    for (; option && option->name; option++) {
        char *spelt = options_spell(option);
        put_item(spelt, _(option->help));
        free(spelt);
    }
}

static void put_commands(void)
{
    for (const struct command *const *command = all_commands; *command; command++) {
        char *usage = options_usage_of(*command);
        put_item(usage, _((*command)->summary));
        puts(".RS");
        put_options((*command)->options);
        puts(".RE");
        free(usage);
    }
}

static void put_keys(void)
{
    put_line("", _("The names in brackets are for the dashboard's menu, and for [keys] in the config."));
    for (enum action_place place = PLACE_COUNT; place-- > 0;) {
        put_line(".SS ", action_place_title(place));
        for (const struct action_kind *kind = action_kinds + 1; kind < action_kinds + ACTION_COUNT; kind++) {
            char *meaning = xasprintf("%s (%s)", _(kind->help), kind->name);
            if (kind->place == place)
                put_item(kind->keys, meaning);
            free(meaning);
        }
    }
}

void man_page_print(void)
{
    static const char *const variables[][2] = {
        {"LANG, LANGUAGE", N_("choose English or Spanish")},
        {"NO_COLOR", N_("switches colour off")},
        {"PAGER, SHELL, VISUAL, EDITOR", N_("what the keys for a pager, a shell and an editor open")},
        {"SLURM_CLUSTERS", N_("the default of -M")},
        {"SLURM_CONF, SLURM_CONF_SERVER, SLURM_JWT",
         N_("are passed on to Slurm, unlike those that change its output, such as SQUEUE_FORMAT")},
    };
    puts(".\\\" Written by `make update-man`.\n.TH SJTOP 1 \"\" sjtop\n.nh\n.ad l");
    printf(".SH %s\nsjtop \\- %s\n", _("NAME"),
           _("htop for Slurm: why jobs wait, what they use and why they fail"));
    put_line(".SH ", _("DESCRIPTION"));
    put_line("", options_purpose());
    put_line("", options_notes());
    put_line(".SH ", _("COMMANDS"));
    put_commands();
    put_line(".SH ", _("OPTIONS"));
    put_options(common_options);
    put_line(".SH ", _("KEYS"));
    put_keys();
    put_line(".SH ", _("ENVIRONMENT"));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        put_item(variables[i][0], _(variables[i][1]));
    put_line(".SH ", _("FILES"));
    put_item("SYSCONFDIR/sjtop.conf, ~/.config/sjtop/sjtop.conf",
             _("the site's settings, and yours; share/doc/sjtop/sjtop.conf explains each"));
    put_item("~/.local/state/sjtop/", _("recordings, the archive, and what the dashboard remembers"));
    put_line(".SH ", _("SEE ALSO"));
    put_line("", _("The manual in share/doc/sjtop, squeue(1), sacct(1), sbatch(1) and htop(1)."));
}
