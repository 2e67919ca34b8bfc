/* The reader and the checks of batch scripts. */
#include "../unit/site_fixture.h"
#include "judge/check/check.h"
#include "util/buf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf text = {0};
    struct site site;
    buf_add(&text, data, size);
    site_fixture(&site);
    struct findings findings = {0};
    check_script(buf_str(&text), size, &(struct check_setup){.site = &site, .user = "ada"}, &findings, NULL);
    findings_free(&findings);
    site_free(&site);
    buf_free(&text);
    return 0;
}
