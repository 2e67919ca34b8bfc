#include "show/pages/storage_page.h"

#include "util/buf.h"
#include "util/i18n.h"
#include "util/units.h"

static void put_amount(struct grid *grid, const struct quota_amount *amount, enum quota_level level,
                       struct label (*format)(int64_t))
{
    static const enum style styles[] = {STYLE_PLAIN, STYLE_WARNING, STYLE_CRITICAL};
    int64_t limit = quota_limit(amount);
    if (limit > 0)
        grid_printf(grid, styles[level], "%s/%s", format(amount->used).text, format(limit).text);
    else
        grid_put(grid, STYLE_PLAIN, format(amount->used).text);
}

void storage_grid(struct grid *grid, const struct storage *storage)
{
    static const char *const scopes[QUOTA_SCOPE_COUNT] = {N_("yours"), N_("group"), N_("project"),
                                                          N_("disk")};
    struct storage_rows rows = {0};
    storage_list(storage, &rows);
    grid_column(grid, _("DIRECTORY"), GRID_SHRINK);
    grid_column(grid, _("QUOTA"), 0);
    grid_column(grid, _("SPACE"), GRID_RIGHT);
    grid_column(grid, _("FILES"), GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, _("FULL"), GRID_RIGHT);
    VEC_EACH (row, &rows) {
        const struct quota *quota = row->quota;
        grid_put(grid, STYLE_PLAIN, row->directory->path);
        grid_put(grid, STYLE_PLAIN, _(scopes[quota->scope]));
        put_amount(grid, &quota->bytes, quota_bytes_level(quota), format_size_short);
        put_amount(grid, &quota->files, quota_files_level(quota), format_count);
        double pct = fmax(percent_of((double)quota->bytes.used, (double)quota_limit(&quota->bytes)),
                          percent_of((double)quota->files.used, (double)quota_limit(&quota->files)));
        grid_put(grid, quota_level(quota) ? STYLE_BOLD : STYLE_PLAIN, format_pct(pct).text);
    }
    VEC_FREE(&rows);
}

char *storage_unanswered(const struct storage *storage)
{
    enum { MAX_NAMED = 3 };
    struct buf paths = {0};
    size_t count = 0;
    for (size_t i = 0; storage && i < storage->directories.len; i++)
        if (storage->directories.at[i].state == FACT_FAILED && count++ <= MAX_NAMED)
            buf_join(&paths, ", ", count > MAX_NAMED ? "..." : storage->directories.at[i].path);
    char *sentence = count ? xasprintf(_("No answer in time about the quota of %s."), paths.data) : NULL;
    buf_free(&paths);
    return sentence;
}
