#include "show/export/json.h"

#include "util/text.h"
#include "util/units.h"

#include <inttypes.h>

/* Its own buffer, since stdio's calls would take a fifth of the time of a report on a million rows. */
static void flush(struct json *json)
{
    fwrite(json->pending, 1, json->len, json->out);
    json->len = 0;
}

static inline void put(struct json *json, const char *bytes, size_t len)
{
    if (len > sizeof json->pending - json->len)
        flush(json);
    if (len > sizeof json->pending) {
        fwrite(bytes, 1, len, json->out);
        return;
    }
    memcpy(json->pending + json->len, bytes, len);
    json->len += len;
}

static void put_quoted(struct json *json, const char *text)
{
    put(json, "\"", 1);
    while (*text) {
        const char *start = text;
        while (*text >= ' ' && *text < 0x7F && *text != '"' && *text != '\\')
            text++;
        put(json, start, (size_t)(text - start));
        if (!*text)
            break;
        start = text;
        uint32_t code = text_decode(&text);
        char escape[8];
        if (code == '"' || code == '\\')
            put(json, (char[]){'\\', *start}, 2);
        else if (text_is_hidden(code))
            put(json, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04" PRIx32, code));
        else
            put(json, start, (size_t)(text - start));
    }
    put(json, "\"", 1);
}

static void put_key(struct json *json, const char *key)
{
    if (json->needs_comma)
        put(json, ",", 1);
    json->needs_comma = true;
    if (key) {
        put(json, "\"", 1);
        put(json, key, strlen(key));
        put(json, "\":", 2);
    }
}

static void put_word(struct json *json, const char *key, const char *word)
{
    put_key(json, key);
    put(json, word, strlen(word));
}

static void open_with(struct json *json, const char *key, const char *bracket)
{
    put_word(json, key, bracket);
    json->needs_comma = false;
    json->depth++;
}

static void close_with(struct json *json, char bracket)
{
    put(json, &bracket, 1);
    json->needs_comma = --json->depth > 0;
    if (!json->depth) {
        put(json, "\n", 1);
        flush(json);
    }
}

struct json json_begin(FILE *out)
{
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", 1);
    return json;
}

void json_object(struct json *json, const char *key)
{
    open_with(json, key, "{");
}

void json_end_object(struct json *json)
{
    close_with(json, '}');
}

void json_array(struct json *json, const char *key)
{
    open_with(json, key, "[");
}

void json_end_array(struct json *json)
{
    close_with(json, ']');
}

void json_null(struct json *json, const char *key)
{
    put_word(json, key, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
    put_word(json, key, value ? "true" : "false");
}

void json_string(struct json *json, const char *key, const char *text)
{
    put_key(json, key);
    if (text)
        put_quoted(json, text);
    else
        put(json, "null", 4);
}

/* Not printf, which would take most of the time of a report on a million rows. Returns where the digits
 * start. */
static char *digits_before(char *end, uint64_t value)
{
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

void json_count(struct json *json, const char *key, int64_t count)
{
    char text[24] = "";
    put_word(json, key,
             count < 0 || count == UNLIMITED ? "null"
                                             : digits_before(text + sizeof text - 1, (uint64_t)count));
}

void json_number(struct json *json, const char *key, double number)
{
    if (!(fabs(number) < 1e16)) {
        json_null(json, key);
        return;
    }
    uint64_t hundredths = (uint64_t)llround(fabs(number) * 100);
    char text[32] = "";
    char *at = text + sizeof text - 1;
    if (hundredths % 10)
        at = digits_before(at, hundredths % 10);
    if (hundredths % 100) {
        at = digits_before(at, hundredths / 10 % 10);
        *--at = '.';
    }
    at = digits_before(at, hundredths / 100);
    if (number < 0 && hundredths)
        *--at = '-';
    put_word(json, key, at);
}

void json_precise(struct json *json, const char *key, double number)
{
    char text[32] = "null";
    if (fabs(number) < 1e308)
        snprintf(text, sizeof text, "%.15g", number);
    put_word(json, key, text);
}

void json_findings(struct json *json, const struct findings *findings)
{
    json_array(json, "findings");
    VEC_EACH (finding, findings) {
        json_object(json, NULL);
        json_string(json, "code", finding->code);
        json_string(json, "severity", severity_name(finding->severity));
        if (finding->line)
            json_count(json, "line", finding->line);
        json_string(json, "message", finding->message);
        json_end_object(json);
    }
    json_end_array(json);
}
