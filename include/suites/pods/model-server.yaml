# The pod of model-load.yaml, which fills in the bucket, the model and the settings that it sweeps.
apiVersion: v1
kind: Pod
metadata:
  annotations:
    gke-gcsfuse/volumes: "true"
    gke-gcsfuse/ephemeral-storage-limit: 60Gi
spec:
  containers:
    - name: server
      image: vllm/vllm-openai:v0.11.0
      args: [--model=/models/example, --max-model-len=8192]
      resources:
        requests: {cpu: 4, memory: 24Gi}
        limits: {memory: 24Gi}
      readinessProbe:
        httpGet: {path: /health, port: 8000}
        periodSeconds: 1  # the resolution of the measurement
      volumeMounts:
        - {name: models, mountPath: /models, readOnly: true}
  volumes:
    - name: models
      csi:
        driver: gcsfuse.csi.storage.gke.io
        readOnly: true
        volumeAttributes:
          bucketName: example
          mountOptions: implicit-dirs
