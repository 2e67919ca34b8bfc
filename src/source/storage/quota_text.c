#include "source/storage/quota_text.h"

#include "util/str.h"
#include "util/units.h"

enum { AMOUNT_COLUMNS = 4, MAX_GPFS_COLUMNS = 64 };

void quotas_add(struct quotas *quotas, struct quota quota)
{
    if (quota_limit(&quota.bytes) > 0 || quota_limit(&quota.files) > 0)
        VEC_PUSH(quotas, quota);
}

/* Returns whether all three are numbers. */
static bool read_amount(const char *used, const char *soft, const char *hard, int64_t unit,
                        struct quota_amount *amount)
{
    const int64_t figures[] = {parse_count(used), parse_count(soft), parse_count(hard)};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (figures[i] < 0 || figures[i] > INT64_MAX / unit)
            return false;
    *amount = (struct quota_amount){figures[0] * unit, figures[1] * unit, figures[2] * unit, false};
    return true;
}

/* Lustre calls a grace that has run out "none" or "expired", by its release; quota gives its end. */
static bool read_columns(char *const *words, int64_t unit, int64_t now, struct quota_amount *amount)
{
    int64_t end = parse_count(words[3]);
    if (!read_amount(words[0], words[1], words[2], unit, amount))
        return false;
    amount->grace_ended = str_listed("none expired", words[3]) || (end > 0 && end <= now);
    return true;
}

/* A long name has a line of its own. * marks a figure over its limit, and [ ] one that lacks a server's part.
 */
void quota_read_columns(const char *text, struct quota kind, int64_t now, struct quotas *quotas)
{
    struct strings words = {0};
    strings_split(&words, text, " \t\r\n*[]");
    for (size_t i = 1; i + AMOUNT_COLUMNS + AMOUNT_COLUMNS <= words.len; i++) {
        if (read_columns(words.at + i, KIB, now, &kind.bytes) &&
            read_columns(words.at + i + AMOUNT_COLUMNS, 1, now, &kind.files)) {
            quotas_add(quotas, kind);
            break;
        }
    }
    strings_free(&words);
}

struct gpfs_row {
    char *cells[MAX_GPFS_COLUMNS];
};

static const char *cell(const struct gpfs_row *header, const struct gpfs_row *row, const char *name)
{
    for (size_t i = 0; i < MAX_GPFS_COLUMNS; i++)
        if (str_eq_caseless(header->cells[i], name))
            return row->cells[i];
    return NULL;
}

static void add_gpfs_row(const struct gpfs_row *header, const struct gpfs_row *row, const char *fileset,
                         struct quotas *quotas)
{
#define CELL(name) cell(header, row, name)
    const char *type = CELL("quotaType");
    struct quota quota = {.scope = str_eq(type, "USR")   ? QUOTA_USER
                                   : str_eq(type, "GRP") ? QUOTA_GROUP
                                                         : QUOTA_PROJECT,
                          .owner =
                              (uint64_t)parse_count(CELL("id")) << 32 ^ (uint64_t)parse_count(CELL("fid"))};
    /* Where users' quotas are set for each fileset, there is a row for each. */
    if ((quota.scope != QUOTA_PROJECT && !str_empty(CELL("filesetname")) &&
         !str_eq(CELL("filesetname"), fileset)) ||
        !read_amount(CELL("blockUsage"), CELL("blockQuota"), CELL("blockLimit"), KIB, &quota.bytes) ||
        !read_amount(CELL("filesUsage"), CELL("filesQuota"), CELL("filesLimit"), 1, &quota.files))
        return;
    quota.bytes.grace_ended = str_eq(CELL("blockGrace"), "expired");
    quota.files.grace_ended = str_eq(CELL("filesGrace"), "expired");
    quotas_add(quotas, quota);
#undef CELL
}

void quota_read_gpfs(const char *text, const char *fileset, struct quotas *quotas)
{
    struct strings lines = {0};
    struct gpfs_row header = {0};
    strings_split(&lines, text, "\r\n");
    VEC_EACH (line, &lines) {
        struct gpfs_row row;
        char *rest = *line;
        for (size_t i = 0; i < MAX_GPFS_COLUMNS; i++)
            row.cells[i] = strsep(&rest, ":");
        if (str_eq(row.cells[2], "HEADER"))
            header = row;
        else
            add_gpfs_row(&header, &row, fileset, quotas);
    }
    strings_free(&lines);
}

void quota_read_site(const char *text, struct quotas *quotas)
{
    struct strings lines = {0};
    strings_split(&lines, text, "\r\n");
    VEC_EACH (line, &lines) {
        struct strings words = {0};
        struct quota quota = {0};
        strings_split(&words, str_after_bom(*line), " \t");
        while (words.len && quota.scope < QUOTA_SCOPE_COUNT &&
               !str_eq(words.at[0], quota_scope_name(quota.scope)))
            quota.scope++;
        if (words.len == 5 && quota.scope < QUOTA_SCOPE_COUNT) {
            quota.bytes =
                (struct quota_amount){.used = parse_size(words.at[1], 1), .hard = parse_size(words.at[2], 1)};
            quota.files =
                (struct quota_amount){.used = parse_count(words.at[3]), .hard = parse_count(words.at[4])};
            quota.owner = (uint64_t)quota.bytes.used ^ (uint64_t)quota.bytes.hard << 1;
            quotas_add(quotas, quota);
        }
        strings_free(&words);
    }
    strings_free(&lines);
}
