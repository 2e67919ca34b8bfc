#include "model/detail.h"

#include <stdlib.h>

void job_detail_free(struct job_detail *detail)
{
    if (!detail)
        return;
#define X(member, column) free(detail->member);
    JOB_DETAILS(X)
#undef X
    free(detail->submit_line);
    free(detail);
}
