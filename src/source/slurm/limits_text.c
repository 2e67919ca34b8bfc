#include "model/tres.h"
#include "source/slurm/site_text.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

/* Some releases print a factor that is not set as 4294967295. */
enum { MAX_FACTOR = 1000000 };

/* In a QOS, "Account Limits" and "User Limits" each list names, with the limits and use of each below it. */
enum section { SECTION_OWN, SECTION_ACCOUNTS, SECTION_USERS };

struct reader {
    struct limits *limits;
    struct holder *holder;
    const char *user;
    enum section section;
    char whom[128];
    char uid[16]; /* the user's: older releases list a QOS's users by number alone */
};

/* Cuts "alice(1000)" down to the name. */
static char *name_in(char *text)
{
    text[strcspn(text, "(")] = '\0';
    return *text ? xstrdup(text) : NULL;
}

static int64_t whole_part(const char *text)
{
    char digits[24];
    str_copy(digits, MIN_OF(sizeof digits, strspn(text, "0123456789") + 1), text);
    int64_t count = parse_count(digits);
    return count < INT64_MAX / MIB ? count : UNKNOWN;
}

/* FIGURES is "8(3)", "N(3)" where there is no limit, or "8" for a limit on each job. */
static void add_limit(struct reader *reader, const char *key, const char *tres, const char *figures)
{
    const char *used = strchr(figures, '(');
    struct limit limit = {
        .value = whole_part(figures), .used = used ? whole_part(used + 1) : UNKNOWN, .booked = UNKNOWN};
    if (str_eq(key, "GrpTRESRunMins"))
        VEC_EACH (budget, &reader->holder->limits)
            if (str_eq(budget->key, "GrpTRESMins") && str_eq(budget->tres, tres))
                budget->booked = limit.used;
    if (limit.value == UNKNOWN)
        return;
    if (reader->section == SECTION_USERS && !str_eq(reader->whom, reader->user)) {
        /* A QOS shows its limit on each user only beside those who have used it, so keep one as the pattern.
         */
        VEC_EACH (other, &reader->holder->limits)
            if (str_eq(other->key, key) && str_eq(other->tres, tres))
                return;
    }
    limit.key = xstrdup(key);
    limit.tres = tres ? xstrdup(tres) : NULL;
    limit.whom = reader->section == SECTION_OWN ? NULL : xstrdup(reader->whom);
    VEC_PUSH(&reader->holder->limits, limit);
}

static void read_pair(struct reader *reader, const char *key, char *value)
{
    if (str_eq(key, "ClusterName") || str_eq(key, "QOS")) {
        reader->holder = VEC_ADD(&reader->limits->holders);
        reader->section = SECTION_OWN;
    }
    struct holder *holder = reader->holder;
    if (!holder)
        return;
    const char *number = strchr(value, '(');
    if (str_eq(key, "UserName") && number)
        str_copy(reader->uid, MIN_OF(sizeof reader->uid, strcspn(number, ")")), number + 1);
    const struct {
        const char *key;
        char **into;
    } names[] = {{"QOS", &holder->qos},
                 {"Account", &holder->account},
                 {"UserName", &holder->user},
                 {"Partition", &holder->partition},
                 {"ParentAccount", &holder->parent}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_eq(key, names[i].key) && !*names[i].into)
            *names[i].into = name_in(value);
    if (str_eq(key, "DefAssoc"))
        holder->is_default = str_eq(value, "Yes");
    if (str_eq(key, "Priority"))
        holder->priority = parse_count(value);
    if (!str_starts(key, "Grp") && !str_starts(key, "Max") && !str_starts(key, "MinTRES"))
        return;
    if (!strstr(key, "TRES")) {
        add_limit(reader, key, NULL, value);
        return;
    }
    const char *list = value;
    for (struct tres_item item; tres_next(&list, &item);)
        add_limit(reader, key, item.name, item.value);
}

static void read_line(struct reader *reader, char *line)
{
    if (str_eq(line, "Account Limits") || str_eq(line, "User Limits")) {
        reader->section = *line == 'A' ? SECTION_ACCOUNTS : SECTION_USERS;
    } else if (!strchr(line, '=')) {
        line[strcspn(line, "(")] = '\0';
        bool is_user = reader->section == SECTION_USERS && *line && str_eq(line, reader->uid);
        str_copy(reader->whom, sizeof reader->whom, is_user ? reader->user : line);
    } else {
        while (line) {
            char *value = strsep(&line, " ");
            const char *key = strsep(&value, "=");
            if (value)
                read_pair(reader, key, value);
        }
    }
}

void limits_read(struct limits *limits, const char *text, const char *user)
{
    struct reader reader = {.limits = limits, .user = user};
    while (*text) {
        size_t len = strcspn(text, "\n");
        char *line = xstrndup(text, len);
        text += len + (text[len] == '\n');
        read_line(&reader, str_trim(line));
        free(line);
    }
}

static double factor_in(const char *text)
{
    if (str_empty(text))
        return NAN;
    char *end = NULL;
    double factor = strtod(text, &end);
    return factor >= 0 && factor <= MAX_FACTOR && !*end ? factor : NAN;
}

void qos_rules_read(struct site *site, char *line)
{
    const char *name = strsep(&line, "|");
    const char *flags = strsep(&line, "|");
    const char *usage_factor = strsep(&line, "|");
    if (*name && usage_factor)
        *VEC_ADD(&site->qos_rules) =
            (struct qos_rules){xstrdup(name), xstrdup(flags), factor_in(usage_factor), factor_in(line)};
}
