CREATE TABLE nightbench_data.slurm_clusters (
    cluster text PRIMARY KEY,
    polled_at timestamptz,
    accounted_until timestamptz -- jobs that ended before this have been read from sacct
);

-- Slurm reuses ids, and gives a requeued job a new submit time. Each started array task has an id of its own.
CREATE TABLE nightbench_data.slurm_jobs (
    cluster text NOT NULL,
    job_id bigint NOT NULL,
    submit_time timestamptz NOT NULL,
    array_job_id bigint,
    array_task_id bigint,
    array_tasks text, -- those that still wait under this id, such as 2-400%8
    name text,
    job_state text NOT NULL,
    user_id bigint,
    user_name text,
    group_id bigint,
    slurm_cluster text, -- Slurm's own ClusterName, which two clusters may share
    partition text,
    command text,
    current_working_directory text,
    batch_flag boolean,
    batch_host text,
    nodes text[] NOT NULL,
    node_count bigint,
    cpus bigint,
    tasks bigint,
    tasks_per_node bigint,
    cpus_per_task bigint,
    memory_per_node bigint, -- MiB
    memory_per_cpu bigint,
    priority bigint,
    time_limit bigint, -- minutes
    deadline timestamptz,
    preempt_time timestamptz,
    suspend_time timestamptz,
    eligible_time timestamptz,
    start_time timestamptz,
    end_time timestamptz,
    resize_time timestamptz,
    restart_cnt bigint,
    exit_code bigint,
    exit_signal bigint,
    derived_exit_code bigint,
    gpus bigint,
    gpu_type text,
    ended boolean NOT NULL,
    last_seen_at timestamptz, -- of a job that left the queue with no record of its end
    PRIMARY KEY (cluster, job_id, submit_time)
);
CREATE INDEX ON nightbench_data.slurm_jobs (cluster) WHERE NOT ended AND last_seen_at IS NULL;
CREATE INDEX ON nightbench_data.slurm_jobs (coalesce(end_time, last_seen_at, 'infinity'));

CREATE TABLE nightbench_data.slurm_node_jobs (
    cluster text NOT NULL,
    "timestamp" timestamptz NOT NULL,
    node text NOT NULL,
    jobs bigint[] NOT NULL,
    cpus bigint[] NOT NULL,
    PRIMARY KEY (cluster, "timestamp", node)
);

CREATE TABLE nightbench_data.slurm_nodes (
    cluster text NOT NULL,
    "timestamp" timestamptz NOT NULL,
    node text NOT NULL,
    state text NOT NULL,
    reason text,
    cpu_load double precision,
    cpus bigint,
    cpus_allocated bigint,
    memory_mib bigint,
    memory_allocated_mib bigint,
    memory_used_mib bigint,
    gpus bigint,
    gpus_allocated bigint,
    PRIMARY KEY (cluster, "timestamp", node)
);

CREATE VIEW nightbench.slurm_jobs AS
SELECT job_id, array_job_id, array_task_id, name, job_state, user_id, user_name, group_id, cluster, partition,
       command, current_working_directory, batch_flag, batch_host, nodes, node_count, cpus, tasks, tasks_per_node,
       cpus_per_task, memory_per_node, memory_per_cpu, priority, time_limit, deadline, submit_time, preempt_time,
       suspend_time, eligible_time, start_time, end_time, resize_time, restart_cnt, exit_code, derived_exit_code,
       gpus, gpu_type, exit_signal, array_tasks, slurm_cluster, last_seen_at
FROM nightbench_data.slurm_jobs;

CREATE VIEW nightbench.slurm_node_jobs AS SELECT * FROM nightbench_data.slurm_node_jobs;

CREATE VIEW nightbench.slurm_nodes AS SELECT * FROM nightbench_data.slurm_nodes;

-- The case's own job, whose name is unique, tells which cluster it ran on. If no snapshot holds it, ClusterName does.
CREATE VIEW nightbench.slurm_neighbours AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose,
       e.id AS execution_id, j.cluster, j.job_id, j.name, j.user_name, j.job_state, j.cpus, j.gpus,
       j.start_time, j.end_time,
       ARRAY(SELECT node FROM unnest(j.nodes) node WHERE node = ANY (own.nodes)) AS shared_nodes,
       extract(epoch FROM least(coalesce(j.end_time, j.last_seen_at), e.ended_at) - greatest(j.start_time, e.started_at))
           ::double precision AS shared_s
FROM nightbench_data.executions e
JOIN nightbench_data.runs r USING (run_id)
CROSS JOIN LATERAL (
    SELECT ARRAY(SELECT jsonb_array_elements_text(e.details -> 'nodes')) AS nodes,
           ARRAY(
               SELECT o.cluster
               FROM nightbench_data.slurm_clusters
               JOIN nightbench_data.slurm_jobs o USING (cluster)
               WHERE o.job_id = substring(e.details ->> 'job_id' FROM '^\d{1,18}$')::bigint
                 AND o.name = e.details ->> 'job_name'
           ) AS clusters
    WHERE jsonb_typeof(e.details -> 'nodes') = 'array' AND e.details ? 'job_name'
    OFFSET 0 -- once for each case, not for each job that it is compared with
) own
JOIN nightbench_data.slurm_jobs j
  ON coalesce(j.end_time, j.last_seen_at, 'infinity') > e.started_at
 AND j.start_time < coalesce(e.ended_at, e.started_at)
 AND j.nodes && own.nodes
 AND j.name IS DISTINCT FROM e.details ->> 'job_name'
 AND (j.cluster = ANY (own.clusters) OR (own.clusters = '{}' AND j.slurm_cluster = e.details ->> 'cluster'));
