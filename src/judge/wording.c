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
