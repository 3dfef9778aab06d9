"""Airflow's settings. A test holds docker-compose.yaml to the same ones."""

FIXED = {
    # Airflow's local executor and DAG folder, with less to do while nothing happens. See those modules.
    "AIRFLOW__CORE__EXECUTOR": "nightbench.airflow.executor.LocalExecutor",
    "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": (
        '[{"name": "dags-folder", "classpath": "nightbench.airflow.bundle.DagFolder", "kwargs": {}}]'
    ),
    "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    "AIRFLOW__CORE__AUTH_MANAGER": (
        "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager"
    ),
    "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",  # A name and a role, not a password.
    "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
}

# The same variables in the caller's environment override these.
TUNING = {
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    # Each slot is a forked worker, and a running benchmark holds none.
    "AIRFLOW__CORE__PARALLELISM": "8",
    # Listing the folder is cheap, and a changed DAG file or suite is parsed at once. Parsing is not cheap.
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "4",
    "AIRFLOW__DAG_PROCESSOR__BUNDLE_REFRESH_CHECK_INTERVAL": "1",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "120",
    # A benchmark may leave little of the machine, and a file that is given up has no DAGs until its next parse.
    "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "600",
    "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "660",
    # These write three lines for each listing, and two for each DAG at each parse.
    "AIRFLOW__LOGGING__NAMESPACE_LEVELS": (
        "airflow.dag_processing.manager=WARNING airflow.models.dag=WARNING "
        "airflow.serialization.definitions.dag=WARNING"
    ),
    "AIRFLOW__DAG_PROCESSOR__PRINT_STATS_INTERVAL": "0",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    # The executor does the waiting.
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0",
    # A task that was killed with the stack is retried this soon.
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    "AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL": "30",
    # A worker often notices its task's end only at the next heartbeat, and holds its slot until then.
    "AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL": "1",
    "AIRFLOW__WORKERS__MAX_FAILED_HEARTBEATS": "15",  # As long as the default 3 take at the default 5 s.
    # The default of 5 s is too short on a machine that is busy with a benchmark.
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "30",
    # In a wide font, Airflow's navigation would cut this label off.
    "AIRFLOW__API__THEME": '{"globalCss": {"a[aria-label=Benchmarks]": {"letterSpacing": "-0.07em"}}}',
}

# Settings of the user's other Airflow that would lead this one away from its own files and database.
FOREIGN_PREFIXES = (
    "AIRFLOW_CONFIG",
    "AIRFLOW__DATABASE__SQL_ALCHEMY_",
    "AIRFLOW__API__SSL_",
    "AIRFLOW__API_AUTH__",
)
