#include "analysis/check_host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "source/script_file.h"
#include "util/buf.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

static bool lacks_path(const char *name, bool is_directory)
{
    char *path = path_expand_home(name);
    struct stat status;
    bool lacks = stat(path, &status) == 0 ? is_directory && !S_ISDIR(status.st_mode)
                                          : errno == ENOENT || errno == ENOTDIR;
    free(path);
    return lacks;
}

static bool lacks_program(const char *name)
{
    char *path = path_find_program(name);
    char *function = xasprintf("BASH_FUNC_%s%%%%", name); /* the job inherits an exported one */
    bool lacks = !path && !getenv(function);
    free(function);
    free(path);
    return lacks;
}

/* The directories that conda keeps named environments in: its own, and those beside each that it has listed.
 */
static void list_environment_homes(struct strings *homes)
{
    const char *program = str_or(getenv("CONDA_EXE"), "");
    if (str_ends(program, "/bin/conda"))
        strings_addf(homes, "%.*s/envs", (int)(strlen(program) - strlen("/bin/conda")), program);
    if (getenv("MAMBA_ROOT_PREFIX"))
        strings_addf(homes, "%s/envs", getenv("MAMBA_ROOT_PREFIX"));
    strings_split(homes, str_or(getenv("CONDA_ENVS_PATH"), ""), ":");
    strings_split(homes, str_or(getenv("CONDA_ENVS_DIRS"), ""), ":");

    char *path = path_expand_home("~/.conda/environments.txt");
    struct buf text = {0};
    struct strings listed = {0};
    if (buf_read_file(&text, path, MIB) == 0)
        strings_split(&listed, buf_str(&text), "\r\n");
    VEC_EACH (environment, &listed) {
        strings_addf(homes, "%.*s", (int)(str_base_name(*environment) - *environment), *environment);
        strings_addf(homes, "%s/envs", *environment);
    }
    strings_free(&listed);
    buf_free(&text);
    free(path);
}

static bool has_own_homes(void)
{
    char *path = path_expand_home("~/.condarc");
    struct buf text = {0};
    bool has = buf_read_file(&text, path, MIB) == 0 && strstr(buf_str(&text), "envs_dirs");
    buf_free(&text);
    free(path);
    return has;
}

static bool lacks_environment(const char *name)
{
    struct strings homes = {0};
    list_environment_homes(&homes);
    bool lacks = homes.len > 0 && !has_own_homes(); /* otherwise they may be anywhere */
    strings_add(&homes, "~/.conda/envs");
    VEC_EACH (home, &homes) {
        char *path = xasprintf("%s/%s", *home, name);
        lacks = lacks && lacks_path(path, true);
        free(path);
    }
    strings_free(&homes);
    return lacks;
}

bool check_host_lacks(enum sought sought, const char *name)
{
    if (sought == SOUGHT_PROGRAM)
        return lacks_program(name);
    return sought == SOUGHT_ENVIRONMENT ? lacks_environment(name)
                                        : lacks_path(name, sought == SOUGHT_DIRECTORY);
}

char *check_host_read(const char *path)
{
    struct stat status;
    struct buf text = {0};
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && buf_read_file(&text, path, MAX_SCRIPT) == 0)
        return buf_take(&text);
    buf_free(&text);
    return NULL;
}
