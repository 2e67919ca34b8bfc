#include "util/base64.h"

#include <stdint.h>
#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_read(struct buf *out, const char *text)
{
    uint32_t group = 0;
    int bits = 0;
    for (const char *digit; *text && (digit = strchr(digits, *text)); text++) {
        group = (group << 6 | (uint32_t)(digit - digits)) & 0xFFFF;
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            buf_putc(out, (char)(group >> bits));
        }
    }
}

void base64_put(struct buf *out, const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < len ? (unsigned char)bytes[i + j] : 0);
        for (size_t j = 0; j < 4; j++)
            buf_add(out, i + j <= len ? &digits[group >> (18 - 6 * j) & 63] : "=", 1);
    }
}
