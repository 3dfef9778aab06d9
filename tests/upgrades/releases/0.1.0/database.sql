SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;

CREATE SCHEMA nightbench;

CREATE SCHEMA nightbench_data;

CREATE FUNCTION nightbench_data.delete_telemetry() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM nightbench_data.telemetry WHERE execution_id = ANY (ARRAY(SELECT execution_id FROM deleted));
    RETURN NULL;
END
$$;

CREATE FUNCTION nightbench_data.ensure_telemetry_month(first_day date) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    part text := 'telemetry_' || to_char(first_day, 'YYYY_MM');
BEGIN
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'nightbench_data' AND tablename = part) THEN
        RETURN;
    END IF;
    LOCK TABLE ONLY nightbench_data.telemetry IN SHARE UPDATE EXCLUSIVE MODE;
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'nightbench_data' AND tablename = part) THEN
        RETURN;
    END IF;
    EXECUTE 'CREATE TABLE nightbench_data.' || part || ' (LIKE nightbench_data.telemetry)';
    EXECUTE 'ALTER TABLE nightbench_data.telemetry ATTACH PARTITION nightbench_data.' || part
        || ' FOR VALUES FROM (' || quote_literal(to_char(first_day, 'YYYY-MM-DD') || ' 00:00+00')
        || ') TO (' || quote_literal(to_char(first_day + interval '1 month', 'YYYY-MM-DD') || ' 00:00+00') || ')';
END
$$;

CREATE SEQUENCE nightbench_data.ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE nightbench_data.executions (
    id bigint DEFAULT nextval('nightbench_data.ids'::regclass) NOT NULL,
    run_id text NOT NULL,
    target text NOT NULL,
    host text NOT NULL,
    benchmark text NOT NULL,
    case_id text NOT NULL,
    attempt integer NOT NULL,
    purpose text NOT NULL,
    revision text,
    status text NOT NULL,
    reason_code text,
    reason text,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    queued_s double precision,
    duration_s double precision,
    standing boolean DEFAULT true NOT NULL,
    trended boolean DEFAULT false NOT NULL,
    quarantined boolean DEFAULT false NOT NULL,
    params jsonb DEFAULT '{}'::jsonb NOT NULL,
    node text,
    hardware_key text,
    inputs jsonb DEFAULT '{}'::jsonb NOT NULL,
    details jsonb DEFAULT '{}'::jsonb NOT NULL,
    folder text,
    CONSTRAINT executions_status_check CHECK ((status = ANY (ARRAY['passed'::text, 'failed'::text, 'broken'::text, 'skipped'::text])))
);

CREATE TABLE nightbench_data.runs (
    run_id text NOT NULL,
    suite text NOT NULL,
    dag_id text,
    dag_run_id text,
    trigger text NOT NULL,
    build_number integer NOT NULL,
    build text NOT NULL,
    note text,
    revision text,
    params jsonb NOT NULL,
    baseline boolean NOT NULL,
    whole_suite boolean NOT NULL,
    schedule text,
    timezone text,
    status text DEFAULT 'running'::text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    folder text,
    CONSTRAINT runs_status_check CHECK ((status = ANY (ARRAY['running'::text, 'passed'::text, 'failed'::text])))
);

CREATE VIEW nightbench.cases AS
 SELECT e.run_id,
    r.suite,
    e.target,
    e.host,
    e.benchmark,
    e.case_id AS "case",
    e.attempt,
    e.purpose,
    e.revision,
    e.status,
    e.reason_code,
    e.reason,
    e.started_at,
    e.ended_at,
    e.queued_s,
    e.duration_s,
    e.params,
    e.node,
    e.standing,
    e.id AS execution_id
   FROM (nightbench_data.executions e
     JOIN nightbench_data.runs r USING (run_id));

CREATE TABLE nightbench_data.finding_series (
    finding_id bigint NOT NULL,
    series_id bigint NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    before double precision NOT NULL,
    after double precision NOT NULL,
    size double precision,
    size_low double precision,
    size_high double precision,
    noise double precision,
    unit text,
    raised_run_id text NOT NULL,
    closed_run_id text,
    closed_at timestamp with time zone,
    CONSTRAINT finding_series_state_check CHECK ((state = ANY (ARRAY['open'::text, 'recovered'::text, 'accepted'::text, 'ended'::text])))
);

CREATE TABLE nightbench_data.findings (
    id bigint NOT NULL,
    kind text NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    title text NOT NULL,
    causes jsonb DEFAULT '[]'::jsonb NOT NULL,
    first_run_id text NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_run_id text NOT NULL,
    closed_at timestamp with time zone,
    good_revision text,
    bad_revision text,
    blame text,
    bisection jsonb,
    CONSTRAINT findings_blame_check CHECK ((blame = ANY (ARRAY['code'::text, 'machine'::text, 'both'::text, 'gone'::text, 'undecided'::text]))),
    CONSTRAINT findings_kind_check CHECK ((kind = ANY (ARRAY['regression'::text, 'improvement'::text, 'change'::text, 'drift'::text, 'suspect'::text, 'not_reproduced'::text, 'outlier'::text]))),
    CONSTRAINT findings_state_check CHECK ((state = ANY (ARRAY['open'::text, 'recovered'::text, 'accepted'::text, 'ended'::text])))
);

CREATE TABLE nightbench_data.series (
    id bigint DEFAULT nextval('nightbench_data.ids'::regclass) NOT NULL,
    suite text NOT NULL,
    target text NOT NULL,
    host text NOT NULL,
    benchmark text NOT NULL,
    case_id text NOT NULL,
    metric text NOT NULL,
    labels text NOT NULL,
    kind text NOT NULL,
    history integer NOT NULL,
    params jsonb NOT NULL,
    unit text,
    better text,
    judged boolean NOT NULL,
    min_change double precision NOT NULL,
    CONSTRAINT series_better_check CHECK ((better = ANY (ARRAY['higher'::text, 'lower'::text])))
);

CREATE VIEW nightbench.finding_series AS
 SELECT m.finding_id,
    f.kind,
    m.state,
    f.first_run_id,
    f.first_at,
    s.suite,
    s.target,
    s.host,
    s.benchmark,
    s.case_id AS "case",
    s.metric,
    (s.labels)::jsonb AS labels,
    m.before,
    m.after,
    m.unit,
    s.better,
    m.size,
    m.size_low,
    m.size_high,
    m.raised_run_id,
    m.closed_run_id,
    m.closed_at,
    m.series_id
   FROM ((nightbench_data.finding_series m
     JOIN nightbench_data.findings f ON ((f.id = m.finding_id)))
     JOIN nightbench_data.series s ON ((s.id = m.series_id)));

CREATE TABLE nightbench_data.acceptances (
    series_id bigint NOT NULL,
    finding_id bigint,
    since timestamp with time zone NOT NULL,
    note text NOT NULL,
    accepted_by text NOT NULL,
    accepted_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE nightbench_data.notifications (
    finding_id bigint NOT NULL,
    event text NOT NULL,
    channel text NOT NULL,
    sent_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT notifications_event_check CHECK ((event = ANY (ARRAY['regression'::text, 'recovery'::text])))
);

CREATE VIEW nightbench.findings AS
 SELECT f.id AS finding_id,
    m.suite,
    f.kind,
    f.state,
    f.title,
    m.series,
    m.size,
    (f.causes #>> '{0,text}'::text[]) AS cause,
    f.causes,
    f.first_run_id,
    f.first_at,
    f.last_run_id,
    f.closed_at,
    f.good_revision,
    f.bad_revision,
    f.blame,
        CASE
            WHEN (jsonb_array_length((f.bisection -> 'commits'::text)) = 1) THEN (f.bisection #>> '{commits,0}'::text[])
            ELSE NULL::text
        END AS first_bad_commit,
    f.bisection,
    a.note,
    a.accepted_by,
    a.accepted_at,
    ( SELECT min(n.sent_at) AS min
           FROM nightbench_data.notifications n
          WHERE (n.finding_id = f.id)) AS notified_at
   FROM ((nightbench_data.findings f
     JOIN LATERAL ( SELECT s.suite,
            count(*) AS series,
            (array_agg(m_1.size ORDER BY (abs(m_1.size)) DESC NULLS LAST))[1] AS size
           FROM (nightbench_data.finding_series m_1
             JOIN nightbench_data.series s ON ((s.id = m_1.series_id)))
          WHERE (m_1.finding_id = f.id)
          GROUP BY s.suite) m ON (true))
     LEFT JOIN LATERAL ( SELECT acceptances.series_id,
            acceptances.finding_id,
            acceptances.since,
            acceptances.note,
            acceptances.accepted_by,
            acceptances.accepted_at
           FROM nightbench_data.acceptances
          WHERE (acceptances.finding_id = f.id)
          ORDER BY acceptances.accepted_at DESC
         LIMIT 1) a ON (true));

CREATE TABLE nightbench_data.hardware (
    run_id text NOT NULL,
    key text NOT NULL,
    target text NOT NULL,
    host text NOT NULL,
    node text,
    facts jsonb NOT NULL
);

CREATE VIEW nightbench.hardware AS
 SELECT h.run_id,
    r.suite,
    h.target,
    h.host,
    h.node,
    (h.facts #>> '{cpu,model}'::text[]) AS cpu_model,
    ((h.facts #>> '{cpu,threads}'::text[]))::bigint AS cpu_threads,
    ((h.facts ->> 'memory_bytes'::text))::bigint AS memory_bytes,
    (h.facts ->> 'os'::text) AS os,
    (h.facts ->> 'kernel'::text) AS kernel,
        CASE
            WHEN (jsonb_typeof((h.facts -> 'gpus'::text)) = 'array'::text) THEN jsonb_array_length((h.facts -> 'gpus'::text))
            ELSE NULL::integer
        END AS gpu_count,
    (h.facts #>> '{gpus,0,model}'::text[]) AS gpu_model,
    (h.facts #>> '{gpus,0,driver}'::text[]) AS gpu_driver,
    h.facts
   FROM (nightbench_data.hardware h
     JOIN nightbench_data.runs r USING (run_id));

CREATE TABLE nightbench_data.points (
    series_id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    execution_id bigint NOT NULL,
    value double precision NOT NULL,
    low double precision NOT NULL,
    high double precision NOT NULL,
    repeats integer NOT NULL,
    baseline boolean NOT NULL,
    run_id text NOT NULL
);

CREATE VIEW nightbench.points AS
 SELECT p.series_id,
    s.suite,
    s.target,
    s.host,
    s.benchmark,
    s.case_id AS "case",
    s.metric,
    (s.labels)::jsonb AS labels,
    s.kind,
    p.run_id,
    p.started_at,
    p.value,
    p.low,
    p.high,
    p.repeats,
    s.unit,
    s.better,
    p.baseline,
    s.params
   FROM (nightbench_data.points p
     JOIN nightbench_data.series s ON ((s.id = p.series_id)));

CREATE TABLE nightbench_data.results (
    execution_id bigint NOT NULL,
    series_id bigint NOT NULL,
    value double precision NOT NULL,
    repeat integer NOT NULL
);

CREATE VIEW nightbench.results AS
 SELECT e.run_id,
    r.suite,
    e.target,
    e.host,
    e.benchmark,
    e.case_id AS "case",
    e.attempt,
    e.purpose,
    e.revision,
    v.repeat,
    s.metric,
    (s.labels)::jsonb AS labels,
    v.value,
    s.unit,
    s.better,
    e.params,
    e.started_at,
    (e.standing AND e.trended) AS trended,
    v.series_id,
    v.execution_id
   FROM (((nightbench_data.results v
     JOIN nightbench_data.executions e ON ((e.id = v.execution_id)))
     JOIN nightbench_data.series s ON ((s.id = v.series_id)))
     JOIN nightbench_data.runs r ON ((r.run_id = e.run_id)));

CREATE VIEW nightbench.runs AS
 SELECT runs.run_id,
    runs.suite,
    runs.dag_id,
    runs.dag_run_id,
    runs.trigger,
    runs.build,
    runs.build_number,
    runs.note,
    runs.revision,
    runs.params,
    runs.baseline,
    runs.status,
    runs.started_at,
    runs.ended_at,
    (EXTRACT(epoch FROM (runs.ended_at - runs.started_at)))::double precision AS duration_s,
    runs.folder
   FROM nightbench_data.runs;

CREATE TABLE nightbench_data.verdicts (
    series_id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    execution_id bigint NOT NULL,
    value double precision NOT NULL,
    level double precision,
    low double precision,
    high double precision,
    noise double precision,
    change_at timestamp with time zone,
    before double precision,
    after double precision,
    size double precision,
    size_low double precision,
    size_high double precision,
    baseline boolean NOT NULL,
    disturbed boolean NOT NULL,
    remeasure boolean NOT NULL,
    recovered boolean NOT NULL,
    run_id text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    confirmation text,
    unit text,
    memory jsonb
);

CREATE VIEW nightbench.series AS
 SELECT s.id AS series_id,
    s.suite,
    s.target,
    s.host,
    s.benchmark,
    s.case_id AS "case",
    s.metric,
    (s.labels)::jsonb AS labels,
    s.kind,
    s.params,
    s.unit,
    s.better,
        CASE
            WHEN (a.note IS NOT NULL) THEN 'accepted'::text
            ELSE COALESCE(v.state, 'not judged'::text)
        END AS state,
    COALESCE(a.note, v.reason, 'no run has judged it yet'::text) AS reason,
    v.run_id,
    v.started_at,
    v.value,
    v.level,
    v.low,
    v.high,
    v.change_at,
    v.size,
    v.size_low,
    v.size_high,
    v.confirmation,
    v.disturbed
   FROM ((nightbench_data.series s
     LEFT JOIN LATERAL ( SELECT verdicts.series_id,
            verdicts.started_at,
            verdicts.execution_id,
            verdicts.value,
            verdicts.level,
            verdicts.low,
            verdicts.high,
            verdicts.noise,
            verdicts.change_at,
            verdicts.before,
            verdicts.after,
            verdicts.size,
            verdicts.size_low,
            verdicts.size_high,
            verdicts.baseline,
            verdicts.disturbed,
            verdicts.remeasure,
            verdicts.recovered,
            verdicts.run_id,
            verdicts.state,
            verdicts.reason,
            verdicts.confirmation,
            verdicts.unit,
            verdicts.memory
           FROM nightbench_data.verdicts
          WHERE ((verdicts.series_id = s.id) AND verdicts.baseline)
          ORDER BY verdicts.started_at DESC
         LIMIT 1) v ON (true))
     LEFT JOIN LATERAL ( SELECT acceptances.note
           FROM nightbench_data.acceptances
          WHERE ((acceptances.series_id = s.id) AND (v.state = 'regressed'::text) AND (acceptances.since >= v.change_at))
          ORDER BY acceptances.accepted_at DESC
         LIMIT 1) a ON (true))
  WHERE s.judged;

CREATE TABLE nightbench_data.slurm_jobs (
    cluster text NOT NULL,
    job_id bigint NOT NULL,
    submit_time timestamp with time zone NOT NULL,
    array_job_id bigint,
    array_task_id bigint,
    array_tasks text,
    name text,
    job_state text NOT NULL,
    user_id bigint,
    user_name text,
    group_id bigint,
    slurm_cluster text,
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
    memory_per_node bigint,
    memory_per_cpu bigint,
    priority bigint,
    time_limit bigint,
    deadline timestamp with time zone,
    preempt_time timestamp with time zone,
    suspend_time timestamp with time zone,
    eligible_time timestamp with time zone,
    start_time timestamp with time zone,
    end_time timestamp with time zone,
    resize_time timestamp with time zone,
    restart_cnt bigint,
    exit_code bigint,
    exit_signal bigint,
    derived_exit_code bigint,
    gpus bigint,
    gpu_type text,
    ended boolean NOT NULL,
    last_seen_at timestamp with time zone
);

CREATE VIEW nightbench.slurm_jobs AS
 SELECT slurm_jobs.job_id,
    slurm_jobs.array_job_id,
    slurm_jobs.array_task_id,
    slurm_jobs.name,
    slurm_jobs.job_state,
    slurm_jobs.user_id,
    slurm_jobs.user_name,
    slurm_jobs.group_id,
    slurm_jobs.cluster,
    slurm_jobs.partition,
    slurm_jobs.command,
    slurm_jobs.current_working_directory,
    slurm_jobs.batch_flag,
    slurm_jobs.batch_host,
    slurm_jobs.nodes,
    slurm_jobs.node_count,
    slurm_jobs.cpus,
    slurm_jobs.tasks,
    slurm_jobs.tasks_per_node,
    slurm_jobs.cpus_per_task,
    slurm_jobs.memory_per_node,
    slurm_jobs.memory_per_cpu,
    slurm_jobs.priority,
    slurm_jobs.time_limit,
    slurm_jobs.deadline,
    slurm_jobs.submit_time,
    slurm_jobs.preempt_time,
    slurm_jobs.suspend_time,
    slurm_jobs.eligible_time,
    slurm_jobs.start_time,
    slurm_jobs.end_time,
    slurm_jobs.resize_time,
    slurm_jobs.restart_cnt,
    slurm_jobs.exit_code,
    slurm_jobs.derived_exit_code,
    slurm_jobs.gpus,
    slurm_jobs.gpu_type,
    slurm_jobs.exit_signal,
    slurm_jobs.array_tasks,
    slurm_jobs.slurm_cluster,
    slurm_jobs.last_seen_at
   FROM nightbench_data.slurm_jobs;

CREATE TABLE nightbench_data.slurm_clusters (
    cluster text NOT NULL,
    polled_at timestamp with time zone,
    accounted_until timestamp with time zone
);

CREATE VIEW nightbench.slurm_neighbours AS
 SELECT e.run_id,
    r.suite,
    e.target,
    e.host,
    e.benchmark,
    e.case_id AS "case",
    e.attempt,
    e.purpose,
    e.id AS execution_id,
    j.cluster,
    j.job_id,
    j.name,
    j.user_name,
    j.job_state,
    j.cpus,
    j.gpus,
    j.start_time,
    j.end_time,
    ARRAY( SELECT node.node
           FROM unnest(j.nodes) node(node)
          WHERE (node.node = ANY (own.nodes))) AS shared_nodes,
    (EXTRACT(epoch FROM (LEAST(COALESCE(j.end_time, j.last_seen_at), e.ended_at) - GREATEST(j.start_time, e.started_at))))::double precision AS shared_s
   FROM (((nightbench_data.executions e
     JOIN nightbench_data.runs r USING (run_id))
     CROSS JOIN LATERAL ( SELECT ARRAY( SELECT jsonb_array_elements_text((e.details -> 'nodes'::text)) AS jsonb_array_elements_text) AS nodes,
            ARRAY( SELECT o.cluster
                   FROM (nightbench_data.slurm_clusters
                     JOIN nightbench_data.slurm_jobs o USING (cluster))
                  WHERE ((o.job_id = ("substring"((e.details ->> 'job_id'::text), '^\d{1,18}$'::text))::bigint) AND (o.name = (e.details ->> 'job_name'::text)))) AS clusters
          WHERE ((jsonb_typeof((e.details -> 'nodes'::text)) = 'array'::text) AND (e.details ? 'job_name'::text))
         OFFSET 0) own)
     JOIN nightbench_data.slurm_jobs j ON (((COALESCE(j.end_time, j.last_seen_at, 'infinity'::timestamp with time zone) > e.started_at) AND (j.start_time < COALESCE(e.ended_at, e.started_at)) AND (j.nodes && own.nodes) AND (j.name IS DISTINCT FROM (e.details ->> 'job_name'::text)) AND ((j.cluster = ANY (own.clusters)) OR ((own.clusters = '{}'::text[]) AND (j.slurm_cluster = (e.details ->> 'cluster'::text)))))));

CREATE TABLE nightbench_data.slurm_node_jobs (
    cluster text NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    node text NOT NULL,
    jobs bigint[] NOT NULL,
    cpus bigint[] NOT NULL
);

CREATE VIEW nightbench.slurm_node_jobs AS
 SELECT slurm_node_jobs.cluster,
    slurm_node_jobs."timestamp",
    slurm_node_jobs.node,
    slurm_node_jobs.jobs,
    slurm_node_jobs.cpus
   FROM nightbench_data.slurm_node_jobs;

CREATE TABLE nightbench_data.slurm_nodes (
    cluster text NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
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
    gpus_allocated bigint
);

CREATE VIEW nightbench.slurm_nodes AS
 SELECT slurm_nodes.cluster,
    slurm_nodes."timestamp",
    slurm_nodes.node,
    slurm_nodes.state,
    slurm_nodes.reason,
    slurm_nodes.cpu_load,
    slurm_nodes.cpus,
    slurm_nodes.cpus_allocated,
    slurm_nodes.memory_mib,
    slurm_nodes.memory_allocated_mib,
    slurm_nodes.memory_used_mib,
    slurm_nodes.gpus,
    slurm_nodes.gpus_allocated
   FROM nightbench_data.slurm_nodes;

CREATE TABLE nightbench_data.telemetry (
    execution_id bigint NOT NULL,
    node text NOT NULL,
    device text NOT NULL,
    gpu_index integer,
    sampled_at timestamp with time zone NOT NULL,
    samples integer NOT NULL,
    throttle_mask integer,
    utilization_pct_min real,
    utilization_pct real,
    utilization_pct_max real,
    memory_utilization_pct_min real,
    memory_utilization_pct real,
    memory_utilization_pct_max real,
    memory_used_mib_min real,
    memory_used_mib real,
    memory_used_mib_max real,
    power_w_min real,
    power_w real,
    power_w_max real,
    temperature_c_min real,
    temperature_c real,
    temperature_c_max real,
    clock_mhz_min real,
    clock_mhz real,
    clock_mhz_max real,
    memory_clock_mhz_min real,
    memory_clock_mhz real,
    memory_clock_mhz_max real,
    busy_cpu_cores_min real,
    busy_cpu_cores real,
    busy_cpu_cores_max real,
    own_cpu_cores_min real,
    own_cpu_cores real,
    own_cpu_cores_max real,
    foreign_cpu_cores_min real,
    foreign_cpu_cores real,
    foreign_cpu_cores_max real,
    own_memory_mib_min real,
    own_memory_mib real,
    own_memory_mib_max real
)
PARTITION BY RANGE (sampled_at);

CREATE VIEW nightbench.telemetry AS
 SELECT e.run_id,
    r.suite,
    e.target,
    e.host,
    e.benchmark,
    e.case_id AS "case",
    e.attempt,
    e.purpose,
    t.execution_id,
    t.node,
    t.device,
    t.gpu_index,
    t.sampled_at,
    t.samples,
    t.throttle_mask,
    t.utilization_pct_min,
    t.utilization_pct,
    t.utilization_pct_max,
    t.memory_utilization_pct_min,
    t.memory_utilization_pct,
    t.memory_utilization_pct_max,
    t.memory_used_mib_min,
    t.memory_used_mib,
    t.memory_used_mib_max,
    t.power_w_min,
    t.power_w,
    t.power_w_max,
    t.temperature_c_min,
    t.temperature_c,
    t.temperature_c_max,
    t.clock_mhz_min,
    t.clock_mhz,
    t.clock_mhz_max,
    t.memory_clock_mhz_min,
    t.memory_clock_mhz,
    t.memory_clock_mhz_max,
    t.busy_cpu_cores_min,
    t.busy_cpu_cores,
    t.busy_cpu_cores_max,
    t.own_cpu_cores_min,
    t.own_cpu_cores,
    t.own_cpu_cores_max,
    t.foreign_cpu_cores_min,
    t.foreign_cpu_cores,
    t.foreign_cpu_cores_max,
    t.own_memory_mib_min,
    t.own_memory_mib,
    t.own_memory_mib_max
   FROM ((nightbench_data.telemetry t
     JOIN nightbench_data.executions e ON ((e.id = t.execution_id)))
     JOIN nightbench_data.runs r ON ((r.run_id = e.run_id)));

CREATE TABLE nightbench_data.telemetry_summaries (
    execution_id bigint NOT NULL,
    summary jsonb NOT NULL
);

CREATE VIEW nightbench.telemetry_summaries AS
 SELECT e.run_id,
    r.suite,
    e.target,
    e.host,
    e.benchmark,
    e.case_id AS "case",
    e.attempt,
    e.purpose,
    s.execution_id,
    (s.summary ->> 'window'::text) AS window_kind,
    ((s.summary ->> 'duration_s'::text))::double precision AS duration_s,
    jsonb_array_length((s.summary -> 'gpus'::text)) AS gpus,
    ((s.summary ->> 'energy_j'::text))::double precision AS energy_j,
    ((s.summary ->> 'energy_wh'::text))::double precision AS energy_wh,
    (s.summary ->> 'energy_method'::text) AS energy_method,
    ARRAY( SELECT jsonb_array_elements_text((s.summary -> 'energy_flags'::text)) AS jsonb_array_elements_text) AS energy_flags,
    ((s.summary ->> 'throttled_s'::text))::double precision AS throttled_s,
    ((s.summary ->> 'cpu_energy_j'::text))::double precision AS cpu_energy_j,
    ( SELECT max(((each_host.value #>> '{foreign_cpu_cores,mean}'::text[]))::double precision) AS max
           FROM jsonb_array_elements((s.summary -> 'hosts'::text)) each_host(value)) AS foreign_cpu_cores,
    s.summary
   FROM ((nightbench_data.telemetry_summaries s
     JOIN nightbench_data.executions e ON ((e.id = s.execution_id)))
     JOIN nightbench_data.runs r ON ((r.run_id = e.run_id)));

CREATE VIEW nightbench.verdicts AS
 SELECT v.run_id,
    s.suite,
    s.target,
    s.host,
    s.benchmark,
    s.case_id AS "case",
    s.metric,
    (s.labels)::jsonb AS labels,
    v.state,
    v.reason,
    v.confirmation,
    v.value,
    v.level,
    v.low,
    v.high,
    v.unit,
    v.change_at,
    v.size,
    v.size_low,
    v.size_high,
    v.disturbed,
    v.baseline,
    v.started_at,
    v.series_id,
    v.execution_id
   FROM (nightbench_data.verdicts v
     JOIN nightbench_data.series s ON ((s.id = v.series_id)));

CREATE TABLE nightbench_data.differences (
    execution_id bigint NOT NULL,
    run_id text NOT NULL,
    disturbed boolean NOT NULL,
    differences jsonb NOT NULL
);

ALTER TABLE nightbench_data.findings ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightbench_data.findings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE nightbench_data.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE nightbench_data.telemetry_2026_12 (
    execution_id bigint NOT NULL,
    node text NOT NULL,
    device text NOT NULL,
    gpu_index integer,
    sampled_at timestamp with time zone NOT NULL,
    samples integer NOT NULL,
    throttle_mask integer,
    utilization_pct_min real,
    utilization_pct real,
    utilization_pct_max real,
    memory_utilization_pct_min real,
    memory_utilization_pct real,
    memory_utilization_pct_max real,
    memory_used_mib_min real,
    memory_used_mib real,
    memory_used_mib_max real,
    power_w_min real,
    power_w real,
    power_w_max real,
    temperature_c_min real,
    temperature_c real,
    temperature_c_max real,
    clock_mhz_min real,
    clock_mhz real,
    clock_mhz_max real,
    memory_clock_mhz_min real,
    memory_clock_mhz real,
    memory_clock_mhz_max real,
    busy_cpu_cores_min real,
    busy_cpu_cores real,
    busy_cpu_cores_max real,
    own_cpu_cores_min real,
    own_cpu_cores real,
    own_cpu_cores_max real,
    foreign_cpu_cores_min real,
    foreign_cpu_cores real,
    foreign_cpu_cores_max real,
    own_memory_mib_min real,
    own_memory_mib real,
    own_memory_mib_max real
);

ALTER TABLE ONLY nightbench_data.telemetry ATTACH PARTITION nightbench_data.telemetry_2026_12 FOR VALUES FROM ('2026-12-01 00:00:00+00') TO ('2027-01-01 00:00:00+00');

INSERT INTO nightbench_data.acceptances VALUES
	(271, 3, '2026-12-25 11:24:50.920441+00', 'fp8 is slower on purpose', 'ci', '2026-12-25 11:24:57.456237+00');

INSERT INTO nightbench_data.differences VALUES
	(526, '20261225T112450Z-f893', false, '[{"text": "Foreign load: other processes used 0.3 CPU cores, against 1.0 in the baseline", "topic": "load"}, {"text": "The source changed: commits 5f0c4e9e56..190b087191", "topic": "commits"}]'),
	(527, '20261225T112450Z-f893', false, '[{"text": "The source changed: commits 5f0c4e9e56..190b087191", "topic": "commits"}]');

INSERT INTO nightbench_data.executions VALUES
	(1, '20261225T112434Z-863b', 'rig', '', 'wait', 'wait', 1, 'measure', NULL, 'passed', NULL, NULL, '2026-12-25 11:24:35.508729+00', '2026-12-25 11:24:36.51777+00', 0.43679165840148926, 1.0090418239997234, true, true, false, '{}', 'n1', '72bbd4f0aa8354bd', '{"env": {"shared": "/srv/lab/cluster/shared"}, "command": "sleep 1"}', '{"nodes": ["n1"], "job_id": "2", "sbatch": ["--mem=100M", "--time=240"], "cluster": "lab", "job_name": "nightbench-cluster-d42997dd3f6a4c1f-1", "partition": "main", "job_script": "#!/bin/bash\nfor python in /usr/bin/python3 python3 /usr/libexec/platform-python; do\n  if \"$python\" -ISc ''import sys; sys.exit(sys.version_info < (3, 6))'' 2>/dev/null; then\n    exec \"$python\" -I /srv/lab/work/agents/a793e5f05e165e82.pyz slurm.job.run /srv/lab/work/runs/20261225T112434Z-863b/rig-e880fdc117/round-1 1\n  fi\ndone\necho \"there is no Python 3.6 or later on $SLURMD_NODENAME; set the target''s python to one that the nodes have\" >&2\nexit 1\n"}', 'cases/rig/wait-716ecabb45/attempt-1'),
	(258, '20261225T112438Z-5603', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:40.542888+00', '2026-12-25 11:24:40.59849+00', 0.5390365123748779, 0.05560215699915716, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(259, '20261225T112438Z-5603', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:40.598846+00', '2026-12-25 11:24:40.620146+00', 0.5390365123748779, 0.021299752001141314, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(516, '20261225T112441Z-e65f', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:42.644233+00', '2026-12-25 11:24:42.654512+00', 0.2849400043487549, 0.01027926399910939, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(517, '20261225T112441Z-e65f', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:42.654809+00', '2026-12-25 11:24:42.666896+00', 0.2849400043487549, 0.01208680799936701, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(518, '20261225T112443Z-f868', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:44.78161+00', '2026-12-25 11:24:44.806205+00', 0.33449459075927734, 0.02459483899838233, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(519, '20261225T112443Z-f868', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:44.806505+00', '2026-12-25 11:24:44.83481+00', 0.33449459075927734, 0.02830436400108738, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(520, '20261225T112445Z-4354', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:46.497163+00', '2026-12-25 11:24:46.507362+00', 0.1742541790008545, 0.010198813999522827, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(521, '20261225T112445Z-4354', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:46.507672+00', '2026-12-25 11:24:46.515575+00', 0.1742541790008545, 0.007903481999164796, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(522, '20261225T112447Z-b654', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:48.216116+00', '2026-12-25 11:24:48.232243+00', 0.22699618339538574, 0.016127410999615677, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(523, '20261225T112447Z-b654', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:48.232591+00', '2026-12-25 11:24:48.242807+00', 0.22699618339538574, 0.010216098999080714, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(524, '20261225T112448Z-eeb9', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:50.083558+00', '2026-12-25 11:24:50.093446+00', 0.24375319480895996, 0.009888646000035806, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(525, '20261225T112448Z-eeb9', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:50.093684+00', '2026-12-25 11:24:50.100297+00', 0.24375319480895996, 0.006612836999920546, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(527, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:51.863249+00', '2026-12-25 11:24:51.870331+00', 0.19031548500061035, 0.007082508000166854, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(528, '20261225T112450Z-f893', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 1, 'measure', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:51.870535+00', '2026-12-25 11:24:53.388617+00', 0.19031548500061035, 1.5180819330016675, true, true, false, '{"text": "größe, 100%"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "sleep 0.5; echo \"took 12.5 ms\""}', '{}', 'cases/rig/timed-text-gr-e-2C-100-25-19b1e1c6c5/attempt-1'),
	(529, '20261225T112450Z-f893', 'rig', '', 'crash', 'crash', 1, 'measure', '190b08719199eb3447171c18ebbad66afd2adeb2', 'broken', 'exit_code', 'repeat 1 ended with exit code 3; it said: out of memory', '2026-12-25 11:24:53.3889+00', '2026-12-25 11:24:53.393029+00', 0.19031548500061035, 0.004129795999688213, true, false, false, '{}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "echo ''out of memory'' >&2; exit 3"}', '{}', 'cases/rig/crash-cdb2e0d0f8/attempt-1'),
	(530, '20261225T112450Z-f893', 'rig', '', 'wide', 'wide', 1, 'measure', '190b08719199eb3447171c18ebbad66afd2adeb2', 'skipped', 'requirement', 'needs 64 GPUs, and found 1 (Stand-in GPU, 80.0 GiB)', '2026-12-25 11:24:53.393416+00', '2026-12-25 11:24:53.393569+00', 0.19031548500061035, 0.00015262799934134819, true, false, false, '{}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "true"}', '{}', 'cases/rig/wide-0abaa40b10/attempt-1'),
	(787, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 2, 'confirm', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:54.676504+00', '2026-12-25 11:24:54.685186+00', 0.22259902954101562, 0.008682473000590107, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-2'),
	(788, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 2, 'confirm', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:54.686601+00', '2026-12-25 11:24:54.701081+00', 0.22259902954101562, 0.014479774999927031, false, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-2'),
	(789, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 3, 'confirm', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:55.758924+00', '2026-12-25 11:24:55.773146+00', 0.2512955665588379, 0.014221209999959683, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-3'),
	(790, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 3, 'confirm', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:55.773905+00', '2026-12-25 11:24:55.790562+00', 0.2512955665588379, 0.016656871001032414, false, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-3'),
	(526, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '190b08719199eb3447171c18ebbad66afd2adeb2', 'failed', 'regression', 'tflops (shape==wide) regressed by -19.9% (-20.1% to -19.6%), from 100.317 to 80.4 TFLOP/s, since run 20261225T112450Z-f893. If that is intended, run `nightbench accept 3 --note WHY`', '2026-12-25 11:24:51.84762+00', '2026-12-25 11:24:51.863028+00', 0.19031548500061035, 0.015408229000968277, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(791, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 4, 'control', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:56.968425+00', '2026-12-25 11:24:56.97595+00', 0.20460176467895508, 0.00752495800043107, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-4'),
	(792, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 5, 'control', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:56.976157+00', '2026-12-25 11:24:56.98303+00', 0.20460176467895508, 0.006872715999634238, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-5'),
	(793, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 6, 'control', '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', 'passed', NULL, NULL, '2026-12-25 11:24:56.983339+00', '2026-12-25 11:24:56.991589+00', 0.20460176467895508, 0.008249738000813522, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-6'),
	(794, '20261225T112450Z-f893', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 7, 'control', '190b08719199eb3447171c18ebbad66afd2adeb2', 'passed', NULL, NULL, '2026-12-25 11:24:56.991808+00', '2026-12-25 11:24:56.999522+00', 0.20460176467895508, 0.007714119999945979, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-7');

INSERT INTO nightbench_data.finding_series VALUES
	(3, 271, 'accepted', 200.28315520820772, 160.20000000000005, -0.2001324333368852, -0.20303322487685355, -0.19722108352545437, 0.2925719606372939, 'TFLOP/s', '20261225T112450Z-f893', NULL, '2026-12-25 11:24:57.456237+00'),
	(3, 260, 'open', 100.31654350925741, 80.39999999999999, -0.19853697917153093, -0.20146598944949923, -0.19559722532961282, 0.17217345646873206, 'TFLOP/s', '20261225T112450Z-f893', NULL, NULL);

INSERT INTO nightbench_data.findings OVERRIDING SYSTEM VALUE VALUES
	(3, 'regression', 'open', 'tflops (shape==wide) of gemm[dtype=bf16] on rig regressed: -19.9%', '[{"text": "Foreign load: other processes used 0.3 CPU cores, against 1.0 in the baseline", "topic": "load"}, {"text": "The source changed: commits 5f0c4e9e56..190b087191", "topic": "commits"}]', '20261225T112450Z-f893', '2026-12-25 11:24:50.920441+00', '20261225T112450Z-f893', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '190b08719199eb3447171c18ebbad66afd2adeb2', NULL, NULL);

INSERT INTO nightbench_data.hardware VALUES
	('20261225T112434Z-863b', '72bbd4f0aa8354bd', 'rig', '', 'n1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [], "node": "n1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "ctl", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112438Z-5603', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112441Z-e65f', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112443Z-f868', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112445Z-4354', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112447Z-b654', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112448Z-eeb9', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T112450Z-f893', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}');

INSERT INTO nightbench_data.migrations VALUES
	('001_results', '2026-12-25 11:24:34.237543+00'),
	('002_telemetry', '2026-12-25 11:24:34.237543+00'),
	('003_slurm', '2026-12-25 11:24:34.237543+00'),
	('004_verdicts', '2026-12-25 11:24:34.237543+00');

INSERT INTO nightbench_data.notifications VALUES
	(3, 'regression', 'team', '2026-12-25 11:24:57.455464+00');

INSERT INTO nightbench_data.points VALUES
	(2, '2026-12-25 11:24:34.373577+00', 1, 1.0056521009992139, 1.0056521009992139, 1.0056521009992139, 1, true, '20261225T112434Z-863b'),
	(260, '2026-12-25 11:24:38.611012+00', 258, 100.2, 100.2, 100.2, 1, true, '20261225T112438Z-5603'),
	(261, '2026-12-25 11:24:38.611012+00', 258, 0.017957649999516434, 0.017957649999516434, 0.017957649999516434, 1, true, '20261225T112438Z-5603'),
	(262, '2026-12-25 11:24:38.611012+00', 258, 1.078, 1.078, 1.078, 1, true, '20261225T112438Z-5603'),
	(263, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(264, '2026-12-25 11:24:38.611012+00', 258, 60, 60, 60, 1, true, '20261225T112438Z-5603'),
	(265, '2026-12-25 11:24:38.611012+00', 258, 40, 40, 40, 1, true, '20261225T112438Z-5603'),
	(266, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(267, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(268, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(269, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(270, '2026-12-25 11:24:38.611012+00', 258, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(271, '2026-12-25 11:24:38.611012+00', 259, 200.2, 200.2, 200.2, 1, true, '20261225T112438Z-5603'),
	(272, '2026-12-25 11:24:38.611012+00', 259, 0.020377546999952756, 0.020377546999952756, 0.020377546999952756, 1, true, '20261225T112438Z-5603'),
	(273, '2026-12-25 11:24:38.611012+00', 259, 1.224, 1.224, 1.224, 1, true, '20261225T112438Z-5603'),
	(274, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(275, '2026-12-25 11:24:38.611012+00', 259, 60, 60, 60, 1, true, '20261225T112438Z-5603'),
	(276, '2026-12-25 11:24:38.611012+00', 259, 40, 40, 40, 1, true, '20261225T112438Z-5603'),
	(277, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(278, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(279, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(280, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(281, '2026-12-25 11:24:38.611012+00', 259, 0, 0, 0, 1, true, '20261225T112438Z-5603'),
	(260, '2026-12-25 11:24:41.386414+00', 516, 100.6, 100.6, 100.6, 1, true, '20261225T112441Z-e65f'),
	(261, '2026-12-25 11:24:41.386414+00', 516, 0.008676464000018314, 0.008676464000018314, 0.008676464000018314, 1, true, '20261225T112441Z-e65f'),
	(262, '2026-12-25 11:24:41.386414+00', 516, 0.531, 0.531, 0.531, 1, true, '20261225T112441Z-e65f'),
	(263, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(264, '2026-12-25 11:24:41.386414+00', 516, 60, 60, 60, 1, true, '20261225T112441Z-e65f'),
	(265, '2026-12-25 11:24:41.386414+00', 516, 40, 40, 40, 1, true, '20261225T112441Z-e65f'),
	(266, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(267, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(268, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(269, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(270, '2026-12-25 11:24:41.386414+00', 516, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(271, '2026-12-25 11:24:41.386414+00', 517, 200.1, 200.1, 200.1, 1, true, '20261225T112441Z-e65f'),
	(272, '2026-12-25 11:24:41.386414+00', 517, 0.011181096999280271, 0.011181096999280271, 0.011181096999280271, 1, true, '20261225T112441Z-e65f'),
	(273, '2026-12-25 11:24:41.386414+00', 517, 0.685, 0.685, 0.685, 1, true, '20261225T112441Z-e65f'),
	(274, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(275, '2026-12-25 11:24:41.386414+00', 517, 60, 60, 60, 1, true, '20261225T112441Z-e65f'),
	(276, '2026-12-25 11:24:41.386414+00', 517, 40, 40, 40, 1, true, '20261225T112441Z-e65f'),
	(277, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(278, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(279, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(280, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(281, '2026-12-25 11:24:41.386414+00', 517, 0, 0, 0, 1, true, '20261225T112441Z-e65f'),
	(260, '2026-12-25 11:24:43.411175+00', 518, 100.3, 100.3, 100.3, 1, true, '20261225T112443Z-f868'),
	(261, '2026-12-25 11:24:43.411175+00', 518, 0.020722515999295865, 0.020722515999295865, 0.020722515999295865, 1, true, '20261225T112443Z-f868'),
	(262, '2026-12-25 11:24:43.411175+00', 518, 1.242, 1.242, 1.242, 1, true, '20261225T112443Z-f868'),
	(263, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(264, '2026-12-25 11:24:43.411175+00', 518, 60, 60, 60, 1, true, '20261225T112443Z-f868'),
	(265, '2026-12-25 11:24:43.411175+00', 518, 40, 40, 40, 1, true, '20261225T112443Z-f868'),
	(266, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(267, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(268, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(269, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(270, '2026-12-25 11:24:43.411175+00', 518, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(271, '2026-12-25 11:24:43.411175+00', 519, 200, 200, 200, 1, true, '20261225T112443Z-f868'),
	(272, '2026-12-25 11:24:43.411175+00', 519, 0.027422028999353643, 0.027422028999353643, 0.027422028999353643, 1, true, '20261225T112443Z-f868'),
	(273, '2026-12-25 11:24:43.411175+00', 519, 1.643, 1.643, 1.643, 1, true, '20261225T112443Z-f868'),
	(274, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(275, '2026-12-25 11:24:43.411175+00', 519, 60, 60, 60, 1, true, '20261225T112443Z-f868'),
	(276, '2026-12-25 11:24:43.411175+00', 519, 40, 40, 40, 1, true, '20261225T112443Z-f868'),
	(277, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(278, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(279, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(280, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(281, '2026-12-25 11:24:43.411175+00', 519, 0, 0, 0, 1, true, '20261225T112443Z-f868'),
	(260, '2026-12-25 11:24:45.470094+00', 520, 100.3, 100.3, 100.3, 1, true, '20261225T112445Z-4354'),
	(261, '2026-12-25 11:24:45.470094+00', 520, 0.008640771000500536, 0.008640771000500536, 0.008640771000500536, 1, true, '20261225T112445Z-4354'),
	(262, '2026-12-25 11:24:45.470094+00', 520, 0.509, 0.509, 0.509, 1, true, '20261225T112445Z-4354'),
	(263, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(264, '2026-12-25 11:24:45.470094+00', 520, 60, 60, 60, 1, true, '20261225T112445Z-4354'),
	(265, '2026-12-25 11:24:45.470094+00', 520, 40, 40, 40, 1, true, '20261225T112445Z-4354'),
	(266, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(267, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(268, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(269, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(270, '2026-12-25 11:24:45.470094+00', 520, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(271, '2026-12-25 11:24:45.470094+00', 521, 200.1, 200.1, 200.1, 1, true, '20261225T112445Z-4354'),
	(272, '2026-12-25 11:24:45.470094+00', 521, 0.0070645819996570935, 0.0070645819996570935, 0.0070645819996570935, 1, true, '20261225T112445Z-4354'),
	(273, '2026-12-25 11:24:45.470094+00', 521, 0.416, 0.416, 0.416, 1, true, '20261225T112445Z-4354'),
	(274, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(275, '2026-12-25 11:24:45.470094+00', 521, 60, 60, 60, 1, true, '20261225T112445Z-4354'),
	(276, '2026-12-25 11:24:45.470094+00', 521, 40, 40, 40, 1, true, '20261225T112445Z-4354'),
	(277, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(278, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(279, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(280, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(281, '2026-12-25 11:24:45.470094+00', 521, 0, 0, 0, 1, true, '20261225T112445Z-4354'),
	(260, '2026-12-25 11:24:47.063087+00', 522, 100.1, 100.1, 100.1, 1, true, '20261225T112447Z-b654'),
	(261, '2026-12-25 11:24:47.063087+00', 522, 0.01097447999927681, 0.01097447999927681, 0.01097447999927681, 1, true, '20261225T112447Z-b654'),
	(262, '2026-12-25 11:24:47.063087+00', 522, 0.667, 0.667, 0.667, 1, true, '20261225T112447Z-b654'),
	(263, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(264, '2026-12-25 11:24:47.063087+00', 522, 60, 60, 60, 1, true, '20261225T112447Z-b654'),
	(265, '2026-12-25 11:24:47.063087+00', 522, 40, 40, 40, 1, true, '20261225T112447Z-b654'),
	(266, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(267, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(268, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(269, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(270, '2026-12-25 11:24:47.063087+00', 522, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(271, '2026-12-25 11:24:47.063087+00', 523, 200.6, 200.6, 200.6, 1, true, '20261225T112447Z-b654'),
	(272, '2026-12-25 11:24:47.063087+00', 523, 0.009323909000158892, 0.009323909000158892, 0.009323909000158892, 1, true, '20261225T112447Z-b654'),
	(273, '2026-12-25 11:24:47.063087+00', 523, 0.567, 0.567, 0.567, 1, true, '20261225T112447Z-b654'),
	(274, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(275, '2026-12-25 11:24:47.063087+00', 523, 60, 60, 60, 1, true, '20261225T112447Z-b654'),
	(276, '2026-12-25 11:24:47.063087+00', 523, 40, 40, 40, 1, true, '20261225T112447Z-b654'),
	(277, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(278, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(279, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(280, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(281, '2026-12-25 11:24:47.063087+00', 523, 0, 0, 0, 1, true, '20261225T112447Z-b654'),
	(260, '2026-12-25 11:24:48.83066+00', 524, 100.4, 100.4, 100.4, 1, true, '20261225T112448Z-eeb9'),
	(261, '2026-12-25 11:24:48.83066+00', 524, 0.008672312998896814, 0.008672312998896814, 0.008672312998896814, 1, true, '20261225T112448Z-eeb9'),
	(262, '2026-12-25 11:24:48.83066+00', 524, 0.518, 0.518, 0.518, 1, true, '20261225T112448Z-eeb9'),
	(263, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(264, '2026-12-25 11:24:48.83066+00', 524, 60, 60, 60, 1, true, '20261225T112448Z-eeb9'),
	(265, '2026-12-25 11:24:48.83066+00', 524, 40, 40, 40, 1, true, '20261225T112448Z-eeb9'),
	(266, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(267, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(268, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(269, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(270, '2026-12-25 11:24:48.83066+00', 524, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(271, '2026-12-25 11:24:48.83066+00', 525, 200.7, 200.7, 200.7, 1, true, '20261225T112448Z-eeb9'),
	(272, '2026-12-25 11:24:48.83066+00', 525, 0.005972122999082785, 0.005972122999082785, 0.005972122999082785, 1, true, '20261225T112448Z-eeb9'),
	(273, '2026-12-25 11:24:48.83066+00', 525, 0.356, 0.356, 0.356, 1, true, '20261225T112448Z-eeb9'),
	(274, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(275, '2026-12-25 11:24:48.83066+00', 525, 60, 60, 60, 1, true, '20261225T112448Z-eeb9'),
	(276, '2026-12-25 11:24:48.83066+00', 525, 40, 40, 40, 1, true, '20261225T112448Z-eeb9'),
	(277, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(278, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(279, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(280, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(281, '2026-12-25 11:24:48.83066+00', 525, 0, 0, 0, 1, true, '20261225T112448Z-eeb9'),
	(260, '2026-12-25 11:24:50.920441+00', 526, 80, 80, 80, 1, true, '20261225T112450Z-f893'),
	(261, '2026-12-25 11:24:50.920441+00', 526, 0.005716502000723267, 0.005716502000723267, 0.005716502000723267, 1, true, '20261225T112450Z-f893'),
	(262, '2026-12-25 11:24:50.920441+00', 526, 0.343, 0.343, 0.343, 1, true, '20261225T112450Z-f893'),
	(263, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(264, '2026-12-25 11:24:50.920441+00', 526, 60, 60, 60, 1, true, '20261225T112450Z-f893'),
	(265, '2026-12-25 11:24:50.920441+00', 526, 40, 40, 40, 1, true, '20261225T112450Z-f893'),
	(266, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(267, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(268, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(269, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(270, '2026-12-25 11:24:50.920441+00', 526, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(271, '2026-12-25 11:24:50.920441+00', 527, 160.2, 160.2, 160.2, 1, true, '20261225T112450Z-f893'),
	(272, '2026-12-25 11:24:50.920441+00', 527, 0.006338699000480119, 0.006338699000480119, 0.006338699000480119, 1, true, '20261225T112450Z-f893'),
	(273, '2026-12-25 11:24:50.920441+00', 527, 0.38, 0.38, 0.38, 1, true, '20261225T112450Z-f893'),
	(274, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(275, '2026-12-25 11:24:50.920441+00', 527, 60, 60, 60, 1, true, '20261225T112450Z-f893'),
	(276, '2026-12-25 11:24:50.920441+00', 527, 40, 40, 40, 1, true, '20261225T112450Z-f893'),
	(277, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(278, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(279, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(280, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(281, '2026-12-25 11:24:50.920441+00', 527, 0, 0, 0, 1, true, '20261225T112450Z-f893'),
	(531, '2026-12-25 11:24:50.920441+00', 528, 12.5, 12.5, 12.5, 2, true, '20261225T112450Z-f893'),
	(532, '2026-12-25 11:24:50.920441+00', 528, 0.5061063830007697, 0.5057944050004153, 0.5064183610011241, 2, true, '20261225T112450Z-f893'),
	(533, '2026-12-25 11:24:50.920441+00', 528, 30.347, 30.302, 30.392, 2, true, '20261225T112450Z-f893'),
	(534, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893'),
	(535, '2026-12-25 11:24:50.920441+00', 528, 60, 60, 60, 2, true, '20261225T112450Z-f893'),
	(536, '2026-12-25 11:24:50.920441+00', 528, 40, 40, 40, 2, true, '20261225T112450Z-f893'),
	(537, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893'),
	(538, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893'),
	(539, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893'),
	(540, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893'),
	(541, '2026-12-25 11:24:50.920441+00', 528, 0, 0, 0, 2, true, '20261225T112450Z-f893');

INSERT INTO nightbench_data.results VALUES
	(1, 2, 1.0056521009992139, 1),
	(258, 260, 100.2, 1),
	(258, 261, 0.017957649999516434, 1),
	(258, 262, 1.078, 1),
	(258, 263, 0, 1),
	(258, 264, 60, 1),
	(258, 265, 40, 1),
	(258, 266, 0, 1),
	(258, 267, 0, 1),
	(258, 268, 0, 1),
	(258, 269, 0, 1),
	(258, 270, 0, 1),
	(259, 271, 200.2, 1),
	(259, 272, 0.020377546999952756, 1),
	(259, 273, 1.224, 1),
	(259, 274, 0, 1),
	(259, 275, 60, 1),
	(259, 276, 40, 1),
	(259, 277, 0, 1),
	(259, 278, 0, 1),
	(259, 279, 0, 1),
	(259, 280, 0, 1),
	(259, 281, 0, 1),
	(516, 260, 100.6, 1),
	(516, 261, 0.008676464000018314, 1),
	(516, 262, 0.531, 1),
	(516, 263, 0, 1),
	(516, 264, 60, 1),
	(516, 265, 40, 1),
	(516, 266, 0, 1),
	(516, 267, 0, 1),
	(516, 268, 0, 1),
	(516, 269, 0, 1),
	(516, 270, 0, 1),
	(517, 271, 200.1, 1),
	(517, 272, 0.011181096999280271, 1),
	(517, 273, 0.685, 1),
	(517, 274, 0, 1),
	(517, 275, 60, 1),
	(517, 276, 40, 1),
	(517, 277, 0, 1),
	(517, 278, 0, 1),
	(517, 279, 0, 1),
	(517, 280, 0, 1),
	(517, 281, 0, 1),
	(518, 260, 100.3, 1),
	(518, 261, 0.020722515999295865, 1),
	(518, 262, 1.242, 1),
	(518, 263, 0, 1),
	(518, 264, 60, 1),
	(518, 265, 40, 1),
	(518, 266, 0, 1),
	(518, 267, 0, 1),
	(518, 268, 0, 1),
	(518, 269, 0, 1),
	(518, 270, 0, 1),
	(519, 271, 200, 1),
	(519, 272, 0.027422028999353643, 1),
	(519, 273, 1.643, 1),
	(519, 274, 0, 1),
	(519, 275, 60, 1),
	(519, 276, 40, 1),
	(519, 277, 0, 1),
	(519, 278, 0, 1),
	(519, 279, 0, 1),
	(519, 280, 0, 1),
	(519, 281, 0, 1),
	(520, 260, 100.3, 1),
	(520, 261, 0.008640771000500536, 1),
	(520, 262, 0.509, 1),
	(520, 263, 0, 1),
	(520, 264, 60, 1),
	(520, 265, 40, 1),
	(520, 266, 0, 1),
	(520, 267, 0, 1),
	(520, 268, 0, 1),
	(520, 269, 0, 1),
	(520, 270, 0, 1),
	(521, 271, 200.1, 1),
	(521, 272, 0.0070645819996570935, 1),
	(521, 273, 0.416, 1),
	(521, 274, 0, 1),
	(521, 275, 60, 1),
	(521, 276, 40, 1),
	(521, 277, 0, 1),
	(521, 278, 0, 1),
	(521, 279, 0, 1),
	(521, 280, 0, 1),
	(521, 281, 0, 1),
	(522, 260, 100.1, 1),
	(522, 261, 0.01097447999927681, 1),
	(522, 262, 0.667, 1),
	(522, 263, 0, 1),
	(522, 264, 60, 1),
	(522, 265, 40, 1),
	(522, 266, 0, 1),
	(522, 267, 0, 1),
	(522, 268, 0, 1),
	(522, 269, 0, 1),
	(522, 270, 0, 1),
	(523, 271, 200.6, 1),
	(523, 272, 0.009323909000158892, 1),
	(523, 273, 0.567, 1),
	(523, 274, 0, 1),
	(523, 275, 60, 1),
	(523, 276, 40, 1),
	(523, 277, 0, 1),
	(523, 278, 0, 1),
	(523, 279, 0, 1),
	(523, 280, 0, 1),
	(523, 281, 0, 1),
	(524, 260, 100.4, 1),
	(524, 261, 0.008672312998896814, 1),
	(524, 262, 0.518, 1),
	(524, 263, 0, 1),
	(524, 264, 60, 1),
	(524, 265, 40, 1),
	(524, 266, 0, 1),
	(524, 267, 0, 1),
	(524, 268, 0, 1),
	(524, 269, 0, 1),
	(524, 270, 0, 1),
	(525, 271, 200.7, 1),
	(525, 272, 0.005972122999082785, 1),
	(525, 273, 0.356, 1),
	(525, 274, 0, 1),
	(525, 275, 60, 1),
	(525, 276, 40, 1),
	(525, 277, 0, 1),
	(525, 278, 0, 1),
	(525, 279, 0, 1),
	(525, 280, 0, 1),
	(525, 281, 0, 1),
	(526, 260, 80, 1),
	(526, 261, 0.005716502000723267, 1),
	(526, 262, 0.343, 1),
	(526, 263, 0, 1),
	(526, 264, 60, 1),
	(526, 265, 40, 1),
	(526, 266, 0, 1),
	(526, 267, 0, 1),
	(526, 268, 0, 1),
	(526, 269, 0, 1),
	(526, 270, 0, 1),
	(527, 271, 160.2, 1),
	(527, 272, 0.006338699000480119, 1),
	(527, 273, 0.38, 1),
	(527, 274, 0, 1),
	(527, 275, 60, 1),
	(527, 276, 40, 1),
	(527, 277, 0, 1),
	(527, 278, 0, 1),
	(527, 279, 0, 1),
	(527, 280, 0, 1),
	(527, 281, 0, 1),
	(528, 531, 12.5, 1),
	(528, 531, 12.5, 2),
	(528, 532, 0.5064183610011241, 1),
	(528, 532, 0.5057944050004153, 2),
	(528, 533, 30.392, 1),
	(528, 533, 30.302, 2),
	(528, 534, 0, 1),
	(528, 534, 0, 2),
	(528, 535, 60, 1),
	(528, 535, 60, 2),
	(528, 536, 40, 1),
	(528, 536, 40, 2),
	(528, 537, 0, 1),
	(528, 537, 0, 2),
	(528, 538, 0, 1),
	(528, 538, 0, 2),
	(528, 539, 0, 1),
	(528, 539, 0, 2),
	(528, 540, 0, 1),
	(528, 540, 0, 2),
	(528, 541, 0, 1),
	(528, 541, 0, 2),
	(787, 271, 160.2, 1),
	(787, 272, 0.0075967950015183305, 1),
	(787, 273, 0.449, 1),
	(787, 274, 0, 1),
	(787, 275, 60, 1),
	(787, 276, 40, 1),
	(787, 277, 0, 1),
	(787, 278, 0, 1),
	(787, 279, 0, 1),
	(787, 280, 0, 1),
	(787, 281, 0, 1),
	(788, 260, 80.4, 1),
	(788, 261, 0.01370312700055365, 1),
	(788, 262, 0.81, 1),
	(788, 263, 0, 1),
	(788, 264, 60, 1),
	(788, 265, 40, 1),
	(788, 266, 0, 1),
	(788, 267, 0, 1),
	(788, 268, 0, 1),
	(788, 269, 0, 1),
	(788, 270, 0, 1),
	(789, 271, 160.3, 1),
	(789, 272, 0.013095281001369585, 1),
	(789, 273, 0.784, 1),
	(789, 274, 0, 1),
	(789, 275, 60, 1),
	(789, 276, 40, 1),
	(789, 277, 0, 1),
	(789, 278, 0, 1),
	(789, 279, 0, 1),
	(789, 280, 0, 1),
	(789, 281, 0, 1),
	(790, 260, 80.5, 1),
	(790, 261, 0.015270533998773317, 1),
	(790, 262, 0.914, 1),
	(790, 263, 0, 1),
	(790, 264, 60, 1),
	(790, 265, 40, 1),
	(790, 266, 0, 1),
	(790, 267, 0, 1),
	(790, 268, 0, 1),
	(790, 269, 0, 1),
	(790, 270, 0, 1),
	(791, 271, 200.1, 1),
	(791, 272, 0.006633818999034702, 1),
	(791, 273, 0.397, 1),
	(791, 274, 0, 1),
	(791, 275, 60, 1),
	(791, 276, 40, 1),
	(791, 277, 0, 1),
	(791, 278, 0, 1),
	(791, 279, 0, 1),
	(791, 280, 0, 1),
	(791, 281, 0, 1),
	(792, 271, 160.8, 1),
	(792, 272, 0.006179893000080483, 1),
	(792, 273, 0.37, 1),
	(792, 274, 0, 1),
	(792, 275, 60, 1),
	(792, 276, 40, 1),
	(792, 277, 0, 1),
	(792, 278, 0, 1),
	(792, 279, 0, 1),
	(792, 280, 0, 1),
	(792, 281, 0, 1),
	(793, 271, 200.1, 1),
	(793, 272, 0.00758758099982515, 1),
	(793, 273, 0.455, 1),
	(793, 274, 0, 1),
	(793, 275, 60, 1),
	(793, 276, 40, 1),
	(793, 277, 0, 1),
	(793, 278, 0, 1),
	(793, 279, 0, 1),
	(793, 280, 0, 1),
	(793, 281, 0, 1),
	(794, 271, 160.8, 1),
	(794, 272, 0.006914487999893026, 1),
	(794, 273, 0.414, 1),
	(794, 274, 0, 1),
	(794, 275, 60, 1),
	(794, 276, 40, 1),
	(794, 277, 0, 1),
	(794, 278, 0, 1),
	(794, 279, 0, 1),
	(794, 280, 0, 1),
	(794, 281, 0, 1);

INSERT INTO nightbench_data.runs VALUES
	('20261225T112434Z-863b', 'cluster', NULL, NULL, 'manual', 1, '1', NULL, NULL, '{}', true, true, NULL, 'UTC', 'passed', '2026-12-25 11:24:34.373577+00', '2026-12-25 11:24:36.51777+00', '/srv/lab/cluster/runs/20261225T112434Z-863b'),
	('20261225T112438Z-5603', 'nightly', NULL, NULL, 'manual', 1, '1', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:38.611012+00', '2026-12-25 11:24:40.620146+00', '/srv/lab/nightly/runs/20261225T112438Z-5603'),
	('20261225T112441Z-e65f', 'nightly', NULL, NULL, 'manual', 2, '2', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:41.386414+00', '2026-12-25 11:24:42.666896+00', '/srv/lab/nightly/runs/20261225T112441Z-e65f'),
	('20261225T112443Z-f868', 'nightly', NULL, NULL, 'manual', 3, '3', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:43.411175+00', '2026-12-25 11:24:44.83481+00', '/srv/lab/nightly/runs/20261225T112443Z-f868'),
	('20261225T112445Z-4354', 'nightly', NULL, NULL, 'manual', 4, '4', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:45.470094+00', '2026-12-25 11:24:46.515575+00', '/srv/lab/nightly/runs/20261225T112445Z-4354'),
	('20261225T112447Z-b654', 'nightly', NULL, NULL, 'manual', 5, '5', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:47.063087+00', '2026-12-25 11:24:48.242807+00', '/srv/lab/nightly/runs/20261225T112447Z-b654'),
	('20261225T112448Z-eeb9', 'nightly', NULL, NULL, 'manual', 6, '6', NULL, '5f0c4e9e569b86f6ba91e7dae4d38a62db66ef05', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 11:24:48.83066+00', '2026-12-25 11:24:50.100297+00', '/srv/lab/nightly/runs/20261225T112448Z-eeb9'),
	('20261225T112450Z-f893', 'nightly', NULL, NULL, 'manual', 7, '7', NULL, '190b08719199eb3447171c18ebbad66afd2adeb2', '{}', true, true, '0 2 * * *', 'UTC', 'failed', '2026-12-25 11:24:50.920441+00', '2026-12-25 11:24:56.999522+00', '/srv/lab/nightly/runs/20261225T112450Z-f893');

INSERT INTO nightbench_data.series VALUES
	(2, 'cluster', 'rig', '', 'wait', 'wait', 'wall_time', '{}', 'AMD EPYC', 1, '{}', 's', 'lower', true, 0.01),
	(260, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'tflops', '{"shape": "=wide"}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'TFLOP/s', 'higher', true, 0.01),
	(261, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'wall_time', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 's', 'lower', false, 0.01),
	(262, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'energy', '{"method": "counter", "window": "command"}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'J', 'lower', false, 0.01),
	(263, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_utilization', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', '%', NULL, false, 0.01),
	(264, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_power', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'W', NULL, false, 0.01),
	(265, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_temperature', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'C', 'lower', false, 0.01),
	(266, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 's', 'lower', false, 0.01),
	(267, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_power_capped', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 's', 'lower', false, 0.01),
	(268, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_thermal_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 's', 'lower', false, 0.01),
	(269, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_ecc_corrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'errors', 'lower', false, 0.01),
	(270, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 'gpu_ecc_uncorrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "bf16"}', 'errors', 'lower', false, 0.01),
	(271, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'tflops', '{"shape": "=wide"}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'TFLOP/s', 'higher', true, 0.01),
	(272, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'wall_time', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 's', 'lower', false, 0.01),
	(273, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'energy', '{"method": "counter", "window": "command"}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'J', 'lower', false, 0.01),
	(274, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_utilization', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', '%', NULL, false, 0.01),
	(275, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_power', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'W', NULL, false, 0.01),
	(276, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_temperature', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'C', 'lower', false, 0.01),
	(277, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 's', 'lower', false, 0.01),
	(278, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_power_capped', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 's', 'lower', false, 0.01),
	(279, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_thermal_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 's', 'lower', false, 0.01),
	(280, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_ecc_corrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'errors', 'lower', false, 0.01),
	(281, 'nightly', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 'gpu_ecc_uncorrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"dtype": "fp8"}', 'errors', 'lower', false, 0.01),
	(531, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'latency', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'ms', NULL, false, 0.01),
	(532, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'wall_time', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 's', 'lower', false, 0.01),
	(533, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'energy', '{"method": "counter", "window": "command"}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'J', 'lower', false, 0.01),
	(534, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_utilization', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', '%', NULL, false, 0.01),
	(535, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_power', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'W', NULL, false, 0.01),
	(536, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_temperature', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'C', 'lower', false, 0.01),
	(537, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 's', 'lower', false, 0.01),
	(538, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_power_capped', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 's', 'lower', false, 0.01),
	(539, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_thermal_throttled', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 's', 'lower', false, 0.01),
	(540, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_ecc_corrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'errors', 'lower', false, 0.01),
	(541, 'nightly', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 'gpu_ecc_uncorrected', '{}', 'AMD EPYC + 1 x Stand-in GPU', 1, '{"text": "größe, 100%"}', 'errors', 'lower', false, 0.01);

INSERT INTO nightbench_data.slurm_clusters VALUES
	('hpc', '2026-12-25 11:24:37+00', '2026-12-25 11:24:37+00');

INSERT INTO nightbench_data.slurm_jobs VALUES
	('hpc', 1, '2026-12-25 11:24:31+00', NULL, NULL, NULL, 'training', 'RUNNING', 0, 'ci', 0, 'lab', 'main', NULL, '/', true, 'n1', '{n1}', 1, 1, 1, NULL, 1, 10, NULL, 4294901759, 300, NULL, NULL, NULL, '2026-12-25 11:24:31+00', '2026-12-25 11:24:34+00', NULL, NULL, 0, NULL, NULL, NULL, 0, NULL, false, NULL),
	('hpc', 2, '2026-12-25 11:24:34+00', NULL, NULL, NULL, 'nightbench-cluster-d42997dd3f6a4c1f-1', 'COMPLETED', 0, 'ci', 0, 'lab', 'main', NULL, '/srv/lab/work/runs/20261225T112434Z-863b/rig-e880fdc117/round-1', true, 'n1', '{n1}', 1, 1, 1, NULL, 1, 100, NULL, 4294901758, 240, NULL, NULL, NULL, '2026-12-25 11:24:34+00', '2026-12-25 11:24:35+00', '2026-12-25 11:24:36+00', NULL, 0, 0, NULL, 0, 0, NULL, true, NULL);

INSERT INTO nightbench_data.slurm_node_jobs VALUES
	('hpc', '2026-12-25 11:24:37+00', 'n1', '{1}', '{1}');

INSERT INTO nightbench_data.slurm_nodes VALUES
	('hpc', '2026-12-25 11:24:37+00', 'n1', 'mixed', NULL, 2.74, 4, 1, 4000, 10, 0, 2, 0);

INSERT INTO nightbench_data.telemetry_2026_12 VALUES
	(1, 'n1', 'host', NULL, '2026-12-25 11:24:35.706+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1260, 1260, 1260, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.03, 2.03, 2.03, 0, 0, 0, 2.03, 2.03, 2.03, 20, 20, 20),
	(1, 'n1', 'host', NULL, '2026-12-25 11:24:35.905+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1276, 1276, 1276, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.95, 1.95, 1.95, 0, 0, 0, 1.95, 1.95, 1.95, 20, 20, 20),
	(1, 'n1', 'host', NULL, '2026-12-25 11:24:36.106+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1285, 1285, 1285, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0, 0, 0, 2, 2, 2, 20, 20, 20),
	(1, 'n1', 'host', NULL, '2026-12-25 11:24:36.305+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1286, 1286, 1286, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.85, 1.85, 1.85, 0, 0, 0, 1.85, 1.85, 1.85, 20, 20, 20),
	(1, 'n1', 'host', NULL, '2026-12-25 11:24:36.505+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1284, 1284, 1284, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.4, 1.4, 1.4, 0, 0, 0, 1.4, 1.4, 1.4, 20, 20, 20),
	(258, 'bench-1', 'host', NULL, '2026-12-25 11:24:40.59849+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1434, 1434, 1434, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.87, 1.87, 1.87, 0.37, 0.37, 0.37, 1.5, 1.5, 1.5, 18, 18, 18),
	(259, 'bench-1', 'host', NULL, '2026-12-25 11:24:40.620146+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1434, 1434, 1434, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.87, 1.87, 1.87, 0.37, 0.37, 0.37, 1.5, 1.5, 1.5, 18, 18, 18),
	(258, 'bench-1', 'host', NULL, '2026-12-25 11:24:40.542888+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(259, 'bench-1', 'host', NULL, '2026-12-25 11:24:40.598846+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(258, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:40.542888+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(258, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:40.59849+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(259, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:40.598846+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(259, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:40.620146+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(516, 'bench-1', 'host', NULL, '2026-12-25 11:24:42.654512+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1349, 1349, 1349, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.33, 1.33, 1.33, 0.33, 0.33, 0.33, 0.99, 0.99, 0.99, 18, 18, 18),
	(517, 'bench-1', 'host', NULL, '2026-12-25 11:24:42.666896+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1349, 1349, 1349, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.33, 1.33, 1.33, 0.33, 0.33, 0.33, 0.99, 0.99, 0.99, 18, 18, 18),
	(516, 'bench-1', 'host', NULL, '2026-12-25 11:24:42.644233+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1349, 1349, 1349, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(517, 'bench-1', 'host', NULL, '2026-12-25 11:24:42.654809+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1349, 1349, 1349, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(516, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:42.644233+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(516, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:42.654512+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(517, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:42.654809+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(517, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:42.666896+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(518, 'bench-1', 'host', NULL, '2026-12-25 11:24:44.806205+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1414, 1414, 1414, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.87, 1.87, 1.87, 0.47, 0.47, 0.47, 1.4, 1.4, 1.4, 18, 18, 18),
	(519, 'bench-1', 'host', NULL, '2026-12-25 11:24:44.83481+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1414, 1414, 1414, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.87, 1.87, 1.87, 0.47, 0.47, 0.47, 1.4, 1.4, 1.4, 18, 18, 18),
	(518, 'bench-1', 'host', NULL, '2026-12-25 11:24:44.78161+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1414, 1414, 1414, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(519, 'bench-1', 'host', NULL, '2026-12-25 11:24:44.806505+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1414, 1414, 1414, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(518, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:44.78161+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(518, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:44.806205+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(519, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:44.806505+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(519, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:44.83481+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(520, 'bench-1', 'host', NULL, '2026-12-25 11:24:46.507362+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.44, 1.44, 1.44, 0.36, 0.36, 0.36, 1.08, 1.08, 1.08, 18, 18, 18),
	(521, 'bench-1', 'host', NULL, '2026-12-25 11:24:46.515575+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.44, 1.44, 1.44, 0.36, 0.36, 0.36, 1.08, 1.08, 1.08, 18, 18, 18),
	(520, 'bench-1', 'host', NULL, '2026-12-25 11:24:46.497163+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1429, 1429, 1429, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(521, 'bench-1', 'host', NULL, '2026-12-25 11:24:46.507672+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1429, 1429, 1429, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(520, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:46.497163+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(520, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:46.507362+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(521, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:46.507672+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(521, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:46.515575+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(522, 'bench-1', 'host', NULL, '2026-12-25 11:24:48.232243+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1437, 1437, 1437, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.62, 1.62, 1.62, 0.65, 0.65, 0.65, 0.97, 0.97, 0.97, 18, 18, 18),
	(523, 'bench-1', 'host', NULL, '2026-12-25 11:24:48.242807+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1437, 1437, 1437, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.62, 1.62, 1.62, 0.65, 0.65, 0.65, 0.97, 0.97, 0.97, 18, 18, 18),
	(522, 'bench-1', 'host', NULL, '2026-12-25 11:24:48.216116+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1437, 1437, 1437, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(523, 'bench-1', 'host', NULL, '2026-12-25 11:24:48.232591+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1437, 1437, 1437, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(522, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:48.216116+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(522, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:48.232243+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(523, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:48.232591+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(523, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:48.242807+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(524, 'bench-1', 'host', NULL, '2026-12-25 11:24:50.093446+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1449, 1449, 1449, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.98, 0.98, 0.98, 0, 0, 0, 0.98, 0.98, 0.98, 18, 18, 18),
	(525, 'bench-1', 'host', NULL, '2026-12-25 11:24:50.100297+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1449, 1449, 1449, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.98, 0.98, 0.98, 0, 0, 0, 0.98, 0.98, 0.98, 18, 18, 18),
	(524, 'bench-1', 'host', NULL, '2026-12-25 11:24:50.083558+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1449, 1449, 1449, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(525, 'bench-1', 'host', NULL, '2026-12-25 11:24:50.093684+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1449, 1449, 1449, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(524, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:50.083558+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(524, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:50.093446+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(525, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:50.093684+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(525, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:50.100297+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(526, 'bench-1', 'host', NULL, '2026-12-25 11:24:51.863028+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1450, 1450, 1450, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.5, 0.5, 0.5, 0.15, 0.15, 0.15, 0.35, 0.35, 0.35, 22, 22, 22),
	(527, 'bench-1', 'host', NULL, '2026-12-25 11:24:51.870331+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1450, 1450, 1450, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.5, 0.5, 0.5, 0.15, 0.15, 0.15, 0.35, 0.35, 0.35, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:52.04+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1450, 1450, 1450, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.5, 0.5, 0.5, 0.15, 0.15, 0.15, 0.35, 0.35, 0.35, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:52.241+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1444, 1444, 1444, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.84, 0.84, 0.84, 0, 0, 0, 0.84, 0.84, 0.84, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:52.441+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1443, 1443, 1443, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.6, 0.6, 0.6, 0.05, 0.05, 0.05, 0.55, 0.55, 0.55, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:52.641+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1426, 1426, 1426, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.9, 0.9, 0.9, 0, 0, 0, 0.9, 0.9, 0.9, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:52.84+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1434, 1434, 1434, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.35, 1.35, 1.35, 0, 0, 0, 1.25, 1.25, 1.25, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:53.041+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1434, 1434, 1434, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 1, 0, 0, 0, 1, 1, 1, 23, 23, 23),
	(528, 'bench-1', 'host', NULL, '2026-12-25 11:24:53.24+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.3, 1.3, 1.3, 0, 0, 0, 1.3, 1.3, 1.3, 23, 23, 23),
	(529, 'bench-1', 'host', NULL, '2026-12-25 11:24:53.3889+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.3, 1.3, 1.3, 0, 0, 0, 1.3, 1.3, 1.3, 23, 23, 23),
	(529, 'bench-1', 'host', NULL, '2026-12-25 11:24:53.393029+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1430, 1430, 1430, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.68, 1.68, 1.68, 0, 0, 0, 1.68, 1.68, 1.68, 18, 18, 18),
	(787, 'bench-1', 'host', NULL, '2026-12-25 11:24:54.685186+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1421, 1421, 1421, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.71, 1.71, 1.71, 0.29, 0.29, 0.29, 1.43, 1.43, 1.43, 18, 18, 18),
	(788, 'bench-1', 'host', NULL, '2026-12-25 11:24:54.701081+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1421, 1421, 1421, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.71, 1.71, 1.71, 0.29, 0.29, 0.29, 1.43, 1.43, 1.43, 18, 18, 18),
	(789, 'bench-1', 'host', NULL, '2026-12-25 11:24:55.773146+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1409, 1409, 1409, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.74, 1.74, 1.74, 0.25, 0.25, 0.25, 1.5, 1.5, 1.5, 18, 18, 18),
	(790, 'bench-1', 'host', NULL, '2026-12-25 11:24:55.790562+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1409, 1409, 1409, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.74, 1.74, 1.74, 0.25, 0.25, 0.25, 1.5, 1.5, 1.5, 18, 18, 18),
	(791, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.97595+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 1.17, 1.17, 1.17, 0.78, 0.78, 0.78, 18, 18, 18),
	(792, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.98303+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 1.17, 1.17, 1.17, 0.78, 0.78, 0.78, 18, 18, 18),
	(793, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.991589+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 1.17, 1.17, 1.17, 0.78, 0.78, 0.78, 18, 18, 18),
	(794, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.999522+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 1.17, 1.17, 1.17, 0.78, 0.78, 0.78, 18, 18, 18),
	(526, 'bench-1', 'host', NULL, '2026-12-25 11:24:51.84762+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1443, 1443, 1443, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(527, 'bench-1', 'host', NULL, '2026-12-25 11:24:51.863249+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1443, 1443, 1443, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(787, 'bench-1', 'host', NULL, '2026-12-25 11:24:54.676504+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1421, 1421, 1421, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(788, 'bench-1', 'host', NULL, '2026-12-25 11:24:54.686601+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1421, 1421, 1421, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(789, 'bench-1', 'host', NULL, '2026-12-25 11:24:55.758924+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1409, 1409, 1409, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(790, 'bench-1', 'host', NULL, '2026-12-25 11:24:55.773905+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1409, 1409, 1409, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(791, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.968425+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 49, 49),
	(792, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.976157+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 49, 49),
	(793, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.983339+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 49, 49),
	(794, 'bench-1', 'host', NULL, '2026-12-25 11:24:56.991808+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1370, 1370, 1370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 49, 49, 49),
	(526, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:51.84762+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(526, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:51.863028+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(527, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:51.863249+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(527, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:51.870331+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:52.04+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:52.243+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:52.442+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:52.641+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:52.841+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:53.041+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:53.241+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(529, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:53.3889+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(529, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:53.393029+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(787, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:54.676504+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(787, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:54.685186+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(788, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:54.686601+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(788, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:54.701081+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(789, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:55.758924+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(789, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:55.773146+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(790, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:55.773905+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(790, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:55.790562+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(791, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.968425+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(791, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.97595+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(792, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.976157+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(792, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.98303+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(793, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.983339+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(793, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.991589+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(794, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.991808+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(794, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 11:24:56.999522+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO nightbench_data.telemetry_summaries VALUES
	(1, '{"gpus": [], "hosts": [{"gaps": [], "node": "n1", "samples": 5, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 1.53, "min": 0.0, "p95": 1.147, "mean": 0.019}, "busy_cpu_cores": {"max": 2.03, "min": 0.77, "p95": 2.022, "mean": 1.832}, "own_memory_mib": {"max": 20.0, "min": 18.0, "p95": 20.0, "mean": 19.976}, "memory_used_mib": {"max": 1286.0, "min": 1260.0, "p95": 1285.75, "mean": 1278.374}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.03, "min": 0.0, "p95": 2.022, "mean": 1.822}, "foreign_memory_mib": {"max": 1253.0, "min": 1227.0, "p95": 1253.0, "mean": 1245.398}}], "window": "command", "windows": [[1798197875.5116186, 1798197876.5172708]], "energy_j": null, "energy_wh": null, "duration_s": 1.005652, "throttled_s": null, "cpu_energy_j": null, "energy_flags": [], "energy_method": null}'),
	(258, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 1.078, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0002994, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 1.077, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.37, "min": 0.37, "p95": 0.37, "mean": 0.37}, "busy_cpu_cores": {"max": 1.87, "min": 1.87, "p95": 1.87, "mean": 1.87}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1434.0, "min": 1434.0, "p95": 1434.0, "mean": 1434.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.5, "min": 1.5, "p95": 1.5, "mean": 1.5}, "foreign_memory_mib": {"max": 1376.0, "min": 1376.0, "p95": 1376.0, "mean": 1376.0}}], "window": "command", "windows": [[1798197880.5801072, 1798197880.598065]], "energy_j": 1.078, "energy_wh": 0.0002994, "duration_s": 0.017958, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(259, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 1.224, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.00034, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 1.223, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.37, "min": 0.37, "p95": 0.37, "mean": 0.37}, "busy_cpu_cores": {"max": 1.87, "min": 1.87, "p95": 1.87, "mean": 1.87}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1434.0, "min": 1434.0, "p95": 1434.0, "mean": 1434.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.5, "min": 1.5, "p95": 1.5, "mean": 1.5}, "foreign_memory_mib": {"max": 1376.0, "min": 1376.0, "p95": 1376.0, "mean": 1376.0}}], "window": "command", "windows": [[1798197880.5994012, 1798197880.6197789]], "energy_j": 1.224, "energy_wh": 0.00034, "duration_s": 0.020378, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(516, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.531, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001475, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.521, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.33, "min": 0.33, "p95": 0.33, "mean": 0.33}, "busy_cpu_cores": {"max": 1.33, "min": 1.33, "p95": 1.33, "mean": 1.33}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1349.0, "min": 1349.0, "p95": 1349.0, "mean": 1349.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.99, "min": 0.99, "p95": 0.99, "mean": 0.99}, "foreign_memory_mib": {"max": 1290.0, "min": 1290.0, "p95": 1290.0, "mean": 1290.0}}], "window": "command", "windows": [[1798197882.6454794, 1798197882.654156]], "energy_j": 0.531, "energy_wh": 0.0001475, "duration_s": 0.008677, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(517, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.685, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001903, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.671, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.33, "min": 0.33, "p95": 0.33, "mean": 0.33}, "busy_cpu_cores": {"max": 1.33, "min": 1.33, "p95": 1.33, "mean": 1.33}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1349.0, "min": 1349.0, "p95": 1349.0, "mean": 1349.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.99, "min": 0.99, "p95": 0.99, "mean": 0.99}, "foreign_memory_mib": {"max": 1290.0, "min": 1290.0, "p95": 1290.0, "mean": 1290.0}}], "window": "command", "windows": [[1798197882.6553323, 1798197882.6665134]], "energy_j": 0.685, "energy_wh": 0.0001903, "duration_s": 0.011181, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(518, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 1.242, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.000345, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 1.243, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.47, "min": 0.47, "p95": 0.47, "mean": 0.47}, "busy_cpu_cores": {"max": 1.87, "min": 1.87, "p95": 1.87, "mean": 1.87}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1414.0, "min": 1414.0, "p95": 1414.0, "mean": 1414.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.4, "min": 1.4, "p95": 1.4, "mean": 1.4}, "foreign_memory_mib": {"max": 1355.0, "min": 1355.0, "p95": 1355.0, "mean": 1355.0}}], "window": "command", "windows": [[1798197884.7850778, 1798197884.8058004]], "energy_j": 1.242, "energy_wh": 0.000345, "duration_s": 0.020723, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(519, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 1.643, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0004564, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 1.645, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.47, "min": 0.47, "p95": 0.47, "mean": 0.47}, "busy_cpu_cores": {"max": 1.87, "min": 1.87, "p95": 1.87, "mean": 1.87}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1414.0, "min": 1414.0, "p95": 1414.0, "mean": 1414.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.4, "min": 1.4, "p95": 1.4, "mean": 1.4}, "foreign_memory_mib": {"max": 1355.0, "min": 1355.0, "p95": 1355.0, "mean": 1355.0}}], "window": "command", "windows": [[1798197884.8070133, 1798197884.8344352]], "energy_j": 1.643, "energy_wh": 0.0004564, "duration_s": 0.027422, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(520, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.509, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001414, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.518, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.36, "min": 0.36, "p95": 0.36, "mean": 0.36}, "busy_cpu_cores": {"max": 1.44, "min": 1.44, "p95": 1.44, "mean": 1.44}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1430.0, "min": 1430.0, "p95": 1430.0, "mean": 1430.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.08, "min": 1.08, "p95": 1.08, "mean": 1.08}, "foreign_memory_mib": {"max": 1371.0, "min": 1371.0, "p95": 1371.0, "mean": 1371.0}}], "window": "command", "windows": [[1798197886.4983175, 1798197886.5069582]], "energy_j": 0.509, "energy_wh": 0.0001414, "duration_s": 0.008641, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(521, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.416, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001156, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.424, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.36, "min": 0.36, "p95": 0.36, "mean": 0.36}, "busy_cpu_cores": {"max": 1.44, "min": 1.44, "p95": 1.44, "mean": 1.44}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1430.0, "min": 1430.0, "p95": 1430.0, "mean": 1430.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.08, "min": 1.08, "p95": 1.08, "mean": 1.08}, "foreign_memory_mib": {"max": 1371.0, "min": 1371.0, "p95": 1371.0, "mean": 1371.0}}], "window": "command", "windows": [[1798197886.5082064, 1798197886.515271]], "energy_j": 0.416, "energy_wh": 0.0001156, "duration_s": 0.007065, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(522, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.667, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001853, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.658, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.65, "min": 0.65, "p95": 0.65, "mean": 0.65}, "busy_cpu_cores": {"max": 1.62, "min": 1.62, "p95": 1.62, "mean": 1.62}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1437.0, "min": 1437.0, "p95": 1437.0, "mean": 1437.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.97, "min": 0.97, "p95": 0.97, "mean": 0.97}, "foreign_memory_mib": {"max": 1379.0, "min": 1379.0, "p95": 1379.0, "mean": 1379.0}}], "window": "command", "windows": [[1798197888.220865, 1798197888.2318394]], "energy_j": 0.667, "energy_wh": 0.0001853, "duration_s": 0.010974, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(523, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.567, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001575, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.559, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.65, "min": 0.65, "p95": 0.65, "mean": 0.65}, "busy_cpu_cores": {"max": 1.62, "min": 1.62, "p95": 1.62, "mean": 1.62}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1437.0, "min": 1437.0, "p95": 1437.0, "mean": 1437.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.97, "min": 0.97, "p95": 0.97, "mean": 0.97}, "foreign_memory_mib": {"max": 1379.0, "min": 1379.0, "p95": 1379.0, "mean": 1379.0}}], "window": "command", "windows": [[1798197888.233191, 1798197888.2425148]], "energy_j": 0.567, "energy_wh": 0.0001575, "duration_s": 0.009324, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(524, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.518, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001439, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.52, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 0.98, "min": 0.98, "p95": 0.98, "mean": 0.98}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1449.0, "min": 1449.0, "p95": 1449.0, "mean": 1449.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.98, "min": 0.98, "p95": 0.98, "mean": 0.98}, "foreign_memory_mib": {"max": 1391.0, "min": 1391.0, "p95": 1391.0, "mean": 1391.0}}], "window": "command", "windows": [[1798197890.0844321, 1798197890.0931044]], "energy_j": 0.518, "energy_wh": 0.0001439, "duration_s": 0.008672, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(525, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.356, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0000989, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.358, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 0.98, "min": 0.98, "p95": 0.98, "mean": 0.98}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1449.0, "min": 1449.0, "p95": 1449.0, "mean": 1449.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.98, "min": 0.98, "p95": 0.98, "mean": 0.98}, "foreign_memory_mib": {"max": 1391.0, "min": 1391.0, "p95": 1391.0, "mean": 1391.0}}], "window": "command", "windows": [[1798197890.0940826, 1798197890.1000547]], "energy_j": 0.356, "energy_wh": 0.0000989, "duration_s": 0.005972, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(526, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.343, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0000953, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.343, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.15, "min": 0.15, "p95": 0.15, "mean": 0.15}, "busy_cpu_cores": {"max": 0.5, "min": 0.5, "p95": 0.5, "mean": 0.5}, "own_memory_mib": {"max": 22.0, "min": 22.0, "p95": 22.0, "mean": 22.0}, "memory_used_mib": {"max": 1450.0, "min": 1450.0, "p95": 1450.0, "mean": 1450.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.35, "min": 0.35, "p95": 0.35, "mean": 0.35}, "foreign_memory_mib": {"max": 1386.0, "min": 1386.0, "p95": 1386.0, "mean": 1386.0}}], "window": "command", "windows": [[1798197891.8568738, 1798197891.8625903]], "energy_j": 0.343, "energy_wh": 0.0000953, "duration_s": 0.005717, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(527, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.38, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001056, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.38, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.15, "min": 0.15, "p95": 0.15, "mean": 0.15}, "busy_cpu_cores": {"max": 0.5, "min": 0.5, "p95": 0.5, "mean": 0.5}, "own_memory_mib": {"max": 22.0, "min": 22.0, "p95": 22.0, "mean": 22.0}, "memory_used_mib": {"max": 1450.0, "min": 1450.0, "p95": 1450.0, "mean": 1450.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.35, "min": 0.35, "p95": 0.35, "mean": 0.35}, "foreign_memory_mib": {"max": 1386.0, "min": 1386.0, "p95": 1386.0, "mean": 1386.0}}], "window": "command", "windows": [[1798197891.863727, 1798197891.8700657]], "energy_j": 0.38, "energy_wh": 0.0001056, "duration_s": 0.006339, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(528, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 5, "coverage": 1.0, "energy_j": 60.688, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0168578, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 60.733, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 5, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.038, "mean": 0.003}, "busy_cpu_cores": {"max": 1.68, "min": 0.6, "p95": 1.597, "mean": 1.182}, "own_memory_mib": {"max": 23.0, "min": 18.0, "p95": 23.0, "mean": 21.809}, "memory_used_mib": {"max": 1443.0, "min": 1426.0, "p95": 1440.75, "mean": 1431.627}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.68, "min": 0.55, "p95": 1.585, "mean": 1.159}, "foreign_memory_mib": {"max": 1380.0, "min": 1363.0, "p95": 1377.75, "mean": 1368.621}}], "window": "command", "windows": [[1798197892.375768, 1798197892.8821864], [1798197892.8825119, 1798197893.3883061]], "energy_j": 60.688, "energy_wh": 0.0168578, "duration_s": 1.012213, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(529, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.208, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0000578, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.208, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 1.68, "min": 1.68, "p95": 1.68, "mean": 1.68}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1430.0, "min": 1430.0, "p95": 1430.0, "mean": 1430.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.68, "min": 1.68, "p95": 1.68, "mean": 1.68}, "foreign_memory_mib": {"max": 1371.0, "min": 1371.0, "p95": 1371.0, "mean": 1371.0}}], "window": "command", "windows": [[1798197893.3892176, 1798197893.3926768]], "energy_j": 0.208, "energy_wh": 0.0000578, "duration_s": 0.003459, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(787, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.449, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001247, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.456, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.29, "min": 0.29, "p95": 0.29, "mean": 0.29}, "busy_cpu_cores": {"max": 1.71, "min": 1.71, "p95": 1.71, "mean": 1.71}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1421.0, "min": 1421.0, "p95": 1421.0, "mean": 1421.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.43, "min": 1.43, "p95": 1.43, "mean": 1.43}, "foreign_memory_mib": {"max": 1362.0, "min": 1362.0, "p95": 1362.0, "mean": 1362.0}}], "window": "command", "windows": [[1798197894.6772614, 1798197894.684858]], "energy_j": 0.449, "energy_wh": 0.0001247, "duration_s": 0.007597, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(788, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.81, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.000225, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.822, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.29, "min": 0.29, "p95": 0.29, "mean": 0.29}, "busy_cpu_cores": {"max": 1.71, "min": 1.71, "p95": 1.71, "mean": 1.71}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1421.0, "min": 1421.0, "p95": 1421.0, "mean": 1421.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.43, "min": 1.43, "p95": 1.43, "mean": 1.43}, "foreign_memory_mib": {"max": 1362.0, "min": 1362.0, "p95": 1362.0, "mean": 1362.0}}], "window": "command", "windows": [[1798197894.6870508, 1798197894.700754]], "energy_j": 0.81, "energy_wh": 0.000225, "duration_s": 0.013703, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(789, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.784, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0002178, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.786, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.25, "min": 0.25, "p95": 0.25, "mean": 0.25}, "busy_cpu_cores": {"max": 1.74, "min": 1.74, "p95": 1.74, "mean": 1.74}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1409.0, "min": 1409.0, "p95": 1409.0, "mean": 1409.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.5, "min": 1.5, "p95": 1.5, "mean": 1.5}, "foreign_memory_mib": {"max": 1350.0, "min": 1350.0, "p95": 1350.0, "mean": 1350.0}}], "window": "command", "windows": [[1798197895.7597823, 1798197895.7728777]], "energy_j": 0.784, "energy_wh": 0.0002178, "duration_s": 0.013095, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(790, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.914, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0002539, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.916, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.25, "min": 0.25, "p95": 0.25, "mean": 0.25}, "busy_cpu_cores": {"max": 1.74, "min": 1.74, "p95": 1.74, "mean": 1.74}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1409.0, "min": 1409.0, "p95": 1409.0, "mean": 1409.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.5, "min": 1.5, "p95": 1.5, "mean": 1.5}, "foreign_memory_mib": {"max": 1350.0, "min": 1350.0, "p95": 1350.0, "mean": 1350.0}}], "window": "command", "windows": [[1798197895.7748299, 1798197895.7901003]], "energy_j": 0.914, "energy_wh": 0.0002539, "duration_s": 0.01527, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(791, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.397, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001103, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.398, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 1.17, "min": 1.17, "p95": 1.17, "mean": 1.17}, "busy_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1370.0, "min": 1370.0, "p95": 1370.0, "mean": 1370.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.78, "min": 0.78, "p95": 0.78, "mean": 0.78}, "foreign_memory_mib": {"max": 1312.0, "min": 1312.0, "p95": 1312.0, "mean": 1312.0}}], "window": "command", "windows": [[1798197896.9690626, 1798197896.9756963]], "energy_j": 0.397, "energy_wh": 0.0001103, "duration_s": 0.006634, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(792, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.37, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001028, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.371, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 1.17, "min": 1.17, "p95": 1.17, "mean": 1.17}, "busy_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1370.0, "min": 1370.0, "p95": 1370.0, "mean": 1370.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.78, "min": 0.78, "p95": 0.78, "mean": 0.78}, "foreign_memory_mib": {"max": 1312.0, "min": 1312.0, "p95": 1312.0, "mean": 1312.0}}], "window": "command", "windows": [[1798197896.9765599, 1798197896.9827397]], "energy_j": 0.37, "energy_wh": 0.0001028, "duration_s": 0.00618, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(793, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.455, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0001264, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.455, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 1.17, "min": 1.17, "p95": 1.17, "mean": 1.17}, "busy_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1370.0, "min": 1370.0, "p95": 1370.0, "mean": 1370.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.78, "min": 0.78, "p95": 0.78, "mean": 0.78}, "foreign_memory_mib": {"max": 1312.0, "min": 1312.0, "p95": 1312.0, "mean": 1312.0}}], "window": "command", "windows": [[1798197896.9837058, 1798197896.9912934]], "energy_j": 0.455, "energy_wh": 0.0001264, "duration_s": 0.007588, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(794, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 0.414, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.000115, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 0.415, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 1.17, "min": 1.17, "p95": 1.17, "mean": 1.17}, "busy_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 1370.0, "min": 1370.0, "p95": 1370.0, "mean": 1370.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 0.78, "min": 0.78, "p95": 0.78, "mean": 0.78}, "foreign_memory_mib": {"max": 1312.0, "min": 1312.0, "p95": 1312.0, "mean": 1312.0}}], "window": "command", "windows": [[1798197896.992268, 1798197896.9991825]], "energy_j": 0.414, "energy_wh": 0.000115, "duration_s": 0.006914, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}');

INSERT INTO nightbench_data.verdicts VALUES
	(2, '2026-12-25 11:24:34.373577+00', 1, 1.0056521009992139, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112434Z-863b', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 's', NULL),
	(260, '2026-12-25 11:24:38.611012+00', 258, 100.2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112438Z-5603', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:38.611012+00', 259, 200.2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112438Z-5603', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:41.386414+00', 516, 100.6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112441Z-e65f', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 1', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:41.386414+00', 517, 200.1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112441Z-e65f', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 1', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:43.411175+00', 518, 100.3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112443Z-f868', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 2', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:43.411175+00', 519, 200, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112443Z-f868', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 2', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:45.470094+00', 520, 100.3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112445Z-4354', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 3', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:45.470094+00', 521, 200.1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112445Z-4354', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 3', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:47.063087+00', 522, 100.1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112447Z-b654', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 4', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:47.063087+00', 523, 200.6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112447Z-b654', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 4', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:48.83066+00', 524, 100.4, 100.29986053763918, 99.7891454253636, 100.81318946051303, 0.18696319393504945, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112448Z-eeb9', 'stable', 'in line with the baseline of 100.3', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 11:24:48.83066+00', 525, 200.7, 200.19989019956992, 199.55904979903326, 200.842788519401, 0.23437715015646066, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112448Z-eeb9', 'stable', 'in line with the baseline of 200.2', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 11:24:50.920441+00', 526, 80, 100.31654350925741, 99.85269772704142, 100.78254399449673, 0.17217345646873206, '2026-12-25 11:24:50.920441+00', 100.31654350925741, 80.39999999999999, -0.19853697917153093, -0.20146598944949923, -0.19559722532961282, true, false, false, false, '20261225T112450Z-f893', 'regressed', '-19.9% (-20.1% to -19.6%) against a baseline of 100.317', 'confirmed', 'TFLOP/s', '{"open": {"change": {"kind": "step", "size": -0.19853697917153093, "after": 80.39999999999999, "index": 851513090920441, "before": 100.31654350925741, "size_low": -0.20146598944949923, "size_high": -0.19559722532961282}, "baseline": {"low": 99.85269772704142, "high": 100.78254399449673, "level": 100.31654350925741, "noise": 0.17217345646873206, "nights": 6}, "level_since": 851513090920441}, "set_aside": [], "baseline_from": null}'),
	(271, '2026-12-25 11:24:50.920441+00', 527, 160.2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T112450Z-f893', 'not judged', 'no undisturbed run has been measured at the accepted level yet', NULL, 'TFLOP/s', '{"open": null, "set_aside": [], "baseline_from": 851513090920441}');

SELECT pg_catalog.setval('nightbench_data.findings_id_seq', 5, true);

SELECT pg_catalog.setval('nightbench_data.ids', 794, true);

ALTER TABLE ONLY nightbench_data.differences
    ADD CONSTRAINT differences_pkey PRIMARY KEY (execution_id);

ALTER TABLE ONLY nightbench_data.executions
    ADD CONSTRAINT executions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY nightbench_data.finding_series
    ADD CONSTRAINT finding_series_pkey PRIMARY KEY (finding_id, series_id);

ALTER TABLE ONLY nightbench_data.findings
    ADD CONSTRAINT findings_first_run_id_kind_key UNIQUE (first_run_id, kind);

ALTER TABLE ONLY nightbench_data.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (id);

ALTER TABLE ONLY nightbench_data.hardware
    ADD CONSTRAINT hardware_pkey PRIMARY KEY (run_id, key);

ALTER TABLE ONLY nightbench_data.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);

ALTER TABLE ONLY nightbench_data.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (finding_id, event, channel);

ALTER TABLE ONLY nightbench_data.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (run_id);

ALTER TABLE ONLY nightbench_data.series
    ADD CONSTRAINT series_pkey PRIMARY KEY (id);

ALTER TABLE ONLY nightbench_data.slurm_clusters
    ADD CONSTRAINT slurm_clusters_pkey PRIMARY KEY (cluster);

ALTER TABLE ONLY nightbench_data.slurm_jobs
    ADD CONSTRAINT slurm_jobs_pkey PRIMARY KEY (cluster, job_id, submit_time);

ALTER TABLE ONLY nightbench_data.slurm_node_jobs
    ADD CONSTRAINT slurm_node_jobs_pkey PRIMARY KEY (cluster, "timestamp", node);

ALTER TABLE ONLY nightbench_data.slurm_nodes
    ADD CONSTRAINT slurm_nodes_pkey PRIMARY KEY (cluster, "timestamp", node);

ALTER TABLE ONLY nightbench_data.telemetry_summaries
    ADD CONSTRAINT telemetry_summaries_pkey PRIMARY KEY (execution_id);

CREATE INDEX acceptances_finding_id_idx ON nightbench_data.acceptances USING btree (finding_id);

CREATE INDEX acceptances_series_id_idx ON nightbench_data.acceptances USING btree (series_id);

CREATE INDEX differences_run_id_idx ON nightbench_data.differences USING btree (run_id);

CREATE INDEX executions_run_id_idx ON nightbench_data.executions USING btree (run_id);

CREATE INDEX executions_run_id_idx1 ON nightbench_data.executions USING btree (run_id) WHERE (purpose = 'confirm'::text);

CREATE INDEX finding_series_series_id_idx ON nightbench_data.finding_series USING btree (series_id);

CREATE INDEX points_run_id_idx ON nightbench_data.points USING btree (run_id);

CREATE INDEX points_series_id_started_at_idx ON nightbench_data.points USING btree (series_id, started_at);

CREATE INDEX results_execution_id_idx ON nightbench_data.results USING btree (execution_id);

CREATE INDEX runs_suite_started_at_idx ON nightbench_data.runs USING btree (suite, started_at);

CREATE INDEX series_suite_idx ON nightbench_data.series USING btree (suite);

CREATE INDEX slurm_jobs_cluster_idx ON nightbench_data.slurm_jobs USING btree (cluster) WHERE ((NOT ended) AND (last_seen_at IS NULL));

CREATE INDEX slurm_jobs_coalesce_idx ON nightbench_data.slurm_jobs USING btree (COALESCE(end_time, last_seen_at, 'infinity'::timestamp with time zone));

CREATE INDEX telemetry_execution_id_idx ON ONLY nightbench_data.telemetry USING btree (execution_id);

CREATE INDEX telemetry_2026_12_execution_id_idx ON nightbench_data.telemetry_2026_12 USING btree (execution_id);

CREATE INDEX verdicts_run_id_idx ON nightbench_data.verdicts USING btree (run_id);

CREATE INDEX verdicts_series_id_idx ON nightbench_data.verdicts USING btree (series_id) WHERE disturbed;

CREATE INDEX verdicts_series_id_started_at_idx ON nightbench_data.verdicts USING btree (series_id, started_at) WHERE baseline;

ALTER INDEX nightbench_data.telemetry_execution_id_idx ATTACH PARTITION nightbench_data.telemetry_2026_12_execution_id_idx;

CREATE TRIGGER delete_buckets AFTER DELETE ON nightbench_data.telemetry_summaries REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION nightbench_data.delete_telemetry();

ALTER TABLE ONLY nightbench_data.acceptances
    ADD CONSTRAINT acceptances_finding_id_fkey FOREIGN KEY (finding_id) REFERENCES nightbench_data.findings(id) ON DELETE SET NULL;

ALTER TABLE ONLY nightbench_data.acceptances
    ADD CONSTRAINT acceptances_series_id_fkey FOREIGN KEY (series_id) REFERENCES nightbench_data.series(id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.differences
    ADD CONSTRAINT differences_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightbench_data.runs(run_id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.executions
    ADD CONSTRAINT executions_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightbench_data.runs(run_id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.finding_series
    ADD CONSTRAINT finding_series_finding_id_fkey FOREIGN KEY (finding_id) REFERENCES nightbench_data.findings(id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.finding_series
    ADD CONSTRAINT finding_series_series_id_fkey FOREIGN KEY (series_id) REFERENCES nightbench_data.series(id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.hardware
    ADD CONSTRAINT hardware_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightbench_data.runs(run_id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.notifications
    ADD CONSTRAINT notifications_finding_id_fkey FOREIGN KEY (finding_id) REFERENCES nightbench_data.findings(id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.telemetry_summaries
    ADD CONSTRAINT telemetry_summaries_execution_id_fkey FOREIGN KEY (execution_id) REFERENCES nightbench_data.executions(id) ON DELETE CASCADE;

ALTER TABLE ONLY nightbench_data.verdicts
    ADD CONSTRAINT verdicts_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightbench_data.runs(run_id) ON DELETE CASCADE;

