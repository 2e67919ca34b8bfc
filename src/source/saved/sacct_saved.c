#include "source/saved/sacct_saved.h"

#include "source/saved/sacct_clock.h"
#include "source/saved/sacct_layout.h"
#include "source/saved/sacct_merge.h"
#include "source/saved/sacct_strays.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <strings.h>

enum { MAX_LINES_A_ROW = 20, MAX_IDS_IN_COMMAND = 20 };

/* Output that users take for sacct's table, by how one of its lines begins. */
static const struct other_format {
    const char *start, *refusal;
} other_formats[] = {
    {"{\"", N_("It is JSON, and sjtop reads sacct's table. Save that with: %s")},
    {"\"jobs\":", N_("It is JSON, and sjtop reads sacct's table. Save that with: %s")},
    {"\"job_id\":", N_("It is JSON, and sjtop reads sacct's table. Save that with: %s")},
    {"job_id: ", N_("It is YAML, and sjtop reads sacct's table. Save that with: %s")},
    {"Job ID: ",
     N_("It is seff's summary, which lacks the job's steps and time limit. Save sacct's table with: %s")},
    {"JobId=", N_("It is scontrol's output, which has no usage. Save sacct's table with: %s")},
};

struct saved_reader {
    struct job_store *store;
    struct sacct_rows rows;
    struct sacct_layout layout;
    struct strays strays;
    struct job_index index;
    const struct other_format *other; /* what the lines above any header look like */
    struct label other_id;            /* the first job that they name */
    size_t tables;
    bool in_foreign_table, has_dates;
    struct saved_outcome outcome;
    struct buf pending;  /* the start of a line whose end has not come */
    struct strings held; /* lines that are too short to be rows, unless a name holds a line break */
    size_t line, held_line;
    size_t early_row; /* the first line above the header that looks like a row */
    char line_end;
    bool lacks_tasks, odd_times;
    bool has[SACCT_COLUMN_COUNT];
};

static void take_job(void *context, struct job *job)
{
    struct saved_reader *reader = context;
    VEC_EACH (step, &job->steps)
        reader->lacks_tasks |=
            step->tasks <= 0 && step->mem_total_bytes <= 0 && !step_is_frame(step) && job->cpus != 1;
    if (job->accounted)
        merge_job(&reader->index, reader->store, job, reader->tables);
    else
        strays_add(&reader->strays, job, reader->store->len);
}

struct saved_reader *saved_reader_new(struct job_store *store)
{
    struct saved_reader *reader = xcalloc(1, sizeof *reader);
    reader->store = store;
    reader->rows = (struct sacct_rows){.on_job = take_job, .context = reader};
    return reader;
}

PRINTF_LIKE(2, 3) static void note_problem(struct saved_reader *reader, const char *format, ...)
{
    if (reader->outcome.problem_count++ >= SAVED_MAX_PROBLEMS)
        return;
    va_list args;
    va_start(args, format);
    char *problem = xvasprintf(format, args);
    va_end(args);
    strings_add(&reader->outcome.problems, problem);
    free(problem);
}

/* Prompts, greetings and totals start with no job id and hold few delimiters. */
static bool looks_like_row(const struct sacct_layout *layout, const char *line)
{
    const char *text = line + strspn(line, " \t\"");
    struct job_id id;
    const char *rest = job_id_parse(text, &id);
    if (rest && !strchr("/-:)", *rest ? *rest : ' '))
        return true;
    size_t filled = 0;
    VEC_EACH (piece, &layout->pieces)
        filled += **piece != '\0';
    if (!*layout->delimiter)
        return strchr(line, ':') && strstr(line, "   ") && strpbrk(line, "0123456789");
    bool is_total = strncasecmp(text, "total", 5) == 0 || strncasecmp(text, "sum", 3) == 0;
    return filled > 1 && layout->pieces.len * 2 > layout->fields.len && !is_total;
}

static bool is_prompt(const char *line)
{
    size_t len = strlen(line);
    while (len && line[len - 1] == ' ')
        len--;
    return strstr(line, "sacct") || (len && strchr("$#%>", line[len - 1]));
}

static void reject_line(struct saved_reader *reader, const char *line, size_t number, enum split split,
                        const char *id)
{
    const struct sacct_layout *layout = &reader->layout;
    if (!looks_like_row(layout, line)) {
        if (!is_prompt(line) && reader->outcome.remarks.len < SAVED_MAX_PROBLEMS)
            strings_addf(&reader->outcome.remarks, _("Line %zu is no row of the table, and was skipped."),
                         number);
        return;
    }
    struct job *job = reader->rows.job;
    if (job && strstr(line, job->id))
        job->damaged = true;
    if (split == SPLIT_DONE)
        note_problem(reader, _("Line %zu was skipped: \"%.40s\" is no job id."), number, str_or(id, ""));
    else if (split == SPLIT_MISALIGNED)
        note_problem(reader,
                     _("Line %zu was skipped: it does not line up with the header. Use sacct -P, which "
                       "survives pasting."),
                     number);
    else if (split == SPLIT_AMBIGUOUS)
        note_problem(reader,
                     _("Line %zu was skipped: more than one of its fields could hold the extra \"%s\". Use "
                       "sacct --delimiter with a rarer one."),
                     number, layout->delimiter);
    else
        note_problem(reader, _("Line %zu was skipped: it has %zu fields where the header has %zu."), number,
                     layout->pieces.len, layout->fields.len);
}

static void release_held(struct saved_reader *reader)
{
    for (size_t i = 0; i < reader->held.len; i++) {
        const char *line = reader->held.at[i];
        sacct_layout_cut(&reader->layout, line, strlen(line));
        if (*line)
            reject_line(reader, line, reader->held_line + i, SPLIT_TOO_FEW, NULL);
    }
    strings_free(&reader->held);
}

/* Whether LINE ends a row that began in the lines held. A stray short line may come before that beginning. */
static bool completes_held(struct saved_reader *reader, const char *line, const char **cells)
{
    for (size_t first = reader->held.len; first-- > 0;) {
        struct buf row = {0};
        for (size_t i = first; i < reader->held.len; i++)
            buf_printf(&row, "%s\n", reader->held.at[i]);
        buf_puts(&row, line);
        bool whole = sacct_layout_split(&reader->layout, row.data, row.len, cells) == SPLIT_DONE &&
                     reader->layout.pieces.len == reader->layout.fields.len &&
                     sacct_row_check(cells) == SACCT_NO_COLUMN;
        for (size_t i = 0; whole && i < reader->layout.fields.len; i++)
            whole = reader->layout.fields.at[i].is_free || !strchr(reader->layout.pieces.at[i], '\n');
        if (whole) {
            for (; reader->held.len > first; reader->held.at[reader->held.len] = NULL)
                free(reader->held.at[--reader->held.len]);
            release_held(reader);
            sacct_layout_split(&reader->layout, row.data, row.len, cells);
        }
        buf_free(&row);
        if (whole)
            return true;
    }
    return false;
}

static void note_columns(struct saved_reader *reader)
{
    VEC_EACH (field, &reader->layout.fields)
        if (field->column != SACCT_NO_COLUMN)
            reader->has[field->column] = true;
}

static bool take_header(struct saved_reader *reader, const char *line)
{
    struct sacct_layout layout = {0};
    if (!sacct_layout_take_header(&layout, line))
        return false;
    release_held(reader);
    sacct_rows_end(&reader->rows);
    note_columns(reader);
    reader->tables++;
    reader->in_foreign_table = false;
    sacct_layout_free(&reader->layout);
    reader->layout = layout;
    return true;
}

static bool take_row(struct saved_reader *reader, const char *const *cells)
{
    enum sacct_column bad = sacct_rows_add(&reader->rows, cells);
    if (bad != SACCT_NO_COLUMN && bad != SACCT_ID)
        note_problem(reader, _("Line %zu: \"%.40s\" is not how sacct writes %s, so that figure is unknown."),
                     reader->line, cells[bad], sacct_titles[bad]);
    const char *start = cells[SACCT_START];
    reader->has_dates = reader->has_dates || (start && strchr(start, '-'));
    if (bad != SACCT_ID && start && reader->rows.job->start == UNKNOWN && !reader->odd_times &&
        strpbrk(start, "123456789") && parse_time(start) == UNKNOWN) {
        reader->odd_times = true;
        strings_addf(&reader->outcome.remarks,
                     _("Line %zu: times such as \"%.40s\" count as unknown, so the memory of steps that ran "
                       "side by side is not added; write them as 2025-06-16T03:34:28."),
                     reader->line, start);
    }
    return bad != SACCT_ID;
}

/* Whether a line that is held may have begun a row, and is not just blank or a caption. */
static bool has_open_row(const struct saved_reader *reader)
{
    VEC_EACH (line, &reader->held)
        if (strstr(*line, reader->layout.delimiter))
            return true;
    return false;
}

static void take_table_line(struct saved_reader *reader, const char *line, size_t len)
{
    const char *cells[SACCT_COLUMN_COUNT];
    enum split split = sacct_layout_split(&reader->layout, line, len, cells);
    if (reader->held.len) {
        bool stands_alone = split == SPLIT_DONE && sacct_row_check(cells) == SACCT_NO_COLUMN;
        if (stands_alone)
            release_held(reader);
        bool completes = !stands_alone && completes_held(reader, line, cells);
        split = completes ? SPLIT_DONE : sacct_layout_split(&reader->layout, line, len, cells);
    }
    if (split == SPLIT_DONE && take_row(reader, cells))
        return;
    bool within_name = !len && reader->held.len;
    if (!within_name && (sacct_layout_take_rule(&reader->layout, line) || take_header(reader, line)))
        return;
    if (!has_open_row(reader) && sacct_is_foreign_header(line)) {
        release_held(reader);
        reader->in_foreign_table = true;
        if (reader->outcome.remarks.len < SAVED_MAX_PROBLEMS)
            strings_addf(&reader->outcome.remarks,
                         _("Line %zu begins a table without a JobID column, which was skipped."),
                         reader->line);
        return;
    }
    if (split != SPLIT_TOO_FEW || reader->held.len == MAX_LINES_A_ROW ||
        reader->held_line + reader->held.len != reader->line)
        release_held(reader);
    if (split != SPLIT_TOO_FEW) {
        sacct_layout_split(&reader->layout, line, len, cells);
        reject_line(reader, line, reader->line, split,
                    cells[SACCT_ID] ? cells[SACCT_ID] : cells[SACCT_RAW_ID]);
        return;
    }
    if (!reader->held.len)
        reader->held_line = reader->line;
    strings_add(&reader->held, line);
}

/* A table that was copied from a web page is padded with no-break spaces. Returns the new length. */
static size_t replace_odd_spaces(char *line, size_t len)
{
    char *to = memchr(line, '\xC2', len);
    for (const char *from = to; to && from < line + len; from++) {
        bool no_break = from[0] == '\xC2' && from[1] == '\xA0';
        *to++ = (char)(no_break ? ' ' : *from);
        from += no_break;
    }
    return to ? (size_t)(to - line) : len;
}

static void note_other_format(struct saved_reader *reader, const char *line)
{
    line += strspn(line, " \t-[");
    for (size_t i = 0; i < COUNT_OF(other_formats); i++) {
        if (!str_starts(line, other_formats[i].start))
            continue;
        const char *rest = line + strlen(other_formats[i].start);
        long id = strtol(rest, NULL, 10);
        reader->other = reader->other ? reader->other : &other_formats[i];
        if (id > 0 && !*reader->other_id.text)
            reader->other_id = format_count(id);
    }
}

/* LINE has room for a NUL after its LEN bytes. */
static void take_line(struct saved_reader *reader, char *line, size_t len)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    reader->line++;
    while (len && line[len - 1] == '\r')
        len--;
    line[len = replace_odd_spaces(line, len)] = '\0';
    size_t skip =
        *line == *byte_order_mark && str_starts(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
    while (line[skip] == '>') /* quoted in a mail */
        skip += line[skip + 1] == ' ' ? 2 : 1;
    line += skip;
    len -= skip;
    /* A spreadsheet that did not split at the bars has each line in one cell, and quotes those with commas.
     */
    if (len > 1 && *line == '"' && line[len - 1] == '"' && reader->layout.header && !reader->layout.quoted) {
        line[--len] = '\0';
        line++;
        len--;
    }
    if (!reader->layout.header)
        note_other_format(reader, line);
    if (reader->in_foreign_table) {
        take_header(reader, line);
    } else if (reader->layout.header) {
        take_table_line(reader, line, len);
    } else if (!(reader->other && strstr(line, "\":")) && !take_header(reader, line) && !reader->early_row) {
        struct job_id id;
        const char *rest = job_id_parse(line, &id);
        if (rest && strchr(rest, '|') != strrchr(rest, '|') && strchr(".|", *rest))
            reader->early_row = reader->line;
    }
}

/* For the last week where IDS is empty. */
static char *command_for(const char *ids)
{
    return xasprintf(
        "sacct -P %s%s --format=JobID,JobName,User,Partition,State,ExitCode,Start,End,Elapsed,Timelimit,"
        "NNodes,NTasks,ReqCPUS,AllocCPUS,TotalCPU,ReqMem,MaxRSS,AllocTRES,TRESUsageInTot,AdminComment",
        *ids ? "-j " : "-S now-7days", ids);
}

static char *refuse_headless(const struct saved_reader *reader)
{
    if (!reader->other)
        return xstrdup(reader->line ? _("It has no header line with a JobID column; run sacct "
                                        "without --noheader, and with JobID in --format.")
                                    : _("It is empty."));
    char *command = command_for(reader->other_id.text);
    char *refusal = xasprintf(_(reader->other->refusal), command);
    free(command);
    return refusal;
}

bool saved_reader_feed(struct saved_reader *reader, const char *bytes, size_t len)
{
    struct buf *pending = &reader->pending;
    if (reader->outcome.refusal || !len)
        return !reader->outcome.refusal;
    if (memchr(bytes, '\0', len)) {
        reader->outcome.refusal =
            xstrdup(_("It is not UTF-8 text; save sacct's output as plain text or CSV."));
        return false;
    }
    size_t searched = reader->line_end ? pending->len : 0;
    buf_add(pending, bytes, len);
    char *start = pending->data;
    char *end = start + pending->len;
    if (!reader->line_end) { /* some spreadsheets end lines with a carriage return alone */
        const char *first = start + strcspn(start, "\r\n");
        const char *next = first + strspn(first, "\r");
        reader->line_end = (char)(*next == '\n' || !*next ? *next : '\r');
    }
    for (char *stop; reader->line_end &&
                     (stop = memchr(start + searched, reader->line_end, (size_t)(end - start) - searched));
         searched = 0) {
        if (stop - start > SAVED_MAX_LINE)
            break;
        take_line(reader, start, (size_t)(stop - start));
        start = stop + 1;
    }
    if (end - start > SAVED_MAX_LINE) {
        if (!reader->layout.header)
            note_other_format(reader, start);
        reader->outcome.refusal =
            reader->other && !reader->layout.header
                ? refuse_headless(reader)
                : xasprintf(_("Line %zu is longer than 1 MiB, so this is not sacct's output."),
                            reader->line + 1);
    }
    buf_drop(pending, (size_t)(start - pending->data));
    note_columns(reader);
    return !reader->outcome.refusal;
}

/* Each figure needs one column of its row; the first is the one to ask for. */
static const enum sacct_column needs[][5] = {
    {SACCT_STATE},
    {SACCT_CPUS, SACCT_TRES, SACCT_REQ_CPUS, SACCT_REQ_TRES},
    {SACCT_ELAPSED, SACCT_ELAPSED_RAW, SACCT_CPU_TIME, SACCT_CPU_TIME_RAW, SACCT_END},
    {SACCT_LIMIT, SACCT_LIMIT_RAW},
    {SACCT_TOTAL_CPU, SACCT_IN_TOTAL, SACCT_USER_CPU, SACCT_AVE_CPU},
    {SACCT_REQ_MEM, SACCT_TRES, SACCT_REQ_TRES},
    {SACCT_MAX_RSS, SACCT_IN_TOTAL, SACCT_IN_MAX},
};

static void list_missing(struct saved_reader *reader)
{
    if (reader->lacks_tasks && reader->has[SACCT_MAX_RSS] && !reader->has[SACCT_TASKS])
        strings_add(&reader->outcome.missing, sacct_titles[SACCT_TASKS]);
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        bool met = false;
        for (size_t j = 0; j < COUNT_OF(needs[i]) && needs[i][j]; j++)
            met |= reader->has[needs[i][j]];
        if (!met)
            strings_add(&reader->outcome.missing, sacct_titles[needs[i][0]]);
    }
}

/* A job's TotalCPU is the sum of its steps'. With no steps at all, it is sacct -X, which is told elsewhere.
 */
static bool lacks_step_rows(const struct job *job)
{
    double listed = 0;
    VEC_EACH (step, &job->steps)
        listed += step->total_cpu_s;
    return job->steps.len && !job->damaged && job->total_cpu_s > 1.1 * listed + MINUTE;
}

/* What shows only once all of a job's rows are together. */
static void review_jobs(struct saved_reader *reader)
{
    for (size_t i = 0; i < reader->store->len; i++) {
        const struct job *seen = job_store_view(reader->store, i);
        bool lacks_rows = lacks_step_rows(seen);
        bool went_back = reader->has_dates && clock_went_back(seen);
        if (!lacks_rows && !went_back)
            continue;
        struct job *job = job_copy(job_store_get(reader->store, i));
        job->damaged |= lacks_rows;
        if (lacks_rows && reader->outcome.remarks.len < SAVED_MAX_PROBLEMS)
            strings_addf(&reader->outcome.remarks,
                         _("Job %s used more CPU time than the steps that are listed, so rows are missing "
                           "and it is not judged. Save all of sacct's lines."),
                         job->id);
        if (went_back)
            clock_correct(job);
        job_store_replace(reader->store, i, job);
    }
}

void saved_reader_end(struct saved_reader *reader, struct saved_outcome *out)
{
    struct saved_outcome *outcome = &reader->outcome;
    if (reader->pending.len && !outcome->refusal)
        take_line(reader, reader->pending.data, reader->pending.len);
    release_held(reader);
    sacct_rows_end(&reader->rows);
    size_t homeless = strays_attach(&reader->strays, reader->store);
    job_index_free(&reader->index);
    review_jobs(reader);
    if (homeless && !outcome->problem_count) /* a row that was skipped is named already */
        note_problem(reader,
                     ngettext("%zu job has steps but no row of its own, so most of its figures are unknown; "
                              "do not filter sacct's lines.",
                              "%zu jobs have steps but no row of their own, so most of their figures are "
                              "unknown; do not filter sacct's lines.",
                              homeless),
                     homeless);
    if (reader->early_row && reader->layout.header)
        note_problem(reader,
                     _("Line %zu looks like a row but stands above the header, and was skipped with any like "
                       "it; move the header to the top."),
                     reader->early_row);
    if (!outcome->refusal && !reader->layout.header)
        outcome->refusal = refuse_headless(reader);
    note_columns(reader);
    list_missing(reader);
    *out = *outcome;
    sacct_layout_free(&reader->layout);
    buf_free(&reader->pending);
    free(reader);
}

void saved_outcome_free(struct saved_outcome *outcome)
{
    free(outcome->refusal);
    strings_free(&outcome->problems);
    strings_free(&outcome->remarks);
    strings_free(&outcome->missing);
    *outcome = (struct saved_outcome){0};
}

char *saved_full_command(struct job_store *store)
{
    struct buf ids = {0};
    size_t count = 0;
    for (size_t i = 0; i < store->len && count <= MAX_IDS_IN_COMMAND; i++) {
        struct label base = format_count(job_store_get(store, i)->key.base);
        if (!str_listed(buf_str(&ids), base.text)) {
            buf_join(&ids, ",", base.text);
            count++;
        }
    }
    bool few = count && count <= MAX_IDS_IN_COMMAND;
    char *command = command_for(few ? buf_str(&ids) : "");
    buf_free(&ids);
    return command;
}
