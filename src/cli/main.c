#include "cli/man_page.h"
#include "cli/options.h"
#include "cli/record.h"
#include "cli/scope.h"
#include "cli/submit.h"
#include "judge/findings/codes.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

enum { TIMEOUT_AT_EXIT_MS = 1500 };

static void set_locale(void)
{
    /* Never LC_NUMERIC: numbers are read and written the same everywhere. */
    setlocale(LC_CTYPE, "");
    char *directory = path_of_locales();
    i18n_start(directory);
    free(directory);
}

/* Started with one of them closed, the next pipe would take its number. */
static void fill_standard_descriptors(void)
{
    int fd = 0;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

static int apply_common_options(struct invocation *call)
{
    const char *color = str_or(cli_option(call, "color"), "auto");
    const char *source = str_or(cli_option(call, "source"), call->config.slurm_source);

    if (!str_listed("auto always never", color))
        return cli_misuse(_("--color cannot be \"%s\"; write auto, always or never."), color);
    if (!str_listed("auto libslurm cli", source))
        return cli_misuse(_("--source cannot be \"%s\"; write libslurm or cli."), source);

    bool colorful = isatty(STDOUT_FILENO) && str_empty(getenv("NO_COLOR")) && !str_eq(getenv("TERM"), "dumb");
    call->color = str_eq(color, "auto") ? colorful : str_eq(color, "always");
    call->json = cli_option(call, "json") != NULL;
    call->verbose = cli_option(call, "verbose") != NULL;
    call->ascii = cli_option(call, "ascii") || call->config.ui_ascii;
    int status = scope_open_clusters(call, source);
    return status == EXIT_DONE ? scope_read_common(call) : status;
}

static int run(struct invocation *call)
{
    if (cli_option(call, "version")) {
        puts(PACKAGE_STRING);
        return EXIT_DONE;
    }
    if (cli_option(call, "man")) {
        man_page_print();
        return EXIT_DONE;
    }
    if (cli_option(call, "help")) {
        struct page page;
        cli_page(call, &page);
        options_help(call->command, &page);
        cli_print(call, &page);
        return EXIT_DONE;
    }
    call->config_error = config_load(&call->config, cli_option(call, "config"));
    if (call->config_error && !call->command->survives_bad_config)
        return cli_fail("%s", call->config_error);
    char *typo = finding_codes_check(call->config.findings_ignore);
    if (typo)
        cli_warn("%s", typo);
    free(typo);
    int status = apply_common_options(call);
    return status == EXIT_DONE ? call->command->run(call) : status;
}

int main(int argc, char **argv)
{
    alloc_init();
    fill_standard_descriptors();
    bool silenced = record_silence_output(argv);
    set_locale();
    if (argc > 1 && str_eq(argv[1], command_submit.name))
        return submit_run(argv + 2);
    struct invocation call = {0};
    config_init(&call.config);
    int status = options_parse(&call, argc, argv);
    if (status == EXIT_DONE)
        status = run(&call);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = cli_fail(_("Cannot write the output: %s."), strerror(errno));
    clusters_close(&call.clusters);
    child_wait_all(TIMEOUT_AT_EXIT_MS);

    free(call.config_error);
    config_free(&call.config);
    strings_free(&call.arguments);
    VEC_FREE(&call.options);
    return silenced ? EXIT_DONE : status;
}
