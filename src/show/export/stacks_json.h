/* `sjtop stacks --json`. */
#ifndef SJTOP_SHOW_EXPORT_STACKS_JSON_H
#define SJTOP_SHOW_EXPORT_STACKS_JSON_H

#include "monitor/stack_look.h"
#include "show/export/json.h"

void stacks_json_keys(struct json *json, const char *id, const struct stack_look *look);

#endif
