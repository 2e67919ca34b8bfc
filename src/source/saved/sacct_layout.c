#include "source/saved/sacct_layout.h"

#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_HEADER = 16384, MAX_TITLE = 40, TAB_WIDTH = 8 };

static const struct {
    const char *title;
    enum sacct_column column;
} aliases[] = {{"NCPUS", SACCT_CPUS}, {"AllocNodes", SACCT_NODE_COUNT}, {"ReqGRES", SACCT_GRES}};

static const char free_titles[] = "jobname workdir comment admincomment systemcomment submitline constraints "
                                  "extra stdin stdout stderr wckey reason flags licenses container";

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) && !(byte & 0x80);
}

/* "Job ID" and "job_id" are JobID too, and a width may follow: "JobID%20". */
static void normalize(const char *title, size_t len, char plain[MAX_TITLE])
{
    size_t used = 0;
    for (size_t i = 0; i < len && title[i] != '%' && used + 1 < MAX_TITLE; i++)
        if (!strchr(" _-*", title[i]) && !(title[i] & 0x80))
            plain[used++] = (char)tolower((unsigned char)title[i]);
    plain[used] = '\0';
}

/* sacct cuts a title to its column's width, without a mark. */
static enum sacct_column column_of(const char *plain, bool may_be_cut)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcasecmp(plain, aliases[i].title) == 0)
            return aliases[i].column;
    /* As sacct itself takes them in --format. */
    if (may_be_cut && str_eq(plain, "alloc"))
        return SACCT_CPUS;
    if (may_be_cut && strlen(plain) > strlen("alloc") && str_starts("allocnodes", plain))
        return SACCT_NODE_COUNT;
    enum sacct_column found = SACCT_NO_COLUMN;
    int starts = 0;
    for (int column = 0; column < SACCT_COLUMN_COUNT; column++) {
        if (strcasecmp(plain, sacct_titles[column]) == 0)
            return (enum sacct_column)column;
        if (strncasecmp(plain, sacct_titles[column], strlen(plain)) == 0) {
            found = (enum sacct_column)column;
            starts++;
        }
    }
    /* Many of sacct's other columns start like these. */
    bool has_twins = found >= SACCT_IN_TOTAL && found <= SACCT_OUT_TOTAL &&
                     strlen(plain) + 2 < strlen(sacct_titles[found]);
    return may_be_cut && starts == 1 && strlen(plain) >= 4 && !has_twins ? found : SACCT_NO_COLUMN;
}

static struct layout_field field_for(const char *title, size_t len, bool may_be_cut)
{
    char plain[MAX_TITLE];
    normalize(title, len, plain);
    return (struct layout_field){.column = column_of(plain, may_be_cut),
                                 .is_free = *plain && str_listed(free_titles, plain),
                                 .is_list = strstr(plain, "tres") && !str_ends(plain, "reservation"),
                                 .is_untitled = !*plain};
}

/* Where the title of the job's id lies in LINE. */
static bool find_id_title(const char *line, const char **start, const char **end)
{
    for (const char *at = line; (at = strcasestr(at, "job")); at++) {
        const char *rest = at + 3 + (at[3] && strchr(" _-", at[3]));
        if ((at > line && is_word(at[-1])) || strncasecmp(rest, "id", 2) != 0)
            continue;
        rest += strncasecmp(rest + 2, "raw", 3) == 0 ? 5 : 2;
        if (!is_word(*rest)) {
            *start = at;
            *end = rest;
            return true;
        }
    }
    return false;
}

static void keep_delimiter(const char *gap, const char *end, char *delimiter, size_t size)
{
    size_t used = 0;
    for (; gap < end && used + 1 < size; gap++)
        if (!strchr("\" *", *gap))
            delimiter[used++] = *gap;
    delimiter[used] = '\0';
}

static size_t shortest_run(const char *line, char byte)
{
    size_t shortest = SIZE_MAX;
    const char set[] = {byte, '\0'};
    for (const char *at = line; (at = strchr(at, byte));) {
        size_t len = strspn(at, set);
        shortest = MIN_OF(shortest, len);
        at += len;
    }
    return shortest;
}

/* The delimiter is what stands next to the title of the id, or nothing for spaces. */
static void find_delimiter(const char *line, const char *start, const char *end, struct sacct_layout *layout)
{
    const char *after = end;
    while (*after && !is_word(*after))
        after++;
    const char *before = start;
    while (before > line && !is_word(before[-1]))
        before--;
    if (*after || before == line)
        keep_delimiter(end, after, layout->delimiter, sizeof layout->delimiter);
    else
        keep_delimiter(before, start, layout->delimiter, sizeof layout->delimiter);
    /* ",," is an empty column where other titles stand one comma apart. */
    const char first[] = {*layout->delimiter, '\0'};
    size_t run = strspn(layout->delimiter, first);
    if (run > 1 && !layout->delimiter[run])
        layout->delimiter[MIN_OF(shortest_run(line, *first), run)] = '\0';
    /* sacct itself quotes nothing, so after its own delimiter a quote is part of a name. */
    layout->quoted = strchr(line, '"') || !strchr(layout->delimiter, '|');
}

static void add_titles_by_words(struct sacct_layout *layout, const char *line)
{
    for (const char *at = line; *(at += strspn(at, " "));) {
        size_t len = strcspn(at, " ");
        struct layout_field field = field_for(at, len, false);
        field.start = (size_t)(at - line);
        field.end = field.start + len;
        VEC_PUSH(&layout->fields, field);
        at += len;
    }
}

/* sacct's titles are letters, and begin with a capital. */
static bool has_only_titles(const char *line, const char *separators)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    for (const char *at = line; *(at += strspn(at, separators)); at += strspn(at, letters))
        if (*at < 'A' || *at > 'Z')
            return false;
    return true;
}

bool sacct_is_foreign_header(const char *line)
{
    static const char separators[] = " \t|,;\"";
    if (!has_only_titles(line, separators))
        return false;
    struct strings titles = {0};
    strings_split(&titles, line, separators);
    size_t known = 0;
    VEC_EACH (title, &titles)
        known += field_for(*title, strlen(*title), false).column != SACCT_NO_COLUMN ||
                 (strlen(*title) > 3 && isupper((unsigned char)(*title)[3]) &&
                  (str_starts(*title, "Max") || str_starts(*title, "Ave") || str_starts(*title, "Req")));
    strings_free(&titles);
    return known >= 2;
}

void sacct_expand_tabs(struct buf *into, const char *line)
{
    buf_truncate(into, 0);
    for (; *line; line++)
        do
            buf_putc(into, (char)(*line == '\t' ? ' ' : *line));
        while (*line == '\t' && into->len % TAB_WIDTH);
}

/* As "Job ID: 7" from seff, JobId=7 from scontrol, or "job_id": 7. */
static bool has_value(const char *after_title)
{
    size_t gap = strspn(after_title, "\":= ");
    return strcspn(after_title, ":=") < gap && isdigit((unsigned char)after_title[gap]);
}

static bool is_header(const struct sacct_layout *layout, const char *line)
{
    size_t known = 0;
    bool has_id = false;
    VEC_EACH (field, &layout->fields) {
        known += field->column != SACCT_NO_COLUMN;
        has_id |= field->column == SACCT_ID || field->column == SACCT_RAW_ID;
    }
    /* The command that made the table names the same columns. */
    bool is_command =
        strstr(line, "sacct ") || strchr(line, '=') || strstr(line, "-o ") || strstr(line, "--format");
    bool is_prose =
        !*layout->delimiter && known < 2 && layout->fields.len > 3 && !has_only_titles(line, " \t");
    return has_id && !is_prose && !(is_command && !strchr(layout->delimiter, '='));
}

bool sacct_layout_take_header(struct sacct_layout *layout, const char *line)
{
    const char *start;
    const char *end;
    if (strnlen(line, MAX_HEADER) == MAX_HEADER || !find_id_title(line, &start, &end) || has_value(end))
        return false;
    struct sacct_layout found = {0};
    find_delimiter(line, start, end, &found);
    struct buf expanded = {0};
    if (!*found.delimiter) {
        sacct_expand_tabs(&expanded, line);
        line = buf_str(&expanded);
        add_titles_by_words(&found, line);
    } else if (sacct_layout_cut(&found, line, strlen(line))) {
        VEC_EACH (title, &found.pieces)
            VEC_PUSH(&found.fields, field_for(*title, strlen(*title), false));
    }
    if (!is_header(&found, line)) {
        sacct_layout_free(&found);
        buf_free(&expanded);
        return false;
    }
    sacct_layout_free(layout);
    *layout = found;
    layout->header = xstrdup(line);
    buf_free(&expanded);
    return true;
}

static void take_widths(struct sacct_layout *layout, const char *rule)
{
    struct sacct_layout words = {0};
    add_titles_by_words(&words, layout->header);
    size_t header_len = strlen(layout->header);
    layout->fields.len = 0;
    add_titles_by_words(layout, rule);
    for (size_t i = 0; i < layout->fields.len; i++) {
        struct layout_field *field = &layout->fields.at[i];
        /* Pasting often loses the spaces at the start of the first line. */
        struct layout_field title = words.fields.len == layout->fields.len ? words.fields.at[i] : *field;
        size_t start = MIN_OF(title.start, header_len);
        size_t len = MIN_OF(title.end, header_len) - start;
        title = field_for(layout->header + start, len, len == field->end - field->start);
        title.start = field->start;
        title.end = field->end;
        *field = title;
    }
    sacct_layout_free(&words);
    layout->ruled = true;
}

bool sacct_layout_take_rule(struct sacct_layout *layout, const char *line)
{
    if (line[strspn(line, " \t-=+|,;:\"`~_*")] &&
        !(*layout->delimiter && !line[strspn(line, layout->delimiter)]))
        return false;
    struct buf rule = {0};
    sacct_expand_tabs(&rule, line);
    bool is_dashes = !line[strspn(line, " \t-")] && strchr(line, '-');
    /* An editor may have turned the header's spaces into tabs, which a rule with spaces shows to be no
     * delimiter. */
    if (is_dashes && layout->header && *layout->delimiter == '\t' && strstr(line, "- -")) {
        sacct_expand_tabs(&layout->expanded, layout->header);
        free(layout->header);
        layout->header = buf_take(&layout->expanded);
        *layout->delimiter = '\0';
    }
    if (is_dashes && layout->header && !*layout->delimiter && !layout->ruled &&
        (strstr(rule.data, "- -") || layout->fields.len == 1))
        take_widths(layout, rule.data);
    buf_free(&rule);
    return true;
}

void sacct_layout_free(struct sacct_layout *layout)
{
    VEC_FREE(&layout->fields);
    VEC_FREE(&layout->pieces);
    buf_free(&layout->copy);
    buf_free(&layout->expanded);
    free(layout->header);
    *layout = (struct sacct_layout){0};
}
