# How long a model server on GKE takes to get Ready, for settings of the Cloud Storage FUSE sidecar and its volume.
# Set the variables and the target, and give the pod's service account read access to the bucket.
version: 2
name: model-load

variables:
  bucket: my-models
  model: llama-3.1-8b  # a folder of the bucket
  service_account: model-reader

targets:
  cluster: {backend: kubernetes, connection: kubernetes_default, namespace: benchmarks, queue_timeout: 30m}

x-load: &load
  measure: ready
  pod: pods/model-server.yaml
  gpus: 1
  repeats: 3
  timeout: 20m
  fail_on: ["CUDA out of memory"]

x-model: &model
  /spec/serviceAccountName: ${service_account}
  /spec/containers/0/args/0: --model=/models/${model}
  /spec/volumes/0/csi/volumeAttributes/bucketName: ${bucket}

benchmarks:
  sidecar:
    <<: *load
    matrix:
      cpu_request: [500m, 4]
      cpu_limit: [2, 8]
      memory: {base: 2Gi, factor: 4, max: 8Gi}
    exclude: ["cpu_request > cpu_limit"]
    set:
      <<: *model
      /metadata/annotations/gke-gcsfuse~1cpu-request: ${cpu_request}
      /metadata/annotations/gke-gcsfuse~1cpu-limit: ${cpu_limit}
      /metadata/annotations/gke-gcsfuse~1memory-request: ${memory}
      /metadata/annotations/gke-gcsfuse~1memory-limit: ${memory}

  volume:
    <<: *load
    sweep: one-at-a-time
    matrix:
      cache: [50Gi, 20Gi]
      parallel: [true, false]
      chunk_mb: [50, 10, 200]
    set:
      <<: *model
      /spec/volumes/0/csi/volumeAttributes/fileCacheCapacity: ${cache}
      /spec/volumes/0/csi/volumeAttributes/mountOptions: >-
        implicit-dirs,file-cache:enable-parallel-downloads:${parallel},file-cache:download-chunk-size-mb:${chunk_mb}
