"""Stands in for nccl-tests 2.19, which needs GPUs. Started as COLLECTIVE_perf, it sweeps as its flags say."""

import argparse
import os
import sys

BUS_GB_S, LATENCY_US, FLOAT_BYTES = 450 * float(os.environ.get("STAND_IN_SHARE", 1)), 20, 4


def size(text):
    power = "KMG".find(text[-1].upper()) + 1
    return int(float(text[:-1] if power else text) * 1024**power)


def sizes(options):
    at = options.minbytes
    while at <= options.maxbytes:
        yield at
        at = at * options.stepfactor if options.stepfactor > 1 else at + options.stepbytes


parser = argparse.ArgumentParser()
parser.add_argument("-b", "--minbytes", type=size, default=32 << 20)
parser.add_argument("-e", "--maxbytes", type=size, default=32 << 20)
parser.add_argument("-i", "--stepbytes", type=size, default=1 << 20)
parser.add_argument("-f", "--stepfactor", type=int, default=1)
parser.add_argument("-g", "--ngpus", type=int, default=1)
options = parser.parse_args()
name = os.path.basename(sys.argv[0])

# Each of a node's tasks takes the next -g cards.
visible = os.environ.get("CUDA_VISIBLE_DEVICES")
cards = len(visible.split(",")) if visible else int(os.environ["STAND_IN_GPUS"])
if (int(os.environ.get("SLURM_LOCALID", 0)) + 1) * options.ngpus > cards:
    sys.exit("node: Test CUDA failure common.cu:1569 'invalid device ordinal'")
if int(os.environ.get("SLURM_PROCID", 0)):
    sys.exit()

ranks = int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) * options.ngpus
reduces = name == "all_reduce_perf"
bus_share = (2 if reduces else 1) * (ranks - 1) / ranks
print(f"# Collective test starting: {name}")
for rank in range(ranks):
    print(f"#  Rank {rank:2} Group  0 Pid 1 on node device {rank % cards:2}")
print("# size count type redop root" + " time algbw busbw #wrong" * 2)
speeds = []
for asked in sizes(options):
    count = asked // FLOAT_BYTES if reduces else asked // FLOAT_BYTES // ranks & ~3
    moved = count * FLOAT_BYTES * (1 if reduces else ranks)
    time_us = LATENCY_US + moved * bus_share / BUS_GB_S / 1e3
    algbw = moved / time_us / 1e3
    speeds.append(algbw * bus_share)
    cells = f"  {time_us:7.1f}  {algbw:6.2f}  {speeds[-1]:6.2f}"
    in_place_wrong = "N/A" if name == "alltoall_perf" else 0
    redop = "sum" if reduces else "none"
    print(f"{moved:12}  {count:12}     float  {redop:>6}      -1{cells}       0{cells}  {in_place_wrong:>6}")
print(f"# Out of bounds values : 0 OK\n# Avg bus bandwidth    : {sum(speeds) / len(speeds):g}")
