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
	(271, 3, '2026-12-25 10:34:02.059109+00', 'fp8 is slower on purpose', 'alice', '2026-12-25 10:35:30.416755+00');

INSERT INTO nightbench_data.differences VALUES
	(526, '20261225T103401Z-56ea', false, '[{"text": "The source changed: commits ca6d826ca4..9e8ad9340b", "topic": "commits"}]'),
	(527, '20261225T103401Z-56ea', false, '[{"text": "The source changed: commits ca6d826ca4..9e8ad9340b", "topic": "commits"}]');

INSERT INTO nightbench_data.executions VALUES
	(1, '20261225T103152Z-4ca5', 'rig', '', 'wait', 'wait', 1, 'measure', NULL, 'passed', NULL, NULL, '2026-12-25 10:32:02.02522+00', '2026-12-25 10:32:03.06548+00', 2.980163097381592, 1.0402601519999735, true, true, false, '{}', 'n1', '72bbd4f0aa8354bd', '{"env": {"shared": "/srv/lab/cluster/shared"}, "command": "sleep 1"}', '{"nodes": ["n1"], "job_id": "2", "sbatch": ["--mem=100M", "--time=240"], "cluster": "lab", "job_name": "nightbench-cluster-f6e76cdf32e24768-1", "partition": "main", "job_script": "#!/bin/bash\nfor python in /usr/bin/python3 python3 /usr/libexec/platform-python; do\n  if \"$python\" -ISc ''import sys; sys.exit(sys.version_info < (3, 6))'' 2>/dev/null; then\n    exec \"$python\" -I /srv/lab/work/agents/a793e5f05e165e82.pyz slurm.job.run /srv/lab/work/runs/20261225T103152Z-4ca5/rig-e880fdc117/round-1 1\n  fi\ndone\necho \"there is no Python 3.6 or later on $SLURMD_NODENAME; set the target''s python to one that the nodes have\" >&2\nexit 1\n"}', 'cases/rig/wait-716ecabb45/attempt-1'),
	(258, '20261225T103212Z-b86e', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:24.476159+00', '2026-12-25 10:32:24.890833+00', 2.1686692237854004, 0.41467472200019984, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(259, '20261225T103212Z-b86e', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:24.89108+00', '2026-12-25 10:32:25.054695+00', 2.1686692237854004, 0.16361529400001018, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(516, '20261225T103230Z-e281', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:42.240102+00', '2026-12-25 10:32:42.457149+00', 2.362722873687744, 0.21704694600066432, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(517, '20261225T103230Z-e281', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:42.457463+00', '2026-12-25 10:32:42.562695+00', 2.362722873687744, 0.10523188099978142, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(518, '20261225T103247Z-c10e', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:56.053661+00', '2026-12-25 10:32:56.125972+00', 1.716111421585083, 0.07231103599951894, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(519, '20261225T103247Z-c10e', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:32:56.126198+00', '2026-12-25 10:32:56.205438+00', 1.716111421585083, 0.07924015399930795, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(520, '20261225T103300Z-7a43', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:09.652933+00', '2026-12-25 10:33:09.802929+00', 1.9490656852722168, 0.1499961310000799, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(521, '20261225T103300Z-7a43', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:09.803175+00', '2026-12-25 10:33:09.919475+00', 1.9490656852722168, 0.11629973999970389, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(522, '20261225T103315Z-9ea1', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:26.632023+00', '2026-12-25 10:33:26.803497+00', 2.795753002166748, 0.17147411899986764, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(523, '20261225T103315Z-9ea1', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:26.803721+00', '2026-12-25 10:33:26.978516+00', 2.795753002166748, 0.1747957210000095, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(524, '20261225T103333Z-cbad', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:49.981706+00', '2026-12-25 10:33:50.214322+00', 2.837542772293091, 0.23261521299991728, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(525, '20261225T103333Z-cbad', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:33:50.214542+00', '2026-12-25 10:33:50.423476+00', 2.837542772293091, 0.20893453200005752, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(527, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 1, 'measure', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:34:18.494699+00', '2026-12-25 10:34:18.659843+00', 3.6928257942199707, 0.1651438720000442, true, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-1'),
	(528, '20261225T103401Z-56ea', 'rig', '', 'timed', 'timed[text=größe%2C 100%25]', 1, 'measure', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:34:18.660067+00', '2026-12-25 10:34:20.364552+00', 3.6928257942199707, 1.7044849519998024, true, true, false, '{"text": "größe, 100%"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "sleep 0.5; echo \"took 12.5 ms\""}', '{}', 'cases/rig/timed-text-gr-e-2C-100-25-19b1e1c6c5/attempt-1'),
	(529, '20261225T103401Z-56ea', 'rig', '', 'crash', 'crash', 1, 'measure', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'broken', 'exit_code', 'repeat 1 ended with exit code 3; it said: out of memory', '2026-12-25 10:34:20.364786+00', '2026-12-25 10:34:20.392972+00', 3.6928257942199707, 0.02818607700010034, true, false, false, '{}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "echo ''out of memory'' >&2; exit 3"}', '{}', 'cases/rig/crash-cdb2e0d0f8/attempt-1'),
	(530, '20261225T103401Z-56ea', 'rig', '', 'wide', 'wide', 1, 'measure', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'skipped', 'requirement', 'needs 64 GPUs, and found 1 (Stand-in GPU, 80.0 GiB)', '2026-12-25 10:34:20.393179+00', '2026-12-25 10:34:20.393264+00', 3.6928257942199707, 8.52270004543243e-05, true, false, false, '{}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "command": "true"}', '{}', 'cases/rig/wide-0abaa40b10/attempt-1'),
	(787, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 2, 'confirm', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:34:39.529352+00', '2026-12-25 10:34:39.697331+00', 3.831632137298584, 0.16797928899995895, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-2'),
	(788, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 2, 'confirm', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:34:39.697635+00', '2026-12-25 10:34:39.85978+00', 3.831632137298584, 0.16214505199968698, false, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-2'),
	(789, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 3, 'confirm', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:35:03.905649+00', '2026-12-25 10:35:04.093953+00', 5.067225217819214, 0.18830445799994777, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-3'),
	(790, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 3, 'confirm', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:35:04.094218+00', '2026-12-25 10:35:04.682674+00', 5.067225217819214, 0.5884564170000885, false, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-3'),
	(526, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=bf16]', 1, 'measure', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'failed', 'regression', 'tflops (shape==wide) regressed by -19.6% (-20.1% to -19.1%), from 100.233 to 80.6 TFLOP/s, since run 20261225T103401Z-56ea. If that is intended, run `nightbench accept 3 --note WHY`', '2026-12-25 10:34:18.189731+00', '2026-12-25 10:34:18.49443+00', 3.6928257942199707, 0.30469884000012826, true, true, false, '{"dtype": "bf16"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-bf16-1d61801fdf/attempt-1'),
	(791, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 4, 'control', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:35:21.963426+00', '2026-12-25 10:35:22.083351+00', 2.572509527206421, 0.11992502399971272, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-4'),
	(792, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 5, 'control', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:35:22.083585+00', '2026-12-25 10:35:22.263514+00', 2.572509527206421, 0.1799295440005153, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-5'),
	(793, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 6, 'control', 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', 'passed', NULL, NULL, '2026-12-25 10:35:22.263745+00', '2026-12-25 10:35:22.370142+00', 2.572509527206421, 0.10639707799964526, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-6'),
	(794, '20261225T103401Z-56ea', 'rig', '', 'gemm', 'gemm[dtype=fp8]', 7, 'control', '9e8ad9340b6f6ab3a913a882901964979bd4802c', 'passed', NULL, NULL, '2026-12-25 10:35:22.370373+00', '2026-12-25 10:35:22.504659+00', 2.572509527206421, 0.1342859619999217, false, true, false, '{"dtype": "fp8"}', 'bench-1', 'e2f943c932bb72a2', '{"env": {"shared": "/srv/lab/nightly/shared"}, "files": "058323d66d95be88", "command": "bash gemm.sh > \"$NIGHTBENCH_RESULTS\""}', '{}', 'cases/rig/gemm-dtype-fp8-57a4930810/attempt-7');

INSERT INTO nightbench_data.finding_series VALUES
	(3, 271, 'accepted', 200.69996677464346, 160.09999999999994, -0.20229184601824732, -0.2037433273832529, -0.20083771877506523, 0.12651474838156995, 'TFLOP/s', '20261225T103401Z-56ea', NULL, '2026-12-25 10:35:30.416755+00'),
	(3, 260, 'open', 100.23299006743167, 80.60000000000002, -0.19587353479352027, -0.2011844529369586, -0.19052730705748572, 0.2872810968456357, 'TFLOP/s', '20261225T103401Z-56ea', NULL, NULL);

INSERT INTO nightbench_data.findings OVERRIDING SYSTEM VALUE VALUES
	(3, 'regression', 'open', 'tflops (shape==wide) of gemm[dtype=bf16] on rig regressed: -19.6%', '[{"text": "The source changed: commits ca6d826ca4..9e8ad9340b", "topic": "commits"}]', '20261225T103401Z-56ea', '2026-12-25 10:34:02.059109+00', '20261225T103401Z-56ea', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '9e8ad9340b6f6ab3a913a882901964979bd4802c', NULL, NULL);

INSERT INTO nightbench_data.hardware VALUES
	('20261225T103152Z-4ca5', '72bbd4f0aa8354bd', 'rig', '', 'n1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [], "node": "n1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "ctl", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103212Z-b86e', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103230Z-e281', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103247Z-c10e', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103300Z-7a43', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103315Z-9ea1', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103333Z-cbad', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}'),
	('20261225T103401Z-56ea', 'e2f943c932bb72a2', 'rig', '', 'bench-1', '{"os": "Debian GNU/Linux 12 (bookworm)", "cpu": {"cores": 2, "model": "AMD EPYC", "sockets": 1, "threads": 2, "governor": null, "numa_nodes": 1, "architecture": "x86_64"}, "gpus": [{"mig": [], "pcie": "Gen5 x16", "uuid": "GPU-00000000-0000-0000-0000-000000000000", "index": 0, "minor": null, "model": "Stand-in GPU", "vbios": "96.00.10", "bus_id": "0000:0a:00.0", "driver": "570.10", "source": "nvml", "vendor": "nvidia", "runtime": "CUDA 12.8", "selector": "0", "architecture": null, "memory_bytes": 85899345920, "power_limit_w": 700.0}], "node": "bench-1", "errors": [], "kernel": "7.3.0-fc-v793", "hostname": "bench-1", "versions": {}, "memory_bytes": 25273532416}');

INSERT INTO nightbench_data.migrations VALUES
	('001_results', '2026-12-25 10:31:51.567252+00'),
	('002_telemetry', '2026-12-25 10:31:51.567252+00'),
	('003_slurm', '2026-12-25 10:31:51.567252+00'),
	('004_verdicts', '2026-12-25 10:31:51.567252+00');

INSERT INTO nightbench_data.notifications VALUES
	(3, 'regression', 'team', '2026-12-25 10:35:30.401463+00');

INSERT INTO nightbench_data.points VALUES
	(2, '2026-12-25 10:31:52.74181+00', 1, 1.0395926480005073, 1.0395926480005073, 1.0395926480005073, 1, true, '20261225T103152Z-4ca5'),
	(260, '2026-12-25 10:32:13.863115+00', 258, 100, 100, 100, 1, true, '20261225T103212Z-b86e'),
	(261, '2026-12-25 10:32:13.863115+00', 258, 0.09019795000040176, 0.09019795000040176, 0.09019795000040176, 1, true, '20261225T103212Z-b86e'),
	(262, '2026-12-25 10:32:13.863115+00', 258, 5.421, 5.421, 5.421, 1, true, '20261225T103212Z-b86e'),
	(263, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(264, '2026-12-25 10:32:13.863115+00', 258, 60, 60, 60, 1, true, '20261225T103212Z-b86e'),
	(265, '2026-12-25 10:32:13.863115+00', 258, 40, 40, 40, 1, true, '20261225T103212Z-b86e'),
	(266, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(267, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(268, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(269, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(270, '2026-12-25 10:32:13.863115+00', 258, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(271, '2026-12-25 10:32:13.863115+00', 259, 200.8, 200.8, 200.8, 1, true, '20261225T103212Z-b86e'),
	(272, '2026-12-25 10:32:13.863115+00', 259, 0.16282092900019052, 0.16282092900019052, 0.16282092900019052, 1, true, '20261225T103212Z-b86e'),
	(273, '2026-12-25 10:32:13.863115+00', 259, 9.772, 9.772, 9.772, 1, true, '20261225T103212Z-b86e'),
	(274, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(275, '2026-12-25 10:32:13.863115+00', 259, 60, 60, 60, 1, true, '20261225T103212Z-b86e'),
	(276, '2026-12-25 10:32:13.863115+00', 259, 40, 40, 40, 1, true, '20261225T103212Z-b86e'),
	(277, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(278, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(279, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(280, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(281, '2026-12-25 10:32:13.863115+00', 259, 0, 0, 0, 1, true, '20261225T103212Z-b86e'),
	(260, '2026-12-25 10:32:31.532955+00', 516, 100, 100, 100, 1, true, '20261225T103230Z-e281'),
	(261, '2026-12-25 10:32:31.532955+00', 516, 0.2159936549996928, 0.2159936549996928, 0.2159936549996928, 1, true, '20261225T103230Z-e281'),
	(262, '2026-12-25 10:32:31.532955+00', 516, 12.958, 12.958, 12.958, 1, true, '20261225T103230Z-e281'),
	(263, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(264, '2026-12-25 10:32:31.532955+00', 516, 60, 60, 60, 1, true, '20261225T103230Z-e281'),
	(265, '2026-12-25 10:32:31.532955+00', 516, 40, 40, 40, 1, true, '20261225T103230Z-e281'),
	(266, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(267, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(268, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(269, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(270, '2026-12-25 10:32:31.532955+00', 516, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(271, '2026-12-25 10:32:31.532955+00', 517, 200.8, 200.8, 200.8, 1, true, '20261225T103230Z-e281'),
	(272, '2026-12-25 10:32:31.532955+00', 517, 0.1045197299999927, 0.1045197299999927, 0.1045197299999927, 1, true, '20261225T103230Z-e281'),
	(273, '2026-12-25 10:32:31.532955+00', 517, 6.234, 6.234, 6.234, 1, true, '20261225T103230Z-e281'),
	(274, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(275, '2026-12-25 10:32:31.532955+00', 517, 60, 60, 60, 1, true, '20261225T103230Z-e281'),
	(276, '2026-12-25 10:32:31.532955+00', 517, 40, 40, 40, 1, true, '20261225T103230Z-e281'),
	(277, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(278, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(279, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(280, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(281, '2026-12-25 10:32:31.532955+00', 517, 0, 0, 0, 1, true, '20261225T103230Z-e281'),
	(260, '2026-12-25 10:32:47.590319+00', 518, 100.4, 100.4, 100.4, 1, true, '20261225T103247Z-c10e'),
	(261, '2026-12-25 10:32:47.590319+00', 518, 0.07131915599984495, 0.07131915599984495, 0.07131915599984495, 1, true, '20261225T103247Z-c10e'),
	(262, '2026-12-25 10:32:47.590319+00', 518, 4.276, 4.276, 4.276, 1, true, '20261225T103247Z-c10e'),
	(263, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(264, '2026-12-25 10:32:47.590319+00', 518, 60, 60, 60, 1, true, '20261225T103247Z-c10e'),
	(265, '2026-12-25 10:32:47.590319+00', 518, 40, 40, 40, 1, true, '20261225T103247Z-c10e'),
	(266, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(267, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(268, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(269, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(270, '2026-12-25 10:32:47.590319+00', 518, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(271, '2026-12-25 10:32:47.590319+00', 519, 200.8, 200.8, 200.8, 1, true, '20261225T103247Z-c10e'),
	(272, '2026-12-25 10:32:47.590319+00', 519, 0.07847278000008373, 0.07847278000008373, 0.07847278000008373, 1, true, '20261225T103247Z-c10e'),
	(273, '2026-12-25 10:32:47.590319+00', 519, 4.705, 4.705, 4.705, 1, true, '20261225T103247Z-c10e'),
	(274, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(275, '2026-12-25 10:32:47.590319+00', 519, 60, 60, 60, 1, true, '20261225T103247Z-c10e'),
	(276, '2026-12-25 10:32:47.590319+00', 519, 40, 40, 40, 1, true, '20261225T103247Z-c10e'),
	(277, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(278, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(279, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(280, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(281, '2026-12-25 10:32:47.590319+00', 519, 0, 0, 0, 1, true, '20261225T103247Z-c10e'),
	(260, '2026-12-25 10:33:00.570102+00', 520, 100.7, 100.7, 100.7, 1, true, '20261225T103300Z-7a43'),
	(261, '2026-12-25 10:33:00.570102+00', 520, 0.14896031799980847, 0.14896031799980847, 0.14896031799980847, 1, true, '20261225T103300Z-7a43'),
	(262, '2026-12-25 10:33:00.570102+00', 520, 8.931, 8.931, 8.931, 1, true, '20261225T103300Z-7a43'),
	(263, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(264, '2026-12-25 10:33:00.570102+00', 520, 60, 60, 60, 1, true, '20261225T103300Z-7a43'),
	(265, '2026-12-25 10:33:00.570102+00', 520, 40, 40, 40, 1, true, '20261225T103300Z-7a43'),
	(266, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(267, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(268, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(269, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(270, '2026-12-25 10:33:00.570102+00', 520, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(271, '2026-12-25 10:33:00.570102+00', 521, 200.7, 200.7, 200.7, 1, true, '20261225T103300Z-7a43'),
	(272, '2026-12-25 10:33:00.570102+00', 521, 0.11562499399951776, 0.11562499399951776, 0.11562499399951776, 1, true, '20261225T103300Z-7a43'),
	(273, '2026-12-25 10:33:00.570102+00', 521, 6.947, 6.947, 6.947, 1, true, '20261225T103300Z-7a43'),
	(274, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(275, '2026-12-25 10:33:00.570102+00', 521, 60, 60, 60, 1, true, '20261225T103300Z-7a43'),
	(276, '2026-12-25 10:33:00.570102+00', 521, 40, 40, 40, 1, true, '20261225T103300Z-7a43'),
	(277, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(278, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(279, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(280, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(281, '2026-12-25 10:33:00.570102+00', 521, 0, 0, 0, 1, true, '20261225T103300Z-7a43'),
	(260, '2026-12-25 10:33:15.703865+00', 522, 100.3, 100.3, 100.3, 1, true, '20261225T103315Z-9ea1'),
	(261, '2026-12-25 10:33:15.703865+00', 522, 0.17039866600043752, 0.17039866600043752, 0.17039866600043752, 1, true, '20261225T103315Z-9ea1'),
	(262, '2026-12-25 10:33:15.703865+00', 522, 10.207, 10.207, 10.207, 1, true, '20261225T103315Z-9ea1'),
	(263, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(264, '2026-12-25 10:33:15.703865+00', 522, 60, 60, 60, 1, true, '20261225T103315Z-9ea1'),
	(265, '2026-12-25 10:33:15.703865+00', 522, 40, 40, 40, 1, true, '20261225T103315Z-9ea1'),
	(266, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(267, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(268, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(269, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(270, '2026-12-25 10:33:15.703865+00', 522, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(271, '2026-12-25 10:33:15.703865+00', 523, 200.6, 200.6, 200.6, 1, true, '20261225T103315Z-9ea1'),
	(272, '2026-12-25 10:33:15.703865+00', 523, 0.1741043100000752, 0.1741043100000752, 0.1741043100000752, 1, true, '20261225T103315Z-9ea1'),
	(273, '2026-12-25 10:33:15.703865+00', 523, 10.441, 10.441, 10.441, 1, true, '20261225T103315Z-9ea1'),
	(274, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(275, '2026-12-25 10:33:15.703865+00', 523, 60, 60, 60, 1, true, '20261225T103315Z-9ea1'),
	(276, '2026-12-25 10:33:15.703865+00', 523, 40, 40, 40, 1, true, '20261225T103315Z-9ea1'),
	(277, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(278, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(279, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(280, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(281, '2026-12-25 10:33:15.703865+00', 523, 0, 0, 0, 1, true, '20261225T103315Z-9ea1'),
	(260, '2026-12-25 10:33:34.553528+00', 524, 100, 100, 100, 1, true, '20261225T103333Z-cbad'),
	(261, '2026-12-25 10:33:34.553528+00', 524, 0.2315537510003196, 0.2315537510003196, 0.2315537510003196, 1, true, '20261225T103333Z-cbad'),
	(262, '2026-12-25 10:33:34.553528+00', 524, 13.899, 13.899, 13.899, 1, true, '20261225T103333Z-cbad'),
	(263, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(264, '2026-12-25 10:33:34.553528+00', 524, 60, 60, 60, 1, true, '20261225T103333Z-cbad'),
	(265, '2026-12-25 10:33:34.553528+00', 524, 40, 40, 40, 1, true, '20261225T103333Z-cbad'),
	(266, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(267, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(268, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(269, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(270, '2026-12-25 10:33:34.553528+00', 524, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(271, '2026-12-25 10:33:34.553528+00', 525, 200.5, 200.5, 200.5, 1, true, '20261225T103333Z-cbad'),
	(272, '2026-12-25 10:33:34.553528+00', 525, 0.2083088700001099, 0.2083088700001099, 0.2083088700001099, 1, true, '20261225T103333Z-cbad'),
	(273, '2026-12-25 10:33:34.553528+00', 525, 12.503, 12.503, 12.503, 1, true, '20261225T103333Z-cbad'),
	(274, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(275, '2026-12-25 10:33:34.553528+00', 525, 60, 60, 60, 1, true, '20261225T103333Z-cbad'),
	(276, '2026-12-25 10:33:34.553528+00', 525, 40, 40, 40, 1, true, '20261225T103333Z-cbad'),
	(277, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(278, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(279, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(280, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(281, '2026-12-25 10:33:34.553528+00', 525, 0, 0, 0, 1, true, '20261225T103333Z-cbad'),
	(260, '2026-12-25 10:34:02.059109+00', 526, 80.5, 80.5, 80.5, 1, true, '20261225T103401Z-56ea'),
	(261, '2026-12-25 10:34:02.059109+00', 526, 0.13887672600048973, 0.13887672600048973, 0.13887672600048973, 1, true, '20261225T103401Z-56ea'),
	(262, '2026-12-25 10:34:02.059109+00', 526, 8.331, 8.331, 8.331, 1, true, '20261225T103401Z-56ea'),
	(263, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(264, '2026-12-25 10:34:02.059109+00', 526, 60, 60, 60, 1, true, '20261225T103401Z-56ea'),
	(265, '2026-12-25 10:34:02.059109+00', 526, 40, 40, 40, 1, true, '20261225T103401Z-56ea'),
	(266, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(267, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(268, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(269, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(270, '2026-12-25 10:34:02.059109+00', 526, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(271, '2026-12-25 10:34:02.059109+00', 527, 160.1, 160.1, 160.1, 1, true, '20261225T103401Z-56ea'),
	(272, '2026-12-25 10:34:02.059109+00', 527, 0.16446228600034374, 0.16446228600034374, 0.16446228600034374, 1, true, '20261225T103401Z-56ea'),
	(273, '2026-12-25 10:34:02.059109+00', 527, 9.859, 9.859, 9.859, 1, true, '20261225T103401Z-56ea'),
	(274, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(275, '2026-12-25 10:34:02.059109+00', 527, 60, 60, 60, 1, true, '20261225T103401Z-56ea'),
	(276, '2026-12-25 10:34:02.059109+00', 527, 40, 40, 40, 1, true, '20261225T103401Z-56ea'),
	(277, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(278, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(279, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(280, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(281, '2026-12-25 10:34:02.059109+00', 527, 0, 0, 0, 1, true, '20261225T103401Z-56ea'),
	(531, '2026-12-25 10:34:02.059109+00', 528, 12.5, 12.5, 12.5, 2, true, '20261225T103401Z-56ea'),
	(532, '2026-12-25 10:34:02.059109+00', 528, 0.5689886304999163, 0.5611492239995641, 0.5768280370002685, 2, true, '20261225T103401Z-56ea'),
	(533, '2026-12-25 10:34:02.059109+00', 528, 34.06, 33.536, 34.584, 2, true, '20261225T103401Z-56ea'),
	(534, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea'),
	(535, '2026-12-25 10:34:02.059109+00', 528, 60, 60, 60, 2, true, '20261225T103401Z-56ea'),
	(536, '2026-12-25 10:34:02.059109+00', 528, 40, 40, 40, 2, true, '20261225T103401Z-56ea'),
	(537, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea'),
	(538, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea'),
	(539, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea'),
	(540, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea'),
	(541, '2026-12-25 10:34:02.059109+00', 528, 0, 0, 0, 2, true, '20261225T103401Z-56ea');

INSERT INTO nightbench_data.results VALUES
	(1, 2, 1.0395926480005073, 1),
	(258, 260, 100, 1),
	(258, 261, 0.09019795000040176, 1),
	(258, 262, 5.421, 1),
	(258, 263, 0, 1),
	(258, 264, 60, 1),
	(258, 265, 40, 1),
	(258, 266, 0, 1),
	(258, 267, 0, 1),
	(258, 268, 0, 1),
	(258, 269, 0, 1),
	(258, 270, 0, 1),
	(259, 271, 200.8, 1),
	(259, 272, 0.16282092900019052, 1),
	(259, 273, 9.772, 1),
	(259, 274, 0, 1),
	(259, 275, 60, 1),
	(259, 276, 40, 1),
	(259, 277, 0, 1),
	(259, 278, 0, 1),
	(259, 279, 0, 1),
	(259, 280, 0, 1),
	(259, 281, 0, 1),
	(516, 260, 100, 1),
	(516, 261, 0.2159936549996928, 1),
	(516, 262, 12.958, 1),
	(516, 263, 0, 1),
	(516, 264, 60, 1),
	(516, 265, 40, 1),
	(516, 266, 0, 1),
	(516, 267, 0, 1),
	(516, 268, 0, 1),
	(516, 269, 0, 1),
	(516, 270, 0, 1),
	(517, 271, 200.8, 1),
	(517, 272, 0.1045197299999927, 1),
	(517, 273, 6.234, 1),
	(517, 274, 0, 1),
	(517, 275, 60, 1),
	(517, 276, 40, 1),
	(517, 277, 0, 1),
	(517, 278, 0, 1),
	(517, 279, 0, 1),
	(517, 280, 0, 1),
	(517, 281, 0, 1),
	(518, 260, 100.4, 1),
	(518, 261, 0.07131915599984495, 1),
	(518, 262, 4.276, 1),
	(518, 263, 0, 1),
	(518, 264, 60, 1),
	(518, 265, 40, 1),
	(518, 266, 0, 1),
	(518, 267, 0, 1),
	(518, 268, 0, 1),
	(518, 269, 0, 1),
	(518, 270, 0, 1),
	(519, 271, 200.8, 1),
	(519, 272, 0.07847278000008373, 1),
	(519, 273, 4.705, 1),
	(519, 274, 0, 1),
	(519, 275, 60, 1),
	(519, 276, 40, 1),
	(519, 277, 0, 1),
	(519, 278, 0, 1),
	(519, 279, 0, 1),
	(519, 280, 0, 1),
	(519, 281, 0, 1),
	(520, 260, 100.7, 1),
	(520, 261, 0.14896031799980847, 1),
	(520, 262, 8.931, 1),
	(520, 263, 0, 1),
	(520, 264, 60, 1),
	(520, 265, 40, 1),
	(520, 266, 0, 1),
	(520, 267, 0, 1),
	(520, 268, 0, 1),
	(520, 269, 0, 1),
	(520, 270, 0, 1),
	(521, 271, 200.7, 1),
	(521, 272, 0.11562499399951776, 1),
	(521, 273, 6.947, 1),
	(521, 274, 0, 1),
	(521, 275, 60, 1),
	(521, 276, 40, 1),
	(521, 277, 0, 1),
	(521, 278, 0, 1),
	(521, 279, 0, 1),
	(521, 280, 0, 1),
	(521, 281, 0, 1),
	(522, 260, 100.3, 1),
	(522, 261, 0.17039866600043752, 1),
	(522, 262, 10.207, 1),
	(522, 263, 0, 1),
	(522, 264, 60, 1),
	(522, 265, 40, 1),
	(522, 266, 0, 1),
	(522, 267, 0, 1),
	(522, 268, 0, 1),
	(522, 269, 0, 1),
	(522, 270, 0, 1),
	(523, 271, 200.6, 1),
	(523, 272, 0.1741043100000752, 1),
	(523, 273, 10.441, 1),
	(523, 274, 0, 1),
	(523, 275, 60, 1),
	(523, 276, 40, 1),
	(523, 277, 0, 1),
	(523, 278, 0, 1),
	(523, 279, 0, 1),
	(523, 280, 0, 1),
	(523, 281, 0, 1),
	(524, 260, 100, 1),
	(524, 261, 0.2315537510003196, 1),
	(524, 262, 13.899, 1),
	(524, 263, 0, 1),
	(524, 264, 60, 1),
	(524, 265, 40, 1),
	(524, 266, 0, 1),
	(524, 267, 0, 1),
	(524, 268, 0, 1),
	(524, 269, 0, 1),
	(524, 270, 0, 1),
	(525, 271, 200.5, 1),
	(525, 272, 0.2083088700001099, 1),
	(525, 273, 12.503, 1),
	(525, 274, 0, 1),
	(525, 275, 60, 1),
	(525, 276, 40, 1),
	(525, 277, 0, 1),
	(525, 278, 0, 1),
	(525, 279, 0, 1),
	(525, 280, 0, 1),
	(525, 281, 0, 1),
	(526, 260, 80.5, 1),
	(526, 261, 0.13887672600048973, 1),
	(526, 262, 8.331, 1),
	(526, 263, 0, 1),
	(526, 264, 60, 1),
	(526, 265, 40, 1),
	(526, 266, 0, 1),
	(526, 267, 0, 1),
	(526, 268, 0, 1),
	(526, 269, 0, 1),
	(526, 270, 0, 1),
	(527, 271, 160.1, 1),
	(527, 272, 0.16446228600034374, 1),
	(527, 273, 9.859, 1),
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
	(528, 532, 0.5611492239995641, 1),
	(528, 532, 0.5768280370002685, 2),
	(528, 533, 33.536, 1),
	(528, 533, 34.584, 2),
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
	(787, 271, 160.6, 1),
	(787, 272, 0.16658294799981377, 1),
	(787, 273, 10, 1),
	(787, 274, 0, 1),
	(787, 275, 60, 1),
	(787, 276, 40, 1),
	(787, 277, 0, 1),
	(787, 278, 0, 1),
	(787, 279, 0, 1),
	(787, 280, 0, 1),
	(787, 281, 0, 1),
	(788, 260, 80.6, 1),
	(788, 261, 0.1613402020002468, 1),
	(788, 262, 9.652, 1),
	(788, 263, 0, 1),
	(788, 264, 60, 1),
	(788, 265, 40, 1),
	(788, 266, 0, 1),
	(788, 267, 0, 1),
	(788, 268, 0, 1),
	(788, 269, 0, 1),
	(788, 270, 0, 1),
	(789, 271, 160.1, 1),
	(789, 272, 0.1871727509997072, 1),
	(789, 273, 11.242, 1),
	(789, 274, 0, 1),
	(789, 275, 60, 1),
	(789, 276, 40, 1),
	(789, 277, 0, 1),
	(789, 278, 0, 1),
	(789, 279, 0, 1),
	(789, 280, 0, 1),
	(789, 281, 0, 1),
	(790, 260, 80.7, 1),
	(790, 261, 0.5877287920002345, 1),
	(790, 262, 35.233, 1),
	(790, 263, 0, 1),
	(790, 264, 60, 1),
	(790, 265, 40, 1),
	(790, 266, 0, 1),
	(790, 267, 0, 1),
	(790, 268, 0, 1),
	(790, 269, 0, 1),
	(790, 270, 0, 1),
	(791, 271, 200.8, 1),
	(791, 272, 0.11883821399987937, 1),
	(791, 273, 7.142, 1),
	(791, 274, 0, 1),
	(791, 275, 60, 1),
	(791, 276, 40, 1),
	(791, 277, 0, 1),
	(791, 278, 0, 1),
	(791, 279, 0, 1),
	(791, 280, 0, 1),
	(791, 281, 0, 1),
	(792, 271, 160, 1),
	(792, 272, 0.17611497699999745, 1),
	(792, 273, 10.556, 1),
	(792, 274, 0, 1),
	(792, 275, 60, 1),
	(792, 276, 40, 1),
	(792, 277, 0, 1),
	(792, 278, 0, 1),
	(792, 279, 0, 1),
	(792, 280, 0, 1),
	(792, 281, 0, 1),
	(793, 271, 200.6, 1),
	(793, 272, 0.10566721899976983, 1),
	(793, 273, 6.318, 1),
	(793, 274, 0, 1),
	(793, 275, 60, 1),
	(793, 276, 40, 1),
	(793, 277, 0, 1),
	(793, 278, 0, 1),
	(793, 279, 0, 1),
	(793, 280, 0, 1),
	(793, 281, 0, 1),
	(794, 271, 160.7, 1),
	(794, 272, 0.1335171660002743, 1),
	(794, 273, 8.012, 1),
	(794, 274, 0, 1),
	(794, 275, 60, 1),
	(794, 276, 40, 1),
	(794, 277, 0, 1),
	(794, 278, 0, 1),
	(794, 279, 0, 1),
	(794, 280, 0, 1),
	(794, 281, 0, 1);

INSERT INTO nightbench_data.runs VALUES
	('20261225T103152Z-4ca5', 'cluster', NULL, NULL, 'manual', 1, '1', NULL, NULL, '{}', true, true, NULL, 'UTC', 'passed', '2026-12-25 10:31:52.74181+00', '2026-12-25 10:32:03.06548+00', '/srv/lab/cluster/runs/20261225T103152Z-4ca5'),
	('20261225T103212Z-b86e', 'nightly', NULL, NULL, 'manual', 1, '1', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:32:13.863115+00', '2026-12-25 10:32:25.054695+00', '/srv/lab/nightly/runs/20261225T103212Z-b86e'),
	('20261225T103230Z-e281', 'nightly', NULL, NULL, 'manual', 2, '2', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:32:31.532955+00', '2026-12-25 10:32:42.562695+00', '/srv/lab/nightly/runs/20261225T103230Z-e281'),
	('20261225T103247Z-c10e', 'nightly', NULL, NULL, 'manual', 3, '3', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:32:47.590319+00', '2026-12-25 10:32:56.205438+00', '/srv/lab/nightly/runs/20261225T103247Z-c10e'),
	('20261225T103300Z-7a43', 'nightly', NULL, NULL, 'manual', 4, '4', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:33:00.570102+00', '2026-12-25 10:33:09.919475+00', '/srv/lab/nightly/runs/20261225T103300Z-7a43'),
	('20261225T103315Z-9ea1', 'nightly', NULL, NULL, 'manual', 5, '5', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:33:15.703865+00', '2026-12-25 10:33:26.978516+00', '/srv/lab/nightly/runs/20261225T103315Z-9ea1'),
	('20261225T103333Z-cbad', 'nightly', NULL, NULL, 'manual', 6, '6', NULL, 'ca6d826ca4e49fcec032fcce0b4efce2541cd3ea', '{}', true, true, '0 2 * * *', 'UTC', 'passed', '2026-12-25 10:33:34.553528+00', '2026-12-25 10:33:50.423476+00', '/srv/lab/nightly/runs/20261225T103333Z-cbad'),
	('20261225T103401Z-56ea', 'nightly', NULL, NULL, 'manual', 7, '7', NULL, '9e8ad9340b6f6ab3a913a882901964979bd4802c', '{}', true, true, '0 2 * * *', 'UTC', 'failed', '2026-12-25 10:34:02.059109+00', '2026-12-25 10:35:22.504659+00', '/srv/lab/nightly/runs/20261225T103401Z-56ea');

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
	('hpc', '2026-12-25 10:32:09+00', '2026-12-25 10:32:09+00');

INSERT INTO nightbench_data.slurm_jobs VALUES
	('hpc', 1, '2026-12-25 10:31:48+00', NULL, NULL, NULL, 'training', 'RUNNING', 0, 'alice', 0, 'lab', 'main', NULL, '/', true, 'n1', '{n1}', 1, 1, 1, NULL, 1, 10, NULL, 4294901759, 300, NULL, NULL, NULL, '2026-12-25 10:31:48+00', '2026-12-25 10:31:50+00', NULL, NULL, 0, NULL, NULL, NULL, 0, NULL, false, NULL),
	('hpc', 2, '2026-12-25 10:31:58+00', NULL, NULL, NULL, 'nightbench-cluster-f6e76cdf32e24768-1', 'COMPLETED', 0, 'alice', 0, 'lab', 'main', NULL, '/srv/lab/work/runs/20261225T103152Z-4ca5/rig-e880fdc117/round-1', true, 'n1', '{n1}', 1, 1, 1, NULL, 1, 100, NULL, 4294901758, 240, NULL, NULL, NULL, '2026-12-25 10:31:58+00', '2026-12-25 10:31:58+00', '2026-12-25 10:32:03+00', NULL, 0, 0, NULL, 0, 0, NULL, true, NULL);

INSERT INTO nightbench_data.slurm_node_jobs VALUES
	('hpc', '2026-12-25 10:32:09+00', 'n1', '{1}', '{1}');

INSERT INTO nightbench_data.slurm_nodes VALUES
	('hpc', '2026-12-25 10:32:09+00', 'n1', 'mixed', NULL, 38.16, 4, 1, 4000, 10, 0, 2, 0);

INSERT INTO nightbench_data.telemetry_2026_12 VALUES
	(1, 'n1', 'host', NULL, '2026-12-25 10:32:02.228+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7459, 7459, 7459, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0, 0, 0, 1.96, 1.96, 1.96, 19, 19, 19),
	(1, 'n1', 'host', NULL, '2026-12-25 10:32:02.429+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7468, 7468, 7468, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.99, 1.99, 1.99, 0, 0, 0, 1.99, 1.99, 1.99, 19, 19, 19),
	(1, 'n1', 'host', NULL, '2026-12-25 10:32:02.638+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7484, 7484, 7484, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.06, 2.06, 2.06, 0.05, 0.05, 0.05, 2.01, 2.01, 2.01, 19, 19, 19),
	(1, 'n1', 'host', NULL, '2026-12-25 10:32:02.829+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7487, 7487, 7487, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 0, 0, 0, 1.94, 1.94, 1.94, 19, 19, 19),
	(1, 'n1', 'host', NULL, '2026-12-25 10:32:03.025+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7495, 7495, 7495, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.94, 1.94, 1.94, 0, 0, 0, 1.94, 1.94, 1.94, 19, 19, 19),
	(258, 'bench-1', 'host', NULL, '2026-12-25 10:32:24.671+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7603, 7603, 7603, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.01, 2.01, 2.01, 0, 0, 0, 2.01, 2.01, 2.01, 21, 21, 21),
	(258, 'bench-1', 'host', NULL, '2026-12-25 10:32:24.871+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7606, 7606, 7606, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0, 0, 0, 2, 2, 2, 24, 24, 24),
	(259, 'bench-1', 'host', NULL, '2026-12-25 10:32:24.89108+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7606, 7606, 7606, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0, 0, 0, 2, 2, 2, 24, 24, 24),
	(259, 'bench-1', 'host', NULL, '2026-12-25 10:32:25.054695+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7605, 7605, 7605, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.92, 1.92, 1.92, 0.11, 0.11, 0.11, 1.81, 1.81, 1.81, 18, 18, 18),
	(258, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:24.699+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(258, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:24.871+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(259, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:24.89108+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(259, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:25.054695+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(516, 'bench-1', 'host', NULL, '2026-12-25 10:32:42.45+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7186, 7186, 7186, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.04, 2.04, 2.04, 0, 0, 0, 2.04, 2.04, 2.04, 21, 21, 21),
	(517, 'bench-1', 'host', NULL, '2026-12-25 10:32:42.457463+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7186, 7186, 7186, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.04, 2.04, 2.04, 0, 0, 0, 2.04, 2.04, 2.04, 21, 21, 21),
	(517, 'bench-1', 'host', NULL, '2026-12-25 10:32:42.562695+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7185, 7185, 7185, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.9, 1.9, 1.9, 0.14, 0.14, 0.14, 1.76, 1.76, 1.76, 18, 18, 18),
	(516, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:42.240102+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(516, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:42.457149+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(517, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:42.462+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(518, 'bench-1', 'host', NULL, '2026-12-25 10:32:56.125972+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7244, 7244, 7244, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.06, 0.06, 0.06, 1.94, 1.94, 1.94, 18, 18, 18),
	(519, 'bench-1', 'host', NULL, '2026-12-25 10:32:56.205438+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7244, 7244, 7244, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.06, 0.06, 0.06, 1.94, 1.94, 1.94, 18, 18, 18),
	(518, 'bench-1', 'host', NULL, '2026-12-25 10:32:56.053661+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7226, 7226, 7226, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(519, 'bench-1', 'host', NULL, '2026-12-25 10:32:56.126198+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7226, 7226, 7226, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(518, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:56.053661+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(518, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:56.125972+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(519, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:56.126198+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(519, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:32:56.205438+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(520, 'bench-1', 'host', NULL, '2026-12-25 10:33:09.802929+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7658, 7658, 7658, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.02, 2.02, 2.02, 0, 0, 0, 2.02, 2.02, 2.02, 24, 24, 24),
	(521, 'bench-1', 'host', NULL, '2026-12-25 10:33:09.851+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7658, 7658, 7658, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.02, 2.02, 2.02, 0, 0, 0, 2.02, 2.02, 2.02, 24, 24, 24),
	(520, 'bench-1', 'host', NULL, '2026-12-25 10:33:09.652933+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7628, 7628, 7628, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(520, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:09.652933+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(520, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:09.802929+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(521, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:09.86+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(522, 'bench-1', 'host', NULL, '2026-12-25 10:33:26.803497+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7380, 7380, 7380, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0, 0, 0, 1.96, 1.96, 1.96, 21, 21, 21),
	(523, 'bench-1', 'host', NULL, '2026-12-25 10:33:26.84+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7380, 7380, 7380, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0, 0, 0, 1.96, 1.96, 1.96, 21, 21, 21),
	(522, 'bench-1', 'host', NULL, '2026-12-25 10:33:26.632023+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7370, 7370, 7370, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(522, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:26.632023+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(522, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:26.803497+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(523, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:26.841+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(524, 'bench-1', 'host', NULL, '2026-12-25 10:33:50.199+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7888, 7888, 7888, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.98, 1.98, 1.98, 0, 0, 0, 1.98, 1.98, 1.98, 21, 21, 21),
	(525, 'bench-1', 'host', NULL, '2026-12-25 10:33:50.402+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7898, 7898, 7898, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.02, 2.02, 2.02, 0.05, 0.05, 0.05, 1.97, 1.97, 1.97, 24, 24, 24),
	(524, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:50.202+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(525, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:33:50.402+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(526, 'bench-1', 'host', NULL, '2026-12-25 10:34:18.39+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8827, 8827, 8827, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.98, 1.98, 1.98, 0.05, 0.05, 0.05, 1.94, 1.94, 1.94, 21, 21, 21),
	(527, 'bench-1', 'host', NULL, '2026-12-25 10:34:18.615+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8848, 8848, 8848, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.09, 0.09, 0.09, 1.91, 1.91, 1.91, 24, 24, 24),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:18.8+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8852, 8852, 8852, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.05, 0.05, 0.05, 1.95, 1.95, 1.95, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:19.022+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8853, 8853, 8853, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.98, 1.98, 1.98, 0, 0, 0, 1.98, 1.98, 1.98, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:19.186+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8857, 8857, 8857, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.95, 1.95, 1.95, 0, 0, 0, 1.88, 1.88, 1.88, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:19.4+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8864, 8864, 8864, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.01, 2.01, 2.01, 0, 0, 0, 2.01, 2.01, 2.01, 22, 22, 22),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:19.808+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8876, 8876, 8876, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0, 0, 0, 1.96, 1.96, 1.96, 18, 18, 18),
	(528, 'bench-1', 'host', NULL, '2026-12-25 10:34:20.191+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8897, 8897, 8897, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.01, 2.01, 2.01, 0, 0, 0, 1.98, 1.98, 1.98, 22, 22, 22),
	(529, 'bench-1', 'host', NULL, '2026-12-25 10:34:20.364786+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8897, 8897, 8897, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.01, 2.01, 2.01, 0, 0, 0, 1.98, 1.98, 1.98, 22, 22, 22),
	(529, 'bench-1', 'host', NULL, '2026-12-25 10:34:20.392972+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8907, 8907, 8907, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0.05, 0.05, 0.05, 1.91, 1.91, 1.91, 18, 18, 18),
	(787, 'bench-1', 'host', NULL, '2026-12-25 10:34:39.697331+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9152, 9152, 9152, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.93, 1.93, 1.93, 0, 0, 0, 1.93, 1.93, 1.93, 35, 35, 35),
	(788, 'bench-1', 'host', NULL, '2026-12-25 10:34:39.732+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9152, 9152, 9152, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.93, 1.93, 1.93, 0, 0, 0, 1.93, 1.93, 1.93, 35, 35, 35),
	(789, 'bench-1', 'host', NULL, '2026-12-25 10:35:04.093953+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9795, 9795, 9795, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0.06, 0.06, 0.06, 1.89, 1.89, 1.89, 21, 21, 21),
	(790, 'bench-1', 'host', NULL, '2026-12-25 10:35:04.216+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9795, 9795, 9795, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.96, 1.96, 1.96, 0.06, 0.06, 0.06, 1.89, 1.89, 1.89, 21, 21, 21),
	(790, 'bench-1', 'host', NULL, '2026-12-25 10:35:04.334+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9823, 9823, 9823, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2.03, 2.03, 2.03, 0, 0, 0, 2.03, 2.03, 2.03, 23, 23, 23),
	(790, 'bench-1', 'host', NULL, '2026-12-25 10:35:04.673+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9827, 9827, 9827, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.95, 1.95, 1.95, 0, 0, 0, 1.95, 1.95, 1.95, 24, 24, 24),
	(791, 'bench-1', 'host', NULL, '2026-12-25 10:35:22.083351+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9203, 9203, 9203, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.09, 0.09, 0.09, 1.91, 1.91, 1.91, 20, 20, 20),
	(792, 'bench-1', 'host', NULL, '2026-12-25 10:35:22.174+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9203, 9203, 9203, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.09, 0.09, 0.09, 1.91, 1.91, 1.91, 20, 20, 20),
	(793, 'bench-1', 'host', NULL, '2026-12-25 10:35:22.263745+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9203, 9203, 9203, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 2, 2, 0.09, 0.09, 0.09, 1.91, 1.91, 1.91, 20, 20, 20),
	(793, 'bench-1', 'host', NULL, '2026-12-25 10:35:22.370142+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9207, 9207, 9207, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.92, 1.92, 1.92, 0.05, 0.05, 0.05, 1.88, 1.88, 1.88, 18, 18, 18),
	(794, 'bench-1', 'host', NULL, '2026-12-25 10:35:22.392+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9207, 9207, 9207, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.92, 1.92, 1.92, 0.05, 0.05, 0.05, 1.88, 1.88, 1.88, 18, 18, 18),
	(787, 'bench-1', 'host', NULL, '2026-12-25 10:34:39.529352+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9153, 9153, 9153, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(789, 'bench-1', 'host', NULL, '2026-12-25 10:35:03.905649+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9776, 9776, 9776, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(791, 'bench-1', 'host', NULL, '2026-12-25 10:35:21.963426+00', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 9192, 9192, 9192, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 18, 18, 18),
	(526, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:18.436+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(527, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:18.619+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:18.808+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:19.031+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:19.187+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:19.4+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:19.59+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:19.808+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:20.005+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(528, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:20.195+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(529, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:20.385+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(787, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:39.529352+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(787, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:39.697331+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(788, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:34:39.733+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(789, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:03.905649+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(789, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:04.093953+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(790, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:04.216+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(790, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:04.352+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(790, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:04.673+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(791, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:21.963426+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(791, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:22.083351+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(792, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:22.174+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(793, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:22.263745+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(793, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:22.370142+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(794, 'bench-1', 'GPU-00000000-0000-0000-0000-000000000000', 0, '2026-12-25 10:35:22.408+00', 1, 0, 0, 0, 0, 0, 0, 0, 1024, 1024, 1024, 60, 60, 60, 40, 40, 40, 1980, 1980, 1980, 2619, 2619, 2619, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO nightbench_data.telemetry_summaries VALUES
	(1, '{"gpus": [], "hosts": [{"gaps": [], "node": "n1", "samples": 5, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.038, "mean": 0.01}, "busy_cpu_cores": {"max": 2.22, "min": 1.94, "p95": 2.18, "mean": 1.988}, "own_memory_mib": {"max": 19.0, "min": 18.0, "p95": 19.0, "mean": 18.961}, "memory_used_mib": {"max": 7495.0, "min": 7459.0, "p95": 7495.0, "mean": 7479.087}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.22, "min": 1.94, "p95": 2.168, "mean": 1.978}, "foreign_memory_mib": {"max": 7463.0, "min": 7426.0, "p95": 7462.75, "mean": 7446.52}}], "window": "command", "windows": [[1798194722.0255263, 1798194723.065119]], "energy_j": null, "energy_wh": null, "duration_s": 1.039593, "throttled_s": null, "cpu_energy_j": null, "energy_flags": [], "energy_method": null}'),
	(258, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 5.421, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0015058, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 5.412, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.11, "min": 0.0, "p95": 0.104, "mean": 0.024}, "busy_cpu_cores": {"max": 2.0, "min": 1.92, "p95": 1.996, "mean": 1.983}, "own_memory_mib": {"max": 24.0, "min": 18.0, "p95": 23.7, "mean": 22.705}, "memory_used_mib": {"max": 7606.0, "min": 7605.0, "p95": 7605.95, "mean": 7605.784}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.048, "mean": 0.011}, "foreign_cpu_cores": {"max": 2.0, "min": 1.81, "p95": 1.99, "mean": 1.959}, "foreign_memory_mib": {"max": 7546.0, "min": 7541.0, "p95": 7545.75, "mean": 7542.079}}], "window": "command", "windows": [[1798194744.8002694, 1798194744.8904674]], "energy_j": 5.421, "energy_wh": 0.0015058, "duration_s": 0.090198, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(259, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 9.772, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0027144, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 9.769, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.11, "min": 0.11, "p95": 0.11, "mean": 0.11}, "busy_cpu_cores": {"max": 1.92, "min": 1.92, "p95": 1.92, "mean": 1.92}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 7605.0, "min": 7605.0, "p95": 7605.0, "mean": 7605.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.05, "min": 0.05, "p95": 0.05, "mean": 0.05}, "foreign_cpu_cores": {"max": 1.81, "min": 1.81, "p95": 1.81, "mean": 1.81}, "foreign_memory_mib": {"max": 7546.0, "min": 7546.0, "p95": 7546.0, "mean": 7546.0}}], "window": "command", "windows": [[1798194744.8914971, 1798194745.054318]], "energy_j": 9.772, "energy_wh": 0.0027144, "duration_s": 0.162821, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(516, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 12.958, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0035994, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 12.96, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.14, "min": 0.0, "p95": 0.133, "mean": 0.004}, "busy_cpu_cores": {"max": 2.04, "min": 1.9, "p95": 2.033, "mean": 2.036}, "own_memory_mib": {"max": 21.0, "min": 18.0, "p95": 20.85, "mean": 20.905}, "memory_used_mib": {"max": 7186.0, "min": 7185.0, "p95": 7185.95, "mean": 7185.968}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.04, "min": 1.76, "p95": 2.026, "mean": 2.031}, "foreign_memory_mib": {"max": 7126.0, "min": 7124.0, "p95": 7125.9, "mean": 7124.063}}], "window": "command", "windows": [[1798194762.2408364, 1798194762.45683]], "energy_j": 12.958, "energy_wh": 0.0035994, "duration_s": 0.215994, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(517, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 6.234, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0017317, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 6.271, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.14, "min": 0.14, "p95": 0.14, "mean": 0.14}, "busy_cpu_cores": {"max": 1.9, "min": 1.9, "p95": 1.9, "mean": 1.9}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 7185.0, "min": 7185.0, "p95": 7185.0, "mean": 7185.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.76, "min": 1.76, "p95": 1.76, "mean": 1.76}, "foreign_memory_mib": {"max": 7126.0, "min": 7126.0, "p95": 7126.0, "mean": 7126.0}}], "window": "command", "windows": [[1798194762.4578514, 1798194762.5623713]], "energy_j": 6.234, "energy_wh": 0.0017317, "duration_s": 0.10452, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(518, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 4.276, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0011878, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 4.279, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.06, "min": 0.06, "p95": 0.06, "mean": 0.06}, "busy_cpu_cores": {"max": 2.0, "min": 2.0, "p95": 2.0, "mean": 2.0}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 7244.0, "min": 7244.0, "p95": 7244.0, "mean": 7244.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "foreign_memory_mib": {"max": 7186.0, "min": 7186.0, "p95": 7186.0, "mean": 7186.0}}], "window": "command", "windows": [[1798194776.0543497, 1798194776.1256688]], "energy_j": 4.276, "energy_wh": 0.0011878, "duration_s": 0.071319, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(519, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 4.705, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0013069, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 4.708, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.06, "min": 0.06, "p95": 0.06, "mean": 0.06}, "busy_cpu_cores": {"max": 2.0, "min": 2.0, "p95": 2.0, "mean": 2.0}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 7244.0, "min": 7244.0, "p95": 7244.0, "mean": 7244.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.94, "min": 1.94, "p95": 1.94, "mean": 1.94}, "foreign_memory_mib": {"max": 7186.0, "min": 7186.0, "p95": 7186.0, "mean": 7186.0}}], "window": "command", "windows": [[1798194776.1266024, 1798194776.2050753]], "energy_j": 4.705, "energy_wh": 0.0013069, "duration_s": 0.078473, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(520, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 8.931, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0024808, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 8.938, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 2.02, "min": 2.02, "p95": 2.02, "mean": 2.02}, "own_memory_mib": {"max": 24.0, "min": 24.0, "p95": 24.0, "mean": 24.0}, "memory_used_mib": {"max": 7658.0, "min": 7658.0, "p95": 7658.0, "mean": 7658.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.02, "min": 2.02, "p95": 2.02, "mean": 2.02}, "foreign_memory_mib": {"max": 7592.0, "min": 7592.0, "p95": 7592.0, "mean": 7592.0}}], "window": "command", "windows": [[1798194789.6536717, 1798194789.802632]], "energy_j": 8.931, "energy_wh": 0.0024808, "duration_s": 0.14896, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(521, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 6.947, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0019297, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 6.937, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.14, "min": 0.0, "p95": 0.133, "mean": 0.083}, "busy_cpu_cores": {"max": 2.02, "min": 1.88, "p95": 2.013, "mean": 1.937}, "own_memory_mib": {"max": 24.0, "min": 18.0, "p95": 23.7, "mean": 20.461}, "memory_used_mib": {"max": 7667.0, "min": 7658.0, "p95": 7666.55, "mean": 7663.308}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.02, "min": 1.74, "p95": 2.006, "mean": 1.855}, "foreign_memory_mib": {"max": 7608.0, "min": 7592.0, "p95": 7607.2, "mean": 7601.436}}], "window": "command", "windows": [[1798194789.803565, 1798194789.91919]], "energy_j": 6.947, "energy_wh": 0.0019297, "duration_s": 0.115625, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(522, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 10.207, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0028353, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 10.224, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 1.96, "min": 1.96, "p95": 1.96, "mean": 1.96}, "own_memory_mib": {"max": 21.0, "min": 21.0, "p95": 21.0, "mean": 21.0}, "memory_used_mib": {"max": 7380.0, "min": 7380.0, "p95": 7380.0, "mean": 7380.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.04, "min": 0.04, "p95": 0.04, "mean": 0.04}, "foreign_cpu_cores": {"max": 1.96, "min": 1.96, "p95": 1.96, "mean": 1.96}, "foreign_memory_mib": {"max": 7317.0, "min": 7317.0, "p95": 7317.0, "mean": 7317.0}}], "window": "command", "windows": [[1798194806.63279, 1798194806.8031888]], "energy_j": 10.207, "energy_wh": 0.0028353, "duration_s": 0.170399, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(523, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 10.441, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0029003, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 10.446, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.07, "min": 0.0, "p95": 0.067, "mean": 0.056}, "busy_cpu_cores": {"max": 2.0, "min": 1.96, "p95": 1.998, "mean": 1.992}, "own_memory_mib": {"max": 21.0, "min": 18.0, "p95": 20.85, "mean": 18.619}, "memory_used_mib": {"max": 7386.0, "min": 7380.0, "p95": 7385.7, "mean": 7384.763}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.04, "min": 0.0, "p95": 0.038, "mean": 0.008}, "foreign_cpu_cores": {"max": 1.96, "min": 1.93, "p95": 1.959, "mean": 1.936}, "foreign_memory_mib": {"max": 7327.0, "min": 7317.0, "p95": 7326.5, "mean": 7324.938}}], "window": "command", "windows": [[1798194806.8040972, 1798194806.9782014]], "energy_j": 10.441, "energy_wh": 0.0029003, "duration_s": 0.174104, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(524, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 13.899, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0038608, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 13.893, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.048, "mean": 0.003}, "busy_cpu_cores": {"max": 2.02, "min": 1.98, "p95": 2.018, "mean": 1.983}, "own_memory_mib": {"max": 24.0, "min": 21.0, "p95": 23.85, "mean": 21.195}, "memory_used_mib": {"max": 7898.0, "min": 7888.0, "p95": 7897.5, "mean": 7888.649}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.98, "min": 1.97, "p95": 1.98, "mean": 1.979}, "foreign_memory_mib": {"max": 7832.0, "min": 7826.0, "p95": 7831.7, "mean": 7826.389}}], "window": "command", "windows": [[1798194829.9824767, 1798194830.2140305]], "energy_j": 13.899, "energy_wh": 0.0038608, "duration_s": 0.231554, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(525, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 12.503, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0034731, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 12.499, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.09, "min": 0.05, "p95": 0.088, "mean": 0.054}, "busy_cpu_cores": {"max": 2.02, "min": 1.88, "p95": 2.013, "mean": 2.006}, "own_memory_mib": {"max": 24.0, "min": 18.0, "p95": 23.7, "mean": 23.389}, "memory_used_mib": {"max": 7902.0, "min": 7898.0, "p95": 7901.8, "mean": 7898.408}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.09, "min": 0.0, "p95": 0.086, "mean": 0.009}, "foreign_cpu_cores": {"max": 1.97, "min": 1.79, "p95": 1.961, "mean": 1.952}, "foreign_memory_mib": {"max": 7842.0, "min": 7832.0, "p95": 7841.5, "mean": 7833.019}}], "window": "command", "windows": [[1798194830.2149136, 1798194830.4232225]], "energy_j": 12.503, "energy_wh": 0.0034731, "duration_s": 0.208309, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(526, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 8.331, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0023142, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 8.333, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.09, "min": 0.05, "p95": 0.088, "mean": 0.08}, "busy_cpu_cores": {"max": 2.0, "min": 1.98, "p95": 1.999, "mean": 1.995}, "own_memory_mib": {"max": 24.0, "min": 21.0, "p95": 23.85, "mean": 23.25}, "memory_used_mib": {"max": 8848.0, "min": 8827.0, "p95": 8846.95, "mean": 8842.751}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.94, "min": 1.91, "p95": 1.939, "mean": 1.917}, "foreign_memory_mib": {"max": 8783.0, "min": 8765.0, "p95": 8782.1, "mean": 8778.501}}], "window": "command", "windows": [[1798194858.3552866, 1798194858.4941633]], "energy_j": 8.331, "energy_wh": 0.0023142, "duration_s": 0.138877, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(527, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 9.859, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0027386, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 9.868, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.09, "min": 0.05, "p95": 0.088, "mean": 0.079}, "busy_cpu_cores": {"max": 2.0, "min": 2.0, "p95": 2.0, "mean": 2.0}, "own_memory_mib": {"max": 24.0, "min": 22.0, "p95": 23.9, "mean": 23.458}, "memory_used_mib": {"max": 8852.0, "min": 8848.0, "p95": 8851.8, "mean": 8849.084}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.95, "min": 1.91, "p95": 1.948, "mean": 1.921}, "foreign_memory_mib": {"max": 8789.0, "min": 8783.0, "p95": 8788.7, "mean": 8784.626}}], "window": "command", "windows": [[1798194858.495102, 1798194858.6595643]], "energy_j": 9.859, "energy_wh": 0.0027386, "duration_s": 0.164462, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(528, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 5, "coverage": 1.0, "energy_j": 68.116, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0189211, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 68.279, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 3, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.043, "mean": 0.008}, "busy_cpu_cores": {"max": 2.01, "min": 1.96, "p95": 2.01, "mean": 1.984}, "own_memory_mib": {"max": 22.0, "min": 18.0, "p95": 22.0, "mean": 19.957}, "memory_used_mib": {"max": 8907.0, "min": 8864.0, "p95": 8905.5, "mean": 8885.956}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.046, "mean": 0.015}, "foreign_cpu_cores": {"max": 2.01, "min": 1.91, "p95": 2.005, "mean": 1.967}, "foreign_memory_mib": {"max": 8848.0, "min": 8801.0, "p95": 8845.9, "mean": 8824.999}}], "window": "command", "windows": [[1798194859.2261653, 1798194859.7873144], [1798194859.7874901, 1798194860.3643181]], "energy_j": 68.116, "energy_wh": 0.0189211, "duration_s": 1.137977, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(529, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 1.657, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0004603, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 1.657, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.05, "p95": 0.05, "mean": 0.05}, "busy_cpu_cores": {"max": 1.96, "min": 1.96, "p95": 1.96, "mean": 1.96}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 8907.0, "min": 8907.0, "p95": 8907.0, "mean": 8907.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.05, "min": 0.05, "p95": 0.05, "mean": 0.05}, "foreign_cpu_cores": {"max": 1.91, "min": 1.91, "p95": 1.91, "mean": 1.91}, "foreign_memory_mib": {"max": 8848.0, "min": 8848.0, "p95": 8848.0, "mean": 8848.0}}], "window": "command", "windows": [[1798194860.3650286, 1798194860.392646]], "energy_j": 1.657, "energy_wh": 0.0004603, "duration_s": 0.027617, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(787, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 10.0, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0027778, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 9.995, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "busy_cpu_cores": {"max": 1.93, "min": 1.93, "p95": 1.93, "mean": 1.93}, "own_memory_mib": {"max": 35.0, "min": 35.0, "p95": 35.0, "mean": 35.0}, "memory_used_mib": {"max": 9152.0, "min": 9152.0, "p95": 9152.0, "mean": 9152.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.93, "min": 1.93, "p95": 1.93, "mean": 1.93}, "foreign_memory_mib": {"max": 9076.0, "min": 9076.0, "p95": 9076.0, "mean": 9076.0}}], "window": "command", "windows": [[1798194879.5303078, 1798194879.6968908]], "energy_j": 10.0, "energy_wh": 0.0027778, "duration_s": 0.166583, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(788, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 9.652, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0026811, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 9.68, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.11, "min": 0.0, "p95": 0.104, "mean": 0.087}, "busy_cpu_cores": {"max": 1.96, "min": 1.93, "p95": 1.959, "mean": 1.954}, "own_memory_mib": {"max": 35.0, "min": 18.0, "p95": 34.15, "mean": 21.572}, "memory_used_mib": {"max": 9157.0, "min": 9152.0, "p95": 9156.75, "mean": 9155.949}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.05, "min": 0.0, "p95": 0.048, "mean": 0.039}, "foreign_cpu_cores": {"max": 1.93, "min": 1.86, "p95": 1.926, "mean": 1.875}, "foreign_memory_mib": {"max": 9098.0, "min": 9076.0, "p95": 9096.9, "mean": 9093.377}}], "window": "command", "windows": [[1798194879.698099, 1798194879.8594391]], "energy_j": 9.652, "energy_wh": 0.0026811, "duration_s": 0.16134, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(789, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 11.242, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0031228, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 11.23, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.06, "min": 0.06, "p95": 0.06, "mean": 0.06}, "busy_cpu_cores": {"max": 1.96, "min": 1.96, "p95": 1.96, "mean": 1.96}, "own_memory_mib": {"max": 21.0, "min": 21.0, "p95": 21.0, "mean": 21.0}, "memory_used_mib": {"max": 9795.0, "min": 9795.0, "p95": 9795.0, "mean": 9795.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.89, "min": 1.89, "p95": 1.89, "mean": 1.89}, "foreign_memory_mib": {"max": 9733.0, "min": 9733.0, "p95": 9733.0, "mean": 9733.0}}], "window": "command", "windows": [[1798194903.9064338, 1798194904.0936065]], "energy_j": 11.242, "energy_wh": 0.0031228, "duration_s": 0.187173, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(790, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 3, "coverage": 1.0, "energy_j": 35.233, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0097869, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 35.264, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 3, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.06, "min": 0.0, "p95": 0.051, "mean": 0.012}, "busy_cpu_cores": {"max": 2.28, "min": 1.95, "p95": 2.242, "mean": 1.973}, "own_memory_mib": {"max": 24.0, "min": 18.0, "p95": 23.85, "mean": 23.084}, "memory_used_mib": {"max": 9827.0, "min": 9795.0, "p95": 9827.0, "mean": 9819.591}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 2.28, "min": 1.89, "p95": 2.242, "mean": 1.959}, "foreign_memory_mib": {"max": 9768.0, "min": 9733.0, "p95": 9767.1, "mean": 9755.306}}], "window": "command", "windows": [[1798194904.0946758, 1798194904.6824045]], "energy_j": 35.233, "energy_wh": 0.0097869, "duration_s": 0.587729, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(791, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 7.142, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0019839, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 7.13, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.09, "min": 0.09, "p95": 0.09, "mean": 0.09}, "busy_cpu_cores": {"max": 2.0, "min": 2.0, "p95": 2.0, "mean": 2.0}, "own_memory_mib": {"max": 20.0, "min": 20.0, "p95": 20.0, "mean": 20.0}, "memory_used_mib": {"max": 9203.0, "min": 9203.0, "p95": 9203.0, "mean": 9203.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.91, "min": 1.91, "p95": 1.91, "mean": 1.91}, "foreign_memory_mib": {"max": 9142.0, "min": 9142.0, "p95": 9142.0, "mean": 9142.0}}], "window": "command", "windows": [[1798194921.9641678, 1798194922.0830061]], "energy_j": 7.142, "energy_wh": 0.0019839, "duration_s": 0.118838, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(792, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 10.556, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0029322, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 10.567, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.09, "min": 0.05, "p95": 0.088, "mean": 0.07}, "busy_cpu_cores": {"max": 2.0, "min": 1.92, "p95": 1.996, "mean": 1.959}, "own_memory_mib": {"max": 20.0, "min": 18.0, "p95": 19.9, "mean": 18.987}, "memory_used_mib": {"max": 9207.0, "min": 9203.0, "p95": 9206.8, "mean": 9205.027}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.91, "min": 1.88, "p95": 1.908, "mean": 1.895}, "foreign_memory_mib": {"max": 9149.0, "min": 9142.0, "p95": 9148.65, "mean": 9145.547}}], "window": "command", "windows": [[1798194922.0871253, 1798194922.2632403]], "energy_j": 10.556, "energy_wh": 0.0029322, "duration_s": 0.176115, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(793, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 0, "coverage": 1.0, "energy_j": 6.318, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.001755, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 6.34, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 0, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.05, "min": 0.05, "p95": 0.05, "mean": 0.05}, "busy_cpu_cores": {"max": 1.92, "min": 1.92, "p95": 1.92, "mean": 1.92}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 9207.0, "min": 9207.0, "p95": 9207.0, "mean": 9207.0}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.88, "min": 1.88, "p95": 1.88, "mean": 1.88}, "foreign_memory_mib": {"max": 9149.0, "min": 9149.0, "p95": 9149.0, "mean": 9149.0}}], "window": "command", "windows": [[1798194922.2642043, 1798194922.3698714]], "energy_j": 6.318, "energy_wh": 0.001755, "duration_s": 0.105667, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}'),
	(794, '{"gpus": [{"id": "GPU-00000000-0000-0000-0000-000000000000", "gaps": [], "node": "bench-1", "index": 0, "power_w": {"max": 60.0, "min": 60.0, "p95": 60.0, "mean": 60.0}, "samples": 1, "coverage": 1.0, "energy_j": 8.012, "episodes": [], "clock_mhz": {"max": 1980.0, "min": 1980.0, "p95": 1980.0, "mean": 1980.0}, "energy_wh": 0.0022256, "throttled_s": 0.0, "energy_flags": ["rough"], "ecc_corrected": {"new": 0, "after": 0, "before": 0}, "energy_method": "counter", "episode_count": 0, "temperature_c": {"max": 40.0, "min": 40.0, "p95": 40.0, "mean": 40.0}, "ecc_uncorrected": {"new": 0, "after": 0, "before": 0}, "memory_used_mib": {"max": 1024.0, "min": 1024.0, "p95": 1024.0, "mean": 1024.0}, "throttle_source": "driver", "utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "memory_clock_mhz": {"max": 2619.0, "min": 2619.0, "p95": 2619.0, "mean": 2619.0}, "memory_total_mib": {"max": 81920.0, "min": 81920.0, "p95": 81920.0, "mean": 81920.0}, "integrated_energy_j": 8.011, "throttled_s_by_reason": {}, "memory_utilization_pct": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}}], "hosts": [{"gaps": [], "node": "bench-1", "samples": 1, "coverage": 1.0, "cpu_energy_j": null, "own_cpu_cores": {"max": 0.08, "min": 0.05, "p95": 0.078, "mean": 0.075}, "busy_cpu_cores": {"max": 2.08, "min": 1.92, "p95": 2.072, "mean": 2.055}, "own_memory_mib": {"max": 18.0, "min": 18.0, "p95": 18.0, "mean": 18.0}, "memory_used_mib": {"max": 9213.0, "min": 9207.0, "p95": 9212.7, "mean": 9212.046}, "memory_total_mib": {"max": 24103.0, "min": 24103.0, "p95": 24103.0, "mean": 24103.0}, "stolen_cpu_cores": {"max": 0.0, "min": 0.0, "p95": 0.0, "mean": 0.0}, "foreign_cpu_cores": {"max": 1.99, "min": 1.88, "p95": 1.985, "mean": 1.973}, "foreign_memory_mib": {"max": 9154.0, "min": 9149.0, "p95": 9153.75, "mean": 9153.205}}], "window": "command", "windows": [[1798194922.3707747, 1798194922.504292]], "energy_j": 8.012, "energy_wh": 0.0022256, "duration_s": 0.133517, "throttled_s": 0.0, "cpu_energy_j": null, "energy_flags": ["rough"], "energy_method": "counter"}');

INSERT INTO nightbench_data.verdicts VALUES
	(2, '2026-12-25 10:31:52.74181+00', 1, 1.0395926480005073, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103152Z-4ca5', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 's', NULL),
	(260, '2026-12-25 10:32:13.863115+00', 258, 100, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103212Z-b86e', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:32:13.863115+00', 259, 200.8, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103212Z-b86e', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 0', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:32:31.532955+00', 516, 100, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103230Z-e281', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 1', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:32:31.532955+00', 517, 200.8, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103230Z-e281', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 1', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:32:47.590319+00', 518, 100.4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103247Z-c10e', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 2', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:32:47.590319+00', 519, 200.8, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103247Z-c10e', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 2', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:33:00.570102+00', 520, 100.7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103300Z-7a43', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 3', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:33:00.570102+00', 521, 200.7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103300Z-7a43', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 3', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:33:15.703865+00', 522, 100.3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103315Z-9ea1', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 4', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:33:15.703865+00', 523, 200.6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103315Z-9ea1', 'not judged', 'a baseline needs 5 earlier undisturbed runs, and there are 4', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:33:34.553528+00', 524, 100, 100.27965318173354, 99.47548858510045, 101.09031868334007, 0.29482310500149234, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103333Z-cbad', 'stable', 'in line with the baseline of 100.28', NULL, 'TFLOP/s', NULL),
	(271, '2026-12-25 10:33:34.553528+00', 525, 200.5, 200.7399840554062, 200.4951433256084, 200.98512377989275, 0.08945776030874157, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103333Z-cbad', 'stable', 'in line with the baseline of 200.74', NULL, 'TFLOP/s', NULL),
	(260, '2026-12-25 10:34:02.059109+00', 526, 80.5, 100.23299006743167, 99.46023664223745, 101.01174737796048, 0.2872810968456357, '2026-12-25 10:34:02.059109+00', 100.23299006743167, 80.60000000000002, -0.19587353479352027, -0.2011844529369586, -0.19052730705748572, true, false, false, false, '20261225T103401Z-56ea', 'regressed', '-19.6% (-20.1% to -19.1%) against a baseline of 100.233', 'confirmed', 'TFLOP/s', '{"open": {"change": {"kind": "step", "size": -0.19587353479352027, "after": 80.60000000000002, "index": 851510042059109, "before": 100.23299006743167, "size_low": -0.2011844529369586, "size_high": -0.19052730705748572}, "baseline": {"low": 99.46023664223745, "high": 101.01174737796048, "level": 100.23299006743167, "noise": 0.2872810968456357, "nights": 6}, "level_since": 851510042059109}, "set_aside": [], "baseline_from": null}'),
	(271, '2026-12-25 10:34:02.059109+00', 527, 160.1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, false, false, false, '20261225T103401Z-56ea', 'not judged', 'no undisturbed run has been measured at the accepted level yet', NULL, 'TFLOP/s', '{"open": null, "set_aside": [], "baseline_from": 851510042059109}');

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

