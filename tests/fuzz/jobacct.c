/* The decoder of a node's usage record, for each layout. */
#include "wire/jobacct.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jobacct usage;
    for (int protocol = JOBACCT_OLDEST; protocol <= JOBACCT_OLDEST + 1; protocol++)
        if (jobacct_decode(data, size, protocol, &usage) && (usage.cpu_ms < -1 || usage.mem_bytes < -1))
            __builtin_trap();
    return 0;
}
