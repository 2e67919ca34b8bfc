#include "judge/failure/notebook.h"

#include "util/quote.h"
#include "util/str.h"

#include <stdlib.h>

#define ADDRESS_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._/:?=&%"

static bool is_local(const char *address)
{
    return strstr(address, "://127.0.0.1:") || strstr(address, "://localhost:");
}

/* A server that listens on the network prints the node's name as well as 127.0.0.1. */
static void find_in(const struct excerpt_file *file, char **found)
{
    struct excerpt_lines lines = {0};
    int lines_left = 0;
    excerpt_lines_of(file, &lines);
    VEC_EACH (line, &lines) {
        const char *at = strstr(line->text, "http");
        if (strstr(line->text, "Jupyter") && strstr(line->text, "is running at")) {
            lines_left = 3;
            free(*found);
            *found = NULL;
        }
        if (lines_left-- > 0 && at && strstr(at, "://") && (!*found || is_local(*found))) {
            free(*found);
            *found = xstrndup(at, strspn(at, ADDRESS_LETTERS));
        }
    }
    excerpt_lines_free(&lines);
}

char *notebook_address(const struct log_excerpt *excerpt)
{
    char *found = NULL;
    find_in(&excerpt->out, &found);
    find_in(&excerpt->err, &found);
    return found;
}

void notebook_tunnel(const char *address, const char *login, const char *node, struct strings *out)
{
    const char *host = strstr(address, "://");
    const char *colon = host ? strchr(host + 3, ':') : NULL;
    char *rest = NULL;
    unsigned long port = colon ? strtoul(colon + 1, &rest, 10) : 0;
    if (!port)
        return;
    struct strings argv = {0};
    strings_add_all(&argv, "ssh", "-N", "-L", NULL);
    strings_addf(&argv, "%lu:%s:%lu", port, is_local(address) ? "localhost" : node, port);
    if (is_local(address)) {
        strings_add_all(&argv, "-J", login, NULL);
        strings_addf(&argv, "%.*s@%s", (int)strcspn(login, "@"), login, node);
    } else {
        strings_add(&argv, login);
    }
    char *command = quote_command(&argv);
    strings_add(out, command);
    strings_addf(out, "%.*s://localhost:%lu%s", (int)(host - address), address, port, rest);
    strings_free(&argv);
    free(command);
}
