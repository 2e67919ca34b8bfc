#include "util/config_keys.h"

#include "util/alloc.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void config_keys_init(struct config *config)
{
    for (size_t i = 0; i < ACTION_COUNT; i++)
        VEC_ADD(&config->bindings)->keys = xstrdup(action_kinds[i].keys);
}

void config_keys_free(struct config *config)
{
    VEC_EACH (binding, &config->bindings)
        free(binding->keys);
    VEC_FREE(&config->bindings);
}

int config_action_count(const struct config *config)
{
    return ACTION_COUNT + (int)config->actions.len;
}

const char *config_action_name(const struct config *config, int action)
{
    if (action < ACTION_COUNT)
        return action_kinds[action].name;
    const char *section = config->actions.at[action - ACTION_COUNT].section;
    section += strcspn(section, " ");
    return section + strspn(section, " ");
}

const char *config_action_help(const struct config *config, int action)
{
    if (action < ACTION_COUNT)
        return _(action_kinds[action].help);
    const struct config_rule *rule = &config->actions.at[action - ACTION_COUNT];
    return str_or(rule->help, rule->command);
}

const char *config_keys_of(const struct config *config, int action)
{
    return (size_t)action < config->bindings.len ? str_or(config->bindings.at[action].keys, "") : "";
}

struct label config_key_of(const struct config *config, int action)
{
    struct label label;
    const char *keys = config_keys_of(config, action);
    const char *first = *keys ? keys : config_keys_of(config, ACTION_MENU);
    snprintf(label.text, sizeof label.text, "%.*s%s", (int)strcspn(first, " "), first,
             *keys ? "" : config_action_name(config, action));
    return label;
}

/* Not str_listed: a comma is a key. */
static const char *find_key(const char *keys, const char *key)
{
    for (size_t len; *keys; keys += len + (keys[len] == ' ')) {
        len = strcspn(keys, " ");
        if (strncmp(keys, key, len) == 0 && !key[len])
            return keys;
    }
    return NULL;
}

int config_action_of(const struct config *config, const char *key)
{
    for (int action = 1; action < config_action_count(config); action++)
        if (find_key(config_keys_of(config, action), key))
            return action;
    return ACTION_NONE;
}

/* WORD as the terminal names that key; "" if it names none that sjtop can get. */
static struct label key_named(const char *word)
{
    static const char *const names[] = {"Up",  "Down",      "Left",  "Right",     "PgUp", "PgDn", "Home",
                                        "End", "Shift-Tab", "Enter", "Backspace", "Tab",  "Esc",  "Space"};
    struct label key = {""};
    const char *rest = word;
    if (!text_is_hidden(text_decode(&rest)) && !*rest)
        str_copy(key.text, sizeof key.text, word);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_eq_caseless(word, names[i]))
            str_copy(key.text, sizeof key.text, names[i]);
    if (tolower((unsigned char)*word) == 'f' && parse_count(rest) > 0 && parse_count(rest) <= 24)
        snprintf(key.text, sizeof key.text, "F%d", (int)parse_count(rest));
    /* The terminal keeps the other letters for signals, flow control, Backspace, Tab and Enter. */
    if (strncasecmp(word, "Ctrl-", 5) == 0 && strlen(word) == 6 &&
        strchr("ABDEFGKLNOPRTUVWXY", toupper((unsigned char)word[5])))
        snprintf(key.text, sizeof key.text, "Ctrl-%c", toupper((unsigned char)word[5]));
    return key;
}

static char *check_key(const struct config *config, int action, const char *word)
{
    if (!*key_named(word).text)
        return xasprintf(
            _("\"%s\" is no key; write a character, or a name such as F7, Ctrl-G, Space or none."), word);
    int owner = config_action_of(config, key_named(word).text);
    if (owner && owner != action && config->bindings.at[owner].file == config->files_read)
        return xasprintf(_("the key %s is already given to %s."), word, config_action_name(config, owner));
    return NULL;
}

static void release_key(struct config *config, const char *key)
{
    char *keys = config->bindings.at[config_action_of(config, key)].keys;
    const char *found = find_key(keys, key);
    if (!found)
        return;
    const char *rest = found + strlen(key) + (found[strlen(key)] == ' ');
    memmove(keys + (found - keys), rest, strlen(rest) + 1);
    str_trim(keys);
}

char *config_bind(struct config *config, int action, const char *keys)
{
    struct strings words = {0};
    struct buf bound = {0};
    char *error = NULL;
    strings_split(&words, str_eq_caseless(keys, "none") ? "" : keys, strlen(keys) > 1 ? " \t," : " ");
    VEC_EACH (word, &words)
        error = error ? error : check_key(config, action, *word);
    for (size_t i = 0; !error && i < words.len; i++) {
        release_key(config, key_named(words.at[i]).text);
        buf_join(&bound, " ", key_named(words.at[i]).text);
    }
    while (config->bindings.len <= (size_t)action)
        VEC_PUSH(&config->bindings, (struct config_binding){0});
    if (!error) {
        free(config->bindings.at[action].keys);
        config->bindings.at[action] = (struct config_binding){buf_take(&bound), config->files_read};
    }
    strings_free(&words);
    return error;
}

char *config_keys_set(struct config *config, const char *name, const char *keys)
{
    char *dashed = xstrdup(name);
    for (char *at = dashed; (at = strchr(at, '_'));)
        *at = '-';
    int nearest = 1;
    for (int action = 1; action < config_action_count(config); action++)
        if (str_distance(dashed, config_action_name(config, action)) <
            str_distance(dashed, config_action_name(config, nearest)))
            nearest = action;
    char *error = str_eq(dashed, config_action_name(config, nearest))
                      ? config_bind(config, nearest, keys)
                      : xasprintf(_("there is no action \"%s\"; did you mean \"%s\"?"), dashed,
                                  config_action_name(config, nearest));
    free(dashed);
    return error;
}
