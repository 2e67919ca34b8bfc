#include "show/pages/process_rows.h"

#include "show/draw/grid.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum { DEEPEST = 31, NOT_SORTED = PROCESS_SORT_COUNT };
enum column { NODE, PID, STEP, RANK, STATE, THREADS, CORE, CPU, MEMORY, TIME, GPU, COMMAND, COLUMN_COUNT };

static const struct {
    const char *title;
    int width;
    int sort;
} columns[COLUMN_COUNT] = {
    [NODE] = {N_("NODE"), 0, NOT_SORTED}, [PID] = {N_("PID"), 7, BY_PID},
    [STEP] = {N_("STEP"), 6, NOT_SORTED}, [RANK] = {N_("RANK"), 5, BY_RANK},
    [STATE] = {N_("S"), 1, NOT_SORTED},   [THREADS] = {N_("THR"), 4, NOT_SORTED},
    [CORE] = {N_("CORE"), 4, NOT_SORTED}, [CPU] = {N_("CPU"), 5, BY_CPU},
    [MEMORY] = {N_("MEM"), 6, BY_MEMORY}, [TIME] = {N_("TIME"), 6, BY_TIME},
    [GPU] = {N_("GPU"), 8, NOT_SORTED},   [COMMAND] = {N_("COMMAND"), 0, NOT_SORTED},
};

const char *process_sort_title(enum process_sort sort)
{
    enum column column = PID;
    while (columns[column].sort != (int)sort)
        column++;
    return _(columns[column].title);
}

static double key_of(const struct process *process, const struct process_choice *choice)
{
    const double keys[] = {[BY_CPU] = -process->cpu_pct,
                           [BY_MEMORY] = (double)-process->mem_bytes,
                           [BY_TIME] = -process->cpu_s,
                           [BY_RANK] = process->rank < 0 ? INFINITY : (double)process->rank,
                           [BY_PID] = (double)MAX_OF(process->pid, process->tid)};
    double key = isnan(keys[choice->sort]) ? INFINITY : keys[choice->sort];
    return choice->inverted ? -key : key;
}

static int by_key(const void *left, const void *right)
{
    const struct process_row *a = left;
    const struct process_row *b = right;
    if (COMPARE(a->key, b->key))
        return COMPARE(a->key, b->key);
    return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(a->process, b->process);
}

static int64_t parent_of(const struct process *process)
{
    return process->tid >= 0 ? process->pid : process->parent;
}

static int by_parent(const void *left, const void *right)
{
    int order = COMPARE(parent_of(((const struct process_row *)left)->process),
                        parent_of(((const struct process_row *)right)->process));
    return order ? order : by_key(left, right);
}

static size_t first_child(const struct process_rows *sorted, int64_t pid)
{
    size_t low = 0;
    for (size_t high = sorted->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (parent_of(sorted->at[middle].process) < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A row that has been placed gets a negative depth in SORTED, so that a loop of parents ends. */
static void add_family(struct process_rows *rows, struct process_rows *sorted, size_t root)
{
    VEC(struct process_row) waiting = {0};
    VEC_PUSH(&waiting, sorted->at[root]);
    sorted->at[root].depth = -1;
    while (waiting.len) {
        struct process_row row = waiting.at[--waiting.len];
        VEC_PUSH(rows, row);
        if (row.process->tid >= 0)
            continue;
        size_t first = first_child(sorted, row.process->pid);
        size_t end = first_child(sorted, row.process->pid + 1);
        for (size_t i = end; i-- > first;) {
            struct process_row child = sorted->at[i];
            if (child.depth < 0)
                continue;
            sorted->at[i].depth = -1;
            child.depth = MIN_OF(row.depth + 1, DEEPEST);
            child.branches = row.branches | (uint32_t)(i + 1 < end) << (child.depth - 1);
            VEC_PUSH(&waiting, child);
        }
    }
    VEC_FREE(&waiting);
}

static void add_tree(struct process_rows *rows, struct process_rows *own)
{
    VEC_SORT(own, by_parent);
    bool *has_parent = xcalloc(own->len + 1, sizeof *has_parent);
    VEC_EACH (row, own)
        for (size_t i = first_child(own, row->process->pid);
             row->process->tid < 0 && i < own->len && parent_of(own->at[i].process) == row->process->pid; i++)
            has_parent[i] = true;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < own->len; i++)
            if (own->at[i].depth >= 0 && (pass || !has_parent[i]))
                add_family(rows, own, i);
    free(has_parent);
}

void process_rows_list(struct process_rows *rows, const struct live_snapshot *live,
                       const struct process_choice *choice)
{
    const struct live_series *series = live->series;
    struct process_rows own = {0};
    rows->len = 0;
    rows->node_width = 0;
    rows->gpus = live->job->gpus > 0;
    for (size_t i = 0; i < series->nodes.len; i++) {
        const struct node_series *node = &series->nodes.at[i];
        if (!node->last.processes.len || !live_series_is_fresh(series, node, live->now))
            continue;
        if (series->nodes.len > 1)
            rows->node_width = MAX_OF(rows->node_width, MAX_OF((int)strlen(node->name), 4));
        own.len = 0;
        struct process_rows *into = choice->tree ? &own : rows;
        VEC_EACH (process, &node->last.processes)
            if ((process->tid < 0 || choice->threads) &&
                (!choice->filter || strcasestr(process->command, choice->filter)))
                VEC_PUSH(into, ((struct process_row){
                                   .process = process, .node = i, .key = key_of(process, choice)}));
        add_tree(rows, &own);
    }
    if (!choice->tree)
        VEC_SORT(rows, by_key);
    VEC_FREE(&own);
}

static struct grid_column placed(const struct process_rows *rows, enum column column)
{
    const char *title = _(columns[column].title);
    int width = column == NODE      ? rows->node_width
                : column == COMMAND ? text_width(title)
                                    : columns[column].width;
    bool shown = width && (column != GPU || rows->gpus);
    return (struct grid_column){title, columns[column].width ? GRID_RIGHT : 0, shown ? width : -1, NULL};
}

void process_rows_titles(struct page *page, const struct process_rows *rows,
                         const struct process_choice *choice)
{
    struct grid_column titles[COLUMN_COUNT];
    for (enum column column = NODE; column < COLUMN_COUNT; column++) {
        titles[column] = placed(rows, column);
        titles[column].mark = columns[column].sort == (int)choice->sort ? "" : NULL;
    }
    page_put(page, STYLE_HEADER, " ");
    grid_draw_titles(page, titles, COLUMN_COUNT, 1);
}

static struct label text_of(const struct process *process, enum column column)
{
    struct label label = {""};
    bool thread = process->tid >= 0;
    switch (column) {
    case PID:
        return format_count(thread ? process->tid : process->pid);
    case RANK:
        return process->rank < 0 ? label : format_count(process->rank);
    case THREADS:
        return thread ? label : format_count(process->threads);
    case CORE:
        return format_count(process->core);
    case CPU:
        return format_pct(process->cpu_pct);
    case MEMORY:
        return thread ? label : format_size_short(process->mem_bytes);
    case TIME:
        return format_span(process->cpu_s >= 0 ? (int64_t)process->cpu_s : UNKNOWN);
    case GPU:
        if (process->gpu >= 0)
            snprintf(label.text, sizeof label.text, "%lld:%s", (long long)process->gpu,
                     format_size_short(process->gpu_mem_bytes).text);
        return label;
    default:
        str_copy(label.text, sizeof label.text, column == STEP ? process->step : process->state);
        return label;
    }
}

static enum style style_of(const struct process *process, enum column column)
{
    if (column == STATE)
        return process->state[0] == 'R' ? STYLE_GOOD : process->state[0] == 'S' ? STYLE_DIM : STYLE_WARNING;
    if (column == CPU)
        return process->cpu_pct >= 1 ? STYLE_BOLD : STYLE_DIM;
    return column == MEMORY ? STYLE_MEMORY : column == GPU ? STYLE_GPU : STYLE_PLAIN;
}

void process_rows_draw(struct page *page, const struct live_snapshot *live, const struct process_rows *rows,
                       size_t index)
{
    static const char *const lines[2][2][2] = {{{"   ", "│  "}, {"└─ ", "├─ "}},
                                               {{"   ", "|  "}, {"`- ", "|- "}}};
    const struct process_row *row = &rows->at[index];
    page_put(page, STYLE_PLAIN, " ");
    for (enum column column = NODE; column < COMMAND; column++) {
        struct grid_column place = placed(rows, column);
        grid_draw_cell(
            page, &place, column == NODE ? STYLE_INFO : style_of(row->process, column),
            column == NODE ? live->series->nodes.at[row->node].name : text_of(row->process, column).text, 1);
    }
    for (int depth = 0; depth < row->depth; depth++)
        page_put(page, STYLE_DIM, lines[page->ascii][depth + 1 == row->depth][row->branches >> depth & 1]);
    /* On a narrow screen the program's directory would hide its name. */
    const char *command = row->process->command;
    const char *slash = memrchr(command, '/', strcspn(command, " "));
    if (slash && command[0] == '/' && page->height && page->column + (int)strlen(command) > page->width)
        command = slash + 1;
    page_put(page, row->process->tid >= 0 ? STYLE_GOOD : STYLE_PLAIN, command);
    page_newline(page);
}
