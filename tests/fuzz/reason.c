/* A waiting job's reason, dependency and resources, a line each. */
#include "../unit/site_fixture.h"
#include "show/pages/why_page.h"
#include "util/buf.h"
#include "util/intern.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf text = {0};
    struct site site;
    buf_add(&text, data, size);
    site_fixture(&site);
    struct queue_info queue_info = {.known = 1U << QUEUE_INFO_QUEUE};
    struct job *job = job_new("7_[1-9%2]");
    char *rest = text.data;
    job->state = STATE_PENDING;
    job->limit_s = HOUR;
    job->user = intern("ada");
    job->partition = intern("short,main");
    job->reason = intern(strsep(&rest, "\n"));
    job->dependency = intern(strsep(&rest, "\n"));
    job_set_tres(job, rest);
    jobs_add(&queue_info.queue, job);
    struct why why;
    struct page page;
    why_explain(&why, job, &site, &queue_info, &(struct config){0}, 1);
    page_init(&page, 40, 24, true);
    why_page(&page, &why, "bob");
    page_free(&page);
    why_free(&why);
    queue_info_free(&queue_info);
    site_free(&site);
    buf_free(&text);
    return 0;
}
