#include "model/node.h"

#include "util/alloc.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

void node_clear(struct node *node)
{
#define X(member) intern_release(node->member);
    NODE_STRINGS(X)
#undef X
    gpu_stocks_free(&node->gpus);
}

/* The first row with a word of the state decides. Slurm 20.11 spells several of them differently. */
static const struct {
    const char *words;
    enum node_use use;
} meanings[] = {
    {"DOWN ERROR FUTURE UNKNOWN INVALID_REG INVAL REBOOT_ISSUED", USE_DOWN},
    {"DRAIN DRAINED DRAINING FAIL FAILING", USE_DRAINED},
    {"MAINTENANCE MAINT RESERVED", USE_RESERVED},
    {"POWERED_DOWN POWERING_DOWN POWER", USE_ASLEEP},
    {"NOT_RESPONDING", USE_DOWN},
    {"PLANNED BLOCKED", USE_PLANNED},
};

static enum node_use use_of(const struct node *node, const struct strings *words)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        VEC_EACH (word, words)
            if (str_listed(meanings[i].words, *word))
                return meanings[i].use;
    if (node->cpus_used <= 0)
        return USE_IDLE;
    return node->cpus_used < node->cpus ? USE_MIXED : USE_FULL;
}

void node_set_state(struct node *node, const char *state)
{
    intern_set(&node->state, state);
    state = str_or(state, "UNKNOWN");
    struct strings words = {0};
    strings_split(&words, state, "+*~#%$@^!-");
    bool booting = strstr(state, "POWERING_UP") || strchr(state, '#');
    if (booting)
        VEC_EACH (word, &words)
            if (str_eq(*word, "NOT_RESPONDING"))
                **word = '\0';
    if (strchr(state, '~'))
        strings_add(&words, "POWERED_DOWN");
    if (strchr(state, '*') && !booting)
        strings_add(&words, "NOT_RESPONDING");
    node->use = use_of(node, &words);
    if (node->use == USE_DRAINED && node->cpus_used > 0)
        node->use = USE_DRAINING;
    strings_free(&words);
}

struct gpu_stock *gpu_stocks_entry(struct gpu_stocks *stocks, const char *type)
{
    VEC_EACH (stock, stocks)
        if (str_eq(stock->type, type))
            return stock;
    struct gpu_stock *stock = VEC_ADD(stocks);
    stock->type = intern(type);
    return stock;
}

void gpu_stocks_free(struct gpu_stocks *stocks)
{
    VEC_EACH (stock, stocks)
        intern_release(stock->type);
    VEC_FREE(stocks);
}

struct gres_item {
    char name[128];   /* then its type, which TYPE points at */
    const char *type; /* NULL if it has none */
    int64_t count;
    const char *detail; /* from the opening bracket on, within the list; or NULL */
};

/* Reads "gpu:a100:2(IDX:0,1)" at *LIST, and moves past it. */
static bool next_gres(const char **list, struct gres_item *item)
{
    if (str_empty(*list))
        return false;
    *item = (struct gres_item){0};
    size_t len = 0;
    const char *at = *list;
    for (bool inside = false; *at && (inside || *at != ','); at++) {
        if (*at == '(' && !str_starts(at, "(null)"))
            item->detail = at;
        inside = inside || *at == '(';
        if (!inside && len + 1 < sizeof item->name)
            item->name[len++] = *at;
        inside = inside && *at != ')';
    }
    *list = at + (*at == ',');

    char *last = strrchr(item->name, ':');
    int64_t count = last ? parse_size(last + 1, 1) : UNKNOWN;

    if (last)
        *last = '\0';
    char *rest = item->name;
    strsep(&rest, ":");
    item->count =
        count > 0 && count <= (str_listed("gpu shard mps", item->name) ? INT32_MAX : GIB << 20) ? count : 0;
    const char *type = strsep(&rest, ":");
    item->type = str_eq(type, "no_consume") ? NULL : str_or(type, NULL);
    return true;
}

int64_t node_gres_count(const char *list, const char *name, const char *type)
{
    int64_t sum = 0;
    for (struct gres_item item; next_gres(&list, &item);)
        if (str_eq(item.name, name) && (!type || str_eq(item.type, type)))
            sum = MIN_OF(sum + item.count, GIB << 30);
    return sum;
}

static void count_gpus(struct gpu_stocks *stocks, const char *list, bool used)
{
    for (struct gres_item item; next_gres(&list, &item);) {
        if (!str_eq(item.name, "gpu") || !item.count)
            continue;
        struct gpu_stock *stock = used && stocks->len == 1 ? stocks->at : gpu_stocks_entry(stocks, item.type);
        *(used ? &stock->used : &stock->total) += item.count;
    }
}

/* How many GPUs the shares in ITEM lie on. Newer releases give each GPU's as "(2/4,0/4)", older ones count
 * the GPUs as "(IDX:0)". With neither, it is the fewest that could hold them. */
static int64_t gpus_under(const struct node *node, const struct gres_item *item)
{
    if (str_starts(item->detail, "(IDX:"))
        return item->count;
    int64_t gpus = 0;
    for (const char *at = item->detail; at && (*at == '(' || *at == ','); at += 1 + strcspn(at + 1, ",)"))
        gpus += at[1] >= '1' && at[1] <= '9';
    if (gpus)
        return gpus;
    int64_t shares = 0;
    const char *list = node->gres;
    for (struct gres_item owned; next_gres(&list, &owned);)
        shares += str_eq(owned.name, item->name) ? owned.count : 0;
    return shares ? (item->count * MIN_OF(node_gpus(node, NULL), INT32_MAX) + shares - 1) / shares : 1;
}

/* A GPU of which a job has a shard or an MPS share cannot be had whole, though Slurm does not count it as
 * used. */
static void count_shared_gpus(struct node *node, const char *used)
{
    for (struct gres_item item; next_gres(&used, &item);) {
        if (!str_listed("shard mps", item.name) || !item.count)
            continue;
        int64_t left = gpus_under(node, &item);
        bool names_model = item.type && node_gpus(node, item.type);
        VEC_EACH (stock, &node->gpus) {
            int64_t taken = names_model && !str_eq(stock->type, item.type)
                                ? 0
                                : MIN_OF(left, MAX_OF(stock->total - stock->used, 0));
            stock->used += taken;
            left -= taken;
        }
    }
}

void node_set_gres(struct node *node, const char *gres, const char *used)
{
    intern_set(&node->gres, gres);
    intern_set(&node->gres_used, used);
    gpu_stocks_free(&node->gpus);
    count_gpus(&node->gpus, gres, false);
    count_gpus(&node->gpus, used, true);
    count_shared_gpus(node, used);
}

const char *node_use_name(enum node_use use)
{
    static const char *const names[] = {
#define X(name, text) text,
        NODE_USES(X)
#undef X
    };
    return names[use];
}

int64_t node_threads(const struct node *node)
{
    return node->cpus > (int64_t)node->sockets * node->cores_per_socket ? MAX_OF(node->threads_per_core, 1)
                                                                        : 1;
}

bool node_is_open(const struct node *node)
{
    return node->use == USE_IDLE || node->use == USE_MIXED || node->use == USE_ASLEEP;
}

int64_t node_free_cpus(const struct node *node)
{
    return node_is_open(node) ? MAX_OF(node->cpus - node->cpus_used, 0) : 0;
}

int64_t node_free_mem(const struct node *node)
{
    return node_is_open(node) ? MAX_OF(node->mem_bytes - node->mem_used_bytes, 0) : 0;
}

static int64_t sum_gpus(const struct node *node, const char *type, bool unused_only)
{
    int64_t sum = 0;
    VEC_EACH (stock, &node->gpus)
        if (!type || str_eq(stock->type, type))
            sum += stock->total - (unused_only ? stock->used : 0);
    return MAX_OF(sum, 0);
}

int64_t node_free_gpus(const struct node *node, const char *type)
{
    return node_is_open(node) ? sum_gpus(node, type, true) : 0;
}

int64_t node_gpus(const struct node *node, const char *type)
{
    return sum_gpus(node, type, false);
}
