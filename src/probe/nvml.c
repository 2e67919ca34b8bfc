#include "probe/nvml.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <dlfcn.h>
#include <limits.h>

enum { NVML_UNCORRECTED = 1, NVML_VOLATILE = 0, NVML_TEMPERATURE_GPU = 0 };
enum { NVML_SUCCESS = 0, NVML_GPU_IS_LOST = 15, NVML_NAME_SIZE = 96, MAX_CLIENTS = 256 };

struct nvml_rates {
    unsigned gpu, memory;
};

struct nvml_memory {
    unsigned long long total, free, used;
};

/* Only this version leaves what the driver reserves out of used. */
struct nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

/* The first version, which has no suffix, ends after used_memory. */
struct nvml_client {
    unsigned pid;
    unsigned long long used_memory;
    unsigned gpu_instance, compute_instance;
};

struct nvml {
    void *library;
    int (*init)(void);
    int (*shutdown)(void);
    int (*count)(unsigned *count);
    int (*by_index)(unsigned index, void **device);
    int (*by_uuid)(const char *uuid, void **device);
    int (*name)(void *device, char *name, unsigned size);
    int (*rates)(void *device, struct nvml_rates *rates);
    int (*memory)(void *device, struct nvml_memory *memory);
    int (*memory_v2)(void *device, struct nvml_memory_v2 *memory);
    int (*temperature)(void *device, int sensor, unsigned *celsius);
    int (*power)(void *device, unsigned *milliwatts);
    int (*power_limit)(void *device, unsigned *milliwatts);
    int (*mig_mode)(void *device, unsigned *current, unsigned *pending);
    int (*clients)(void *device, unsigned *count, void *clients);
    int (*clock_reasons)(void *device, unsigned long long *reasons);
    int (*ecc_errors)(void *device, int kind, int counter, unsigned long long *count);
    size_t client_size;
};

/* Sets the function pointer at FUNCTION, unless a newer version of it was found already. */
static void bind_symbol(const struct nvml *nvml, void *function, const char *name)
{
    void *address = NULL;
    memcpy((void *)&address, function, sizeof address);
    if (!address)
        address = dlsym(nvml->library, name);
    memcpy(function, (void *)&address, sizeof address);
}

struct nvml *nvml_open(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return NULL;
    struct nvml *nvml = xcalloc(1, sizeof *nvml);
    nvml->library = library;
    bind_symbol(nvml, (void *)&nvml->init, "nvmlInit_v2");
    bind_symbol(nvml, (void *)&nvml->shutdown, "nvmlShutdown");
    bind_symbol(nvml, (void *)&nvml->count, "nvmlDeviceGetCount_v2");
    bind_symbol(nvml, (void *)&nvml->by_index, "nvmlDeviceGetHandleByIndex_v2");
    bind_symbol(nvml, (void *)&nvml->by_uuid, "nvmlDeviceGetHandleByUUID");
    bind_symbol(nvml, (void *)&nvml->name, "nvmlDeviceGetName");
    bind_symbol(nvml, (void *)&nvml->rates, "nvmlDeviceGetUtilizationRates");
    bind_symbol(nvml, (void *)&nvml->memory, "nvmlDeviceGetMemoryInfo");
    bind_symbol(nvml, (void *)&nvml->memory_v2, "nvmlDeviceGetMemoryInfo_v2");
    bind_symbol(nvml, (void *)&nvml->temperature, "nvmlDeviceGetTemperature");
    bind_symbol(nvml, (void *)&nvml->power, "nvmlDeviceGetPowerUsage");
    bind_symbol(nvml, (void *)&nvml->power_limit, "nvmlDeviceGetEnforcedPowerLimit");
    bind_symbol(nvml, (void *)&nvml->mig_mode, "nvmlDeviceGetMigMode");
    bind_symbol(nvml, (void *)&nvml->clock_reasons, "nvmlDeviceGetCurrentClocksEventReasons");
    bind_symbol(nvml, (void *)&nvml->clock_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
    bind_symbol(nvml, (void *)&nvml->ecc_errors, "nvmlDeviceGetTotalEccErrors");
    bind_symbol(nvml, (void *)&nvml->clients, "nvmlDeviceGetComputeRunningProcesses_v3");
    bind_symbol(nvml, (void *)&nvml->clients, "nvmlDeviceGetComputeRunningProcesses_v2");
    nvml->client_size =
        nvml->clients ? sizeof(struct nvml_client) : offsetof(struct nvml_client, gpu_instance);
    bind_symbol(nvml, (void *)&nvml->clients, "nvmlDeviceGetComputeRunningProcesses");
    if (nvml->init && nvml->shutdown && nvml->count && nvml->by_index && nvml->init() == NVML_SUCCESS)
        return nvml;
    dlclose(library);
    free(nvml);
    return NULL;
}

void nvml_close(struct nvml *nvml)
{
    if (!nvml)
        return;
    nvml->shutdown();
    dlclose(nvml->library);
    free(nvml);
}

size_t nvml_count(const struct nvml *nvml)
{
    unsigned count = 0;
    return nvml->count(&count) == NVML_SUCCESS ? count : 0;
}

void *nvml_device(const struct nvml *nvml, size_t index, bool *is_lost)
{
    void *device = NULL;
    int status = nvml->by_index((unsigned)index, &device);
    *is_lost = status == NVML_GPU_IS_LOST;
    return status == NVML_SUCCESS ? device : NULL;
}

void *nvml_device_named(const struct nvml *nvml, const char *uuid)
{
    void *device = NULL;
    return nvml->by_uuid && nvml->by_uuid(uuid, &device) == NVML_SUCCESS ? device : NULL;
}

bool nvml_is_sliced(const struct nvml *nvml, void *device)
{
    unsigned current = 0;
    unsigned pending = 0;
    return nvml->mig_mode && nvml->mig_mode(device, &current, &pending) == NVML_SUCCESS && current;
}

static double watts(int (*read)(void *device, unsigned *milliwatts), void *device)
{
    unsigned milliwatts = 0;
    return read && read(device, &milliwatts) == NVML_SUCCESS ? milliwatts / 1000.0 : NAN;
}

int64_t nvml_mark_clients(const struct nvml *nvml, void *device, int64_t gpu, const struct tasks *tasks,
                          struct sample *sample)
{
    struct nvml_client clients[MAX_CLIENTS] = {0};
    unsigned count = MAX_CLIENTS / 2; /* some drivers write longer records than they declare */
    if (!nvml->clients || nvml->clients(device, &count, clients) != NVML_SUCCESS)
        return UNKNOWN;
    /* In a container the driver's process ids are not ours, so no match does not mean no use. */
    int64_t own_bytes = count ? UNKNOWN : 0;
    for (size_t i = 0; i < MIN_OF(count, MAX_CLIENTS); i++) {
        struct nvml_client client = {0};
        memcpy(&client, (const char *)clients + i * nvml->client_size, nvml->client_size);
        if (client.used_memory != ULLONG_MAX &&
            find_id((int)client.pid, tasks->members.at, tasks->members.len, sizeof *tasks->members.at))
            own_bytes = MAX_OF(own_bytes, 0) + (int64_t)client.used_memory;
        VEC_EACH (process, &sample->processes) {
            if (process->pid != client.pid || process->tid >= 0)
                continue;
            if (process->gpu < 0)
                process->gpu = gpu;
            if (client.used_memory != ULLONG_MAX)
                process->gpu_mem_bytes = MAX_OF(process->gpu_mem_bytes, 0) + (int64_t)client.used_memory;
        }
    }
    return own_bytes;
}

static int64_t read_throttle(const struct nvml *nvml, void *device)
{
    enum {
        SW_POWER_CAP = 0x4,
        HW_SLOWDOWN = 0x8,
        SW_THERMAL = 0x20,
        HW_THERMAL = 0x40,
        HW_POWER_BRAKE = 0x80
    };
    unsigned long long reasons = 0;
    if (!nvml->clock_reasons || nvml->clock_reasons(device, &reasons) != NVML_SUCCESS)
        return UNKNOWN;
    /* The last two each come with HW_SLOWDOWN, and say more. */
    bool unexplained = reasons & HW_SLOWDOWN && !(reasons & (HW_THERMAL | HW_POWER_BRAKE));
    return (reasons & SW_POWER_CAP ? THROTTLE_POWER_CAP : 0) |
           (reasons & (SW_THERMAL | HW_THERMAL) ? THROTTLE_HEAT : 0) |
           (reasons & HW_POWER_BRAKE ? THROTTLE_POWER_SUPPLY : 0) | (unexplained ? THROTTLE_HARDWARE : 0);
}

void nvml_read(const struct nvml *nvml, void *device, struct gpu_use *gpu)
{
    char name[NVML_NAME_SIZE] = "";
    struct nvml_rates rates = {0};
    struct nvml_memory memory = {0};
    if (nvml->name && nvml->name(device, name, sizeof name) == NVML_SUCCESS)
        str_copy(gpu->name, sizeof gpu->name, name);
    if (nvml->rates && nvml->rates(device, &rates) == NVML_SUCCESS)
        gpu->busy_pct = rates.gpu;
    int status = nvml->memory ? nvml->memory(device, &memory) : UNKNOWN;
    gpu->lost = status == NVML_GPU_IS_LOST;
    if (status == NVML_SUCCESS) {
        gpu->mem_used_bytes = (int64_t)memory.used;
        gpu->mem_total_bytes = (int64_t)memory.total;
    }
    struct nvml_memory_v2 exact = {.version = sizeof exact | 2U << 24};
    if (nvml->memory_v2 && nvml->memory_v2(device, &exact) == NVML_SUCCESS)
        gpu->mem_used_bytes = (int64_t)exact.used;
    unsigned celsius = 0;
    if (nvml->temperature && nvml->temperature(device, NVML_TEMPERATURE_GPU, &celsius) == NVML_SUCCESS)
        gpu->temperature_c = celsius;
    gpu->power_w = watts(nvml->power, device);
    gpu->power_limit_w = watts(nvml->power_limit, device);
    gpu->throttle = read_throttle(nvml, device);
    unsigned long long errors = 0;
    if (nvml->ecc_errors &&
        nvml->ecc_errors(device, NVML_UNCORRECTED, NVML_VOLATILE, &errors) == NVML_SUCCESS)
        gpu->errors = (int64_t)errors;
}
