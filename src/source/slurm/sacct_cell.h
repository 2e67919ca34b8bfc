/* The forms that sacct's cells take, whole or cut with a '+'. Each reader takes NULL, gives UNKNOWN or NAN
 * for a cell without a value, and notes a cell that sacct cannot have written. */
#ifndef SJTOP_SOURCE_SLURM_SACCT_CELL_H
#define SJTOP_SOURCE_SLURM_SACCT_CELL_H

#include "source/slurm/sacct_row.h"

struct sacct_cells {
    const char *const *at;
    enum sacct_column bad; /* starts as SACCT_NO_COLUMN */
};

enum { SACCT_TRES_SIZE = 1024 };

int32_t cell_count(struct sacct_cells *cells, enum sacct_column column);
int64_t cell_size(struct sacct_cells *cells, enum sacct_column column);
double cell_clock(struct sacct_cells *cells, enum sacct_column column);
int64_t cell_time(struct sacct_cells *cells, enum sacct_column column);
int64_t cell_limit(struct sacct_cells *cells);
enum job_state cell_state(struct sacct_cells *cells);
void cell_exit(struct sacct_cells *cells, int16_t *code, int16_t *signal);
/* ReqMem for the whole job. */
int64_t cell_req_mem(struct sacct_cells *cells, int32_t cpus, int32_t nodes);
/* A list of resources, or NULL. One that was cut is copied to SPARE without its last item. */
const char *cell_tres(struct sacct_cells *cells, enum sacct_column column, char spare[SACCT_TRES_SIZE]);

#endif
