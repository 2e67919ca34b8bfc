#include "judge/failure/failure.h"

#include "judge/failure/describe.h"
#include "judge/failure/script_clues.h"
#include "judge/log_words.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    CLOCK_SLACK_S = 120, /* between the nodes, the controller and the file server */
    NEAR_LIMIT_PCT = 90,
    SIGNAL_NO_LOG = 53,
    MIN_WORK_LINES = 3,
};

struct stream {
    struct marked_log log;
    struct first_error found;
    bool is_stderr;
};

struct failure_facts {
    const struct job *job;
    const struct efficiency *figures;
    const char *script;
    enum outcome outcome;
    struct stream streams[2]; /* stderr first */
};

static const enum problem problem_of_state[STATE_COUNT] = {
    [STATE_TIMEOUT] = PROBLEM_TIME_LIMIT,    [STATE_DEADLINE] = PROBLEM_DEADLINE,
    [STATE_CANCELLED] = PROBLEM_CANCELLED,   [STATE_PREEMPTED] = PROBLEM_PREEMPTED,
    [STATE_NODE_FAIL] = PROBLEM_NODE_FAILED, [STATE_BOOT_FAIL] = PROBLEM_NODE_FAILED,
    [STATE_REQUEUED] = PROBLEM_REQUEUED,
};

/* Linux's numbers, which are those of the compute node. */
static const struct ending_signal {
    int number;
    enum problem problem;
    const char *name;
} signals[] = {
    {1, PROBLEM_SIGNAL, "SIGHUP"},   {2, PROBLEM_SIGNAL, "SIGINT"},      {4, PROBLEM_WRONG_CPU, "SIGILL"},
    {6, PROBLEM_ABORTED, "SIGABRT"}, {7, PROBLEM_BUS_ERROR, "SIGBUS"},   {8, PROBLEM_ARITHMETIC, "SIGFPE"},
    {9, PROBLEM_KILLED, "SIGKILL"},  {10, PROBLEM_SIGNAL, "SIGUSR1"},    {11, PROBLEM_SEGFAULT, "SIGSEGV"},
    {12, PROBLEM_SIGNAL, "SIGUSR2"}, {13, PROBLEM_SIGNAL, "SIGPIPE"},    {15, PROBLEM_SIGNAL, "SIGTERM"},
    {24, PROBLEM_SIGNAL, "SIGXCPU"}, {25, PROBLEM_DISK_FULL, "SIGXFSZ"},
};

bool failure_log_is_of(const struct job *job, const struct excerpt_file *file)
{
    if (file->status != EXCERPT_READ || file->owner >= OWNER_EARLIER_RUN)
        return false;
    if (!job || file->mtime <= 0)
        return true;
    if (job->start <= 0 || job_phase(job) == PHASE_WAITING || file->mtime < job->start - CLOCK_SLACK_S)
        return false;
    bool has_id = strstr(str_or(file->path, ""), format_count(job->key.base).text) ||
                  (job->raw_id && strstr(str_or(file->path, ""), format_count(job->raw_id).text));
    if (job->ran_again)
        return file->mtime <= job->end;
    return has_id || job->end <= 0 || file->mtime <= job->end + CLOCK_SLACK_S;
}

static const struct step *failed_step(const struct job *job)
{
    VEC_EACH (step, &job->steps) {
        /* Slurm files a step that crashed as cancelled. */
        bool crashed = step->state == STATE_CANCELLED && step->exit_signal >= 4 && step->exit_signal <= 11 &&
                       step->exit_signal != 9 && step->exit_signal != 10;
        if (!step_is_frame(step) && !step_is_probe(step) &&
            (step->state == STATE_FAILED || step->state == STATE_TIMEOUT || crashed))
            return step;
    }
    return NULL;
}

static enum outcome outcome_of(const struct job *job)
{
    if (!job || job->state == STATE_UNKNOWN)
        return OUTCOME_UNKNOWN;
    if (problem_of_state[job->state])
        return OUTCOME_STOPPED;
    bool failed = job->state == STATE_FAILED || job->state == STATE_OUT_OF_MEMORY ||
                  (job->state == STATE_COMPLETED && failed_step(job));
    return failed ? OUTCOME_FAILED : OUTCOME_WELL;
}

static bool memory_was_full(const struct failure_facts *facts)
{
    return facts->figures &&
           (facts->figures->mem_pct >= NEAR_LIMIT_PCT || facts->figures->mem_least_pct >= NEAR_LIMIT_PCT) &&
           facts->figures->mem_doubt != DOUBT_IMPOSSIBLE;
}

/* Messages mislead: what they mean depends on what the job had. */
static enum problem in_context(const struct failure_facts *facts, enum problem problem)
{
    if ((problem == PROBLEM_KILLED || problem == PROBLEM_BUS_ERROR) && memory_was_full(facts))
        return PROBLEM_MEMORY_SIGNAL;
    if (problem != PROBLEM_NO_GPU && problem != PROBLEM_OLD_DRIVER)
        return problem;
    bool has_gpu = (facts->job && facts->job->gpus > 0) || script_asks_for_gpu(facts->script);
    if (has_gpu && script_hides_gpu(facts->script))
        return PROBLEM_CONTAINER_GPU;
    if (has_gpu)
        return problem == PROBLEM_NO_GPU ? PROBLEM_GPU_UNSEEN : problem;
    /* Accounting counts GPUs only where the site has it do so. */
    return facts->script ? PROBLEM_NO_GPU : problem == PROBLEM_NO_GPU ? PROBLEM_MAYBE_NO_GPU : problem;
}

static struct cause *cause_of_exit(const struct failure_facts *facts, int code, int signal)
{
    if (signal == SIGNAL_NO_LOG)
        return describe_problem(PROBLEM_LOG_UNOPENED, NULL);
    /* The shell passes a signal on as 128 more, and sacct takes that off again. Of the codes that result,
     * only 11 is rarer as a program's own. */
    int number = signal > 0 ? signal : code == 11 && facts->job->accounted ? code : code - 128;
    for (const struct ending_signal *each = signals; each < signals + COUNT_OF(signals); each++) {
        if (each->number != number)
            continue;
        struct cause *cause = describe_problem(in_context(facts, each->problem), xstrdup(each->name));
        if (signal > 0)
            cause_say(cause, _("Slurm recorded signal %d (%s)."), signal, each->name);
        else if (code == number)
            cause_say(cause,
                      _("This is judged from its exit code alone: sacct shows a segfault's 139 as 11."));
        else
            cause_say(cause, _("Its exit code of %d stands for %s."), code, each->name);
        return cause;
    }
    if (code != 126 && code != 127)
        return NULL;
    struct cause *cause =
        describe_problem(code == 126 ? PROBLEM_NOT_EXECUTABLE : PROBLEM_COMMAND_MISSING, NULL);
    cause_say(cause, _("This is judged from its exit code of %d alone."), code);
    return cause;
}

static struct cause *cause_of_record(const struct failure_facts *facts)
{
    if (!facts->job || facts->outcome != OUTCOME_FAILED)
        return NULL;
    const struct step *step = failed_step(facts->job);
    if (step && step->state == STATE_TIMEOUT)
        return describe_problem(PROBLEM_STEP_TIME_LIMIT, NULL);
    struct cause *cause = step ? cause_of_exit(facts, step->exit_code, step->exit_signal) : NULL;
    return cause ? cause : cause_of_exit(facts, facts->job->exit_code, facts->job->exit_signal);
}

/* How much an error says, to choose among stdout, stderr and the record. */
enum worth {
    WORTH_NONE,
    WORTH_GAVE_UP,
    WORTH_QUOTE,
    WORTH_SEQUEL,
    WORTH_NAMED,
    WORTH_CRASH,
    WORTH_FATAL,
    WORTH_SURE
};

static enum worth worth(const struct stream *stream)
{
    const struct marked_line *error = stream->found.error;
    enum problem problem = first_error_problem(&stream->found);
    if (!error)
        return WORTH_NONE;
    if (error->role == ROLE_SEQUEL)
        return problem == PROBLEM_UNEXPLAINED || problem == PROBLEM_CANCELLED ? WORTH_GAVE_UP : WORTH_SEQUEL;
    if (error->role <= ROLE_ERROR)
        return problem == PROBLEM_ERROR ? WORTH_QUOTE : WORTH_NAMED;
    if (error->rule || problem == PROBLEM_MEMORY_LIMIT)
        return WORTH_SURE;
    return problems[problem].code == CAUSE_CRASH ? WORTH_CRASH : WORTH_FATAL;
}

/* A script goes on after a command fails, and stderr then ends in an error that did no harm. */
static bool was_survived(const struct failure_facts *facts, const struct stream *stream)
{
    const struct excerpt_file *own = stream->log.file;
    const struct stream *other = &facts->streams[stream->is_stderr];
    int64_t later = other->log.len ? other->log.file->mtime : UNKNOWN;
    if (facts->job && facts->job->state == STATE_COMPLETED && facts->outcome == OUTCOME_WELL)
        later = MAX_OF(later, facts->job->end - 3 * CLOCK_SLACK_S);
    bool may_end_job = facts->outcome == OUTCOME_FAILED && !other->found.error;
    return own->mtime > 0 && later > own->mtime + CLOCK_SLACK_S && !may_end_job;
}

/* A module or an environment that failed is no cause where the job went on to work, or to fail otherwise. */
static bool went_past_setup(const struct failure_facts *facts, const struct stream *stream)
{
    const struct first_error *other = &facts->streams[stream->is_stderr].found;
    if (!is_setup_error(stream->found.error))
        return false;
    if (other->error && !is_setup_error(other->error))
        return other->ends_log && !first_error_follows_setup(other);
    int work = 0;
    for (const struct marked_line *at = stream->found.error; at < stream->found.end; at++) {
        if (at->role >= ROLE_FATAL && !is_setup_error(at) && at->problem != PROBLEM_NONE)
            return false;
        work += at->weight == WEIGHT_WORK;
    }
    return facts->outcome == OUTCOME_WELL || work >= MIN_WORK_LINES;
}

static const struct stream *best_stream(const struct failure_facts *facts)
{
    const struct stream *best = NULL;
    for (const struct stream *each = facts->streams; each < facts->streams + 2; each++)
        if (worth(each) > (best ? worth(best) : WORTH_NONE) && !was_survived(facts, each) &&
            !went_past_setup(facts, each))
            best = each;
    return best;
}

static struct cause *cause_of_stream(const struct failure_facts *facts, const struct stream *stream)
{
    struct first_error found = stream->found;
    if (found.setup && found.setup != found.error && first_error_follows_setup(&found)) {
        bool has_detail = found.setup->role == ROLE_HEADING && found.setup + 1 < found.error;
        found.sequel = found.error;
        found.error = found.setup;
        found.detail = has_detail ? found.setup + 1 : NULL;
    }
    return describe_error(in_context(facts, first_error_problem(&found)), &found, &stream->log,
                          stream->is_stderr);
}

static struct cause *cause_of_memory_kill(const struct failure_facts *facts)
{
    struct cause *cause = describe_problem(PROBLEM_MEMORY_LIMIT, NULL);
    if (facts->job && facts->job->mem_alloc_bytes > 0)
        cause_summarize(cause, _("It needed more than its %s."),
                        format_size(facts->job->mem_alloc_bytes).text);
    for (const struct stream *stream = facts->streams; stream < facts->streams + 2; stream++) {
        const struct marked_line *last = NULL;
        VEC_EACH (line, &stream->log)
            if (line->problem == PROBLEM_MEMORY_LIMIT && (!last || line > last + 10))
                last = line;
        cause_quote(cause, &stream->log, last, stream->is_stderr);
    }
    return cause;
}

/* What the program said as it was stopped is no cause, but one rank can die and leave the others waiting. */
static struct cause *cause_of_stop(const struct failure_facts *facts, enum problem problem)
{
    const struct stream *best = best_stream(facts);
    const struct stream *told = &facts->streams[!facts->streams[0].found.stop];
    const struct marked_line *error =
        best && best->found.ends_log && (best == told || !told->found.stop) ? best->found.error : NULL;
    enum problem before = error ? first_error_problem(&best->found) : PROBLEM_NONE;
    enum cause_code code = problems[before].code;
    bool from_outside = problems[problem].side == SIDE_SITE || problem == PROBLEM_REQUEUED;
    if (!from_outside &&
        (before == PROBLEM_MEMORY_LIMIT ||
         (error && error->role >= ROLE_FATAL && told->found.stop &&
          (code == CAUSE_OUT_OF_MEMORY || code == CAUSE_GPU_OUT_OF_MEMORY || code == CAUSE_HEAP_LIMIT ||
           code == CAUSE_HARDWARE_FAULT || code == CAUSE_DISK_FULL)))) {
        struct cause *cause = cause_of_stream(facts, best);
        cause_quote(cause, &told->log, told->found.stop, told->is_stderr);
        if (problem == PROBLEM_TIME_LIMIT)
            cause_say(cause, _("It then kept its nodes until its time limit."));
        return cause;
    }
    struct cause *cause = describe_problem(problem, NULL);
    cause_quote(cause, &told->log, told->found.stop, told->is_stderr);
    if (error && told->found.stop && problem == PROBLEM_TIME_LIMIT &&
        (error->ends_traceback || code == CAUSE_CRASH) && error->role == ROLE_FATAL) {
        cause_quote(cause, &best->log, error, best->is_stderr);
        cause_summarize(cause, _("A fatal error came just before, so more time may not help."));
        cause_say(cause, "%s", cause->summary);
    }
    return cause;
}

/* From the record, or for a log alone from the line of srun's that ends it; 0 if neither has one. */
static long exit_code_of(const struct failure_facts *facts)
{
    static const char words[] = "Exited with exit code ";
    if (facts->job && facts->outcome != OUTCOME_UNKNOWN)
        return facts->job->state == STATE_FAILED ? facts->job->exit_code : 0;
    const struct first_error *found = &facts->streams[1].found;
    for (const struct marked_line *at = found->end; at != found->first && !at[-1].weight; at--)
        if (at[-1].role == ROLE_SEQUEL && strstr(at[-1].text, words))
            return strtol(strstr(at[-1].text, words) + strlen(words), NULL, 10);
    return 0;
}

/* For a job that exited non-zero with no error that is known. */
static struct cause *cause_of_last_lines(const struct failure_facts *facts)
{
    enum { LINES = 3, MAX_SUMMARY_LINES = 40 };
    long code = exit_code_of(facts);
    if (code <= 0)
        return NULL;
    struct cause *cause = describe_problem(PROBLEM_LAST_LINES, xstrdup(format_count(code).text));
    for (const struct stream *stream = facts->streams; stream < facts->streams + 2; stream++) {
        const struct marked_line *first = stream->found.first;
        const struct marked_line *end = stream->found.end;
        if (!first)
            continue;
        /* A site's summary follows the job's own lines. */
        for (const struct marked_line *at = end - MIN_OF(end - first - 1, MAX_SUMMARY_LINES); at < end; at++)
            if (log_line_kind(at->text) == LINE_EPILOGUE && at - first >= LINES)
                end = at;
        for (int left = LINES; end > first && left;) {
            end--;
            if (end->role == ROLE_SEQUEL || !strpbrk(end->text, "aeiouAEIOU0123456789"))
                continue;
            cause_quote(cause, &stream->log, end, stream->is_stderr);
            left--;
        }
    }
    if (cause->evidence.len)
        return cause;
    cause_free(cause);
    return NULL;
}

static struct cause *find_cause(const struct failure_facts *facts)
{
    const struct job *job = facts->job;
    if ((facts->figures && facts->figures->out_of_memory) || (job && job->state == STATE_OUT_OF_MEMORY))
        return cause_of_memory_kill(facts);
    if (job && facts->outcome == OUTCOME_STOPPED)
        return cause_of_stop(facts, problem_of_state[job->state]);
    const struct marked_line *stop = facts->streams[!facts->streams[0].found.stop].found.stop;
    if (stop && facts->outcome == OUTCOME_UNKNOWN)
        return cause_of_stop(facts,
                             stop->problem == PROBLEM_STEP_TIME_LIMIT ? PROBLEM_TIME_LIMIT : stop->problem);
    const struct stream *best = best_stream(facts);
    if (facts->outcome == OUTCOME_WELL &&
        (!best || !best->found.ends_log || worth(best) < WORTH_QUOTE || stop))
        return NULL;
    struct cause *recorded = cause_of_record(facts);
    bool record_says_more =
        job && recorded && (!best || worth(best) <= WORTH_QUOTE || recorded->code == CAUSE_TIME_LIMIT);
    if (record_says_more && stop && recorded->code == CAUSE_TIME_LIMIT) {
        const struct stream *told = &facts->streams[!facts->streams[0].found.stop];
        cause_quote(recorded, &told->log, stop, told->is_stderr);
    }
    /* A small exit code after the program's own error is its own choice. */
    if (record_says_more &&
        !(best && worth(best) == WORTH_QUOTE && job->exit_signal <= 0 && job->exit_code < 126))
        return recorded;
    cause_free(recorded);
    return best ? cause_of_stream(facts, best) : cause_of_last_lines(facts);
}

static void add_figures(const struct job *job, struct cause *cause)
{
    if (cause->code == CAUSE_OUT_OF_MEMORY && job->mem_alloc_bytes > 0)
        cause_say(cause, _("The job had %s."), format_size(job->mem_alloc_bytes).text);
    if (cause->code == CAUSE_TIME_LIMIT && job->state == STATE_TIMEOUT && job->limit_s > 0)
        cause_say(cause, _("The job had %s."), format_span(job->limit_s).text);
    if (cause->code == CAUSE_HEAP_LIMIT && job->mem_alloc_bytes > 0)
        cause_say(cause, _("The job had %s."), format_size(job->mem_alloc_bytes).text);
    if ((cause->code == CAUSE_HARDWARE_FAULT || cause->code == CAUSE_WRONG_HARDWARE) && job->start > 0 &&
        job->nodes)
        cause_say(cause, _("It ran on %s."), job->nodes);
}

/* What the shell calls a missing command, file or right may be the second half of a command. */
static void mark_cut_lines(struct marked_log *log, const char *script)
{
    VEC_EACH (line, log) {
        enum cause_code code = problems[line->problem].code;
        if (line->role == ROLE_FATAL && !line->rule &&
            (code == CAUSE_COMMAND_MISSING || code == CAUSE_PERMISSION || code == CAUSE_FILE_MISSING) &&
            script_is_cut_at(script, line->text))
            line->problem = PROBLEM_CONTINUATION;
    }
}

static struct cause *survived_setup(const struct failure_facts *facts, const struct cause *cause)
{
    for (const struct stream *stream = facts->streams; stream < facts->streams + 2; stream++) {
        const struct marked_line *line = stream->found.setup;
        if (!line || stream->log.file->owner != OWNER_THIS_RUN)
            continue;
        for (size_t i = 0; cause && i < cause->evidence.len; i++)
            if (cause->evidence.at[i].offset == line->line->offset &&
                cause->evidence.at[i].in_stderr == stream->is_stderr &&
                cause->code == problems[line->problem].code)
                return NULL;
        bool has_detail = line->role == ROLE_HEADING && line + 1 < stream->found.end;
        return describe_error(line->problem,
                              &(struct first_error){.error = line, .detail = has_detail ? line + 1 : NULL},
                              &stream->log, stream->is_stderr);
    }
    return NULL;
}

struct cause *failure_cause(const struct job *job, const struct efficiency *figures, const char *script,
                            const struct log_excerpt *excerpt, const struct config *config)
{
    return failure_cause_and_setup(job, figures, script, excerpt, config, NULL);
}

struct cause *failure_cause_and_setup(const struct job *job, const struct efficiency *figures,
                                      const char *script, const struct log_excerpt *excerpt,
                                      const struct config *config, struct cause **setup)
{
    struct failure_facts facts = {
        .job = job, .figures = figures, .script = script, .outcome = outcome_of(job)};
    for (size_t i = 0; excerpt && i < 2; i++) {
        struct stream *stream = &facts.streams[i];
        const struct excerpt_file *file = i ? &excerpt->out : &excerpt->err;
        stream->is_stderr = !i;
        if (failure_log_is_of(job, file))
            marked_log_read(&stream->log, file, config);
        mark_cut_lines(&stream->log, script);
        first_error_find(&stream->log, facts.outcome, &stream->found);
    }
    struct cause *cause = find_cause(&facts);
    if (cause)
        script_point_at(script, cause);
    /* What a missing command or module stopped may have been a small part, and the rest silent. */
    if (cause && facts.outcome == OUTCOME_WELL && cause->evidence.len == 1 && cause->script_line &&
        cause->code != CAUSE_OUT_OF_MEMORY && script_works_after(script, cause->script_line)) {
        cause_free(cause);
        cause = NULL;
    }
    if (cause && job)
        add_figures(job, cause);
    if (cause && job && job->exit_signal == SIGNAL_NO_LOG && excerpt && excerpt->out.path) {
        cause_summarize(
            cause, _("Its log was to be %s."),
            (excerpt->out.status == EXCERPT_READ && excerpt->err.path ? &excerpt->err : &excerpt->out)->path);
        cause_say(cause, "%s", cause->summary);
    }
    if (setup)
        *setup = survived_setup(&facts, cause);
    marked_log_free(&facts.streams[0].log);
    marked_log_free(&facts.streams[1].log);
    return cause;
}

char *failure_no_cause(const struct job *job, const struct log_excerpt *excerpt)
{
    if (!excerpt)
        return xstrdup(_("Its log was not read."));
    const struct excerpt_file *file = excerpt->err.status == EXCERPT_UNNAMED ? &excerpt->out : &excerpt->err;
    char *trouble = excerpt_file_trouble(file);
    if (trouble)
        return trouble;
    if (file->owner)
        return xstrdup(log_owner_note(file->owner));
    if (!failure_log_is_of(job, file))
        return xasprintf(_("The log %s was last written by another run."), file->path);
    return xstrdup(excerpt->out.size + excerpt->err.size ? _("The log does not end in an error.")
                                                         : _("The log is empty."));
}
