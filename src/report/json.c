#include "report/json.h"

#include "util/text.h"
#include "util/units.h"

#include <inttypes.h>

static void put_quoted(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*text) {
        if (*text >= ' ' && *text < 0x7F && *text != '"' && *text != '\\') {
            putc_unlocked(*text++, out);
            continue;
        }
        const char *start = text;
        uint32_t code = text_decode(&text);
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (char)code);
        else if (code < 0xA0 || code == TEXT_BAD_BYTE || (code >= 0x2028 && code <= 0x202E))
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fwrite_unlocked(start, 1, (size_t)(text - start), out);
    }
    putc_unlocked('"', out);
}

static void put_key(struct json *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    json->needs_comma = true;
    if (key) {
        put_quoted(json->out, key);
        putc_unlocked(':', json->out);
    }
}

static void put_word(struct json *json, const char *key, const char *word)
{
    put_key(json, key);
    while (*word) /* for so few bytes, quicker than fputs */
        putc_unlocked(*word++, json->out);
}

static void open_with(struct json *json, const char *key, const char *bracket)
{
    put_word(json, key, bracket);
    json->needs_comma = false;
    json->depth++;
}

static void close_with(struct json *json, char bracket)
{
    putc_unlocked(bracket, json->out);
    json->needs_comma = --json->depth > 0;
    if (!json->depth)
        putc_unlocked('\n', json->out);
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
    put_word(json, key, text ? "" : "null");
    if (text)
        put_quoted(json->out, text);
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
