#include "source/recording/slice.h"

#include "util/units.h"

void layout_clear(struct layout *layout)
{
    layout->node = layout->cpus = layout->pinned = layout->mem_limit_bytes = UNKNOWN;
    layout->name[0] = '\0';
    layout->cores.len = layout->gpus.len = 0;
}

void slice_clear(struct slice *slice)
{
    slice->node = slice->start_ms = slice->span_ms = slice->core_mem_span_ms = UNKNOWN;
    for (int i = 0; i < FIGURE_COUNT; i++)
        slice->figures[i] = (struct measure){UNKNOWN, UNKNOWN};
    slice->cores.len = slice->gpus.len = slice->core_mem_mib.len = 0;
}

void layout_free(struct layout *layout)
{
    VEC_FREE(&layout->cores);
    VEC_FREE(&layout->gpus);
}

void slice_free(struct slice *slice)
{
    VEC_FREE(&slice->cores);
    VEC_FREE(&slice->gpus);
    VEC_FREE(&slice->core_mem_mib);
}
