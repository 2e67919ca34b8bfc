/* What a job's log adds to its record. */
#include "judge/findings/rules.h"

enum severity judge_hidden_failure(const struct job_facts *facts)
{
    (void)facts;
    return SEVERITY_NONE;
}

void explain_hidden_failure(const struct job_facts *facts, struct finding *finding)
{
    (void)facts;
    (void)finding;
}

enum severity judge_crashed_running(const struct job_facts *facts)
{
    (void)facts;
    return SEVERITY_NONE;
}

void explain_crashed_running(const struct job_facts *facts, struct finding *finding)
{
    (void)facts;
    (void)finding;
}

enum severity judge_will_time_out(const struct job_facts *facts)
{
    (void)facts;
    return SEVERITY_NONE;
}

void explain_will_time_out(const struct job_facts *facts, struct finding *finding)
{
    (void)facts;
    (void)finding;
}
