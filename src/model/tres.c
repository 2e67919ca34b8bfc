#include "model/tres.h"

#include "util/str.h"
#include "util/units.h"

#include <string.h>

static const char *copy_until(char *into, size_t size, const char *text, const char *stops)
{
    size_t len = strcspn(text, stops);
    str_copy(into, MIN_OF(size, len + 1), text);
    return text + len;
}

bool tres_next(const char **list, struct tres_item *item)
{
    if (str_empty(*list))
        return false;
    const char *at = copy_until(item->name, sizeof item->name, *list, "=,");
    at = copy_until(item->value, sizeof item->value, at + (*at == '='), ",");
    *list = at + (*at == ',');
    return true;
}

static const char *value_of(const char *list, const char *name, struct tres_item *item)
{
    size_t len = strlen(name);
    while (list) {
        if (*list == *name && strncmp(list, name, len) == 0 && list[len] == '=') {
            copy_until(item->value, sizeof item->value, list + len + 1, ",");
            return item->value;
        }
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    return NULL;
}

int64_t tres_count(const char *list, const char *name)
{
    return tres_size(list, name, 1); /* without --noconvert, 2048 CPUs are "2K" */
}

int64_t tres_size(const char *list, const char *name, int64_t bare_unit)
{
    struct tres_item item;
    return parse_size(value_of(list, name, &item), bare_unit);
}

double tres_clock(const char *list, const char *name)
{
    struct tres_item item;
    return parse_clock(value_of(list, name, &item));
}

int64_t tres_gpus(const char *list)
{
    if (str_empty(list))
        return UNKNOWN;
    list = strstr(list, "gres/gpu");
    int64_t untyped = tres_count(list, "gres/gpu");
    if (untyped != UNKNOWN)
        return untyped;
    int64_t sum = 0;
    for (struct tres_item item; tres_next(&list, &item);) {
        int64_t count = str_starts(item.name, "gres/gpu:") ? parse_count(item.value) : 0;
        sum += count > 0 && count < INT32_MAX ? count : 0;
    }
    return sum;
}

void tres_pick(const char *list, const struct tres_wanted *wanted, size_t count)
{
    while (list && *list) {
        const char *value = list;
        while (*value && *value != '=' && *value != ',')
            value++;
        size_t name_len = (size_t)(value - list);
        const char *end = value += *value == '=';
        while (*end && *end != ',')
            end++;
        for (size_t i = 0; i < count; i++) {
            if (wanted[i].len != name_len || *wanted[i].name != *list ||
                memcmp(wanted[i].name, list, name_len) != 0)
                continue;
            size_t len = end - value < TRES_VALUE_SIZE ? (size_t)(end - value) : 0;
            memcpy(wanted[i].value, value, len);
            wanted[i].value[len] = '\0';
        }
        list = end + (*end == ',');
    }
}
