/* The small readers: ids, host lists, file name patterns, TRES lists, states and units. */
#include "model/hostlist.h"
#include "model/log_name.h"
#include "util/units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf input = {0};
    buf_add(&input, data, size);
    const char *text = input.data;

    free(job_id_from_argument(text));
    job_id_selects("1_3", text);
    job_id_count(text);
    free(log_name_expand(text, &(struct log_values){1, 1, 2, 0, "name", NULL, "host"}, NULL));
    state_parse(text);
    struct job *job = job_new("1");
    job_set_tres(job, text);
    step_set_usage(steps_add(&job->steps, "0"), text, text);
    job_free(job);
    format_size(parse_size(text, MIB));
    format_span(parse_limit(text));
    format_time_near(parse_time(text), parse_when(text, 1));

    struct strings names = {0};
    struct buf folded = {0};
    if (hostlist_expand(text, &names))
        hostlist_fold(&names, &folded);
    strings_free(&names);
    buf_free(&folded);
    buf_free(&input);
    return 0;
}
