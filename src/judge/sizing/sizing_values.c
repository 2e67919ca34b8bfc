/* The rounding and the spelling of advice. */
#include "judge/sizing/sizing.h"

#include <inttypes.h>
#include <stdio.h>

/* Slurm's own processes and the kernel's tables count against the limit too. */
#define MIN_SPARE_BYTES (24 * MIB)
#define MIN_BYTES (64 * MIB)

static int64_t round_up(double value, int64_t step)
{
    return (int64_t)ceil(fmin(value, 1e18) / (double)step) * step;
}

int64_t sizing_round_memory(double bytes)
{
    int64_t step = MIB;
    while (step < GIB && (double)step * 16 <= bytes)
        step *= 2;
    return round_up(bytes, bytes >= 4.0 * GIB ? GIB : step);
}

int64_t sizing_memory_for(const struct config *config, double bytes)
{
    double spare = fmax(bytes * config->advice_mem_margin / 100, MIN_SPARE_BYTES);
    return sizing_round_memory(fmax(bytes + spare, MIN_BYTES));
}

int64_t sizing_time_for(const struct config *config, double seconds)
{
    static const struct {
        int64_t below, step;
    } steps[] = {{10 * MINUTE, MINUTE}, {HOUR, 5 * MINUTE}, {6 * HOUR, 15 * MINUTE}, {UNLIMITED, HOUR}};
    seconds += fmax(seconds * config->advice_time_margin / 100, MINUTE);
    size_t i = 0;
    while (i + 1 < COUNT_OF(steps) && seconds >= (double)steps[i].below)
        i++;
    return round_up(seconds, steps[i].step);
}

int32_t sizing_cpus_for(double cores)
{
    /* A few threads that never rest show as nearly a whole number, and need no more than that. */
    double whole = ceil(cores - 0.05);
    return (int32_t)fmin(fmax(whole <= 4 ? whole : ceil(cores * 1.15), 1), INT32_MAX);
}

bool sizing_changes(const struct sizing *sizing)
{
    for (size_t i = 0; i < SIZED_COUNT; i++)
        if (sizing->values[i])
            return true;
    return false;
}

void sizing_options(const struct sizing *sizing, struct strings *options)
{
    for (enum sized_option i = 0; i < SIZED_COUNT; i++) {
        char option[80] = "--";
        if (!sizing->values[i])
            continue;
        stpcpy(stpcpy(stpcpy(option + 2, sized_option_names[i]), "="),
               sizing_value(i, sizing->values[i]).text);
        strings_add(options, option);
    }
}

const char *sizing_note_text(enum sizing_note note)
{
    static const char *const texts[] = {
#define X(name, code, text) text,
        SIZING_NOTES(X)
#undef X
    };
    return _(texts[note]);
}

const char *sizing_note_code(enum sizing_note note)
{
    static const char *const codes[] = {
#define X(name, code, text) code,
        SIZING_NOTES(X)
#undef X
    };
    return codes[note];
}

int64_t sizing_memory_after_kill(const struct config *config, int64_t had, int64_t seen)
{
    if (had <= 0 && seen <= 0)
        return 0;
    return MAX_OF(sizing_round_memory(2 * (double)(had > 0 ? had : seen)),
                  sizing_memory_for(config, (double)seen));
}
