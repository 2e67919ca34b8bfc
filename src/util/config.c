#include "util/config.h"

#include "util/buf.h"
#include "util/config_keys.h"
#include "util/config_rules.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum type { TYPE_SPAN, TYPE_PERCENT, TYPE_NUMBER, TYPE_COUNT, TYPE_SIZE, TYPE_FLAG, TYPE_TEXT };

static const struct key {
    const char *section, *name;
    enum type type;
    const char *fallback, *choices;
    size_t offset;
} keys[] = {
#define KEY(section, name, type, fallback) \
    {#section, #name, TYPE_##type, fallback, NULL, offsetof(struct config, section##_##name)},
#define CHOICE(section, name, choices, fallback) \
    {#section, #name, TYPE_TEXT, fallback, choices, offsetof(struct config, section##_##name)},
#include "util/keys/all.def"
};

static char *lower(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static bool store_span(void *field, const char *text)
{
    double seconds = str_eq(text, "0") ? 0 : parse_span(text);
    if (!isnan(seconds))
        *(double *)field = seconds;
    return !isnan(seconds);
}

static bool store_decimal(void *field, const char *text, const char *unit, double most)
{
    char *rest = NULL;
    double value = strtod(text, &rest);
    bool valid =
        rest != text && value >= 0 && value <= most && (!*rest || str_eq(rest + (*rest == ' '), unit));
    if (valid)
        *(double *)field = value;
    return valid;
}

static bool store_percent(void *field, const char *text)
{
    return store_decimal(field, text, "%", 100);
}

static bool store_number(void *field, const char *text)
{
    return store_decimal(field, text, "", 1e12);
}

static bool store_whole(void *field, int64_t value)
{
    if (value != UNKNOWN)
        *(int64_t *)field = value;
    return value != UNKNOWN;
}

static bool store_count(void *field, const char *text)
{
    return store_whole(field, parse_count(text));
}

static bool store_size(void *field, const char *text)
{
    return store_whole(field, parse_count(text) > 0 ? UNKNOWN : parse_size(text, 1));
}

static bool store_flag(void *field, const char *text)
{
    char word[8];
    str_copy(word, sizeof word, text);
    bool yes = str_listed("yes on true 1", lower(word));
    if (!yes && !str_listed("no off false 0", word))
        return false;
    *(bool *)field = yes;
    return true;
}

static bool store_text(void *field, const char *text)
{
    free(*(char **)field);
    *(char **)field = xstrdup(text);
    return true;
}

static const struct {
    bool (*store)(void *field, const char *text);
    const char *wanted;
    size_t size;
} types[] = {
    [TYPE_SPAN] = {store_span, N_("a duration with its unit, such as 10s or 5m"), sizeof(config_SPAN)},
    [TYPE_PERCENT] = {store_percent, N_("a percentage from 0 to 100, such as 65 or 62.5"),
                      sizeof(config_PERCENT)},
    [TYPE_NUMBER] = {store_number, N_("a number, such as 2 or 1.5"), sizeof(config_NUMBER)},
    [TYPE_COUNT] = {store_count, N_("a whole number"), sizeof(config_COUNT)},
    [TYPE_SIZE] = {store_size, N_("a size with its unit, such as 500M or 2G"), sizeof(config_SIZE)},
    [TYPE_FLAG] = {store_flag, N_("yes or no"), sizeof(config_FLAG)},
    [TYPE_TEXT] = {store_text, NULL, sizeof(config_TEXT)},
};

void config_init(struct config *config)
{
    *config = (struct config){0};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        types[key->type].store((char *)config + key->offset, key->fallback);
    config_keys_init(config);
}

void config_free(struct config *config)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->type == TYPE_TEXT)
            free(*(char **)(void *)((char *)config + key->offset));
    config_rules_free(&config->causes);
    config_rules_free(&config->progress);
    config_rules_free(&config->actions);
    config_keys_free(config);
    *config = (struct config){0};
}

static const struct key *nearest_key(const char *section, const char *name)
{
    const struct key *nearest = keys;
    size_t least = SIZE_MAX;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        size_t distance = 2 * str_distance(name, key->name) + !str_eq(section, key->section);
        if (distance < least) {
            least = distance;
            nearest = key;
        }
    }
    return nearest;
}

static char *set_key(struct config *config, const char *section, char *name, char *value, bool is_site)
{
    /* Thresholds are named after finding codes, so cpu-low means cpu_low. */
    for (char *dash = strchr(lower(name), '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    if (str_eq(section, "keys"))
        return config_keys_set(config, name, value);
    bool flag = false;
    if (config_is_rule(section) && str_listed("confirm terminal", name) && store_flag(&flag, value))
        return config_rule_set(config, section, name, flag ? "yes" : "no");
    if (config_is_rule(section))
        return config_rule_set(config, section, name, value);
    const struct key *key = nearest_key(section, name);
    if (str_eq(key->name, name) && !str_eq(key->section, section))
        return xasprintf(_("\"%s\" belongs under [%s]; move it there."), name, key->section);
    if (!str_eq(key->name, name) && str_distance(name, key->name) <= 3)
        return xasprintf(_("there is no setting \"%s\"; did you mean \"%s\" under [%s]?"), name, key->name,
                         key->section);
    if (!str_eq(key->name, name))
        return xasprintf(_("there is no setting \"%s\"; remove it, or see man sjtop for the list."), name);
    if (str_eq(section, "site") && !is_site)
        return xasprintf(_("only the site's own file can set \"%s\" under [site]; remove it."), name);
    if (key->choices && !str_listed(key->choices, lower(value)))
        return xasprintf(_("%s cannot be \"%s\"; write one of: %s."), name, value, key->choices);
    if (!types[key->type].store((char *)config + key->offset, value))
        return xasprintf(_("%s cannot be \"%s\"; write %s."), name, value, _(types[key->type].wanted));
    return NULL;
}

/* A comment starts a line or follows a space, outside quotes: an address may hold '#' or ';'. */
static char *without_comment(char *line)
{
    bool quoted = false;
    for (char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == '#' || *at == ';') && (at == line || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        }
    }
    return str_trim(line);
}

static char *without_quotes(char *value)
{
    size_t len = strlen(value);
    if (len < 2 || (*value != '"' && *value != '\'') || strchr(value + 1, *value) != value + len - 1)
        return value;
    value[len - 1] = '\0';
    return value + 1;
}

static char *parse_line(struct config *config, char *line, const char **section, bool is_site)
{
    if (!*line)
        return NULL;
    if (*line == '[' && str_ends(line, "]")) {
        line[strlen(line) - 1] = '\0';
        *section = lower(str_trim(line + 1));
        return NULL;
    }
    char *sign = line + strcspn(line, "=:");
    if (!*sign || sign == line)
        return xasprintf(_("cannot read \"%s\"; write [section] or key = value, or start a comment with #."),
                         line);
    *sign = '\0';
    return set_key(config, *section, str_trim(line), without_quotes(str_trim(sign + 1)), is_site);
}

char *config_parse(struct config *config, const char *text, const char *path, bool is_site)
{
    char *copy = xstrdup(text + (str_starts(text, "\xEF\xBB\xBF") ? 3 : 0));
    const char *line_ends = strchr(copy, '\n') ? "\n" : "\r";
    const char *section = "";
    char *first_error = NULL;
    int number = 1;
    config->files_read++;
    for (char *rest = copy; rest; number++) {
        char *error = parse_line(config, without_comment(strsep(&rest, line_ends)), &section, is_site);
        if (error && !first_error)
            first_error = xasprintf(_("%s, line %d: %s"), path, number, error);
        free(error);
    }
    free(copy);
    if (!first_error)
        first_error = config_rules_check(config, path);
    return first_error;
}

static char *load_file(struct config *config, const char *path, bool is_site, bool required)
{
    struct buf text = {0};
    int failure = buf_read_file(&text, path, MIB);
    char *error = NULL;
    if (failure == EFBIG)
        error = xasprintf(_("%s is over 1 MiB, too large for a config file; check the path."), path);
    else if (failure && (required || (failure != ENOENT && failure != ENOTDIR && access(path, F_OK) == 0)))
        error = xasprintf(_("Cannot read the config file %s (%s); check its path and permissions."), path,
                          strerror(failure));
    else if (strlen(buf_str(&text)) != text.len)
        error = xasprintf(_("%s is not UTF-8 text; save it again as UTF-8."), path);
    else
        error = config_parse(config, buf_str(&text), path, is_site);
    buf_free(&text);
    return error;
}

char *config_load(struct config *config, const char *extra)
{
    char *site = path_of_site_config();
    char *user = path_in_config("sjtop.conf");
    const char *const paths[] = {site, user, extra};
    char *first_error = NULL;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *error = paths[i] ? load_file(config, paths[i], paths[i] == site, paths[i] == extra) : NULL;
        if (first_error)
            free(error);
        else
            first_error = error;
    }
    free(site);
    free(user);

    config->refresh_jobs = MAX_OF(config->refresh_jobs, MAX_OF(config->site_min_refresh, 1));
    config->refresh_usage = MAX_OF(config->refresh_usage, MAX_OF(config->site_min_refresh, 1));
    config->refresh_live = MAX_OF(config->refresh_live, MAX_OF(config->site_min_refresh, 0.1));
    config->slurm_timeout = MAX_OF(config->slurm_timeout, 1);
    return first_error;
}

static bool is_threshold(const struct key *key)
{
    return str_listed("findings advice", key->section);
}

void config_write_thresholds(const struct config *config, struct buf *out)
{
    const char *section = "";
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        const void *value = (const char *)config + key->offset;
        if (!is_threshold(key))
            continue;
        if (!str_eq(section, key->section))
            buf_printf(out, "[%s]\n", section = key->section);
        buf_printf(out, "%s = ", key->name);
        if (key->type == TYPE_TEXT)
            buf_printf(out, "%s\n", *(char *const *)value);
        else if (key->type == TYPE_FLAG)
            buf_puts(out, *(const bool *)value ? "yes\n" : "no\n");
        else if (key->type == TYPE_COUNT || key->type == TYPE_SIZE)
            buf_printf(out, "%lld%s\n", (long long)*(const int64_t *)value,
                       key->type == TYPE_SIZE ? "B" : "");
        else
            buf_printf(out, "%.3f%s\n", *(const double *)value, key->type == TYPE_SPAN ? "s" : "");
    }
}

void config_borrow_thresholds(struct config *into, const struct config *from)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (is_threshold(key))
            memcpy((char *)into + key->offset, (const char *)from + key->offset, types[key->type].size);
}
