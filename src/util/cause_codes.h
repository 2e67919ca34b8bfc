/* The codes of the causes of failure, which JSON and the config use: public interface. */
#ifndef SJTOP_UTIL_CAUSE_CODES_H
#define SJTOP_UTIL_CAUSE_CODES_H

#define CAUSE_CODES(X) \
    X(OUT_OF_MEMORY, "out-of-memory") \
    X(GPU_OUT_OF_MEMORY, "gpu-out-of-memory") \
    X(HEAP_LIMIT, "heap-limit") \
    X(TIME_LIMIT, "time-limit") \
    X(CANCELLED, "cancelled") \
    X(PREEMPTED, "preempted") \
    X(HARDWARE_FAULT, "hardware-fault") \
    X(DISK_FULL, "disk-full") \
    X(PERMISSION, "permission") \
    X(FILE_MISSING, "file-missing") \
    X(COMMAND_MISSING, "command-missing") \
    X(LIBRARY_MISSING, "library-missing") \
    X(PACKAGE_MISSING, "package-missing") \
    X(MODULE_ERROR, "module-error") \
    X(CONDA_ERROR, "conda-error") \
    X(CONTAINER_ERROR, "container-error") \
    X(NO_GPU, "no-gpu") \
    X(WRONG_HARDWARE, "wrong-hardware") \
    X(LAUNCH_MISMATCH, "launch-mismatch") \
    X(MPI_SETUP, "mpi-setup") \
    X(PORT_IN_USE, "port-in-use") \
    X(RANK_LOST, "rank-lost") \
    X(NO_NETWORK, "no-network") \
    X(LICENCE, "licence") \
    X(SCRIPT_SYNTAX, "script-syntax") \
    X(CRASH, "crash") \
    X(PROGRAM_ERROR, "program-error")

#endif
