#include "util/quote.h"

#include "util/buf.h"

#include <stdbool.h>

char *quote_command(const struct strings *argv)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
    struct buf text = {0};
    VEC_EACH (word, argv) {
        bool quoted = !**word || (*word)[strspn(*word, plain)];
        buf_join(&text, " ", quoted ? "'" : "");
        for (const char *at = *word; *at; at++)
            *at == '\'' ? buf_puts(&text, "'\\''") : buf_putc(&text, *at);
        buf_puts(&text, quoted ? "'" : "");
    }
    return buf_take(&text);
}
