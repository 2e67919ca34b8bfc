#include "source/slurm/query.h"

#include "source/slurm/failure.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <unistd.h>

#define MAX_TEXT (256 * MIB)

/* sacct is silent until slurmdbd has gathered the whole answer, which can take minutes. */
enum { MAX_SLOW_TIMEOUTS = 20, MAX_DOUBLINGS = 3 };

struct query {
    struct slurm *slurm;
    struct query_spec spec;
    bool through_bridge, answered;
    struct child *child;
    struct table_reader *reader;
    struct buf text;
    struct timer timer; /* the deadline, or the refusal */
    char *refused_because;
    struct query *ping; /* asks whether slurmdbd is up, while a slow query is silent */
    bool ping_answered;
    int64_t silent_since_ms;
};

struct query_spec query_table(const char *const *columns, size_t column_count)
{
    struct query_spec spec = {.columns = columns, .column_count = column_count};
    table_new_separator(spec.separator);
    return spec;
}

void query_add_format(struct query_spec *spec)
{
    struct buf format = {0};
    for (size_t i = 0; i < spec->column_count; i++)
        buf_printf(&format, "%s%s:%s", i ? "," : "--Format=", spec->columns[i], spec->separator);
    strings_add_all(&spec->command, "--noheader", buf_str(&format), NULL);
    buf_free(&format);
}

void query_cancel(struct query *query)
{
    if (!query)
        return;
    child_abandon(query->child);
    query_cancel(query->ping);
    timer_stop(&query->timer);
    if (query->spec.release)
        query->spec.release(query->spec.context);
    strings_free(&query->spec.command);
    strings_free(&query->spec.bridge);
    table_reader_free(query->reader);
    buf_free(&query->text);
    free(query->refused_because);
    free(query);
}

/* Takes MESSAGE. */
static void conclude(struct query *query, enum query_status status, char *message, const char *errors)
{
    struct query_result result = {status, message, errors, buf_str(&query->text)};
    query->spec.on_done(query->spec.context, &result);
    free(message);
    query_cancel(query);
}

static const char *program_of(const struct query *query)
{
    return query->through_bridge || !query->spec.command.len ? "sjtop-slurm" : query->spec.command.at[0];
}

static void conclude_unreadable(struct query *query)
{
    conclude(query, QUERY_FAILED,
             xasprintf(
                 _("%s printed something that sjtop cannot read; check that no wrapper on PATH replaces it."),
                 program_of(query)),
             "");
}

static void take_exit(void *context, const struct child_result *exit);

static void await_row(struct query *query);

static void expire(void *context)
{
    struct query *query = context;
    bool is_slow = query->ping_answered;
    if (is_slow && clock_awake_ms() - query->silent_since_ms < query->slurm->timeout_ms * MAX_SLOW_TIMEOUTS) {
        await_row(query);
        return;
    }
    child_abandon(query->child);
    query->child = NULL;
    query->slurm->accounting_timeouts += query->spec.may_be_slow && !is_slow;
    if (is_slow)
        conclude(query, QUERY_TOO_SLOW,
                 xasprintf(_("Accounting is up, but gave no answer in %s; ask for fewer jobs, or raise "
                             "[slurm] timeout."),
                           format_span((clock_awake_ms() - query->silent_since_ms) / 1000).text),
                 "");
    else
        take_exit(query, &(struct child_result){.status = -1, .timed_out = true, .errors = ""});
}

static int64_t timeout_of(const struct query *query)
{
    const struct slurm *slurm = query->slurm;
    if (query->spec.may_be_slow)
        return slurm->timeout_ms << MIN_OF(slurm->accounting_timeouts, MAX_DOUBLINGS);
    return query->spec.timeout_ms ? query->spec.timeout_ms : slurm->timeout_ms;
}

static void ping_done(void *context, const struct query_result *result)
{
    struct query *query = context;
    query->ping = NULL;
    query->ping_answered = result->status == QUERY_OK;
}

static void start_ping(void *context)
{
    struct query *query = context;
    struct query_spec spec = {.timeout_ms = timeout_of(query), .on_done = ping_done, .context = query};
    strings_add_all(&spec.command, "sacctmgr", "--noheader", "--parsable2", "list", "tres", NULL);
    query_cancel(query->ping);
    query->ping = query_start(query->slurm, &spec);
    timer_start(&query->timer, timeout_of(query) / 2, expire, query);
}

static void await_row(struct query *query)
{
    query->ping_answered = false;
    if (query->spec.may_be_slow)
        timer_start(&query->timer, timeout_of(query) / 2, start_ping, query);
    else
        timer_start(&query->timer, timeout_of(query), expire, query);
}

/* Only a whole row counts as progress: a wrapper that prints a dot every second must still time out. */
static void restart_deadline(struct query *query)
{
    query->silent_since_ms = clock_awake_ms();
    await_row(query);
}

static void take_output(void *context, const char *bytes, size_t len)
{
    struct query *query = context;
    query->answered = true;
    size_t rows_before = query->reader ? table_reader_rows(query->reader) : 0;
    if (!query->reader)
        buf_add(&query->text, bytes, len);
    if (query->reader ? !table_reader_feed(query->reader, bytes, len) : query->text.len > MAX_TEXT)
        conclude_unreadable(query);
    else if (query->reader && table_reader_rows(query->reader) > rows_before)
        restart_deadline(query);
}

static void launch(struct query *query);

static void take_exit(void *context, const struct child_result *exit)
{
    struct query *query = context;
    query->child = NULL;
    char *message = NULL;
    enum query_status status = failure_explain(program_of(query), exit, &message);
    bool bridge_at_fault =
        query->through_bridge && query->spec.command.len && !query->answered && failure_blames_bridge(exit);
    if (bridge_at_fault && !query->slurm->bridge_required) {
        free(message);
        slurm_drop_bridge(query->slurm, _("libslurm does not load; rebuild sjtop after a Slurm upgrade"));
        launch(query);
    } else if (status == QUERY_OK && query->reader && !table_reader_is_whole(query->reader)) {
        conclude_unreadable(query);
    } else {
        conclude(query, status, message, exit->errors);
    }
}

static void launch(struct query *query)
{
    const struct query_spec *spec = &query->spec;
    query->through_bridge = query->slurm->bridge && spec->bridge.len;
    struct strings bridge_argv = {0};
    if (query->through_bridge) {
        strings_add_all(&bridge_argv, query->slurm->bridge, spec->separator, NULL);
        VEC_EACH (argument, &spec->bridge)
            strings_add(&bridge_argv, *argument);
    }
    table_reader_free(query->reader);
    struct table_spec table = {spec->separator,    spec->columns,
                               spec->column_count, query->through_bridge || spec->has_header,
                               spec->on_row,       spec->context};
    query->reader = spec->columns ? table_reader_new(&table) : NULL;
    query->child = child_start(&(struct child_spec){
        .argv = query->through_bridge ? bridge_argv.at : spec->command.at,
        .envp = query->slurm->environment.at,
        .on_output = take_output,
        .on_exit = take_exit,
        .context = query,
    });
    strings_free(&bridge_argv);
    restart_deadline(query);
}

static void refuse(void *context)
{
    struct query *query = context;
    conclude(query, QUERY_NO_SLURM, xstrdup(query->refused_because), "");
}

struct query *query_start(struct slurm *slurm, struct query_spec *spec)
{
    struct query *query = xcalloc(1, sizeof *query);
    query->slurm = slurm;
    query->spec = *spec;
    /* Slurm itself would retry for a minute before it said so. */
    const char *conf = getenv("SLURM_CONF");
    if (!str_empty(conf) && access(conf, R_OK) != 0)
        query->refused_because =
            xstrdup(_("SLURM_CONF names a file that cannot be read; correct it or unset it."));
    else if (slurm->bridge_required && !slurm->bridge)
        query->refused_because =
            xstrdup(_("This sjtop was built without libslurm; use --source cli, or rebuild it."));
    if (query->refused_because)
        timer_start(&query->timer, 0, refuse, query);
    else
        launch(query);
    return query;
}

struct query *query_of_parts(void (*release)(void *context), void *context)
{
    struct query *query = xcalloc(1, sizeof *query);
    query->spec = (struct query_spec){.release = release, .context = context};
    return query;
}

void outcome_set(void *outcome, const struct query_result *result)
{
    *(struct outcome *)outcome =
        (struct outcome){true, result->status, result->message ? xstrdup(result->message) : NULL};
}

bool outcome_wait(const struct outcome *outcome)
{
    loop_until(&outcome->done);
    return outcome->status == QUERY_OK;
}
