/* The query "usage TIMEOUT_MS JOB STEP NODES ...", which asks the nodes as sstat does, but not the
 * controller. Steps on the same nodes are asked one after another, in a thread of their own. So no node gets
 * a flood, and a dead one holds up only its own steps. The query ends after TIMEOUT_MS without an answer. */
#include "bridge/bridge.h"
#include "model/hostlist.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"
#include "util/vec.h"
#include "wire/jobacct.h"
#include "wire/node_usage.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { RECORD_ROOM = 1 << 20, START_EVERY_US = 2000, THREAD_STACK = 1 << 20 };

/* The start of Slurm's buf_t. */
struct packed {
    uint32_t magic;
    unsigned char *head;
    uint32_t size, used;
};

struct ask {
    size_t place;
    slurm_step_id_t step;
    char *nodes;
};

struct asks {
    VEC_OF(struct ask);
};

/* libslurm exports these without declaring them. They are looked up, so that their loss costs only this
 * query.
 */
static struct packed *(*new_buffer)(uint32_t size);
static void (*pack_usage)(jobacctinfo_t *usage, uint16_t version, uint16_t for_database,
                          struct packed *buffer);
static int (*check_address)(const char *node, bool *is_dynamic);

static struct packed *buffer; /* used only while stdout is locked */
static sem_t answers;

static int protocol(void)
{
    static const int releases[] = {2011, 2108, 2205, 2302, 2311, 2405, 2411, 2505, 2511, 2605};
    _Static_assert(COUNT_OF(releases) == JOBACCT_NEWEST - JOBACCT_OLDEST + 1, "a protocol for each");
    int built = SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) * 100 + SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER);
    for (size_t i = 0; i < COUNT_OF(releases); i++)
        if (releases[i] == built)
            return JOBACCT_OLDEST + (int)i;
    return 0;
}

static void put_figure(int64_t figure)
{
    bridge_text(figure < 0 ? NULL : format_count(figure).text);
}

static void put_row(size_t place, int outcome, const char *node, int64_t tasks, const struct jobacct *usage)
{
    bridge_number(place);
    put_figure(outcome);
    bridge_text(node);
    put_figure(tasks);
#define X(member) put_figure(usage ? usage->member : UNKNOWN);
    NODE_USAGE_FIGURES(X)
#undef X
    bridge_end_row();
}

static bool put_node(const struct ask *ask, const job_step_stat_t *stat)
{
    struct jobacct usage;
    buffer->used = 0;
    pack_usage(stat->jobacct, (uint16_t)(protocol() << 8), 1, buffer);
    if (!stat->step_pids || !stat->step_pids->node_name ||
        !jobacct_decode(buffer->head, buffer->used, protocol(), &usage))
        return false;
    put_row(ask->place, UNKNOWN, stat->step_pids->node_name, stat->num_tasks, &usage);
    return true;
}

static enum node_outcome outcome_of(int error)
{
    switch (error) {
    case SLURM_SUCCESS:
        return NODES_ANSWERED;
    case ESLURM_INVALID_JOB_ID:
        return NODES_STEP_ENDED;
    case SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT:
        return NODES_SILENT;
    default: /* such as a closed connection, which is how an older slurmd answers a newer protocol */
        return NODES_REFUSED;
    }
}

/* From 23.11, libslurm asks the controller where a cloud or dynamic node is, by this same test. */
static bool costs_controller(const char *nodes)
{
    bool costs = false;
    struct strings names = {0};
    if (check_address)
        hostlist_expand(nodes, &names);
    VEC_EACH (name, &names) {
        bool is_dynamic = false;
        costs |= check_address(*name, &is_dynamic) != SLURM_SUCCESS || is_dynamic;
    }
    strings_free(&names);
    return costs;
}

static void ask_step(struct ask *ask)
{
    job_step_stat_response_msg_t *reply = NULL;
    enum node_outcome outcome = NODES_REFUSED;
    if (!costs_controller(ask->nodes))
        outcome =
            outcome_of(slurm_job_step_stat(&ask->step, ask->nodes, (uint16_t)(protocol() << 8), &reply));
    flockfile(stdout);
    if (outcome == NODES_ANSWERED && reply && reply->stats_list) {
        void *each = slurm_list_iterator_create(reply->stats_list);
        for (const job_step_stat_t *stat; (stat = slurm_list_next(each));)
            outcome = put_node(ask, stat) ? outcome : NODES_UNREADABLE;
        slurm_list_iterator_destroy(each);
    }
    put_row(ask->place, (int)outcome, NULL, UNKNOWN, NULL);
    fflush(stdout);
    funlockfile(stdout);
    sem_post(&answers);
}

static void *ask_in_turn(void *context)
{
    struct asks *asks = context;
    VEC_EACH (ask, asks)
        ask_step(ask);
    return NULL;
}

static uint32_t step_number(const char *step)
{
    if (str_eq(step, "batch"))
        return SLURM_BATCH_SCRIPT;
    if (str_eq(step, "extern"))
        return SLURM_EXTERN_CONT;
    return str_eq(step, "interactive") ? SLURM_INTERACTIVE_STEP : (uint32_t)parse_count(step);
}

static bool await_answer(int64_t timeout_ms)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t ns = until.tv_nsec + timeout_ms % 1000 * 1000000;
    until.tv_sec += timeout_ms / 1000 + ns / 1000000000;
    until.tv_nsec = ns % 1000000000;
    return sem_timedwait(&answers, &until) == 0;
}

static bool can_decode(void)
{
    *(void **)&new_buffer = dlsym(RTLD_DEFAULT, "slurm_init_buf");
    *(void **)&pack_usage = dlsym(RTLD_DEFAULT, "slurm_jobacctinfo_pack");
    *(void **)&check_address = SLURM_SINCE(23, 11) ? dlsym(RTLD_DEFAULT, "slurm_conf_check_addr") : NULL;
    buffer = protocol() && new_buffer && pack_usage ? new_buffer(RECORD_ROOM) : NULL;
    return buffer && buffer->size == RECORD_ROOM && !buffer->used;
}

int bridge_usage(char *const *arguments)
{
    static struct map by_nodes; /* both last as long as the threads may */
    static VEC(struct asks *) groups;
    int64_t timeout_ms = parse_count(arguments[1]);
    if (timeout_ms < 0)
        return 2;
#define X(column) bridge_text(#column);
    NODE_USAGE_COLUMNS(X)
#undef X
    bridge_end_row();
    if (!can_decode()) {
        put_row(0, NODES_UNREADABLE, NULL, UNKNOWN, NULL);
        return EXIT_SUCCESS;
    }
    size_t count = 0;
    for (char *const *at = arguments + 2; at[0] && at[1] && at[2]; at += 3) {
        struct asks *group = map_get(&by_nodes, at[2]);
        if (!group) {
            group = xcalloc(1, sizeof *group);
            map_put(&by_nodes, at[2], group);
            VEC_PUSH(&groups, group);
        }
        slurm_step_id_t step = {
            .job_id = (uint32_t)parse_count(at[0]), .step_het_comp = NO_VAL, .step_id = step_number(at[1])};
        VEC_PUSH(group, ((struct ask){count++, step, at[2]}));
    }
    sem_init(&answers, 0, 0);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, THREAD_STACK);
    pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
    VEC_EACH (group, &groups) {
        pthread_t thread;
        if (pthread_create(&thread, &small, ask_in_turn, *group) != 0)
            ask_in_turn(*group);
        usleep(START_EVERY_US); /* munge signs each message */
    }
    while (count && await_answer(timeout_ms))
        count--;
    flockfile(stdout); /* so that a late answer leaves no half row */
    return EXIT_SUCCESS;
}
