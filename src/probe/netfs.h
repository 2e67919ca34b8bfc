/* The node's traffic to NFS and Lustre. Their clients do not count it by process. */
#ifndef SJTOP_PROBE_NETFS_H
#define SJTOP_PROBE_NETFS_H

#include <stdint.h>

/* Bytes since they were mounted; UNKNOWN where there is no such mount that a user may read. */
struct netfs {
    int64_t read, written;
};

struct netfs netfs_read(void);

#endif
