/* A failure's cause as JSON. */
#ifndef SJTOP_SHOW_EXPORT_CAUSE_JSON_H
#define SJTOP_SHOW_EXPORT_CAUSE_JSON_H

#include "model/cause.h"
#include "show/export/json.h"

/* The "cause" key, which is null for NULL. */
void cause_json(struct json *json, const struct cause *cause);

#endif
