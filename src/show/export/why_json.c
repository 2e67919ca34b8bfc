#include "show/pages/why_page.h"
#include "util/str.h"

static void write_amount(struct json *json, const char *key, const struct job_limit *job_limit,
                         int64_t amount)
{
    bool in_bytes = job_limit->measure <= MEASURE_LEAST && str_eq(job_limit->limit->tres, "mem");
    json_count(json, key, amount > 0 && in_bytes ? amount * MIB : amount);
}

static void write_limit(struct json *json, const struct why *why)
{
    const struct job_limit *job_limit = &why->job_limit;
    if (!job_limit->limit) {
        json_null(json, "limit");
        return;
    }
    json_object(json, "limit");
    json_string(json, "name", job_limit->limit->key);
    json_string(json, "resource", job_limit->limit->tres);
    json_string(json, "owner", str_or(job_limit->holder->qos, job_limit->holder->account));
    json_string(json, "owner_kind", limit_owner_name(job_limit->owner));
    write_amount(json, "value", job_limit, job_limit->value);
    write_amount(json, "used", job_limit, job_limit->used);
    write_amount(json, "needed", job_limit, job_limit->needed);
    json_string(json, "freed_by", why->freer ? why->freer->id : NULL);
    json_count(json, "freed_at", why->freed_at);
    json_end_object(json);
}

static void write_priority(struct json *json, const struct why *why)
{
    json_object(json, "priority");
    json_count(json, "total", why->job->priority);
#define X(name, key, letter) json_number(json, key, why->factors ? why->factors->points[FACTOR_##name] : NAN);
    PRIORITY_FACTORS(X)
#undef X
    json_count(json, "place", why->place);
    json_count(json, "in_line", why->rivals);
    json_end_object(json);
    json_count(json, "start_estimate", why->start_estimate);
    json_array(json, "fairshare");
    VEC_EACH (share, &why->queue_info->shares) {
        json_object(json, NULL);
        json_string(json, "account", share->account);
        json_number(json, "factor", share->fairshare);
        json_end_object(json);
    }
    json_end_array(json);
    json_count(json, "half_life_s", why->half_life_s);
}

static void write_obstacles(struct json *json, const struct why *why)
{
    json_array(json, "dependencies");
    VEC_EACH (link, &why->chain) {
        json_object(json, NULL);
        json_string(json, "id", link->id);
        json_string(json, "type", link->type);
        json_count(json, "depth", link->depth);
        json_string(json, "state", link->job ? state_name(link->job->state) : NULL);
        json_bool(json, "failed", link->failed);
        json_count(json, "delay_s", link->delay_s);
        json_end_object(json);
    }
    json_end_array(json);
    if (!why->reservation) {
        json_null(json, "reservation");
        return;
    }
    json_object(json, "reservation");
    json_string(json, "name", why->reservation->name);
    json_count(json, "start", why->reservation->start);
    json_count(json, "end", why->reservation->end);
    json_count(json, "longest_time_s", why->longest_time_s);
    json_end_object(json);
}

void why_json(struct json *json, const struct why *why)
{
    json_string(json, "id", why->job->id);
    json_string(json, "state", state_name(why->job->state));
    json_string(json, "reason", job_phase(why->job) == PHASE_WAITING ? why->reason.name : NULL);
    json_string(json, "outlook", job_phase(why->job) == PHASE_WAITING ? outlook_name(why->outlook) : NULL);
    json_string(json, "explanation", buf_str(&why->explanation));
    write_limit(json, why);
    write_obstacles(json, why);
    write_priority(json, why);
    json_array(json, "suggestions");
    VEC_EACH (suggestion, &why->suggestions) {
        json_object(json, NULL);
        json_string(json, "code", suggestion->code);
        json_string(json, "message", suggestion->message);
        json_string(json, "command", suggestion->command);
        json_end_object(json);
    }
    json_end_array(json);
}
