# The ids in case-ids.txt name users' stored history, so they never change.
name: gpu-nightly
schedule: "0 2 * * *"
timezone: Europe/Berlin
variables: {model: llama-8b}

targets:
  rig: {backend: ssh, connection: rig_ssh}
  rack: {backend: ssh, hosts: [gpu01, ci@gpu02]}
  hpc: {backend: slurm, connection: login_ssh, partition: gpu}
  here: {backend: local}

benchmarks:
  gemm:
    command: python3 gemm.py --size "$size" --dtype "$dtype" > "$NIGHTBENCH_RESULTS"
    targets: [rig, hpc]
    tags: [gpu]
    requires: {gpus: 1}
    matrix:
      size: {base: 2048, factor: 2, max: 4096}
      dtype: [bf16, fp16]
    exclude: [{size: 2048, dtype: fp16}]
    include: [{size: 100, dtype: fp8}]
    warmup: 1
    repeats: 5
    timeout: 10m
    fail_on: ["CUDA out of memory", {regex: "Xid \\d+"}]
    results: {format: csv}
    metrics:
      tflops: {unit: TFLOP/s, better: higher, min: 100}
  plain:
    command: "true"
  escaped:
    command: "true"
    targets: [here]
    matrix:
      text: ["a b", "100%", "a,b=[c]", "two\nlines", "größe", ""]
