#include "util/ranges.h"

#include "util/str.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ranges_add(struct buf *list, const char *number)
{
    const char *text = buf_str(list);
    size_t last = list->len;
    while (last && !strchr(",-", text[last - 1]))
        last--;
    char next[32];
    snprintf(next, sizeof next, "%0*llu", (int)(list->len - last), strtoull(text + last, NULL, 10) + 1);
    if (list->len && str_eq(number, next)) {
        if (last && text[last - 1] == '-')
            buf_truncate(list, last - 1);
        buf_printf(list, "-%s", number);
    } else if (!str_eq(number, text + last)) {
        buf_join(list, ",", number);
    }
}
