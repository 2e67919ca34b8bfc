/* Reads one node's usage of one step, as Slurm's jobacctinfo_pack writes it. It needs nothing of libslurm. */
#ifndef SJTOP_WIRE_JOBACCT_H
#define SJTOP_WIRE_JOBACCT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Slurm's protocol numbers, of 20.11 and 26.05. The layout of each release between them has been read. */
enum { JOBACCT_OLDEST = 36, JOBACCT_NEWEST = 45 };

/* Summed over the node's tasks, unless the name says otherwise. What was not gathered is UNKNOWN. */
struct jobacct {
    int64_t cpu_ms, least_task_cpu_ms, most_task_cpu_ms;
    int64_t mem_bytes, task_peak_bytes, task_peak_vm_bytes;
    int64_t read_bytes, write_bytes, gpu_util, gpu_mem_bytes;
};

/* False unless the bytes are exactly one record of that protocol. */
bool jobacct_decode(const unsigned char *bytes, size_t len, int protocol, struct jobacct *out);

#endif
