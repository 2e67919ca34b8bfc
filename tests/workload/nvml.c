/* A stand-in for NVIDIA's library, with the few calls that the probe makes.
 * Build: cc -shared -fPIC -o libnvidia-ml.so.1 nvml.c
 * GPU N is 80 - 80 * (N % 2) percent busy, holds N + 1 GiB of 40 and draws 100 + N watts. STAND_IN_GPUS says
 * how many there are, with 0 for a driver that does not answer; STAND_IN_MIG slices them; and the file
 * STAND_IN_CLIENT holds the process that uses GPU 0. STAND_IN_CLOCK_REASONS and STAND_IN_ERRORS give every
 * GPU's health, and GPU STAND_IN_LOST has fallen off the bus. The driver reserves 512 MiB. -DOLD_DRIVER
 * leaves out the newer calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUCCESS,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED,
    DRIVER_NOT_LOADED = 9,
    LOST = 15,
    WRONG_VERSION = 25,
    SLICE = 7
};

struct client {
    unsigned pid;
    unsigned long long memory;
#ifndef OLD_DRIVER
    unsigned gpu_instance, compute_instance;
#endif
};

static unsigned devices[] = {0, 1, 2, 3, 4, 5, 6, SLICE};

static unsigned count(void)
{
    const char *text = getenv("STAND_IN_GPUS");
    return text ? (unsigned)strtoul(text, NULL, 10) : 2;
}

int nvmlInit_v2(void)
{
    return count() ? SUCCESS : DRIVER_NOT_LOADED;
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *out)
{
    *out = count();
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, unsigned **device)
{
    if (index >= count())
        return INVALID_ARGUMENT;
    const char *lost = getenv("STAND_IN_LOST");
    if (lost && strtoul(lost, NULL, 10) == index)
        return LOST;
    *device = &devices[index];
    return SUCCESS;
}

int nvmlDeviceGetName(const unsigned *device, char *name, unsigned size)
{
    snprintf(name, size, "Stand-in %u", *device);
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(const unsigned *device, unsigned rates[2])
{
    rates[0] = 80 - 80 * (*device % 2);
    rates[1] = 1;
    return getenv("STAND_IN_MIG") ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetMemoryInfo(const unsigned *device, unsigned long long memory[3])
{
    memory[0] = 40ULL << 30;
    memory[2] = ((*device + 1ULL) << 30) + (512 << 20);
    memory[1] = memory[0] - memory[2];
    return SUCCESS;
}

int nvmlDeviceGetTemperature(const unsigned *device, int sensor, unsigned *celsius)
{
    *celsius = 60 + *device;
    return sensor ? INVALID_ARGUMENT : SUCCESS;
}

int nvmlDeviceGetPowerUsage(const unsigned *device, unsigned *milliwatts)
{
    *milliwatts = 1000 * (100 + *device);
    return *device == SLICE ? NOT_SUPPORTED : SUCCESS;
}

#ifdef OLD_DRIVER
int nvmlDeviceGetComputeRunningProcesses(const unsigned *device, unsigned *found, struct client *clients)
#else
int nvmlDeviceGetComputeRunningProcesses_v3(const unsigned *device, unsigned *found, struct client *clients)
#endif
{
    const char *path = getenv("STAND_IN_CLIENT");
    FILE *file = path && *device == 0 ? fopen(path, "r") : NULL;
    char pid[16];
    *found = 0;
    if (file && fgets(pid, sizeof pid, file)) {
        clients[(*found)++] = (struct client){.pid = 1, .memory = 1};
        clients[(*found)++] = (struct client){.pid = (unsigned)strtoul(pid, NULL, 10), .memory = 512 << 20};
    }
    if (file)
        fclose(file);
    return SUCCESS;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetEnforcedPowerLimit(const unsigned *device, unsigned *milliwatts)
{
    *milliwatts = 400000;
    return *device == SLICE ? NOT_SUPPORTED : SUCCESS;
}

struct memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

int nvmlDeviceGetMemoryInfo_v2(const unsigned *device, struct memory_v2 *memory)
{
    memory->total = 40ULL << 30;
    memory->reserved = 512 << 20;
    memory->used = (*device + 1ULL) << 30;
    memory->free = memory->total - memory->reserved - memory->used;
    return memory->version == 0x2000028 ? SUCCESS : WRONG_VERSION;
}

static unsigned long long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(const unsigned *device, unsigned long long *reasons)
{
    *reasons = setting("STAND_IN_CLOCK_REASONS");
    return *device == SLICE ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetTotalEccErrors(const unsigned *device, int kind, int counter, unsigned long long *errors)
{
    *errors =
        kind == 1 && counter == 0 ? setting("STAND_IN_ERRORS") : 99; /* uncorrected, since the last boot */
    return *device == SLICE ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetMigMode(const unsigned *device, unsigned *current, unsigned *pending)
{
    *current = *pending = getenv("STAND_IN_MIG") != NULL;
    return *device == SLICE ? INVALID_ARGUMENT : SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, unsigned **device)
{
    *device = &devices[SLICE];
    return strcmp(uuid, "MIG-1234") == 0 ? SUCCESS : INVALID_ARGUMENT;
}
#endif
