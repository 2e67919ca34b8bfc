#include "source/slurm/probe_route.h"

#include "model/hostlist.h"
#include "util/str.h"
#include "wire/sample.h"
#include "wire/table.h"

#include <sys/utsname.h>
#include <sys/vfs.h>

struct failure {
    uint32_t raw_id;
    enum route route;
};

static VEC(struct failure) failures;

bool route_is_on_network(const char *path)
{
    static const uint32_t types[] = {
        0x6969,     /* NFS */
        0x0BD00BD0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00C36400, /* Ceph */
        0xAAD7AAEA, /* PanFS */
        0x5346414F, /* AFS */
    };
    struct statfs status;
    if (statfs(path, &status) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((uint32_t)status.f_type == types[i])
            return true;
    return false;
}

bool route_stays_here(const char *nodes, const char *aliases)
{
    struct strings names = {0};
    char *known = xstrdup(aliases);
    bool here = nodes && hostlist_expand(nodes, &names);
    VEC_EACH (name, &names)
        here = here && str_listed(str_trim(known), *name);
    strings_free(&names);
    free(known);
    return here;
}

bool route_is_foreign(const char *node)
{
    struct utsname here;
    const char *name = strstr(node, " Arch=");
    if (!name || uname(&here) != 0)
        return false;
    name += strlen(" Arch=");
    size_t len = strcspn(name, " \n");
    return len && (len != strlen(here.machine) || strncmp(name, here.machine, len) != 0);
}

bool route_failed(const char *errors)
{
    return strstr(errors, "execve()") || strstr(errors, "GLIBC_") || strstr(errors, "while loading shared");
}

bool route_copy_failed(const char *errors)
{
    return strstr(errors, "REQUEST_FILE_BCAST") || strstr(errors, "Failed to broadcast");
}

bool route_node_is_silent(const char *errors)
{
    return strstr(errors, "REQUEST_FILE_BCAST") &&
           (strcasestr(errors, "connect") || strstr(errors, "timed out"));
}

bool route_has_failed(uint32_t raw_id, enum route route)
{
    VEC_EACH (failure, &failures)
        if (failure->raw_id == raw_id && failure->route == route)
            return true;
    return false;
}

void route_note_failure(uint32_t raw_id, enum route route)
{
    VEC_PUSH(&failures, ((struct failure){raw_id, route}));
}

char *route_name_copy(void)
{
    char token[TABLE_SEPARATOR_SIZE];
    struct buf name = {0};
    table_new_separator(token);
    buf_puts(&name, PROBE_COPY_PREFIX);
    for (const char *byte = token; *byte; byte++)
        buf_printf(&name, "%02x", (unsigned char)*byte);
    return buf_take(&name);
}
