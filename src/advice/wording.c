#include "advice/wording.h"

#include "util/buf.h"

void finding_say(struct finding *finding, const char *format, ...)
{
    struct buf message = {0};
    if (finding->message) {
        buf_puts(&message, finding->message);
        buf_putc(&message, ' ');
    }
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    free(finding->message);
    finding->message = buf_take(&message);
}
