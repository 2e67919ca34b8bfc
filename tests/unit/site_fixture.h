/* A small cluster with what a test cluster cannot have: mixed GPUs, two-thread cores, and newer releases'
 * forms. */
#ifndef SJTOP_TESTS_SITE_FIXTURE_H
#define SJTOP_TESTS_SITE_FIXTURE_H

#include "source/slurm/site_text.h"

static const char *const site_fixture_text[SITE_PART_COUNT] = {
    [SITE_CONFIG] = "AccountingStorageEnforce = associations,limits,qos,safe\nDefMemPerCPU = 1000\n"
                    "SelectTypeParameters = CR_CORE_MEMORY\nSLURM_VERSION = 22.05.8\nMaxArraySize = 1001\n",
    [SITE_PARTITIONS] =
        "PartitionName=main AllowGroups=ALL Default=YES QoS=N/A DefaultTime=NONE MaxNodes=UNLIMITED "
        "MaxTime=2-00:00:00 MinNodes=0 Nodes=g[1-2] OverSubscribe=NO State=UP TotalNodes=2 "
        "TRESBillingWeights=CPU=1.0,Mem=0.25G,GRES/gpu=10\n"
        "PartitionName=short Default=NO QoS=tests MaxTime=00:30:00 Nodes=g1 Exclusive=NODE State=UP\n",
    [SITE_NODES] =
        "NodeName=g1 CPUAlloc=4 CPUEfctv=30 CPUTot=32 CPULoad=3.05 AvailableFeatures=ib,zen "
        "Gres=gpu:a100:2(S:0,1),gpu:v100:1(S:0),mps:100 GresUsed=gpu:a100:1(IDX:0,2),gpu:v100:0(IDX:N/A) "
        "OS=Linux 5.14 #1 SMP RealMemory=65000 AllocMem=4000 MemSpecLimit=1000 State=MIXED ThreadsPerCore=2\n"
        "NodeName=g2 CPUAlloc=0 CPUTot=32 CPULoad=N/A Gres=gpu:4 GresUsed=gpu:(null):0(IDX:N/A) "
        "RealMemory=64000 AllocMem=0 State=IDLE+DRAIN Reason=DIMM State=bad [2] [root@1700000000] "
        "Comment=x\n",
    [SITE_RESERVATIONS] = "No reservations in the system\n",
    [SITE_LIMITS] =
        "ClusterName=c Account=lab UserName= Partition= ID=3\n ParentAccount=root(1) DefAssoc=No\n"
        " GrpTRESMins=cpu=N(0),billing=50000(70)\n"
        "ClusterName=c Account=lab UserName=ada(1000) Partition= ID=4\n ParentAccount= DefAssoc=Yes\n"
        " MaxTRESPJ=cpu=40\n"
        "QOS=tests(2)\n GrpWall=N(0.00)\n MaxTRESPJ=cpu=8\n Account Limits\n  No Accounts\n User Limits\n"
        "  1001\n   MaxJobsPU=3(1)\n  1000\n   MaxJobsPU=3(2)\n",
    [SITE_QOS_RULES] = "tests||1.000000|\n",
};

static inline void site_fixture(struct site *site)
{
    *site = (struct site){0};
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        site_read(site, part, site_fixture_text[part], "ada");
}

#endif
