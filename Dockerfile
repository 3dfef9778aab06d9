# One image for Airflow's components and for the demo's SSH target. See docs/deployment.md.
FROM python:3.11-slim-bookworm

# The package's own host keys are removed, or every container of this image would share them.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client openssh-server \
    && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_*

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 50000 --create-home --shell /bin/bash nightbench \
    && install -d -o nightbench -g nightbench -m 700 /var/lib/nightbench /secrets /demo-keys

# The base image has no compiled standard library, and our user could not keep one: every task would compile it.
RUN python -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"

ENV PATH=/opt/nightbench/.venv/bin:$PATH \
    NIGHTBENCH_TOOLS=/opt/nightbench-tools

WORKDIR /opt/nightbench
COPY . .
RUN UV_NO_CACHE=1 PIP_NO_CACHE_DIR=1 scripts/setup \
    && python -P -c "from nightbench.tools import ensure_allure; ensure_allure()" \
    && rm -rf /opt/nightbench-tools/downloads /root/.npm \
    && chmod -R a+rX /opt/nightbench /opt/nightbench-tools

USER nightbench
