#include "probe/debuggers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe/attach_risks.h"
#include "probe/files.h"
#include "probe/guard.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/sample.h"

enum {
    MAX_AT_ONCE = 8,
    TRIES_WITHOUT_PAUSE = 5, /* a process that runs on may change under the reader */
    NOT_STARTED = 64,        /* as an exit status, with the trouble added */
};

enum pauses { PAUSES_NOTHING, PAUSES_MAIN_THREAD, PAUSES_ALL_THREADS };

/* "    step (train.py:12)", under a line for each thread. */
static void read_py_spy(struct stack *stack, char *output)
{
    char *first = strstr(output, "\"MainThread\"\n");
    for (char *rest = first ? first : output; rest;) {
        char *line = strsep(&rest, "\n");
        if (str_starts(line, "    "))
            stack_add_frame(stack, str_trim(line));
        else if (stack->frames.len)
            return;
    }
}

/* "#1  0x00007f12 name@@VERSION" from eu-stack, "#1  0x00007f12 in name (...) from library" from gdb. */
static void read_numbered(struct stack *stack, char *output)
{
    for (char *rest = output; rest;) {
        char *name = strsep(&rest, "\n");
        if (*name != '#')
            continue;
        name += strspn(name, "#0123456789");
        name += strspn(name, " ");
        name += str_starts(name, "0x") ? strcspn(name, " ") : 0;
        name += str_starts(name, " in ") ? strlen(" in ") : 0;
        char *arguments = strstr(name, " (");
        if (arguments)
            *arguments = '\0';
        name[strcspn(name, "@")] = '\0';
        name = str_trim(name);
        if (!str_eq(name, "??") && !str_starts(name, "__libc_start") && !str_eq(name, "_start"))
            stack_add_frame(stack, name);
    }
}

/* In the order in which they are tried. The process id comes last. */
static const struct tool {
    const char *name, *arguments; /* between commas */
    int64_t bytes;                /* the least that it must be able to take of the job's memory */
    bool for_python;
    enum pauses pauses;
    void (*read)(struct stack *stack, char *output);
} tools[] = {
    {"py-spy", "dump,--nonblocking,--pid", 32 * MIB, true, PAUSES_NOTHING, read_py_spy},
    {"eu-stack", "-1,-n,200,-p", 32 * MIB, false, PAUSES_MAIN_THREAD, read_numbered},
    /* Separate debugging symbols would take much time and memory. With --readnever gdb cannot unwind. */
    {"gdb",
     "-nx,-batch,-iex,set debug-file-directory /nonexistent,-iex,set print frame-arguments none,-iex,set "
     "auto-load off,-iex,set width 0,-ex,backtrace 200,-p",
     128 * MIB, false, PAUSES_ALL_THREADS, read_numbered},
};

struct session {
    struct attach_limits limits;
    char *paths[COUNT_OF(tools)];
    int64_t running, most_running, end_ms;
};

struct attempt {
    struct session *session;
    struct stack *stack;
    size_t tool;
    int tries;
    int64_t bytes;
    bool running, over;
};

/* A script that was started by its own name has that as its process's. */
static bool is_python(const struct stack *stack)
{
    char link[40];
    char path[4096];
    snprintf(link, sizeof link, "proc/%d/exe", (int)stack->pid);
    ssize_t len = readlinkat(files_root(), link, path, sizeof path - 1);
    path[MAX_OF(len, 0)] = '\0';
    return str_starts(str_base_name(path), "python");
}

static void attempt_ended(void *context, const struct child_result *result)
{
    struct attempt *attempt = context;
    struct stack *stack = attempt->stack;
    const struct tool *tool = &tools[attempt->tool];
    char *output = xstrdup(result->output);
    tool->read(stack, output);
    if (stack->frames.len)
        str_copy(stack->method, sizeof stack->method, tool->name);
    free(output);
    bool refused = strstr(result->errors, "not permitted") || strcasestr(result->errors, "permission denied");
    if (stack->frames.len)
        stack->trouble = TROUBLE_NONE;
    else if (result->status == GUARD_TIMED_OUT)
        stack->trouble = TROUBLE_TIME;
    else if (result->status == GUARD_TOO_LARGE)
        stack->trouble = TROUBLE_MEMORY;
    else if (result->status > NOT_STARTED && result->status < NOT_STARTED + TROUBLE_COUNT)
        stack->trouble = result->status - NOT_STARTED;
    else
        stack->trouble = refused ? TROUBLE_FORBIDDEN : TROUBLE_FAILED;
    if (tool->pauses != PAUSES_NOTHING || stack->trouble != TROUBLE_FAILED ||
        ++attempt->tries >= TRIES_WITHOUT_PAUSE)
        attempt->tool++;
    /* A process that has been held for all of its time is not held again. */
    attempt->over = stack->frames.len || stack->trouble == TROUBLE_TIME;
    attempt->running = false;
    attempt->session->running--;
    attempt->session->limits.spare_bytes += attempt->bytes;
}

struct launch {
    enum pauses pauses;
    struct guard_spec guard;
};

/* In a child, so that the check comes as shortly before the stop as it can. */
static int run_if_safe(void *context)
{
    struct launch *launch = context;
    int pid = launch->guard.target;
    if (launch->pauses == PAUSES_NOTHING)
        return guard_run(&launch->guard);
    files_open("/");
    enum stack_trouble risk = attach_sees_other_files(pid)
                                  ? TROUBLE_CONTAINER
                                  : attach_risk_of_stop(pid, launch->pauses == PAUSES_ALL_THREADS);
    files_close();
    return risk == TROUBLE_NONE ? guard_run(&launch->guard) : NOT_STARTED + (int)risk;
}

static void start(struct attempt *attempt)
{
    struct session *session = attempt->session;
    const struct tool *tool = &tools[attempt->tool];
    attempt->bytes =
        MAX_OF(tool->bytes, session->limits.spare_bytes / (session->most_running - session->running));
    struct strings argv = {0};
    strings_add(&argv, session->paths[attempt->tool]);
    strings_split(&argv, tool->arguments, ",");
    strings_add(&argv, format_count(attempt->stack->pid).text);
    struct launch launch = {tool->pauses,
                            {argv.at, tool->pauses == PAUSES_NOTHING ? 0 : (int)attempt->stack->pid,
                             session->limits.each_ms, attempt->bytes}};
    child_start(&(struct child_spec){.run = run_if_safe,
                                     .run_context = &launch,
                                     .with_input = true,
                                     .keeps_output = true,
                                     .never_kill = true,
                                     .on_exit = attempt_ended,
                                     .context = attempt});
    strings_free(&argv);
    attempt->running = true;
    session->running++;
    session->limits.spare_bytes -= attempt->bytes;
}

/* Starts the next tool that suits the process, unless it must wait for others to end. */
static void advance(struct attempt *attempt)
{
    struct session *session = attempt->session;
    if (attempt->running || attempt->over || session->running >= session->most_running)
        return;
    while (
        attempt->tool < COUNT_OF(tools) &&
        (!session->paths[attempt->tool] || (tools[attempt->tool].for_python && !is_python(attempt->stack))))
        attempt->tool++;
    if (attempt->tool == COUNT_OF(tools)) {
        attempt->over = true;
    } else if (clock_ms() > session->end_ms) {
        attempt->stack->trouble = TROUBLE_TIME;
        attempt->over = true;
    } else if (session->limits.spare_bytes >= tools[attempt->tool].bytes) {
        start(attempt);
    } else if (!session->running) {
        if (attempt->stack->trouble == TROUBLE_NO_TOOL)
            attempt->stack->trouble = TROUBLE_MEMORY;
        attempt->over = true;
    }
}

void debuggers_attach(struct stacks *stacks, const struct attach_limits *limits)
{
    struct session session = {.limits = *limits,
                              .end_ms = clock_ms() + ORDER_ATTACH_ROUNDS * limits->each_ms};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        session.paths[i] = path_find_program(tools[i].name);
    VEC(struct attempt) attempts = {0};
    VEC_EACH (stack, stacks) {
        /* A debugger would hang on a process in state D, and leave a SIGSTOP waiting for it. */
        bool fit = str_listed("R S", stack->state) &&
                   text_value(file_line("proc/%d/status", (int)stack->pid), "TracerPid:") <= 0;
        stack->trouble = fit ? TROUBLE_NO_TOOL : TROUBLE_STATE;
        if (fit)
            VEC_PUSH(&attempts, ((struct attempt){.session = &session, .stack = stack}));
    }
    session.most_running = MIN_OF(MAX_OF(limits->cpus, 1), (int64_t)MIN_OF(attempts.len, MAX_AT_ONCE));
    /* The rest is left for the job to grow into, and for a debugger's growth between two checks. */
    session.limits.spare_bytes -= limits->spare_bytes / 4;
    for (;;) {
        VEC_EACH (attempt, &attempts)
            advance(attempt);
        if (!session.running)
            break;
        loop_step();
    }
    VEC_FREE(&attempts);
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        free(session.paths[i]);
}
