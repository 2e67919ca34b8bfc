/* A line of a log, from raw bytes to the page, where no control character may arrive. */
#include "show/draw/log_text.h"
#include "util/text.h"

#include <locale.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!text_is_utf8())
        setlocale(LC_CTYPE, "C.UTF-8");
    const char *raw = (const char *)data;
    struct log_line line = {0};
    struct page page;
    log_line_last_state(&raw, &size);
    log_line_parse(&line, raw, size, &(struct log_pen){.colour = LOG_NO_COLOUR});
    page_init(&page, 20, 50, false);
    log_text_draw(&page, &line, &(struct log_look){.wrap = true, .needle = "ab"}, 0);
    page_wrap(&page, STYLE_PLAIN, line.text);
    for (const char *at = buf_str(&page.text); *at;) {
        uint32_t code = text_decode(&at);
        if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == TEXT_BAD_BYTE)
            __builtin_trap();
    }
    page_free(&page);
    log_line_clear(&line);
    return 0;
}
