#include "show/export/storage_json.h"

#include "util/units.h"

/* QUOTA is NULL for a directory that gave no answer. */
static void put_row(struct json *json, const char *path, const struct quota *quota)
{
    static const char *const levels[] = {"ok", "grace", "full"};
    json_object(json, NULL);
    json_string(json, "path", path);
    json_string(json, "scope", quota ? quota_scope_name(quota->scope) : NULL);
    json_string(json, "state", quota ? levels[quota_level(quota)] : NULL);
#define PUT(amount) \
    json_count(json, #amount "_used", quota ? quota->amount.used : UNKNOWN); \
    json_count(json, #amount "_limit", quota ? quota_limit(&quota->amount) : UNKNOWN); \
    json_count(json, #amount "_hard_limit", quota && quota->amount.hard > 0 ? quota->amount.hard : UNKNOWN)
    PUT(bytes);
    PUT(files);
#undef PUT
    json_end_object(json);
}

void storage_json(struct json *json, const struct storage *storage)
{
    struct storage_rows rows = {0};
    storage_list(storage, &rows);
    json_array(json, "storage");
    VEC_EACH (row, &rows)
        put_row(json, row->directory->path, row->quota);
    for (size_t i = 0; storage && i < storage->directories.len; i++)
        if (storage->directories.at[i].state == FACT_FAILED)
            put_row(json, storage->directories.at[i].path, NULL);
    json_end_array(json);
    VEC_FREE(&rows);
}
