#include "source/slurm/site_text.h"

#include "util/alloc.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

struct pair {
    const char *key;
    char *value;
};

/* One line of "Key=value Key=a value", cut up in place. */
struct record {
    VEC_OF(struct pair);
};

static size_t key_length(const char *text)
{
    size_t len = 0;
    while (isalpha((unsigned char)text[len]) || text[len] == '_')
        len++;
    return isupper((unsigned char)*text) && text[len] == '=' ? len : 0;
}

/* A reason is free text, which may hold "Key=" itself; its "[user@time]" ends it. */
static char *skip_reason(char *value)
{
    for (char *at = value; (at = strstr(at, " [")); at++)
        if (at[strcspn(at, "@]")] == '@')
            return at + 1;
    return value;
}

static void split(struct record *record, char *line)
{
    record->len = 0;
    for (char *at = line; at;) {
        size_t len = key_length(at);
        if (len) {
            if (at > line)
                at[-1] = '\0';
            at[len] = '\0';
            VEC_PUSH(record, ((struct pair){at, at + len + 1}));
            at = str_eq(at, "Reason") ? skip_reason(at + len + 1) : at + len + 1;
        }
        at = strchr(at, ' ');
        at = at ? at + 1 : NULL;
    }
}

static bool is_unset(const char *value)
{
    return !*value || str_eq(value, "(null)") || str_eq(value, "(null type)") || str_eq(value, "N/A");
}

static char *get(const struct record *record, const char *key)
{
    VEC_EACH (pair, record)
        if (*pair->key == *key && strcmp(pair->key, key) == 0) {
            char *value = str_trim(pair->value);
            return is_unset(value) ? NULL : value;
        }
    return NULL;
}

static char *copy_of(const struct record *record, const char *key)
{
    const char *value = get(record, key);
    bool open = str_eq(value, "ALL") && str_starts(key, "Allow");
    return value && !open && !str_eq(value, "NONE") ? xstrdup(value) : NULL;
}

static int64_t most(const struct record *record, const char *key)
{
    int64_t count = parse_count(get(record, key));
    return count == UNKNOWN ? UNLIMITED : count;
}

static int32_t small(const struct record *record, const char *key)
{
    int64_t count = parse_count(get(record, key));
    return count <= UINT16_MAX ? (int32_t)count : UNKNOWN;
}

static int64_t mebibytes(const struct record *record, const char *key)
{
    int64_t count = parse_count(get(record, key));
    return count >= 0 && count <= INT32_MAX ? count * MIB : UNKNOWN;
}

static void add_partition(struct site *site, const struct record *record)
{
    struct partition *partition = VEC_ADD(&site->partitions);
#define X(member, key) partition->member = copy_of(record, key);
    PARTITION_STRINGS(X)
#undef X
    if (!partition->name)
        partition->name = xstrdup(record->at->value);
    const char *sharing = get(record, "OverSubscribe");
    partition->is_default = str_eq(get(record, "Default"), "YES");
    partition->hidden = str_eq(get(record, "Hidden"), "YES");
    partition->root_only = str_eq(get(record, "RootOnly"), "YES");
    partition->needs_reservation = str_eq(get(record, "ReqResv"), "YES");
    partition->exclusive = str_eq(sharing, "EXCLUSIVE") || str_eq(get(record, "Exclusive"), "NODE") ||
                           str_eq(get(record, "Exclusive"), "TOPO") ||
                           str_eq(get(record, "ExclusiveTopo"), "YES");
    partition->oversubscribed = str_starts(sharing, "FORCE") && !str_eq(sharing, "FORCE:1");
    partition->max_time_s = parse_limit(get(record, "MaxTime"));
    partition->default_time_s = parse_limit(get(record, "DefaultTime"));
    partition->min_nodes = parse_count(get(record, "MinNodes"));
    partition->max_nodes = most(record, "MaxNodes");
    partition->max_cpus_per_node = most(record, "MaxCPUsPerNode");
    partition->total_nodes = parse_count(get(record, "TotalNodes"));
    partition->total_cpus = parse_count(get(record, "TotalCPUs"));
    partition->tier = parse_count(get(record, "PriorityTier"));
    partition->default_mem =
        (struct mem_rule){mebibytes(record, "DefMemPerCPU"), mebibytes(record, "DefMemPerNode")};
    partition->max_mem =
        (struct mem_rule){mebibytes(record, "MaxMemPerCPU"), mebibytes(record, "MaxMemPerNode")};
}

static void read_reason(struct node *node, char *reason)
{
    char *stamp = reason ? skip_reason(reason) : NULL;
    node->reason_at = UNKNOWN;
    if (stamp != reason) {
        stamp[-1] = '\0';
        stamp++;
        node->reason_by = intern(strsep(&stamp, "@"));
        node->reason_at = parse_time(strsep(&stamp, "]"));
    }
    node->reason = intern(reason);
}

static void add_node(struct site *site, const struct record *record)
{
    struct node *node = VEC_ADD(&site->nodes);
    node->name = intern(get(record, "NodeName"));
    node->features = intern(get(record, "AvailableFeatures"));

    char *owner = get(record, "Owner"); /* ada(1000) */
    node->owner = intern(strsep(&owner, "("));
    node->weight = parse_count(get(record, "Weight"));
    node->arch = intern(get(record, "Arch"));
    node->os = intern(get(record, "OS"));
    node->sockets = small(record, "Sockets");
    node->cores_per_socket = small(record, "CoresPerSocket");
    node->threads_per_core = small(record, "ThreadsPerCore");
    node->cpus = small(record, get(record, "CPUEfctv") ? "CPUEfctv" : "CPUTot");
    node->cpus_used = small(record, "CPUAlloc");
    node->mem_bytes = mebibytes(record, "RealMemory");
    int64_t kept = mebibytes(record, "MemSpecLimit");
    if (kept > 0 && kept < node->mem_bytes)
        node->mem_bytes -= kept;
    node->mem_used_bytes = mebibytes(record, "AllocMem");
    node->mem_os_free_bytes = mebibytes(record, "FreeMem");
    node->booted_at = parse_time(get(record, "BootTime"));
    const char *load = get(record, "CPULoad");
    /* In hundredths, without strtod, which would follow the locale. */
    char *fraction = NULL;
    node->load = load ? (double)strtol(load, &fraction, 10) : NAN;
    if (fraction && *fraction == '.')
        node->load += (double)strtol(fraction + 1, NULL, 10) / 100;
    node_set_state(node, get(record, "State"));
    node_set_gres(node, get(record, "Gres"), get(record, "GresUsed"));
    read_reason(node, get(record, "Reason"));
}

static void add_reservation(struct site *site, const struct record *record)
{
    struct reservation *reservation = VEC_ADD(&site->reservations);
#define X(member, key) reservation->member = copy_of(record, key);
    RESERVATION_STRINGS(X)
#undef X
    if (!reservation->name)
        reservation->name = xstrdup(record->at->value);
    reservation->start = parse_time(get(record, "StartTime"));
    reservation->end = parse_time(get(record, "EndTime"));
    reservation->node_count = parse_count(get(record, "NodeCnt"));
}

static void add_setting(struct site *site, char *line)
{
    char *value = strstr(line, " =");
    if (!value)
        return;
    *value = '\0';
    value = str_trim(value + 2);
    if (!is_unset(value))
        VEC_PUSH(&site->settings, ((struct site_setting){xstrdup(str_trim(line)), xstrdup(value)}));
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct reservation *)a)->start, ((const struct reservation *)b)->start);
}

static const struct {
    const char *first_key;
    void (*add)(struct site *site, const struct record *record);
} readers[SITE_PART_COUNT] = {
    [SITE_PARTITIONS] = {"PartitionName", add_partition},
    [SITE_NODES] = {"NodeName", add_node},
    [SITE_RESERVATIONS] = {"ReservationName", add_reservation},
};

/* libslurm leaves a node's own list of them empty. */
static void name_partitions(struct site *site)
{
    VEC_EACH (node, &site->nodes)
        intern_set(&node->partitions, NULL);
    VEC_EACH (partition, &site->partitions)
        VEC_EACH (member, &partition->members) {
            struct node *node = &site->nodes.at[*member - site->nodes.at];
            char *names = xasprintf("%s%s,", str_or(node->partitions, ""), partition->name);
            intern_set(&node->partitions, names);
            free(names);
        }
}

void site_read(struct site *site, enum site_part part, const char *text, const char *user)
{
    site_forget(site, part);
    site->known |= SITE_BIT(part);
    if (part == SITE_NODES)
        str_copy(site->user, sizeof site->user, user);
    if (part == SITE_LIMITS) {
        limits_read(&site->limits, text, user);
        return;
    }
    struct record record = {0};
    while (*text) {
        size_t len = strcspn(text, "\n");
        char *line = xstrndup(text, len);
        text += len + (text[len] == '\n');
        if (part == SITE_CONFIG) {
            add_setting(site, line);
        } else if (part == SITE_QOS_RULES) {
            qos_rules_read(site, line);
        } else {
            split(&record, line);
            if (record.len && str_eq(record.at->key, readers[part].first_key) && get(&record, record.at->key))
                readers[part].add(site, &record);
        }
        free(line);
    }
    VEC_FREE(&record);
    VEC_SORT(&site->reservations, by_start);
    if (part == SITE_PARTITIONS || part == SITE_NODES) {
        site_link(site);
        name_partitions(site);
    }
}
