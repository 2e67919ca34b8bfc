#include "show/export/stacks_json.h"

#include <stdlib.h>

#include "util/str.h"

static void write_strings(struct json *json, const char *key, const struct strings *list)
{
    json_array(json, key);
    VEC_EACH (text, list)
        json_string(json, NULL, *text);
    json_end_array(json);
}

static void write_group(struct json *json, const struct stack_group *group)
{
    const struct stack *first = group->members.at[0];
    bool in_mpi = stack_mpi_call(first) != NULL;
    json_object(json, NULL);
    json_count(json, "count", (int64_t)group->members.len);
    json_array(json, "ranks");
    VEC_EACH (member, &group->members)
        if ((*member)->rank >= 0)
            json_count(json, NULL, (*member)->rank);
    json_end_array(json);
    write_strings(json, "nodes", &group->nodes);
    json_array(json, "pids");
    VEC_EACH (member, &group->members)
        json_count(json, NULL, (*member)->pid);
    json_end_array(json);
    json_string(json, "state", str_or(first->state, NULL));
    write_strings(json, "frames", &first->frames);
    json_string(json, "method", str_or(first->method, "proc"));
    json_string(json, "program", str_or(first->program, NULL));
    json_string(json, "system_call", in_mpi ? NULL : str_or(first->call, NULL));
    json_string(json, "file", in_mpi ? NULL : str_or(first->file, NULL));
    json_string(json, "wait_channel", in_mpi ? NULL : str_or(first->wait_channel, NULL));
    json_string(json, "where", group->where);
    json_end_object(json);
}

void stacks_json_keys(struct json *json, const char *id, const struct stack_look *look)
{
    char *summary = stack_groups_summary(&look->groups);
    json_string(json, "id", id);
    json_string(json, "summary", summary);
    free(summary);
    json_array(json, "groups");
    VEC_EACH (group, &look->groups)
        write_group(json, group);
    json_end_array(json);
    write_strings(json, "silent_nodes", &look->silent_nodes);
    write_strings(json, "notes", &look->notes);
}
