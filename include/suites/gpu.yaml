# GPU speed and health with the target's own PyTorch. Without PyTorch or a GPU, every case is skipped.
version: 2
name: gpu
# schedule: "0 2 * * *"

variables:
  python: python3  # one that can import torch, such as /opt/venv/bin/python

targets:
  here: {backend: local}

benchmarks:
  gemm:
    command: |
      "$python" torch_gemm.py --precision "$precision" --size 8192 > "$NIGHTBENCH_RESULTS"
    files: [../workloads/torch_gemm.py, ../workloads/torch_device.py, ../workloads/harness.py]
    tags: [gpu, compute]
    requires: {gpus: 1}
    skip_exit_code: 77
    matrix:
      precision: [fp64, fp32, tf32, fp16, bf16, fp8]
    timeout: 5m
    metrics:
      tflops: {unit: TFLOP/s, better: higher}
      error_ratio: {gate: true, max: 1}

  bandwidth:
    command: |
      "$python" torch_bandwidth.py --path "$direction" > "$NIGHTBENCH_RESULTS"
    files: [../workloads/torch_bandwidth.py, ../workloads/torch_device.py, ../workloads/harness.py]
    tags: [gpu, memory]
    requires: {gpus: 1}
    skip_exit_code: 77
    matrix:
      direction: [device_to_device, host_to_device, device_to_host]
    timeout: 5m
    metrics:
      bandwidth: {unit: GB/s, better: higher}
      wrong_results: {gate: true, max: 0}

  launch:
    command: |
      "$python" torch_launch.py > "$NIGHTBENCH_RESULTS"
    files: [../workloads/torch_launch.py, ../workloads/torch_device.py, ../workloads/harness.py]
    tags: [gpu, latency]
    requires: {gpus: 1}
    skip_exit_code: 77
    timeout: 5m
    metrics:
      launch_latency: {unit: us, better: lower}
      round_trip_latency: {unit: us, better: lower}
      wrong_results: {gate: true, max: 0}

  transformer:
    command: |
      "$python" torch_transformer.py > "$NIGHTBENCH_RESULTS"
    files: [../workloads/torch_transformer.py, ../workloads/torch_device.py, ../workloads/harness.py]
    tags: [gpu, inference]
    requires: {gpus: 1}
    skip_exit_code: 77
    timeout: 5m
    work: {tokens: tokens}
    metrics:
      tokens_per_s: {unit: tokens/s, better: higher}
      error_ratio: {gate: true, max: 1}

  burn:
    command: |
      "$python" torch_burn.py --seconds 120 > "$NIGHTBENCH_RESULTS"
    files:
      - ../workloads/torch_burn.py
      - ../workloads/torch_gemm.py
      - ../workloads/torch_device.py
      - ../workloads/harness.py
    tags: [gpu, burn]
    requires: {gpus: 1}
    skip_exit_code: 77
    repeats: 1
    timeout: 10m
    metrics:
      sustained_tflops: {unit: TFLOP/s, better: higher}
      speed_kept: {unit: "%", better: higher}
      wrong_results: {gate: true, max: 0}
      error_ratio: {gate: true, max: 1}
