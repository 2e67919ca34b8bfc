#include "probe/gpus.h"

#include "probe/files.h"
#include "probe/nvml.h"
#include "probe/tasks.h"
#include "util/str.h"
#include "util/units.h"

#include <stdio.h>
#include <string.h>

#define DRM "sys/class/drm"

struct gpu {
    int id;                  /* Slurm's number for it on this node */
    void *nvidia;            /* NVML's handle, or NULL */
    int amd_node, amd_hwmon; /* the numbers in renderD128 and hwmon3, or UNKNOWN */
    int64_t first_errors;
    bool is_lost; /* already when the probe started, so it has no handle */
};

struct gpus {
    struct nvml *nvml;
    VEC(struct gpu) list;
};

struct amd_node {
    int number;
    char address[32]; /* on the PCI bus */
};

struct amd_nodes {
    VEC_OF(struct amd_node);
};

static void find_slices(struct gpus *gpus, const char *uuids)
{
    struct strings names = {0};
    strings_split(&names, uuids, ",");
    for (size_t i = 0; i < MIN_OF(names.len, gpus->list.len); i++)
        gpus->list.at[i].nvidia = nvml_device_named(gpus->nvml, names.at[i]);
    strings_free(&names);
}

static void find_nvidia(struct gpus *gpus)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && strstr(visible, "MIG-")) {
        find_slices(gpus, visible);
        return;
    }
    /* Where a cgroup hides other jobs' devices, NVML numbers the rest from 0. */
    bool confined = nvml_count(gpus->nvml) == gpus->list.len;
    for (size_t i = 0; i < gpus->list.len; i++) {
        void *device =
            nvml_device(gpus->nvml, confined ? i : (size_t)gpus->list.at[i].id, &gpus->list.at[i].is_lost);
        gpus->list.at[i].nvidia = device && !nvml_is_sliced(gpus->nvml, device) ? device : NULL;
    }
}

static void note_amd_node(void *nodes, int number)
{
    if (!file_line(DRM "/renderD%d/device/mem_info_vram_total", number))
        return;
    struct amd_node *node = VEC_ADD((struct amd_nodes *)nodes);
    node->number = number;
    const char *event = file_line(DRM "/renderD%d/device/uevent", number);
    char *address = event ? strstr(event, "PCI_SLOT_NAME=") : NULL;
    if (address)
        str_copy(node->address, sizeof node->address, strsep(&address, "\n"));
}

static int in_pci_order(const void *left, const void *right)
{
    const struct amd_node *a = left;
    const struct amd_node *b = right;
    int order = strcmp(a->address, b->address);
    return order ? order : COMPARE(a->number, b->number);
}

static void note_hwmon(void *gpu, int number)
{
    ((struct gpu *)gpu)->amd_hwmon = number;
}

/* sysfs lists every device of the node, confined or not. Slurm numbers them in PCI order. */
static void find_amd(struct gpus *gpus)
{
    struct amd_nodes nodes = {0};
    file_each_numbered(DRM, "renderD", note_amd_node, &nodes);
    VEC_SORT(&nodes, in_pci_order);
    VEC_EACH (gpu, &gpus->list) {
        if ((size_t)gpu->id >= nodes.len)
            continue;
        char path[64];
        gpu->amd_node = nodes.at[gpu->id].number;
        snprintf(path, sizeof path, DRM "/renderD%d/device/hwmon", gpu->amd_node);
        file_each_numbered(path, "hwmon", note_hwmon, gpu);
    }
    VEC_FREE(&nodes);
}

/* A step can be given none of the job's GPUs, as with --ntasks-per-gpu. The batch script still names them. */
static const char *gpu_numbers(const struct tasks *tasks)
{
    const char *numbers = str_or(getenv("SLURM_STEP_GPUS"), getenv("SLURM_JOB_GPUS"));
    for (size_t i = 0; !numbers && i < tasks->members.len; i++)
        if (str_eq(tasks->members.at[i].step, "batch"))
            numbers = member_variable(tasks->members.at[i].whole.id, "SLURM_JOB_GPUS");
    return numbers;
}

struct gpus *gpus_open(const struct tasks *tasks)
{
    int ids[SAMPLE_MAX_GPUS];
    size_t count = text_numbers(gpu_numbers(tasks), ids, COUNT_OF(ids));
    if (!count)
        return NULL;
    struct gpus *gpus = xcalloc(1, sizeof *gpus);
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&gpus->list, ((struct gpu){ids[i], NULL, UNKNOWN, UNKNOWN, UNKNOWN, false}));
    gpus->nvml = nvml_open();
    if (gpus->nvml && nvml_count(gpus->nvml))
        find_nvidia(gpus);
    else
        find_amd(gpus);
    return gpus;
}

static double amd_watts(const struct gpu *gpu, const char *name)
{
    int64_t microwatts =
        file_number(DRM "/renderD%d/device/hwmon/hwmon%d/%s", gpu->amd_node, gpu->amd_hwmon, name);
    return microwatts < 0 ? NAN : (double)microwatts / 1e6;
}

static void read_amd(const struct gpu *gpu, struct gpu_use *use)
{
    char *name = file_line(DRM "/renderD%d/device/product_name", gpu->amd_node);
    str_copy(use->name, sizeof use->name, str_or(name ? str_trim(name) : NULL, "AMD"));
    int64_t busy = file_number(DRM "/renderD%d/device/gpu_busy_percent", gpu->amd_node);
    use->busy_pct = busy < 0 ? NAN : (double)busy;
    use->mem_used_bytes = file_number(DRM "/renderD%d/device/mem_info_vram_used", gpu->amd_node);
    use->mem_total_bytes = file_number(DRM "/renderD%d/device/mem_info_vram_total", gpu->amd_node);
    use->power_w = amd_watts(gpu, "power1_average");
    if (isnan(use->power_w))
        use->power_w = amd_watts(gpu, "power1_input");
    use->power_limit_w = amd_watts(gpu, "power1_cap");
    int64_t millidegrees =
        file_number(DRM "/renderD%d/device/hwmon/hwmon%d/temp1_input", gpu->amd_node, gpu->amd_hwmon);
    use->temperature_c = millidegrees < 0 ? UNKNOWN : millidegrees / 1000;
}

void gpus_update(struct gpus *gpus, const struct tasks *tasks, struct sample *sample)
{
    if (!gpus)
        return;
    VEC_EACH (gpu, &gpus->list) {
        struct gpu_use *use = sample_add_gpu(sample);
        use->id = gpu->id;
        use->shared = parse_count(getenv("SLURM_SHARDS_ON_NODE")) > 0;
        if (gpu->is_lost)
            use->lost = true;
        else if (gpu->nvidia)
            nvml_read(gpus->nvml, gpu->nvidia, use);
        else if (gpu->amd_node >= 0)
            read_amd(gpu, use);
        int64_t own_bytes = gpu->nvidia && (use->shared || sample->processes.len)
                                ? nvml_mark_clients(gpus->nvml, gpu->nvidia, gpu->id, tasks, sample)
                                : UNKNOWN;
        if (use->shared) {
            use->busy_pct = use->power_w = NAN;
            use->mem_used_bytes = own_bytes;
        }
        if (gpu->first_errors < 0)
            gpu->first_errors = use->errors;
        if (use->errors >= 0)
            use->new_errors = MAX_OF(use->errors - gpu->first_errors, 0);
    }
}

void gpus_close(struct gpus *gpus)
{
    if (!gpus)
        return;
    nvml_close(gpus->nvml);
    VEC_FREE(&gpus->list);
    free(gpus);
}
