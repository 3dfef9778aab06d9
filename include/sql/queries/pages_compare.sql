-- `suites` and `hidden` are the viewer's scope, as in pages_runs.sql. A `run_id` was found within it.

-- name: runs
-- Those that have cases to compare, which a gate has not.
SELECT run_id FROM nightbench_data.runs r
WHERE suite = %(suite)s AND suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s) AND trigger <> 'gate'
  AND started_at <= coalesce(%(until)s::timestamptz, 'infinity')
  AND (SELECT true FROM nightbench_data.executions WHERE run_id = r.run_id AND standing LIMIT 1)
ORDER BY started_at DESC LIMIT %(most)s;

-- name: of_commit
-- As history.latest_run. A commit that breaks every case has no points, and is to be compared all the same.
SELECT run_id FROM nightbench_data.runs r,
     LATERAL (SELECT (SELECT true FROM nightbench_data.points WHERE run_id = r.run_id LIMIT 1) AS has_points) p
WHERE suite = %(suite)s AND suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s)
  AND trigger <> 'gate' AND forgotten_at IS NULL AND coalesce(params -> 'variables', '{}') = '{}'
  AND (revision_tag = %(ref)s OR length(%(ref)s) >= %(shortest)s AND starts_with(revision, %(ref)s))
  AND (has_points OR status = 'failed')
ORDER BY has_points NULLS LAST, started_at DESC LIMIT 1;

-- name: executions
SELECT id, target, host, benchmark, case_id, status, reason_code, left(reason, 600), trended, quarantined, params::text
FROM nightbench_data.executions WHERE run_id = %(run_id)s AND standing ORDER BY id;

-- name: values
-- OFFSET 0 keeps to the index, as in history.results.
SELECT e.id, s.id, s.metric, s.labels, s.history, s.kind, s.unit, s.better, s.min_change, v.repeats
FROM nightbench_data.executions e,
     LATERAL (
         SELECT series_id, array_agg(value ORDER BY repeat) AS repeats FROM nightbench_data.results
         WHERE execution_id = e.id GROUP BY series_id OFFSET 0
     ) v
JOIN nightbench_data.series s ON s.id = v.series_id AND s.judged
WHERE e.run_id = %(run_id)s AND e.standing AND e.trended
ORDER BY s.id;

-- name: varied
SELECT key, array_agg(DISTINCT value)
FROM nightbench_data.executions, jsonb_each_text(params || jsonb_build_object('target', target, 'host', host))
WHERE run_id = %(run_id)s AND standing AND value <> '' AND key <> 'commit'
GROUP BY key HAVING min(value) <> max(value)
ORDER BY key <> 'target', key <> 'host', key;
