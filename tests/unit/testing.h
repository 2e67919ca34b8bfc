/* cmocka, with the headers that it needs before it. */
#ifndef SJTOP_TESTS_TESTING_H
#define SJTOP_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Compares a string that the caller owns, and frees it. */
#define assert_own_string(actual, expected) \
    do { \
        char *own = (actual); \
        assert_non_null(own); \
        assert_string_equal(own, expected); \
        free(own); \
    } while (0)

#endif
