-- `search`, `of_run` and `of_case` give the same columns: a series, one of its points, and the verdict on that point.

-- name: search
WITH found AS (
    SELECT s.id, s.suite, s.target, s.host, s.benchmark, s.case_id, s.metric, s.labels, s.kind, s.params, s.unit,
           s.better, s.judged, p.execution_id, p.started_at, p.value, p.low, p.high, p.repeats,
           CASE
               WHEN s.lapse IS NOT NULL AND coalesce(s.lapse_run_id <> ALL (%(hidden)s), true) THEN s.lapse
               WHEN v.state = 'regressed' AND EXISTS (
                   SELECT FROM nightbench_data.acceptances WHERE series_id = s.id AND since >= v.change_at
               ) THEN 'accepted'
               ELSE coalesce(v.state, 'not judged')
           END AS state,
           coalesce(CASE WHEN coalesce(s.lapse_run_id <> ALL (%(hidden)s), true) THEN s.lapse_reason END, v.reason) AS reason,
           v.level, v.low AS band_low, v.high AS band_high, v.unit AS band_unit, v.change_at, v.size,
           v.sensitivity, v.sensitivity_nights, v.advice,
           s.lapse_execution_id IS NULL
               AND p.started_at < max(p.started_at) OVER (PARTITION BY s.suite) - interval '14 days' AS ended
    FROM nightbench_data.present_series s
    CROSS JOIN LATERAL (
        (SELECT * FROM nightbench_data.points
         WHERE series_id = s.id AND baseline AND run_id <> ALL (%(hidden)s) ORDER BY started_at DESC LIMIT 1)
        UNION ALL -- a series that only experiments have measured
        (SELECT * FROM nightbench_data.points
         WHERE series_id = s.id AND run_id <> ALL (%(hidden)s) ORDER BY started_at DESC LIMIT 1)
        LIMIT 1
    ) p
    LEFT JOIN LATERAL (
        SELECT * FROM nightbench_data.verdicts
        WHERE s.judged AND series_id = s.id AND baseline AND run_id <> ALL (%(hidden)s)
        ORDER BY started_at DESC LIMIT 1
    ) v ON true
    WHERE s.suite = ANY (%(suites)s)
      AND (%(ids)s::bigint[] IS NULL OR s.id = ANY (%(ids)s))
      AND (%(suite)s::text IS NULL OR s.suite = %(suite)s)
      AND (%(finding)s::bigint IS NULL
           OR s.id IN (
               SELECT series_id FROM nightbench_data.finding_series m
               JOIN nightbench_data.findings f ON f.id = m.finding_id AND f.state = m.state
               WHERE f.id = %(finding)s
           ))
      AND (%(patterns)s::text[] = '{}' OR concat_ws(
          ' ', s.suite, s.target || '/' || s.host, s.case_id, s.metric, s.kind,
          (SELECT string_agg(key || '=' || value, ' ') FROM json_each_text(s.labels::json))
      ) ILIKE ALL (%(patterns)s::text[]))
)
SELECT id, suite, target, host, benchmark, case_id, metric, labels, kind, params, unit, better, judged, execution_id,
       started_at, value, low, high, repeats, state, reason, level, band_low, band_high, band_unit, change_at, size,
       sensitivity, sensitivity_nights, advice,
       (SELECT jsonb_object_agg(state, count) FROM (
            SELECT state, count(*) FROM found GROUP BY state
            UNION ALL SELECT %(noisy)s, count(advice) FROM found
        ) counted)
FROM found
WHERE %(state)s::text IS NULL OR state = %(state)s OR %(state)s = %(noisy)s AND advice IS NOT NULL
ORDER BY ended, array_position(%(states)s::text[], state), judged DESC, abs(size) DESC NULLS LAST,
         value NOT BETWEEN band_low AND band_high DESC NULLS LAST, id
LIMIT %(most)s OFFSET %(skip)s;

-- name: of_run
SELECT s.id, s.suite, s.target, s.host, s.benchmark, s.case_id, s.metric, s.labels, s.kind, s.params, s.unit, s.better,
       s.judged, p.execution_id, p.started_at, p.value, p.low, p.high, p.repeats,
       coalesce(v.state, 'not judged'), v.reason, v.level, v.low, v.high, v.unit, v.change_at, v.size,
       v.sensitivity, v.sensitivity_nights, v.advice
FROM (
    -- A full join cannot become a nested loop, whatever the planner guesses about a run it has no statistics for.
    SELECT * FROM nightbench_data.points WHERE run_id = %(run_id)s
) p
FULL JOIN (SELECT * FROM nightbench_data.verdicts WHERE run_id = %(run_id)s) v USING (series_id)
JOIN nightbench_data.series s ON s.id = series_id AND s.judged
WHERE coalesce(p.repeats, 0) > 0
ORDER BY s.id;

-- name: of_case
SELECT s.id, s.suite, s.target, s.host, s.benchmark, s.case_id, s.metric, s.labels, s.kind, s.params, s.unit, s.better,
       s.judged, %(id)s, %(at)s, p.repeated, p.low, p.high, p.repeats,
       coalesce(v.state, 'not judged'), v.reason, v.level, v.low, v.high, v.unit, v.change_at, v.size,
       v.sensitivity, v.sensitivity_nights, v.advice
FROM (
    SELECT series_id, array_agg(value) AS repeated, min(value) AS low, max(value) AS high, count(*) AS repeats
    FROM nightbench_data.results WHERE execution_id = %(id)s GROUP BY series_id
) p
JOIN nightbench_data.series s ON s.id = p.series_id
LEFT JOIN nightbench_data.verdicts v
    ON v.series_id = s.id AND v.run_id = %(run_id)s AND v.execution_id = %(id)s
ORDER BY s.judged DESC, array_position(%(states)s::text[], coalesce(v.state, 'not judged')), s.id;

-- name: judged_count
SELECT count(*) FROM nightbench_data.points p
WHERE run_id = ANY (%(run_ids)s) AND series_id IN (SELECT id FROM nightbench_data.series WHERE judged)
UNION ALL
SELECT count(*) FROM nightbench_data.verdicts WHERE run_id = ANY (%(run_ids)s) AND state <> 'not judged';

-- name: recent
SELECT wanted.id, ARRAY(
    SELECT value FROM nightbench_data.points
    WHERE series_id = wanted.id AND started_at <= coalesce(%(until)s::timestamptz, 'infinity')
      AND (baseline OR started_at = %(until)s) AND run_id <> ALL (%(hidden)s)
    ORDER BY started_at DESC LIMIT %(most)s
)
FROM unnest(%(ids)s::bigint[]) wanted (id);

-- name: siblings
-- The same case and metric on other targets, hosts and kinds of hardware.
SELECT s.id, s.target, s.host, s.kind
FROM nightbench_data.series this
JOIN nightbench_data.series s USING (suite, case_id, metric, labels, history)
WHERE this.id = %(id)s AND s.id <> this.id AND s.unit IS NOT DISTINCT FROM this.unit
  AND EXISTS (SELECT FROM nightbench_data.points WHERE series_id = s.id AND run_id <> ALL (%(hidden)s))
ORDER BY s.target, s.host, s.id;

-- name: points
SELECT wanted.id, p.started_at, p.execution_id, p.value, p.low, p.high, p.baseline, r.build, r.revision,
       r.revision_tag
FROM unnest(%(ids)s::bigint[]) wanted (id)
CROSS JOIN LATERAL (
    SELECT * FROM nightbench_data.points
    WHERE series_id = wanted.id AND run_id <> ALL (%(hidden)s)
    ORDER BY started_at DESC LIMIT %(most)s
) p
JOIN nightbench_data.runs r USING (run_id)
ORDER BY p.started_at;

-- name: lapse
SELECT lapse_execution_id FROM nightbench_data.present_series WHERE id = %(id)s AND lapse_run_id <> ALL (%(hidden)s);

-- name: bands
SELECT started_at, state, disturbed, confirmation, level, low, high, unit FROM nightbench_data.verdicts
WHERE series_id = %(id)s AND baseline AND started_at >= %(since)s AND run_id <> ALL (%(hidden)s)
ORDER BY started_at;

-- name: set_ups
-- Of each stretch of executions on the same hardware and software, the first.
SELECT e.id, h.facts
FROM (
    SELECT e.id, e.run_id, e.hardware_key, wanted.place, lag(e.hardware_key) OVER (ORDER BY wanted.place) AS earlier
    FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted (id, place)
    JOIN nightbench_data.executions e USING (id)
    WHERE e.hardware_key IS NOT NULL
) e
JOIN nightbench_data.hardware h ON h.run_id = e.run_id AND h.key = e.hardware_key
WHERE e.hardware_key IS DISTINCT FROM e.earlier
ORDER BY e.place;
