/* The config file's parser. */
#include "util/config.h"
#include "util/buf.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf text = {0};
    struct config config;
    buf_add(&text, data, size);
    config_init(&config);
    free(config_parse(&config, text.data, "fuzz", size % 2));
    config_free(&config);
    buf_free(&text);
    return 0;
}
