#include "probe/files.h"

#include "util/str.h"
#include "util/units.h"
#include "util/vec.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { CHUNK = 4096, MAX_FILE = 1 << 20 };

static int root_fd = -1;
static VEC(char) content;

void files_open(const char *root)
{
    root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void files_close(void)
{
    close(root_fd);
    root_fd = -1;
    VEC_FREE(&content);
}

int files_root(void)
{
    return root_fd;
}

PRINTF_LIKE(3, 0) static char *read_file(int directory, bool once, const char *format, va_list args)
{
    char path[PATH_MAX];
    vsnprintf(path, sizeof path, format, args);
    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t got = 0;
    content.len = 0;
    do {
        VEC_RESERVE(&content, content.len + CHUNK + 1);
        got = read(fd, content.at + content.len, content.cap - content.len - 1);
        content.len += got > 0 ? (size_t)got : 0;
    } while (got > 0 && !once && content.len < MAX_FILE);
    close(fd);
    content.at[content.len] = '\0';
    return got < 0 ? NULL : content.at;
}

char *file_text(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = read_file(root_fd, false, format, args);
    va_end(args);
    return text;
}

char *file_line(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = read_file(root_fd, true, format, args);
    va_end(args);
    return text;
}

char *file_line_in(int directory, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = read_file(directory, true, format, args);
    va_end(args);
    return text;
}

size_t file_length(void)
{
    return content.len;
}

static int64_t leading_number(const char *text)
{
    return text && isdigit((unsigned char)*text) ? strtoll(text, NULL, 10) : UNKNOWN;
}

int64_t file_number(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = read_file(root_fd, true, format, args);
    va_end(args);
    return leading_number(text);
}

void file_each_numbered(const char *path, const char *prefix, void (*visit)(void *context, int number),
                        void *context)
{
    int fd = openat(root_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int64_t number =
            str_starts(entry->d_name, prefix) ? parse_count(entry->d_name + strlen(prefix)) : UNKNOWN;
        if (number >= 0 && number <= INT_MAX)
            visit(context, (int)number);
    }
    closedir(directory);
}

int64_t text_value(const char *text, const char *key)
{
    size_t len = strlen(key);
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, len) == 0 && isblank((unsigned char)line[len]))
            return leading_number(line + len + strspn(line + len, " \t"));
    }
    return UNKNOWN;
}

size_t text_numbers(const char *text, int *numbers, size_t most)
{
    size_t count = 0;
    while (text && isdigit((unsigned char)*text)) {
        char *end = NULL;
        long first = strtol(text, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long number = first; number <= MIN_OF(last, UINT16_MAX) && count < most; number++)
            numbers[count++] = (int)number;
        text = end + (*end == ',');
    }
    return count;
}
