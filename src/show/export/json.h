/* Writes JSON as it goes: valid UTF-8, with no raw control character, and null for all that is unknown.
 * KEY is one of sjtop's own and is not escaped; it is NULL for the outermost object and for the items of an
 * array. Closing the outermost ends the line. */
#ifndef SJTOP_SHOW_EXPORT_JSON_H
#define SJTOP_SHOW_EXPORT_JSON_H

#include "model/finding.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Jansson, which reads JSON, links functions of the same names. */
#define json_array sjtop_json_array
#define json_null sjtop_json_null
#define json_object sjtop_json_object
#define json_string sjtop_json_string

struct json {
    FILE *out;
    int depth;
    bool needs_comma;
    size_t len;
    char pending[8192];
};

/* Opens the outermost object, with its "schema". */
struct json json_begin(FILE *out);
void json_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_string(struct json *json, const char *key, const char *text); /* null for NULL */
void json_count(struct json *json, const char *key, int64_t count);     /* null if negative or UNLIMITED */
void json_number(struct json *json, const char *key, double number);  /* two decimals at most; null for NAN */
void json_precise(struct json *json, const char *key, double number); /* all its digits; null unless finite */
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
/* The "findings" array. */
void json_findings(struct json *json, const struct findings *findings);

#endif
