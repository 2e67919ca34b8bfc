/* The quotas in JSON. */
#ifndef SJTOP_SHOW_EXPORT_STORAGE_JSON_H
#define SJTOP_SHOW_EXPORT_STORAGE_JSON_H

#include "model/storage.h"
#include "show/export/json.h"

/* The "storage" array, which is empty for NULL. */
void storage_json(struct json *json, const struct storage *storage);

#endif
