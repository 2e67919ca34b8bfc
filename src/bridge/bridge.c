#include "bridge/bridge.h"

#include "util/units.h"
#include "util/vec.h"

#include <errno.h>
#include <stdio.h>

static const char *field_end;

void bridge_set_separator(const char *separator)
{
    field_end = separator;
}

void bridge_text(const char *text)
{
    fputs_unlocked(text ? text : "", stdout);
    fputs_unlocked(field_end, stdout);
}

void bridge_titles(const char *names)
{
    struct strings titles = {0};
    strings_split(&titles, names, " ");
    VEC_EACH (title, &titles)
        bridge_text(*title);
    strings_free(&titles);
}

void bridge_cell(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    bridge_text("");
}

void bridge_number(uint64_t number)
{
    char text[24] = "";
    char *at = text + sizeof text - 1;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    bridge_text(at);
}

void bridge_time(time_t when)
{
    if (when > 0)
        bridge_number((uint64_t)when);
    else
        bridge_text("N/A");
}

void bridge_clock(int64_t seconds)
{
    bridge_text(seconds ? format_clock(seconds).text : "0:00");
}

void bridge_minutes(uint32_t minutes)
{
    if (minutes == INFINITE || minutes == NO_VAL)
        bridge_text(minutes == INFINITE ? "UNLIMITED" : "NOT_SET");
    else
        bridge_clock(minutes * MINUTE);
}

void bridge_end_row(void)
{
    putchar_unlocked('\n');
}

int bridge_fail(void)
{
    fprintf(stderr, "sjtop-slurm: error: %s\n", slurm_strerror(errno));
    return EXIT_FAILURE;
}
