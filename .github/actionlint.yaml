self-hosted-runner:
  labels: [gpu]
config-variables: [GPUKIT_GPU_RUNNER]
