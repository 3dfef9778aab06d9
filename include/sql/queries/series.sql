-- name: of_suite
SELECT target, host, benchmark, case_id, metric, labels, history, kind, params, unit, better, judged, min_change, id
FROM nightbench_data.series WHERE suite = %(suite)s ORDER BY id;

-- name: put
INSERT INTO nightbench_data.series SELECT * FROM json_populate_recordset(NULL::nightbench_data.series, %(rows)s)
ON CONFLICT (id) DO UPDATE
SET (target, benchmark, case_id, metric, kind, params, unit, better, judged, min_change) = (
    excluded.target, excluded.benchmark, excluded.case_id, excluded.metric, excluded.kind, excluded.params,
    excluded.unit, excluded.better, excluded.judged, excluded.min_change
);

-- name: latest_used
SELECT series_id FROM nightbench_data.points WHERE series_id = ANY(%(ids)s) ORDER BY started_at DESC LIMIT 1;

-- name: rescale
UPDATE nightbench_data.points p
SET value = nightbench_data.scaled(p.value, f.factor), low = nightbench_data.scaled(p.low, f.factor),
    high = nightbench_data.scaled(p.high, f.factor)
FROM unnest(%(ids)s::bigint[], %(factors)s::double precision[]) f (id, factor) WHERE p.series_id = f.id;
UPDATE nightbench_data.forgotten_points p
SET value = nightbench_data.scaled(p.value, f.factor), low = nightbench_data.scaled(p.low, f.factor),
    high = nightbench_data.scaled(p.high, f.factor)
FROM unnest(%(ids)s::bigint[], %(factors)s::double precision[]) f (id, factor) WHERE p.series_id = f.id;
UPDATE nightbench_data.results r SET value = nightbench_data.scaled(r.value, f.factor)
FROM unnest(%(ids)s::bigint[], %(factors)s::double precision[]) f (id, factor) WHERE r.series_id = f.id;

-- name: merge
UPDATE nightbench_data.points p SET series_id = m.kept
FROM unnest(%(dropped)s::bigint[], %(kept)s::bigint[]) m (dropped, kept) WHERE p.series_id = m.dropped;
UPDATE nightbench_data.forgotten_points p SET series_id = m.kept
FROM unnest(%(dropped)s::bigint[], %(kept)s::bigint[]) m (dropped, kept) WHERE p.series_id = m.dropped;
UPDATE nightbench_data.results r SET series_id = m.kept
FROM unnest(%(dropped)s::bigint[], %(kept)s::bigint[]) m (dropped, kept) WHERE r.series_id = m.dropped;
DELETE FROM nightbench_data.series WHERE id = ANY(%(dropped)s);

-- name: previous_run
SELECT p.run_id FROM nightbench_data.runs r
JOIN nightbench_data.runs p ON p.suite = r.suite AND p.started_at < r.started_at AND p.whole_suite AND p.baseline
WHERE r.run_id = %(run_id)s AND r.trigger <> 'gate' AND r.forgotten_at IS NULL
  AND EXISTS (SELECT FROM nightbench_data.points WHERE run_id = p.run_id)
ORDER BY p.started_at DESC LIMIT 1;

-- name: gone
SELECT s.target, s.host, s.case_id, s.metric, s.labels, s.judged, s.unit
FROM nightbench_data.series s
WHERE s.id IN (
    SELECT series_id FROM nightbench_data.points WHERE run_id = %(previous)s
    EXCEPT SELECT series_id FROM nightbench_data.points WHERE run_id = %(run_id)s
)
ORDER BY 1, 2, 3, 4, 5;

-- name: count_new
SELECT count(*) FROM nightbench_data.points p JOIN nightbench_data.series s ON s.id = p.series_id
WHERE p.run_id = %(run_id)s AND s.judged AND NOT EXISTS (
    SELECT FROM nightbench_data.points e WHERE e.series_id = p.series_id AND e.started_at < p.started_at
);

-- name: other_hardware
-- Each series that took over from one on another kind of hardware, as things stood at `until`. A scheduler that gives
-- a case now this node and now that one changes nothing, so a return to a known kind counts only on the same node.
WITH kinds AS (
    SELECT * FROM (
        SELECT *, min(kind) OVER same <> max(kind) OVER same AS has_others FROM nightbench_data.series
        WHERE suite = ANY (%(suites)s) AND kind <> '' AND (%(case)s::text IS NULL OR case_id = %(case)s)
        WINDOW same AS (
            PARTITION BY suite COLLATE "C", target COLLATE "C", host COLLATE "C", case_id COLLATE "C",
                         metric COLLATE "C", labels COLLATE "C", history
        )
    ) s WHERE has_others
), turns AS (
    SELECT s.*, row_number() OVER same AS place, lead(s.id) OVER same AS old_id, lead(s.kind) OVER same AS old_kind,
           lead(s.unit) OVER same AS old_unit, lead(p.started_at) OVER same AS old_at,
           lead(p.execution_id) OVER same AS old_execution_id
    FROM kinds s CROSS JOIN LATERAL (
        SELECT started_at, execution_id FROM nightbench_data.points
        WHERE series_id = s.id AND baseline AND run_id <> ALL (%(hidden)s)
          AND started_at <= coalesce(%(until)s::timestamptz, 'infinity')
        ORDER BY started_at DESC LIMIT 1
    ) p
    WINDOW same AS (
        PARTITION BY s.suite, s.target, s.host, s.case_id, s.metric, s.labels, s.history ORDER BY p.started_at DESC
    )
)
SELECT t.suite, t.target, t.host, t.old_kind, t.kind, first.started_at, first.run_id,
       t.id, t.old_id, t.case_id, t.metric, t.labels, t.unit, t.better, t.min_change, t.old_unit,
       ARRAY(
           SELECT value FROM nightbench_data.points
           WHERE series_id = t.old_id AND baseline AND run_id <> ALL (%(hidden)s) AND started_at <= t.old_at
           ORDER BY started_at DESC LIMIT %(most)s
       ),
       ARRAY(
           SELECT value FROM nightbench_data.points
           WHERE series_id = t.id AND baseline AND run_id <> ALL (%(hidden)s)
             AND started_at BETWEEN first.started_at AND coalesce(%(until)s::timestamptz, 'infinity')
           ORDER BY started_at LIMIT %(most)s
       )
FROM turns t CROSS JOIN LATERAL (
    SELECT started_at, run_id, execution_id FROM nightbench_data.points
    WHERE series_id = t.id AND baseline AND run_id <> ALL (%(hidden)s) AND started_at > t.old_at
    ORDER BY started_at LIMIT 1
) first
WHERE t.place = 1 AND t.judged
  AND (%(since)s::timestamptz IS NULL OR first.started_at >= %(since)s OR first.run_id = ANY (%(run_ids)s))
  AND (
      NOT EXISTS (
          SELECT FROM nightbench_data.points WHERE series_id = t.id AND baseline AND started_at < first.started_at
      )
      OR (SELECT node FROM nightbench_data.executions WHERE id = first.execution_id)
          IS NOT DISTINCT FROM (SELECT node FROM nightbench_data.executions WHERE id = t.old_execution_id)
  )
ORDER BY t.id;
