"""Airflow's settings. A test holds docker-compose.yaml to the same ones."""

FIXED = {
    "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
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
    # Listing the folder is cheap, and a new or touched file is parsed at once. Parsing is not cheap.
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "2",
    "AIRFLOW__DAG_PROCESSOR__BUNDLE_REFRESH_CHECK_INTERVAL": "1",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "30",
    "AIRFLOW__LOGGING__NAMESPACE_LEVELS": "airflow.dag_processing.manager=WARNING",  # 3 lines a listing.
    "AIRFLOW__DAG_PROCESSOR__PRINT_STATS_INTERVAL": "0",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    # The wait between one task's end and the next one's start.
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.5",
    # A task that was killed with the stack is retried this soon.
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    "AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL": "30",
    # The default of 5 s is too short on a machine that is busy with a benchmark.
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "30",
    # In a wide font, Airflow's navigation would cut this label off.
    "AIRFLOW__API__THEME": '{"globalCss": {"a[aria-label=Benchmarks]": {"letterSpacing": "-0.07em"}}}',
}

# Settings of the user's other Airflow that would lead this one away from its own files and database.
FOREIGN_PREFIXES = (
    "AIRFLOW_CONFIG",
    "AIRFLOW__DATABASE__SQL_ALCHEMY_",
    "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST",
    "AIRFLOW__API__SSL_",
    "AIRFLOW__API_AUTH__",
)
