# nightbench on a team's server: `docker compose up --build --wait`. See docs/deployment.md.
name: nightbench

# Docker's default keeps a container's output for ever.
x-logging: &logging
  driver: json-file
  options: {max-size: 10m, max-file: "3"}

x-image: &image
  build: .
  init: true
  logging: *logging

x-airflow: &airflow
  <<: *image
  restart: unless-stopped
  environment:
    # The embedded stack's settings; src/nightbench/stack/settings.py gives the reasons.
    AIRFLOW__CORE__EXECUTOR: nightbench.airflow.executor.LocalExecutor
    AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST: '[{"name": "dags-folder", "classpath": "nightbench.airflow.bundle.DagFolder", "kwargs": {}}]'
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__AUTH_MANAGER: airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "False"
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
    AIRFLOW__CORE__PARALLELISM: "8"
    AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL: "4"
    AIRFLOW__DAG_PROCESSOR__BUNDLE_REFRESH_CHECK_INTERVAL: "1"
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "120"
    AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "600"
    AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "660"
    AIRFLOW__LOGGING__NAMESPACE_LEVELS: airflow.dag_processing.manager=WARNING airflow.models.dag=WARNING airflow.serialization.definitions.dag=WARNING
    AIRFLOW__DAG_PROCESSOR__PRINT_STATS_INTERVAL: "0"
    AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL: "0"
    AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: "0"
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "90"
    AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL: "30"
    AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL: "1"
    AIRFLOW__WORKERS__MAX_FAILED_HEARTBEATS: "15"
    AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "30"
    AIRFLOW__API__THEME: '{"globalCss": {"a[aria-label=Benchmarks]": {"letterSpacing": "-0.07em"}}}'

    AIRFLOW__API__HOST: 0.0.0.0
    AIRFLOW__API__PORT: "8080"
    AIRFLOW__API__BASE_URL: ${NIGHTBENCH_URL:-http://127.0.0.1:${NIGHTBENCH_PORT:-8080}}
    # A proxy arrives from the network's gateway, whose address varies. The port is published on loopback only.
    FORWARDED_ALLOW_IPS: "*"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/

    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD: cat /secrets/airflow_database
    AIRFLOW__CORE__FERNET_KEY_CMD: cat /secrets/fernet_key
    AIRFLOW__API__SECRET_KEY_CMD: cat /secrets/api_secret
    AIRFLOW__API_AUTH__JWT_SECRET_CMD: cat /secrets/jwt_secret
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /secrets/logins.json

    AIRFLOW__CORE__DAGS_FOLDER: /opt/nightbench/dags
    AIRFLOW__CORE__PLUGINS_FOLDER: /opt/nightbench/plugins
    AIRFLOW_HOME: /var/lib/nightbench/airflow
    NIGHTBENCH_HOME: /var/lib/nightbench
    NIGHTBENCH_RUNS: /var/lib/nightbench/runs
  volumes:
    - state:/var/lib/nightbench
    - secrets:/secrets
    - ./dags:/opt/nightbench/dags:ro
    - ./plugins:/opt/nightbench/plugins:ro
    - ./include/suites:/opt/nightbench/include/suites:ro
    - ./include/workloads:/opt/nightbench/include/workloads:ro
  depends_on:
    migrate: {condition: service_completed_successfully}

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 3
  start_period: 120s

services:
  secrets:
    <<: *image
    command: [python, docker/make_secrets.py, /secrets, /demo-keys]
    volumes:
      - secrets:/secrets
      - demo-keys:/demo-keys

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, --max_connections=200]
    shm_size: 256m
    logging: *logging
    environment:
      POSTGRES_USER: nightbench
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
      POSTGRES_DB: airflow
    ports:
      - 127.0.0.1:${NIGHTBENCH_POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
      - ./docker/create-results-database.sh:/docker-entrypoint-initdb.d/create-results-database.sh:ro
    healthcheck:
      <<: *health
      # Over TCP, which the image's temporary server for first-time set-up does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nightbench, --dbname=airflow]
      interval: 5s
    depends_on:
      secrets: {condition: service_completed_successfully}

  migrate:
    <<: *airflow
    restart: "no"
    # The import leaves alone a connection that exists, so edits in the UI last.
    command: [sh, -c, airflow db migrate && airflow connections import /secrets/connections.json]
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [airflow, api-server, --proxy-headers]
    ports:
      - 127.0.0.1:${NIGHTBENCH_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: [CMD, python, docker/is_healthy.py, metadatabase]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, python, docker/is_healthy.py, scheduler]

  triggerer:
    <<: *airflow
    command: [airflow, triggerer, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, python, docker/is_healthy.py, triggerer]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, python, docker/is_healthy.py, dag_processor]

  demo-target:
    <<: *image
    restart: unless-stopped
    hostname: demo-target  # or each new container would be another node to the results
    command: [/usr/sbin/sshd, -D, -e, -f, /opt/nightbench/docker/sshd_config]
    volumes:
      - demo-keys:/demo-keys:ro
    healthcheck:
      <<: *health
      test: [CMD, ssh-keyscan, -t, ed25519, -p, "2222", 127.0.0.1]
    depends_on:
      secrets: {condition: service_completed_successfully}

volumes:
  postgres:
  state:
  secrets:
  demo-keys:
