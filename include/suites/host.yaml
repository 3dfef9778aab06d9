# CPU, memory bandwidth and disk. The target needs only Python 3.6 or later.
version: 2
name: host
# schedule: "0 2 * * *"

variables:
  python: python3
  disk_folder: "."  # a folder on the disk to measure; "." is the case's own, under the target's workdir

targets:
  here: {backend: local}

benchmarks:
  cpu:
    command: |
      "$python" cpu.py --kernel "$kernel" --cores "$cores" > "$NIGHTBENCH_RESULTS"
    files: [../workloads/cpu.py, ../workloads/harness.py]
    tags: [cpu]
    matrix:
      kernel: [hash, compress, sort]
      cores: [1, all]
    timeout: 2m
    metrics:
      throughput: {unit: MB/s, better: higher}
      wrong_results: {gate: true, max: 0}

  memory:
    command: |
      "$python" memory.py --mib "$mib" > "$NIGHTBENCH_RESULTS"
    files: [../workloads/memory.py, ../workloads/harness.py]
    tags: [memory]
    matrix:
      mib: [4, 512]  # within the last-level cache, and well past it
    timeout: 2m
    metrics:
      copy_bandwidth: {unit: GB/s, better: higher}
      fill_bandwidth: {unit: GB/s, better: higher}
      wrong_results: {gate: true, max: 0}

  disk:
    command: |
      "$python" disk.py --folder "$disk_folder" > "$NIGHTBENCH_RESULTS"
    files: [../workloads/disk.py, ../workloads/harness.py]
    tags: [disk]
    timeout: 5m
    metrics:
      write_bandwidth: {unit: MB/s, better: higher}
      read_bandwidth: {unit: MB/s, better: higher}
      random_reads: {unit: IOPS, better: higher}
      sync_latency: {unit: ms, better: lower}
      wrong_results: {gate: true, max: 0}
