#include "source/slurm/sacct_cell.h"

#include "util/str.h"
#include "util/units.h"

#include <stdio.h>

static const char digits[] = "0123456789";

static bool is_blank(const char *text)
{
    return !text || !*text;
}

/* Called for a cell that gave no value. */
static void note_unread(struct sacct_cells *cells, enum sacct_column column)
{
    static const char no_value[] = "Unknown None N/A INVALID Partition_Limit UNLIMITED NaN nan - (null)";
    const char *text = cells->at[column];
    bool overflowed = strspn(text, digits) > 9 || (*text == '-' && strspn(text + 1, digits)) ||
                      (strspn(text, digits) && (str_ends(text, "E") || str_ends(text, "P"))) ||
                      str_ends(text, "?");
    if (!overflowed && !str_ends(text, "+") && !str_listed(no_value, text) && cells->bad == SACCT_NO_COLUMN)
        cells->bad = column;
}

int32_t cell_count(struct sacct_cells *cells, enum sacct_column column)
{
    const char *text = cells->at[column];
    if (is_blank(text))
        return UNKNOWN;
    int64_t count = parse_count(text);
    if (count == UNKNOWN) /* without --noconvert, 2048 is "2K" */
        count = parse_size(text, 1);
    if (count == UNKNOWN && !(column == SACCT_NODE_COUNT && strchr(text, '-')))
        note_unread(cells, column);
    return count < INT32_MAX ? (int32_t)count : UNKNOWN;
}

int64_t cell_size(struct sacct_cells *cells, enum sacct_column column)
{
    const char *text = cells->at[column];
    if (is_blank(text))
        return UNKNOWN;
    int64_t bytes = parse_size(text, 1);
    if (bytes == UNKNOWN)
        note_unread(cells, column);
    /* A counter that overflowed must stay one, so that it is told from a missing figure. */
    bool overflowed = bytes == UNKNOWN && column == SACCT_MAX_RSS && strspn(text, digits) &&
                      strchr("KPE", text[strlen(text) - 1]);
    return overflowed && cells->bad != column ? INT64_MAX - 1 : bytes;
}

/* "11-02:46:+" has lost only its seconds, which are nothing beside its days. */
static double parse_cut_clock(const char *text)
{
    static const char zeros[] = "-00:00:00";
    const char *dash = strchr(text, '-');
    if (!dash || !str_ends(text, "+") || strlen(text) > 20)
        return NAN;
    size_t kept = strlen(dash) - 1;
    if (kept < strlen("-00:0") || kept >= sizeof zeros)
        return NAN;
    char whole[40];
    snprintf(whole, sizeof whole, "%.*s%s", (int)strlen(text) - 1, text, zeros + kept);
    return parse_clock(whole);
}

double cell_clock(struct sacct_cells *cells, enum sacct_column column)
{
    const char *text = cells->at[column];
    if (is_blank(text))
        return NAN;
    double seconds = parse_clock(text);
    if (isnan(seconds))
        seconds = parse_cut_clock(text);
    if (isnan(seconds))
        note_unread(cells, column);
    return seconds;
}

static int two_digits(const char *text)
{
    bool fits = text[0] >= '0' && text[0] <= '9' && text[1] >= '0' && text[1] <= '9';
    return fits ? (text[0] - '0') * 10 + (text[1] - '0') : UNKNOWN;
}

/* mktime costs more than all the rest of a row, so it is asked once for each hour. */
static int64_t parse_stamp(const char *text)
{
    enum {
        HOUR_LEN = sizeof "2025-06-16T03" - 1,
        STAMP_LEN = sizeof "2025-06-16T03:34:28" - 1,
        SLOTS = 16384
    };
    static struct known_hour {
        char text[HOUR_LEN];
        int64_t epoch;
    } known[SLOTS];
    if (strlen(text) != STAMP_LEN || text[HOUR_LEN] != ':' || text[HOUR_LEN + 3] != ':')
        return parse_time(text);
    int minute = two_digits(text + HOUR_LEN + 1);
    int second = two_digits(text + HOUR_LEN + 4);
    if (minute == UNKNOWN || second == UNKNOWN)
        return UNKNOWN;
    int day = (two_digits(text + 2) * 12 + two_digits(text + 5)) * 31 + two_digits(text + 8);
    struct known_hour *hour = &known[(unsigned)(day * 24 + two_digits(text + 11)) % SLOTS];
    if (memcmp(hour->text, text, HOUR_LEN) != 0) {
        char sharp[STAMP_LEN + 1];
        snprintf(sharp, sizeof sharp, "%.*s:00:00", HOUR_LEN, text);
        memcpy(hour->text, text, HOUR_LEN);
        hour->epoch = parse_time(sharp);
    }
    return hour->epoch == UNKNOWN ? UNKNOWN : hour->epoch + minute * MINUTE + second;
}

/* SLURM_TIME_FORMAT and spreadsheets write times in any form, so none is wrong. */
int64_t cell_time(struct sacct_cells *cells, enum sacct_column column)
{
    const char *text = cells->at[column];
    return is_blank(text) ? UNKNOWN : parse_stamp(text);
}

int64_t cell_limit(struct sacct_cells *cells)
{
    const char *text = is_blank(cells->at[SACCT_LIMIT]) ? cells->at[SACCT_LIMIT_RAW] : cells->at[SACCT_LIMIT];
    if (text && *text > '9' && parse_limit(text) == UNLIMITED)
        return UNLIMITED;
    int32_t minutes = cell_count(cells, SACCT_LIMIT_RAW);
    double seconds = minutes > 0 ? (double)(minutes * MINUTE) : cell_clock(cells, SACCT_LIMIT);
    return seconds > 0 ? (int64_t)seconds : UNKNOWN;
}

enum job_state cell_state(struct sacct_cells *cells)
{
    const char *text = cells->at[SACCT_STATE];
    if (is_blank(text))
        return STATE_UNKNOWN;
    enum job_state state = state_parse(text);
    /* A word in capitals may be a state of a later release. */
    if (state == STATE_UNKNOWN && text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_,")])
        note_unread(cells, SACCT_STATE);
    return state;
}

void cell_exit(struct sacct_cells *cells, int16_t *code, int16_t *signal)
{
    const char *text = cells->at[SACCT_EXIT];
    int numbers[2] = {0, 0};
    for (size_t i = 0; i < 2; i++) {
        const char *first = text;
        for (; text && *text >= '0' && *text <= '9' && numbers[i] < 1000; text++)
            numbers[i] = numbers[i] * 10 + (*text - '0');
        /* Spreadsheets take "0:15" for a time: "00:15:00" still holds it, and "0.0104" is left unknown. */
        if (text == first || (*text != ':' && (*text || i == 0)))
            return;
        text += *text == ':';
    }
    *code = (int16_t)numbers[0];
    *signal = (int16_t)numbers[1];
}

int64_t cell_req_mem(struct sacct_cells *cells, int32_t cpus, int32_t nodes)
{
    const char *text = cells->at[SACCT_REQ_MEM];
    if (is_blank(text))
        return UNKNOWN;
    char amount[32];
    str_copy(amount, sizeof amount, text);
    char *last = amount + strlen(amount) - 1;
    int32_t times = 1;
    if (*last == 'c' || *last == 'n') {
        times = *last == 'c' ? cpus : MAX_OF(nodes, 1);
        *last = '\0';
    }
    int64_t bytes = parse_size(amount, MIB);
    if (bytes == UNKNOWN)
        note_unread(cells, SACCT_REQ_MEM);
    bytes = bytes > 0 && times > 0 && bytes < INT64_MAX / times ? bytes * times : UNKNOWN;
    return bytes > MAX_OF(nodes, 1) * MIB ? bytes : UNKNOWN; /* see job_set_tres */
}

const char *cell_tres(struct sacct_cells *cells, enum sacct_column column, char spare[SACCT_TRES_SIZE])
{
    const char *text = cells->at[column];
    if (is_blank(text))
        return NULL;
    if (text[strlen(text) - 1] != '+') {
        if (strchr(text, '='))
            return text;
        note_unread(cells, column);
        return NULL;
    }
    str_copy(spare, SACCT_TRES_SIZE, text);
    char *comma = strrchr(spare, ',');
    if (comma)
        *comma = '\0';
    return comma ? spare : NULL;
}
