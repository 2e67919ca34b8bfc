/* The readers of what scontrol shows, and the pages made from it. */
#include "../unit/site_fixture.h"
#include "show/pages/nodes_page.h"
#include "util/buf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf text = {0};
    struct site site;
    buf_add(&text, data, size);
    site_fixture(&site);
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        site_read(&site, part, buf_str(&text), "ada");
    struct page page;
    page_init(&page, 80, 24, true);
    for (size_t i = 0; i < site.partitions.len; i++) {
        const struct partition *partition = &site.partitions.at[i];
        struct grid partitions = {0};
        partitions_grid(&partitions, &site, &partition, 1);
        grid_draw(&partitions, &page);
        nodes_limits(&page, &site, partition);
    }
    VEC_EACH (node, &site.nodes)
        node_page(&page, &site, node, NULL, 1);
    nodes_map(&page, &site, NULL, 3);
    nodes_troubles(&page, &site, NULL, 3);
    nodes_reservations(&page, &site, 1, 3);
    page_free(&page);
    site_free(&site);
    buf_free(&text);
    return 0;
}
