/* Reads any bytes as a recording, and judges and draws what comes of them. Checksums are put right first, or
 * no mutation would get past them. */
#include "judge/findings/recorded.h"
#include "show/export/html.h"
#include "show/pages/recording_page.h"
#include "source/recording/format.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void mend_checksums(uint8_t *bytes, size_t size)
{
    for (size_t at = strlen(RECORDING_MAGIC "1\n"); at + 3 < size;) {
        size_t len =
            bytes[at + 1] < 0x80 ? 2U + bytes[at + 1] : 3U + (bytes[at + 1] & 0x7FU) + 128U * bytes[at + 2];
        if (at + len + 4 > size)
            return;
        uint32_t sum = recording_checksum(bytes + at, len);
        at += len;
        for (int shift = 0; shift < 32; shift += 8)
            bytes[at++] = (uint8_t)(sum >> shift);
    }
}

static void use(const struct recording_summary *summary)
{
    struct config config;
    struct page page;
    struct buf text = {0};
    struct job *job = job_new("1");
    config_init(&config);
    page_init(&page, 80, 0, false);
    job->state = STATE_COMPLETED;
    job->start = 1;
    job->node_count = 1;
    recorded_take(job, recorded_observed(job, summary, &config));
    recording_draw(&page, summary, job, &config);
    recording_log(&text, summary, job, &config);
    html_recording(&text, summary, job, &config);
    buf_free(&text);
    page_free(&page);
    config_free(&config);
    job_free(job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = memcpy(xmalloc(size + 1), data, size);
    mend_checksums(bytes, size);
    int fd = memfd_create("recording", 0);
    if (write(fd, bytes, size) != (ssize_t)size)
        abort();
    struct strings paths = {0};
    strings_addf(&paths, "/proc/self/fd/%d", fd);
    struct recording_summary *summary = recording_summary_read(&paths);
    if (summary)
        use(summary);
    recording_summary_free(summary);
    strings_free(&paths);
    close(fd);
    free(bytes);
    return 0;
}
