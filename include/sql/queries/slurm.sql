-- name: accounted_until
SELECT extract(epoch FROM accounted_until)::bigint FROM nightbench_data.slurm_clusters WHERE cluster = %(cluster)s;

-- name: begin
-- Locks the cluster's row, so that two snapshots are stored one after the other.
INSERT INTO nightbench_data.slurm_clusters AS c (cluster) VALUES (%(cluster)s)
ON CONFLICT (cluster) DO UPDATE SET cluster = c.cluster
RETURNING c.polled_at >= to_timestamp(%(taken_at)s) AND c.polled_at < to_timestamp(%(taken_at)s) + interval '10 minutes';

-- name: stage
-- Times are Unix time and lists are text, since pgcopy encodes those several times faster.
CREATE TEMPORARY TABLE staged_jobs (
    job_id bigint, submit_time bigint, job_state text, ended boolean, nodes text,
    array_job_id bigint, array_task_id bigint, array_tasks text, name text, user_id bigint, user_name text,
    group_id bigint, slurm_cluster text, partition text, current_working_directory text, node_count bigint,
    cpus bigint, priority bigint, time_limit bigint, eligible_time bigint, start_time bigint, end_time bigint,
    exit_code bigint, exit_signal bigint, derived_exit_code bigint, gpus bigint, gpu_type text,
    memory_per_node bigint, memory_per_cpu bigint, command text, batch_flag boolean, batch_host text, tasks bigint,
    tasks_per_node bigint, cpus_per_task bigint, deadline bigint, preempt_time bigint, suspend_time bigint,
    resize_time bigint, restart_cnt bigint
) ON COMMIT DROP;
CREATE TEMPORARY TABLE staged_accounts (LIKE staged_jobs) ON COMMIT DROP;
CREATE TEMPORARY TABLE staged_shares (node text, job_id bigint, cpus bigint) ON COMMIT DROP;

-- name: upsert_queue
ANALYZE staged_jobs (job_id, submit_time);
INSERT INTO nightbench_data.slurm_jobs AS j
SELECT DISTINCT ON (job_id, submit_time)
       %(cluster)s, job_id, to_timestamp(submit_time), array_job_id, array_task_id, array_tasks, name, job_state,
       user_id, user_name, group_id, slurm_cluster, partition, command, current_working_directory, batch_flag,
       batch_host, string_to_array(nodes, ','), node_count, cpus, tasks, tasks_per_node, cpus_per_task,
       memory_per_node, memory_per_cpu, priority, time_limit, to_timestamp(deadline), to_timestamp(preempt_time),
       to_timestamp(suspend_time), to_timestamp(eligible_time), to_timestamp(start_time), to_timestamp(end_time),
       to_timestamp(resize_time), restart_cnt, exit_code, exit_signal, derived_exit_code, gpus, gpu_type, ended, NULL
FROM staged_jobs
ON CONFLICT (cluster, job_id, submit_time) DO UPDATE SET (
    array_job_id, array_task_id, array_tasks, name, job_state, user_id, user_name, group_id, slurm_cluster, partition,
    command, current_working_directory, batch_flag, batch_host, nodes, node_count, cpus, tasks, tasks_per_node,
    cpus_per_task, memory_per_node, memory_per_cpu, priority, time_limit, deadline, preempt_time, suspend_time,
    eligible_time, start_time, end_time, resize_time, restart_cnt, exit_code, exit_signal, derived_exit_code, gpus,
    gpu_type, ended, last_seen_at
) = (
    excluded.array_job_id, excluded.array_task_id, excluded.array_tasks, excluded.name, excluded.job_state,
    excluded.user_id, excluded.user_name, excluded.group_id, excluded.slurm_cluster, excluded.partition,
    excluded.command, excluded.current_working_directory, excluded.batch_flag, excluded.batch_host, excluded.nodes,
    excluded.node_count, excluded.cpus, excluded.tasks, excluded.tasks_per_node, excluded.cpus_per_task,
    excluded.memory_per_node, excluded.memory_per_cpu, excluded.priority, excluded.time_limit, excluded.deadline,
    excluded.preempt_time, excluded.suspend_time, excluded.eligible_time, excluded.start_time, excluded.end_time,
    excluded.resize_time, excluded.restart_cnt, excluded.exit_code, excluded.exit_signal, excluded.derived_exit_code,
    excluded.gpus, excluded.gpu_type, excluded.ended, NULL
)
WHERE j IS DISTINCT FROM excluded AND (excluded.ended OR NOT j.ended);

-- name: upsert_accounts
-- sacct knows fewer fields than squeue, so it only completes a job whose end squeue has not shown.
INSERT INTO nightbench_data.slurm_jobs AS j (
    cluster, job_id, submit_time, array_job_id, array_task_id, array_tasks, name, job_state, user_id, user_name,
    group_id, slurm_cluster, partition, current_working_directory, nodes, node_count, cpus, memory_per_node,
    memory_per_cpu, priority, time_limit, eligible_time, start_time, end_time, exit_code, exit_signal,
    derived_exit_code, gpus, gpu_type, ended
)
SELECT DISTINCT ON (job_id, submit_time)
       %(cluster)s, job_id, to_timestamp(submit_time), array_job_id, array_task_id, array_tasks, name, job_state,
       user_id, user_name, group_id, slurm_cluster, partition, current_working_directory, string_to_array(nodes, ','),
       node_count, cpus, memory_per_node, memory_per_cpu, priority, time_limit, to_timestamp(eligible_time),
       to_timestamp(start_time), to_timestamp(end_time), exit_code, exit_signal, derived_exit_code, gpus, gpu_type, true
FROM staged_accounts
WHERE ended
ORDER BY job_id, submit_time, end_time DESC
ON CONFLICT (cluster, job_id, submit_time) DO UPDATE SET (
    array_task_id, array_tasks, job_state, partition, nodes, node_count, cpus, eligible_time, start_time, end_time,
    exit_code, exit_signal, derived_exit_code, gpus, gpu_type, ended, last_seen_at
) = (
    excluded.array_task_id, excluded.array_tasks, excluded.job_state, excluded.partition, excluded.nodes,
    excluded.node_count, excluded.cpus, excluded.eligible_time, excluded.start_time, excluded.end_time,
    excluded.exit_code, excluded.exit_signal, excluded.derived_exit_code, greatest(excluded.gpus, j.gpus),
    coalesce(excluded.gpu_type, j.gpu_type), true, NULL
)
WHERE NOT j.ended;

-- name: mark_vanished
UPDATE nightbench_data.slurm_jobs j
SET last_seen_at = coalesce(c.polled_at, to_timestamp(%(taken_at)s)), job_state = 'UNKNOWN'
FROM nightbench_data.slurm_clusters c
WHERE c.cluster = %(cluster)s AND j.cluster = %(cluster)s AND NOT j.ended AND j.last_seen_at IS NULL
  AND j.job_id <> ALL (%(unreadable)s::bigint[])
  AND NOT EXISTS (SELECT FROM staged_jobs s WHERE s.job_id = j.job_id AND to_timestamp(s.submit_time) = j.submit_time);

-- name: insert_node_jobs
INSERT INTO nightbench_data.slurm_node_jobs
SELECT %(cluster)s, to_timestamp(%(taken_at)s), node, array_agg(job_id ORDER BY job_id), array_agg(cpus ORDER BY job_id)
FROM staged_shares
GROUP BY node;

-- name: clear_samples
-- The old ones, and any of this very second, which a clock that was set back gives twice.
DELETE FROM nightbench_data.slurm_nodes
WHERE cluster = %(cluster)s AND ("timestamp" < to_timestamp(%(keep_from)s) OR "timestamp" = to_timestamp(%(taken_at)s));
DELETE FROM nightbench_data.slurm_node_jobs
WHERE cluster = %(cluster)s AND ("timestamp" < to_timestamp(%(keep_from)s) OR "timestamp" = to_timestamp(%(taken_at)s));

-- name: finish
UPDATE nightbench_data.slurm_clusters
SET polled_at = to_timestamp(%(taken_at)s), accounted_until = to_timestamp(%(accounted_until)s)
WHERE cluster = %(cluster)s;
