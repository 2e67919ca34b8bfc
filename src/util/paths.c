#include "util/paths.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/vec.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_of_self(void)
{
    return realpath("/proc/self/exe", NULL);
}

static char *if_accessible(char *path, int mode)
{
    if (path && access(path, mode) == 0)
        return path;
    free(path);
    return NULL;
}

static void cut_last_component(char *path)
{
    char *slash = strrchr(path, '/');
    path[slash ? slash - path : 0] = '\0';
}

static char *beside_self(const char *name)
{
    char *self = path_of_self();
    if (!self)
        return NULL;
    cut_last_component(self);
    char *path = xasprintf("%s/%s", self, name);
    free(self);
    return path;
}

/* Where DIRECTORY/NAME is now, if the tree that holds both it and BINDIR was moved. */
static char *moved(const char *directory, const char *name)
{
    char *here = path_of_self();
    if (!here)
        return NULL;
    cut_last_component(here);
    char *shared = xstrdup(SJTOP_BINDIR);
    size_t len = strlen(shared);
    while (len && (strncmp(directory, shared, len) != 0 || (directory[len] && directory[len] != '/'))) {
        cut_last_component(shared);
        cut_last_component(here);
        len = strlen(shared);
    }
    char *path = len ? xasprintf("%s%s/%s", here, directory + len, name) : NULL;
    free(shared);
    free(here);
    return path;
}

static char *installed(const char *directory, const char *name)
{
    char *path = if_accessible(moved(directory, name), F_OK);
    return path ? path : xasprintf("%s/%s", directory, name);
}

char *path_of_helper(const char *name)
{
    char *path = if_accessible(beside_self(name), X_OK);
    return path ? path : if_accessible(installed(SJTOP_PKGLIBEXECDIR, name), X_OK);
}

char *path_of_site_config(void)
{
    return installed(SJTOP_SYSCONFDIR, "sjtop.conf");
}

char *path_of_locales(void)
{
    char *path = if_accessible(beside_self("locale"), F_OK);
    struct stat about;
    if (path && stat(path, &about) == 0 && S_ISDIR(about.st_mode)) /* /usr/bin/locale is a program */
        return path;
    free(path);
    return installed(SJTOP_LOCALEDIR, "");
}

static const char *home(void)
{
    const char *directory = getenv("HOME");
    if (!str_empty(directory))
        return directory;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}

static char *in_xdg(const char *variable, const char *under_home, const char *name)
{
    const char *base = getenv(variable);
    const char *slash = *name ? "/" : "";
    if (base && *base == '/')
        return xasprintf("%s/sjtop%s%s", base, slash, name);
    base = home();
    return base ? xasprintf("%s/%s/sjtop%s%s", base, under_home, slash, name) : NULL;
}

char *path_in_config(const char *name)
{
    return in_xdg("XDG_CONFIG_HOME", ".config", name);
}

char *path_in_state(const char *name)
{
    return in_xdg("XDG_STATE_HOME", ".local/state", name);
}

char *path_expand_home(const char *path)
{
    const char *base = str_starts(path, "~/") || str_eq(path, "~") ? home() : NULL;
    return base ? xasprintf("%s%s", base, path + 1) : xstrdup(path);
}

char *path_find_program(const char *name)
{
    struct strings directories = {0};
    strings_split(&directories, str_or(getenv("PATH"), "/usr/bin:/bin"), ":");
    char *path = NULL;
    for (size_t i = 0; !path && i < directories.len; i++)
        path = if_accessible(xasprintf("%s/%s", directories.at[i], name), X_OK);
    strings_free(&directories);
    return path;
}

int path_make_dirs(const char *path)
{
    char *partial = xasprintf("%s/", path);
    int error = 0;
    for (char *slash = strchr(partial + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(partial, F_OK) != 0 && mkdir(partial, S_IRWXU) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    free(partial);
    return error;
}
