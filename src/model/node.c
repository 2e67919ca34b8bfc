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

/* Copies the item at *LIST without its brackets, whose text may hold commas, and moves past it. */
static void next_gres(const char **list, char *item, size_t size)
{
    size_t len = 0;
    const char *at = *list;
    for (bool inside = false; *at && (inside || *at != ','); at++) {
        inside = inside || *at == '(';
        if (!inside && len + 1 < size)
            item[len++] = *at;
        inside = inside && *at != ')';
    }
    item[len] = '\0';
    *list = at + (*at == ',');
}

static void count_gpus(struct gpu_stocks *stocks, const char *list, bool used)
{
    while (!str_empty(list)) {
        char item[128];
        next_gres(&list, item, sizeof item);
        if (!str_starts(item, "gpu:"))
            continue;
        char *last = strrchr(item, ':');
        int64_t count = parse_count(last + 1);
        if (count <= 0 || count > INT32_MAX)
            continue;
        *last = '\0';
        char *rest = last == item + 3 ? last : item + 4;
        const char *type = strsep(&rest, ":");
        struct gpu_stock *stock = used && stocks->len == 1
                                      ? stocks->at
                                      : gpu_stocks_entry(stocks, str_eq(type, "no_consume") ? NULL : type);
        *(used ? &stock->used : &stock->total) += count;
    }
}

void node_set_gres(struct node *node, const char *gres, const char *used)
{
    intern_set(&node->gres, gres);
    gpu_stocks_free(&node->gpus);
    count_gpus(&node->gpus, gres, false);
    count_gpus(&node->gpus, used, true);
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
