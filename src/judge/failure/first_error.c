#include "judge/failure/first_error.h"

#include "judge/log_words.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

/* This much output after an error shows that it was survived. */
enum {
    SURVIVES_ERROR = WEIGHT_WORK,
    SURVIVES_STRICTLY = 2 * WEIGHT_WORK,
    SURVIVES_FATAL = 3 * WEIGHT_WORK,
    SURVIVES_IN_FAILED_RUN = 30 * WEIGHT_WORK, /* other ranks go on, and buffered output comes late */
    SHOWS_NEW_RUN = 10 * WEIGHT_WORK,          /* between Slurm's line and a fatal error */
    DETAIL_LINES = 14,
    MAX_BUFFERED = 8192, /* bytes of stdout that a program can hold back until it exits */
};

typedef const struct marked_line *cursor;

static int weight_between(cursor from, cursor to)
{
    int weight = 0;
    for (cursor at = from + 1; at < to; at++)
        weight += at->weight + (at->line->after_gap ? SURVIVES_IN_FAILED_RUN : 0);
    return weight + (to > from && to[-1].line->after_gap ? SURVIVES_IN_FAILED_RUN : 0);
}

static bool is_fatal(cursor line)
{
    return line->role == ROLE_FATAL || line->role == ROLE_HEADING;
}

static bool is_specific(cursor line)
{
    return line->role >= ROLE_HINT && line->role <= ROLE_HEADING &&
           ((line->problem != PROBLEM_ERROR && line->problem != PROBLEM_USAGE) || line->rule);
}

static enum cause_code code_of(cursor line)
{
    return problems[line->problem].code;
}

bool is_setup_error(cursor line)
{
    return line->role >= ROLE_ERROR &&
           (code_of(line) == CAUSE_MODULE_ERROR || code_of(line) == CAUSE_CONDA_ERROR ||
            line->problem == PROBLEM_ACTIVATE);
}

static bool is_missing_software(enum problem problem)
{
    enum cause_code code = problems[problem].code;
    return code == CAUSE_COMMAND_MISSING || code == CAUSE_PACKAGE_MISSING || code == CAUSE_LIBRARY_MISSING ||
           code == CAUSE_MODULE_ERROR || code == CAUSE_CONDA_ERROR || problem == PROBLEM_ACTIVATE;
}

/* The system's Python may be too old for a formatted string, which the two lines before the error quote. */
static bool is_old_python(cursor line)
{
    if (!line->ends_traceback || !str_starts(line->text, "SyntaxError") || !line->frame ||
        line - line->frame < 2)
        return false;
    return strstr(line[-2].text, "f\"") || strstr(line[-2].text, "f'") || strstr(line[-2].text, ") ->");
}

static bool follows_setup(cursor line, enum problem problem)
{
    return is_missing_software(problem) || is_old_python(line) || str_starts(line->text, "ImportError");
}

bool first_error_follows_setup(const struct first_error *found)
{
    return found->error && !found->error->rule && follows_setup(found->error, first_error_problem(found));
}

static bool is_from_shell(cursor line)
{
    return strstr(line->text, "slurm_script: ") || strstr(line->text, "sh: line ");
}

/* What goes wrong in a program that started well, so that no missing thing before it is to blame. */
static bool stands_alone(cursor line)
{
    static const bool alone[CAUSE_COUNT] = {
        [CAUSE_OUT_OF_MEMORY] = true,  [CAUSE_GPU_OUT_OF_MEMORY] = true, [CAUSE_HEAP_LIMIT] = true,
        [CAUSE_HARDWARE_FAULT] = true, [CAUSE_DISK_FULL] = true,         [CAUSE_PORT_IN_USE] = true,
        [CAUSE_LAUNCH_MISMATCH] = true};
    return alone[code_of(line)];
}

/* An appended log holds earlier runs, each ended by Slurm's line. Narrows [*FROM, *TO) to the last run, up to
 * its own such line, which it returns. */
static cursor last_run(enum outcome outcome, cursor *from, cursor *to)
{
    cursor stop = NULL;
    int weight = 0;
    int at_fatal = -1; /* the weight after the first fatal error that follows */
    for (cursor at = *to; at-- > *from;) {
        weight += at->weight + (at->line->after_gap ? SURVIVES_IN_FAILED_RUN : 0);
        at_fatal = is_fatal(at) && at->problem != PROBLEM_MEMORY_LIMIT ? weight : at_fatal;
        if (at->role != ROLE_STOP)
            continue;
        bool restarts = at->problem == PROBLEM_REQUEUED || at->problem == PROBLEM_PREEMPTED ||
                        at->problem == PROBLEM_NODE_FAILED;
        bool over = weight >= (stop || restarts ? 4 * WEIGHT_WORK : SURVIVES_IN_FAILED_RUN) ||
                    (at_fatal >= 0 && weight - at_fatal >= SHOWS_NEW_RUN);
        bool cannot_be_own = (outcome == OUTCOME_WELL || outcome == OUTCOME_FAILED) &&
                             at->problem != PROBLEM_CANCELLED && at->problem != PROBLEM_STEP_TIME_LIMIT;
        if ((over && (stop || outcome != OUTCOME_STOPPED)) || cannot_be_own) {
            *from = at + 1;
            break;
        }
        if (!stop || at->problem != PROBLEM_STEP_TIME_LIMIT)
            stop = at;
        *to = at;
        weight = 0;
        at_fatal = -1;
    }
    return stop;
}

/* The first line of the errors that end [FROM, TO), or TO if it ends in none. */
static cursor start_of_errors(cursor from, cursor to, bool failed)
{
    cursor start = to;
    bool has_cause = false;
    int weight = 0;
    for (cursor at = to; at-- > from && weight < SURVIVES_IN_FAILED_RUN;) {
        int allowed = at->role == ROLE_ERROR ? SURVIVES_ERROR : SURVIVES_FATAL;
        if (failed && !has_cause)
            allowed =
                at->role == ROLE_ERROR ? (is_specific(at) ? 2 : 1) * SURVIVES_FATAL : SURVIVES_IN_FAILED_RUN;
        if (at->role >= ROLE_ERROR && weight < allowed) {
            start = at;
            weight = 0;
            failed |= at->role == ROLE_SEQUEL;
            has_cause |= is_fatal(at) || (at->role == ROLE_ERROR && is_specific(at));
        }
        weight += at->weight + (at->line->after_gap ? SURVIVES_IN_FAILED_RUN : 0);
    }
    return start;
}

/* Where the run's start is not known, only an error that nothing follows is sure to be its own. */
static cursor start_of_last_error(cursor from, cursor to)
{
    cursor at = to;
    while (at > from && at[-1].role == ROLE_SEQUEL)
        at--;
    return at > from && at[-1].role >= ROLE_ERROR ? at - 1 : at;
}

static cursor first_sequel(cursor from, cursor to, enum problem problem)
{
    for (cursor at = from; at < to; at++)
        if (at->role == ROLE_SEQUEL && at->problem == problem)
            return at;
    return NULL;
}

static cursor best_sequel(cursor from, cursor to)
{
    cursor lost = first_sequel(from, to, PROBLEM_RANK_LOST);
    cursor killed = first_sequel(from, to, PROBLEM_KILLED);
    cursor gave_up = first_sequel(from, to, PROBLEM_UNEXPLAINED);
    cursor cancelled = first_sequel(from, to, PROBLEM_CANCELLED);
    /* A killed rank's peers lose their connection, and launchers kill the others once one has failed. */
    if (killed && lost && (killed < lost || !strcasestr(lost->text, "time")))
        lost = NULL;
    if (killed && ((gave_up && gave_up < killed && strcasestr(gave_up->text, "mpi_abort")) ||
                   (cancelled && cancelled < killed)))
        killed = NULL;
    const cursor order[] = {first_sequel(from, to, PROBLEM_MPI_SETUP), lost,    killed,
                            first_sequel(from, to, PROBLEM_ABORTED),   gave_up, cancelled};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (order[i])
            return order[i];
    return NULL;
}

static bool is_startup_file(cursor line)
{
    return strstr(line->text, "bashrc: ") || strstr(line->text, "profile: ") ||
           strstr(line->text, "/profile.d/");
}

static cursor first_fatal(cursor from, cursor to)
{
    cursor first = NULL;
    for (cursor at = from; at < to; at++) {
        if (at->rule)
            return at;
        if (!is_fatal(at))
            continue;
        bool may_be_noise =
            first && (is_missing_software(first->problem) || code_of(first) == CAUSE_FILE_MISSING ||
                      first->problem == PROBLEM_NO_GPU);
        /* Slurm reports a kill for memory only after all that followed from it. */
        bool reported_late = at->problem == PROBLEM_MEMORY_LIMIT && first && !stands_alone(first);
        /* Of a chain of exceptions the first counts, unless it was only the search of a cache or a table. */
        bool says_more = first && at->chained && is_specific(at) &&
                         (!is_specific(first) || code_of(first) == CAUSE_FILE_MISSING) &&
                         first->ends_traceback && at->problem != first->problem;
        /* The script went on after that, and started a program that failed for a reason of its own. */
        bool is_unrelated =
            first &&
            (is_setup_error(first)
                 ? !follows_setup(at, at->problem) && !is_from_shell(at) && code_of(at) != CAUSE_NO_GPU
                 : at->ends_traceback && is_specific(at) && !is_specific(first) && !first->ends_traceback);
        /* The command before it ran without its last arguments. */
        bool explains = first && at->problem == PROBLEM_CONTINUATION && first->problem != at->problem &&
                        !stands_alone(first);
        if (!first || is_unrelated || explains ||
            (may_be_noise && stands_alone(at) && !first->ends_traceback) || reported_late || says_more ||
            (is_startup_file(first) && !is_startup_file(at)))
            first = at;
    }
    return first;
}

static cursor first_of(cursor from, cursor to)
{
    cursor fatal = first_fatal(from, to);
    if (fatal && (fatal->rule || fatal->problem == PROBLEM_MEMORY_LIMIT))
        return fatal;
    /* A lesser error just before a fatal one is its cause, where that one says little. */
    bool says_little = !fatal || !is_specific(fatal) || code_of(fatal) == CAUSE_CRASH;
    cursor sequel = best_sequel(from, to);
    cursor plain = NULL;
    for (cursor at = from; at < (fatal ? fatal : to) && says_little; at++) {
        if (at->role != ROLE_ERROR || (fatal && weight_between(at, fatal) > 2))
            continue;
        if (is_specific(at) && (!fatal || !fatal->ends_traceback || stands_alone(at)))
            return at;
        plain = plain || is_specific(at) ? plain : at;
    }
    if (fatal)
        return fatal;
    if (!plain || !sequel)
        return plain ? plain : sequel;
    if (sequel->problem == PROBLEM_MPI_SETUP || sequel->problem == PROBLEM_RANK_LOST)
        return sequel;
    return plain < sequel || sequel->problem == PROBLEM_UNEXPLAINED ? plain : sequel;
}

static cursor detail_of(cursor error, cursor from, cursor to)
{
    if (error->problem == PROBLEM_USAGE)
        return NULL;
    bool says_little =
        !is_specific(error) && (error->role != ROLE_SEQUEL || error->problem == PROBLEM_UNEXPLAINED);
    int weight = 0;
    for (cursor at = error + 1; error->problem == PROBLEM_MEMORY_REFUSED && at < to && at <= error + 2; at++)
        if (at->problem == PROBLEM_OWN_LIMIT || at->problem == PROBLEM_LOCKED_MEMORY)
            return at;
    for (cursor at = error + 1; says_little && at < to && weight < WEIGHT_WORK; at++) {
        bool near = at <= error + DETAIL_LINES || str_starts(at->text, "Caused by");
        if (at->ends_traceback || (error->ends_traceback && at > error + 4) ||
            (is_fatal(error) && is_from_shell(at)))
            break;
        if (near && is_specific(at) && code_of(at) != CAUSE_CRASH &&
            (!is_fatal(at) || at <= error + 3 || !is_fatal(error)))
            return at;
        weight += at->weight;
    }
    for (cursor at = error; says_little && !error->ends_traceback && at > from && at > error - 4;)
        if (is_specific(--at) && !at->weight)
            return at;
    bool goes_on = error->role == ROLE_HEADING ||
                   (says_little && error->role == ROLE_ERROR && str_ends(error->text, ":"));
    for (cursor at = error + 1; goes_on && at < to && at <= error + 2; at++)
        if (at->role != ROLE_SEQUEL && strpbrk(at->text, "aeiouAEIOU0123456789"))
            return at;
    return NULL;
}

/* A program's last line may name its trouble with no word such as "error" before it. */
static cursor last_words(cursor from, cursor end, bool failed)
{
    int weight = 0;
    for (cursor at = end; at-- > from && weight < (failed ? 3 : 1); weight += at->weight) {
        bool sure = failed || (is_specific(at) && at->problem != PROBLEM_NO_GPU && at + 1 == end);
        if (at->role == ROLE_HINT && sure && at->weight < WEIGHT_WORK && (at->weight || is_specific(at)))
            return at;
        if (at->role == ROLE_REFUSAL && at->problem != PROBLEM_USAGE)
            return at;
    }
    return NULL;
}

static bool names_option(const char *text)
{
    text += strspn(text, " [");
    return *text == '-' && isalpha((unsigned char)text[strspn(text, "-")]) && strspn(text, "-") <= 2;
}

/* The line that opens a usage text with which the log ends. A long one is mostly prose, so its list of
 * options tells it from a program's work. */
static cursor usage_at_end(cursor from, cursor to)
{
    enum { MAX_OTHER_LINES = 2, MIN_OPTIONS = 5, MAX_LINES_FOR_OPTION = 10 };
    int others = 0;
    int options = 0;
    int work = 0;
    int after_options = 0;
    bool work_after_options = false;
    for (cursor at = to; at-- > from && !at->line->after_gap;) {
        if (at->problem == PROBLEM_USAGE && at->role == ROLE_REFUSAL) {
            bool is_long = options >= MIN_OPTIONS && options * MAX_LINES_FOR_OPTION >= to - at &&
                           after_options < (to - at) / 4 && !work_after_options;
            return (!work && others <= MAX_OTHER_LINES) || is_long ? at : NULL;
        }
        options += names_option(at->text);
        enum line_kind kind = log_line_kind(at->text);
        bool is_other = *at->text != ' ' && !names_option(at->text) && kind != LINE_FILLER &&
                        kind != LINE_EPILOGUE && !str_ends(at->text, ":");
        others += is_other;
        after_options += is_other && !options;
        work += kind == LINE_NUMBERS || (kind == LINE_WORK && is_other);
        work_after_options |= work && !options;
    }
    return NULL;
}

static cursor last_usage(cursor from, cursor to)
{
    enum { MAX_USAGE_LINES = 600 };
    from = to - MIN_OF(to - from, MAX_USAGE_LINES);
    for (cursor at = from; at < to; at++)
        if (at->problem == PROBLEM_USAGE)
            return usage_at_end(at, to);
    return NULL;
}

/* Stdout is buffered in a file, so what a program printed before it failed can come after its error. */
static cursor error_before_flush(cursor from, cursor to)
{
    cursor found = NULL;
    for (cursor at = to; at-- > from && to[-1].line->offset - at->line->offset <= MAX_BUFFERED;)
        if (at->role >= ROLE_REFUSAL && at->role <= ROLE_HEADING && !is_setup_error(at) &&
            (!found || (is_fatal(at) && !is_fatal(found))))
            found = at;
    return found;
}

/* Slurm reports a kill for memory only as the job ends, which may be after its line on the stop. */
static cursor late_memory_kill(cursor stop, cursor end)
{
    for (cursor at = stop; at && at < end; at++)
        if (at->problem == PROBLEM_MEMORY_LIMIT && is_fatal(at))
            return at;
    return NULL;
}

enum problem first_error_problem(const struct first_error *found)
{
    if (!found->error)
        return PROBLEM_NONE;
    bool by_detail = found->detail && is_specific(found->detail) &&
                     (!is_specific(found->error) || found->error->problem == PROBLEM_MEMORY_REFUSED);
    return by_detail ? found->detail->problem : found->error->problem;
}

static bool ends_fatally(cursor start, cursor to)
{
    cursor last = NULL;
    for (cursor at = start; at < to; at++)
        if (is_fatal(at) || at->role == ROLE_SEQUEL)
            last = at;
    return last && weight_between(last, to) < SURVIVES_STRICTLY;
}

void first_error_find(const struct marked_log *log, enum outcome outcome, struct first_error *found)
{
    *found = (struct first_error){0};
    if (!log->len)
        return;
    cursor from = log->at;
    cursor to = log->at + log->len;
    found->stop = last_run(outcome, &from, &to);
    if (log->file->owner == OWNER_ENDS_WITH_RUN)
        from = start_of_last_error(from, to);
    cursor start = start_of_errors(from, to, outcome == OUTCOME_FAILED);
    cursor error = first_of(start, to);
    if (!error && !found->stop && (start < to || outcome != OUTCOME_WELL))
        error = last_words(from, start, start < to || outcome == OUTCOME_FAILED);
    if (!error && !found->stop && outcome != OUTCOME_WELL && (error = last_usage(from, to)) && error > from &&
        (error[-1].role == ROLE_HINT || error[-1].role >= ROLE_REFUSAL))
        found->reason = error - 1;
    if (!error && !found->stop && outcome == OUTCOME_FAILED)
        error = error_before_flush(from, to);
    cursor killed = late_memory_kill(found->stop, log->at + log->len);
    if (killed && !(error && error->problem == PROBLEM_MEMORY_LIMIT)) {
        *found = (struct first_error){.stop = found->stop, .error = killed, .ends_log = true};
        return;
    }
    found->error = error;
    found->first = from;
    found->end = to;
    for (cursor at = from; at < (error ? error + 1 : to) && !found->setup; at++)
        if (is_setup_error(at) && !is_startup_file(at))
            found->setup = at;
    if (!error)
        return;
    found->ends_log = ends_fatally(start, to);
    found->detail = detail_of(error, from, to);
    for (cursor at = error + 1; at < to && !found->sequel; at++)
        if (at->role >= ROLE_FATAL && at != found->detail && at->problem != PROBLEM_NONE &&
            (at->problem != error->problem || at->chained))
            found->sequel = at;
}
