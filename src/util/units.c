#include "util/units.h"

#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"
#include <stdlib.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const double largest_value = 9e18;

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Not strtod, which also takes signs, exponents, hexadecimal and "nan", and is slow on a million rows. */
static double take_decimal(const char **text)
{
    const char *at = *text;
    if (!is_digit(*at))
        return NAN;
    double value = 0;
    double scale = 1;
    for (; is_digit(*at); at++)
        value = value * 10 + (*at - '0');
    if (*at == '.' && is_digit(at[1])) {
        for (at++; is_digit(*at); at++) {
            value = value * 10 + (*at - '0');
            scale *= 10;
        }
    }
    *text = at;
    return value / scale;
}

int64_t parse_count(const char *text)
{
    if (str_empty(text))
        return UNKNOWN;
    int64_t count = 0;
    for (; *text; text++) {
        if (!is_digit(*text) || count > (INT64_MAX - 9) / 10)
            return UNKNOWN;
        count = count * 10 + (*text - '0');
    }
    return count;
}

int64_t parse_size(const char *text, int64_t bare_unit)
{
    static const char prefixes[] = "bkmgtp";
    if (!text)
        return UNKNOWN;
    double value = take_decimal(&text);
    text += *text == ' ';
    int64_t unit = bare_unit;
    if (*text) {
        const char *prefix = strchr(prefixes, *text++ | ' ');
        if (!prefix || (*text && strcasecmp(text, "B") != 0 && strcasecmp(text, "iB") != 0))
            return UNKNOWN;
        unit = (int64_t)1 << (10 * (prefix - prefixes));
    }
    value *= (double)unit;
    return value < largest_value ? (int64_t)llround(value) : UNKNOWN;
}

double parse_clock(const char *text)
{
    if (!text)
        return NAN;
    double days = 0;
    double seconds = take_decimal(&text);
    bool has_days = *text == '-';
    if (has_days) {
        text++;
        days = seconds;
        seconds = take_decimal(&text);
    }
    int colons = 0;
    for (; *text == ':'; colons++) {
        text++;
        seconds = seconds * 60 + take_decimal(&text);
    }
    seconds += days * DAY;
    return !*text && (colons == 2 || (colons == 1 && !has_days)) && seconds < largest_value ? seconds : NAN;
}

int64_t parse_limit(const char *text)
{
    if (text && (strcasecmp(text, "UNLIMITED") == 0 || strcasecmp(text, "INFINITE") == 0))
        return UNLIMITED;
    double seconds = parse_clock(text);
    return isnan(seconds) ? UNKNOWN : (int64_t)seconds;
}

double parse_span(const char *text)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"ms", 0.001},
                 {"s sec secs second seconds", 1},
                 {"m min mins minute minutes", MINUTE},
                 {"h hr hrs hour hours", HOUR},
                 {"d day days", DAY},
                 {"w week weeks", 7 * DAY}};
    if (str_empty(text))
        return NAN;
    double total = 0;
    while (*text) {
        double value = take_decimal(&text);
        text += strspn(text, " ");
        char name[12] = "";
        for (size_t len = 0; len < sizeof name - 1 && (*text | ' ') >= 'a' && (*text | ' ') <= 'z'; len++)
            name[len] = (char)(*text++ | ' ');
        size_t unit = 0;
        while (unit < COUNT_OF(units) && !str_listed(units[unit].names, name))
            unit++;
        if (unit == COUNT_OF(units) || isnan(value))
            return NAN;
        total += value * units[unit].seconds;
        text += strspn(text, " ");
    }
    return total < 1e12 ? total : NAN;
}

static int64_t parse_date(const char *text)
{
    static const char *const forms[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M",
                                        "%Y-%m-%d %H:%M", "%Y-%m-%d"};
    if (!text || strspn(text, "0123456789") != 4)
        return UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm date = {.tm_isdst = -1};
        const char *rest = strptime(text, forms[i], &date);
        if (rest && !*rest) {
            int day = date.tm_mday;
            time_t epoch = mktime(&date);
            return epoch >= 0 && date.tm_mday == day ? epoch : UNKNOWN; /* mktime accepts 30 February */
        }
    }
    return UNKNOWN;
}

int64_t parse_time(const char *text)
{
    int64_t epoch = parse_count(text);
    if (epoch == UNKNOWN)
        return parse_date(text);
    return epoch > 0 && epoch < 1000 * (365 * DAY) ? epoch : UNKNOWN;
}

/* now-1day, now+2hours, now-90: a bare number counts seconds, as it does for sacct. */
static int64_t parse_from_now(const char *text, int64_t now)
{
    if (*text != '-' && *text != '+')
        return *text ? UNKNOWN : now;
    double span = parse_count(text + 1) >= 0 ? (double)parse_count(text + 1) : parse_span(text + 1);
    return span < 1e12 ? MAX_OF(now + (int64_t)(*text == '-' ? -span : span), 1) : UNKNOWN;
}

/* Slurm's names for days and hours, a time of today, or MM/DD[/YY]. */
static int64_t parse_near_date(const char *text, int64_t now)
{
    static const struct {
        const char *form;
        int days, hour;
    } forms[] = {{"today", 0, 0},    {"yesterday", -1, 0}, {"tomorrow", 1, 0},
                 {"midnight", 0, 0}, {"noon", 0, 12},      {"%H:%M:%S", 0, 0},
                 {"%H:%M", 0, 0},    {"%m/%d/%y", 0, 0},   {"%m/%d", 0, 0}};
    time_t moment = (time_t)now;
    struct tm today;
    for (size_t i = 0; i < COUNT_OF(forms) && localtime_r(&moment, &today); i++) {
        struct tm date = {.tm_year = today.tm_year,
                          .tm_mon = today.tm_mon,
                          .tm_mday = today.tm_mday + forms[i].days,
                          .tm_hour = forms[i].hour,
                          .tm_isdst = -1};
        const char *rest =
            strcasecmp(text, forms[i].form) == 0 && *text != '%' ? "" : strptime(text, forms[i].form, &date);
        if (rest && !*rest) {
            int day = date.tm_mday;
            time_t epoch = mktime(&date);
            return epoch > 0 && (forms[i].days || date.tm_mday == day) ? epoch : UNKNOWN;
        }
    }
    return UNKNOWN;
}

int64_t parse_when(const char *text, int64_t now)
{
    double span = parse_span(text);
    if (!text || !isnan(span))
        return text ? MAX_OF(now - (int64_t)span, 1) : UNKNOWN;
    if (strncasecmp(text, "now", 3) == 0)
        return parse_from_now(text + 3, now);
    int64_t date = parse_date(text);
    return date != UNKNOWN ? date : parse_near_date(text, now);
}

double percent_of(double part, double whole)
{
    return part >= 0 && whole > 0 && whole < largest_value ? 100 * part / whole : NAN;
}

PRINTF_LIKE(1, 2) static struct label label_of(const char *format, ...)
{
    struct label label;
    va_list args;
    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

static struct label no_figure(int64_t value)
{
    return label_of("%s", value == UNLIMITED ? _("unlimited") : "-");
}

struct label format_count(int64_t count)
{
    return count < 0 || count == UNLIMITED ? no_figure(count) : label_of("%" PRId64, count);
}

struct label format_pct(double pct)
{
    /* An integer is printed several times faster than a double, and llrint rounds as printf would. */
    return fabs(pct) < largest_value ? label_of("%lld%%", llrint(pct)) : no_figure(UNKNOWN);
}

static struct label size_with(int64_t bytes, const char *gap, const char *tail)
{
    if (bytes < 0 || bytes == UNLIMITED)
        return no_figure(bytes);
    if (bytes < KIB)
        return label_of("%" PRId64 "%sB", bytes, gap);
    const char *prefix = "KMGTPE";
    double value = (double)bytes / KIB;
    for (; value >= 1023.5; prefix++)
        value /= KIB;
    bool whole = value >= 99.95 || llround(value * 10) % 10 == 0;
    return label_of("%.*f%s%c%s", whole ? 0 : 1, value, gap, *prefix, tail);
}

struct label format_size(int64_t bytes)
{
    return size_with(bytes, " ", "iB");
}

struct label format_size_short(int64_t bytes)
{
    return size_with(bytes, "", "");
}

struct label format_clock(int64_t seconds)
{
    if (seconds < 0 || seconds == UNLIMITED)
        return no_figure(seconds);
    struct label clock = label_of("%02d:%02d:%02d", (int)(seconds % DAY / HOUR),
                                  (int)(seconds % HOUR / MINUTE), (int)(seconds % MINUTE));
    return seconds < DAY ? clock : label_of("%" PRId64 "-%.8s", seconds / DAY, clock.text);
}

struct label format_span(int64_t seconds)
{
    static const struct {
        int64_t size;
        char name;
    } units[] = {{DAY, 'd'}, {HOUR, 'h'}, {MINUTE, 'm'}, {1, 's'}};
    if (seconds < 0 || seconds == UNLIMITED)
        return no_figure(seconds);
    for (size_t i = 0; i + 1 < COUNT_OF(units); i++) {
        int64_t large = seconds / units[i].size;
        int64_t small = seconds % units[i].size / units[i + 1].size;
        if (large && small)
            return label_of("%" PRId64 "%c%02" PRId64 "%c", large, units[i].name, small, units[i + 1].name);
        if (large)
            return label_of("%" PRId64 "%c", large, units[i].name);
    }
    return label_of("%" PRId64 "s", seconds);
}

struct label format_time(int64_t epoch)
{
    struct label label;
    struct tm date;
    time_t when = (time_t)epoch;
    if (epoch <= 0 || !localtime_r(&when, &date) || !strftime(label.text, sizeof label.text, "%F %T", &date))
        return no_figure(UNKNOWN);
    return label;
}

struct label format_time_near(int64_t epoch, int64_t now)
{
    enum { DATE_LEN = sizeof "2025-06-17 " - 1 };
    struct label full = format_time(epoch);
    if (strncmp(full.text, format_time(now).text, DATE_LEN) == 0 && strlen(full.text) > DATE_LEN)
        return label_of("%.5s", full.text + DATE_LEN);
    return label_of("%.16s", full.text);
}

struct label format_time_soon(int64_t epoch, int64_t now)
{
    static const char *const days[] = {N_("Sun"), N_("Mon"), N_("Tue"), N_("Wed"),
                                       N_("Thu"), N_("Fri"), N_("Sat")};
    struct label near = format_time_near(epoch, now);
    struct tm parts;
    if (!strchr(near.text, ' ') || !localtime_r(&(time_t){(time_t)epoch}, &parts))
        return near;
    return llabs(epoch - now) < 6 * DAY ? label_of("%s%s", _(days[parts.tm_wday]), strchr(near.text, ' '))
                                        : label_of("%.10s", near.text);
}

struct label format_hours(double seconds)
{
    struct label label = {"-"};
    double hours = seconds / HOUR;
    if (fabs(hours) < 1e20)
        snprintf(label.text, sizeof label.text, "%.*f", hours == 0 || hours >= 99.95 ? 0 : 1 + (hours < 1),
                 hours);
    return label;
}
