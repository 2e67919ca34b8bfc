#include "util/config_rules.h"

#include "util/action_command.h"
#include "util/alloc.h"
#include "util/cause_codes.h"
#include "util/config_keys.h"
#include "util/i18n.h"
#include "util/pattern.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_RULES = 200, MAX_PATTERN = 500 };

#define X(name, text) " " text
static const char codes[] = CAUSE_CODES(X);
#undef X

static const char cause_keys[] = "pattern code side brief message remedy link";
static const char progress_keys[] = "pattern total";

static const char action_keys[] = "key command help confirm terminal";

static const struct rule_key {
    const char *name, *choices;
    size_t offset;
} keys[] = {
    {"pattern", NULL, offsetof(struct config_rule, pattern)},
    {"code", &codes[1], offsetof(struct config_rule, code)},
    {"side", "user site unknown", offsetof(struct config_rule, side)},
    {"brief", NULL, offsetof(struct config_rule, brief)},
    {"message", NULL, offsetof(struct config_rule, message)},
    {"remedy", NULL, offsetof(struct config_rule, remedy)},
    {"link", NULL, offsetof(struct config_rule, link)},
    {"total", NULL, offsetof(struct config_rule, total)},
    {"command", NULL, offsetof(struct config_rule, command)},
    {"help", NULL, offsetof(struct config_rule, help)},
    {"confirm", "yes no", offsetof(struct config_rule, confirm)},
    {"terminal", "yes no", offsetof(struct config_rule, terminal)},
};

static char **member(struct config_rule *rule, const struct rule_key *key)
{
    return (char **)(void *)((char *)rule + key->offset);
}

bool config_is_rule(const char *section)
{
    return str_starts(section, "cause ") || str_starts(section, "progress ") ||
           str_starts(section, "action ") || str_listed("cause progress action", section);
}

static char *check_value(const struct rule_key *key, const char *value, bool is_cause)
{
    if (key->choices && !str_listed(key->choices, value))
        return xasprintf(_("%s cannot be \"%s\"; write one of: %s."), key->name, value, key->choices);
    if (str_eq(key->name, "total") && parse_count(value) <= 0)
        return xasprintf(_("%s cannot be \"%s\"; write %s."), key->name, value, _("a whole number"));
    if (str_eq(key->name, "command")) {
        struct strings words = {0};
        char *error = action_command_split(value, &words);
        strings_free(&words);
        return error;
    }
    if (!str_eq(key->name, "pattern"))
        return NULL;
    /* Nested counts, as in a{999}{999}, would take regcomp minutes. */
    int64_t repeats = 1;
    for (const char *at = value; (at = strpbrk(at, "{,")) && repeats < 10000;) {
        long count = strtol(++at, NULL, 10);
        repeats *= MAX_OF(MIN_OF(count, 10000), 1);
    }
    int groups = *value && strlen(value) <= MAX_PATTERN && repeats < 10000 ? pattern_groups(value) : -1;
    if (groups < 0)
        return xasprintf(_("%s cannot be \"%s\"; write %s."), key->name, value,
                         _("a regular expression as for grep -E, of up to 500 characters"));
    if (!is_cause && groups != 1 && groups != 2)
        return xstrdup(_("put parentheses round the count and the total in this pattern, or round the "
                         "percentage."));
    return NULL;
}

char *config_rule_set(struct config *config, const char *section, const char *name, const char *value)
{
    bool is_cause = str_starts(section, "cause");
    bool is_action = str_starts(section, "action");
    const char *allowed = is_cause ? cause_keys : is_action ? action_keys : progress_keys;
    if (!str_listed(allowed, name))
        return xasprintf(_("there is no setting \"%s\" under [%s]; write one of: %s."), name, section,
                         allowed);
    const struct rule_key *key = NULL; /* an action's "key" is kept with the other keys */
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        key = str_eq(keys[i].name, name) ? &keys[i] : key;
    char *error = key ? check_value(key, value, is_cause) : NULL;
    if (error)
        return error;

    struct config_rules *rules = is_cause    ? &config->causes
                                 : is_action ? &config->actions
                                             : &config->progress;
    size_t index = 0;
    while (index < rules->len && !str_eq(rules->at[index].section, section))
        index++;
    if (index == MAX_RULES)
        return xasprintf(_("there can be only %d sections of this kind; remove some."), MAX_RULES);
    if (index == rules->len)
        VEC_ADD(rules)->section = xstrdup(section);
    if (!key)
        return config_bind(config, ACTION_COUNT + (int)index, value);
    free(*member(&rules->at[index], key));
    *member(&rules->at[index], key) = *value ? xstrdup(value) : NULL;
    return NULL;
}

char *config_rules_check(const struct config *config, const char *path)
{
    const struct config_rules *const kinds[] = {&config->causes, &config->progress};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        VEC_EACH (rule, kinds[i])
            if (!rule->pattern)
                return xasprintf(_("%s: [%s] has no pattern; add one."), path, rule->section);
    VEC_EACH (rule, &config->actions)
        if (!rule->command)
            return xasprintf(_("%s: [%s] has no command; add one."), path, rule->section);
    return NULL;
}

void config_rules_free(struct config_rules *rules)
{
    VEC_EACH (rule, rules) {
        free(rule->section);
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            free(*member(rule, &keys[i]));
    }
    VEC_FREE(rules);
}
