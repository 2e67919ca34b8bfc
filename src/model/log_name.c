#include "model/log_name.h"

#include "model/hostlist.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

enum { WIDEST = 10 };
static const int64_t no_task = 4294967294; /* what %a gives outside an array */

static int64_t number_for(char symbol, const struct log_values *values)
{
    int64_t job_id = values->job_id ? (int64_t)values->job_id : UNKNOWN;
    int64_t task = values->array_id ? values->task : no_task;
    switch (symbol) {
    case 'A':
        return values->array_id ? values->array_id : job_id;
    case 'a':
        return task;
    case 'b':
        return task < 0 ? UNKNOWN : task % 10;
    case 'J':
    case 'j':
        return job_id;
    case 'n':
    case 't':
        return 0;
    case 'r':
        return values->restarts;
    default:
        return UNKNOWN;
    }
}

static const char *text_for(char symbol, const struct log_values *values)
{
    static const char symbols[] = "sNuxS";
    const char *const texts[] = {"batch", values->host, values->user, values->name, values->sluid, NULL};
    return texts[strchrnul(symbols, symbol) - symbols];
}

/* One backslash anywhere switches every symbol off. */
static char *unescape(const char *pattern)
{
    struct buf name = {0};
    for (; *pattern; pattern++)
        if (*pattern != '\\' || pattern[1] == '\\')
            buf_putc(&name, *pattern == '\\' ? *pattern++ : *pattern);
    return buf_take(&name);
}

char *log_name_expand(const char *pattern, const struct log_values *values, bool *complete)
{
    bool ignored = true;
    complete = complete ? complete : &ignored;
    *complete = true;
    if (strchr(pattern, '\\'))
        return unescape(pattern);
    struct buf name = {0};
    while (*pattern) {
        if (*pattern != '%' || pattern[1] == '%') {
            buf_putc(&name, *pattern);
            pattern += *pattern == '%' ? 2 : 1;
            continue;
        }
        const char *symbol = pattern + 1 + strspn(pattern + 1, "0123456789");
        unsigned long width = symbol > pattern + 1 ? strtoul(pattern + 1, NULL, 10) : 0;
        int64_t number = number_for(*symbol, values);
        const char *text = text_for(*symbol, values);
        if (number >= 0)
            buf_printf(&name, "%0*" PRId64, (int)MIN_OF(width, WIDEST), number);
        else if (text)
            buf_puts(&name, text);
        else
            buf_add(&name, pattern, (size_t)(symbol - pattern));
        bool replaced = number >= 0 || text;
        *complete &= replaced || !*symbol || !strchr("AabJjNrSux", *symbol);
        pattern = symbol + replaced;
    }
    return buf_take(&name);
}

bool log_name_uses(const char *pattern, const char *symbols)
{
    for (const char *at = pattern; !strchr(pattern, '\\') && (at = strchr(at, '%')); at += *at != '\0') {
        at += 1 + strspn(at + 1, "0123456789");
        if (*at && strchr(symbols, *at))
            return true;
    }
    return false;
}

static bool in_array(const struct job *job)
{
    return job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
}

char *log_pattern_of(const struct job *job, bool errors)
{
    const struct job_detail *detail = job->detail;
    if (!detail || str_eq(detail->batch_flag, "0"))
        return NULL;
    const char *given = errors && detail->std_err ? detail->std_err : detail->std_out;
    const char *pattern = str_or(given, in_array(job) ? "slurm-%A_%a.out" : "slurm-%j.out");
    if (*pattern == '/')
        return xstrdup(pattern);
    if (!detail->work_dir)
        return NULL;
    struct buf path = {0};
    bool literal = strchr(pattern, '\\') != NULL;
    for (const char *at = detail->work_dir; *at; at++) /* the directory's own name holds no symbols */
        buf_add(&path, (char[]){*at, *at}, *at == (literal ? '\\' : '%') ? 2 : 1);
    buf_printf(&path, "%s%s", str_ends(detail->work_dir, "/") ? "" : "/", pattern);
    return buf_take(&path);
}

char *log_path_of(const struct job *job, bool errors, const char *host)
{
    char *pattern = log_pattern_of(job, errors);
    if (!pattern)
        return NULL;
    struct strings nodes = {0};
    if (!host && job->nodes && !job->detail->batch_host)
        hostlist_expand(job->nodes, &nodes);
    bool is_range = job->key.kind == ID_RANGE;
    struct log_values values = {
        .job_id = is_range ? 0 : job->raw_id,
        .array_id = in_array(job) ? job->key.base : 0,
        .task = is_range ? UNKNOWN : (int64_t)job->key.index,
        .restarts = parse_count(str_or(job->detail->restarts, "0")),
        .name = job->name,
        .user = job->user,
        .sluid = is_range ? NULL : job->detail->sluid,
        .host = str_or(host, nodes.len ? nodes.at[0] : job->detail->batch_host),
    };
    char *path = log_name_expand(pattern, &values, NULL);
    strings_free(&nodes);
    free(pattern);
    return path;
}

char *log_moved_path(const struct job *job, const char *path, enum moved_name name)
{
    struct buf moved = {0};
    buf_printf(&moved, "%s.%u", path, job->key.base);
    if (name != MOVED_ARRAY && job->key.kind == ID_TASK)
        buf_printf(&moved, "_%u", job->key.index);
    if (name == MOVED_RUN)
        buf_printf(&moved, ".%" PRId64, MAX_OF(job->start, 0));
    return buf_take(&moved);
}
