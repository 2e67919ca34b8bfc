#include "model/detail.h"

#include "util/alloc.h"
#include "util/str.h"

#include <stdlib.h>

struct job_detail *job_detail_share(struct job_detail *detail)
{
    if (detail)
        detail->sharers++;
    return detail;
}

struct job_detail *job_detail_copy(const struct job_detail *detail)
{
    if (!detail)
        return NULL;
    struct job_detail *copy = xmalloc(sizeof *copy);
    *copy = *detail;
    copy->sharers = 0;
#define X(member, column) copy->member = detail->member ? xstrdup(detail->member) : NULL;
    JOB_DETAILS(X)
    X(submit_line, "")
#undef X
    return copy;
}

bool job_detail_equals(const struct job_detail *a, const struct job_detail *b)
{
    bool equals = a && b && a->saved == b->saved && a->brief == b->brief &&
                  a->accounting_read == b->accounting_read && a->from_accounting == b->from_accounting;
#define X(member, column) equals = equals && str_eq(a->member, b->member);
    JOB_DETAILS(X)
    X(submit_line, "")
#undef X
    return equals;
}

void job_detail_free(struct job_detail *detail)
{
    if (!detail || detail->sharers--)
        return;
#define X(member, column) free(detail->member);
    JOB_DETAILS(X)
#undef X
    free(detail->submit_line);
    free(detail);
}
