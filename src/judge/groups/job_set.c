#include "judge/groups/job_set.h"

#include "judge/work/work.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/str.h"

#include <fnmatch.h>

/* Bounds the memory that a million different names can take. Jobs beyond it stand alone. */
enum { MAX_GROUPS = 60000 };

static bool is_listed(const char *list, const char *word)
{
    return str_empty(list) || !word || str_listed(list, word);
}

static bool any_item(const char *list, bool (*matches)(const char *item, const struct job *job),
                     const struct job *job)
{
    if (str_empty(list))
        return true;
    struct strings items = {0};
    strings_split(&items, list, ",");
    bool found = false;
    VEC_EACH (item, &items)
        found |= matches(*item, job);
    strings_free(&items);
    return found;
}

static bool has_id(const char *id, const struct job *job)
{
    return job_answers_to(job, id);
}

static bool has_name(const char *pattern, const struct job *job)
{
    char stem[STEM_SIZE];
    job_name_stem(job->name, stem);
    return str_eq(pattern, job->name) || str_eq(pattern, stem) ||
           fnmatch(pattern, str_or(job->name, ""), 0) == 0;
}

static bool has_state(const char *state, const struct job *job)
{
    return state_parse(state) == job->state;
}

bool job_set_filter_takes(const struct job_filter *filter, const struct job *job)
{
    int64_t when = job->end > 0 ? job->end : job->start;
    enum job_phase phase = job_phase(job);
    if (filter->ended_only && (phase == PHASE_WAITING || phase == PHASE_RUNNING))
        return false;
    if ((job->end > 0 && job->end < filter->since) || (filter->until > 0 && when > filter->until))
        return false;
    return is_listed(filter->user, job->user) && is_listed(filter->account, job->account) &&
           is_listed(filter->partition, job->partition) && any_item(filter->states, has_state, job) &&
           any_item(filter->name, has_name, job) && any_item(filter->ids, has_id, job) &&
           (!filter->match || job_has_words(job, filter->match));
}

/* What was worked out for earlier jobs. The job store keeps its interned strings, so their addresses serve as
 * keys. */
struct memo {
    struct named {
        bool valid;
        const char *name, *user, *cluster, *work_dir;
        uint32_t name_group, script_group;
    } names[4096];
    const char *array_user, *array_cluster;
    uint32_t base, array_group;
    struct buf key;
};

static uint32_t find_group(const struct job_set *set, enum group_kind kind, const struct buf *key)
{
    return (uint32_t)(uintptr_t)map_get(&set->by_key[kind], key->data);
}

static void array_key(const struct job *job, struct buf *key)
{
    buf_truncate(key, 0);
    buf_printf(key, "%u\n%s\n%s", job->key.base, str_or(job->user, ""), str_or(job->cluster, ""));
}

/* A workflow's runs are grouped by the day on which they ended. */
static void day_key(const struct job *job, int64_t day, struct buf *key)
{
    job_name_key(job, MATCH_RUNS, key);
    buf_puts(key, format_count(day).text);
}

static uint32_t group_for(struct job_set *set, enum group_kind kind, const struct job *job,
                          const struct buf *key)
{
    uint32_t number = find_group(set, kind, key);
    struct groups *groups = &set->groups[kind];
    if (number || groups->len >= MAX_GROUPS)
        return number;
    struct group *group = xmalloc(sizeof *group);
    *group = (struct group){
        .kind = kind, .name = intern_share(job->name), .key = xstrdup(key->data), .base = job->key.base};
    group->first = group->last = group->example = NO_JOB;
    group->user = job->user;
    group->cpus = job->cpus;
    group->mem_bytes = job->mem_alloc_bytes;
    VEC_PUSH(groups, group);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map's values are only ever numbers */
    map_put(&set->by_key[kind], group->key, (void *)(uintptr_t)groups->len);
    return (uint32_t)groups->len;
}

static void find_name(struct job_set *set, const struct job *job, struct buf *key, struct named *out)
{
    char stem[STEM_SIZE];
    enum engine engine = job_name_stem(job->name, stem);
    *out = (struct named){job->key.kind != ID_HET, job->name, job->user, job->cluster, job->work_dir, 0, 0};
    job_name_key(job, MATCH_STEM, key);
    out->name_group = group_for(set, GROUP_NAME, job, key);
    if (out->name_group)
        set->groups[GROUP_NAME].at[out->name_group - 1]->engine = engine;
    if (engine && set->runs_since) {
        out->valid = false;
        day_key(job, job->end / DAY, key);
        out->script_group = group_for(set, GROUP_SCRIPT, job, key);
    } else if (!engine && job_name_key(job, MATCH_RUNS, key)) {
        out->script_group = group_for(set, GROUP_SCRIPT, job, key);
    }
}

static void find_groups(struct job_set *set, const struct job *job, struct memo *memo, uint32_t *groups)
{
    uint64_t hash = ((uintptr_t)job->name * 31 + (uintptr_t)job->user) * 0x9E3779B97F4A7C15U;
    struct named *named = &memo->names[(hash >> 40) % COUNT_OF(memo->names)];
    if (!named->valid || named->name != job->name || named->user != job->user ||
        named->cluster != job->cluster || named->work_dir != job->work_dir || job->key.kind == ID_HET)
        find_name(set, job, &memo->key, named);
    groups[GROUP_NAME] = named->name_group;
    groups[GROUP_SCRIPT] = named->script_group;
    if (job->key.kind != ID_TASK && job->key.kind != ID_RANGE)
        return;
    if (!memo->array_group || memo->base != job->key.base || memo->array_user != job->user ||
        memo->array_cluster != job->cluster) {
        array_key(job, &memo->key);
        memo->array_group = group_for(set, GROUP_ARRAY, job, &memo->key);
    }
    memo->base = job->key.base;
    memo->array_user = job->user;
    memo->array_cluster = job->cluster;
    groups[GROUP_ARRAY] = memo->array_group;
}

static void join(struct job_set *set, struct group *group, uint32_t index, const struct job_facts *facts)
{
    if (group->kind == GROUP_SCRIPT || !set->members[index].chosen)
        return;
    if (group->last == NO_JOB)
        group->first = index;
    else
        set->members[group->last].next[group->kind] = index;
    group->last = index;
    group_add(group, index, facts);
}

static bool is_recent(const struct job_set *set, const struct job *job, const struct member *member)
{
    uint32_t name = member->groups[GROUP_NAME];
    return job->end <= 0 || job->end >= set->runs_since ||
           (name && set->groups[GROUP_NAME].at[name - 1]->engine);
}

void job_set_build(struct job_set *set, struct job_store *store, const struct site *site,
                   const struct config *config, const struct job_choice *choice)
{
    struct job_choice wanted = choice ? *choice : (struct job_choice){0};
    *set = (struct job_set){.store = store, .site = site, .config = config, .runs_since = wanted.runs_since};
    set->members = xcalloc(store->len + 1, sizeof *set->members);
    job_set_find_work(set, &wanted);
    struct memo *memo = xcalloc(1, sizeof *memo);
    for (uint32_t i = 0; i < store->len; i++) {
        struct job_facts facts;
        struct peak_use peak = {0};
        job_set_facts(set, i, &facts);
        peak_use_add_run(&peak, &facts);

        struct member *member = &set->members[i];
        *member =
            (struct member){.next = {NO_JOB, NO_JOB},
                            .chosen = (!wanted.first_other || i < wanted.first_other) &&
                                      (!wanted.filter || job_set_filter_takes(wanted.filter, facts.job))};
        find_groups(set, facts.job, memo, member->groups);
        if (member->chosen) {
            set->chosen++;
            usage_totals_add(&set->totals, &facts);
        }
        for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++) {
            struct group *group = job_set_group(set, i, kind);
            if (group && (kind != GROUP_SCRIPT || is_recent(set, facts.job, member))) {
                peak_use_merge(&group->peak, &peak);
                join(set, group, i, &facts);
            }
        }
    }
    bool one_user = true;
    VEC_EACH (group, &set->groups[GROUP_NAME])
        one_user &= (*group)->user == set->groups[GROUP_NAME].at[0]->user;
    set->many_users = !one_user;
    buf_free(&memo->key);
    free(memo);
}

void job_set_free(struct job_set *set)
{
    for (size_t kind = 0; kind < GROUP_KINDS; kind++) {
        VEC_EACH (group, &set->groups[kind]) {
            intern_release((*group)->name);
            group_clear(*group);
            free((*group)->key);
            free(*group);
        }
        VEC_FREE(&set->groups[kind]);
        map_free(&set->by_key[kind]);
    }
    work_places_free(set->places, set->place_count);
    free(set->members);
    *set = (struct job_set){0};
}

struct group *job_set_group(const struct job_set *set, size_t index, enum group_kind kind)
{
    uint32_t number = set->members[index].groups[kind];
    return number ? set->groups[kind].at[number - 1] : NULL;
}

struct group *job_set_fold(const struct job_set *set, size_t index)
{
    struct group *name = job_set_group(set, index, GROUP_NAME);
    struct group *array = job_set_group(set, index, GROUP_ARRAY);
    if (array)
        return array->first != array->last ? array : NULL;
    return name && name->first != name->last && group_is_workflow(name, set->config) ? name : NULL;
}

void job_set_facts(const struct job_set *set, size_t index, struct job_facts *out)
{
    job_facts_of(job_set_view(set, index), set->site, set->config, out);
}

/* Its array or workflow, if the job is one of too many short ones there. */
static const struct group *short_group_of(const struct job_set *set, size_t index, const struct job *job)
{
    if (index >= set->store->len)
        return NULL;
    const struct group *group = job_set_group(set, index, GROUP_ARRAY);
    group = group ? group : job_set_group(set, index, GROUP_NAME);
    bool is_short = job->state == STATE_COMPLETED && (double)job->elapsed_s < set->config->findings_short_job;
    return is_short && group && group_has_short_jobs(group, set->config) ? group : NULL;
}

void job_set_assess(const struct job_set *set, size_t index, const struct job_facts *facts,
                    struct assessment *out)
{
    assess_explain(facts, out);
    const struct group *short_group = short_group_of(set, index, facts->job);
    if (short_group) {
        group_judge_length(short_group, set->config, &out->findings);
        findings_sort(&out->findings);
    }
}

void job_set_codes(const struct job_set *set, size_t index, const struct job_facts *facts, struct buf *out)
{

    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (facts->verdicts[rule])
            buf_join(out, " ", finding_kinds[rule].code);
    if (short_group_of(set, index, facts->job))
        buf_join(out, " ", finding_kinds[RULE_many_short_jobs].code);
}

/* A workflow's jobs of that day, and of the days before and after. */
static void cover_days_around(const struct job_set *set, const struct job *job, struct peak_use *peak)
{
    struct buf key = {0};
    for (int64_t day = job->end / DAY - 1; day <= job->end / DAY + 1; day++) {
        day_key(job, day, &key);
        uint32_t number = find_group(set, GROUP_SCRIPT, &key);
        if (number)
            peak_use_cover(peak, &set->groups[GROUP_SCRIPT].at[number - 1]->peak);
    }
    buf_free(&key);
}

void job_set_size(const struct job_set *set, size_t index, const struct job_facts *facts, struct sizing *out)
{
    const struct job *job = facts->job;
    const struct group *array = job_set_group(set, index, GROUP_ARRAY);
    const struct group *name = job_set_group(set, index, GROUP_NAME);
    const struct group *script = job_set_group(set, index, GROUP_SCRIPT);
    struct peak_use peak = {0};
    if (array)
        peak = array->peak;
    else
        peak_use_add_run(&peak, facts);
    if (script)
        peak_use_cover(&peak, &script->peak);
    if (name && name->engine && set->runs_since)
        cover_days_around(set, job, &peak);
    else if (name && name->engine)
        peak_use_cover(&peak, &name->peak);
    peak.runs_unseen = set->runs_missing;
    peak.unfinished += (!array && job->key.kind == ID_TASK) || !name ||
                       (!script && set->groups[GROUP_SCRIPT].len >= MAX_GROUPS);
    struct submission submission;
    submission_of(job, job->script, &submission);
    sizing_of(facts, &peak, &submission, set->site, out);
}

static int by_unused(const void *a, const void *b, void *resource)
{
    const struct group *one = *(struct group *const *)a;
    const struct group *other = *(struct group *const *)b;
    enum resource which = *(const enum resource *)resource;
    int order = COMPARE(fmax(spending_unused(&other->totals.spent[which]), -1),
                        fmax(spending_unused(&one->totals.spent[which]), -1));
    return order ? order : strcmp(one->key, other->key);
}

void job_set_rank_names(const struct job_set *set, enum resource resource, struct groups *out)
{
    *out = (struct groups){0};
    VEC_EACH (group, &set->groups[GROUP_NAME])
        if ((*group)->first != NO_JOB)
            VEC_PUSH(out, *group);
    if (out->len)
        qsort_r((void *)out->at, out->len, sizeof(void *), by_unused, &resource);
}

void job_set_rows_of(const struct job_set *set, struct job_set_rows *out)
{
    *out = (struct job_set_rows){.folded = true};
    for (uint32_t i = (uint32_t)set->store->len; i-- > 0;) {
        const struct group *group = set->members[i].chosen ? job_set_fold(set, i) : NULL;
        if (set->members[i].chosen && (!group || group->last == i))
            VEC_PUSH(out, i);
    }
}

void job_set_rows_of_group(const struct job_set *set, const struct group *group, struct job_set_rows *out)
{
    *out = (struct job_set_rows){0};
    for (uint32_t i = group->first; i != NO_JOB; i = set->members[i].next[group->kind])
        VEC_PUSH(out, i);
}

bool job_set_has_group_for(const struct job_set *set, const struct job *job, enum group_kind kind)
{
    struct buf key = {0};
    if (kind == GROUP_ARRAY)
        array_key(job, &key);
    else
        job_name_key(job, MATCH_STEM, &key);
    bool found = find_group(set, kind, &key);
    buf_free(&key);
    return found;
}
