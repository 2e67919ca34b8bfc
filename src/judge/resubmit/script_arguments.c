#include "judge/resubmit/script_arguments.h"

#include "script/positional.h"
#include "util/buf.h"
#include "util/path_text.h"

enum { MAX_NAME_PIECES = 12 };

char *pieces_join(const struct strings *pieces, size_t first, size_t end)
{
    struct buf text = {0};
    for (size_t i = first; i < end; i++)
        buf_printf(&text, "%s%s", i > first ? " " : "", pieces->at[i]);
    return buf_take(&text);
}

static bool names_file(const struct strings *pieces, size_t first, size_t end, const char *directory,
                       const struct disk *disk)
{
    char *name = pieces_join(pieces, first, end);
    char *path = path_join(directory, name);
    bool exists = *name && disk->exists(path);
    free(path);
    free(name);
    return exists;
}

struct grouping {
    struct strings arguments; /* each file's name whole, and every other piece alone */
    bool all_files, has_empty;
    bool overlap; /* some piece is in the names of two files */
};

static void group_by_files(const struct strings *pieces, const char *directory, const struct disk *disk,
                           struct grouping *out)
{
    *out = (struct grouping){.all_files = true};
    for (size_t first = 0, next = 0; first < pieces->len; first++) {
        size_t file_end = 0;
        for (size_t end = first + 1; end <= MIN_OF(pieces->len, first + MAX_NAME_PIECES); end++) {
            if (!names_file(pieces, first, end, directory, disk))
                continue;
            out->overlap |= file_end || first < next;
            file_end = end;
        }
        if (first < next)
            continue;
        next = MAX_OF(file_end, first + 1);
        char *argument = pieces_join(pieces, first, next);
        out->all_files &= file_end != 0;
        out->has_empty |= !*argument;
        strings_add(&out->arguments, argument);
        free(argument);
    }
}

bool script_arguments_group(const struct strings *pieces, const char *script, const char *directory,
                            const struct disk *disk, struct strings *words)
{
    struct grouping grouping;
    group_by_files(pieces, directory, disk, &grouping);
    struct positional_use use = positional_use_of(script);
    size_t count = grouping.arguments.len;
    bool too_many = use.highest && !use.takes_any && count > use.highest;
    bool by_files = grouping.all_files && !too_many && count >= use.needed;
    bool by_script = count == use.needed && !grouping.has_empty;
    if (too_many && use.highest == 1) {
        char *whole = pieces_join(pieces, 0, pieces->len);
        strings_add(words, whole);
        free(whole);
    } else {
        VEC_EACH (argument, &grouping.arguments)
            strings_add(words, *argument);
    }
    strings_free(&grouping.arguments);
    return pieces->len <= 1 || (!grouping.overlap && (by_files || by_script));
}
