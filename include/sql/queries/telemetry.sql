-- name: delete_run
-- A trigger takes the buckets with their summaries.
DELETE FROM nightbench_data.telemetry_summaries
WHERE execution_id IN (SELECT id FROM nightbench_data.executions WHERE run_id = %(run_id)s);

-- name: insert_summaries
INSERT INTO nightbench_data.telemetry_summaries (execution_id, summary)
SELECT execution_id, summary FROM json_populate_recordset(NULL::nightbench_data.telemetry_summaries, %(rows)s)
ON CONFLICT DO NOTHING;

-- name: ensure_month
SELECT nightbench_data.ensure_telemetry_month(%(month)s);

-- name: copy_buckets
COPY nightbench_data.telemetry (
    execution_id, node, device, gpu_index, sampled_at, samples, throttle_mask,
    utilization_pct_min, utilization_pct, utilization_pct_max,
    memory_utilization_pct_min, memory_utilization_pct, memory_utilization_pct_max,
    memory_used_mib_min, memory_used_mib, memory_used_mib_max,
    power_w_min, power_w, power_w_max,
    temperature_c_min, temperature_c, temperature_c_max,
    clock_mhz_min, clock_mhz, clock_mhz_max,
    memory_clock_mhz_min, memory_clock_mhz, memory_clock_mhz_max,
    busy_cpu_cores_min, busy_cpu_cores, busy_cpu_cores_max,
    own_cpu_cores_min, own_cpu_cores, own_cpu_cores_max,
    foreign_cpu_cores_min, foreign_cpu_cores, foreign_cpu_cores_max,
    own_memory_mib_min, own_memory_mib, own_memory_mib_max
) FROM STDIN (FORMAT binary);
