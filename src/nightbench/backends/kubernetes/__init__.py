"""`backend: kubernetes`: cases as pods in one namespace."""

import importlib.util

from nightbench.errors import NightbenchError

if importlib.util.find_spec("kubernetes_asyncio") is None:
    raise NightbenchError(
        "a kubernetes target needs the Kubernetes client; run pip install '/path/to/nightbench[kubernetes]'"
    )

from nightbench.backends.kubernetes.backend import KubernetesBackend

BACKEND = KubernetesBackend
