#include "judge/wording.h"

#include <stdio.h>

void finding_say(struct finding *finding, const char *format, ...)
{
    char sentence[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(sentence, sizeof sentence, format, args);
    va_end(args);
    size_t start = finding->message ? strlen(finding->message) + 1 : 0;
    size_t size = strlen(sentence) + 1;
    finding->message = xrealloc(finding->message, start + size, 1);
    if (start)
        finding->message[start - 1] = ' ';
    memcpy(finding->message + start, sentence, size);
}

struct label format_span_rough(int64_t seconds)
{
    int64_t step = seconds < 2 * MINUTE ? 5
                   : seconds < HOUR     ? MINUTE
                   : seconds < 6 * HOUR ? 10 * MINUTE
                                        : HOUR;
    return format_span(MAX_OF((seconds + step / 2) / step, 1) * step);
}
